"""Which choice an answer cell names. "2" can be a text, the second choice or the third: the whole column decides."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from jawabu.data.items import LETTERS
from jawabu.data.tables import Row
from jawabu.data.tables.cells import cell_whole_number, quoted

_LETTER = re.compile(r"[(\[]?\s*(\w)ـ?\s*[)\].:]?")
_POSITIONS = (
    {letter: position for position, letter in enumerate(LETTERS)}
    | {letter: position for position, letter in enumerate("أبجدهوزحطي")}
    | {"ا": 0}
)


class _Readings(NamedTuple):
    """The position that an answer names under each convention, or None where it makes no sense there."""

    letter: int | None
    text: int | None
    from_zero: int | None
    from_one: int | None


_CONVENTIONS = ("as a letter", "as the text of a choice", "counting from 0", "counting from 1")


def read_answers(rows: Sequence[Row], column: str, choices: Sequence[Sequence[str]]) -> list[str]:
    """Each row's answer as a capital letter."""
    readings = [_read(row.text(column), own) for row, own in zip(rows, choices, strict=True)]
    covered = [sum(position is not None for position in convention) for convention in zip(*readings, strict=True)]
    if covered[0] == len(rows):
        conventions = [0]  # letters are the documented form, even where the choices are letters too
    elif len(rows) in covered:
        conventions = [index for index, count in enumerate(covered) if count == len(rows)]
    else:
        conventions = list(range(len(_CONVENTIONS)))  # a mixed column: each row must be clear by itself
        _check_each_names_a_choice(rows, column, choices, readings)

    answers = []
    for row, reading in zip(rows, readings, strict=True):
        meanings = {_CONVENTIONS[index]: position for index in conventions if (position := reading[index]) is not None}
        if len(set(meanings.values())) > 1:
            listed = " but ".join(f"{LETTERS[position]} {how}" for how, position in meanings.items())
            raise row.error(
                f"the answer {quoted(row.text(column))} is ambiguous: it is {listed}", "Write the answers as letters."
            )
        if len(rows) not in covered and reading.letter is None and reading.text is None:
            raise row.error(
                f"the answer {quoted(row.text(column))} is a number, and the column does not count from 0 or from 1 "
                "throughout",
                "Write the answers as letters.",
            )
        answers.append(LETTERS[next(iter(meanings.values()))])
    return answers


def _check_each_names_a_choice(
    rows: Sequence[Row], column: str, choices: Sequence[Sequence[str]], readings: Sequence[_Readings]
) -> None:
    for row, own, reading in zip(rows, choices, readings, strict=True):
        if all(position is None for position in reading):
            raise row.error(
                f"unknown answer {quoted(row.text(column))}",
                f"Use a letter from A to {LETTERS[len(own) - 1]}, or the text of exactly one choice.",
            )


def _read(answer: str, choices: Sequence[str]) -> _Readings:
    def within(position: int | None) -> int | None:
        return position if position is not None and 0 <= position < len(choices) else None

    letter = _LETTER.fullmatch(unicodedata.normalize("NFKC", answer).strip())
    number = cell_whole_number(answer)
    matching = [position for position, choice in enumerate(choices) if _comparable(choice) == _comparable(answer)]
    return _Readings(
        letter=within(_POSITIONS.get(letter[1].upper())) if letter else None,
        text=matching[0] if len(matching) == 1 else None,
        from_zero=within(number),
        from_one=None if number is None else within(number - 1),
    )


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()
