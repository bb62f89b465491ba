"""The steps from settings to a run. They differ in what comes before the model: nothing, a translator or a search."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from jawabu.core.errors import ModelError, UsageError
from jawabu.data.sources import task_kinds
from jawabu.evaluation.execute import answer_cells, execute
from jawabu.evaluation.plan import CellPlan, plan_cells
from jawabu.evaluation.reading.open_qa import OpenQuestions
from jawabu.evaluation.reading.plan import plan_reading
from jawabu.evaluation.reading.threshold import with_thresholds
from jawabu.evaluation.retrieval.execute import execute_retrieval
from jawabu.evaluation.retrieval.plan import plan_retrieval
from jawabu.evaluation.run import DryRun, Run, RunWriter
from jawabu.evaluation.settings import PUBLISHED, Settings
from jawabu.evaluation.translate_test import translate_plans
from jawabu.models.base import Model
from jawabu.models.cache import Cache
from jawabu.models.options import ModelOptions
from jawabu.models.serving import Server
from jawabu.tasks.reading import ANSWER_KINDS, OPEN_QA
from jawabu.tasks.retrieval import Retrieval
from jawabu.translation.translator import DEFAULT_TRANSLATOR, Translator


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Its data is read and checked before any model is opened."""

    settings: Settings
    model: Any
    """As the user gave it, like `translator`."""
    open_model: Callable[[], Model]
    options: ModelOptions
    translator: Any
    translator_options: ModelOptions
    writer: RunWriter

    def carry_out(self) -> Run | DryRun:
        kinds = task_kinds(self.settings.tasks)
        if Retrieval.name in kinds:
            return self._of_retrieval()
        if self.model is None:
            raise UsageError(f"{self.settings.tasks[0]} needs a model", "Name one with --model, such as hf:NAME.")
        with ExitStack() as stack:
            if kinds.isdisjoint(ANSWER_KINDS):
                return self._of_items(stack)
            if len(kinds) > 1:
                raise UsageError(
                    "reading and open-qa cannot share a run with another kind", "Evaluate them one at a time."
                )
            return self._of_questions(stack, are_open=OPEN_QA in kinds)

    def _of_items(self, stack: ExitStack) -> Run | DryRun:
        for option in self.settings.question_options:
            raise UsageError(f"{option} is for retrieval, reading or open-qa", "Leave it out.")
        plans = plan_cells(self.settings)
        model = stack.enter_context(closing(self.open_model()))
        plans = [plan.for_model(model) for plan in plans]
        if not any(plan.awaits_translation for plan in plans):
            return self._answer(plans, model, self._server(stack, cached=model.cached), [], {})
        for plan in plans:  # what would stop the run must do so before the translation is paid for
            plan.method(model)
            plan.fill(plan.items[0])
        server = self._server(stack, cached=True)
        with closing(self._open_translator()) as translator:
            plans, warnings = translate_plans(plans, translator, server)
        usage = {f"translator_{name}": count for name, count in server.usage.items()}
        return self._answer(plans, model, self._server(stack, cached=model.cached), warnings, usage)

    def _of_questions(self, stack: ExitStack, *, are_open: bool) -> Run | DryRun:
        plans = [] if are_open else plan_reading(self.settings)
        model = stack.enter_context(closing(self.open_model()))
        if are_open:
            questions = OpenQuestions(self.settings, self.options, made_elsewhere=model.made_elsewhere)
            plans = questions.plans
        server = self._server(stack, cached=model.cached)
        plans = with_thresholds([plan.for_model(model) for plan in plans], model, server)
        return self._answer(questions.with_passages(plans) if are_open else plans, model, server, [], {})

    def _of_retrieval(self) -> Run:
        if self.options.dry_run:
            raise UsageError("--dry-run counts what a hosted model would be sent, and retrieval sends nothing")
        if self.settings.exclude_flagged:
            raise UsageError("--exclude-flagged is not for retrieval, whose questions are not checked", "Leave it out.")
        return execute_retrieval(plan_retrieval(self.settings, self.model, self.options), self.settings, self.writer)

    def _answer(
        self, plans: Sequence[CellPlan], model: Model, server: Server, warnings: list[str], usage: dict[str, int]
    ) -> Run | DryRun:
        """`warnings` and `usage` are those of an earlier step."""
        if server.dry_run:
            list(answer_cells(plans, model, server))
            return DryRun(dict(server.usage) | usage)
        return execute(plans, model, server, self.writer, warnings, usage)

    def _server(self, stack: ExitStack, *, cached: bool) -> Server:
        cache = stack.enter_context(closing(Cache())) if self.settings.cache and cached else None
        return Server(cache, dry_run=self.options.dry_run)

    def _open_translator(self) -> Translator:
        try:
            return Translator(self.translator or DEFAULT_TRANSLATOR, self.translator_options)
        except ModelError as error:
            if self.translator:
                raise
            raise ModelError(
                f"the default translator cannot be had: {error.cause}",
                f"Name another with --translator, or use the authors' translations with --translator {PUBLISHED}.",
            ) from error
