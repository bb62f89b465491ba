"""What the formats share: users' text made fit for one line, and the words under a table."""

import re

from jawabu.reporting.document import Table
from jawabu.reporting.numbers import legend

# Control characters, halves of surrogate pairs, and the overrides that would turn the rest of a line around.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def footnote(table: Table) -> str:
    return f"{table.note} {legend(table.marks)}".strip()
