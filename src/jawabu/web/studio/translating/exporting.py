"""The approved items, as the Hub has IrokoBench: TASK/data/LANG/SPLIT.tsv, with the same rows in every language."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jawabu.checks.findings import Finding
from jawabu.core.errors import UsageError
from jawabu.core.progress import progress_shown
from jawabu.curation.audit import run_audit
from jawabu.data.tables.writing import write_table
from jawabu.reporting.grouping import grouped
from jawabu.tasks.base import TaskKind
from jawabu.tasks.loading import Loading
from jawabu.web.studio.cards import write_card
from jawabu.web.studio.models import Project
from jawabu.web.studio.translating import faults
from jawabu.web.studio.translating.card import card
from jawabu.web.studio.translating.models import Original, Target, Translation
from jawabu.web.studio.translating.pages import PageItem, page_items
from jawabu.web.studio.translating.selection import Selection, select
from jawabu.web.studio.translating.source_texts import main_source

_log = logging.getLogger("jawabu")
# These judge by a file's usual lengths and words, where the coordinator read the page beside its source.
_STATISTICAL = ("cut-off", "wrong-item", "shifted", "scrambled")
_BY_SETTINGS = ("confusable", "number-changed", "choices-changed")
_OF_DUPLICATES = ("duplicate-item", "conflicting-labels", "leaked-item")


@dataclass
class _AuditResult:
    """What has to change, so that an export has no error."""

    waivers: list[dict[str, str]] = field(default_factory=list)
    held_back: dict[int, str] = field(default_factory=dict)
    """By the id of the original, its name with the error that keeps it out of the export."""


def export(project: Project, out: Path) -> list[Path]:
    """Write each task's folder. A trial copy is audited first, so that the export has no error."""
    held_back: dict[int, str] = {}
    while True:
        selections = select(project, held_back)
        if not any(selection.is_translated for selection in selections):
            faulty = f" The audit finds errors in {', '.join(held_back.values())}." if held_back else ""
            raise UsageError(
                "no item is approved in all the languages of the export",
                f"Approve some translations, or leave a language out on the project's page Export.{faulty}",
            )
        tasks = grouped((one for one in selections if one.pages), lambda one: one.part.task)
        results = {task: _trial(project, task, own) for task, own in tasks.items()}
        if not any(result.held_back for result in results.values()):
            break
        for result in results.values():
            held_back |= result.held_back
    written: list[Path] = []
    for task, own in tasks.items():
        faulty_here = [name for name in held_back.values() if name.startswith(f"{task}/")]
        written += _write_task(project, out / task, own, results[task].waivers, faulty_here)
    if held_back:
        _log.warning(f"these approved pages are left out, since they fail the audit: {'; '.join(held_back.values())}.")
    if short := [_shortfall(one) for one in selections if one.size < one.part.size]:
        _log.warning(f"only sound items that are approved in every language are exported: {'; '.join(short)}.")
    return written


def _trial(project: Project, task: str, selections: list[Selection]) -> _AuditResult:
    with tempfile.TemporaryDirectory() as scratch, progress_shown(False):
        list(_write_task(project, Path(scratch, task), selections, [], []))
        return _audit(Path(scratch, task), selections)


def _shortfall(selection: Selection) -> str:
    last = min(selection.languages, key=selection.approved.__getitem__)
    cause = "faults in the source" if last == selection.part.language else f"{last} has the fewest"
    return f"{selection.part} has {selection.size:,} of {selection.part.size:,} ({cause})"


def _write_task(
    project: Project, folder: Path, selections: list[Selection], granted: list[dict[str, str]], held_back: list[str]
) -> Iterator[Path]:
    waivers = list(granted)
    for selection in selections:
        split = selection.part.split
        for language in selection.languages:
            rows = []
            for original, page in selection.texts(language):
                waived = [fault for fault in faults.loaded(page) if fault.waived]
                for page_item in page_items(original, page.texts):
                    if page_item.row["split"] == split:
                        rows.append(page_item)
                        place = {"language": language, "split": split, "id": page_item.row["id"]}
                        own = [fault for fault in waived if fault.key in ("", *page_item.keys.values())]
                        waivers += [place | {"check": fault.check, "reason": fault.waived} for fault in own]
            rows.sort(key=lambda page_item: page_item.row["row"])
            write_table(
                path := folder / "data" / language / f"{split}.tsv", table := _table(selection.part.task_kind, rows)
            )
            yield path
    if waivers:
        write_table(path := folder / "waivers.tsv", waivers)
        yield path
    write_card(path := folder / "README.md", project, card(project, selections, table[0], len(waivers), held_back))
    yield path


def _table(kind: TaskKind, items: list[PageItem]) -> list[dict[str, object]]:
    rows = [kind.row(page_item.item) for page_item in items]
    columns = max(map(list, rows), key=len)  # only some may have a passage
    if "answer_number" in columns:
        columns.append("equation_solution")
    return [
        {name: row.get(name, page_item.row.get("equation", "")) for name in columns} | {"id": page_item.item.id}
        for row, page_item in zip(rows, items, strict=True)
    ]


def _audit(folder: Path, selections: Sequence[Selection]) -> _AuditResult:
    """Audit the folder of one task. An error that the coordinator's approval answers is waived, and no other."""
    originals = {
        (row["split"], row["id"]): original
        for selection in selections
        for original in selection.pages.values()
        for row in original.rows
    }
    result = _AuditResult()
    findings = run_audit(folder, Loading(), selections[0].part.language, [], [], None)[0].findings
    for error in (finding for finding in findings if finding.severity == "error"):
        if not error.ids:
            _log.warning(f"{error.dataset}/{error.split} in {error.language} fails the audit. {error.message}")
        for name in error.ids:
            original = originals[error.split, name]
            if reason := _reason_to_waive(error, original):
                place = {"language": error.language, "split": error.split, "id": name}
                result.waivers.append(place | {"check": error.check, "reason": reason})
            else:
                result.held_back[original.pk] = f"{original} ({error.language}, {error.check})"
    return result


def _reason_to_waive(error: Finding, original: Original) -> str:
    if error.language == original.language:
        return ""
    page = Translation.objects.get(original=original, language=error.language)
    if error.check in _OF_DUPLICATES:  # which the coordinator waives on the later page alone
        same = Translation.objects.filter(project=page.project_id, language=page.language, fingerprint=page.fingerprint)
        waived = (fault.waived for one in same for fault in faults.loaded(one) if fault.check == "duplicate-item")
        return max(waived, default="")
    if error.check not in (*_STATISTICAL, *_BY_SETTINGS):
        return ""
    target = Target.objects.get(project=original.project_id, language=error.language)
    found = faults.text_faults(original, page.texts, main_source(page, target), target)
    if any(fault.check == error.check for fault in found):
        return ""
    if error.check in _STATISTICAL:  # nobody has read a page that was approved by its import
        return "The page was approved beside its source, and passes the checks by itself." if page.reviewer_id else ""
    if error.check == "confusable":
        return f"The project writes {target.name} with these letters: {target.letters}"
    return f"The project writes numbers in {target.name} as 1{target.thousands}000{target.decimal or '.'}5."
