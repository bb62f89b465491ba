"""The dashboard of work done. Everyone sees their own, and whoever leads a language's team sees all of theirs."""

from collections.abc import Sequence

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from jawabu.data.tables.writing import write_table
from jawabu.web.studio.contributions import Contribution, contributions
from jawabu.web.studio.errors import RefusedError
from jawabu.web.studio.files import download
from jawabu.web.studio.models import State
from jawabu.web.studio.routes import render_page
from jawabu.web.studio.workflows import Access, OtherWork

_UNFINISHED = (State.SUBMITTED, State.RETURNED, State.REJECTED)


def dashboard(request: HttpRequest, access: Access) -> HttpResponse:
    other = access.workflow.other_work(access.project)
    states = access.workflow.state_labels
    labels: dict[str, object] = {
        State.ACCEPTED: states[State.ACCEPTED],
        "accepted_words": ": ".join([str(states[State.ACCEPTED]), _("words")]),
        **{state: states[state] for state in _UNFINISHED},
        "reviewed": _("Reviews made"),
        **{kind.name: kind.label for kind in other},
    }
    rows = [
        (name, access.project_languages.get(language), [(label, counts[column]) for column, label in labels.items()])
        for name, language, counts in _visible(access, other)
    ]
    return render_page(request, access, "studio/people.html", rows=rows, labels=labels.values())


def sheet(request: HttpRequest, access: Access) -> HttpResponse:
    other = access.workflow.other_work(access.project)
    states = [state.value for state in State if state != State.OPEN]
    columns = [*states, "accepted_words", "reviewed", *(kind.name for kind in other)]
    rows = [
        {"person": name, "language": language} | {column: counts[column] for column in columns}
        for name, language, counts in _visible(access, other)
    ]
    if not rows:
        raise RefusedError(_("Nothing has been handed in yet."))
    return download(f"{access.project.slug}-work.xlsx", lambda path: write_table(path, rows))


def _visible(access: Access, other: Sequence[OtherWork]) -> list[Contribution]:
    project, model = access.project, access.workflow.work
    if access.manages:
        return contributions(project, model, Q(), other=other)
    led = Q(language__in={language for _role, language in access.assignable_roles})
    return contributions(project, model, led) + contributions(project, model, ~led, access.user, other)
