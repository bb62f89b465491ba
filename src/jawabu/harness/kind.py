"""An lm-eval task as a kind of task: its documents are items, and its instances are requests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from jawabu.data.items import LETTERS, Detail, Item
from jawabu.harness.requests import prompt_of, requests_for, responses_of
from jawabu.harness.scores import columns_of
from jawabu.harness.task import Document, Task
from jawabu.metrics.metric import CorpusMetric, Metric, Statistics
from jawabu.models.base import Model
from jawabu.models.local.reasoning import in_thought
from jawabu.models.requests import AnyRequest, GenerateRequest, Origin, Output, ScoreRequest, plain_input, worst_of
from jawabu.tasks.base import Judgement, Prompting, Reply, unanswered_outcome
from jawabu.tasks.lm_eval_kind import LmEvalKind
from jawabu.tasks.options import GENERATE, LOGLIKELIHOOD, Options
from jawabu.tasks.templates import Template
from jawabu.text.languages import Language, get_language
from jawabu.text.numbers import parse_number
from jawabu.text.parsers.choice import parse_choice
from jawabu.text.parsers.classify import parse_class
from jawabu.text.parsers.math import parse_math_answer
from jawabu.text.thinking import final_answer

_NO_MATCH = "[invalid]"  # what lm-eval's filters give


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentDetail(Detail):
    document: Document
    choice_texts: tuple[str, ...]
    """Where they are known, the texts of the choices, of which lm-eval may score only the letters."""


LmEvalItem = Item[DocumentDetail]


@dataclass(frozen=True, slots=True)
class _Joined(Output):
    parts: Sequence[Output] = ()


def item_of(task: Task, document: Document, audited: Item | None) -> LmEvalItem:
    """Make an item of a document. `audited` is that row as one of our kinds reads it, with its subject and key."""
    choices, golds = task.choices(document), task.golds(document)
    is_labelled = task.has_labels or choices == LETTERS[: len(choices)] or len(choices) > len(LETTERS)
    options = choices if is_labelled else LETTERS[: len(choices)]
    golds = [options[gold] if isinstance(gold, int) and 0 <= gold < len(options) else str(gold) for gold in golds]
    texts = {name: text for name, text in document.row.items() if isinstance(text, str) and text not in golds}
    number, has_one = str(document.number + 1), bool(options) and len(golds) == 1
    return Item(
        id=number,
        row=document.number + 1,
        key=audited.key if audited and audited.group else number,
        fields=audited.fields if audited else texts,
        choices=() if is_labelled else choices,
        labels=choices if is_labelled else (),
        label=golds[0] if has_one else "",
        answers=() if has_one else tuple(golds),
        group=audited.group if audited else "",
        detail=DocumentDetail(document=document, choice_texts=audited.choices if audited else ()),
    )


@dataclass(frozen=True)
class LoadedKind(LmEvalKind):
    task: Task
    own_conditions: Mapping[str, str]
    writes_choice: bool
    """Whether the model writes its answer to a multiple-choice task, which lm-eval would score by log-likelihood."""
    thinks: bool
    """Whether the model was told to think. It then has room for that, and lm-eval gets only the final answer."""
    metric_names: tuple[str, ...] = ()
    judgements: Mapping[str, Judgement] = field(default_factory=dict)
    figures: Mapping[str, Any] = field(default_factory=dict)
    """lm-eval's own. Like the two before, they are known once the outputs are."""

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return tuple(map(self.metric, self.metric_names or ("accuracy",)))

    def version(self, items: Sequence[LmEvalItem]) -> str:
        return self.own_conditions["data"]

    def conditions(self, items: Sequence[LmEvalItem]) -> dict[str, str]:
        return dict(self.own_conditions)

    def method(self, item: LmEvalItem, template: Template, model: Model, options: Options) -> str:
        return GENERATE if self.writes_choice or self.task.output_type == "generate_until" else LOGLIKELIHOOD

    def max_tokens(self, item: LmEvalItem, template: Template, model: Model) -> int | None:
        return super().max_tokens(item, template, model) if self.writes_choice else None

    def requests(self, item: LmEvalItem, prompting: Prompting, origin: Origin | None) -> list[AnyRequest]:
        instances, limit = item.detail.document.instances, prompting.max_tokens
        if self.writes_choice:
            context, ending = instances[0].args
            prompt = prompt_of(context)
            if self.task.has_contexts:  # each choice is another start for one ending
                prompt = replace(prompt, text=f"Which of these is best followed by: {ending.strip()}")
            return [GenerateRequest(replace(prompt, text=_with_choices(prompt.text, item)), limit or 1, (), origin)]
        return [
            replace(request, max_tokens=limit or request.max_tokens, raw=not self.thinks)
            if isinstance(request, GenerateRequest)
            else request
            for request in requests_for(instances, origin)
        ]

    def join(self, item: LmEvalItem, outputs: Sequence[Output]) -> Output:
        worst = worst_of(outputs)
        return _Joined(
            status=worst.status,
            error=worst.error,
            input=outputs[0].input,
            text=next((output.marked_text or output.text for output in outputs if output.text is not None), None),
            loglikelihoods=tuple(value for output in outputs for value in output.loglikelihoods or ()) or None,
            dropped_shots=max(output.dropped_shots for output in outputs),
            cut_tokens=max(output.cut_tokens for output in outputs),
            input_tokens=sum(output.input_tokens for output in outputs),
            output_tokens=sum(output.output_tokens for output in outputs),
            item_tokens=outputs[0].item_tokens,
            unknown_tokens=outputs[0].unknown_tokens,
            parts=[replace(one, text=final_answer(one.text or "")) for one in outputs] if self.thinks else outputs,
        )

    def shown_input(self, item: LmEvalItem, requests: Sequence[AnyRequest], prompting: Prompting) -> str:
        texts = (
            one.answers[0] if isinstance(one, ScoreRequest) and one.rolling else plain_input(one) for one in requests
        )
        return "\n".join(filter(None, texts))

    def judge(self, item: LmEvalItem, output: Output, prompting: Prompting) -> Judgement:
        return self.judgements[item.id]

    def parse(self, reply: Reply, item: LmEvalItem, template: Template) -> str | None:
        if item.labels and item.labels != LETTERS[: len(item.labels)]:
            return parse_class(reply.text, item.labels, reply.language, cut_off=reply.cut_off)
        texts = item.detail.choice_texts if item.labels else item.choices
        texts = texts if len(texts) == len(item.options) else item.options
        place = parse_choice(reply.text, texts, reply.language, cut_off=reply.cut_off)
        return None if place is None else item.options[place]

    def scored(self, items: Sequence[LmEvalItem], outputs: Sequence[Output], prompting: Prompting) -> Self:
        """Give this kind with its judgements. lm-eval's filters need all of a task's replies at once."""
        if self.writes_choice:
            names = ("accuracy", "f1_weighted") if all(item.label in item.labels for item in items) else ("accuracy",)
            kind = replace(self, metric_names=names)
            pairs = zip(items, outputs, strict=True)
            return replace(kind, judgements={one.id: LmEvalKind.judge(kind, one, out, prompting) for one, out in pairs})
        responses = [
            responses_of(self.requests(item, prompting, None), output.parts if isinstance(output, _Joined) else ())
            for item, output in zip(items, outputs, strict=True)
        ]
        all_values = self.task.score([item.detail.document for item in items], responses)
        kept = [place for place, output in enumerate(outputs) if output.status not in ("failed", "too-long")]
        values, golds = [all_values[place] for place in kept], self._numbers(items)
        columns = columns_of(self.task, values, [len(items[place].options) for place in kept], is_maths=bool(golds))
        if golds and columns:
            read = [_number_in(self.reply(items[at], outputs[at]), prompting.language) == golds[at] for at in kept]
            columns["exact_match"] = list(map(float, read))
        kind = replace(self, metric_names=tuple(columns), figures=self.task.figures(values))
        judgements = {
            item.id: Judgement(None, unanswered_outcome(out)) for item, out in zip(items, outputs, strict=True)
        }
        for row, place in enumerate(kept):
            own = {
                self.metric(name).statistics_name: one for name in columns if (one := columns[name][row]) is not None
            }
            judgements[items[place].id] = kind._judgement(items[place], outputs[place], own)
        return replace(kind, judgements=judgements)

    def reply(self, item: LmEvalItem, output: Output) -> Output:
        """Give the output with the marker of a thought that lm-eval's prompt leaves open."""
        is_open = in_thought(item.detail.document.instances[0].args[0])
        return replace(output, text=f"<think>{output.text or ''}") if is_open else output

    def _judgement(self, item: LmEvalItem, output: Output, statistics: dict[str, Statistics]) -> Judgement:
        prediction, main = self._prediction(item, output), self.metrics[0]
        if isinstance(main, CorpusMetric) or main.name not in statistics:
            # An item counts as scored by having a score of its own.
            statistics["answered"] = float(prediction is not None or output.text is None)
            return Judgement(prediction, "scored" if statistics["answered"] else unanswered_outcome(output), statistics)
        if statistics[main.name] == 1:
            return Judgement(prediction, "correct", statistics)
        is_silent = prediction is None and not output.loglikelihoods
        return Judgement(prediction, unanswered_outcome(output) if is_silent else "wrong", statistics)

    def _prediction(self, item: LmEvalItem, output: Output) -> str | None:
        if output.loglikelihoods and item.options:
            values = list(output.loglikelihoods[: len(item.options)])
            if self.metrics[0].name == "accuracy_norm":  # the outcome is then by the log-likelihood of a character
                choices = self.task.choices(item.detail.document)
                values = [value / max(len(choice), 1) for value, choice in zip(values, choices, strict=True)]
            return item.options[values.index(max(values))]
        if output.text is None:
            return None
        filtered = item.detail.document.instances[0].filtered_resps
        answer = filtered.get("flexible-extract", next(iter(filtered.values())))
        answer = answer[0] if isinstance(answer, list) and len(answer) == 1 else answer
        return None if answer == _NO_MATCH else str(answer).strip() or None

    def _numbers(self, items: Sequence[LmEvalItem]) -> list[Any]:
        """Give the gold numbers of a maths task, whose replies our own parser also reads, or else nothing."""
        if self.task.output_type != "generate_until" or not any(word in self.task.name for word in ("gsm", "math")):
            return []
        numbers = [parse_number(item.gold.rpartition("####")[2], get_language("eng")) for item in items]
        return [] if None in numbers else numbers


def _number_in(output: Output, language: Language) -> Any:
    is_reply = output.text and output.status != "refused"
    return parse_math_answer(output.text or "", language, cut_off=output.status == "cut-off") if is_reply else None


def _with_choices(text: str, item: LmEvalItem) -> str:
    """Add the choices to a prompt that lacks them, as one that is meant for log-likelihoods may."""
    if all(choice.strip().lower() in text.lower() for choice in item.choices or item.labels):
        return text
    if item.labels:
        return f"{text.rstrip()}\n\nAnswer with one of: {', '.join(item.labels)}.\n"
    lettered = "\n".join(f"{letter}: {choice}" for letter, choice in zip(item.options, item.choices, strict=True))
    return f"{text.rstrip()}\n\n{lettered}\n\nAnswer with the letter of the best choice.\n".lstrip()
