"""A file's items, read so that a faulty row is a finding and not the end of the audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from jawabu.checks.writing import Writing
from jawabu.curation.audit.finding_files import UNNAMED, Place
from jawabu.data.benchmarks import KINDS
from jawabu.data.items import Item
from jawabu.data.questions import rows as question_rows
from jawabu.data.readers import choice, maths, nli, reading
from jawabu.data.readers.kinds import table_items
from jawabu.data.tables import Table, read_table
from jawabu.data.tables.cells import CellError, cell_text
from jawabu.text.languages import get_language
from jawabu.text.numbers import parse_number

NAMES = (*reading.NAMES, *nli.NAMES, *choice.NAMES, *maths.NAMES, *question_rows.NAMES)

_NUMBERS_OF_MATHS = 0.7  # the share of the answers
_LETTER = regex.compile(r"\p{L}")
_ARABIC = regex.compile("[ء-ي]")


@dataclass(frozen=True)
class File:
    place: Place
    kind: str
    items: tuple[Item, ...]
    slips: tuple[tuple[Item, CellError], ...]
    notes: tuple[str, ...]

    @property
    def writing(self) -> Writing:
        """The authors' translate-test files are English, whatever their folder's language."""
        is_english = self.place.folder.name.lower().replace("_", "-").endswith("translate-test")
        return Writing.of("eng" if is_english else self.place.language)


def open_table(path: Path) -> Table:
    return read_table(path, NAMES).tolerant()


def kind_of(table: Table) -> str:
    """Nothing if it is no task's."""
    if table.find(*nli.PREMISE):
        return "nli"
    if choice.has_choices(table):
        return "choice"
    if reading.holds_reading(table):
        return "reading"
    if not table.find(*(name for name in question_rows.QUESTION if name != "text")):
        return ""
    column = table.find("answer_number", "answer") if table.find("question") else None
    if column is None or table.find("answers", *question_rows.PASSAGES):
        return "open-qa"
    answers = [row.cells[column] for row in table.rows if row.has(column)]
    return "math" if sum(map(_is_number, answers)) > _NUMBERS_OF_MATHS * len(answers) else "open-qa"


def _is_number(cell: object) -> bool:
    try:
        return parse_number(cell_text(cell).rpartition("####")[2].removesuffix("."), get_language("eng")) is not None
    except CellError:
        return False


def read_file(place: Place, table: Table) -> File:
    kind = kind_of(table)
    items: tuple[Item, ...]
    notes: tuple[str, ...] = ()
    if not kind:
        kinds = " ".join(f"For {name}: {columns}." for name, columns in KINDS.items() if name != "retrieval")
        raise table.error(f"no kind of task has the columns {table.listing()}", kinds)
    if kind in ("reading", "open-qa"):
        file = reading.reading_file(table) if kind == "reading" else question_rows.read_rows(table)
        items, notes = file.items, file.notes
    else:
        items = table_items(table, kind, place.language)
    by_row = {item.row: item for item in items}
    slips = [(by_row[row.number], row.slips[0]) for row in table.rows if row.slips and row.number in by_row]
    if place.language == UNNAMED and _is_arabic(items):
        place = replace(place, language="ara")
    return File(place, kind, items, tuple(slips), notes)


def _is_arabic(items: Sequence[Item]) -> bool:
    """Persian and Urdu have many letters beyond the Arabic alphabet."""
    text = " ".join(item.texts[-1] for item in items[:200])
    return len(_ARABIC.findall(text)) > 0.93 * len(_LETTER.findall(text))
