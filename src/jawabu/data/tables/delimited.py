"""CSV and TSV. Where a quote or a separator is out of place, the reader stops rather than shift or lose a row."""

import csv
import io
import re
from collections.abc import Iterator, Sequence, Set
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_HEADER_ROW, MAX_TABLE_BYTES
from jawabu.data.tables.header import column_key, find_header, named_width
from jawabu.data.tables.table import Table, table_from_grid

_SEPARATORS = ("\t", ",", ";", "|")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*[\r\n]*', re.IGNORECASE)
_ESCAPED_CELL = re.compile(r'"[^"]*(?:""[^"]*)+"')
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_LABEL_CHARACTERS = 30
_QUOTING_RULE = 'Put the whole cell in quotes and write each quote inside it twice: "He said ""no"", twice".'


class _Record(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


class _QuoteError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line = line
        self.cause = cause


def read_delimited(path: Path, text: str, expected: Set[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TABLE_BYTES))
    # Not str.splitlines, which also breaks at characters that editors and spreadsheets keep within a line.
    lines = io.StringIO(text, newline="").readlines()
    separator, top = _find_layout(path, lines, expected)
    try:
        records = list(_records(lines, top[0].first_line, separator, padded=_is_padded(top)))
        _check_for_swallowed_rows(records, lines, separator)
    except _QuoteError as error:
        unquoted = _read_unquoted(lines, top[0], separator)
        if unquoted is None:
            raise DataError.at(path, error.cause, _QUOTING_RULE, place=f"line {error.line}") from None
        records = unquoted
    if any(len(record.cells) < len(records[0].cells) for record in records):
        # A stray quote in each of two cells joins them into one.
        records = _read_unquoted(lines, top[0], separator) or records

    header, *body = records
    _check_widths(path, header, body, separator, expected)
    placed = ((f"line {record.first_line}", record.cells) for record in body)
    return table_from_grid(path, header.cells, placed, header_place=f"line {header.first_line}", separator=separator)


def _find_layout(path: Path, lines: Sequence[str], expected: Set[str]) -> tuple[str, list[_Record]]:
    """The separator, and the first few records from the header on."""
    declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    readings = []
    for separator in (declared[1],) if declared else _SEPARATORS:
        top = list(islice(_records(lines, 2 if declared else 1, separator, strict=False), MAX_HEADER_ROW))
        if top:
            header = find_header([record.cells for record in top], expected)
            readings.append((header.fit, separator, top[header.position :]))
    if not readings:
        raise DataError.at(path, "the file is empty", "A table needs column names and at least one row.")
    _, separator, top = max(readings, key=lambda reading: reading[0])
    return separator, top


def _records(
    lines: Sequence[str], first_line: int, separator: str, *, strict: bool = True, padded: bool = False
) -> Iterator[_Record]:
    """The records that are not empty. Lines count from 1."""
    reader = csv.reader(
        islice(lines, first_line - 1, None), delimiter=separator, strict=strict, skipinitialspace=padded
    )
    line = first_line
    try:
        for cells in reader:
            last_line = first_line + reader.line_num - 1
            if any(cell.strip() for cell in cells):
                yield _Record(line, last_line, cells)
            line = last_line + 1
    except csv.Error:
        raise _QuoteError(line, "a cell opens with a quote but does not end with one") from None


def _is_padded(top: Sequence[_Record]) -> bool:
    """Whether a space follows each separator, as in a typed file. That space is not part of the text."""
    header, *body = ([cell.startswith(" ") for cell in record.cells[1 : named_width(record.cells)]] for record in top)
    return bool(header) and all(header) and 2 * sum(map(any, body)) > len(body)


def _read_unquoted(lines: Sequence[str], header: _Record, separator: str) -> list[_Record] | None:
    """The file as a TSV in which quotes are ordinary characters, unless something shows that it is not one."""
    if separator != "\t" or '"' in lines[header.first_line - 1]:
        return None
    records = [
        _Record(number, number, line.rstrip("\r\n").split("\t"))
        for number, line in enumerate(lines[header.first_line - 1 :], header.first_line)
        if line.strip()
    ]
    for record in records:
        if len(record.cells) != len(header.cells) or any(map(_ESCAPED_CELL.fullmatch, record.cells)):
            return None
    return records


def _check_for_swallowed_rows(records: Sequence[_Record], lines: Sequence[str], separator: str) -> None:
    """Two stray quotes make one valid cell of all the rows between them. Its first and last lines give it away."""
    header, *body = records
    spanning = [record for record in body if record.last_line > record.first_line]
    if not spanning:
        return
    width = len(header.cells)
    columns = zip(*(record.cells for record in body if len(record.cells) == width), strict=False)
    short_values = [{_shape(cell) for cell in column if 0 < len(cell) <= _LABEL_CHARACTERS} for column in columns]

    def is_row(cells: list[str]) -> bool:
        if len(cells) != width:
            return False
        # Prose has commas too, so there it also takes a label or a number in its usual column.
        return separator == "\t" or any(_shape(cell) in seen for cell, seen in zip(cells, short_values, strict=False))

    for record in spanning:
        ends = (lines[record.first_line - 1], lines[record.last_line - 1])
        if all(any(map(is_row, _readings_as_row(line, separator))) for line in ends):
            raise _QuoteError(
                record.first_line,
                f"a quote opens here and closes on line {record.last_line}, which makes one cell of several rows",
            )


def _readings_as_row(line: str, separator: str) -> Iterator[list[str]]:
    """The cells that a line has if none of its quotes counts, and if all but one of them do."""
    line = line.rstrip("\r\n")
    yield line.split(separator)
    if line.count('"') % 2:
        for before, _, after in (line.partition('"'), line.rpartition('"')):
            yield next(csv.reader([before + after], delimiter=separator), [])


def _shape(cell: str) -> str:
    return "0" if _NUMBER.fullmatch(cell.strip()) else cell.strip()


def _check_widths(path: Path, header: _Record, body: Sequence[_Record], separator: str, expected: Set[str]) -> None:
    """A short row only lacks its last cells. A long one has usually had a cell cut in two."""
    named = named_width(header.cells)
    # Empty cells at the end hide nothing if every row has them, or if a shift would land in a column that is read.
    spare_cells_are_safe = (
        len({len(record.cells) for record in body}) == 1 or column_key(header.cells[named - 1]) in expected
    )
    for record in body:
        if len(record.cells) > len(header.cells) and (named_width(record.cells) > named or not spare_cells_are_safe):
            raise DataError.at(
                path,
                f"the row has {len(record.cells)} cells, but the header has {len(header.cells)}",
                f"Put quotes around each cell that holds a {'tab' if separator == chr(9) else repr(separator)}.",
                place=f"line {record.first_line}",
            )
