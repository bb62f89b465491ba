"""Files that are one document each: plain text, Markdown, HTML and Word."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from jawabu.core.errors import DataError, UsageError
from jawabu.core.extras import require_extra
from jawabu.core.limits import MAX_WORD_UNPACKED_BYTES, MEGABYTE
from jawabu.data.corpora.documents import Document, whole_document
from jawabu.data.corpora.html_text import read_page
from jawabu.data.files.decoding import check_encoding, decode
from jawabu.data.files.notes import Note
from jawabu.data.files.opened import OpenFile

_CHARSET = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---[ \t]*[\r\n]+(.*?)[\r\n](?:---|\.\.\.)[ \t]*(?:[\r\n]|\Z)", re.DOTALL)
_WORD_STYLES = "p[style-name='Title'] => h1:fresh"


def read_text(source: OpenFile) -> Iterator[Document]:
    yield whole_document(source, "", _text(source))


def read_markdown(source: OpenFile) -> Iterator[Document]:
    from markdown_it import MarkdownIt

    fields, text = _split_front_matter(_text(source))
    page = read_page(source.path, MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))
    yield whole_document(source, fields.pop("title", page.heading), page.text, fields)


def read_html(source: OpenFile) -> Iterator[Document]:
    page = read_page(source.path, _text(source, _declared_encoding(source.head)))
    yield whole_document(source, page.title or page.heading, page.text, {"url": page.url} if page.url else {})


def read_word(source: OpenFile) -> Iterator[Document]:
    require_extra("documents", f"Reading {source.path}")
    import mammoth

    content = io.BytesIO(source.content())
    try:
        # zipfile gives no more of a member than its declared size, so the sum is a true bound. Pictures are not read.
        parts = [part for part in zipfile.ZipFile(content).infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_WORD_UNPACKED_BYTES:
            raise source.error(f"its text unpacks to over {MAX_WORD_UNPACKED_BYTES // MEGABYTE} MB", "Split it.")
        html = mammoth.convert_to_html(content, style_map=_WORD_STYLES, convert_image=lambda _: []).value
    except DataError:
        raise
    except Exception as error:  # mammoth passes on whatever its zip and XML parsers raise
        raise source.error(
            f"this is not a readable Word document ({error})", "Open it and save it as .docx, with no password."
        ) from error
    page = read_page(source.path, html.replace("↑</a>", "</a>"))  # the link back from each footnote
    yield whole_document(source, page.heading, page.text)


def _text(source: OpenFile, declared: str | None = None) -> str:
    encoding, remedy = source.encoding or declared, source.context.encoding_remedy
    return decode(source.path, source.content(), encoding, lambda _: source.note(Note.GUESSED_ENCODING), remedy)


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Return the plain fields of the YAML front matter, and the rest. A block with no fields is text."""
    import yaml

    if block := _FRONT_MATTER.match(text):
        with suppress(yaml.YAMLError, RecursionError):
            fields = yaml.load(block[1], yaml.BaseLoader)  # which makes only strings, lists and dicts
            if isinstance(fields, dict):
                plain = {name: value for name, value in fields.items() if isinstance(value, str) and value}
                return plain, text[block.end() :]
    return {}, text


def _declared_encoding(head: bytes) -> str | None:
    if declared := _CHARSET.search(head):
        with suppress(UsageError):
            name = check_encoding(declared[1].decode())
            # As browsers do. A declaration that could be read as ASCII is not in UTF-16.
            return {"ascii": "cp1252", "iso8859-1": "cp1252", "utf-16": None}.get(name or "", name)
    return None
