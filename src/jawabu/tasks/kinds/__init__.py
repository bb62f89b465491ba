"""The kinds of task. Each module here defines one, and adding the module is all that it takes."""

import pkgutil
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from jawabu.core.errors import DataError, UsageError, did_you_mean
from jawabu.data.columns.choices import SPREAD_COLUMNS
from jawabu.data.items import Dataset
from jawabu.data.layout import SPLITS, split_in_name
from jawabu.data.questions.files import question_table
from jawabu.data.tables import Table, read_table
from jawabu.data.tables.header import column_key
from jawabu.tasks.base import TaskKind
from jawabu.tasks.lm_eval_kind import LmEvalKind
from jawabu.tasks.loading import Loading


@cache
def all_kinds() -> dict[str, TaskKind]:
    """Give every kind by name, in the order in which they are tried on a table. Each module sets `KIND`."""
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return {kind.name: kind for kind in sorted((module.KIND for module in modules), key=lambda kind: kind.precedence)}


def find_kind(name: str) -> TaskKind:
    """The kind that a stored run or project names. One that is not installed has means for its metrics."""
    return all_kinds().get(name) or (LmEvalKind() if name == LmEvalKind.name else TaskKind())


def header_names() -> tuple[str, ...]:
    return tuple(name for kind in all_kinds().values() for name in kind.header_names)


def check_column_names(loading: Loading) -> None:
    """Refuse a --column that stands for none of the kind's, and so would do nothing."""
    kinds = [find_kind(loading.kind)] if loading.kind else all_kinds().values()
    columns = [column for kind in kinds for column in kind.columns]
    known = {column_key(name) for name in ("id", *SPREAD_COLUMNS, *(name for one in columns for name in one.names))}
    for ours in loading.columns:
        if column_key(ours) not in known:
            names = list(dict.fromkeys(["id", *(column.name for column in columns)]))
            guess = did_you_mean(ours, names)
            raise UsageError(
                f"{loading.kind or 'jawabu'} has no column {ours!r}",
                f"{guess}Our name comes first, and is one of: {', '.join(names)}.",
            )


def open_table(path: Path, loading: Loading) -> Table:
    """Open a table whose kind is not known yet. DPR's files of questions and answers have no header."""
    check_column_names(loading)
    names = loading.expected(header_names())
    table = read_table(path, names, encoding=loading.encoding)
    if table.separator and not table.find(*names):
        with suppress(DataError):
            if (headless := question_table(path, encoding=loading.encoding)).find("answers"):
                return headless
    return replace(table, aliases=loading.columns)


def kind_of(table: Table, loading: Loading) -> TaskKind | None:
    """The kind that `loading` names, or else the one that the table's columns show."""
    if loading.kind:
        return find_kind(loading.kind)
    return next((kind for kind in all_kinds().values() if kind.fits(table)), None)


def require_kind(table: Table, loading: Loading) -> TaskKind:
    if kind := kind_of(table, loading):
        return kind
    loading.applied_to(table)  # a mistyped --column is the likelier cause
    layouts = {kind.layout: name for name, kind in reversed(all_kinds().items())}
    needs = " ".join(f"For {name}: {layout}." for layout, name in reversed(layouts.items()))
    raise table.error(
        f"no kind of task has the columns {table.listing()}",
        f"{needs} Where a column has another name, add --column OURS=THEIRS.",
    )


def read_translatable(path: Path, loading: Loading, most: int | None = None) -> Dataset:
    """Load a file of any kind whose items can be translated. `most` limits its rows."""
    table = open_table(path, loading)
    if most is not None and len(table.rows) > most:
        raise table.error(f"it has over {most:,} items", "Take a sample of it.")
    kind = require_kind(table, loading)
    if kind.untranslatable:
        raise table.error(*kind.untranslatable)
    return kind.read(table, loading)


def is_stray(path: Path, loading: Loading) -> bool:
    """Whether a file that was found in a folder, such as notes.txt, is no data. A faulty table still is data."""
    if path.stem.lower() in SPLITS:
        return False
    try:
        return not kind_of(open_table(path, loading), loading)
    except DataError:
        return path.suffix.lower() == ".txt" and not split_in_name(path)
