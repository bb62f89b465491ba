"""Runs of questions: the causes of misses, precision against coverage, and the scores by kind of question."""

from collections.abc import Iterator

from jawabu.data.layout import UNNAMED
from jawabu.evaluation.records import Result, in_usual_order
from jawabu.reporting.charts import BarChart, DotChart
from jawabu.reporting.document import Column, Part, Row, Section, Table, chart_rows
from jawabu.reporting.labels import joined, language_name
from jawabu.reporting.numbers import SMALL_SAMPLE, Mark, Number, estimated, result_marks
from jawabu.reporting.results.descriptions import model_row, setup_text
from jawabu.reporting.results.report_data import ReportData
from jawabu.reporting.results.series import RunSeries

_OF_MISSES = (
    "A miss is an answer that is not an exact match, or a sentence that does not hold the answer. It is put down to "
    "retrieval if no passage that the reader got holds a gold answer, and otherwise to reading."
)
_OF_KINDS = (
    "Where the data says what kind a question is. Retrieved means that a passage given to the reader holds the answer."
)
_OF_CURVES = "A reader that answers only where it is surest gives fewer answers, of which more hold a gold answer."
_METRICS_BY_KIND = ("holds_answer", "exact_match", "f1", "top_1", "top_10")
_SHARES = ("correct", "missed by reading", "missed by retrieval")


def misses(data: ReportData) -> Section:
    parts: list[Part] = []
    for task in data.tasks:
        rows = []
        for series, result, detail in _results(data, task):
            if result.misses:
                counts = (result.outcomes["correct"], result.misses["reading"], result.misses["retrieval"])
                marks = series.marks((result.language,))
                shares = [Number(100 * count / result.n, n=result.n, marks=marks) for count in counts]
                rows.append(model_row(series, shares, detail))
        if rows:
            table = Table(
                title=f"{task}: % of questions", corner="Reader", columns=list(map(Column, _SHARES)), rows=rows
            )
            parts += table, BarChart(title=table.title, axis="% of questions", rows=chart_rows(table, _SHARES))
    return Section("misses", "Retrieval or reading?", _OF_MISSES, parts)


def precision_curves(data: ReportData) -> Section:
    parts: list[Part] = []
    for task in data.tasks:
        for series, result, detail in _results(data, task):
            rows = []
            for point in result.curve:
                precision = estimated(point.precision, round(result.n * point.answered / 100))
                rows.append(Row(f"{point.answered:.0f}% answered, from {point.threshold:.2f}", [precision]))
            if rows:
                title, axis = f"{task}: {joined(series.name, detail)}", "% of the answers that are right"
                table = Table(title=title, corner="Threshold", columns=[Column("precision")], rows=rows, size="small")
                parts += DotChart(title=title, axis=axis, rows=chart_rows(table, ["precision"]), intervals=True), table
    return Section("precision", "Precision against the share answered", _OF_CURVES, parts)


def kinds_of_question(data: ReportData) -> Section:
    parts = []
    for task in data.tasks:
        shown = [(series, result, detail) for series, result, detail in _results(data, task) if result.groups]
        names = in_usual_order(name for _, result, _ in shown for name in result.groups)
        for metric in (name for name in _METRICS_BY_KIND if any(name in result.metrics for _, result, _ in shown)):
            rows = [
                model_row(series, (_group_score(result, name, metric) for name in names), detail)
                for series, result, detail in shown
            ]
            parts.append(
                Table(title=f"{task}: {metric.replace('_', ' ')}", columns=list(map(Column, names)), rows=rows)
            )
    return Section("kinds", "By kind of question", _OF_KINDS, parts)


def _results(data: ReportData, task: str) -> Iterator[tuple[RunSeries, Result, str]]:
    """Each result of a task, with its series and the words that describe it."""
    for series in data.series(task):
        for result in series.results:
            language = "" if result.language == UNNAMED else language_name(result.language)
            yield series, result, joined(language, setup_text(series))


def _group_score(result: Result, name: str, metric: str) -> Number | None:
    if (group := result.groups.get(name)) is None or metric not in group.metrics:
        return None
    small = {Mark.SMALL} if group.n < SMALL_SAMPLE else set()
    return estimated(group.metrics[metric], group.n, result_marks(result) | small)
