"""How much say an encoder deserves in `hybrid`, judged without labels.

A few words from a passage serve as a question. An encoder that cannot find the passage even by its own words does
not read this language, and would only add noise.
"""

import numpy as np

from jawabu.retrieval.collection import Collection, Ranking
from jawabu.retrieval.compiled import Array
from jawabu.retrieval.dense.search import Dense
from jawabu.retrieval.store.segment import MAX_ROWS

LEAST_WEIGHT = 0.01
"""Enough to put in order the passages that lexical search misses."""
MOST_WEIGHT = 0.15

# On ARCD's training questions, an English encoder is worth 0.12 and a small multilingual one 0.65. Both did no harm
# up to a weight of 0.2.
_USELESS, _GOOD = 0.3, 0.85
_PASSAGES = 1_000
_QUESTIONS = 200
_QUESTION_WORDS = 10


def estimated_weight(collection: Collection, dense: Dense) -> float:
    return round(float(np.interp(worth(collection, dense), [_USELESS, _GOOD], [LEAST_WEIGHT, MOST_WEIGHT])), 2)


def worth(collection: Collection, dense: Dense) -> float:
    """1 if each passage comes first, and 0 if its rank is as by chance. Ranks count by their logarithms."""
    places = _sample(collection)
    passages = collection.passages(Ranking(places, np.zeros(len(places))))[:_QUESTIONS]
    questions, _ = dense.encode([_excerpt(passage.text or passage.title, n) for n, passage in enumerate(passages)])
    vectors, of_place = np.unique(dense.index.vectors(places), axis=0, return_inverse=True)  # a copy is no rival
    if len(vectors) < 2:
        return 0.0
    scores = questions @ vectors.T
    own = scores[np.arange(len(questions)), of_place[: len(questions)]]
    ranks = (scores >= own[:, None]).sum(axis=1)
    return float(1 - np.log(ranks).mean() / np.log(np.arange(1, len(vectors) + 1)).mean())


def _sample(collection: Collection) -> Array:
    """By the hashes of their ids, so it is the same however the index was cut."""
    places = np.concatenate([at * MAX_ROWS + np.flatnonzero(live) for at, live in enumerate(collection.live)])
    hashes = np.concatenate([segment.id_hashes[segment.live] for segment in collection.segments])
    sample: Array = places[np.argsort(hashes)[:_PASSAGES]]
    return sample


def _excerpt(text: str, number: int) -> str:
    """From anywhere in the text, since an answer may be past the point where the encoder stops."""
    words = text.split()
    length = min(_QUESTION_WORDS, (len(words) + 1) // 2)
    start = (len(words) - length) * (number % 10) // 9
    return " ".join(words[start : start + length])
