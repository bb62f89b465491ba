"""The one interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence

from jawabu.models.requests import Draft, Output, Request

Deliver = Callable[[Mapping[int, Output | Draft]], None]
"""Takes outputs as they become ready, by the position of their requests."""


class Model(ABC):
    name: str
    can_score = False
    """Whether it serves a `ScoreRequest`. Every model serves a `GenerateRequest`."""
    chats = False
    """Whether prompts reach it as chat turns."""
    cached = True
    """False where `identity` does not tell it from every other model, or where asking again is free."""

    @abstractmethod
    def identity(self) -> dict[str, str]:
        """All about the model that could change an output. It keys the cache and goes into signatures."""

    def details(self) -> dict[str, str]:
        """What else the run should record."""
        return {}

    def warnings(self) -> list[str]:
        return []

    def check(self, requests: Sequence[Request]) -> None:  # noqa: B027
        """Refuse a whole run before any of it is done."""

    def load(self) -> None:  # noqa: B027 (most models have nothing to load)
        """Get ready to answer. It is not called when the cache has every output."""

    def close(self) -> None:  # noqa: B027
        """Give back memory and connections."""

    @abstractmethod
    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Deliver one output for each request, in any order."""
