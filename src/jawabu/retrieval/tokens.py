"""Rows of UTF-8 bytes as numbered tokens. A token is known everywhere by its 64-bit hash."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jawabu.retrieval.compiled import Array, compiled

GRAM_LENGTH = 4

_FNV_START = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _NEWLINE, _EDGE = 32, 10, ord("_")


class Tokens(NamedTuple):
    ids: Array
    """Each token's number. Numbers are given in the order of first appearance."""
    starts: Array
    """Where each row starts in `ids`, and where the last one ends."""
    hashes: Array
    """By number."""
    spellings: Array
    """By number, as bytes with a line end after each."""


def as_bytes(text: str) -> Array:
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def tokenise(data: Array, begins: Array, ends: Array) -> Tokens:
    """Split the rows at ASCII white space."""
    data = data.view()
    data.flags.writeable = False  # Numba would compile a second version for writable input
    return Tokens(*_intern(data, np.ascontiguousarray(begins), np.ascontiguousarray(ends)))


def tokenise_lines(data: Array) -> Tokens:
    """Each line ends in a line end."""
    ends = np.flatnonzero(data == _NEWLINE)
    return tokenise(data, np.concatenate([[0], ends + 1])[:-1], ends)


def tokenise_text(data: Array) -> Tokens:
    return tokenise(data, np.zeros(1, np.int64), np.full(1, len(data), np.int64))


def marked_lines(text: str) -> Array:
    """With a sign before each word, so that it is never taken for a gram."""
    return as_bytes(f"#{text}".replace("\n", "\n#").replace("#\n", "\n")[:-1])


def hash_texts(texts: Iterable[str]) -> Array:
    parts = [text.encode(errors="replace") for text in texts]
    bounds = np.cumsum([0, *map(len, parts)])
    return hash_rows(np.frombuffer(b"".join(parts), np.uint8), bounds[:-1], bounds[1:])


@compiled
def hash_rows(data: Array, begins: Array, ends: Array) -> Array:
    hashes = np.empty(len(begins), np.uint64)
    for row in range(len(begins)):
        value = _FNV_START
        for at in range(begins[row], ends[row]):
            value = (value ^ np.uint64(data[at])) * _FNV_PRIME
        hashes[row] = (value ^ (value >> np.uint64(32))) * _SPREAD
    return hashes


@compiled
def _intern(data: Array, begins: Array, ends: Array) -> tuple[Array, Array, Array, Array]:
    # These are as long as they could ever need to be. Pages that are never written take no memory.
    most = len(data) // 2 + len(begins) + 1
    ids, hashes = np.empty(most, np.uint32), np.empty(most, np.uint64)
    spellings = np.empty(len(data) + most, np.uint8)
    starts = np.zeros(len(begins) + 1, np.int64)
    bits = 6
    table = np.zeros((1 << bits, 2), np.uint64)  # a hash, and its number plus one
    count = known = spelled = 0
    for row in range(len(begins)):
        at, end = np.uint64(begins[row]), np.uint64(ends[row])
        while at < end:
            first, value = at, _FNV_START
            while at < end and data[at] > _SPACE:
                value = (value ^ np.uint64(data[at])) * _FNV_PRIME
                at += np.uint64(1)
            if at > first:
                slot = _slot(table, bits, value)
                if not table[slot, 1]:
                    table[slot, 0], table[slot, 1], hashes[known] = value, known + 1, value
                    known += 1
                    for source in range(first, at):
                        spellings[spelled] = data[source]
                        spelled += 1
                    spellings[spelled] = _NEWLINE
                    spelled += 1
                ids[count] = table[slot, 1] - np.uint64(1)
                count += 1
                if 2 * known > len(table):
                    bits += 2
                    table = _table_of(hashes[:known], bits)
            at += np.uint64(1)
        starts[row + 1] = count
    return ids[:count], starts, hashes[:known], spellings[:spelled]


@compiled
def _slot(table: Array, bits: int, value: np.uint64) -> np.uint64:
    slot = (value * _SPREAD) >> np.uint64(64 - bits)
    while table[slot, 1] and table[slot, 0] != value:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@compiled
def _table_of(hashes: Array, bits: int) -> Array:
    table = np.zeros((1 << bits, 2), np.uint64)
    for number in range(len(hashes)):
        slot = _slot(table, bits, hashes[number])
        table[slot, 0], table[slot, 1] = hashes[number], number + 1
    return table


@compiled
def grams_of(spellings: Array) -> Array:
    """For each line's word, a line of its character 4-grams. The word's edges count as characters."""
    grams = np.empty((GRAM_LENGTH + 2) * len(spellings) + 8, np.uint8)
    word, places = np.empty(len(spellings) + 2, np.uint8), np.empty(len(spellings) + 3, np.int64)
    word[0], places[0] = _EDGE, 0
    size = characters = 1
    written = 0
    for byte in spellings:
        if byte & 0xC0 != 0x80:  # not the rest of a character
            places[characters] = size
            characters += 1
        word[size] = _EDGE if byte == _NEWLINE else byte
        size += 1
        if byte == _NEWLINE:
            places[characters] = size
            for first in range(max(1, characters - GRAM_LENGTH + 1)):
                for at in range(places[first], places[min(first + GRAM_LENGTH, characters)]):
                    grams[written] = word[at]
                    written += 1
                grams[written] = _SPACE
                written += 1
            grams[written - 1] = _NEWLINE
            size = characters = 1
    return grams[:written]
