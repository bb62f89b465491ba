"""The manager's pages for the source: its files, its faults, and mending them."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from jawabu.core.limits import MAX_GOLD_DIGITS
from jawabu.data.columns.numbers import is_number
from jawabu.web.studio.changes import cleaned_for
from jawabu.web.studio.errors import cleaned
from jawabu.web.studio.forms import CommentForm
from jawabu.web.studio.limits import MAX_SOURCE_CHARACTERS
from jawabu.web.studio.models import State
from jawabu.web.studio.routes import render_page
from jawabu.web.studio.translating import faults, source_fixes
from jawabu.web.studio.translating.forms import ImportForm, typed_texts, typed_waivers
from jawabu.web.studio.translating.models import SOURCE_LANGUAGES, Flag, Original, Part
from jawabu.web.studio.translating.pages import Row, page_items, stored_text
from jawabu.web.studio.translating.views.editors import tell_of_reopened
from jawabu.web.studio.translating.views.items import search_page
from jawabu.web.studio.translating.views.lines import Line, faults_at
from jawabu.web.studio.views import projects
from jawabu.web.studio.workflows import Access


def source(request: HttpRequest, access: Access) -> HttpResponse:
    units, query = access.units(Original).order_by("pk"), request.GET.get("q", "")
    filters = {
        "": (_("Errors and flags"), units.filter(state=State.OPEN)),
        "faults": (_("With findings"), units.exclude(faults=[])),
        "left-out": (_("Left out"), units.filter(rows__icontains="left_out")),
        "all": (_("All"), units),
    }
    show = request.GET.get("show", "") if request.GET.get("show") in filters else ""
    if query.strip():
        show = show or "all"
    shown = search_page(request, filters[show][1], "name", "texts")
    flags = Prefetch("flags", Flag.objects.filter(settled=False))
    pages = units.filter(pk__in=list(shown)).select_related("part").prefetch_related(flags)
    return render_page(
        request,
        access,
        "translating/source.html",
        parts=Part.objects.filter(project=access.project).order_by("pk"),
        shown=shown,
        rows=[(one, one.texts[one.keys[0]], faults.loaded(one)) for one in pages],
        filters={name: label for name, (label, _units) in filters.items()},
        show=show,
        query=query,
        form=ImportForm(),
    )


def import_more(request: HttpRequest, access: Access) -> HttpResponse:
    return projects.import_more(request, access, ImportForm(request.POST, request.FILES), access.url("source"))


def mend(request: HttpRequest, access: Access, original: int) -> HttpResponse:
    stored = access.get(Original, original, "part")
    if request.method == "GET":
        found, keys = faults.loaded(stored), stored.keys
        form = _rows_form(stored)
        seconds = stored.translations.filter(language__in=SOURCE_LANGUAGES).values_list("texts", flat=True)
        second = seconds.first() or {}
        return render_page(
            request,
            access,
            "translating/mend.html",
            original=stored,
            lines=[
                Line(key, stored.texts[key], faults_at(found, key, keys), "", other=second.get(key, "")) for key in keys
            ],
            items=[(row, form[f"gold-{place}"], form[f"out-{place}"]) for place, row in enumerate(stored.rows)],
            flags=stored.flags.filter(language=stored.language).select_related("raised_by").order_by("pk"),
            left=access.units(Original).filter(state=State.OPEN).count(),
        )
    note = cleaned_for(stored, CommentForm(request.POST))["comment"]
    typed = typed_texts(request.POST, stored.keys, longest=MAX_SOURCE_CHARACTERS)
    # A text that only came back in another Unicode form is not mended.
    texts = {key: old if typed[key] == stored_text(old) else typed[key] for key, old in stored.texts.items()}
    rows, waivers = _typed_rows(stored, request.POST), typed_waivers(request.POST)
    reopened = source_fixes.mend(stored, access.user, texts=texts, rows=rows, waivers=waivers, note=note)
    tell_of_reopened(request, reopened)
    if stored.state == State.OPEN:
        messages.warning(request, _("Saved, but it still has an error. Mend it, waive it or leave the item out."))
    faulty = access.units(Original).filter(state=State.OPEN).order_by("pk")
    following = faulty.filter(pk__gte=stored.pk).first() or faulty.first()
    if following:
        return redirect(access.url("mend", following.pk))
    messages.success(request, _("Saved. The source has no errors or flags left."))
    return redirect(access.url("source"))


def _rows_form(original: Original, posted: QueryDict | None = None) -> forms.Form:
    form = forms.Form(posted)
    for place, (row, item, _keys) in enumerate(page_items(original, original.texts, with_left_out=True)):
        options: dict[str, Any] = {"label": _("Answer"), "initial": row["gold"]}
        form.fields[f"gold-{place}"] = (
            forms.ChoiceField(
                choices=[(option, option) for option in dict.fromkeys([*item.options, row["gold"]])], **options
            )
            if item.options
            else forms.DecimalField(max_digits=MAX_GOLD_DIGITS, **options)
            if is_number(row["gold"])
            else forms.CharField(**options)
        )
        form.fields[f"out-{place}"] = forms.BooleanField(
            label=_("Leave it out"), initial=row.get("left_out"), required=False
        )
    return form


def _typed_rows(original: Original, posted: QueryDict) -> list[Row]:
    values, rows = cleaned(_rows_form(original, posted)), []
    for place, old in enumerate(original.rows):
        row, gold = old.copy(), values[f"gold-{place}"]
        row["gold"] = f"{gold.normalize():f}" if isinstance(gold, Decimal) else gold
        row.pop("left_out", None)
        if values[f"out-{place}"]:
            row["left_out"] = True
        rows.append(row)
    return rows
