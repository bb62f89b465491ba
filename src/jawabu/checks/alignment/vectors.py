"""Texts as sparse vectors: of their spelling, their sound and their numbers."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from jawabu.text.folding import fold

Floats = NDArray[np.float32]
Places = NDArray[np.intp]
Sparse = Any

_COLUMNS = 2**17
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SPACE = ord(" ")
_CONSONANTS = {letter: group[0] for group in ("bpvf", "td", "kcqg", "szxj", "lr", "m", "n") for letter in group.upper()}
_LETTER_NAME = re.compile(r"(?:LETTER|SYLLABLE) (?:\w+ )*?(\w+)(?: WITH .*)?$")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[0-9]+(?:(?:[,.٬] ?| )[0-9]{3}(?![0-9]))*")


class _Spelling(dict[int, str]):
    """A table for `str.translate` that keeps letters, without case or accents."""

    def __missing__(self, code: int) -> str:
        self[code] = "".join(letter if letter.isalpha() else " " for letter in fold(chr(code)).lower())
        return self[code]


class _Sound(dict[int, str]):
    """Keeps each consonant's class, which its Unicode name gives away in any script: BEH, BA and B are alike."""

    def __missing__(self, code: int) -> str:
        name = _LETTER_NAME.search(unicodedata.name(chr(code), ""))
        self[code] = _CONSONANTS.get(name[1].removeprefix("E")[:1], "") if name else " "
        return self[code]


_SPELLING, _SOUND = _Spelling(), _Sound()


def spelled(texts: Sequence[str]) -> list[str]:
    return [text.translate(_SPELLING) for text in texts]


def spelling_grams(spellings: Sequence[str]) -> Sparse:
    return _grams(spellings, 4)


def sound_grams(spellings: Sequence[str]) -> Sparse:
    """Names and loanwords keep their consonants."""
    return _grams([text.translate(_SOUND) for text in spellings], 4)


def number_vectors(texts: Sequence[str]) -> Sparse:
    """Which runs of digits each text has. 1,500 and 1500 are the same."""
    found = [_numbers(text) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(numbers) for numbers in found])
    return _marked(rows, np.array([number for numbers in found for number in numbers], np.uint64), len(texts))


def _numbers(text: str) -> set[int]:
    runs = _NUMBER.findall(fold(text)) if _DIGIT.search(text) else ()
    return {int(re.sub(r"\D", "", run)[:18]) for run in runs}


def rarities(grams: Sparse) -> Floats:
    """Inverse document frequencies. What only one text has, or a great many, links no texts and gets 0."""
    counts, total = np.bincount(grams.indices, minlength=_COLUMNS), grams.shape[0]
    by_count = np.zeros(total + 2, np.float32)
    useful = np.arange(2, min(total, max(20, total // 12)) + 1)
    by_count[useful] = np.log(1 + total / useful)
    found: Floats = by_count[counts]
    return found


def weighted(grams: Sparse, weights: Floats) -> Sparse:
    """In rows of length 1."""
    vectors = sparse.csr_array((weights[grams.indices], grams.indices.copy(), grams.indptr.copy()), grams.shape)
    vectors.eliminate_zeros()
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
    return vectors


def products(first: Sparse, second: Sparse) -> Floats:
    found: Floats = (first @ second.T).toarray()
    return found


def _grams(spellings: Sequence[str], size: int) -> Sparse:
    """The runs of `size` characters inside words, with a word's edges as characters."""
    joined = "".join(f" {text} " for text in spellings) + " " * size
    codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.uint64)
    count = len(codes) - size
    hashes, inside = np.zeros(count, np.uint64), np.ones(count, bool)
    for place in range(size):
        hashes = hashes * _MULTIPLIER + codes[place : place + count]
        if 0 < place < size - 1:
            inside &= codes[place : place + count] != _SPACE
    rows = np.repeat(np.arange(len(spellings)), [len(text) + 2 for text in spellings])
    return _marked(rows[inside], hashes[inside], len(spellings))


def _marked(rows: Places, hashes: NDArray[np.uint64], total: int) -> Sparse:
    columns = ((hashes * _MULTIPLIER) >> np.uint64(47)).astype(np.int32)
    marks = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (total, _COLUMNS))
    marks.data[:] = 1
    return marks
