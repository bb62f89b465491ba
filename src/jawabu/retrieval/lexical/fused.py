"""The best lexical ranking: BM25's candidates, scored again by the question's roots and character 4-grams.

4-grams match what a light stemmer misses (broken plurals, attached pronouns, Bantu prefixes, other spellings). They
need no postings of their own: each word of a candidate is looked up in a table of the question's grams that it has.
"""

import threading
from collections.abc import Iterator, Sequence

import numpy as np

from jawabu.retrieval.collection import Collection, Masks, Ranking
from jawabu.retrieval.compiled import Array, compiled
from jawabu.retrieval.lexical.bm25 import Bm25, Found, look_up
from jawabu.retrieval.store.segment import MAX_ROWS, ROW_BITS
from jawabu.retrieval.tokens import as_bytes, grams_of, marked_lines, tokenise_text

CANDIDATES = 500
SIGNALS = ("stems", "roots", "grams", "phrase", "window", "title")
WEIGHTS = np.array([0.13, 0.25, 0.22, 0.11, 0.21, 0.08], np.float32)
"""Of `SIGNALS`, fitted on ARCD's training questions by benchmarks/fit_retrieval_weights.py."""

_MOST_GRAMS = 64  # one bit each
_PHRASE_WORDS = 4
_WINDOW_WORDS = 20
_BIT_FINDER = np.uint64(0x03F79D71B4CB0A89)  # a de Bruijn sequence: the top six bits of its shifts all differ
_BIT_NUMBERS = np.argsort([((int(_BIT_FINDER) << bit) % 2**64) >> 58 for bit in range(64)]).astype(np.uint8)


class Fused:
    def __init__(self, collection: Collection, bm25: Bm25) -> None:
        self._collection = collection
        self._bm25 = bm25
        self._scratch = threading.local()

    def rank(self, questions: Sequence[str], top_k: int, allowed: Masks) -> Iterator[Ranking]:
        for question in questions:
            found, signals = self.signals(question, max(top_k, CANDIDATES), allowed)
            scores = (signals * WEIGHTS).sum(axis=1) / WEIGHTS.sum()
            yield self._collection.best(found.places, scores, top_k, found.id_hashes)

    def signals(self, question: str, candidates: int, allowed: Masks) -> tuple[Found, Array]:
        """The candidates, and for each a row of `SIGNALS` from 0 to 1."""
        analyzer, segments = self._collection.analyzer, self._collection.segments
        words = analyzer.words(question)
        stems = analyzer.stems(words)
        found = self._bm25.find(stems, candidates, allowed)
        signals = np.zeros((len(found.places), len(SIGNALS)), np.float32)
        if not len(found.places):
            return found, signals
        spellings = "".join(f"{word}\n" for word, stem in zip(words, stems, strict=True) if stem)
        roots = tokenise_text(marked_lines(analyzer.roots("".join(f"{stem}\n" for stem in stems)))).hashes
        grams = tokenise_text(grams_of(as_bytes(spellings).copy())).hashes
        numbers, weights, is_root = self._rarest(np.concatenate([roots, grams]), len(roots))
        if not hasattr(self._scratch, "grams_in"):
            self._scratch.grams_in = np.zeros(max(len(segment.word_terms) for segment in segments), np.uint64)
        by_byte = _weights_by_byte(gram_weights := weights * ~is_root)
        for position, (segment, norms) in enumerate(zip(segments, self._bm25.norms, strict=True)):
            _score_segment(
                *(found.places, position, numbers, weights, is_root, by_byte, segment.gram_starts, segment.gram_words),
                *(segment.words, segment.word_starts, norms, self._scratch.grams_in, signals),
            )
        signals[:, 0] = found.scores / found.scores[0]
        signals[:, 1:3] /= np.maximum(signals[:, 1:3].max(axis=0), 1e-9)
        signals[:, 3:] /= gram_weights.sum() or 1
        return found, signals

    def _rarest(self, hashes: Array, roots: int) -> tuple[Array, Array, Array]:
        """Those that the index has: their numbers in each segment, their weights, and which are roots."""
        segments, size = self._collection.segments, self._collection.size
        numbers, counts = np.empty((len(segments), len(hashes)), np.int64), np.zeros(len(hashes), np.int64)
        for position, segment in enumerate(segments):
            look_up(segment.gram_hashes, segment.gram_counts, hashes, numbers, position, counts)
        order = np.lexsort((counts, np.arange(len(hashes)) >= roots))
        rarest = order[counts[order] > 0][:_MOST_GRAMS]
        passages = size * -np.expm1(-counts[rarest] / size)  # as if its occurrences fell at random
        weights = np.log1p((size - passages + 0.5) / (passages + 0.5))
        return np.ascontiguousarray(numbers[:, rarest]), weights.astype(np.float32), rarest < roots


@compiled
def _lowest_bit(bits: np.uint64) -> int:
    number: int = _BIT_NUMBERS[((bits & (~bits + np.uint64(1))) * _BIT_FINDER) >> np.uint64(58)]
    return number


@compiled
def _weights_by_byte(weights: Array) -> Array:
    """The weight of any set of grams is then a sum of at most eight entries."""
    table = np.zeros(((len(weights) + 7) // 8, 256), np.float32)
    for gram in range(len(weights)):
        bit = 1 << gram % 8
        for lower in range(bit):
            table[gram // 8, bit + lower] = table[gram // 8, lower] + weights[gram]
    return table


@compiled
def _weight_of(grams: np.uint64, by_byte: Array) -> np.float32:
    total = np.float32(0)
    for byte in range(len(by_byte)):
        total += by_byte[byte, (grams >> np.uint64(8 * byte)) & np.uint64(255)]
    return total


@compiled
def _best_window(
    matches: Array, places: Array, found: int, width: int, always: np.uint64, by_byte: Array
) -> np.float32:
    """The greatest weight of distinct grams within `width` words."""
    best = _weight_of(always, by_byte)
    for first in range(found):
        grams, last = always, first
        while last < found and places[last] - places[first] < width:
            grams |= matches[last]
            last += 1
        best = max(best, _weight_of(grams, by_byte))
        if last == found:
            break
    return best


@compiled
def _score_segment(
    candidates: Array,
    position: int,
    numbers: Array,
    weights: Array,
    is_root: Array,
    by_byte: Array,
    gram_starts: Array,
    gram_words: Array,
    words: Array,
    word_starts: Array,
    norms: Array,
    grams_in: Array,
    signals: Array,
) -> None:
    """`grams_in` is zero before and after. In between, it has a bit for each of the question's grams in a word."""
    longest = -1
    for place in candidates:
        if place >> ROW_BITS == position:
            row = place % MAX_ROWS
            longest = max(longest, word_starts[2 * row + 2] - word_starts[2 * row])
    if longest < 0:
        return
    for gram in range(len(weights)):
        number = numbers[position, gram]
        if number >= 0:
            for word in gram_words[gram_starts[number] : gram_starts[number + 1]]:
                grams_in[word] |= np.uint64(1) << np.uint64(gram)
    matches, places = np.empty(longest + 1, np.uint64), np.empty(longest + 1, np.int64)
    repeats = np.zeros(len(weights), np.float32)
    for index in range(len(candidates)):
        if candidates[index] >> ROW_BITS != position:
            continue
        row = candidates[index] % MAX_ROWS
        found, in_title = 0, np.uint64(0)
        for at in range(word_starts[2 * row], word_starts[2 * row + 2]):
            matches[found], places[found] = grams_in[words[np.uint64(at)]], at
            found += matches[found] != 0
        for match in range(found):
            grams = matches[match]
            if places[match] < word_starts[2 * row + 1]:
                in_title |= grams
            while grams:
                repeats[_lowest_bit(grams)] += 1
                grams &= grams - np.uint64(1)
        for gram in range(len(weights)):
            if repeats[gram]:
                signals[index, 2 - is_root[gram]] += weights[gram] * repeats[gram] / (repeats[gram] + norms[row])
                repeats[gram] = 0
        signals[index, 3] = _best_window(matches, places, found, _PHRASE_WORDS, np.uint64(0), by_byte)
        # A title is the subject of every sentence under it.
        signals[index, 4] = _best_window(matches, places, found, _WINDOW_WORDS, in_title, by_byte)
        signals[index, 5] = _weight_of(in_title, by_byte)
    for number in numbers[position]:
        if number >= 0:
            for word in gram_words[gram_starts[number] : gram_starts[number + 1]]:
                grams_in[word] = 0
