"""Which numbers a translation lost and gained, allowing for words, separators, scales and clocks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple, TypeVar

from jawabu.checks.orthography import Orthography
from jawabu.text.folding import fold
from jawabu.text.number_words import spelled_numbers
from jawabu.text.numbers import EXACT, Numeral, find_numerals

T = TypeVar("T")

_DIGITS = re.compile(r"[\d፩-፼¼-¾⅐-⅞](?:[.,/]?\d)*")
_STRETCH = re.compile(r"[0-9፩-፼¼-¾⅐-⅞][\W0-9፩-፼¼-¾⅐-⅞]*")
_LOOSE_SEPARATOR = re.compile(r"([0-9])(?: ?, | ,|\. )(?=[0-9]{3}(?![0-9]))")
_CLOCK = re.compile(r"[0-9][:h][0-5][0-9]|[0-9] ?(?:[ap]\.? ?m\b|h\b|heures?\b|o'? ?clock)", re.IGNORECASE)
_MINUTES = re.compile(r"\d:([0-5]\d)(?= ?[ap]\.? ?m\b)", re.IGNORECASE)
_LETTERS_FOR_ZEROS = re.compile(r"[Oዐ](?<=[0-9].)[Oዐ]*(?![A-Za-z]{2})")
# Some type ɛ as 3, and a digit between letters or after initials, as in CM2, is no amount in any case.
_NO_AMOUNT = re.compile(r"(?<=[^\W\d_])\d(?=[^\W\d_])|(?<=[A-Z]{2})\d(?![.,]?\d)")
METRIC_FOR = {
    "miles?|mph": 1.609,
    "acres?": 0.405,
    "gallons?": 3.785,
    "pounds?|lbs?": 0.454,
    "f[eo]{2}t|ft": 0.305,
    "inch(?:es)?": 2.54,
    "ounces?|oz": 28.35,
    "yards?": 0.914,
}
# Not a part of a date, or of a longer number.
_COMPOUND = re.compile(r"(?<![\d/:–-])(?<!\d[.,])(\d{1,9}) ?([/:–-]) ?(\d{1,9})(?![.,/:–-]?\d)")
_MAX_NUMERALS = 200


@dataclass(frozen=True, eq=False)
class Number:
    written: str
    values: frozenset[Decimal]
    """2,125 has two."""
    pieces: frozenset[Decimal]
    """Its runs of digits, if it has several: 4.50 may be written as 4 dollars and 50 cents."""


class Difference(NamedTuple):
    lost: list[Number]
    gained: list[Number]
    """Those that nothing in the source accounts for."""
    repeated: list[Number]
    """The source has them, but fewer times."""
    in_place: bool
    """All the numbers but one are the source's, in its order."""


def difference(source: str, target: str, source_language: Orthography, language: Orthography) -> Difference | None:
    if not _DIGITS.search(source) and not _DIGITS.search(target):
        return None
    source, target = _with_common_marks(source, source_language), _with_common_marks(target, language)
    for minutes in _MINUTES.findall(source):  # 7:45 may be written 7.45
        target = re.sub(rf"(?<![\d.,])(\d\d?)\.{minutes}(?!\d)", rf"\1:{minutes}", target)
    source_code, code = source_language.code, language.code
    if changed := _changed_compound(source, target):
        return changed
    if sorted(_DIGITS.findall(source)) == sorted(_DIGITS.findall(target)):
        return None
    source, target = fold(source), fold(target)
    theirs, ours = _numbers(source), _numbers(target)
    if len(theirs) + len(ours) > _MAX_NUMERALS:
        theirs, ours = _unshared(theirs, ours)[:_MAX_NUMERALS], _unshared(ours, theirs)[:_MAX_NUMERALS]
    in_place = len(theirs) == len(ours) and sum(not a.values & b.values for a, b in zip(theirs, ours, strict=True)) == 1
    lost, gained = unmatched(theirs, ours, lambda one, other: bool(one.values & other.values))
    lost, gained = (
        [number for number in lost if not _is_in_pieces(number, gained, ours)],
        [number for number in gained if not _is_in_pieces(number, lost, theirs)],
    )
    bare = not any(map(str.isalpha, source + target))
    rewritten = {
        n for old in lost for new in gained if not bare and _is_rewritten(old, new, source) for n in (old, new)
    }
    lost = _not_spelled([number for number in lost if number not in rewritten], target, code)
    gained = _not_spelled([number for number in gained if number not in rewritten], source, source_code)
    known = {value for number in theirs for value in number.values}
    usual = {Decimal(100)} if "%" in source and not in_place else set()  # "20 in 100"
    new = [number for number in gained if not number.values & (known | usual)]
    repeated = [number for number in gained if number.values & known]
    return Difference(lost, new, repeated, in_place and bool(new or repeated)) if lost or new or repeated else None


def values_of(numeral: str) -> set[Decimal]:
    """Give every value that a numeral may stand for."""
    return {value for number in _numbers(fold(numeral)) for value in number.values}


def _changed_compound(source: str, target: str) -> Difference | None:
    """Find a fraction, range, ratio or time of which one part has changed, whatever the other numbers."""
    if not _COMPOUND.search(source) or not _COMPOUND.search(target):
        return None
    theirs, ours = _compounds(source), _compounds(target)
    lost, gained = [one for one in theirs if one not in ours], [one for one in ours if one not in theirs]
    if len(lost) != 1 or len(gained) != 1:
        return None
    (first, mark, second), (new_first, new_mark, new_second) = lost[0], gained[0]
    is_bare = not any(map(str.isalpha, source + target))
    old, new = map(_number, (first, new_first) if second == new_second else (second, new_second))
    if (first, second) == (new_second, new_first):  # in a sentence it may be a date, and a range may run right to left
        is_changed = is_bare and mark != "-"
    elif (first == new_first) == (second == new_second) or old.values & new.values:
        is_changed = False
    else:  # another clock changes only the hour, and another unit both ends of a range
        may_be_rewritten = not is_bare and (mark == "-" or (mark == ":" and second == new_second))
        is_changed = not (may_be_rewritten and _is_rewritten(old, new, source))
    if mark != new_mark or not is_changed:
        return None
    return Difference([replace(old, written="".join(*lost))], [replace(new, written="".join(*gained))], [], True)


def _number(digits: str) -> Number:
    return Number(digits, frozenset([Decimal(digits)]), frozenset())


def _compounds(text: str) -> list[tuple[str, str, str]]:
    return _COMPOUND.findall(fold(text).replace("–", "-"))[:_MAX_NUMERALS]


def _with_common_marks(text: str, language: Orthography) -> str:
    for own, common, digits in ((language.thousands, ",", r"\d{3}(?!\d)"), (language.decimal, ".", r"\d")):
        if own not in ("", ".", ",", " "):
            text = re.sub(rf"(?<=\d){re.escape(own)}(?={digits})", common, text)
    return text


def _numbers(text: str) -> list[Number]:
    text = _LOOSE_SEPARATOR.sub(r"\1,", _LETTERS_FOR_ZEROS.sub(lambda letters: "0" * len(letters[0]), text))
    numbers = []
    for numeral in _numerals(text):
        written = text[numeral.start : numeral.end]
        if _NO_AMOUNT.match(text, numeral.start):
            continue
        runs = re.findall("[0-9]+", written)
        values = {numeral.value}
        if len(runs) == 2 and re.fullmatch("[0-9]+[.,][0-9]{3}", written):
            values |= {Decimal(".".join(runs)), Decimal("".join(runs))}
        numbers.append(Number(written, frozenset(values), frozenset(map(Decimal, runs if runs[1:] else ()))))
    return numbers


def _numerals(text: str) -> Iterator[Numeral]:
    """Yield the numerals of a text. The full search is slow, so it sees only the digits and what is beside them."""
    done = 0
    for stretch in _STRETCH.finditer(text):
        start, done = max(done, stretch.start() - 2), stretch.end()
        for value, first, last in find_numerals(text[start:done], "."):
            yield Numeral(value, start + first, start + last)


def _unshared(numbers: list[Number], others: list[Number]) -> list[Number]:
    values = {value for other in others for value in other.values}
    return [number for number in numbers if not number.values & values]


def unmatched(theirs: list[T], ours: list[T], are_equal: Callable[[T, T], bool]) -> tuple[list[T], list[T]]:
    """Pair the equal numbers of a source and its translation, and give those that are left of each."""
    lost, gained = [], list(ours)
    for number in theirs:
        if match := next((other for other in gained if are_equal(other, number)), None):
            gained.remove(match)
        else:
            lost.append(number)
    return lost, gained


def _is_in_pieces(number: Number, spare: list[Number], others: list[Number]) -> bool:
    """Tell whether the other text has a number in chunks. as "1 over 5" for 1/5, or has it as a piece."""
    loose = {value for other in others for value in other.values}
    if number.pieces and number.pieces - {0} <= loose | {piece for other in spare for piece in other.pieces}:
        # The same digits in a numeral of the same shape, as 2.5 and 5.2 or 0.72 and 5.72, are a change.
        return not any(other.pieces & number.pieces and _marks(other) == _marks(number) for other in spare)
    return any(number.values & other.pieces for other in spare)


def _marks(number: Number) -> str:
    return re.sub("[0-9]", "", number.written)


def _is_rewritten(old: Number, new: Number, source: str) -> bool:
    for before in old.values:
        for after in new.values:
            small, large = sorted((before, after))
            if any(EXACT.scaleb(small, power) == large for power in (3, 6, 9, 12)):  # "70 thousand"
                return True
            if 10 <= small < 100 and large - small in (1900, 2000):  # "the 80s"
                return True
            if 1000 < large < 2100 and large % 100 == small and re.search(rf"[-–/']{re.escape(old.written)}\b", source):
                return True  # "1620-21"
            # 1 p.m. is 13 h, and the seventh hour in East Africa.
            if large <= 24 and large - small in (6, 12, 18) and _CLOCK.search(source):
                return True
            if _is_converted(old, float(before), float(after), source):
                return True
    return False


def _is_converted(old: Number, before: float, after: float, source: str) -> bool:
    """Tell whether a number was converted into a metric unit, and perhaps rounded."""
    return any(
        abs(after - before * factor) <= max(0.3, 0.03 * after)
        and re.search(rf"{re.escape(old.written)}[ -]?(?:{unit})\b", source)
        for unit, factor in METRIC_FOR.items()
    )


def _not_spelled(numbers: list[Number], text: str, code: str) -> list[Number]:
    spelled = set().union(*spelled_numbers(text, code)) if numbers else set()
    return [number for number in numbers if not spelled.intersection(_readings(number, bool(spelled)))]


def _readings(number: Number, scaled: bool) -> Iterator[Decimal]:
    yield from number.values
    if scaled:
        yield from number.pieces if "/" in number.written else ()
        yield from (value - 1900 for value in number.values if value % 10 == 0)  # "the eighties"
