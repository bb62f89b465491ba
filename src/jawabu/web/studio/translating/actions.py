"""Handing a translation in, and the coordinator's decisions on it."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from jawabu.web.studio import claims, review
from jawabu.web.studio.changes import change
from jawabu.web.studio.errors import RefusedError
from jawabu.web.studio.models import State
from jawabu.web.studio.texts import count_words
from jawabu.web.studio.translating import faults, source_fixes
from jawabu.web.studio.translating.faults import Fault
from jawabu.web.studio.translating.models import SOURCE_LANGUAGES, Target, Translation
from jawabu.web.studio.translating.pages import Texts
from jawabu.web.studio.translating.source_texts import SourceText, main_source


def hand_in(
    translation: Translation,
    target: Target,
    user: User,
    texts: Texts,
    *,
    anyway: bool = False,
    seen: Container[str] = (),
) -> list[Fault]:
    """Submit a translation and give its faults. Warnings that were `seen` pass, and other faults only `anyway`."""
    if not translation.original.size:
        raise RefusedError(_("This item is left out of the benchmark."))
    source = main_source(translation, target)
    found = faults.translation_faults(translation, texts, source, target)
    if not anyway and any(fault.blocks or fault.name not in seen for fault in found):
        raise RefusedError(_("Not handed in yet. Mend this, or hand it in anyway:"), *map(str, found))
    texts = translation.texts | dict(texts)  # a hypothesis that is left out keeps its translation
    words = sum(count_words(text) for key, text in _basis(translation, source).items() if key in texts)
    size = sum(key.startswith("hypothesis") for key in texts) or 1
    review.submit(translation, user, texts=texts, words=words, size=size)
    claims.release(translation, user)
    _store_derived(translation, source, found, quality=None)
    return found


def approve(
    translation: Translation, target: Target, user: User, texts: Texts, *, comment: str, waivers: Mapping[str, str]
) -> int:
    """Approve a translation with any corrections. Give how many that were made from it were reopened."""
    review.check_not_own(translation, user)
    _check_wanted(translation)
    source, before = main_source(translation, target), translation.texts
    found = faults.with_waivers(faults.translation_faults(translation, texts, source, target), waivers)
    if blocking := [fault for fault in found if fault.blocks]:
        raise RefusedError(_("Not approved yet. Correct this, or waive it with a reason:"), *map(str, blocking))
    note = _("Settled") if source_fixes.open_flags(translation.original, translation.language).exists() else ""
    review.decide(translation, user, review.Decision.ACCEPT, comment=comment, note=note, texts=texts)
    source_fixes.record_waivers(translation, user, found)
    _store_derived(translation, source, found, **({} if texts == before else {"quality": None}))
    if translation.language not in SOURCE_LANGUAGES:
        return 0
    source_fixes.open_flags(translation.original, translation.language).update(settled=True, answer=comment)
    return source_fixes.reopen_from(translation, before, user, comment)


def send_back(
    translation: Translation,
    target: Target,
    user: User,
    texts: Texts,
    *,
    comment: str,
    to_anyone: bool,
    waivers: Mapping[str, str],
) -> None:
    """Return a page to its translator or to anyone, with the coordinator's corrections and waivers so far."""
    _check_wanted(translation)
    source, before = main_source(translation, target), translation.texts
    review.decide(translation, user, review.Decision.RETURN, comment=comment, texts=texts)
    if to_anyone or not translation.author_id:
        change(translation, user, "reassigned", state=State.OPEN, author=None)
    found = faults.with_waivers(faults.translation_faults(translation, texts, source, target), waivers)
    source_fixes.record_waivers(translation, user, found)
    if texts == before:
        Translation.objects.filter(pk=translation.pk).update(**faults.stored_fields(found))
    else:
        _store_derived(translation, source, found, quality=None)


def derived(translation: Translation, source: SourceText, found: Sequence[Fault]) -> dict[str, Any]:
    """Give the fields that follow from a translation's text, and so need no history of their own."""
    return faults.stored_fields(found) | {
        "basis": _basis(translation, source),
        "basis_language": source.language,
        "fingerprint": faults.fingerprint(translation.original, translation.texts),
    }


def _store_derived(translation: Translation, source: SourceText, found: Sequence[Fault], **more: Any) -> None:
    Translation.objects.filter(pk=translation.pk).update(**derived(translation, source, found), **more)


def _basis(translation: Translation, source: SourceText) -> dict[str, str]:
    """Give the source as it is now, with any left-out hypothesis as it was when it was translated."""
    return {**translation.basis, **source.texts}


def _check_wanted(translation: Translation) -> None:
    if translation.state == State.REJECTED:
        raise RefusedError(_("This item is left out of the benchmark."))
