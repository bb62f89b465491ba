"""Runs the checks of a translated file against its source."""

from collections.abc import Sequence

from jawabu.checks import rows, translations
from jawabu.checks.api import check_pair
from jawabu.checks.findings import Finding, merged
from jawabu.checks.pairs import Habits, Pair
from jawabu.checks.rows import Parallel
from jawabu.checks.writing import Writing
from jawabu.data.items import Item

_ROW_CHECKS = (
    rows.misaligned,
    rows.shifted,
    rows.scrambled,
    rows.wrong_item,
    rows.doubtful_item,
    rows.missing_rows,
    rows.extra_rows,
    rows.row_order,
)


def lined_up(sources: Sequence[Item], targets: Sequence[Item]) -> Parallel:
    from jawabu.checks.alignment.pieces import line_up  # SciPy is slow to import

    return Parallel(sources, targets, line_up(sources, targets))


def check_parallel(parallel: Parallel, source_language: Writing | str, language: Writing | str) -> list[Finding]:
    """Only what needs the source. A row that holds the wrong text is not compared further."""
    found = [finding for check in _ROW_CHECKS for finding in check(parallel)]
    if parallel.is_misaligned:
        return found
    languages = Writing.of(source_language), Writing.of(language)
    habits = Habits.of(parallel.pairs, *languages)
    doubtful = {row for misfit in parallel.misfits("doubtful") for row in misfit.rows}
    compared: list[Finding] = []
    for row, slot in parallel.slots.items():
        if row in parallel.lineup.pairs or row in doubtful:
            source, target = parallel.sources[slot], parallel.targets[row]
            order = translations.plain_order(source, target) or parallel.lineup.choice_orders.get(row, ())
            compared += check_pair(
                Pair(source, target, *languages, habits, order, parallel.lineup.doubtful_orders.get(row, ()))
            )
    return merged([*found, *compared])
