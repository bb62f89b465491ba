"""Tells a file's format from its name and its first bytes, and hands it to that format's reader."""

import re
from collections.abc import Callable, Iterator

from jawabu.data.corpora import mediawiki, wikiextractor
from jawabu.data.corpora.delimited import read_delimited
from jawabu.data.corpora.documents import Document, Note, Part
from jawabu.data.corpora.json_records import read_json
from jawabu.data.corpora.pdf import read_pdf
from jawabu.data.corpora.rows import EXPECTED, TEXT_KEYS, NoTextColumnError
from jawabu.data.corpora.sources import Source
from jawabu.data.corpora.spreadsheets import read_parquet, read_xlsx
from jawabu.data.corpora.texts import read_html, read_markdown, read_text, read_word
from jawabu.data.tables.header import column_key

_Reader = Callable[[Source], Iterator[Part]]

_READERS: dict[str, _Reader] = {
    **dict.fromkeys((".tsv", ".csv", ".tab"), read_delimited),
    **dict.fromkeys((".jsonl", ".json", ".ndjson"), read_json),
    **dict.fromkeys((".txt", ".text"), read_text),
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    **dict.fromkeys((".xlsx", ".xlsm"), read_xlsx),
    ".docx": read_word,
    ".pdf": read_pdf,
    ".parquet": read_parquet,
}
_JSON_OPENING = re.compile(r'(\[\s*)?\{\s*"')
_HTML_OPENING = re.compile(r"<(!doctype\s+)?html\b", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*")
_SEPARATOR = re.compile(r"[\t,;|]")


def read_source(source: Source) -> Iterator[Part]:
    reader = _reader_for(source)
    if reader is None:
        source.note(Note.UNKNOWN_TYPE)
        return
    if not source.head:
        source.note(Note.EMPTY)
        return
    if source.head.startswith(b"version https://git-lfs"):
        raise source.error("this is a Git LFS pointer, not the data", "Run `git lfs pull` in its repository.")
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


def _reader_for(source: Source) -> _Reader | None:
    by_name = _READERS.get(source.suffix)
    opening = source.opening()
    if source.head.startswith(b"%PDF-"):
        return read_pdf
    if source.head.startswith(b"PAR1\x15"):
        return read_parquet
    if wikiextractor.OPENING.match(opening):
        return wikiextractor.read_wikiextractor
    if mediawiki.OPENING.match(opening):
        return mediawiki.read_mediawiki
    if by_name is read_delimited and source.head.startswith(b"PK\x03\x04"):
        return read_xlsx
    # These names say little: WikiExtractor's files and pipes have no suffix, and spreadsheets save tables as .txt.
    if by_name in (read_text, read_delimited) or not source.suffix:
        if _JSON_OPENING.match(opening):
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
