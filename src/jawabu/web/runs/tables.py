"""Runs and comparisons as the rows of a page."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _

from jawabu.evaluation.comparison import Comparison, Difference
from jawabu.evaluation.records import Average, Result, Variant
from jawabu.evaluation.run import Run
from jawabu.metrics.intervals import Estimate, rounded
from jawabu.reporting.grouping import grouped
from jawabu.reporting.labels import details_in_run, language_label, variant_details
from jawabu.reporting.partial_runs import partial_reasons, subset_option

Row = dict[str, Any]

_HEADLINES = 3
_NAMED_LANGUAGES = 4
_MOST_METRICS = 3  # the report has those of a task with more


def summary(run: Run) -> Row:
    """Give a run's row in the list. A score is a variant's average, or its result where it has one language."""
    averages = {average.variant: average for average in run.averages if len(average.languages) > 1}
    firsts = {result.variant: result for result in reversed(run.results)}
    variants = list(dict.fromkeys(result.variant for result in run.results))
    languages = list(dict.fromkeys(result.language for result in run.results))
    scores = []
    for row in (averages.get(variant) or firsts[variant] for variant in variants[:_HEADLINES]):
        scored = row.languages if isinstance(row, Average) else (row.language,)
        scores.append(
            _score(row, _title(row.variant, run))
            | {"without": ", ".join(code for code in languages if code not in scored)}
        )
    return {
        "model": run.model.get("name", ""),
        "date": run.created[:10],
        "incomplete": run.incomplete,
        "faulty": any(result.faulty for result in run.results),
        "shortfalls": "; ".join(partial_reasons((result, subset_option(run, result)) for result in run.results)),
        "languages": ", ".join(languages[:_NAMED_LANGUAGES]),
        "more_languages": max(0, len(languages) - _NAMED_LANGUAGES),
        "scores": scores,
        "more_scores": len(variants) - len(scores),
    }


def results(run: Run) -> Iterator[Row]:
    rows: list[Result | Average] = [*run.results, *(one for one in run.averages if len(one.languages) > 1)]
    for variant, own in grouped(rows, lambda row: row.variant).items():
        title = _title(variant, run)
        names = list(dict.fromkeys(name for row in own for name in row.metrics))
        others = names[1:] if len(names) <= _MOST_METRICS else []
        sound = [_("Sound rows")] if any(isinstance(row, Result) and row.sound for row in own) else []
        for row in own:
            further = [_on_sound_rows(row)] if sound else []
            further += [row.metrics.get(name) for name in others]
            yield _score(row, title) | {"headings": [*sound, *others], "further": list(map(_estimate, further))}


def differences(comparison: Comparison) -> Iterator[Row]:
    variants = {variant for row in comparison.comparisons for variant in (row.variant, row.against)}
    rows = [*comparison.comparisons, *(one for one in comparison.averages if len(one.languages) > 1)]
    for (old, new), own in grouped(rows, lambda row: (row.against, row.variant)).items():
        cells = [row for row in own if len(row.languages) == 1]
        before, after = (_side_title(variant, variants, cells, side) for side, variant in enumerate((old, new)))
        for row in own:
            change, is_average = row.difference, len(row.languages) > 1
            yield {
                "group": f"{after if before == after else f'{before} → {after}'} · {row.metric}",
                "label": _mean_of(row.languages) if is_average else language_label(row.language),
                "is_average": is_average,
                "n": str(row.n),
                "first": str(rounded(row.first)),
                "second": str(rounded(row.second)),
                "change": f"{rounded(change.value):+}",
                "interval": f"[{rounded(change.low):+}, {rounded(change.high):+}]",
                "p": "<0.001" if row.p_adjusted < 0.001 else f"{row.p_adjusted:.3f}",
                "better": row.significant and row.favours_second,
                "worse": row.significant and not row.favours_second,
                "incomplete": row.incomplete,
                "faulty": row.faulty,
            }


def shared_metrics(first: Run, second: Run) -> list[str]:
    theirs = {(result.task, name) for result in second.results for name in result.metrics}
    return list(dict.fromkeys(name for one in first.results for name in one.metrics if (one.task, name) in theirs))


def _score(row: Result | Average, title: str) -> Row:
    return _estimate(row.score) | {
        "group": " · ".join([title, *list(row.metrics)[:1]]),
        "label": _mean_of(row.languages) if isinstance(row, Average) else language_label(row.language),
        "is_average": isinstance(row, Average),
        "n": str(row.n),
        "at_chance": row.at_chance,
        "incomplete": row.incomplete,
        "faulty": row.faulty,
        "averaged": ", ".join(row.languages) if isinstance(row, Average) else "",
    }


def _estimate(score: Estimate | None) -> Row:
    return {
        "value": str(rounded(score.value)) if score else "",
        "interval": f"[{rounded(score.low)}, {rounded(score.high)}]" if score else "",
    }


def _on_sound_rows(row: Result | Average) -> Estimate | None:
    return next(iter(row.sound.metrics.values()), None) if isinstance(row, Result) and row.sound else None


def _title(variant: Variant, run: Run) -> str:
    return ", ".join([variant.task, *details_in_run(variant, run.results)])


def _side_title(variant: Variant, among: Collection[Variant], rows: Sequence[Difference], side: int) -> str:
    return ", ".join([variant.task, *variant_details(variant, among, [row.shots_used[side] for row in rows])])


def _mean_of(languages: Collection[str]) -> str:
    return _("Mean of %(count)d languages") % {"count": len(languages)}
