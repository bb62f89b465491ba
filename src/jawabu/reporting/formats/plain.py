"""What the formats share: users' text made fit for one line, and the words under a table."""

import re

from jawabu.reporting.document import Row, Table, Value
from jawabu.reporting.numbers import Number, legend

# Control characters, halves of surrogate pairs, and the overrides that would turn the rest of a line around.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def value_text(value: Value, table: Table) -> str:
    if isinstance(value, Number):
        return f"{value.text}{value.symbols} {value.interval if table.intervals else ''}".strip()
    return value or ""


def row_text(row: Row) -> str:
    return f"{row.label} ({row.detail})" if row.detail else row.label


def footnote(table: Table) -> str:
    return f"{table.note} {legend(table.marks)}".strip()
