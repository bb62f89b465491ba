"""What a task kind is. It knows nothing of files, models or batches."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from jawabu.data.items import Item
from jawabu.tasks.templates import Template
from jawabu.text.languages import Language

ItemType = TypeVar("ItemType", bound=Item)

SCORER_VERSION = 1
"""In every signature. Raise it when a change to parsing or scoring could change a result."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    language: Language
    cut_off: bool = False


class TaskKind(ABC, Generic[ItemType]):
    name: str
    metrics: tuple[str, ...] = ("accuracy",)
    """The first decides whether an item is correct."""
    field_names: tuple[str, ...]
    paper_shots = 5

    @abstractmethod
    def fields(self, item: ItemType) -> dict[str, object]:
        """What a template can use, besides `language`."""

    @abstractmethod
    def parse(self, reply: Reply, item: ItemType, template: Template) -> str | None:
        """The reply's answer in the form of `item.gold`, or None if it gives no single one."""

    def option_words(self, item: ItemType, template: Template) -> tuple[str, ...]:
        """How a model says each of `item.options`."""
        return item.options

    def shot_answer(self, item: ItemType, template: Template) -> str:
        word = self.option_words(item, template)[item.options.index(item.gold)]
        return f"Answer: {word}" if template.reasoning else word

    def score(self, item: ItemType, prediction: str | None, reply: str) -> dict[str, float]:
        return {"accuracy": float(prediction == item.gold)}
