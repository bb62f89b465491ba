"""The statistics as a document."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from math import ceil
from pathlib import Path

from jawabu.core.version import __version__
from jawabu.curation.stats import DataStats
from jawabu.curation.stats.summary import Distribution, Summary
from jawabu.data.layout import UNNAMED
from jawabu.data.qa_labels import ANSWER_TYPES, DIFFICULTIES
from jawabu.reporting.charts import BarChart, ChartRow, Histogram, round_step
from jawabu.reporting.document import (
    Column,
    Document,
    Fold,
    Notes,
    Part,
    Row,
    Section,
    Table,
    Value,
    chart_rows,
    charts_first,
)
from jawabu.reporting.labels import counted, counted_languages, language_name
from jawabu.reporting.numbers import Number, count
from jawabu.tasks.kinds import find_kind

_MOST_BINS = 24
_SHARE_DRAWN = 0.99  # a few very long texts would squeeze all others into one bin
_OPEN_LANGUAGES = 2
_PREFIXES = {1: "First word", 2: "First two words", 3: "First three words"}
_MOST_COLUMNS = 8
_WIDEST_HEADING = 45  # characters
_TYPES = {
    "Answerable or not": ("answerable", "unanswerable"),
    "Concise or elaborate": ANSWER_TYPES,
    "Easy or difficult": DIFFICULTIES,
}


def stats_document(stats: DataStats) -> Document:
    paths = [summary.path.resolve() for summary in stats.splits if summary.path]
    codes = [summary.language for summary in stats.languages]
    sizes = [
        counted(sum(summary.n for summary in stats.splits), f"{stats.kind} item"),
        counted_languages(codes) if stats.languages[1:] else _language(stats.languages[0]),
        counted(len(paths), "file"),
    ]
    sections = [
        Section("warnings", "Warnings", "", [Notes("Before the numbers", stats.warnings)] if stats.warnings else []),
        *(build(stats) for build in (_counts, _subjects, _lengths, _prefixes, _overlap, _entities)),
    ]
    return Document(
        title=f"Statistics of {Path(os.path.commonpath(paths)).name or 'the data'}",
        summary=f"{', '.join(sizes)}.",
        sections=[section for section in sections if section.parts],
        footer=f"Made with jawabu {__version__}.",
    )


def _counts(stats: DataStats) -> Section:
    unit = "questions" if stats.has_questions else "items"
    labels, by_label = _label_names(stats), _by_label(stats)

    def counts(summary: Summary) -> Mapping[str, int]:
        return {unit: summary.n, **summary.counts, **summary.labels}

    def listed(summary: Summary) -> Mapping[str, int]:
        return {unit: summary.n, **summary.counts} if by_label else counts(summary)

    note = " ".join(f"Easy means found by {index}." for index in stats.difficulty_indexes)
    parts: list[Part] = [_table(f"{unit.capitalize()} by split", stats, _by_split(stats), listed, note)]
    charted = stats.splits if len(stats.languages) == 1 or stats.has_questions else stats.languages
    for title, names in (_TYPES | {"Labels": labels if len(labels) < _MOST_COLUMNS else []}).items():
        if names and all(any(name in counts(summary) for summary in charted) for name in names):
            parts.append(_bars(_table(title, stats, charted, counts), unit, names))
    if not parts[1:] and charted[1:]:
        parts.append(_bars(_table("Sizes", stats, charted, counts), unit, [unit]))
    return Section("counts", "Counts", "", [*parts, *by_label])


def _label_names(stats: DataStats) -> list[str]:
    return list(dict.fromkeys(label for summary in stats.splits for label in summary.labels))


def _by_label(stats: DataStats) -> list[Table]:
    """A table with a row for each label, if their names are too long to head columns and this is narrower."""
    labels, summaries = _label_names(stats), stats.languages if stats.languages[1:] else _by_split(stats)
    if len("  ".join(labels)) <= _WIDEST_HEADING or len(labels) < len(summaries):
        return []
    rows = [Row(label, [count(summary.labels.get(label, 0)) for summary in summaries]) for label in labels]
    columns = [Column(one.language if stats.languages[1:] else one.split, hint=_language(one)) for one in summaries]
    return [Table(title="Items by label", corner="Label", columns=columns, rows=rows)]


def _subjects(stats: DataStats) -> Section:
    def parts(summary: Summary) -> list[Part]:
        return _shares("Items by subject", _subtitle(stats, summary), "items", summary.subjects, summary.n)

    summaries = [summary for summary in stats.languages if summary.subjects]
    names = {name for summary in summaries for name in summary.subjects}
    # Translated subjects differ in every language, and would make one table far too wide.
    if len(summaries) < 2 or len(names) > _MOST_COLUMNS:
        return Section("subjects", "Subjects", "", _by_language(stats, parts))
    table = _table("Items by subject", stats, summaries, lambda summary: summary.subjects)
    return Section("subjects", "Subjects", "", [table, _bars(table, "items", names)])


def _lengths(stats: DataStats) -> Section:
    summaries = stats.languages if stats.languages[1:] else _by_split(stats)
    names = list(dict.fromkeys(name for summary in stats.languages for name in summary.lengths))
    rows = [
        Row(_row_label(stats, summary), [value for name in names for value in _sizes(summary.lengths.get(name))])
        for summary in summaries
    ]
    columns = [Column(measure, _text_name(stats, name)) for name in names for measure in ("mean", "median", "max")]
    parts: list[Part] = [Table(title="Lengths in words", corner="", columns=columns, rows=rows)]
    if len(stats.languages) > _OPEN_LANGUAGES:
        for name in names:
            means = [(one, one.lengths[name].mean) for one in stats.languages if name in one.lengths]
            bars = [ChartRow(_language(one), {name: Number(mean)}) for one, mean in means]
            parts.append(BarChart(title=_text_name(stats, name).capitalize(), axis="mean number of words", rows=bars))
    else:
        parts += [
            _length_histogram(_text_name(stats, name), words, _subtitle(stats, summary))
            for summary in stats.languages
            for name, words in summary.lengths.items()
        ]
    about = "Each passage counts once, and each question's first answer." if "passage" in names else ""
    return Section("lengths", "Lengths", about, parts)


def _prefixes(stats: DataStats) -> Section:
    def parts(summary: Summary) -> Iterator[Part]:
        for size, counts in summary.prefixes.items():
            yield from _shares(_PREFIXES[size], _subtitle(stats, summary), "questions", counts, summary.n)

    about = "The commonest ways in which questions begin."
    return Section("prefixes", "Question prefixes", about, _by_language(stats, parts))


def _overlap(stats: DataStats) -> Section:
    summaries = [summary for summary in _by_split(stats) if summary.overlap]
    names = list(dict.fromkeys(name for summary in summaries for name in summary.overlap))
    rows = [
        Row(_row_label(stats, one), [Number(one.overlap[name].mean) if name in one.overlap else None for name in names])
        for one in summaries
    ]
    table = Table(title="Mean overlap, in percent", corner="", columns=list(map(Column, names)), rows=rows)
    charts = [
        Histogram(
            values=shares.values,
            edges=range(0, 101, 10),
            title=f"{name.capitalize()} questions",
            subtitle=_subtitle(stats, summary),
            axis="% of the question's words in its passage",
            counted="questions",
        )
        for summary in stats.languages
        for name, shares in summary.overlap.items()
        if name == "all" or len(stats.languages) == 1
    ]
    about = (
        "The share of a question's words that its passage has, by their stems and without stop words where the "
        "language has them. The higher it is, the further word matching gets."
    )
    return Section("overlap", "Question-passage overlap", about, [table, *charts] if rows else [])


def _entities(stats: DataStats) -> Section:
    def parts(summary: Summary) -> Iterator[Part]:
        for name, found in summary.entities.items():
            total, note = sum(found.types.values()), f"{found.without_any:,} of {found.texts:,} {name} have none."
            yield from _shares(f"Entities in {name}", _subtitle(stats, summary), "entities", found.types, total, note)

    return Section("entities", "Entity types", f"As {stats.ner} finds them.", _by_language(stats, parts))


def _by_language(stats: DataStats, build: Callable[[Summary], Iterable[Part]]) -> list[Part]:
    built = [(summary, parts) for summary in stats.languages if (parts := charts_first(build(summary)))]
    if len(built) > _OPEN_LANGUAGES:
        return [Fold(_language(summary), parts) for summary, parts in built]
    return [part for _, parts in built for part in parts]


def _text_name(stats: DataStats, name: str) -> str:
    """An answer to something other than a question has its column's name, such as reference."""
    return find_kind(stats.kind).columns[-1].name if name == "answer" and not stats.has_questions else name


def _subtitle(stats: DataStats, summary: Summary) -> str:
    return _language(summary) if stats.languages[1:] else ""


def _sizes(words: Distribution | None) -> Sequence[Value]:
    if words is None:
        return [None] * 3
    return [Number(words.mean), Number(words.median, decimals=0), count(int(max(words.values)))]


def _length_histogram(name: str, words: Distribution, subtitle: str) -> Histogram:
    ordered = sorted(words.values)
    last = ordered[ceil(_SHARE_DRAWN * len(ordered)) - 1]
    step = int(round_step(max(1, (last + 1) / _MOST_BINS)))
    edges = range(0, max(int(last), 4) + step + 1, step)
    return Histogram(
        values=ordered,
        edges=edges,
        title=f"{name.capitalize()} length",
        subtitle=subtitle,
        axis="words",
        counted="count",
        open_ended=ordered[-1] >= edges[-1],
    )


def _table(
    title: str,
    stats: DataStats,
    summaries: Sequence[Summary],
    counts: Callable[[Summary], Mapping[str, int]],
    note: str = "",
) -> Table:
    names = list(dict.fromkeys(name for summary in summaries for name in counts(summary)))
    rows = [Row(_row_label(stats, one), [count(counts(one).get(name, 0)) for name in names]) for one in summaries]
    return Table(title=title, corner="", columns=list(map(Column, names)), rows=rows, note=note)


def _bars(table: Table, axis: str, names: Collection[str]) -> BarChart:
    return BarChart(title=table.title, axis=axis, rows=chart_rows(table, names))


def _shares(title: str, subtitle: str, unit: str, counts: Mapping[str, int], total: int, note: str = "") -> list[Part]:
    """A table of the counts with their percentages, and a chart of those. Without counts, only a note is shown."""
    table = Table(
        title=f"{title}, {subtitle}" if subtitle else title,
        corner="",
        columns=[Column(unit), Column("%")],
        rows=[Row(name, [count(n), Number(100 * n / total)]) for name, n in counts.items()],
        note=note,
        size="small",
    )
    return [_bars(table, f"% of {unit}", ["%"]), table] if counts else [table] if note else []


def _by_split(stats: DataStats) -> list[Summary]:
    """Each file, and then the whole if it is in one language and has several."""
    return [*stats.splits, *stats.languages] if len(stats.languages) == 1 < len(stats.splits) else list(stats.splits)


def _language(summary: Summary) -> str:
    return "language not named" if summary.language == UNNAMED else language_name(summary.language)


def _row_label(stats: DataStats, summary: Summary) -> str:
    if len(stats.languages) == 1:
        return summary.split
    is_whole = summary.path is None or len(stats.splits) == len(stats.languages)
    return _language(summary) + ("" if is_whole else f", {summary.split}")
