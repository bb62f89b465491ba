"""One file of any kind, as items."""

from collections.abc import Sequence
from pathlib import Path

from jawabu.data.items import Item, MathItem
from jawabu.data.readers import choice, maths, nli
from jawabu.data.tables import read_table
from jawabu.text.languages import get_language


def read_items(path: Path, kind: str, language: str, *, decimal: str | None = None) -> tuple[Item, ...]:
    """`decimal` is the decimal mark of the file's gold numbers, where that is known."""
    match kind:
        case "nli":
            return nli.read_nli(read_table(path, nli.NAMES))
        case "choice":
            return choice.read_choice(read_table(path, choice.NAMES))
        case "math":
            return maths.read_maths(read_table(path, maths.NAMES), get_language(language), decimal=decimal)
    raise ValueError(f"no reader for the kind {kind!r}")


def as_shots(items: Sequence[Item]) -> tuple[Item, ...]:
    problems = [item for item in items if isinstance(item, MathItem)]
    return maths.without_field_labels(problems) if problems else tuple(items)
