"""BM25 over stems, by Lucene's formula, with MaxScore's pruning. The results are exact."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jawabu.retrieval.collection import Collection, Masks, Ranking
from jawabu.retrieval.compiled import Array, compiled
from jawabu.retrieval.store.segment import MAX_ROWS
from jawabu.retrieval.tokens import as_bytes, tokenise_text

K1 = 0.9
B = 0.4

_SLACK = 1.0001  # rounding must never prune a passage that ties
_STEPS_OF_A_SEARCH = 16


class Found(NamedTuple):
    """A ranking, with what breaks its ties."""

    places: Array
    scores: Array
    id_hashes: Array


class Bm25:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.norms = [
            (K1 * (1 - B + B * segment.lengths / collection.average_length)).astype(np.float32)
            for segment in collection.segments
        ]
        self._scratch = threading.local()

    def rank(self, questions: Sequence[str], top_k: int, allowed: Masks) -> Iterator[Ranking]:
        for question in questions:
            yield Ranking(*self.find(self._collection.analyzer.terms(question), top_k, allowed)[:2])

    def find(self, terms: Sequence[str], top_k: int, allowed: Masks) -> Found:
        segments = self._collection.segments
        query = tokenise_text(as_bytes(" ".join(terms)))
        numbers = np.empty((len(segments), len(query.hashes)), np.int64)
        passages = np.zeros(len(query.hashes), np.int64)
        for position, segment in enumerate(segments):
            look_up(segment.term_hashes, segment.term_passages, query.hashes, numbers, position, passages)
        order, weights = _weigh(query.ids, passages, self._collection.size)
        if not hasattr(self._scratch, "sums"):
            self._scratch.sums, self._scratch.rows = np.zeros(MAX_ROWS, np.float32), np.empty(MAX_ROWS + 1, np.uint16)
        sums, rows = self._scratch.sums, self._scratch.rows
        top_k = max(1, min(top_k, self._collection.size))
        heap = Found(np.empty(top_k, np.int64), np.zeros(top_k, np.float32), np.zeros(top_k, np.uint64))
        for position, (segment, norms, mask) in enumerate(zip(segments, self.norms, allowed, strict=True)):
            _search_segment(
                *(numbers, position, order, weights, segment.term_starts, segment.posting_rows, segment.posting_counts),
                *(norms, mask, segment.id_hashes, sums, rows, *heap),
            )
        found = _sort_heap(*heap)
        return Found(heap.places[:found], heap.scores[:found], heap.id_hashes[:found])


@compiled
def look_up(known: Array, counts: Array, hashes: Array, numbers: Array, position: int, totals: Array) -> None:
    """Note each hash's number in one segment, or -1, and add its count there to `totals`."""
    for index in range(len(hashes)):
        at = _first_not_below(known, 0, len(known), hashes[index])
        present = at < len(known) and known[at] == hashes[index]
        numbers[position, index] = at if present else -1
        if present:
            totals[index] += counts[at]


@compiled
def _first_not_below(values: Array, low: int, high: int, value: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if values[np.uint64(middle)] < value:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _weigh(ids: Array, passages: Array, size: int) -> tuple[Array, Array]:
    """The terms from the weightiest on, and their weights. Scores are always added in this order."""
    weights = np.zeros(len(passages), np.float32)
    for term in ids:
        weights[term] += np.log1p((size - passages[term] + 0.5) / (passages[term] + 0.5))
    order = np.empty(len(weights), np.int64)
    for term in range(len(weights)):
        at = term
        while at and weights[order[at - 1]] < weights[term]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = term
    return order, weights


@compiled
def _search_segment(
    numbers: Array,
    position: int,
    order: Array,
    weights: Array,
    starts: Array,
    rows: Array,
    counts: Array,
    norms: Array,
    allowed: Array,
    id_hashes: Array,
    sums: Array,
    candidates: Array,
    places: Array,
    scores: Array,
    ties: Array,
) -> None:
    """`sums` is zero before and after. The last three are a heap with the worst of the best at its top."""
    to_come = 0.0  # a term adds less than its weight
    for term in order:
        to_come += weights[term] * (numbers[position, term] >= 0)
    bar = scores[0] / _SLACK
    found = 0
    for term in order:
        number, weight = numbers[position, term], weights[term]
        if number < 0:
            continue
        first, last = starts[number], starts[number + 1]
        admits = to_come >= bar  # a passage with none of the earlier terms could still make it
        if not admits:
            found = _drop_hopeless(candidates, found, sums, bar - to_come)
        if admits or found * _STEPS_OF_A_SEARCH > last - first:
            for posting in range(np.uint64(first), np.uint64(last)):
                row, count = rows[posting], np.float32(counts[posting])
                before = sums[row]
                if admits or before:
                    candidates[found] = row
                    found += before == 0
                    sums[row] = before + weight * count / (count + norms[row])
        else:
            for row in candidates[:found]:
                at = _first_not_below(rows, first, last, row)
                if at < last and rows[at] == row:
                    count = np.float32(counts[at])
                    sums[row] += weight * count / (count + norms[row])
        to_come -= weight
    for row in candidates[:found]:
        score = sums[row]
        sums[row] = 0
        if score >= scores[0] and allowed[row] and (score > scores[0] or id_hashes[row] < ties[0]):
            _replace_worst(places, scores, ties, len(scores), position * MAX_ROWS + row, score, id_hashes[row])


@compiled
def _drop_hopeless(candidates: Array, found: int, sums: Array, needed: float) -> int:
    kept = 0
    for row in candidates[:found]:
        hopeful = sums[row] >= needed
        candidates[kept] = row
        sums[row] *= hopeful
        kept += hopeful
    return kept


@compiled
def _replace_worst(places: Array, scores: Array, ties: Array, size: int, place: int, score: float, tie: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        left, right = 2 * at + 1, min(2 * at + 2, size - 1)
        worse = (scores[right] < scores[left]) | ((scores[right] == scores[left]) & (ties[right] > ties[left]))
        child = right if worse else left
        if scores[child] > score or (scores[child] == score and ties[child] <= tie):
            break
        places[at], scores[at], ties[at] = places[child], scores[child], ties[child]
        at = child
    places[at], scores[at], ties[at] = place, score, tie


@compiled
def _sort_heap(places: Array, scores: Array, ties: Array) -> int:
    """Best first. Gives how many were found."""
    found = 0
    for last in range(len(scores) - 1, -1, -1):
        place, score, tie = places[0], scores[0], ties[0]
        _replace_worst(places, scores, ties, last, places[last], scores[last], ties[last])
        places[last], scores[last], ties[last] = place, score, tie
        found += score > 0
    return found
