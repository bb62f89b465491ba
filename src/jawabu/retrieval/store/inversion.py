"""Inversion turns passages into the arrays of a segment.

Python sees each distinct word once, never each token: the text is first cut at white space into numbered chunks,
and only the list of distinct chunks is normalised and stemmed.
"""

import hashlib
from typing import NamedTuple

import numpy as np
import pyarrow
import pyarrow.compute
from scipy.sparse import csr_array

from jawabu.retrieval.compiled import Array, compiled
from jawabu.retrieval.store.arrays import ranges
from jawabu.retrieval.store.segment import FIELDS, Segment
from jawabu.retrieval.tokens import Tokens, as_bytes, grams_of, hash_rows, tokenise, tokenise_lines
from jawabu.text.analysis import Analyzer

_MOST_REPEATS = np.iinfo(np.uint16).max


class Records(NamedTuple):
    """Passages as a segment stores them."""

    data: Array
    bounds: Array

    @classmethod
    def of(cls, passages: pyarrow.Table) -> "Records":
        columns = [passages[name] for name in FIELDS]
        joined = pyarrow.compute.binary_join_element_wise(*columns, "").combine_chunks()
        sizes = np.column_stack([pyarrow.compute.binary_length(column).to_numpy() for column in columns])
        bounds = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        data = np.frombuffer(joined.buffers()[2], np.uint8, bounds[-1])
        data.flags.writeable = False
        return cls(data, bounds)

    def name(self, analysis_key: bytes) -> str:
        """Return the name of the segment that holds these passages."""
        content = hashlib.sha256(analysis_key)
        for part in self:
            content.update(part.data)
        return content.hexdigest()[:24]

    def hashes(self, first: str, last: str | None = None) -> Array:
        """Return a hash of each passage's fields from `first` to `last`."""
        begins = self.bounds[FIELDS.index(first) : -1 : len(FIELDS)]
        ends = self.bounds[FIELDS.index(last or first) + 1 :: len(FIELDS)]
        return hash_rows(self.data, begins.copy(), ends.copy())

    def content_hashes(self, first: str, last: str) -> Array:
        """Return `hashes` that also change when a word moves from the title into the text."""
        title_sizes = np.diff(self.bounds)[FIELDS.index("title") :: len(FIELDS)]
        return np.asarray(self.hashes(first, last) + title_sizes.astype(np.uint64))


def segment_arrays(records: Records, analyzer: Analyzer) -> dict[str, Array]:
    title = FIELDS.index("title")
    spans = records.bounds[:-1].reshape(-1, len(FIELDS))
    chunks = tokenise(records.data, spans[:, title : title + 2].ravel(), spans[:, title + 1 : title + 3].ravel())
    vocabulary = tokenise_lines(as_bytes(_normalise(str(chunks.spellings.data, "utf-8"), analyzer)))
    words, word_starts = _expand(chunks.ids, chunks.starts, vocabulary.ids, vocabulary.starts)
    del chunks

    stems = analyzer.stems(str(vocabulary.spellings.data, "utf-8").split("\n")[:-1])
    terms = tokenise_lines(as_bytes("\n".join([*stems, ""])))
    has_term = np.diff(terms.starts) > 0
    word_terms = np.full(len(stems), -1, np.int32)
    word_terms[has_term] = terms.ids
    roots = as_bytes(analyzer.roots(str(terms.spellings.data, "utf-8")))
    word_grams, word_gram_starts = grams_of(vocabulary.spellings, word_terms, roots)
    terms = _in_hash_order(terms)
    word_terms[has_term] = terms.ids
    term_starts, rows, counts, lengths = invert(word_terms[words], word_starts[::2], len(terms.hashes))
    gram_hashes, gram_counts = _gram_counts(words, word_grams, word_gram_starts)
    return {
        "records": records.data,
        "bounds": records.bounds,
        "id_hashes": records.hashes("id"),
        "document_hashes": records.hashes("document"),
        "words": words,
        "word_starts": word_starts,
        "word_terms": word_terms,
        "word_grams": word_grams,
        "word_gram_starts": word_gram_starts,
        "lengths": lengths,
        "term_hashes": terms.hashes,
        "term_starts": term_starts,
        "posting_rows": rows.astype(np.uint16),
        **_kinds(rows, counts, lengths),
        "gram_hashes": gram_hashes,
        "live": np.ones(len(spans), bool),
        "term_passages": np.diff(term_starts).astype(np.int32),
        "gram_counts": gram_counts,
    }


def live_arrays(segment: Segment, live: Array) -> dict[str, Array]:
    """Return the statistics that the segment would have if it held only these rows."""
    words = segment.words[np.repeat(live, np.diff(segment.word_starts[::2]))]
    return {
        "live": live,
        "term_passages": _sums(live[segment.posting_rows], segment.term_starts[:-1]),
        "gram_counts": _gram_counts(words, segment.word_grams, segment.word_gram_starts)[1],
    }


def _normalise(text: str, analyzer: Analyzer) -> str:
    """Normalise as the analyzer does, but look up each distinct character only once."""
    codes = _code_points(text)
    present = np.flatnonzero(np.bincount(codes, minlength=1))
    plain = [analyzer.respell(chr(code)) for code in present.tolist()]
    ends = np.zeros(present.max(initial=0) + 2, np.int64)
    ends[present + 1] = list(map(len, plain))
    respelled, _ = _expand(codes, np.array([0, len(codes)]), _code_points("".join(plain)), np.cumsum(ends))
    return analyzer.tidy(str(respelled.data, "utf-32-le"))


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").copy()


def _kinds(rows: Array, counts: Array, lengths: Array) -> dict[str, Array]:
    """Number the pairs of passage length and term count, and give each posting the number of its pair."""
    distinct, classes = np.unique(lengths, return_inverse=True)
    posting_classes = classes.astype(np.uint16)[rows]
    greatest = np.zeros(len(distinct), counts.dtype)
    np.maximum.at(greatest, posting_classes, counts)
    kind_counts, kind_classes = ranges(np.ones(len(distinct), np.int64), greatest + np.int64(1))
    kind_type = np.uint16 if len(kind_counts) <= 2**16 else np.uint32
    firsts = np.searchsorted(kind_classes, np.arange(len(distinct))).astype(kind_type)
    return {
        "posting_kinds": firsts[posting_classes] + (counts - 1),
        "kind_counts": kind_counts,
        "kind_lengths": distinct[kind_classes],
    }


def _gram_counts(words: Array, word_grams: Array, starts: Array) -> tuple[Array, Array]:
    """Return the distinct grams in order, and how often each stands in `words`."""
    uses = np.zeros(len(starts) - 1, np.uint32)
    np.add.at(uses, words, np.uint32(1))  # bincount would copy the words as 64-bit numbers
    repeats = np.repeat(uses, np.diff(starts))
    pairs = np.sort(word_grams.astype(np.uint64) << np.uint64(32) | repeats)  # far quicker than argsort
    grams = (pairs >> np.uint64(32)).astype(np.uint32)
    firsts = np.flatnonzero(np.concatenate([[len(grams) > 0], grams[1:] != grams[:-1]]))
    return grams[firsts], _sums(pairs.astype(np.int32), firsts)


def _sums(values: Array, starts: Array) -> Array:
    return np.add.reduceat(values, starts, dtype=np.int32) if len(values) else np.zeros(0, np.int32)


def _in_hash_order(tokens: Tokens) -> Tokens:
    order = np.argsort(tokens.hashes)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    return tokens._replace(ids=numbers[tokens.ids], hashes=tokens.hashes[order])


@compiled
def _expand(chunks: Array, chunk_starts: Array, parts: Array, part_starts: Array) -> tuple[Array, Array]:
    """Each chunk becomes its words: "(1969م)" has two, and a lone dash has none."""
    total = 0
    for chunk in chunks:
        total += part_starts[chunk + 1] - part_starts[chunk]
    words, starts = np.empty(total, np.uint32), np.zeros(len(chunk_starts), np.int64)
    count = 0
    for row in range(len(chunk_starts) - 1):
        for chunk in chunks[chunk_starts[row] : chunk_starts[row + 1]]:
            for at in range(part_starts[chunk], part_starts[chunk + 1]):
                words[count] = parts[at]
                count += 1
        starts[row + 1] = count
    return words, starts


def invert(ids: Array, starts: Array, size: int) -> tuple[Array, Array, Array, Array]:
    """For each token the rows that have it and how often; and each row's length. Negative ids are skipped."""
    # Transposing sorts the uses by token. Until they are added up, each takes only a byte.
    by_row = csr_array((ids >= 0, ids.clip(0), starts.astype(np.int32)), (len(starts) - 1, size))
    by_row.eliminate_zeros()
    by_token, lengths = by_row.tocsc(), np.diff(by_row.indptr)
    del by_row
    by_token.data = by_token.data.astype(np.int32)
    by_token.sum_duplicates()
    counts = by_token.data.clip(max=_MOST_REPEATS).astype(np.uint16)
    return by_token.indptr.astype(np.int64), by_token.indices, counts, lengths
