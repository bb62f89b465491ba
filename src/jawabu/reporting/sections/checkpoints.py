"""Learning curves: the scores of numbered checkpoints against their steps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from jawabu.reporting.charts import ChartRow, LineChart, span_of
from jawabu.reporting.document import Column, Part, Row, Section, Table, fold
from jawabu.reporting.grouping import grouped
from jawabu.reporting.labels import joined, mean_name, telling_details
from jawabu.reporting.numbers import Number, inherited_marks, symbols_of
from jawabu.reporting.results.checkpoints import Checkpoint, checkpoint_named
from jawabu.reporting.results.report_data import ReportData
from jawabu.reporting.results.series import LANGUAGE_CONDITIONS, Languages, RunSeries, language_sets, languages_of

_INTRODUCTION = (
    "Each line joins the checkpoints of one training that were scored in the same way on the same items. "
    "Its band is the 95% interval."
)
_OF_ONE_CHECKPOINT = ("model", "revision", "adapter", "no_answer_threshold")
_UNFOLDED_CHARTS = 9

_Points = Sequence[tuple[Checkpoint, RunSeries]]
_Curves = Mapping[str, Mapping[float, Number]]
"""By the line's name, the score at each step."""


def checkpoints(data: ReportData) -> Section:
    parts: list[Part] = []
    for task in data.tasks:
        runs = [(run, one) for model in data.models for one in model.series if one.task == task for run in model.runs]
        # Checkpoints with equal weights count as one model. Of a step that was saved again, the later run is drawn.
        runs.sort(key=lambda pair: pair[0].created)
        points = [(checkpoint, series) for run, series in runs if (checkpoint := checkpoint_named(run.model["name"]))]
        for unit, own in grouped(points, lambda point: point[0].unit).items():
            parts += _of_task(task, data.metric(task), unit, own)
    return Section("checkpoints", "Checkpoints", _INTRODUCTION, parts)


def _of_task(task: str, metric: str, unit: str, points: _Points) -> list[Part]:
    several = [series for _, series in points]
    means = [languages for languages in language_sets(several) if languages[1:]]
    names = _line_names(points)
    sets = [*means, *((code,) for code in languages_of(several))]
    curves = {languages: found for languages in sets if (found := _curves(points, names, languages))}
    if not curves:
        return []
    chances = {
        languages: next(series.chance(languages) for series in several if series.covers(languages))
        for languages in curves
    }
    scores = [number for own in curves.values() for line in own.values() for number in line.values()]
    ends = [end for one in scores for end in (one.low, one.value, one.high)]
    charts: list[Part] = []
    for languages, own in curves.items():
        steps = sorted({step for line in own.values() for step in line})
        rows = [
            ChartRow(f"{unit} {step:,.10g}", {name: line[step] for name, line in own.items() if step in line})
            for step in steps
        ]
        marks = inherited_marks(number for line in own.values() for number in line.values())
        charts.append(
            LineChart(
                title=f"{task}: {mean_name(languages)}" + symbols_of(marks),
                subtitle=next(iter(own)) if len(own) == 1 else "",
                axis=metric,
                rows=rows,
                chance=chances[languages],
                positions=steps,
                position_axis=unit,
                span=span_of([*ends, *chances.values()]),
            )
        )
    shown = len(charts) if len(charts) <= _UNFOLDED_CHARTS else sum(len(languages) > 1 for languages in curves)
    table = _table(f"{task}: {metric} at each {unit}", unit, curves)
    return [*charts[:shown], *fold(f"{task} in each language", charts[shown:]), *fold(f"{task} as a table", [table])]


def _curves(points: _Points, names: Sequence[str], languages: Languages) -> _Curves:
    lines: defaultdict[tuple[str, str], dict[float, Number]] = defaultdict(dict)
    for (checkpoint, series), name in zip(points, names, strict=True):
        if (score := series.mean(languages)) and score.value is not None:
            results = [series.cells[code].result for code in languages]
            items = " ".join(one.conditions.get(key, "") for one in results for key in LANGUAGE_CONDITIONS)
            lines[name, items][checkpoint.number] = score
    curves: dict[str, dict[float, Number]] = {}
    for (name, _), line in lines.items():
        if len(line) > 1:
            curves[joined(name, f"other items ({len(curves) + 1})") if name in curves else name] = line
    return curves


def _line_names(points: _Points) -> list[str]:
    """Each point's training, with whatever else tells its line from the others."""
    details = telling_details([_facts(series) for _, series in points])
    return [joined(checkpoint.training, own) for (checkpoint, _), own in zip(points, details, strict=True)]


def _facts(series: RunSeries) -> list[str]:
    shots, seed = series.variant.shots, series.variant.seed
    conditions = (f"{key} {value}" for key, value in series.conditions.items() if key not in _OF_ONE_CHECKPOINT)
    return [f"{shots}-shot", "" if seed is None else f"seed {seed}", *conditions]


def _table(title: str, unit: str, curves: Mapping[Languages, _Curves]) -> Table:
    places = sorted({(name, step) for own in curves.values() for name, line in own.items() for step in line})
    rows = [
        Row(f"{step:,.10g}", [own.get(name, {}).get(step) for own in curves.values()], name) for name, step in places
    ]
    columns = [Column(mean_name(codes) if codes[1:] else codes[0], hint=", ".join(codes)) for codes in curves]
    return Table(title=title, corner=unit.capitalize(), columns=columns, rows=rows, intervals=len(columns) <= 8)
