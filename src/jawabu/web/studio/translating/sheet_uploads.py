"""Reads and hands in the pages of a filled spreadsheet. Only the texts that were edited in it change."""

import codecs
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from jawabu.checks.item_text import tidy, words
from jawabu.core.errors import DataError
from jawabu.data.tables import Row, read_table
from jawabu.data.tables.cells import CellError, cell_text, cell_whole_number
from jawabu.web.studio.errors import RefusedError
from jawabu.web.studio.files import check_lines
from jawabu.web.studio.limits import MAX_SHEET_PAGES, MAX_TRANSLATION_CHARACTERS
from jawabu.web.studio.models import Event, State
from jawabu.web.studio.transactions import write_transaction
from jawabu.web.studio.translating import actions
from jawabu.web.studio.translating.models import Target, Translation
from jawabu.web.studio.translating.pages import Texts, stored_text
from jawabu.web.studio.translating.queues import translations
from jawabu.web.studio.translating.sheets import UNICODE_MARK
from jawabu.web.studio.translating.source_texts import Sources, first_draft, sources_of
from jawabu.web.studio.workflows import Access

_REQUIRED, _OPTIONAL = ("id", "translation", "version"), ("source", "no change", "file")
_REMEDY = "Upload the file that you downloaded here, with its columns as they were."
_UNICODE_STARTS = (b"PK\x03\x04", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Sheet(NamedTuple):
    pages: dict[int, list[tuple[str, Row]]]
    """For each translation, its rows with their keys."""
    strays: list[Row]


class Remark(NamedTuple):
    place: str
    message: str
    pk: int | None = None


@dataclass
class Report:
    handed_in: int = 0
    unchanged: int = 0
    empty: int = 0
    """These three count items."""
    refused: list[Remark] = field(default_factory=list)
    """Pages that can be mended in the file."""
    outdated: list[Remark] = field(default_factory=list)
    """Pages that this file can no longer change."""
    returned: list[Remark] = field(default_factory=list)
    """Pages that still wait for their translator, since the file leaves them as they were."""
    faults: list[Remark] = field(default_factory=list)
    """The faults in what was handed in."""


class _FileError(Exception):
    """Something is wrong with a page's rows, and the translator can mend it in the file."""


class _Filled(NamedTuple):
    """What a file says of one page."""

    texts: dict[str, str]
    sources: list[tuple[str, str]]
    version: int
    file: str
    needs_no_change: bool


def read(access: Access, target: Target, path: Path) -> Sheet:
    """Read a file, and match its rows with the project's pages by their ids."""
    known, sheet = dict(access.units(Translation).values_list("original__name", "pk")), Sheet({}, [])
    for row in _rows(path):
        language, _slash, rest = str(row.cells["id"]).strip().partition("/")
        name, _slash, key = rest.rpartition("/")
        if language == target.language and name in known:
            sheet.pages.setdefault(known[name], []).append((key, row))
        elif row.has("translation"):
            sheet.strays.append(row)
    if not sheet.pages:
        raise DataError.at(path, f"none of its ids is one of {target.name} in this project", _REMEDY)
    if len(sheet.pages) > MAX_SHEET_PAGES:
        raise DataError.at(path, f"it has over {MAX_SHEET_PAGES:,} pages", "Upload each spreadsheet by itself.")
    return sheet


def _rows(path: Path) -> list[Row]:
    """Give a file's rows with all the columns of a download, under the names that they had there."""
    check_lines(path)
    content = path.read_bytes()
    if content.startswith(_UNICODE_STARTS) or content.decode(errors="ignore").encode() == content:
        table = read_table(path, [*_REQUIRED, *_OPTIONAL])
        columns = {name: table.require(name, remedy=_REMEDY) for name in _REQUIRED}
        columns |= {name: table.find(name) or name for name in _OPTIONAL}
        rows = [replace(row, cells={name: row.cells.get(own) for name, own in columns.items()}) for row in table.rows]
        if not _has_lost_letters(rows, is_ascii=content.isascii()):
            return rows
    raise RefusedError(
        _("%(file)s was saved in an encoding that loses letters, such as ANSI, so nothing was taken from it.")
        % {"file": path.name},
        _("Go back to your xlsx file. Upload that, or save it as CSV UTF-8."),
    )


def _has_lost_letters(rows: list[Row], *, is_ascii: bool) -> bool:
    """Tell whether a file was saved as ANSI, which turns letters into "?" and may leave valid ASCII."""
    if marks := {str(row.cells["file"] or "").strip()[:1] for row in rows} - {""}:
        return marks != {UNICODE_MARK}
    return is_ascii and any(
        str(row.cells["translation"]).count("?") > str(row.cells["source"]).count("?") for row in rows
    )


def hand_in(access: Access, target: Target, sheet: Sheet) -> Report:
    """Save each page by itself, so that a bad row costs no other and nobody waits, and give a report."""
    report = Report(refused=[Remark(row.place, _("No text of this language has this id.")) for row in sheet.strays])
    stored = list(translations(access).filter(pk__in=sheet.pages).order_by("pk"))
    for page, sources in zip(stored, sources_of(stored, target), strict=True):
        rows = sheet.pages[page.pk]
        place = f"{rows[0][1].place} · {page.original}"
        try:
            filled, blank = _filled(rows, sources), first_draft(Translation(), sources.main)
            if not all(blank.values()) and all(text in ("", blank[key]) for key, text in filled.texts.items()):
                report.empty += page.size
            elif texts := _new_texts(page, filled, sources):
                messages = _save(access, target, page, texts, filled)
                report.handed_in += page.size
                report.faults += [Remark(place, message, page.pk) for message in messages]
            else:
                report.unchanged += page.size
                if (page.state, page.author_id) == (State.RETURNED, access.user.pk) and page.original.size:
                    report.returned.append(Remark(place, page.comment, page.pk))
        except _FileError as error:
            report.refused.append(Remark(place, str(error), page.pk))
        except RefusedError as refusal:
            report.outdated.append(Remark(place, refusal.args[0], page.pk))
    return report


def _filled(rows: list[tuple[str, Row]], sources: Sources) -> _Filled:
    wanted = [(key, row) for key, row in rows if key in sources.main.texts]
    texts = dict.fromkeys((key for key, _row in wanted), "")
    for key, row in wanted:
        text = stored_text(_cell(row, "translation"))
        if text and texts[key] not in ("", text):
            raise _FileError(_("Two rows have this id, with different translations."))
        texts[key] = text or texts[key]
    versions = {cell_whole_number(_cell(row, "version")) for _key, row in rows}
    version = versions.pop()
    if versions or not version:
        raise _FileError(_("Its cell in the column “version” was changed."))
    shown = [(key, _cell(row, "source")) for key, row in wanted]
    marked = any(row.has("no change") for _key, row in rows)
    return _Filled(texts, shown, version, max(_cell(row, "file") for _key, row in rows).strip(), marked)


def _cell(row: Row, column: str) -> str:
    try:
        return cell_text(row.cells[column]) if row.has(column) else ""
    except CellError as error:
        raise _FileError(f"In {row.place}, the {column} {error.cause}. {error.remedy}") from None


def _new_texts(page: Translation, filled: _Filled, sources: Sources) -> dict[str, str] | None:
    """Give the page's texts with the file's edits in them, or None if the file asks for nothing."""
    later = []
    if filled.version != page.version:
        later = list(Event.objects.filter(kind=page.kind(), unit_id=page.pk, version__gt=filled.version).order_by("pk"))
    downloaded = next((event.changes["texts"][0] for event in later if "texts" in event.changes), page.texts)
    is_same_file = (page.upload.get("sheet"), page.upload.get("file", "")) == (filled.version, filled.file)
    brought = page.upload if is_same_file else {}
    seen, now = downloaded | brought.get("texts", {}), page.original.wanted(page.texts)
    edits = {key: text for key, text in filled.texts.items() if text not in (seen.get(key, ""), now[key])}
    if not filled.file:  # it may be another file than the one that changed the page
        edits = {key: text for key, text in edits.items() if text != downloaded.get(key, "")}
    if not edits and not (filled.needs_no_change and page.state in (State.OPEN, State.RETURNED)):
        return None
    if not edits and brought.get("marked"):
        raise RefusedError(_("It was returned again after this file handed it in."))
    if page.state == State.ACCEPTED:
        raise RefusedError(_("It is approved already, with another text."))
    if filled.version > page.version or any(seen.get(key, "") != now[key] for key in edits):
        raise RefusedError(_("Its translation has changed since this file was downloaded."))
    if any(event.action == "reopened" for event in later) and not _shows_source(filled, sources):
        raise RefusedError(_("Its source has changed since this file was downloaded."))
    _check_complete(page, now | edits, filled, sources)
    return now | edits


def _shows_source(filled: _Filled, sources: Sources) -> bool:
    shown = {key: tidy(text) for key, text in filled.sources}
    return any(one and shown == {key: tidy(text) for key, text in one.texts.items()} for one in sources)


def _check_complete(page: Translation, texts: Texts, filled: _Filled, sources: Sources) -> None:
    if lacking := [page.key_label(key) for key, text in texts.items() if not text]:
        raise _FileError(_("Not translated yet: %(texts)s.") % {"texts": ", ".join(lacking)})
    if any(len(text) > MAX_TRANSLATION_CHARACTERS or "\0" in text for text in texts.values()):
        raise _FileError(_("A text is too long, or holds a null character."))
    for key, shown in filled.sources:
        if shown and not any(one and words(one.texts[key]) == words(shown) for one in sources):
            raise _FileError(_("The source in this row is not the project's: it was mended, or the rows slipped."))


def _save(access: Access, target: Target, page: Translation, texts: Texts, filled: _Filled) -> list[str]:
    """Hand in a page, and give its faults, after any comment that is newer than the file."""
    comment = page.comment if page.state == State.RETURNED and filled.version != page.version else ""
    upload = {"sheet": filled.version, "file": filled.file, "texts": filled.texts, "marked": filled.needs_no_change}
    with write_transaction():
        found = actions.hand_in(page, target, access.user, texts, anyway=True)
        Translation.objects.filter(pk=page.pk).update(upload=upload)
    unseen = [_("It was returned with this comment: %(comment)s") % {"comment": comment}] if comment else []
    return [*unseen, *map(str, found)]
