"""What a model can be asked, and what it gives back. No task and no model is special here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from jawabu.data.items import Item

Message = dict[str, str]

THINKING_TOKENS = 16_000
"""What a reply may have beyond its limit if the model thinks, unless the user set that limit."""


@dataclass(frozen=True, slots=True)
class Shot:
    text: str
    answer: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """A prompt in its parts, so that a model can make chat turns of them or drop whole shots."""

    text: str
    shots: tuple[Shot, ...] = ()
    system: str = ""

    def plain(self) -> str:
        examples = [shot.text + separator_after(shot.text) + shot.answer for shot in self.shots]
        return "\n\n".join([*filter(None, [self.system]), *examples, self.text])

    def messages(self) -> list[Message]:
        turns = [("system", self.system)] if self.system else []
        for shot in self.shots:
            turns += [("user", shot.text), ("assistant", shot.answer)]
        return [{"role": role, "content": content} for role, content in [*turns, ("user", self.text)]]

    def without_first_shot(self) -> "Prompt":
        return replace(self, shots=self.shots[1:])


def separator_after(text: str) -> str:
    """Give what stands between a prompt and its answer."""
    return "" if text[-1:].isspace() else " "


@dataclass(frozen=True, slots=True)
class Origin:
    """The item behind a request. It is for looking answers up and for counting tokens, never for answering."""

    task: str
    language: str
    setting: str
    prompt: str
    shots: int
    seed: int | None
    item: Item


@dataclass(frozen=True, slots=True)
class ScoreRequest:
    """A request for the log-likelihood of each answer, as a continuation of the prompt."""

    prompt: Prompt
    answers: tuple[str, ...]
    origin: Origin | None = None
    raw: bool = False
    """Whether the texts are lm-eval's, to which no space or chat template is added, and which its rules cut."""
    rolling: bool = False
    """Whether the one answer of a raw request is a document of any length, which is scored window by window."""

    def content(self) -> object:
        content = {"score": self.prompt.messages(), "answers": self.answers}
        return content | ({"raw": True, "rolling": self.rolling} if self.raw else {})


@dataclass(frozen=True, slots=True)
class PartialReply:
    """The tokens of a reply that was still being written."""

    tokens: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class GenerateRequest:
    """A request for the greedy reply to the prompt."""

    prompt: Prompt
    max_tokens: int
    stop: tuple[str, ...] = ()
    origin: Origin | None = None
    languages: tuple[str, str] | None = None
    """For a translation model: its tokenizer's code for the prompt's language, and the token that opens the reply."""
    resume_from: PartialReply = PartialReply()
    raw: bool = False
    """As for a `ScoreRequest`."""

    def content(self) -> object:
        content = {"generate": self.prompt.messages(), "max_tokens": self.max_tokens, "stop": self.stop}
        return content | ({"languages": self.languages} if self.languages else {}) | ({"raw": True} if self.raw else {})


@dataclass(frozen=True, slots=True)
class ClassifyRequest:
    """A request to a sequence classifier for the log-probability of each label."""

    texts: tuple[str, ...]
    labels: tuple[str, ...]
    origin: Origin | None = None

    def content(self) -> object:
        return {"classify": self.texts, "labels": self.labels}


@dataclass(frozen=True, slots=True)
class ReadRequest:
    """A request to an extractive reader for the span of the passages that answers the question."""

    question: str
    passages: tuple[str, ...]
    titles: tuple[str, ...]
    language: str
    max_tokens: int | None = None
    origin: Origin | None = None

    def content(self) -> object:
        return {"read": self.question, "passages": self.passages, "titles": self.titles} | {
            "language": self.language,
            "max_tokens": self.max_tokens,
        }


Request = ScoreRequest | GenerateRequest
"""With a prompt."""
AnyRequest = Request | ClassifyRequest | ReadRequest

CLASSIFY = "classify"
EXTRACT = "extract"


def plain_input(request: AnyRequest) -> str:
    if isinstance(request, ClassifyRequest):
        return "\n".join(request.texts)
    if isinstance(request, ReadRequest):
        return "\n\n".join([*request.passages, request.question])
    return request.prompt.plain()


Status = Literal["complete", "cut-off", "too-long", "refused", "failed"]
_WORST_FIRST = ("failed", "too-long", "refused", "cut-off", "complete")


@dataclass(frozen=True, slots=True)
class Output:
    status: Status = "complete"
    text: str | None = None
    loglikelihoods: tuple[float, ...] | None = None
    greedy: tuple[bool, ...] | None = None
    """For each answer of a raw request, whether greedy decoding would write it."""
    span: tuple[int, int, int] | None = None
    """Where an extracted `text` stands: its passage's position in the request, its start and its end."""
    margin: float | None = None
    """By how much a reader prefers that span to no answer, if it weighs the two."""
    input: str | None = None
    """The text that the model got, where that is not the plain prompt."""
    dropped_shots: int = 0
    cut_tokens: int = 0
    """How many tokens a raw input lost at its start, in order to fit the model."""
    input_tokens: int = 0
    output_tokens: int = 0
    item_tokens: int = 0
    """The item's own text in the model's tokens, without instructions or shots."""
    unknown_tokens: int = 0
    """How many of `item_tokens` are the tokenizer's unknown token."""
    error: str | None = None
    marked_text: str | None = None
    """A raw reply with the special tokens that mark its thought. `text` is as lm-eval decodes it, without them."""


def worst_of(outputs: Iterable[Output]) -> Output:
    """Give the output whose status stands for all the requests of one item."""
    return min(outputs, key=lambda output: _WORST_FIRST.index(output.status), default=Output())


def prefix_keys(requests: Iterable[AnyRequest]) -> list[tuple[int, str]]:
    """Give keys that sort like prompts together: a number for the system message and shots, then the text."""
    prompts = (one.prompt if isinstance(one, Request) else Prompt("") for one in requests)
    numbers: dict[object, int] = {}
    return [(numbers.setdefault((prompt.system, prompt.shots), len(numbers)), prompt.text) for prompt in prompts]


def cut_at_each_stop(text: str, stop: Iterable[str | None]) -> str:
    """Cut at each stop string in turn, as lm-eval does. Where two overlap, that differs from the earliest cut."""
    for string in filter(None, stop):
        text = text.partition(string)[0]
    return text


def cut_at_stop(text: str, stop: tuple[str, ...]) -> str:
    return text[: min((at for string in stop if (at := text.find(string)) >= 0), default=len(text))]
