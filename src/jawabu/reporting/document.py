"""What a report says, as data. The modules in `formats` write it. Every string here is plain text, never markup."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from jawabu.reporting.charts import Chart, ChartRow
from jawabu.reporting.labels import joined, telling_details
from jawabu.reporting.numbers import Mark, Number, marks_of

Value = Number | str | None
Size = Literal["full", "small", "matrix"]
_ALL = slice(None)


@dataclass(frozen=True)
class Column:
    name: str
    group: str = ""
    """A heading that it shares with its neighbours."""
    hint: str = ""
    """Shown on hovering, so nothing may depend on it."""


@dataclass(frozen=True)
class Row:
    label: str
    values: Sequence[Value]
    detail: str = ""
    """A quieter second part of the label."""
    published: bool = False
    """Its numbers are a paper's, not the user's."""
    is_mean: bool = False
    """It sums up the rows above it, and the terminal prints it in bold."""


@dataclass(frozen=True, kw_only=True)
class Table:
    title: str = ""
    corner: str = "Model"
    """The heading of the rows' labels."""
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    intervals: bool = True
    """False where there is no room to print them. They are still in the CSV file, and shown on hovering."""
    size: Size = "full"
    """Small tables stand side by side. A matrix has narrow columns, over which a page writes their hints upright."""

    @property
    def marks(self) -> list[Mark]:
        return marks_of(value for row in self.rows for value in row.values if isinstance(value, Number))

    @property
    def most_marks(self) -> int:
        """The most that one number has."""
        return max((len(one.marks) for row in self.rows for one in row.values if isinstance(one, Number)), default=0)

    def part(self, rows: slice = _ALL, columns: slice = _ALL) -> "Table":
        shown = [replace(row, values=row.values[columns]) for row in self.rows[rows]]
        return replace(self, columns=self.columns[columns], rows=shown)

    def texts(self, column: int) -> list[str]:
        return [value for row in self.rows if isinstance(value := row.values[column], str)]

    def is_text(self, column: int) -> bool:
        return bool(self.texts(column)) and not any(isinstance(row.values[column], Number) for row in self.rows)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each run of columns under one heading, with its length. Empty if no column has a heading."""
        spans: list[tuple[str, int]] = []
        for column in self.columns:
            length = spans.pop()[1] if spans and spans[-1][0] == column.group else 0
            spans.append((column.group, length + 1))
        return spans if any(name for name, _ in spans) else []


@dataclass(frozen=True)
class Notes:
    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Fold:
    """Parts that a page shows on request. Other formats just print them."""

    title: str
    parts: Sequence["Part"]


Part = Table | Chart | Notes | Fold


@dataclass(frozen=True)
class Section:
    name: str
    """Its anchor in a page."""
    title: str
    introduction: str
    parts: Sequence[Part]


@dataclass(frozen=True, kw_only=True)
class Document:
    title: str
    summary: str
    alert: str = ""
    """What a reader must know before any number."""
    sections: Sequence[Section]
    footer: str = ""


def fold(title: str, parts: Sequence[Part]) -> list[Part]:
    return [Fold(title, parts)] if parts else []


def chart_rows(table: Table, names: Collection[str]) -> list[ChartRow]:
    """The rows of a chart of these columns. Their labels have only the details that tell them apart."""
    rows = []
    for row, detail in zip(table.rows, telling_details([row.detail.split(" · ") for row in table.rows]), strict=True):
        cells = zip((column.name for column in table.columns), row.values, strict=True)
        values = {name: value for name, value in cells if name in names and isinstance(value, Number)}
        rows.append(ChartRow(joined(row.label, detail), values, row.published))
    return rows


def charts_first(parts: Iterable[Part]) -> list[Part]:
    """The parts in the order in which a page can set the charts side by side."""
    return sorted(parts, key=lambda part: not isinstance(part, Chart))


def printed_parts(parts: Iterable[Part]) -> Iterator[Table | Notes]:
    """The parts for a format without folds or charts. No number is lost, since a table has those of each chart."""
    for part in parts:
        if isinstance(part, Fold):
            yield from printed_parts(part.parts)
        elif isinstance(part, Table | Notes):
            yield part
