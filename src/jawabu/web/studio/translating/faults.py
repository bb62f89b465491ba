"""The audit's checks on a page, with each finding at the text that it concerns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.utils.translation import gettext_lazy as _

from jawabu.checks.api import check_items, check_translation
from jawabu.checks.files import identity
from jawabu.checks.findings import Finding
from jawabu.checks.orthography import Orthography
from jawabu.core.hashing import digest
from jawabu.reporting.grouping import grouped
from jawabu.web.studio.translating.models import Original, Target, Translation
from jawabu.web.studio.translating.pages import PageItem, Texts, page_items
from jawabu.web.studio.translating.source_texts import SourceText

# The checks speak English, so each finding gets a heading in the user's language.
_TITLES = {
    "empty": _("Empty text"),
    "confusable": _("Look-alike letter"),
    "foreign-letter": _("Look-alike letter"),
    "broken-encoding": _("Broken characters"),
    "lost-letters": _("Broken characters"),
    "duplicate-choices": _("Duplicate choices"),
    "duplicate-item": _("Duplicate item"),
    "conflicting-labels": _("Duplicate item"),
    "leaked-item": _("Duplicate item"),
    "date-mangled": _("Damaged by a spreadsheet"),
    "spreadsheet-error": _("Damaged by a spreadsheet"),
    "same-sentences": _("The hypothesis repeats the premise"),
    "number-changed": _("Changed number"),
    "choices-changed": _("Changed number"),
    "number-differs": _("Missing or added number"),
    "number-separator": _("Separator in a number"),
    "choices-reordered": _("Choices in another order"),
    "choices-moved": _("Choices in another order"),
    **dict.fromkeys(("shifted", "scrambled", "wrong-item", "doubtful-item"), _("Another item's text")),
    "label-changed": _("Changed answer"),
    "untranslated": _("Untranslated text"),
    "partly-untranslated": _("Untranslated text"),
    "cut-off": _("Too short"),
    "too-short": _("Too short"),
}
_MARKED_NUMERAL = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+)+")
_NUMERALS = {
    "eng": re.compile(r"(?P<whole>\d{1,3}(?:,\d{3})+|\d+)(?:\.(?P<decimals>\d+))?"),
    "fra": re.compile(r"(?P<whole>\d+),(?P<decimals>\d{1,2})"),  # 2,125 may be an English number, left as it was
}


@dataclass(frozen=True)
class Fault:
    check: str
    severity: str
    message: str
    key: str = ""
    """The text at fault, or nothing for the whole page."""
    waived: str = ""
    """The reason for which it was waived, if it was."""

    @property
    def name(self) -> str:
        """Give the name of the form's field that waives the fault."""
        return f"waive:{self.check}:{self.key}"

    @property
    def title(self) -> str:
        return str(_TITLES.get(self.check, self.check))

    @property
    def tone(self) -> str:
        return "info" if self.waived else self.severity

    @property
    def blocks(self) -> bool:
        return self.severity == "error" and not self.waived

    def __str__(self) -> str:
        return f"{self.title}: {self.message}"


def loaded(page: Original | Translation) -> list[Fault]:
    return [Fault(**fields) for fields in page.faults]


def dumped(faults: Iterable[Fault]) -> list[dict[str, Any]]:
    return [asdict(fault) for fault in faults]


def waivers(faults: Iterable[Fault]) -> dict[str, str]:
    return {fault.name: fault.waived for fault in faults if fault.waived}


def with_waivers(faults: Iterable[Fault], reasons: Mapping[str, str]) -> list[Fault]:
    return [replace(fault, waived=reasons.get(fault.name, "")) for fault in faults]


def stored_fields(faults: Sequence[Fault]) -> dict[str, Any]:
    """Give the fields in which a translation keeps its faults."""
    severity = max((2 if fault.blocks else 1 for fault in faults if not fault.waived), default=0)
    return {"faults": dumped(faults), "severity": severity}


def fingerprint(original: Original, texts: Texts) -> str:
    first = next(page_items(original, texts), None)
    return digest([original.part.task, identity(first.item)])[:16] if first else ""


def translation_faults(translation: Translation, texts: Texts, source: SourceText, target: Target) -> list[Fault]:
    return joined(
        [*text_faults(translation.original, texts, source, target), *_duplicates_in_language(translation, texts)]
    )


def text_faults(original: Original, texts: Texts, source: SourceText, target: Target) -> list[Fault]:
    """Give the faults that show on a page alone."""
    found = list(_compared(original, texts, source, target.writing))
    if source.language != original.language:  # an export is audited against the original
        first = SourceText(original.language, original.texts)
        seen = {fault.name for fault in found}
        found += [
            one for one in _compared(original, texts, first, target.writing) if one.blocks and one.name not in seen
        ]
    return joined([*found, *_separators(texts, source, target), *_duplicates_on_page(original, texts)])


def source_faults(originals: Sequence[Original]) -> tuple[list[list[Fault]], dict[str, list[str]]]:
    """Audit the pages of one task. Give the faults of each, and by split the notes on the whole file."""
    splits: dict[str, dict[int, tuple[int, PageItem]]] = {}
    for place, original in enumerate(originals):
        for page_item in page_items(original, original.texts):
            splits.setdefault(page_item.row["split"], {})[page_item.row["row"]] = place, page_item
    found: list[list[Fault]] = [[] for _original in originals]
    notes: dict[str, list[str]] = {split: [] for split in splits}
    checks = originals[0].part.task_kind.checks if originals else ()
    for split, rows in splits.items():
        for finding in check_items([rows[row][1].item for row in sorted(rows)], originals[0].language, checks):
            if not finding.rows:
                notes[split].append(finding.message)
            for place, page_item in map(rows.__getitem__, finding.rows):
                found[place].append(fault_of(finding, page_item))
    for place, fault in _leaks([placed for rows in splits.values() for placed in rows.values()]):
        found[place].append(fault)
    return [joined(faults) for faults in found], notes


def _leaks(placed: Sequence[tuple[int, PageItem]]) -> Iterator[tuple[int, Fault]]:
    """Give a fault for each item that stands in two splits, where it would be a model's shot and its question."""
    for group in grouped(placed, lambda one: identity(one[1].item)).values():
        rows = {page_item.row["split"]: page_item.row["row"] for _place, page_item in reversed(group)}
        for place, page_item in group:
            if others := [f"row {row} of {split}" for split, row in rows.items() if split != page_item.row["split"]]:
                message = f"It is also {' and '.join(others)}."
                yield place, Fault("leaked-item", "error", message, page_item.keys.get("hypothesis", ""))


def _compared(original: Original, texts: Texts, source: SourceText, writing: Orthography) -> Iterator[Fault]:
    for theirs, ours in zip(page_items(original, source.texts), page_items(original, texts), strict=True):
        for finding in check_translation(
            theirs.item, ours.item, source.language, writing, original.part.task_kind.checks
        ):
            yield fault_of(finding, ours)


def fault_of(finding: Finding, page_item: PageItem) -> Fault:
    key = page_item.keys.get(finding.field) or page_item.keys.get("hypothesis", "")
    return Fault(finding.check, finding.severity, finding.message, key)


def _separators(texts: Texts, source: SourceText, target: Target) -> Iterator[Fault]:
    """Give a fault for each numeral that keeps the source's separators, where this language reads them otherwise."""
    for key, theirs in source.texts.items():
        for numeral in dict.fromkeys(_MARKED_NUMERAL.findall(texts.get(key, ""))):
            parts = _NUMERALS[source.language].fullmatch(numeral)
            if parts and target.decimal and numeral in _MARKED_NUMERAL.findall(theirs):
                separator = target.thousands or ("" if target.decimal == "," else ",")
                own = target.decimal.join(filter(None, (parts["whole"].replace(",", separator), parts["decimals"])))
                if own != numeral:
                    yield Fault("number-separator", "warning", f"In {target.name}, {numeral} is written {own}.", key)


def _duplicates_on_page(original: Original, texts: Texts) -> Iterator[Fault]:
    seen: dict[tuple[str, ...], str] = {}
    for page_item in page_items(original, texts):
        key, same = page_item.keys.get("hypothesis", ""), identity(page_item.item)
        if all(same) and seen.setdefault(same, key) != key:
            yield Fault("duplicate-item", "error", f"It is the same as {seen[same].replace('-', ' ')}.", key)


def _duplicates_in_language(translation: Translation, texts: Texts) -> Iterator[Fault]:
    """Give a fault for each other page with the same translation, as when a text was pasted twice."""
    if mark := fingerprint(translation.original, texts):
        # Narrowed here and not by the database, which would rather walk the whole language than use this index.
        for other in Translation.objects.filter(fingerprint=mark).select_related("original__part"):
            alike = (other.project_id, other.language) == (translation.project_id, translation.language)
            if alike and other.pk != translation.pk and any(page_items(other.original, other.texts)):
                yield Fault("duplicate-item", "error", f"It is the same as the translation of {other.original}.")


def joined(faults: Iterable[Fault]) -> list[Fault]:
    """Merge the faults of one check and text, as a premise gets from each of its items, and put errors first."""
    groups = grouped(faults, lambda fault: fault.name).values()
    merged = (replace(same[0], message=" ".join(dict.fromkeys(one.message for one in same))) for same in groups)
    return sorted(merged, key=lambda fault: fault.severity)
