"""What a run holds. The item records are the truth, and every result is computed from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from jawabu.metrics.intervals import Estimate
from jawabu.metrics.metric import Metric, Statistics
from jawabu.tasks.base import Outcome, TaskKind
from jawabu.tasks.kinds import find_kind
from jawabu.tasks.open_questions import Ranking

FAULTY_SHARE = 0.02
GROUPS = ("answerable", "unanswerable", "concise", "elaborate", "easy", "difficult", "retrieved", "not retrieved")
Miss = Literal["retrieval", "reading"]
ShotsUsed = tuple[int, int] | None

_ONLY_IF_FILLED = (
    *("subject", "original", "translation", "source", "statistics", "faults"),
    *("dropped_shots", "error", "groups", "span", "miss"),
)


def shots_range(shots: int, used: Iterable[ShotsUsed]) -> ShotsUsed:
    """The `shots_used` of several results together, each of which was to have this many shots."""
    ranges = list(used)
    counts = [count for own in ranges for count in own or [shots]]
    return (min(counts), max(counts)) if any(ranges) else None


def shots_text(shots: int, used: Iterable[ShotsUsed]) -> str:
    """The words "5-shot", or "2-4 of 5 shots" where items lost shots to fit the model."""
    whole = shots_range(shots, used)
    return f"{'-'.join(map(str, dict.fromkeys(whole)))} of {shots} shots" if whole else f"{shots}-shot"


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One way of running a task, over any languages."""

    task: str
    setting: str
    prompt: str
    shots: int
    seed: int | None = None
    """The seed that drew the shots, if any did."""

    @property
    def variant(self) -> "Variant":
        return Variant(task=self.task, setting=self.setting, prompt=self.prompt, shots=self.shots, seed=self.seed)


@dataclass(frozen=True, kw_only=True)
class Cell(Variant):
    language: str

    @property
    def cell(self) -> "Cell":
        return Cell(language=self.language, **vars(self.variant))


CELL_KEYS = tuple(one.name for one in fields(Cell))


@dataclass(frozen=True, kw_only=True)
class ItemRecord(Cell):
    id: str
    key: str
    """The same for an item and its translations."""
    wording: str | None = None
    """A hash of the item's text in its own language, by which a comparison sees that it has changed."""
    subject: str = ""
    original: dict[str, str] | None = None
    """In translate-test, the item's texts by field name; `translation` has the same in English."""
    translation: dict[str, str] | None = None
    source: str | None = None
    """The text that the output is to be a rendering of, which a report sets beside the two answers."""
    input: str
    loglikelihoods: tuple[float, ...] | None = None
    output: str | None = None
    prediction: str | None
    gold: str
    outcome: Outcome
    scores: dict[str, float]
    """From 0 to 1, for each metric that an item has by itself. Empty for an item that is left out of the result."""
    statistics: dict[str, tuple[int | float, ...]] = field(default_factory=dict)
    """The counts that it adds to the metrics of the whole, such as F1 and chrF."""
    faults: tuple[str, ...] = ()
    """The audit's checks that its row fails."""
    dropped_shots: int = 0
    error: str | None = None
    ranking: Ranking | None = None
    groups: tuple[str, ...] = ()
    """Those of `GROUPS` that a question is in, and any of its own as COLUMN=VALUE."""
    span: tuple[int, int, int] | None = None
    """Where an extracted output stands: its passage's position from 0, its start and its end."""
    margin: float | None = None
    miss: Miss | None = None
    """Why an open question's answer is not an exact match: no passage held it, or the reader did not find it."""

    @property
    def all_statistics(self) -> dict[str, Statistics]:
        """What the item adds to each metric, by the metric's `statistics_name`."""
        return {**self.scores, **self.statistics}

    def to_json(self) -> dict[str, Any]:
        absent = {"output" if self.loglikelihoods else "loglikelihoods", "ranking"}
        absent |= {name for name in _ONLY_IF_FILLED if not getattr(self, name)}
        if self.margin is None:
            absent.add("margin")
        first = {"task": self.task, "language": self.language}
        filled = first | {name: value for name, value in vars(self).items() if name not in absent}
        return filled | ({"ranking": vars(self.ranking)} if self.ranking else {})


@dataclass(frozen=True, kw_only=True)
class Tokens:
    """The total numbers of tokens, where the model counts them."""

    input: int = 0
    output: int = 0
    item: int = 0
    """The items' own text, without instructions or shots."""
    unknown: int = 0
    """How many of `item` are the unknown token."""


@dataclass(frozen=True, kw_only=True)
class Group:
    n: int
    metrics: dict[str, Estimate]


def in_usual_order(groups: Iterable[str]) -> list[str]:
    names = set(groups)
    return [*(name for name in GROUPS if name in names), *sorted(names.difference(GROUPS))]


@dataclass(frozen=True, kw_only=True)
class CurvePoint:
    """What a reader achieves if it answers only from this confidence or margin up, in percent."""

    threshold: float
    answered: float
    precision: Estimate


@dataclass(frozen=True, kw_only=True)
class Flags:
    """The rows of a cell in which the audit's quick checks find errors."""

    rows: int = 0
    checks: dict[str, int] = field(default_factory=dict)
    """The rows that fail each check, the most first."""
    excluded: bool = False
    """They were not scored."""


@dataclass(frozen=True, kw_only=True)
class LmEval:
    task: str
    metrics: dict[str, Any] = field(default_factory=dict)
    """lm-eval's own figures, on its scale and under its keys. Empty where `differs` is not."""
    differs: str = ""
    """Why the result is not the one that lm-eval would give."""
    faults: tuple[str, ...] = ()
    """What is wrong with the task as lm-eval runs it."""


@dataclass(frozen=True, kw_only=True)
class GroupFigures:
    """lm-eval's own figures for one of its groups of tasks."""

    group: str
    n: int
    shots: int | None
    """None where its tasks have different numbers."""
    metrics: dict[str, float]


class _Scored:
    metrics: dict[str, Estimate]
    chance: float | None

    @property
    def score(self) -> Estimate | None:
        """The task's main metric."""
        return next(iter(self.metrics.values()), None)

    @property
    def at_chance(self) -> bool:
        return self.chance is not None and self.score is not None and self.score.covers(self.chance)


@dataclass(frozen=True, kw_only=True)
class Result(Cell, _Scored):
    n: int
    """The items that were scored. Those that failed, or that the model could not take whole, are not."""
    signature: str
    metrics: dict[str, Estimate]
    """Empty if every item failed."""
    outcomes: dict[str, int]
    incomplete: bool
    chance: float | None
    """The accuracy of a uniform guess, where answers are chosen from options and the main metric is a mean."""
    lost_shots: int
    """Items that lost shots to fit the model."""
    tokens: Tokens
    kind: str
    data: str
    conditions: dict[str, str] = field(repr=False)
    """The parts of the signature."""
    counts: dict[str, int] = field(default_factory=dict)
    """The items behind each metric that only some of the `n` have."""
    groups: dict[str, Group] = field(default_factory=dict)
    misses: dict[str, int] = field(default_factory=dict)
    """Of open questions, by their cause."""
    curve: tuple[CurvePoint, ...] = ()
    """Precision against the share answered, for a reader of open questions that says how sure it is."""
    flags: Flags = field(default_factory=Flags)
    sound: Group | None = None
    """Where rows have errors, the same metrics without those rows."""
    classes: tuple[str, ...] | None = None
    """Where the data decides them, in the order of an item's log-likelihoods."""
    shots_used: ShotsUsed = None
    """The fewest and the most shots that a scored item really had, where some lost shots to fit the model."""
    parallel: bool = True
    """Whether its items are those of the task's other languages, so that the two can be paired."""
    in_average: bool | None = None
    """Whether its benchmark counts it in the mean over languages. None: by the usual rule."""
    lm_eval: LmEval | None = None

    @property
    def task_kind(self) -> TaskKind:
        return find_kind(self.kind)

    def metric(self, name: str) -> Metric:
        return self.task_kind.metric(name)

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes of the task, if its answers are classes."""
        return self.classes or self.task_kind.labels

    @property
    def has_options(self) -> bool:
        return self.chance is not None or bool(self.labels)

    @property
    def asked(self) -> int:
        return sum(self.outcomes.values())

    @property
    def faulty(self) -> bool:
        """Whether too many of its rows have errors for the score to be trusted."""
        return not self.flags.excluded and self.flags.rows > FAULTY_SHARE * self.asked


@dataclass(frozen=True, kw_only=True)
class Average(Variant, _Scored):
    name: str
    languages: tuple[str, ...]
    n: int
    signature: str
    metrics: dict[str, Estimate]
    incomplete: bool
    chance: float | None
    faulty: bool = False
    """One of its languages is."""
