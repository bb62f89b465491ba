"""A document as GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator

from jawabu.reporting.document import Document, Notes, Table, Value, printed_parts
from jawabu.reporting.formats.plain import footnote, one_line
from jawabu.reporting.numbers import Number

# Besides markup: what GitHub would make a link, an emoji or a list of.
_SPECIAL = re.compile(r"[\\`*_\[\]|~$#@]|:(?=//|\w+:)|(?<=www)\.|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def to_markdown(document: Document) -> str:
    return "\n\n".join(filter(None, _blocks(document))) + "\n"


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", one_line(text))).translate(_ENTITIES)


def _blocks(document: Document) -> Iterator[str]:
    yield f"# {escape(document.title)}"
    yield escape(document.summary)
    yield document.alert and f"> **{escape(document.alert)}**"
    for section in document.sections:
        yield f"## {escape(section.title)}"
        yield escape(section.introduction)
        for part in printed_parts(section.parts):
            yield f"### {escape(part.title)}"
            if isinstance(part, Notes):
                yield "\n".join(f"- {escape(line)}" for line in part.lines)
            else:
                yield "\n".join(_table(part))
                yield escape(footnote(part))
    yield escape(document.footer)


def _table(table: Table) -> Iterator[str]:
    yield _line(map(escape, [table.corner, *(f"{column.group} {column.name}" for column in table.columns)]))
    yield _line(["---", *("---" if table.is_text(index) else "---:" for index in range(len(table.columns)))])
    for row in table.rows:
        label = f"{row.label} ({row.detail})" if row.detail else row.label
        yield _line([escape(label), *(_value(value, table) for value in row.values)])


def _value(value: Value, table: Table) -> str:
    if not isinstance(value, Number):
        return escape(value or "")
    # Nothing in a number can pair up into markup within its cell, and it reads better bare.
    return f"{value.text}{value.symbols} {value.interval if table.intervals else ''}".strip()


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
