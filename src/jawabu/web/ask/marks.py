"""Marking an answer right or wrong, and exporting the marks as questions for `eval` and `train retriever`."""

import json
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from jawabu.core.hashing import digest
from jawabu.core.limits import MAX_QUESTION_CHARACTERS
from jawabu.retrieval.index import Index
from jawabu.web.ask.models import Mark
from jawabu.web.base.errors import error_response


class MarkForm(forms.Form):
    """The button that was pressed gives `verdict` or `passage`, or neither if it saves `answer`."""

    question = forms.CharField(max_length=MAX_QUESTION_CHARACTERS)
    shown = forms.CharField(required=False)
    source = forms.CharField(required=False, strip=False)
    """The id of the passage that has the shown answer."""
    verdict = forms.ChoiceField(choices=[*Mark.Verdict.choices, ("none", "")], required=False)
    passage = forms.CharField(required=False, strip=False)
    answer = forms.CharField(required=False)
    query = forms.CharField(required=False)
    """The query string of the page to go back to."""


def mark_of(request: HttpRequest, index: Index, question: str) -> Mark | None:
    return Mark.objects.filter(key=_key(request, index, question)).first()


@require_POST
def mark(request: HttpRequest) -> HttpResponse:
    index, form = _index(), MarkForm(request.POST)
    if not form.is_valid():
        return error_response(request, 400, _("The mark could not be read."))
    given = form.cleaned_data
    new = {"index": str(index.path.resolve()), "user_id": request.user.pk, "question": given["question"]}
    with transaction.atomic():
        row, _created = Mark.objects.select_for_update().get_or_create(new, key=_key(request, index, given["question"]))
        passage_id = _apply(row, given)
        passage = index.passage(passage_id) if passage_id else None
        if passage_id is not None:
            fields = (passage.id, passage.title, passage.text) if passage else ("", "", "")
            row.passage_id, row.passage_title, row.passage_text = (one.replace("\0", " ") for one in fields)
        row.delete() if given["verdict"] == "none" else row.save()
    if passage_id and not passage:
        messages.warning(request, _("That passage is no longer in the index."))
    return redirect(reverse("ask", query=QueryDict(given["query"]), fragment="marks"))


@require_safe
def export(request: HttpRequest) -> HttpResponse:
    """Download the marks as questions; an administrator gets everyone's. One that is only marked wrong is left out."""
    marks = Mark.objects.filter(index=str(_index().path.resolve())).order_by("pk")
    if request.user.is_authenticated and not request.user.is_superuser:
        marks = marks.filter(user=request.user.pk)
    usable = (row for row in marks if row.answer or row.passage_id or row.verdict == Mark.Verdict.UNANSWERABLE)
    lines = (json.dumps(_as_question(row), ensure_ascii=False) + "\n" for row in usable)
    response = HttpResponse("".join(lines), content_type="application/jsonl; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, "questions.jsonl"))
    return response


def _apply(row: Mark, given: dict[str, str]) -> str | None:
    """Change the mark, and give the id of its right passage if that changes too. An empty id stands for none."""
    was_right = row.verdict == Mark.Verdict.RIGHT
    if verdict := given["verdict"]:
        row.verdict, row.shown = verdict, given["shown"]
        if verdict == Mark.Verdict.RIGHT:
            row.answer = given["shown"]
            return given["source"] or None
        if was_right or verdict == Mark.Verdict.UNANSWERABLE:
            row.answer = ""
            return ""
        return None
    if not was_right:
        row.answer = given["answer"]
    if row.verdict == Mark.Verdict.UNANSWERABLE and (given["passage"] or row.answer):
        row.verdict = Mark.Verdict.WRONG
    return given["passage"] or None


def _as_question(row: Mark) -> dict[str, Any]:
    passages = [{"passage_id": row.passage_id, "title": row.passage_title, "text": row.passage_text}]
    return {
        "id": str(row.pk),
        "question": row.question,
        "answers": [row.answer] if row.answer else [],
        "passage_ids": [row.passage_id] if row.passage_id else [],
        "positive_ctxs": passages if row.passage_id else [],
        "is_impossible": row.verdict == Mark.Verdict.UNANSWERABLE,
        "verdict": row.verdict,
        "shown": row.shown,
    }


def _index() -> Index:
    if settings.JAWABU_ASK_SERVICE is None:
        raise Http404
    index: Index = settings.JAWABU_ASK_SERVICE.current().index
    return index


def _key(request: HttpRequest, index: Index, question: str) -> str:
    return digest([str(index.path.resolve()), request.user.pk, question.split()])
