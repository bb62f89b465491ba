"""The items of each task kind, and a data set of them. Their text is exactly what the file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Protocol, Self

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
    def named_texts(self) -> dict[str, str]:
        """All that is in the item's language, which is what a translator changes."""
        raise NotImplementedError

    def with_texts(self, texts: Mapping[str, Any]) -> Self:
        return replace(self, **texts)

    @property
    def texts(self) -> tuple[str, ...]:
        """The text that a model is shown."""
        return tuple(self.named_texts.values())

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
    def named_texts(self) -> dict[str, str]:
        return {"premise": self.premise, "hypothesis": self.hypothesis}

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
    def named_texts(self) -> dict[str, str]:
        return {"question": self.question} | dict(zip(self.options, self.choices, strict=True))

    def with_texts(self, texts: Mapping[str, Any]) -> Self:
        return replace(self, question=texts["question"], choices=tuple(texts[letter] for letter in self.options))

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
    def named_texts(self) -> dict[str, str]:
        return {"question": self.question} | ({"solution": self.solution} if self.solution else {})

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.question,)


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadingItem(Item):
    context: str
    question: str
    answers: tuple[str, ...]
    """Empty where the context does not answer the question."""
    starts: tuple[int | None, ...] = ()
    """One for each answer, in code points, as the file gives them. Real files have wrong ones."""
    title: str = ""
    answer_type: str = ""
    """Concise or elaborate, in lower case, where the file says."""
    difficulty: str = ""
    """Easy or difficult, likewise."""

    @property
    def gold(self) -> str:
        return " | ".join(self.answers)

    @property
    def named_texts(self) -> dict[str, str]:
        return {"context": self.context, "question": self.question}


class Found(Protocol):
    """A passage that a retriever ranked."""

    @property
    def id(self) -> str: ...
    @property
    def document(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def score(self) -> float | None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class RetrievalItem(Item):
    question: str
    answers: tuple[str, ...] = ()
    passage_ids: tuple[str, ...] = ()
    """The relevant passages or documents."""
    grades: tuple[int, ...] | None = None
    """One for each of `passage_ids`, where the file grades them. Empty if it judges no passage to be relevant."""
    translated_question: str = ""
    """AfriQA's, in the language of the Wikipedia that answers it."""
    translated_answers: tuple[str, ...] | None = None
    answer_type: str = ""
    difficulty: str = ""
    """These two as in `ReadingItem`."""
    passages: tuple[Found, ...] = ()
    """Best first, once the retrieval step has found them."""

    @property
    def judged(self) -> bool:
        return bool(self.passage_ids) or self.grades is not None

    @property
    def relevance(self) -> dict[str, int]:
        return dict(zip(self.passage_ids, self.grades or [1] * len(self.passage_ids), strict=True))

    @property
    def gold(self) -> str:
        return " | ".join(self.answers or sorted(self.passage_ids))

    @property
    def named_texts(self) -> dict[str, str]:
        return {"question": self.question}

    def judged_by(self, grades: Mapping[str, int]) -> Self:
        """As in trec_eval, a grade under 1 is not relevant."""
        relevant = {id: grade for id, grade in grades.items() if grade > 0}
        return replace(self, passage_ids=tuple(relevant), grades=tuple(relevant.values()))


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
    notes: tuple[str, ...] = ()
    """What was mended or left out in reading it."""
