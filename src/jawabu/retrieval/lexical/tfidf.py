"""The ArabicaQA paper's TF-IDF retrievers, with scikit-learn's weights: raw counts, smoothed idf, cosine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from jawabu.core.errors import StorageError
from jawabu.core.progress import progress
from jawabu.retrieval.compiled import Array
from jawabu.retrieval.hashes import term_hashes
from jawabu.retrieval.store.arrays import ArrayFile, DamagedError, ranges, write_arrays
from jawabu.retrieval.store.collection import Collection, Masks, Ranking, by_segment
from jawabu.retrieval.store.inversion import invert
from jawabu.retrieval.store.manifest import PARTS
from jawabu.retrieval.store.segment import MAX_ROWS, Segment
from jawabu.retrieval.tokens import hash_texts

_POSTINGS_AT_A_TIME = 8_000_000
_SECOND_STAGE_PASSAGES = 500
_SECOND_STAGE_NGRAMS = 4
_MIX = np.uint64(0x9E3779B97F4A7C15)


class _Postings(NamedTuple):
    hashes: Array
    starts: Array
    rows: Array
    kinds: Array
    kind_counts: Array


def _terms_of(segment: Segment, rows: Array) -> tuple[Array, Array]:
    """Return the hashes of these passages' terms in order, and for each the index of its passage in `rows`."""
    at, owners = segment.word_places(rows)
    terms = segment.word_terms[segment.words[at]]
    return segment.term_hashes[terms[terms >= 0]], owners[terms >= 0]


def _ngrams(terms: Array, owners: Array, longest: int) -> Iterator[tuple[Array, Array]]:
    """For each length from 1, yield the hashes of the n-grams that lie within one passage, and those passages."""
    runs = terms
    for length in range(1, longest + 1):
        firsts = owners[: len(runs)]
        whole = firsts == owners[length - 1 :]
        yield runs[whole], firsts[whole]
        runs = (runs[:-1] ^ (runs[:-1] >> np.uint64(29))) * _MIX + terms[length:]


def _bigram_postings(segment: Segment) -> dict[str, Array]:
    _, (pairs, owners) = _ngrams(*_terms_of(segment, np.arange(len(segment))), 2)
    hashes, numbers = np.unique(pairs, return_inverse=True)
    bounds = np.searchsorted(owners, np.arange(len(segment) + 1))
    starts, rows, counts, _ = invert(numbers.astype(np.int32), bounds, len(hashes))
    return _Postings(
        hashes, starts, rows.astype(np.uint16), counts, np.arange(int(counts.max(initial=0)) + 1)
    )._asdict()


def _cached(path: Path, source: Path, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """Return arrays that are made once and saved in the index. In a read-only index, each process makes them."""
    with suppress(FileNotFoundError, DamagedError):
        return ArrayFile(path).check()
    arrays = make()
    with suppress(StorageError):
        if source.exists():  # or an update has removed what they were made of
            write_arrays(path, arrays)
            return ArrayFile(path).check()
    return arrays


def _idf(having: Array, size: int) -> Array:
    return np.asarray(np.log((1 + size) / (1 + having)) + 1)


def _add_squares(squares: Array, counts: Any) -> None:
    """`counts` has a row for each feature and a column for each unit."""
    having = np.diff(counts.indptr)
    squares += np.bincount(
        counts.indices, (counts.data * np.repeat(_idf(having, len(squares)), having)) ** 2, len(squares)
    )


def _cosines(counts: Any, asked: Array, norms: Array) -> tuple[Array, Array]:
    """Return the units that have a feature of the question, and their scores. `counts` has a row for each feature."""
    having = np.diff(counts.indptr)
    idf = _idf(having, len(norms)) * (having > 0)
    products = (asked * idf**2) @ counts
    units = np.flatnonzero(products)
    return units, (products[units] / norms[units] / (np.linalg.norm(asked * idf) or 1)).astype(np.float32)


def _features(collection: Collection, question: str, longest: int) -> tuple[Array, Array]:
    """Return the question's distinct n-grams, and how often it has each."""
    terms = term_hashes(collection.analyzer.terms(question))
    runs = _ngrams(terms, np.zeros(len(terms), np.int64), longest)
    return np.unique(np.concatenate([hashes for hashes, _ in runs]), return_counts=True)


class _Model:
    """TF-IDF over units, each of one passage or of several."""

    def __init__(self, collection: Collection, name: str, longest: int, units: Array) -> None:
        """`units` has the unit of each live passage."""
        self._collection = collection
        self._longest = longest
        self._units = np.full(len(collection.segments) * MAX_ROWS, -1)
        self._units[collection.places()] = units
        self._size = int(units.max(initial=-1)) + 1
        parts = collection.folder / PARTS
        self._norms = _cached(parts / f"{collection.manifest.version}.{name}", parts, self._make_norms)["norms"]

    def scores(self, question: str) -> tuple[Array, Array]:
        hashes, asked = _features(self._collection, question, self._longest)
        chosen = []
        for _, postings in self._postings:
            at = np.searchsorted(postings.hashes, hashes)
            within = at < len(postings.hashes)
            chosen.append(at[within][postings.hashes[at[within]] == hashes[within]])
        return _cosines(self._counts(hashes, chosen), asked, self._norms)

    @cached_property
    def _postings(self) -> list[tuple[int, _Postings]]:
        """The postings of each segment's terms, and of its bigrams if they count, with the segment's position."""
        postings = []
        for position, one in enumerate(self._collection.segments):
            terms = _Postings(one.term_hashes, one.term_starts, one.posting_rows, one.posting_kinds, one.kind_counts)
            postings.append((position, terms))
            if self._longest > 1:
                source = self._collection.folder / PARTS / f"{one.name}.segment"
                arrays = _cached(source.with_suffix(".bigrams"), source, partial(_bigram_postings, one))
                postings.append((position, _Postings(**arrays)))
        return postings

    def _make_norms(self) -> dict[str, Array]:
        """Compute each unit's norm. A feature's weight needs all segments, so hashes are taken a range at a time."""
        segments = self._collection.segments
        steps = 1 + self._longest * sum(len(segment.words) for segment in segments) // _POSTINGS_AT_A_TIME
        edges = np.array([step * 2**64 // steps for step in range(steps)], np.uint64)
        squares = np.zeros(self._size)
        with progress("Preparing TF-IDF", steps) as advance:
            cuts = [[*np.searchsorted(postings.hashes, edges), len(postings.hashes)] for _, postings in self._postings]
            for step in range(steps):
                chosen = [np.arange(*cut[step : step + 2]) for cut in cuts]
                hashes = [postings.hashes[at] for (_, postings), at in zip(self._postings, chosen, strict=True)]
                ordered = np.sort(np.concatenate(hashes))
                _add_squares(squares, self._counts(ordered, chosen))
                advance(1)
        return {"norms": np.sqrt(squares)}

    def _counts(self, hashes: Array, chosen: Sequence[Array]) -> Any:
        """Return a sparse row of counts for each of the sorted `hashes`, from the `chosen` features' postings."""
        parts = []
        for (position, postings), numbers in zip(self._postings, chosen, strict=True):
            at, owners = ranges(postings.starts[numbers], postings.starts[numbers + 1])
            features = np.searchsorted(hashes, postings.hashes[numbers])[owners]
            units = self._units[position * MAX_ROWS :][postings.rows[at]]
            counts = postings.kind_counts[postings.kinds[at]]
            parts.append((counts[units >= 0], features[units >= 0], units[units >= 0]))
        counts, features, units = (np.concatenate(column) for column in zip(*parts, strict=True))
        return csr_array((counts.astype(float), (features, units)), (len(hashes), self._size))


class Tfidf:
    def __init__(self, collection: Collection, longest: int) -> None:
        self._collection = collection
        self._places = collection.places()
        self._model = _Model(collection, f"tfidf{longest}", longest, np.arange(collection.size))

    def rank(self, questions: Sequence[str], top_k: int, allowed: Masks) -> Iterator[Ranking]:
        is_allowed = np.concatenate(allowed)[np.concatenate(self._collection.live)]
        for question in questions:
            units, scores = self._model.scores(question)
            wanted = is_allowed[units]
            yield self._collection.best(self._places[units[wanted]], scores[wanted], top_k)


class HierarchicalTfidf:
    """Bigrams choose documents. A model of up to 4-grams, fitted on just their passages, then ranks those."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        places = collection.places()
        documents = np.unique(collection.hashes(_document_keys), return_inverse=True)[1]
        self._order = order = np.argsort(documents)
        self._places = places[order]
        self._starts = np.searchsorted(documents[order], np.arange(documents.max() + 2))
        self._model = _Model(collection, "tfidf-documents", 2, documents)

    def rank(self, questions: Sequence[str], top_k: int, allowed: Masks) -> Iterator[Ranking]:
        is_allowed = np.concatenate(allowed)[np.concatenate(self._collection.live)][self._order]
        sizes = np.add.reduceat(is_allowed, self._starts[:-1], dtype=np.int64)
        for question in questions:
            documents, scores = self._model.scores(question)
            documents = documents[np.argsort(-scores, kind="stable")]
            enough = np.searchsorted(np.cumsum(sizes[documents]), max(top_k, _SECOND_STAGE_PASSAGES)) + 1
            at, _ = ranges(self._starts[documents[:enough]], self._starts[documents[:enough] + 1])
            yield self._rank_passages(question, np.sort(self._places[at[is_allowed[at]]]), top_k)

    def _rank_passages(self, question: str, places: Array, top_k: int) -> Ranking:
        wanted, asked = _features(self._collection, question, _SECOND_STAGE_NGRAMS)
        runs = [(wanted, np.empty(0, np.int64))]  # so that each of the question's features has a row
        for position, within, rows in by_segment(places):
            terms, owners = _terms_of(self._collection.segments[position], rows)
            runs += _ngrams(terms, within[owners], _SECOND_STAGE_NGRAMS)
        hashes, units = (np.concatenate(column) for column in zip(*runs, strict=True))
        distinct, features = np.unique(hashes, return_inverse=True)
        counts = csr_array((np.ones(len(units)), (features[len(wanted) :], units)), (len(distinct), len(places)))
        _add_squares(squares := np.zeros(len(places)), counts)
        found, scores = _cosines(counts[features[: len(wanted)]], asked, np.sqrt(squares))
        return self._collection.best(places[found], scores, top_k)


def _document_keys(segment: Segment) -> Array:
    """Rows that came as passages, as DPR's do, are one document if they have one title."""
    titles = segment.column("title")
    by_title = (segment.id_hashes == segment.document_hashes) & np.array(list(map(bool, titles)))
    return np.where(by_title, ~hash_texts(titles), segment.document_hashes)
