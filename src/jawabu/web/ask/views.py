"""The page that answers a question."""

import logging
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from jawabu.core.errors import JawabuError, UsageError
from jawabu.core.limits import MAX_QUESTION_CHARACTERS
from jawabu.retrieval.filters import ALSO_EQUAL, Condition, parse_conditions
from jawabu.retrieval.index import Index
from jawabu.text.languages import get_language
from jawabu.web.ask.marks import mark_of
from jawabu.web.ask.models import Mark
from jawabu.web.ask.sources import sources_of
from jawabu.web.base.errors import error_response
from jawabu.web.base.throttling import FifoLock
from jawabu.web.limits import MAX_CONDITION_CHARACTERS, MAX_CONDITIONS, SEARCH_PATIENCE_SECONDS

_SIGNS = {
    "=": gettext_lazy("is"),
    "!=": gettext_lazy("is not"),
    "~": gettext_lazy("contains"),
    ">=": gettext_lazy("is at least"),
    "<=": gettext_lazy("is at most"),
}
_SOURCE_COUNTS = ("3", "5", "10", "20")
_rendering = FifoLock(SEARCH_PATIENCE_SECONDS)
_log = logging.getLogger("jawabu")


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """Lead to the first thing that this server has to show: the index, the runs or the studio."""
    if settings.JAWABU_ASK_SERVICE or not (settings.JAWABU_RUNS or request.user.is_authenticated):
        return ask_page(request)
    return redirect("runs:list" if settings.JAWABU_RUNS else "studio:home")


@require_safe
def ask_page(request: HttpRequest) -> HttpResponse:
    if (service := settings.JAWABU_ASK_SERVICE) is None:
        return render(request, "ask/no_index.html")
    question, conditions = request.GET.get("q", "").strip(), _conditions(request)
    if len(question) > MAX_QUESTION_CHARACTERS:
        return error_response(request, 413, question_too_long())
    if len(conditions) > MAX_CONDITIONS or any(len(one) > MAX_CONDITION_CHARACTERS for one in conditions):
        return error_response(request, 413, _("There are too many filters, or one is too long."))
    snapshot = service.current()
    language = get_language(snapshot.index.language)
    count = request.GET.get("top_k") if request.GET.get("top_k") in _SOURCE_COUNTS else None
    context = _filters(snapshot.fields.values, conditions) | {
        "question": question,
        "size": f"{len(snapshot.index):,}",
        "text_language": language.two_letter or language.code,
        "model": service.model_name,
        "counts": _SOURCE_COUNTS,
        "count": count,
    }
    # A link on another site fills the form in, but cannot spend the model's time or money.
    if not question or (service.is_costly and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")):
        return render(request, "ask/ask.html", context)
    status = 200
    try:
        how = {"top_k": int(count) if count else None, "where": _narrowing(conditions, snapshot.fields.lists)}
        answer = service.call(request, lambda backend: backend.ask(question, **how))
    except JawabuError as error:
        status, context["error"] = explain_error(request, error)
        if not (leads := getattr(error, "leads", None)):
            return render(request, "ask/ask.html", context, status=status)
        answer = leads.to_json()
    with _rendering.slot():
        return render(request, "ask/ask.html", context | _shown(request, answer, snapshot.index), status=status)


def _shown(request: HttpRequest, answer: dict[str, Any], index: Index) -> dict[str, Any]:
    shown = answer["answer"] or answer["closest"] or ""
    spans = answer["spans"] if answer["answer"] else answer["closest_spans"]
    sources, mark = list(sources_of(answer, index)), mark_of(request, index, answer["question"])
    # A verdict on another answer, from before an update or with other filters, says nothing of this one.
    is_current = mark and (mark.shown.split() == shown.split() or mark.verdict == Mark.Verdict.UNANSWERABLE)
    return {
        "answer": answer,
        "corrections": answer["corrections"].items(),
        "confidence": "" if answer["confidence"] is None else f"{100 * answer['confidence']:.0f}",
        "sources": sources,
        "cited": [one for one in sources if any(span["passage_id"] == one.id for span in spans)],
        "shown": shown,
        "source_id": max(spans, key=lambda span: span["end"] - span["start"])["passage_id"] if spans else "",
        "mark": mark,
        "verdict": mark.verdict if mark and is_current else "",
    }


def _narrowing(conditions: list[str], lists: set[str]) -> list[Condition]:
    """Parse the conditions. Two values of a field are alternatives, unless a passage can have both."""
    parsed = parse_conditions(conditions)
    return [replace(one, sign=ALSO_EQUAL) if one.sign == "=" and one.field in lists else one for one in parsed]


def question_too_long() -> str:
    return _("A question may have up to %(count)s characters.") % {"count": f"{MAX_QUESTION_CHARACTERS:,}"}


def explain_error(request: HttpRequest, error: JawabuError) -> tuple[int, str]:
    """Give an error's status and message. Members do not see a model's, which may quote its address or its bill."""
    if isinstance(error, UsageError):
        return 409, str(error)
    _log.warning(error)
    if hasattr(error, "leads"):
        return 504, _("The model gave no reply in time. Ask again in a while.")
    if request.user.is_anonymous or request.user.is_superuser:
        return 502, str(error)
    return 502, _("The model failed. An administrator can see why.")


def _conditions(request: HttpRequest) -> list[str]:
    conditions = [*request.GET.getlist("where")]
    field, sign, value = (request.GET.get(name, "").strip() for name in ("field", "sign", "value"))
    if field and value and sign in _SIGNS:
        conditions.append(f"{field}{sign}{value}")
    return [one for one in dict.fromkeys(conditions) if one and one not in request.GET.getlist("drop")]


def _filters(fields: dict[str, list[str]], conditions: list[str]) -> dict[str, Any]:
    """Give the context of the filter form. A menu shows one condition on its field, and hidden inputs keep the rest."""
    menus, hidden = [], list(conditions)
    for name, values in fields.items():
        if values:
            options = {f"{name}={value}": value for value in values}
            chosen = next((one for one in hidden if one in options), None)
            hidden = [one for one in hidden if one != chosen]
            menus.append({"name": name, "options": options.items(), "chosen": chosen})
    names = list(dict.fromkeys([*fields, "title", "document", "id"]))
    return {"conditions": conditions, "menus": menus, "hidden": hidden, "field_names": names, "signs": _SIGNS.items()}
