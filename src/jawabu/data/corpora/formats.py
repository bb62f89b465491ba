"""Tells a file's format from its name and its first bytes, and hands it to that format's reader."""

import re
from collections.abc import Callable, Iterator

from jawabu.data.corpora import mediawiki, wikiextractor
from jawabu.data.corpora.delimited import read_delimited
from jawabu.data.corpora.documents import Document, Part
from jawabu.data.corpora.json_records import read_json
from jawabu.data.corpora.pdf import read_pdf
from jawabu.data.corpora.rows import EXPECTED, TEXT_KEYS, NoTextColumnError
from jawabu.data.corpora.spreadsheets import read_parquet, read_xlsx
from jawabu.data.corpora.texts import read_html, read_markdown, read_text, read_word
from jawabu.data.files.folders import is_about_the_data
from jawabu.data.files.formats import JSON_SUFFIXES, PARQUET, PDF, ZIP, check_not_pointer, opens_as_json
from jawabu.data.files.notes import Note
from jawabu.data.files.opened import OpenFile
from jawabu.data.tables.header import column_key

_Reader = Callable[[OpenFile], Iterator[Part]]

_READERS: dict[str, _Reader] = {
    **dict.fromkeys((".tsv", ".csv", ".tab"), read_delimited),
    **dict.fromkeys(JSON_SUFFIXES, read_json),
    **dict.fromkeys((".txt", ".text"), read_text),
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    **dict.fromkeys((".xlsx", ".xlsm"), read_xlsx),
    ".docx": read_word,
    ".pdf": read_pdf,
    ".parquet": read_parquet,
}
_HTML_OPENING = re.compile(r"<(!doctype\s+)?html\b", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*")
_SEPARATOR = re.compile(r"[\t,;|]")


def read_source(source: OpenFile) -> Iterator[Part]:
    if source.found and is_about_the_data(source.path):
        source.note(Note.ABOUT_THE_DATA)
        return
    reader = _reader_for(source)
    if reader is None:
        source.note(Note.UNKNOWN_TYPE)
        return
    if not source.head:
        source.note(Note.EMPTY)
        return
    check_not_pointer(source.path, source.head)
    try:
        for part in reader(source):
            if isinstance(part, Document) and not part.text.strip():
                source.note(Note.EMPTY)
            else:
                yield part
    except NoTextColumnError:
        if not source.found:
            raise
        source.note(Note.NO_TEXT_COLUMN)


def _reader_for(source: OpenFile) -> _Reader | None:
    by_name = _READERS.get(source.suffix)
    opening = source.opening()
    if source.head.startswith(PDF):
        return read_pdf
    if source.head.startswith(PARQUET + b"\x15"):  # the field that follows, since a text may open with those letters
        return read_parquet
    if wikiextractor.OPENING.match(opening):
        return wikiextractor.read_wikiextractor
    if mediawiki.OPENING.match(opening):
        return mediawiki.read_mediawiki
    if by_name is read_delimited and source.head.startswith(ZIP):
        return read_xlsx
    # These names say little: WikiExtractor's files and pipes have no suffix, and spreadsheets save tables as .txt.
    if by_name in (read_text, read_delimited) or not source.suffix:
        if opens_as_json(opening):
            return read_json
        if _opens_with_header(opening):
            return read_delimited
        if not source.suffix and _HTML_OPENING.match(opening):
            return read_html
    return by_name or (read_text if not source.suffix and not source.found and "\0" not in opening else None)


def _opens_with_header(opening: str) -> bool:
    line = _LINE.findall(opening)[0]
    names = set(map(column_key, _SEPARATOR.split(line)))
    return not names.isdisjoint(TEXT_KEYS) and (len(names & EXPECTED) > 1 or "\t" in line.strip())
