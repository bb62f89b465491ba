"""A manager's pages: more articles, the way of working, and the raters' sample with its results."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from jawabu.web.studio.changes import change, cleaned_for
from jawabu.web.studio.errors import RefusedError, cleaned
from jawabu.web.studio.forms import VersionedForm
from jawabu.web.studio.questions import queues
from jawabu.web.studio.questions.actions import draw_sample
from jawabu.web.studio.questions.forms import ImportForm, SampleForm, SetupForm
from jawabu.web.studio.questions.models import CRITERIA, Question
from jawabu.web.studio.questions.ratings import current_ratings, rating_table
from jawabu.web.studio.questions.roles import RATER
from jawabu.web.studio.routes import render_page
from jawabu.web.studio.views.projects import import_more
from jawabu.web.studio.workflows import Access

_PAPERS_SAMPLE = 1_000


def articles(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        return import_more(request, access, ImportForm(request.POST, request.FILES), access.project.get_absolute_url())
    setup = access.project.setup
    setup_form = SetupForm(initial={name: getattr(setup, name) for name in SetupForm.base_fields})
    return render_page(
        request, access, "questions/articles.html", form=ImportForm(), setup=setup, setup_form=setup_form
    )


def set_up(request: HttpRequest, access: Access) -> HttpResponse:
    values = cleaned(SetupForm(request.POST))
    cleaned_for(access.project.setup, VersionedForm(request.POST))
    change(access.project.setup, access.user, "configured", **values)
    messages.success(request, _("The settings are saved."))
    return redirect(access.url("articles"))


def ratings(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        if not draw_sample(access.project, access.user, cleaned(SampleForm(request.POST))["size"]):
            raise RefusedError(_("The sample is that large already, or no accepted question is left to add."))
        return redirect(access.url("ratings"))
    size = queues.sample(access.units(Question)).count()
    is_blind = access.has(RATER) and queues.to_rate(access).exists()
    return render_page(
        request,
        access,
        "questions/ratings.html",
        form=SampleForm(initial={"size": size or _PAPERS_SAMPLE}),
        size=size,
        is_blind=is_blind,
        table=None if is_blind else rating_table(current_ratings(access.project)),
        criteria=[label for label, _meaning in CRITERIA.values()],
    )
