"""How far a score moves with the setting, the number of shots, the prompt, and the seed that draws the shots."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any, Literal

from jawabu.evaluation.records import shots_text
from jawabu.reporting.charts import DotChart
from jawabu.reporting.document import Column, Part, Row, Section, Table, Value, chart_rows, charts_first, fold
from jawabu.reporting.grouping import grouped
from jawabu.reporting.labels import mean_name
from jawabu.reporting.numbers import Mark, Number, inherited_marks
from jawabu.reporting.results.descriptions import model_row, not_ranked_note, setup_text, tables_text
from jawabu.reporting.results.differences import difference, on_same_items
from jawabu.reporting.results.models import identity
from jawabu.reporting.results.ranking import rank
from jawabu.reporting.results.report_data import ReportData
from jawabu.reporting.results.series import Languages, PaperSeries, RunSeries, Series, languages_of, shared_sets
from jawabu.reporting.sections.languages import language_table
from jawabu.tasks.options import IN_LANGUAGE, TRANSLATE_TEST

_Over = Literal["setting", "shots", "prompt", "seed"]
_Sweep = Sequence[Series]
"""One model's series that differ in only one field of their variant, which the sweep is over."""

_GAINS_FROM = {"setting": TRANSLATE_TEST, "shots": "shots"}  # prompts and seeds have no order, and so a spread instead
_OF_A_SPREAD = ("best", "mean", "spread", "standard deviation")
_DEEPEST_GAIN, _DEEPEST_SPREAD = 30, 40
_OF_THE_PAPER = "The paper's translator is NLLB-200 (3.3B)."


def translate_test(data: ReportData) -> Section:
    about = (
        "In translate-test a machine translates each item into English before the model sees it. The gain is the "
        "translate-test score less the in-language score, over the items that were scored in both settings."
    )
    return Section("translate-test", "Translate-test", about, _parts(data, "setting", _over_settings(data)))


def shots(data: ReportData) -> Section:
    about = "The gain is the score with the most shots less the score with the fewest, on the items that both scored."
    return Section("shots", "Shots", about, _parts(data, "shots", _over_shots(data)))


def prompts(data: ReportData) -> Section:
    about = "The same model on the same items, asked in different words. The spread is the best less the worst."
    everyone: list[Series] = [*data.all_series, *data.paper_series]
    alike = grouped(everyone, lambda one: (one.published, one.name, replace(one.variant, prompt="")))
    return Section("prompts", "Prompts", about, _parts(data, "prompt", alike.values()))


def seeds(data: ReportData) -> Section:
    about = "The same prompt with different examples as its shots. The spread is the best less the worst."
    drawn = (series for series in data.all_series if series.variant.seed is not None)
    alike = grouped(drawn, lambda one: (one.name, replace(one.variant, seed=None)))
    return Section("seeds", "Seeds", about, _parts(data, "seed", alike.values()))


def _over_settings(data: ReportData) -> Iterator[_Sweep]:
    """A second translator gives a model a second row, which shares the in-language run of the first."""
    identities = {model.name: identity(model.runs[0]) for model in data.models}
    for task in data.tasks:
        for translated in data.series(task, TRANSLATE_TEST):
            wanted = identities[translated.name], replace(translated.variant, setting=IN_LANGUAGE), translated.method
            alike = [one for one in data.series(task) if (identities[one.name], one.variant, one.method) == wanted]
            original = min(alike, key=lambda one: one.name != translated.name, default=None)
            if original and set(original.languages) & set(translated.languages):
                yield original, translated
        printed = {series.name: series for series in data.paper(task, IN_LANGUAGE) if series.is_primary}
        yield from ((printed[series.name], series) for series in data.paper(task, TRANSLATE_TEST))


def _over_shots(data: ReportData) -> Iterator[_Sweep]:
    """Each sweep has its fewest shots first."""
    for alike in grouped(data.all_series, lambda one: (one.name, one.task, one.setting, one.variant.prompt)).values():
        # No seed draws 0 shots, so that series belongs to the sweep of every seed.
        zero_shot = [series for series in alike if not series.variant.shots]
        for drawn in grouped((one for one in alike if one.variant.shots), lambda one: one.variant.seed).values():
            yield sorted([*zero_shot, *drawn], key=lambda series: series.variant.shots)


def _parts(data: ReportData, over: _Over, found: Iterable[_Sweep]) -> list[Part]:
    """For each task, a table and a chart of the means, and a heat map of the gain or the spread in each language."""
    parts: list[Part] = []
    by_language: list[Part] = []
    for task, sweeps in grouped((sweep for sweep in found if sweep[1:]), lambda sweep: sweep[0].task).items():
        ours = [own for sweep in sweeps if (own := [series for series in sweep if isinstance(series, RunSeries)])]
        for languages in shared_sets(ours) if ours else ():
            whole = [sweep for sweep in ours if _covers(sweep, languages)]
            names = _step_names(whole, over)
            table = _table(sweeps, over, names, languages)
            rows = chart_rows(table.part(slice(len(whole))), names.values())  # without the paper's, which come last
            subtitle = f"{mean_name(languages)}, with 95% intervals"
            axis, chance = data.metric(task), whole[0][0].chance(languages)
            parts += table, DotChart(title=task, subtitle=subtitle, axis=axis, rows=rows, chance=chance, intervals=True)
        if len(codes := languages_of(sweep[-1] for sweep in ours)) > 1:
            by_language.append(_heat_map(sweeps if over == "setting" else ours, over, codes))
    title = f"The {'gain' if over in _GAINS_FROM else 'spread'} in each language"
    return [*charts_first(parts), *fold(title, by_language)]


def _covers(sweep: _Sweep, languages: Languages) -> bool:
    return all(series.covers(languages) for series in sweep)


def _step_names(sweeps: Sequence[Sequence[RunSeries]], over: _Over) -> dict[Any, str]:
    """The heading of each value that the field has."""
    steps = grouped((series for sweep in sweeps for series in sweep), lambda series: getattr(series.variant, over))
    if over == "shots":
        return {n: shots_text(n, [used for series in steps[n] for used in series.shots_used]) for n in sorted(steps)}
    return {step: f"seed {step}" if over == "seed" else step for step in steps}


def _table(sweeps: Sequence[_Sweep], over: _Over, names: dict[Any, str], languages: Languages) -> Table:
    """It has a sweep of the paper's only if the runs have all of its steps."""
    rows = []
    for sweep in sweeps:
        means = {getattr(series.variant, over): series.mean(languages) for series in sweep}
        if _covers(sweep, languages) and means.keys() <= names.keys():
            summaries = [_gain(sweep, languages)] if over in _GAINS_FROM else _spread(sweep, over, languages).values()
            rows.append(_row(sweep, over, [*map(means.get, names), *summaries], not_ranked_note(sweep, languages)))
    last = [Column("gain")] if over in _GAINS_FROM else [Column(name, f"over a row's {over}s") for name in _OF_A_SPREAD]
    return Table(
        title=f"{sweeps[0][0].task}: {mean_name(languages)}",
        columns=[*map(Column, names.values()), *last],
        rows=rows,
        note=_OF_THE_PAPER if over == "setting" and any(row.published for row in rows) else "",
        size="small" if len(names) + len(last) == 3 else "full",
    )


def _heat_map(sweeps: Sequence[_Sweep], over: _Over, codes: Sequence[str]) -> Table:
    def cell(sweep: _Sweep, code: str) -> Value:
        if over in _GAINS_FROM:
            return (gain := _gain(sweep, (code,))) and gain.shaded(_DEEPEST_GAIN)
        spread = _spread(sweep, over, (code,))["spread"]
        return spread.shaded(-_DEEPEST_SPREAD) if isinstance(spread, Number) else None

    rows = (_row(sweep, over, [cell(sweep, code) for code in codes]) for sweep in sweeps)
    title = f"gain from {_GAINS_FROM[over]}" if over in _GAINS_FROM else f"spread over {over}s"
    return language_table(f"{sweeps[0][0].task}: {title}", codes, [row for row in rows if any(row.values)])


def _row(sweep: _Sweep, over: _Over, values: Iterable[Value], doubt: str = "") -> Row:
    last = sweep[-1]
    tables = tables_text(series.row.table for series in sweep if isinstance(series, PaperSeries))
    setting = "" if over == "setting" or last.setting == IN_LANGUAGE else last.setting
    # A prompt that asks for reasoning is generated where the others are scored.
    methods = ", ".join(dict.fromkeys(series.method for series in sweep))
    return model_row(last, values, tables, setting, setup_text(last, without=[over, "method", "table"]), methods, doubt)


def _gain(sweep: _Sweep, languages: Languages) -> Number | None:
    return difference(sweep[-1], sweep[0], languages)


def _spread(sweep: _Sweep, over: _Over, languages: Languages) -> dict[str, Value]:
    """The values by the names in `_OF_A_SPREAD`. Scores on different items have no spread, and none is the best."""
    means = {getattr(series.variant, over): mean for series in sweep if (mean := series.mean(languages))}
    scores, marks = [mean.value for mean in means.values() if mean.value is not None], inherited_marks(means.values())
    values: list[Value]
    if len(scores) < len(sweep):
        values = [None, *[Number(None, marks=marks) if marks else None] * 3]
    elif not all(on_same_items(sweep[0], series, languages) for series in sweep[1:]):
        values = [None, *[Number(None, marks=marks | {Mark.UNPAIRED})] * 3]
    else:
        best = min(means, key=lambda step: rank(means[step]))
        figures = (Number(one, marks=marks) for one in (fmean(scores), max(scores) - min(scores), stdev(scores)))
        values = [f"seed {best}" if over == "seed" else best, *figures]
    return dict(zip(_OF_A_SPREAD, values, strict=True))
