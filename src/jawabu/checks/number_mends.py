"""Puts a source's numbers back into its translation, where it is certain which numeral is wrong."""

import re
import unicodedata
from decimal import Decimal
from itertools import pairwise

import regex

from jawabu.checks.numbers import METRIC_FOR, difference, unmatched, values_of
from jawabu.checks.orthography import Orthography

_NUMERAL = re.compile(r"(?:(?<![^\s($])\.)?\d+(?:(?:[.,٫٬]|(?:, |[ \xa0\u202f])(?=\d{3}(?!\d)))\d+)*")
_WORD = regex.compile(r"[\p{L}\p{M}]{2,}|[\p{L}--\p{Latin}--\p{Greek}]", regex.V1)
_SCALE = re.compile(r"\s?(?:[km]|bn|thousand|[mb]illion|mille|milliard)s?\b", re.IGNORECASE)
_IMPERIAL = re.compile(rf"\d[ -]?(?:{'|'.join(METRIC_FOR)})\b")
_METRIC = re.compile(r"\b(?:km|cm|kg)\b|kilo|[cs]entim|m[eè]t[er]{2}|\blit[er]{2}|he[ck]t|كيلو|متر", re.IGNORECASE)
_SHORT_SCALE = re.compile(r"\s?(?:[km]|bn)\b", re.IGNORECASE)
_DOLLARS = regex.compile(r"\$|USD|d[aoɔọ]+\p{M}*ll?[aáàeo]|ዶላር|دولار", regex.IGNORECASE)
_OTHER_CURRENCY = 10  # times as many of its units, at least
_WORDS_OF_A_PHRASE = 3

Numeral = re.Match[str]


def is_bare(text: str) -> bool:
    """Tell whether a text is a number or a formula, which is the same in every language."""
    return bool(_NUMERAL.search(text)) and not _WORD.search(text)


def with_source_numbers(source: str, target: str, source_language: Orthography, language: Orthography) -> str | None:
    """Give the translation with the source's numbers in its own digits, or None if that takes a speaker."""
    mended = _with_numerals_replaced(source, target)
    if mended is not None and difference(source, mended, source_language, language):
        mended = None
    if is_bare(source) and is_bare(target):
        return mended if mended is not None and _signs(source) == _signs(target) else source
    return None if is_bare(target) and _WORD.search(source) else mended


def _signs(text: str) -> list[str]:
    return sorted(re.sub(r"[\s$]", "", _NUMERAL.sub("", text)).translate(str.maketrans("−–٪", "--%")))


def _with_numerals_replaced(source: str, target: str) -> str | None:
    theirs, ours = list(_NUMERAL.finditer(source)), list(_NUMERAL.finditer(target))
    wrong = _replaced_numerals(theirs, ours, source)
    if not wrong or any(_may_be_meant(old, new, theirs) for old, new in wrong if not is_bare(source)):
        return None
    if _IMPERIAL.search(source) and _METRIC.search(target) and not _METRIC.search(source):  # converted, perhaps badly
        return None
    for old, new in reversed(wrong):
        target = target[: new.start()] + _written_like(old[0], new[0]) + target[new.end() :]
    return target


def _replaced_numerals(theirs: list[Numeral], ours: list[Numeral], source: str) -> list[tuple[Numeral, Numeral]]:
    """Give each numeral of the source with the one that has taken its place, or nothing where that is in doubt."""
    if len(theirs) != len(ours):  # one is in words, and it may be the very one that seems lost
        return []
    lost, gained = unmatched(theirs, ours, _are_equal)
    places = [at for at, pair in enumerate(zip(theirs, ours, strict=True)) if not _are_equal(*pair)]
    if len(places) > 1 and len(lost) == len(gained) == 1:  # the translation has its numbers in another order
        return [(lost[0], gained[0])] if sum(_are_equal(gained[0], other) for other in ours) == 1 else []
    is_phrase = len(_WORD.findall(source)) <= _WORDS_OF_A_PHRASE
    if len(places) > 1 and not (is_bare(source) or (is_phrase and len(lost) == len(places))):
        return []
    for one, other in pairwise(ours):  # of two equal neighbours, word order may have put either first
        is_apart = _WORD.search(one.string, one.end(), other.start())
        if is_apart and _are_equal(one, other) and any(ours[at] in (one, other) for at in places):
            return []
    return [(theirs[at], ours[at]) for at in places]


def _are_equal(one: Numeral, other: Numeral) -> bool:
    return not values_of(one[0]).isdisjoint(values_of(other[0]))


def _may_be_meant(old: Numeral, new: Numeral, theirs: list[Numeral]) -> bool:
    """Tell whether the translator may have meant the new numeral, as where "100k" is written out."""
    if _SCALE.match(old.string, old.end()) and max(values_of(new[0]), default=Decimal(0)) >= 1000:
        return True
    if _SHORT_SCALE.match(old.string, old.end()) and not _SHORT_SCALE.match(new.string, new.end()):
        return True  # the 8 of "8k" is not the amount
    if _DOLLARS.search(old.string) and not _DOLLARS.search(new.string) and _is_far_greater(new, old):
        return True  # it may be in francs or shillings
    before_old, before_new = (one.string[max(one.start() - 2, 0) : one.start()] for one in (old, new))
    if new[0].isdecimal() and re.fullmatch(r"\d+[.]5|\d{1,3}(?:,000)+", old[0]) and len(new[0]) < min(len(old[0]), 4):
        return True  # "and a half" or "thousand" may follow in words
    if (len(old[0]), len(new[0])) == (2, 4) and re.fullmatch(r"\d[-–/]", before_old):
        return True  # the second year of "1620-21" in full
    if re.fullmatch("[A-Z]{2}", before_new) and before_old != before_new and "$" not in before_old:
        return True  # a name, such as CM2
    old_next, new_next = (one.string[one.end() : one.end() + 1] for one in (old, new))
    if old_next != new_next and (
        new_next == "%" or old_next in (":", "O") or (old_next in ("%", ")") and new[0][:-1] == old[0])
    ):
        return True  # it is another amount or clock, or a sign was typed as a digit, or a zero as a letter
    is_alone = old[0] == "1" and "/" not in old.string[max(old.start() - 1, 0) : old.end() + 1]
    return is_alone and (len(theirs) == 1 or any(_are_equal(new, other) for other in theirs))


def _is_far_greater(one: Numeral, other: Numeral) -> bool:
    return any(own >= _OTHER_CURRENCY * theirs for own in values_of(one[0]) for theirs in values_of(other[0]))


def _written_like(numeral: str, model: str) -> str:
    numeral = f"0{numeral}" if numeral[0] == "." != model[0] else numeral
    numeral = numeral.removesuffix(".00") if model.isdecimal() else numeral
    model = model.lstrip(".")
    runs, model_runs = re.findall(r"\d+", numeral), re.findall(r"\d+", model)
    is_whole = all(len(run) == 3 for run in runs[1:]) and numeral[0] != "." and int(numeral[0]) > 0
    marks = re.findall(r"\D+", model)
    if len(runs) == len(model_runs) > 1:
        numeral = "".join(run + mark for run, mark in zip(runs, [*marks, ""], strict=True))
    elif is_whole and len(model_runs[-1]) >= 3 and len(digits := "".join(runs)) > 3 < len(model):
        numeral = f"{int(digits):,}".replace(",", marks[0] if marks else "")
    zero = ord(model[0]) - unicodedata.decimal(model[0])
    return re.sub(r"\d", lambda digit: chr(zero + int(digit[0])), numeral)
