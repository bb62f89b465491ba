"""Runs of ArabicaQA among the retrievers and the readers of its paper."""

from collections.abc import Callable, Iterator, Sequence

from jawabu.metrics.reading import METRICS
from jawabu.reporting.charts import DotChart
from jawabu.reporting.document import Column, Part, Row, Section, Table, chart_rows
from jawabu.reporting.grouping import grouped
from jawabu.reporting.labels import joined
from jawabu.reporting.numbers import Number
from jawabu.reporting.paper.arabicaqa import CITATION, RETRIEVAL_TASK, TABLES, printed_rows
from jawabu.reporting.results.descriptions import model_row, setup_text, size_text
from jawabu.reporting.results.ranking import ranked_tables
from jawabu.reporting.results.report_data import ReportData
from jawabu.reporting.results.series import RunSeries

_OF_RETRIEVERS = (
    "The share of questions for which one of the best k passages holds the answer. The published rows are table 6 of "
    f"{CITATION}."
)
_OF_READERS = (
    f"The published rows are from {CITATION}. It gives neither its rule for matching answers nor the text of "
    "its prompt, so they compare with a run only roughly."
)
_ARABIC = ("ara",)
_TOP_K = ("top_1", "top_10", "top_20", "top_50", "top_100")
_CHARTED = ("top 1", "top 10", "top 100")


def retrievers(data: ReportData) -> Section:
    parts: list[Part] = []
    as_in_paper = [series for series in data.series(RETRIEVAL_TASK) if series.condition("normalize") == "dpr"]
    for split, own in _by_split(data, as_in_paper):
        tables = _tables(f"Top-k accuracy, {split} split", "Retriever", own, _TOP_K, "top_1", _retriever_setup)
        parts += tables
        parts += (DotChart(title=one.title, axis="% of questions", rows=chart_rows(one, _CHARTED)) for one in tables)
    return Section("retrievers", "ArabicaQA's retrievers", _OF_RETRIEVERS, parts)


def readers(data: ReportData) -> Section:
    parts = [
        table
        for task in TABLES
        if task != RETRIEVAL_TASK
        for split, own in _by_split(data, data.series(task))
        for table in _tables(f"{task}, {split} split", "Reader", own, METRICS, "f1", setup_text)
    ]
    return Section("readers", "ArabicaQA's readers", _OF_READERS, parts)


def _by_split(data: ReportData, several: Sequence[RunSeries]) -> Iterator[tuple[str, list[RunSeries]]]:
    shown = (series for series in several if data.with_published and series.covers(_ARABIC))
    yield from grouped(shown, lambda series: min(series.splits)).items()


def _tables(
    title: str,
    corner: str,
    ours: Sequence[RunSeries],
    metrics: Sequence[str],
    ranked_by: str,
    setup: Callable[[RunSeries], str],
) -> list[Table]:
    def row_of(shown: Sequence[RunSeries]) -> Row:
        (series,) = shown
        values = (series.mean(_ARABIC, metric) for metric in metrics)
        return model_row(series, values, setup(series), f"n={size_text(series, _ARABIC)}")

    theirs = [
        Row(row["method"], [Number(float(row[name])) for name in metrics], f"table {row['table']}", published=True)
        for row in printed_rows(ours[0].task, min(ours[0].splits))
    ]
    paper = Table(title=title, corner=corner, columns=[Column(one.replace("_", " ")) for one in metrics], rows=theirs)
    return ranked_tables(paper, [[one] for one in ours], _ARABIC, row_of, metrics.index(ranked_by)) if theirs else []


def _retriever_setup(series: RunSeries) -> str:
    questions = series.condition("questions")
    source = "questions from a file" if questions == "file" else f"{questions} questions"
    return joined(source, "reranked" if series.condition("reranker") else "")
