"""The reader that needs no download: it answers with the sentence that suits the question best."""

from collections import Counter
from collections.abc import Callable, Sequence, Set
from functools import lru_cache
from itertools import chain
from math import fsum, log
from typing import NamedTuple

import numpy as np

from jawabu.answering.untrained import Place, UntrainedReader, analyzer_for, sentence_places
from jawabu.models.requests import ReadRequest
from jawabu.retrieval.compiled import Array
from jawabu.text.folding import fold
from jawabu.text.languages import get_language
from jawabu.text.vocabulary import vocabulary_of


class Signs(NamedTuple):
    """What speaks for a sentence."""

    stems: float
    """The share of the question's stems that it has. Those that few of the sentences have count more."""
    untitled: float
    """The same without the stems of its title, since an article's sentences seldom repeat its subject."""
    trigrams: float
    """The same for runs of three letters, which find a word in languages that have no stemmer."""
    passage: float
    """The same for the stems of its whole passage, with the title."""
    number: float
    """1 if the question asks when or how many, and it has a number that the question lacks."""
    place: float
    """1 for a passage's first sentence, 1/2 for its second, and so on."""
    rank: float
    """The logarithm of its passage's rank."""
    length: float
    """The logarithm of its number of words."""


# From benchmarks/fit_sentence_weights.py, rounded.
WEIGHTS = Signs(stems=3.0, untitled=3.4, trigrams=3.7, passage=0.15, number=1.35, place=0.45, rank=-3.9, length=-0.75)
_LEAST_TRIGRAMS = 0.3  # of a sentence whose passage has no stem of the question


class SentenceReader(UntrainedReader):
    name = "baseline:sentence"

    def read(self, request: ReadRequest) -> Place | None:
        places, signs = signs_of(request)
        if not places:
            return None
        best = int(np.argmax(signs @ np.array(WEIGHTS)))
        chosen = Signs(*signs[best])
        return places[best] if chosen.passage or chosen.trigrams >= _LEAST_TRIGRAMS else None


def signs_of(request: ReadRequest) -> tuple[list[Place], Array]:
    """The sentences, and a row of `Signs` for each."""
    analyzer = analyzer_for(request.language)
    places = sentence_places(request.passages)
    texts = [request.passages[position][start:end] for position, start, end in places]
    asked, terms = set(analyzer.terms(request.question)), [set(analyzer.terms(text)) for text in texts]
    passages = [set(analyzer.terms(title)) for title in request.titles]
    of_untitled = [_share_of(asked - title, terms) for title in passages]
    for (position, *_), own in zip(places, terms, strict=True):
        passages[position] |= own
    of_stems, of_passages = _share_of(asked, terms), _share_of(asked, passages)
    trigrams = [_trigrams(own) for own in terms]
    of_trigrams = _share_of(_trigrams(asked), trigrams)
    wants_number = vocabulary_of(get_language(request.language)).pattern("«*counting»").search(fold(request.question))
    rows, number = [], 0
    for at, (position, *_) in enumerate(places):
        number = number + 1 if at and places[at - 1][0] == position else 1
        rows.append(
            Signs(
                stems=of_stems(terms[at]),
                untitled=of_untitled[position](terms[at]),
                trigrams=of_trigrams(trigrams[at]),
                passage=of_passages(passages[position]),
                number=float(bool(wants_number) and any(term.isdigit() for term in terms[at] - asked)),
                place=1 / number,
                rank=log(position + 1),
                length=log(len(texts[at].split())),
            )
        )
    return places, np.array(rows)


def _share_of(wanted: Set[str], rivals: Sequence[Set[str]]) -> Callable[[Set[str]], float]:
    counts = Counter(chain.from_iterable(wanted & own for own in rivals))
    weights = {one: log(1 + (len(rivals) + 1) / counts.get(one, 1)) for one in wanted}
    total = fsum(weights.values()) or 1.0
    return lambda own: fsum(map(weights.__getitem__, wanted & own)) / total


def _trigrams(terms: Set[str]) -> set[str]:
    return set(chain.from_iterable(map(_trigrams_of, terms)))


@lru_cache(20_000)
def _trigrams_of(term: str) -> tuple[str, ...]:
    return tuple(term[at : at + 3] for at in range(max(1, len(term) - 2)))
