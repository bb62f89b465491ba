"""Errors that a data set's makers have looked at and accepted, as the studio's export lists them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from jawabu.checks.findings import Finding
from jawabu.curation.audit.finding_files import WAIVERS, Place
from jawabu.data.tables import read_table
from jawabu.text.languages import resolve_code

_COLUMNS = ("language", "split", "id", "check", "reason")


def with_waivers(findings: Sequence[Finding], place: Place) -> Iterator[Finding]:
    """The waived rows of an error become a warning that gives the reason."""
    reasons = _reasons(place) if findings and (place.folder / WAIVERS).is_file() else {}
    for finding in findings:
        rows: dict[str, dict[int, str]] = {}
        for row, id in zip(finding.rows, finding.ids, strict=True):
            rows.setdefault(reasons.get((id, finding.check), ""), {})[row] = id
        if finding.severity != "error" or not any(rows):
            yield finding
            continue
        for reason, own in rows.items():
            excerpts = tuple(excerpt for excerpt in finding.excerpts if excerpt.row in own)
            part = replace(finding, rows=tuple(own), ids=tuple(own.values()), excerpts=excerpts)
            yield replace(part, severity="warning", message=f"{part.message} Waived: {reason}") if reason else part


def _reasons(place: Place) -> dict[tuple[str, str], str]:
    table = read_table(place.folder / WAIVERS, _COLUMNS)
    columns = [table.require(name, remedy=f"The columns are: {', '.join(_COLUMNS)}.") for name in _COLUMNS]
    rows = ([row.text(column).strip() for column in columns] for row in table.rows)
    return {
        (id, check): reason
        for language, split, id, check, reason in rows
        if (resolve_code(language), split.lower()) == (place.language, place.split)
    }
