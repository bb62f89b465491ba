"""A repaired file's bytes, in the format of the original and with all that a table's loader passes over."""

import bz2
import csv
import gzip
import json
import lzma
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from decimal import Decimal
from io import BytesIO, StringIO
from itertools import count
from typing import Any

from jawabu.curation.repair.working_copy import WorkingCopy, WorkingRow
from jawabu.data.files import open_file
from jawabu.data.files.decoding import decode, marked_encoding, split_lines
from jawabu.data.files.formats import PARQUET, ZIP
from jawabu.data.tables.cells import cell_number
from jawabu.data.tables.delimited import Dialect
from jawabu.data.tables.header import column_key
from jawabu.data.tables.json_records import json_values, table_from_objects
from jawabu.data.tables.writing import json_text, plain_value

_PACKERS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": lambda content: gzip.compress(content, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


def rewritten(working: WorkingCopy, encoding: str | None) -> bytes:
    """Give a repaired file's bytes. Text is written as UTF-8, since another encoding may lack a mended letter."""
    path = working.as_saved.path
    with open_file(path) as file:
        content = file.content()
    if content.startswith((ZIP, PARQUET)):
        content = (_workbook if content.startswith(ZIP) else _parquet)(working, content)
    else:
        text = decode(path, content, encoding, warn=lambda _: None)
        text = _delimited(working, text) if working.as_saved.separator else _json(working, text)
        content = text.encode("utf-8-sig" if marked_encoding(content) else "utf-8", "backslashreplace")
    return _PACKERS.get(path.suffix.lower(), bytes)(content)


def cell_as_text(cell: object) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    value = plain_value(cell)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _added_columns(working: WorkingCopy) -> list[str]:
    return [name for key, name in working.table.columns.items() if key not in working.as_saved.columns]


def _number(place: str) -> int:
    """Give the 41 of "line 41" or of "row 41 of sheet 'test'"."""
    return int(place.split()[1])


def _patched(cells: Sequence[Any], header: Sequence[object], row: WorkingRow) -> list[Any]:
    changed = {column_key(name): cell for name, cell in row.changed.items()}
    padded = [*cells, *[None] * len(header)][: len(header)]
    return [changed.get(column_key(str(name or "")), cell) for name, cell in zip(header, padded, strict=True)]


def _delimited(working: WorkingCopy, text: str) -> str:
    table, lines = working.as_saved, split_lines(text)
    dialect = Dialect.detect(table.path, lines, set(table.columns))
    head = dialect.header
    is_headless = _number(table.rows[0].place) <= head.last_line
    if is_headless:
        head = head._replace(first_line=1, last_line=0, cells=list(table.columns.values()))
    body = dialect.body(lines[head.last_line :], head.last_line + 1)
    records = {record.first_line: record for record in body}
    added = _added_columns(working)
    header, ending = [*head.cells, *added], lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    olds = [records[_number(row.original.place)] if row.original else None for row in working.rows]
    grid = [
        list(map(cell_as_text, _patched(old.cells if old else [], header, row)))
        for old, row in zip(olds, working.rows, strict=True)
    ]
    needs_quotes = dialect.is_unquoted and any(re.search("[\t\r\n]", cell) for cells in grid for cell in cells)

    def line(cells: Sequence[str]) -> str:
        if dialect.is_unquoted and not needs_quotes:
            return "\t".join(cells) + ending
        csv.writer(written := StringIO(), delimiter=dialect.separator).writerow(cells)
        return written.getvalue().removesuffix("\r\n") + ending

    parts = [*lines[: head.first_line - 1], line(header)] if added else lines[: head.last_line]
    for old, row, cells in zip(olds, working.rows, grid, strict=True):
        if old and not row.changed and not needs_quotes:
            parts.append("".join(lines[old.first_line - 1 : old.last_line]).rstrip("\r\n") + ending)
        else:
            parts.append(line(cells))
    return "".join(parts)


def _json(working: WorkingCopy, text: str) -> str:
    """Give the repaired file as JSON. Records that were stored by column become a list."""
    escapes = text.isascii() and "\\u" in text

    def dumped(value: object, indent: int | None = None) -> str:
        return json_text(value, indent=indent, ensure_ascii=escapes) + "\n"

    document = None
    with suppress(ValueError):
        document = json.loads(text, parse_float=Decimal, strict=False)
    indent = len(found[1]) if (found := re.match(r"\s*[\[{]\r?\n( +)", text)) else None
    if isinstance(document, dict) and re.match("record ['\"]", working.old_rows[0].place):
        return dumped(_under_their_keys(working, document), indent)
    wrapped = _list_of_records(working, document) if isinstance(document, dict) else None
    saved = dict(json_values(working.as_saved.path, [text]))
    if isinstance(document, dict) and wrapped:
        saved = {f"record {number}": record for number, record in enumerate(document[wrapped], 1)}
    records = list(working.articles()) if working.file.data.nested else [_record(row, saved) for row in working.rows]
    if isinstance(document, dict) and wrapped:
        return dumped(document | {wrapped: records}, indent)
    if isinstance(document, list) or (working.old_rows[0].place.startswith("record") and not working.file.data.nested):
        return dumped(records, indent)
    return "".join(map(dumped, records))


def _under_their_keys(working: WorkingCopy, document: dict[str, Any]) -> dict[str, object]:
    """Give the rows of a file that has each under a key, which no cell holds. An added row gets a new key."""
    keys = [row.place for row in table_from_objects(working.as_saved.path, document.items()).rows]
    saved = {row.place: document[key] for row, key in zip(working.old_rows, keys, strict=True)}
    fresh = (key for number in count(1) if (key := f"new-{number}") not in document)
    return {keys[row.original.number - 1] if row.original else next(fresh): _record(row, saved) for row in working.rows}


def _list_of_records(working: WorkingCopy, document: dict[str, Any]) -> str | None:
    """Give the name under which a file's one object has its rows or articles."""
    first = working.as_saved.rows[0]
    lists = {name: value[0] for name, value in document.items() if isinstance(value, list) and value}
    fitting = (name for name, record in lists.items() if isinstance(record, dict) and record.keys() & first.cells)
    return next(fitting, None) if first.place.startswith("record") else None


def _record(row: WorkingRow, saved: Mapping[str, Any]) -> dict[str, object]:
    """Give a row's cells, with any members such as "#" that no column stands for."""
    old = saved.get(row.original.place, {}) if row.original else {}
    return {name: value for name, value in old.items() if name in row.cells or not column_key(name)} | dict(row.cells)


def _parquet(working: WorkingCopy, content: bytes) -> bytes:
    import pyarrow
    import pyarrow.parquet

    old = pyarrow.parquet.read_table(BytesIO(content))
    header = [*old.column_names, *_added_columns(working)]
    records = [list(record.values()) for record in old.to_pylist()]
    grid = [
        _patched(records[_number(row.original.place) - 1] if row.original else [], header, row) for row in working.rows
    ]
    types = [*old.schema.types, *[None] * len(header)]
    columns = []
    for cells, kind in zip(zip(*grid, strict=True), types, strict=False):
        try:
            columns.append(pyarrow.array(cells, kind))
        except pyarrow.ArrowException:  # such as a text in a column of numbers
            columns.append(pyarrow.array(map(cell_as_text, cells)))
    pyarrow.parquet.write_table(pyarrow.table(columns, header, metadata=old.schema.metadata), written := BytesIO())
    return written.getvalue()


def _workbook(working: WorkingCopy, content: bytes) -> bytes:
    """Give the repaired workbook. Formulas become their values, and merged cells each get the value."""
    from openpyxl import load_workbook

    book, table = load_workbook(BytesIO(content), data_only=True), working.as_saved
    filled = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible" and any(map(any, sheet.values))]
    sheet = next((one for one in filled if table.header_place.endswith(f" of sheet {one.title!r}")), filled[0])
    top = _number(table.header_place)
    for merged in [one for one in sheet.merged_cells.ranges if one.max_row >= top]:
        value = sheet.cell(merged.min_row, merged.min_col).value
        sheet.unmerge_cells(str(merged))
        for place in merged.cells:
            sheet.cell(*place, value)
    for name in _added_columns(working):
        sheet.cell(top, sheet.max_column + 1, name)
    header = [cell.value for cell in sheet[top]]
    olds = {cells[0].row: [copy(cell) for cell in cells] for cells in sheet.iter_rows(top + 1)}
    sheet.delete_rows(top + 1, sheet.max_row)
    for number, row in enumerate(working.rows, top + 1):
        cells = olds[_number((row.original or working.old_rows[0]).place)]
        values = _patched([old.value if row.original else None for old in cells], header, row)
        for column, (old, value) in enumerate(zip(cells, values, strict=True), 1):
            is_text = value is not old.value and cell_number(value) is None
            cell = sheet.cell(number, column, cell_as_text(value) if is_text else getattr(value, "value", value))
            cell._style = copy(old._style)
            if row.original:
                cell.comment, cell.hyperlink = old.comment, old.hyperlink
            if isinstance(cell.value, str) and (is_text or old.data_type != "e"):  # an error stays one
                cell.data_type = "s"
            if is_text:
                cell.number_format = "@"
    book.save(written := BytesIO())
    return written.getvalue()
