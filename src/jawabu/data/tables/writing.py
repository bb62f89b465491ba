"""Writes rows in any table format that jawabu reads, whole or not at all."""

import csv
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from uuid import uuid4

import regex

from jawabu.core.errors import UsageError
from jawabu.core.files import atomic_bytes, atomic_text
from jawabu.data.files.formats import JSON_SUFFIXES
from jawabu.data.tables.cells import FormattedNumber, Unreadable

Rows = Sequence[Mapping[str, object]]

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_SUFFIXES = (*_SEPARATORS, *JSON_SUFFIXES, ".parquet", ".xlsx")
_XLSX_CELL_CHARACTERS = 32_767
_XLSX_DIGITS = 15
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = regex.compile(r"[=@]|[+-].*[\p{L}|]", regex.DOTALL)
_NUMBER_MARK = uuid4().hex
_MARKED_NUMBER = regex.compile(f'"{_NUMBER_MARK}(.*?)"')


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"the format of {path} is not known", f"End its name in one of: {', '.join(_SUFFIXES)}.")


def write_table(path: Path, rows: Rows, header: Sequence[str] = ()) -> None:
    """Write rows that all have the same columns. A CSV or TSV file may have none if its `header` is given."""
    check_writable(path)
    suffix = path.suffix.lower()
    if suffix in JSON_SUFFIXES:
        records = list(map(dict, rows))
        with atomic_text(path) as file:
            if suffix == ".json":
                file.write(json_text(records, indent=1))
            else:
                file.writelines(json_text(record) + "\n" for record in records)
        return
    plain = [{name: _plain_cell(cell) for name, cell in row.items()} for row in rows]
    if suffix in _SEPARATORS:
        with atomic_text(path) as file:
            lines = [header or list(plain[0]), *(row.values() for row in plain)]
            csv.writer(file, delimiter=_SEPARATORS[suffix]).writerows(map(_inert, line) for line in lines)
    else:
        with atomic_bytes(path) as binary:
            binary.write(_parquet(plain) if suffix == ".parquet" else _workbook(path, plain))


def json_text(value: object, *, indent: int | None = None, ensure_ascii: bool = False) -> str:
    """Give cells as JSON in which each number keeps its digits. json alone would make 2.5 of the choice 2.50."""

    def marked(cell: object) -> object:
        return f"{_NUMBER_MARK}{cell}" if isinstance(cell, Decimal) else plain_value(cell)

    return str(_MARKED_NUMBER.sub(r"\1", json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, default=marked)))


def plain_value(cell: object) -> object:
    """Convert a cell to JSON's types. A number whose digits a float would change, such as 2.50, becomes its text."""
    match cell:
        case None | str() | int() | float():
            return cell
        case Decimal():
            number = int(cell) if cell.as_tuple().exponent == 0 else float(cell)
            return number if Decimal(repr(number)).as_tuple() == cell.as_tuple() else str(cell)
        case FormattedNumber():
            return cell.shown
        case Unreadable():
            return None
        case list() | tuple():
            return [plain_value(part) for part in cell]
        case dict():
            return {name: plain_value(part) for name, part in cell.items()}
    return str(cell)


def _plain_cell(cell: object) -> object:
    """An answer such as 2.500 stays a number, since its text could be taken for thousands."""
    return float(cell) if isinstance(cell, Decimal) and cell.as_tuple().exponent == -3 else plain_value(cell)


def _text(cell: object) -> str:
    return "" if cell is None else cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def _inert(cell: object) -> str:
    """Return a cell's text, after a space if a spreadsheet would run it. A quote would change the data more."""
    text = _text(cell)
    return f" {text}" if isinstance(cell, str) and _FORMULA.match(text) else text


def _parquet(rows: Rows) -> bytes:
    import pyarrow
    import pyarrow.parquet

    columns = {}
    for name in rows[0]:
        cells = [row[name] for row in rows]
        try:
            columns[name] = pyarrow.array(cells)
        except (pyarrow.ArrowException, OverflowError):  # a column of mixed types
            columns[name] = pyarrow.array(map(_text, cells))
    pyarrow.parquet.write_table(pyarrow.table(columns), content := BytesIO())
    return content.getvalue()


def _beyond_xlsx(text: str) -> str:
    if control := _NOT_IN_XML.search(text):
        return f"the control character U+{ord(control[0]):04X}"
    length = len(text.encode("utf-16-le")) // 2  # as Excel counts
    if length > _XLSX_CELL_CHARACTERS:
        return f"{length:,} characters, where a cell takes {_XLSX_CELL_CHARACTERS:,}"
    return ""


def _workbook(path: Path, rows: Rows) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    for line, cells in enumerate([list(rows[0]), *(row.values() for row in rows)], 1):
        for column, cell in enumerate(cells, 1):
            if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 10**_XLSX_DIGITS):
                book.active.cell(line, column, cell)
            elif cell is not None:
                if excess := _beyond_xlsx(text := _text(cell)):
                    raise UsageError(
                        f"{path} cannot hold row {line} of {list(rows[0])[column - 1]!r}, which has {excess}",
                        "Nothing was written. End the name in .jsonl, .parquet or .csv.",
                    )
                book.active.cell(line, column, text).data_type = "s"
    book.save(content := BytesIO())
    return content.getvalue()
