"""One file of any kind, as items."""

from collections.abc import Sequence
from pathlib import Path

from jawabu.data.benchmarks import KINDS, benchmarks
from jawabu.data.items import Item, MathItem
from jawabu.data.readers import choice, maths, nli
from jawabu.data.readers.reading import holds_reading
from jawabu.data.tables import Table, read_table
from jawabu.text.languages import get_language

_NAMES = {"nli": nli.NAMES, "choice": choice.NAMES, "math": maths.NAMES}


def read_items(path: Path, kind: str, language: str, *, decimal: str | None = None) -> tuple[Item, ...]:
    """`decimal` is the decimal mark of the file's gold numbers, where that is known."""
    return _items(read_table(path, _NAMES[kind]), kind, language, decimal)


def read_any_kind(path: Path, language: str) -> tuple[Table, tuple[Item, ...]]:
    """The kind is told from the columns."""
    table = read_table(path, [name for names in _NAMES.values() for name in names])
    if table.find(*nli.PREMISE):
        kind = "nli"
    elif holds_reading(table) and not choice.has_choices(table):
        raise table.error(
            "questions on passages cannot be translated", "Their answers are spans, which a translation loses."
        )
    elif table.find("question"):
        kind = "choice" if choice.has_choices(table) else "math"
    else:
        kinds = " ".join(f"For {kind}: {columns}." for kind, columns in KINDS.items() if kind in _NAMES)
        raise table.error(f"no kind of task has the columns {table.listing()}", kinds)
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
