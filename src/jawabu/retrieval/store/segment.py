"""A segment is one immutable part of an index: its passages, their words and the inverted lists."""

import numpy as np

from jawabu.retrieval.compiled import Array
from jawabu.retrieval.store.arrays import Arrays, ranges

FIELDS = ("id", "document", "title", "text", "metadata")
ROW_BITS = 16
MAX_ROWS = 1 << ROW_BITS
"""A passage's row fits two bytes, and a query's scores for a whole segment fit the processor's cache."""


class Segment:
    def __init__(self, name: str, arrays: Arrays) -> None:
        self.name = name
        self.records = arrays["records"]
        """The passages' `FIELDS` as UTF-8, one after another."""
        self.bounds = arrays["bounds"]
        """Where each field starts in `records`, and where the last one ends."""
        self.id_hashes = arrays["id_hashes"]
        self.document_hashes = arrays["document_hashes"]
        self.words = arrays["words"]
        """The passages as word numbers, stop words included."""
        self.word_starts = arrays["word_starts"]
        """Two for each passage, its title's and its text's, and the end of the last."""
        self.word_terms = arrays["word_terms"]
        """Each word's term number, or -1 for a stop word."""
        self.word_grams = arrays["word_grams"]
        """For each word in turn, the hashes of its character 4-grams and of its root."""
        self.word_gram_starts = arrays["word_gram_starts"]
        self.lengths = arrays["lengths"]
        """Each passage's number of terms, its title's included."""
        self.term_hashes = arrays["term_hashes"]
        """In ascending order. A term's number is its position here."""
        self.term_starts = arrays["term_starts"]
        self.posting_rows = arrays["posting_rows"]
        """For each term in turn, the rows that have it, in order."""
        self.posting_kinds = arrays["posting_kinds"]
        """A kind stands for a count and a passage's length, which is all that BM25 needs. There are few."""
        self.kind_counts = arrays["kind_counts"]
        self.kind_lengths = arrays["kind_lengths"]
        self.gram_hashes = arrays["gram_hashes"]
        """In ascending order."""
        self.live = arrays["live"]
        """False for a row that an update in format 1 removed. The two counts below leave such rows out."""
        self.document_frequencies = arrays["term_passages"]
        self.gram_counts = arrays["gram_counts"]
        # Indexing these is several times quicker than indexing the arrays.
        self._bytes, self._places = self.records.data, self.bounds.data.cast("B").cast("q")

    def __len__(self) -> int:
        return len(self.live)

    def field(self, row: int, name: str) -> str:
        at = row * len(FIELDS) + FIELDS.index(name)
        return str(self._bytes[self._places[at] : self._places[at + 1]], "utf-8")

    def column(self, name: str, rows: Array | None = None) -> list[str]:
        at = (np.arange(len(self)) if rows is None else rows.astype(np.int64)) * len(FIELDS) + FIELDS.index(name)
        spans = zip(self.bounds[at].tolist(), self.bounds[at + 1].tolist(), strict=True)
        return [str(self._bytes[begin:end], "utf-8") for begin, end in spans]

    def word_places(self, rows: Array) -> tuple[Array, Array]:
        """Return the places in `words` of these passages' words, and for each the index of its passage in `rows`."""
        return ranges(self.word_starts[2 * rows], self.word_starts[2 * rows + 2])
