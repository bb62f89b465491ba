"""From passages to the arrays of a segment.

Python sees each distinct word once, never each token: the text is first cut at white space into numbered chunks,
and only the list of distinct chunks is normalised and stemmed.
"""

from typing import NamedTuple

import numpy as np
import pyarrow
import pyarrow.compute

from jawabu.retrieval.compiled import Array, compiled
from jawabu.retrieval.store.segment import FIELDS, Segment
from jawabu.retrieval.tokens import Tokens, as_bytes, grams_of, hash_rows, marked_lines, tokenise, tokenise_lines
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

    def hashes(self, first: str, last: str | None = None) -> Array:
        """Of each passage's fields from `first` to `last`."""
        begins = self.bounds[FIELDS.index(first) : -1 : len(FIELDS)]
        ends = self.bounds[FIELDS.index(last or first) + 1 :: len(FIELDS)]
        return hash_rows(self.data, begins.copy(), ends.copy())


def segment_arrays(records: Records, analyzer: Analyzer) -> dict[str, Array]:
    title = FIELDS.index("title")
    spans = records.bounds[:-1].reshape(-1, len(FIELDS))
    chunks = tokenise(records.data, spans[:, title : title + 2].ravel(), spans[:, title + 1 : title + 3].ravel())
    vocabulary = tokenise_lines(as_bytes(analyzer.normalise(str(chunks.spellings.data, "utf-8"))))
    words, word_starts = _expand(chunks.ids, chunks.starts, vocabulary.ids, vocabulary.starts)
    del chunks

    stems = analyzer.stems(str(vocabulary.spellings.data, "utf-8").split("\n")[:-1])
    stem_lines = "\n".join([*stems, ""])
    terms = _in_hash_order(tokenise_lines(as_bytes(stem_lines)))
    word_terms = np.full(len(stems), -1, np.int32)
    word_terms[np.diff(terms.starts) > 0] = terms.ids
    term_starts, rows, counts, lengths = invert(word_terms[words], word_starts[::2].copy(), len(terms.hashes))

    # A word's root is kept as one more gram of it, on a second list of lines.
    lines = np.concatenate([grams_of(vocabulary.spellings), marked_lines(analyzer.roots(stem_lines))])
    grams = _in_hash_order(tokenise_lines(lines))
    gram_starts, gram_words, _, _ = invert(grams.ids, grams.starts, len(grams.hashes))
    gram_words %= max(len(stems), 1)
    return {
        "records": records.data,
        "bounds": records.bounds,
        "id_hashes": records.hashes("id"),
        "document_hashes": records.hashes("document"),
        "words": words,
        "word_starts": word_starts,
        "word_terms": word_terms,
        "lengths": lengths,
        "term_hashes": terms.hashes,
        "term_starts": term_starts,
        "posting_rows": rows.astype(np.uint16),
        "posting_counts": counts,
        "gram_hashes": grams.hashes,
        "gram_starts": gram_starts,
        "gram_words": gram_words,
        "live": np.ones(len(spans), bool),
        "term_passages": np.diff(term_starts).astype(np.int32),
        "gram_counts": _sums(_tally(words, len(stems))[gram_words], gram_starts),
    }


def live_arrays(segment: Segment, live: Array) -> dict[str, Array]:
    """The statistics that the segment would have if it held only these rows."""
    words = segment.words[np.repeat(live, np.diff(segment.word_starts[::2]))]
    return {
        "live": live,
        "term_passages": _sums(live[segment.posting_rows], segment.term_starts),
        "gram_counts": _sums(_tally(words, len(segment.word_terms))[segment.gram_words], segment.gram_starts),
    }


def _sums(values: Array, starts: Array) -> Array:
    return np.add.reduceat(values, starts[:-1], dtype=np.int32) if len(values) else np.zeros(0, np.int32)


def _in_hash_order(tokens: Tokens) -> Tokens:
    order = np.argsort(tokens.hashes)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    return tokens._replace(ids=numbers[tokens.ids], hashes=tokens.hashes[order])


@compiled
def _tally(ids: Array, size: int) -> Array:
    counts = np.zeros(size, np.int32)
    for token in ids:
        counts[token] += 1
    return counts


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


@compiled
def invert(ids: Array, starts: Array, size: int) -> tuple[Array, Array, Array, Array]:
    """For each token the rows that have it and how often; and each row's length. Negative ids are skipped."""
    rows = len(starts) - 1
    state = np.zeros((size, 2), np.int32)  # side by side, for the cache: the next free place, the last row plus one
    lengths = np.zeros(rows, np.int32)
    for row in range(rows):
        for token in ids[starts[row] : starts[row + 1]]:
            if token >= 0:
                lengths[row] += 1
                state[token, 0] += state[token, 1] != row + 1
                state[token, 1] = row + 1
    token_starts = np.zeros(size + 1, np.int64)
    for token in range(size):
        token_starts[token + 1] = token_starts[token] + state[token, 0]
        state[token, 0], state[token, 1] = token_starts[token], 0
    owners, counts = np.empty(token_starts[size], np.uint32), np.empty(token_starts[size], np.uint16)
    for row in range(rows):
        for token in ids[starts[row] : starts[row + 1]]:
            if token >= 0:
                at = state[token, 0]
                if state[token, 1] != row + 1:
                    owners[at], counts[at] = row, 1
                    state[token, 0], state[token, 1] = at + 1, row + 1
                elif counts[at - 1] < _MOST_REPEATS:
                    counts[at - 1] += 1
    return token_starts, owners, counts, lengths
