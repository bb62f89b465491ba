"""Means over languages, by the paper's rule."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from statistics import fmean
from typing import Any

from jawabu.core.hashing import digest
from jawabu.data.layout import UNNAMED
from jawabu.evaluation.records import CELL_KEYS, Average, Cell, ItemRecord, Result, Variant
from jawabu.evaluation.scoring import signature
from jawabu.evaluation.selection import REFERENCE_LANGUAGES
from jawabu.metrics.metric import ByItem
from jawabu.text.languages import african_codes

AFRICAN_AVERAGE = "African average"
_NAMED_LANGUAGES = 3

StatisticsTable = dict[Cell, dict[str, dict[str, Any]]]
"""By cell, the name of a metric's statistics, and item key."""


def statistics_table(records: Iterable[ItemRecord]) -> StatisticsTable:
    table: StatisticsTable = {}
    for cell, own in groupby(records, attrgetter(*CELL_KEYS)):
        metrics = table.setdefault(Cell(**dict(zip(CELL_KEYS, cell, strict=True))), {})
        for record in own:
            for name, statistics in record.all_statistics.items():
                metrics.setdefault(name, {})[record.key] = statistics
    return table


def averaged_languages(cells: Mapping[str, Result]) -> tuple[str, ...]:
    """Choose the languages of a mean: the benchmark's, or IrokoBench's 16, or all but English and French."""
    if any(result.in_average is not None for result in cells.values()):
        return tuple(sorted(code for code, result in cells.items() if result.in_average))
    if set(african_codes()) <= set(cells):
        return african_codes()
    return tuple(sorted(set(cells) - {*REFERENCE_LANGUAGES, UNNAMED}))


def as_clusters(languages: Sequence[ByItem], *, parallel: bool) -> Sequence[ByItem]:
    """Key the items for resampling, so that only translations of each other are drawn together."""
    if parallel:
        return languages
    return [{f"{place}/{key}": value for key, value in own.items()} for place, own in enumerate(languages)]


def average_name(codes: Sequence[str]) -> str:
    if tuple(codes) == african_codes():
        return AFRICAN_AVERAGE
    if len(codes) == 1:
        return f"{codes[0]} alone"
    return f"Mean of {', '.join(codes)}" if len(codes) <= _NAMED_LANGUAGES else f"Mean of {len(codes)} languages"


def averages(results: Sequence[Result], scores: StatisticsTable) -> list[Average]:
    by_variant: defaultdict[Variant, dict[str, Result]] = defaultdict(dict)
    for result in results:
        by_variant[result.variant][result.language] = result
    return [mean for cells in by_variant.values() if (mean := average(cells, averaged_languages(cells), scores))]


def average(cells: Mapping[str, Result], languages: Sequence[str], scores: StatisticsTable) -> Average | None:
    """Average one variant's results over languages. A language whose items all failed is left out."""
    parts = [cells[code] for code in languages if cells[code].n]
    if not parts:
        return None
    codes = tuple(part.language for part in parts)
    conditions = {}
    for name in dict.fromkeys(name for part in parts for name in part.conditions):
        values = [part.conditions.get(name, "") for part in parts]
        conditions[name] = values[0] if len(set(values)) == 1 else digest(values)[:8]
    shared = [parts[0].metric(name) for name in parts[0].metrics if all(name in part.metrics for part in parts)]
    parallel = all(part.parallel for part in parts)
    estimates = {
        metric.name: metric.estimate(
            as_clusters([scores[part.cell][metric.statistics_name] for part in parts], parallel=parallel)
        )
        if parts[1:]
        else parts[0].metrics[metric.name]
        for metric in shared
    }
    chances = [part.chance for part in parts if part.chance is not None]
    return Average(
        **vars(parts[0].variant),
        name=average_name(codes),
        languages=codes,
        n=sum(part.n for part in parts),
        signature=signature(conditions | {"language": "+".join(codes)}),
        metrics=estimates,
        incomplete=any(cells[code].incomplete for code in languages),
        chance=round(fmean(chances), 6) if chances else None,
        faulty=any(part.faulty for part in parts),
    )
