"""Tells a table's format from its content, since extensions often lie, and hands it to that format's reader."""

import re
from collections.abc import Iterable
from pathlib import Path

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_TABLE_BYTES, MEGABYTE
from jawabu.data.tables.delimited import read_delimited
from jawabu.data.tables.header import column_key
from jawabu.data.tables.json_records import read_json
from jawabu.data.tables.parquet import read_parquet
from jawabu.data.tables.table import Table
from jawabu.data.tables.workbook import read_workbook

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *_JSON_SUFFIXES, ".parquet", ".xlsx", ".xlsm")

_MAX_CHAOS = 0.2
_JSON_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"')
_FOREIGN_FORMATS = {
    b"\xd0\xcf\x11\xe0": ("an old Excel workbook, or one with a password", "Save it as .xlsx, with no password."),
    b"\x1f\x8b": ("compressed with gzip", "Unpack it first."),
    b"%PDF-": ("a PDF file", "Pass the table as CSV, TSV, JSON, JSON Lines, Parquet or xlsx."),
    b"version https://git-lfs": ("a Git LFS pointer, not the data", "Run `git lfs pull` in its repository."),
}


def read_table(path: Path, expected: Iterable[str] = ()) -> Table:
    """Read a table that has at least one row.

    `expected` names columns that the caller will look for. They tell the header from a title above it, the
    separator from punctuation, and the sheet with the data from the others. None of them has to be there.
    """
    keys = frozenset(map(column_key, expected))
    content = read_bytes(path)
    for signature, (what, remedy) in _FOREIGN_FORMATS.items():
        if content.startswith(signature):
            raise DataError.at(path, f"this is {what}", remedy)

    if content.startswith(b"PK\x03\x04"):
        table = read_workbook(path, content, keys)
    elif content.startswith(b"PAR1"):
        table = read_parquet(path, content)
    else:
        text = decode(path, content)
        is_json = path.suffix.lower() in _JSON_SUFFIXES or _JSON_OPENING.match(text)
        table = read_json(path, text, keys) if is_json else read_delimited(path, text, keys)
    if not table.rows:
        raise DataError.at(path, "there are no data rows", "A table needs column names and at least one row.")
    return table


def decode(path: Path, content: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library judges by the look of the text, and letters such as ɛ and ɔ look to it like a mess. So UTF-8 goes
    # first among the readings that it finds, and only a code page is held to its usual threshold.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252", "cp1256"], threshold=10)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or (match.encoding.startswith("cp") and match.chaos >= _MAX_CHAOS) or "\0" in str(match):
        raise DataError.at(path, "this is not text in a known encoding", "Save it as UTF-8.")
    return str(match).lstrip("\ufeff")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # Read in pieces, since a pipe does not know its size.
            content = bytearray()
            while len(content) <= MAX_TABLE_BYTES and (piece := file.read(MEGABYTE)):
                content += piece
    except OSError as error:
        raise DataError.at(path, f"cannot be read: {error.strerror or error}", "Check the path.") from error
    if len(content) > MAX_TABLE_BYTES:
        raise DataError.at(path, f"the file is over {MAX_TABLE_BYTES // MEGABYTE} MB", "Split it into smaller files.")
    if not content:
        raise DataError.at(path, "the file is empty", "A table needs column names and at least one row.")
    return bytes(content)
