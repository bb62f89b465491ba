"""The difference between two means, with the interval that `jawabu compare` gives."""

from dataclasses import replace

from jawabu.metrics.paired import paired_test
from jawabu.reporting.numbers import Number, subtract
from jawabu.reporting.study.series import Languages, RunSeries, Series

_ENOUGH_SHARED = 0.9


def difference(
    first: Series, second: Series, languages: Languages, second_languages: Languages | None = None
) -> Number | None:
    """The first less the second. Either side may be one language, against which each of the other's is set.

    There is no interval where the two sides are not scores on much the same items.
    """
    others = second_languages or languages
    one, other = first.mean(languages), second.mean(others)
    if one is None or other is None:
        return None
    gap = subtract(one, other)
    if gap.value is None or not (isinstance(first, RunSeries) and isinstance(second, RunSeries)):
        return gap
    differences = []
    for index in range(max(len(languages), len(others))):
        ours = first.item_scores(languages[index % len(languages)])
        theirs = second.item_scores(others[index % len(others)])
        differences.append({key: score - theirs[key] for key, score in ours.items() if key in theirs})
        if len(differences[-1]) < _ENOUGH_SHARED * max(len(ours), len(theirs)):
            return gap
    paired, _ = paired_test(differences)
    shift = gap.value - paired.value  # not 0 only where a few items lack their partner
    return replace(gap, low=paired.low + shift, high=paired.high + shift, n=sum(map(len, differences)))
