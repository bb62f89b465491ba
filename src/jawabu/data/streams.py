"""The text of a file that may be large or compressed, a piece or a line at a time."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_UNSTREAMED_BYTES
from jawabu.data.tables.formats import decode, read_bytes

_COMPRESSED = (".gz", ".bz2", ".xz")
_LINE_END = re.compile(r"\r\n?|\n")
_JSON_OPENING = re.compile(r'\s*(\[\s*)?\{\s*"')


def is_streamed(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() in _COMPRESSED or path.stat().st_size > MAX_UNSTREAMED_BYTES)


def text_pieces(path: Path) -> Iterator[str]:
    """At least one piece. A small file may be in any encoding that a table may."""
    if not is_streamed(path):
        if path.is_file() and not path.stat().st_size:
            raise DataError.at(path, "the file is empty")
        yield decode(path, read_bytes(path))
        return

    from jawabu.data.corpora.archives import open_sources
    from jawabu.data.corpora.documents import Notes
    from jawabu.data.corpora.folders import list_files
    from jawabu.data.corpora.sources import Reading

    try:
        for source in open_sources(next(list_files([path])), Reading(None, Notes(), several=False), lambda _: None):
            yield from source.text_pieces()
    except DataError as error:
        if "--encoding" in error.remedy:  # only a corpus has that option
            raise DataError(error.cause, "Save it as UTF-8.") from None
        raise
    yield ""


def opens_as_json(text: str) -> bool:
    return bool(_JSON_OPENING.match(text))


def numbered_lines(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without white space at their ends."""
    number, rest = 0, ""
    for piece in pieces:
        *lines, rest = _LINE_END.split(rest + piece)
        for line in lines:
            number += 1
            if line := line.strip().lstrip("\ufeff"):
                yield number, line
    if rest := rest.strip():
        yield number + 1, rest
