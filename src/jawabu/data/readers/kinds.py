"""One file of any kind, as items."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from jawabu.core.errors import DataError
from jawabu.data.benchmarks import KINDS, benchmarks
from jawabu.data.items import Item, MathItem
from jawabu.data.layout import SPLITS, split_in_name
from jawabu.data.questions import rows as question_rows
from jawabu.data.questions.files import question_table
from jawabu.data.readers import choice, maths, nli, reading
from jawabu.data.tables import Table, read_table
from jawabu.data.tables.cells import CellError, cell_text
from jawabu.text.languages import get_language
from jawabu.text.numbers import parse_number

_NAMES = {"nli": nli.NAMES, "choice": choice.NAMES, "math": maths.NAMES}
NAMES = (*reading.NAMES, *nli.NAMES, *choice.NAMES, *maths.NAMES, *question_rows.NAMES)

_NUMBERS_OF_MATHS = 0.7  # the share of the answers


def read_items(path: Path, kind: str, language: str, *, decimal: str | None = None) -> tuple[Item, ...]:
    """`decimal` is the decimal mark of the file's gold numbers, where that is known."""
    return _items(read_table(path, _NAMES[kind]), kind, language, decimal)


def read_any_table(path: Path) -> Table:
    """A table whose kind is still to be told. DPR's files of questions and answers have no header."""
    table = read_table(path, NAMES)
    if table.separator and not table.find(*NAMES):
        with suppress(DataError):
            if (headless := question_table(path)).find("answers"):
                return headless
    return table


def kind_of(table: Table) -> str:
    """Told from the columns, or nothing if it is no task's. Questions whose answers are mostly numbers are maths."""
    if table.find(*nli.PREMISE):
        return "nli"
    if choice.has_choices(table):
        return "choice"
    if reading.holds_reading(table):
        return "reading"
    if not table.find(*(name for name in question_rows.QUESTION if name != "text")):
        return ""
    if table.find("question") and table.find("answer_number"):
        return "math"
    column = table.find("answer") if table.find("question") else None
    if column is None or table.find("answers", *question_rows.PASSAGES):
        return "open-qa"
    answers = [row.cells[column] for row in table.rows if row.has(column)]
    return "math" if sum(map(_is_number, answers)) > _NUMBERS_OF_MATHS * len(answers) else "open-qa"


def is_stray(path: Path) -> bool:
    """Whether a file that was found in a folder, such as notes.txt, is no data. A faulty table still is data."""
    if path.stem.lower() in SPLITS:
        return False
    try:
        return not kind_of(read_any_table(path))
    except DataError:
        return path.suffix.lower() == ".txt" and not split_in_name(path)


def no_kind(table: Table, kinds: Iterable[str] = (*_NAMES, "reading", "open-qa")) -> DataError:
    columns = " ".join(f"For {kind}: {KINDS[kind]}." for kind in kinds)
    return table.error(f"no kind of task has the columns {table.listing()}", columns)


def _is_number(cell: object) -> bool:
    try:
        return parse_number(cell_text(cell).rpartition("####")[2].removesuffix("."), get_language("eng")) is not None
    except CellError:
        return False


def read_any_kind(path: Path, language: str, most: int | None = None) -> tuple[Table, tuple[Item, ...]]:
    """One of the kinds that can be translated."""
    table = read_any_table(path)
    if most is not None and len(table.rows) > most:
        raise table.error(f"it has over {most:,} items", "Take a sample of it.")
    kind = kind_of(table)
    if kind == "reading":
        raise table.error(
            "questions on passages cannot be translated", "Their answers are spans, which a translation loses."
        )
    if kind == "open-qa":
        raise table.error(
            "open questions cannot be translated: their answers must keep the wording of a corpus",
            f"If these are maths problems, they need {KINDS['math']}, with a number in it.",
        )
    if not kind:
        raise no_kind(table, _NAMES)
    return table, table_items(table, kind, language)


def table_items(table: Table, kind: str, language: str) -> tuple[Item, ...]:
    """A file in a benchmark's folder has that benchmark's decimal mark."""
    folders = {folder.name.lower() for folder in table.path.absolute().parents[:3]}
    decimal = next((known.decimal for known in benchmarks().values() if folders & set(known.folders)), None)
    return _items(table, kind, language, decimal)


def _items(table: Table, kind: str, language: str, decimal: str | None) -> tuple[Item, ...]:
    if kind == "math":
        return maths.read_maths(table, get_language(language), decimal=decimal)
    return nli.read_nli(table) if kind == "nli" else choice.read_choice(table)


def as_shots(items: Sequence[Item]) -> tuple[Item, ...]:
    problems = [item for item in items if isinstance(item, MathItem)]
    return maths.without_field_labels(problems) if problems else tuple(items)
