"""The dashboard of work done. Everyone sees their own, and whoever appoints a language's team sees all of theirs."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from jawabu.data.tables.writing import write_table
from jawabu.web.studio.access import Access
from jawabu.web.studio.downloads import download
from jawabu.web.studio.models import State
from jawabu.web.studio.refusals import RefusedError
from jawabu.web.studio.routes import page
from jawabu.web.studio.tallies import Tally, tallies


def people(request: HttpRequest, access: Access) -> HttpResponse:
    rows = [(tally, access.project_languages.get(tally.language)) for tally in _visible(access)]
    return page(request, access, "studio/people.html", rows=rows)


def sheet(request: HttpRequest, access: Access) -> HttpResponse:
    rows = [
        {"person": tally.name, "language": tally.language}
        | {state.value: tally.states[state] for state in State if state != State.OPEN}
        | {"accepted_words": tally.accepted_words, "reviewed": tally.reviewed}
        for tally in _visible(access)
    ]
    if not rows:
        raise RefusedError(_("Nothing has been handed in yet."))
    return download(f"{access.project.slug}-work.xlsx", lambda path: write_table(path, rows))


def _visible(access: Access) -> list[Tally]:
    work = access.units(access.workflow.work)
    if access.manages:
        return tallies(work)
    led = {language for _role, language in access.appointments}
    return tallies(work.filter(language__in=led)) + tallies(work.exclude(language__in=led), only=access.user)
