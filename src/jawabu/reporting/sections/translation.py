"""In-language against translate-test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jawabu.reporting.charts import ChartRow, DotChart
from jawabu.reporting.document import Column, Part, Row, Section, Table, Value, fold
from jawabu.reporting.numbers import Number
from jawabu.reporting.sections.languages import language_columns, languages_of
from jawabu.reporting.study.differences import difference
from jawabu.reporting.study.entrants import Entrant, identity
from jawabu.reporting.study.series import IN_LANGUAGE, TRANSLATE_TEST, Languages, RunSeries, Series, shared_sets
from jawabu.reporting.study.study import Study, mean_name
from jawabu.reporting.study.wording import how

_INTRODUCTION = (
    "In translate-test a machine translates each item into English before the model sees it. The gain is the "
    "translate-test score less the in-language score."
)
_DEEPEST_GAIN = 30


@dataclass(frozen=True)
class _Pair:
    name: str
    original: Series
    translated: Series

    def gain(self, languages: Languages) -> Number | None:
        return difference(self.translated, self.original, languages)


def translation(study: Study) -> Section:
    charts: list[Part] = []
    tables: list[Part] = []
    details: list[Part] = []
    for task in study.tasks:
        ours = [
            (entrant, original, series)
            for entrant, series in study.all_series(task, TRANSLATE_TEST)
            if (original := _original(study, entrant, series)) and set(original.languages) & set(series.languages)
        ]
        if not ours:
            continue
        pairs = [_Pair(entrant.name, original, series) for entrant, original, series in ours]
        for entrant, original, series in ours:
            if series is entrant.headline(task, TRANSLATE_TEST):
                charts.append(_chart(study, entrant.name, original, series))
        sets = shared_sets([(original, series) for _, original, series in ours])
        everyone = [*pairs, *_published(study, task)]
        tables += (_summary(task, everyone, languages) for languages in sets)
        details.append(_by_language(task, everyone, languages_of(pair.translated for pair in pairs)))
    parts = [*charts, *tables, *fold("The gain in each language", details)]
    return Section("translate-test", "Translate-test", _INTRODUCTION, parts)


def _original(study: Study, entrant: Entrant[RunSeries], translated: RunSeries) -> RunSeries | None:
    """A second translator makes a second entrant, which shares the in-language run of the first."""
    wanted = vars(translated.variant) | {"setting": IN_LANGUAGE}
    same_model = [other for other in study.entrants if identity(other.runs[0]) == identity(entrant.runs[0])]
    candidates = (series for other in (entrant, *same_model) for series in other.series)
    return next((one for one in candidates if vars(one.variant) == wanted and one.method == translated.method), None)


def _published(study: Study, task: str) -> Iterator[_Pair]:
    for entrant in study.published:
        original, translated = entrant.headline(task, IN_LANGUAGE), entrant.headline(task, TRANSLATE_TEST)
        if original and translated:
            yield _Pair(entrant.name, original, translated)


def _chart(study: Study, name: str, original: RunSeries, translated: RunSeries) -> DotChart:
    codes = tuple(code for code in translated.languages if code in original.languages)
    sides = {IN_LANGUAGE: original, TRANSLATE_TEST: translated}
    rows = [
        ChartRow(code, {side: mean for side, one in sides.items() if (mean := one.mean((code,)))}) for code in codes
    ]
    task = original.variant.task
    return DotChart(title=task, subtitle=name, axis=study.metric(task), rows=rows, chance=original.chance(codes))


def _summary(task: str, pairs: Sequence[_Pair], languages: Languages) -> Table:
    rows = [
        Row(
            pair.name,
            [pair.original.mean(languages), pair.translated.mean(languages), gain],
            how(pair.translated),
            pair.translated.published,
        )
        for pair in pairs
        if (gain := pair.gain(languages))
    ]
    return Table(
        title=f"{task}: {mean_name(languages)}",
        corner="Model",
        columns=[Column(IN_LANGUAGE), Column(TRANSLATE_TEST), Column("gain")],
        rows=rows,
        note="The paper's translator is NLLB-200 (3.3B)." if any(row.published for row in rows) else "",
        size="small",
    )


def _by_language(task: str, pairs: Sequence[_Pair], codes: Sequence[str]) -> Table:
    rows = []
    for pair in pairs:
        gains: list[Value] = [gain and gain.shaded(_DEEPEST_GAIN) for gain in (pair.gain((code,)) for code in codes)]
        if any(gains):
            rows.append(Row(pair.name, gains, how(pair.translated), pair.translated.published))
    return Table(
        title=f"{task}: gain from translate-test",
        corner="Model",
        columns=language_columns(codes),
        rows=rows,
        intervals=False,
    )
