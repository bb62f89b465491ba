"""What every scorer of translations offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

Pair = tuple[str, str]
"""A source and its translation."""


class Score(NamedTuple):
    value: float
    cut: bool = False
    """The model read only the beginning of the texts."""


class Scorer(Protocol):
    name: str
    """Its spec."""
    version: str
    """A hash of all that could change a score, since it keys the cache."""
    encoder: str
    """The name of the model that it was built on, where it says."""
    card: str
    """Its README.md, or nothing."""

    def score(self, pairs: Sequence[Pair]) -> list[Score]: ...
