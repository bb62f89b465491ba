"""Rows of a question, its choices and the answer."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from jawabu.core.limits import MAX_CHOICES, MIN_CHOICES
from jawabu.data.benchmarks import KINDS
from jawabu.data.items import LETTERS, ChoiceItem
from jawabu.data.readers.choice_answers import read_answers
from jawabu.data.readers.ids import read_ids
from jawabu.data.tables import Row, Table
from jawabu.data.tables.cells import CellError
from jawabu.data.tables.lists import cell_list

CHOICES = ("choices", "options")
ANSWER = ("answer", "answer_key", "correct_answer", "label")
# Letters are left out: a data row can hold several of them, and would pass for the header.
NAMES = ("question", *CHOICES, *ANSWER, "subject")

_COLUMN_PREFIXES = ("", "option", "choice", "answer")
_COLUMN_SERIES = (LETTERS, tuple(map(str, range(MAX_CHOICES + 1))), tuple(map(str, range(1, MAX_CHOICES + 2))))
_REMEDY = f"The columns are: {KINDS['choice']}."


def read_choice(table: Table) -> tuple[ChoiceItem, ...]:
    question = table.require("question", remedy=_REMEDY)
    list_column = table.find(*CHOICES)
    columns = [] if list_column else choice_columns(table)
    answer = table.require(*ANSWER, remedy=_REMEDY)
    subject_column = table.find("subject")

    ids = read_ids(table)
    questions = [row.text(question) for row in table.rows]
    choices = [
        _checked(row, row.read_or(list_column, _listed, []) if list_column else _spread(row, columns))
        for row in table.rows
    ]
    answers = read_answers(table.rows, answer, choices)
    subjects = [row.optional_text(subject_column).strip() for row in table.rows]
    keys = _places_in_subject(subjects) if any(subjects) and table.find("id") is None else ids
    return tuple(
        ChoiceItem(
            id=ids[index],
            row=row.number,
            key=keys[index],
            question=questions[index],
            choices=choices[index],
            answer=answers[index],
            subject=subjects[index],
        )
        for index, row in enumerate(table.rows)
    )


def has_choices(table: Table) -> bool:
    return bool(table.find(*CHOICES, *(prefix + series[1] for prefix in _COLUMN_PREFIXES for series in _COLUMN_SERIES)))


def choice_columns(table: Table) -> list[str]:
    """A, B, C..., or the same under a name such as option_a or choice1."""
    for prefix in _COLUMN_PREFIXES:
        for series in _COLUMN_SERIES:
            found = [table.find(prefix + suffix) for suffix in series]
            columns = [column for column in takewhile(bool, found) if column]
            if columns and any(found[len(columns) + 1 : len(columns) + 2]):
                missing = f"{prefix} {series[len(columns)]}".strip()
                raise table.error(f"the columns of the choices skip {missing!r}", "Name them without a gap.")
            if len(columns) >= MIN_CHOICES:
                return columns
    raise table.error(f"there is no column 'choices' and no columns A, B, C..., only {table.listing()}", _REMEDY)


def _spread(row: Row, columns: Sequence[str]) -> list[str]:
    """Empty cells at the end mean that the question has fewer choices."""
    filled = max((count for count, column in enumerate(columns, 1) if row.has(column)), default=0)
    return [row.text(column) for column in columns[:filled]]


def _listed(cell: object) -> list[str]:
    if not isinstance(cell, dict):
        return cell_list(cell)
    # ARC has {"text": [...], "label": ["A", ...]}; others have {"A": ..., "B": ...}.
    labels, texts = (
        (cell_list(cell["label"]), cell["text"]) if {"label", "text"} <= cell.keys() else (cell, [*cell.values()])
    )
    by_letter = dict(zip((label.strip().upper() for label in labels), cell_list(texts), strict=False))
    if sorted(by_letter) != list(LETTERS[: len(labels)]) or len(by_letter) != len(texts):
        raise CellError("holds choices that are not named A, B, C...", 'Write them as a list: ["first", "second"].')
    choices = [by_letter[letter] for letter in sorted(by_letter)]
    while choices and not choices[-1]:
        choices.pop()
    return choices


def _checked(row: Row, choices: Sequence[str]) -> tuple[str, ...]:
    if not MIN_CHOICES <= len(choices) <= MAX_CHOICES:
        count = "1 choice" if len(choices) == 1 else f"{len(choices)} choices"
        row.refuse(f"the question has {count}", f"Give it {MIN_CHOICES} to {MAX_CHOICES}.")
    choices = choices[:MAX_CHOICES]
    if "" in choices:
        row.refuse(f"choice {LETTERS[choices.index('')]} is empty", "Fill it in, or remove it from the list.")
    return tuple(choices)


def _places_in_subject(subjects: Sequence[str]) -> list[str]:
    """Translations may order their subjects differently, but keep the order within each."""
    seen: Counter[str] = Counter()
    keys = []
    for subject in subjects:
        name = "_".join(unicodedata.normalize("NFKC", subject).casefold().split())
        seen[name] += 1
        keys.append(f"{name}/{seen[name]}")
    return keys
