"""CSV and TSV of any size, a block at a time, with a fast path for clean blocks.

pyarrow is fast, but reads past a stray quote without a word. So it gets only a block whose quotes are all in order and
whose every line is a row. Any other block goes to the table loader's `Dialect`, which names a fault and its line.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow
import pyarrow.csv

from jawabu.core.limits import MAX_ROW_BYTES, MEGABYTE
from jawabu.data.corpora.documents import Part
from jawabu.data.corpora.rows import EXPECTED, Rows
from jawabu.data.files.decoding import split_lines
from jawabu.data.files.notes import Note
from jawabu.data.files.opened import OpenFile
from jawabu.data.tables.delimited import Dialect, Record, records
from jawabu.data.tables.header import named_width
from jawabu.data.tables.table import check_text_size

_BLOCK_BYTES = 2**22
_TOP_LINES = 500
_ESCAPING_CELL = re.compile(rb'\t"[^"\t\n]*(?:""[^"\t\n]*)+"[\t\r\n]')
_WIDTH_REMEDY = "Give it a cell for each column, and put quotes around a cell that holds a separator or a line break."
_QUOTE, _LF, _CR = b'"\n\r'


def read_delimited(source: OpenFile) -> Iterator[Part]:
    line = 1  # on which the block begins
    blocks = _blocks(source, lambda: f"line {line} or below")
    if not (first := next(blocks, b"")).strip():
        source.note(Note.EMPTY)
        return
    top = first.splitlines(keepends=True)[:_TOP_LINES]
    dialect = Dialect.detect(source.path, _lines(source, b"".join(top), line), EXPECTED)
    header, rows = dialect.header, Rows(source)
    columns = rows.columns(header.cells[: named_width(header.cells)], header.place)

    line += header.last_line
    block, unfinished = first[sum(map(len, top[: header.last_line])) :], b""
    for following in chain(blocks, [b""]):
        if following and len(block) < 2 * len(unfinished):  # so that a long row is parsed only a few times
            block += following
            continue
        quoted, unfinished = _is_quoted(dialect, block), b""
        cells = None if quoted is None else _clean_columns(dialect, block, quoted)
        if cells and (batch := rows.batch(columns, cells, line)) is not None:
            line += len(cells[0])
            if len(batch):
                yield batch
        else:
            lines = _lines(source, block, line)
            if following and quoted is None and not dialect.is_unquoted:
                lines, unfinished = _split_last_record(dialect, lines)
            for record in _full_records(dialect, lines, line):
                if document := rows.document(columns, record.cells, record.place):
                    yield document
            line += len(lines)
        # After an escaped quote, a stray one further down is a fault, and no sign of an unquoted file.
        if dialect.may_be_unquoted and quoted is not False and b'""' in block and _ESCAPING_CELL.search(block):
            dialect.may_be_unquoted = False
        block = unfinished + following


def _blocks(source: OpenFile, place: Callable[[], str]) -> Iterator[bytes]:
    """Yield the file in blocks of whole lines, in UTF-8. `place` says how far it has been parsed."""
    held = b""
    for piece, following in pairwise(chain(filter(None, source.utf8_blocks(_BLOCK_BYTES)), [b""])):
        # A CR at the very end may be half of a CRLF.
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if len(held) + (piece.find(b"\n") + 1 or end or len(piece)) > MAX_ROW_BYTES:
            raise source.error(f"a row is over {MAX_ROW_BYTES // MEGABYTE} MB", "Split it into several.", place=place())
        if not following:
            yield held + piece
        elif end:
            yield held + memoryview(piece)[:end]
            held = piece[end:]
        else:
            held += piece


def _lines(source: OpenFile, block: bytes, first_line: int) -> list[str]:
    try:
        text = block.decode()
    except UnicodeDecodeError as error:
        source.refuse_text(error, first_line)
    check_text_size(source.path, text)
    return split_lines(text)


def _split_last_record(dialect: Dialect, lines: list[str]) -> tuple[list[str], bytes]:
    """Hold back the last record, which may go on in the next block, unless it is past the size limit."""
    last = deque(records(lines, 0, dialect.separator, strict=False, padded=dialect.padded), maxlen=1)
    start = last[0].first_line if last else len(lines)
    unfinished = "".join(lines[start:]).encode()
    return (lines, b"") if len(unfinished) > MAX_ROW_BYTES else (lines[:start], unfinished)


def _full_records(dialect: Dialect, lines: list[str], first_line: int) -> Iterator[Record]:
    """Stricter than for other tables: a short row is what a cut-off file or an unquoted line break leaves."""
    header, width = dialect.header.cells, named_width(dialect.header.cells)
    for record in dialect.body(lines, first_line):
        if len(record.cells) < width or any(map(str.strip, record.cells[len(header) :])):
            raise dialect.width_error(record, _WIDTH_REMEDY)
        yield record


def _is_quoted(dialect: Dialect, block: bytes) -> bool | None:
    """Return False if no cell opens with a quote, True if every quote follows RFC 4180, and otherwise None."""
    if dialect.padded or not block or not dialect.separator.isascii():
        return None
    data = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    edges = (ord(dialect.separator), _LF, _CR)
    before = np.where(quotes > 0, data[quotes - 1], _LF)
    after = np.where(quotes < len(data) - 1, data.take(quotes + 1, mode="clip"), _LF)
    if dialect.is_unquoted or not np.isin(before, edges).any():
        return False
    # Quotes open and close in turn, and a doubled one is a close that is followed at once by an opening.
    beside = np.concatenate([before[::2], after[1::2]])
    return True if len(quotes) % 2 == 0 and np.isin(beside, (*edges, _QUOTE)).all() else None


def _clean_columns(dialect: Dialect, block: bytes, quoted: bool) -> list[Any] | None:
    """Return the block's columns if each line is a row of the right width, or else None."""
    names = [str(position) for position in range(len(dialect.header.cells))]
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            pyarrow.csv.ParseOptions(delimiter=dialect.separator, quote_char='"' if quoted else False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string()), check_utf8=False),
        )
        table.validate(full=True)  # checks UTF-8 four times as fast as the parser does
    except pyarrow.ArrowInvalid:
        return None
    data = np.frombuffer(block, np.uint8)
    if not len(table) or len(table) != np.count_nonzero(data == _LF) + (data[-1] != _LF):
        return None
    return list(table.combine_chunks().to_batches()[0].columns)
