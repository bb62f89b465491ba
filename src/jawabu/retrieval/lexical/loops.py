"""The loops of a lexical search come twice, with equal results: in NumPy, and compiled.

The compiled ones are several times as fast, but take a second or two to load. So a process answers its first few
questions with NumPy, and a command that asks only one never loads them.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from jawabu.retrieval.collection import Masks
from jawabu.retrieval.compiled import Array
from jawabu.retrieval.store.segment import Segment

SIGNALS = ("stems", "roots", "grams", "phrase", "window", "title")
PHRASE_WORDS = 4
WINDOW_WORDS = 20
PLAIN_QUESTIONS = 3

_RESULTS_OF_A_BATCH = 50_000
_QUESTIONS_OF_A_BATCH = 100
_asked = itertools.count()


class Terms(NamedTuple):
    """Of several questions, each with its terms from the weightiest on. Scores are always added in this order."""

    numbers: Array
    """A row for each segment. -1 stands for a term that it lacks."""
    weights: Array
    bounds: Array
    """Where each question's terms start, and where the last one's end."""


class Grams(NamedTuple):
    """A question's roots and 4-grams, up to 64. A set of them is the bits of one number."""

    hashes: Array
    weights: Array
    is_root: Array


class Found(NamedTuple):
    """A ranking, with what breaks its ties."""

    places: Array
    scores: Array
    id_hashes: Array


class Loops(Protocol):
    """Each takes a batch of questions through one segment after another, while that is in the processor's cache."""

    def look_up(self, known: Sequence[Array], counts: Sequence[Array], hashes: Array) -> tuple[Array, Array]:
        """Each hash's place in each of the sorted `known`, or -1, and the sum of its `counts` at those places."""

    def best_passages(
        self, segments: Sequence[Segment], impacts: Sequence[Array], terms: Terms, top_k: int, allowed: Masks
    ) -> list[Found]:
        """By BM25. `impacts` has, for each segment, the share of a term's weight that each kind of posting earns."""

    def gram_signals(
        self, segments: Sequence[Segment], questions: Sequence[tuple[Array, Grams]], norms: Array
    ) -> list[Array]:
        """For the places of each question's candidates, rows of unscaled `SIGNALS`, with the first left at zero."""


def batches_of(questions: Sequence[str], top_k: int) -> Iterator[Sequence[str]]:
    size = max(1, min(_QUESTIONS_OF_A_BATCH, _RESULTS_OF_A_BATCH // top_k))
    return (questions[start : start + size] for start in range(0, len(questions), size))


def loops_for(questions: int) -> Loops:
    if next(_asked) + questions > PLAIN_QUESTIONS:
        from jawabu.retrieval.lexical import compiled_loops

        return compiled_loops
    from jawabu.retrieval.lexical import plain_loops

    return plain_loops
