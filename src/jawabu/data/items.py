"""The items of each task kind, and a data set of them. Their text is exactly what the file holds."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from string import ascii_uppercase

NLI_LABELS = ("entailment", "neutral", "contradiction")
LETTERS = tuple(ascii_uppercase)


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    id: str
    """The `id` column, or else `row` as a string."""
    row: int
    """The item's place among the data rows, from 1."""
    key: str
    """The same for an item and its translations, even where their rows differ."""

    @property
    def gold(self) -> str:
        raise NotImplementedError

    @property
    def texts(self) -> tuple[str, ...]:
        """The text that is in the item's language, which is what a translator would change."""
        raise NotImplementedError

    @property
    def options(self) -> tuple[str, ...]:
        """Every answer that the item allows, or nothing where the answer is free."""
        return ()

    @property
    def group(self) -> str:
        """What a sample is spread over and a report is split by, or nothing."""
        return ""


@dataclass(frozen=True, slots=True, kw_only=True)
class NliItem(Item):
    premise: str
    hypothesis: str
    label: str

    @property
    def gold(self) -> str:
        return self.label

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.premise, self.hypothesis)

    @property
    def options(self) -> tuple[str, ...]:
        return NLI_LABELS


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceItem(Item):
    question: str
    choices: tuple[str, ...]
    answer: str
    """A capital letter."""
    subject: str = ""

    @property
    def gold(self) -> str:
        return self.answer

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.question, *self.choices)

    @property
    def options(self) -> tuple[str, ...]:
        return LETTERS[: len(self.choices)]

    @property
    def group(self) -> str:
        return self.subject


@dataclass(frozen=True, slots=True, kw_only=True)
class MathItem(Item):
    question: str
    answer: Decimal
    solution: str = ""
    """The working that leads to the answer, where the file has it."""

    @property
    def gold(self) -> str:
        return f"{self.answer.normalize():f}"

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.question,)


@dataclass(frozen=True, slots=True, kw_only=True)
class Dataset:
    """One split in one language."""

    kind: str
    language: str
    split: str
    items: tuple[Item, ...]
    path: Path
    origin: str
    """Where it came from, for the run's record: a path, or `repository@commit` for the Hub."""
