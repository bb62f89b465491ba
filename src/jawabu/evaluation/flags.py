"""The audit's quick checks, on the items that a run is about to score."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jawabu.checks.api import check_items
from jawabu.checks.findings import CHECKS
from jawabu.checks.parallel import check_parallel, lined_up
from jawabu.checks.waivers import WAIVERS, with_waivers
from jawabu.checks.workers import results_of
from jawabu.core.errors import JawabuError, StorageError, UsageError
from jawabu.core.files import atomic_text, home
from jawabu.core.hashing import digest, file_digest
from jawabu.core.version import __version__
from jawabu.data.items import Dataset, Item, RetrievalItem
from jawabu.data.layout import UNNAMED
from jawabu.data.sources import Source
from jawabu.evaluation.records import Flags, Result
from jawabu.evaluation.settings import PIVOT, Settings
from jawabu.text.languages import resolve_code

_REASONS_GIVEN = 3

_Errors = dict[int, list[str]]
"""By row, the checks that it fails."""


class Checked(NamedTuple):
    dataset: Dataset
    items: tuple[Item, ...]
    """Those to score."""
    flags: Flags
    notices: tuple[str, ...]


class _Job(NamedTuple):
    dataset: Dataset
    items: Sequence[Item]
    english: Sequence[Item]
    language: str

    def key(self) -> str:
        waivers = _folder_of(self.dataset) / WAIVERS
        place = self.language, self.dataset.language, self.dataset.split, waivers.is_file() and file_digest(waivers)
        return digest([__version__, place, repr((self.dataset.items, self.items, self.english))])

    def errors(self) -> _Errors:
        dataset, rows = self.dataset, {item.row for item in self.items}
        found = check_items(self.items, self.language)
        if self.english:
            found += check_parallel(lined_up(self.english, dataset.items, rows), PIVOT, self.language, rows)
        errors: dict[int, set[str]] = {}
        for finding in with_waivers(found, _folder_of(dataset), dataset.language, dataset.split):
            if finding.severity == "error":
                for row in rows if finding.spoils_file else rows.intersection(finding.rows):
                    errors.setdefault(row, set()).add(finding.check)
        return {row: sorted(names) for row, names in errors.items()}


def checked(
    source: Source,
    datasets: Sequence[Dataset],
    chosen: Sequence[tuple[Item, ...]],
    settings: Settings,
    *,
    in_english: bool = False,
) -> list[Checked]:
    """`chosen` has the scored items of each data set. With --exclude-flagged, one with no sound item is left out."""
    english = _english(source, datasets, settings.split)
    jobs = [
        _Job(dataset, items, english if dataset.language != PIVOT else (), PIVOT if in_english else dataset.language)
        for dataset, items in zip(datasets, chosen, strict=True)
    ]
    errors = _remembered_errors(jobs) if settings.cache else _errors_of(jobs)
    lost = [one.language for one, items, own in zip(datasets, chosen, errors, strict=True) if len(own) == len(items)]
    if not settings.exclude_flagged:
        lost = []
    elif lost and len(lost) == len(datasets):
        reasons = reasons_of(_flags(errors[0], excluded=False))
        raise UsageError(f"--exclude-flagged leaves no row of {source.task}: {reasons}", "See: jawabu audit")
    notices = (f"{source.task}: every row has an error in {', '.join(lost)}, which is left out.",) * bool(lost)
    return [
        Checked(
            dataset,
            tuple(item for item in items if not (settings.exclude_flagged and item.row in own)),
            _flags(own, excluded=settings.exclude_flagged),
            notices,
        )
        for dataset, items, own in zip(datasets, chosen, errors, strict=True)
        if dataset.language not in lost
    ]


def _english(source: Source, datasets: Sequence[Dataset], split: str) -> Sequence[Item]:
    """What the others translate. A run does not fail for the lack of it."""
    if not datasets or isinstance(datasets[0].items[0], RetrievalItem):
        return ()
    for dataset in datasets:
        if dataset.language == PIVOT:
            return dataset.items
    with suppress(JawabuError):
        if PIVOT in (source.languages(split) or ()):
            return source.load(PIVOT, split).items
    return ()


def _errors_of(jobs: Sequence[_Job]) -> list[_Errors]:
    with results_of([job.errors for job in jobs], sum(len(job.items) for job in jobs)) as results:
        return list(results)


def _remembered_errors(jobs: Sequence[_Job]) -> list[_Errors]:
    """Many models are run on the same data. The checks can be made again, so a file that fails is no error."""
    paths = [home() / "checks" / f"{job.key()}.json" for job in jobs]
    known: dict[Path, _Errors] = {}
    for path in paths:
        with suppress(OSError, ValueError):
            known[path] = dict(json.loads(path.read_bytes()))
    new = {path: job for path, job in zip(paths, jobs, strict=True) if path not in known}
    for path, errors in zip(new, _errors_of(list(new.values())), strict=True):
        known[path] = errors
        with suppress(StorageError), atomic_text(path) as file:
            json.dump(list(errors.items()), file)
    return [known[path] for path in paths]


def _folder_of(dataset: Dataset) -> Path:
    """The data set's own, above any LANG/ or data/LANG/."""
    folder = dataset.path.absolute().parent
    if resolve_code(folder.name or UNNAMED) != dataset.language:
        return folder
    return folder.parent.parent if folder.parent.name.lower() == "data" else folder.parent


def _flags(errors: _Errors, *, excluded: bool) -> Flags:
    checks = Counter(name for names in errors.values() for name in names)
    return Flags(rows=len(errors), checks=dict(checks.most_common()), excluded=excluded)


def reasons_of(flags: Flags) -> str:
    """The commonest in words, and the next by name."""
    first, *others = flags.checks
    summary = CHECKS[first].summary.removesuffix(".")
    rest = ", ".join(f"{name} {flags.checks[name]:,}" for name in others[: _REASONS_GIVEN - 1])
    return f"{first} {flags.checks[first]:,} ({summary[0].lower()}{summary[1:]}){f', {rest}' * bool(rest)}"


def flag_warnings(results: Sequence[Result]) -> list[str]:
    """Of one task: a line for each marked language, and one that counts the rest."""
    flagged = {(result.language, result.flags.rows): result for result in results if result.flags.rows}.values()
    lines = [
        f"‡ {one.language}: the data has errors in {one.flags.rows:,} of {one.asked:,} scored rows: "
        f"{reasons_of(one.flags)}."
        for one in flagged
        if one.faulty
    ]
    if counts := ", ".join(f"{one.language} {one.flags.rows:,}" for one in flagged if not one.faulty):
        fate = "left out" if results[0].flags.excluded else "scored like the others"
        lines.append(f"rows with errors in the data are {fate}: {counts}.")
    if lines and not results[0].flags.excluded:
        lines[-1] += " jawabu audit lists them, and --exclude-flagged leaves them out."
    return lines
