"""The list of projects, a new one, and the pages that every project has."""

import shutil
from pathlib import Path

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from jawabu.web.base.middleware import allow_upload
from jawabu.web.base.rendering import paginate
from jawabu.web.studio.errors import ConflictError, cleaned, errors_of
from jawabu.web.studio.files import download
from jawabu.web.studio.forms import FilesForm, ProjectForm, SettingsForm, VersionedForm
from jawabu.web.studio.history import describe_events
from jawabu.web.studio.limits import MAX_UPLOAD_BYTES
from jawabu.web.studio.members import add_member
from jawabu.web.studio.models import Project
from jawabu.web.studio.routes import render_page, reply_to_save
from jawabu.web.studio.transactions import save_once
from jawabu.web.studio.workflows import MANAGER, Access, workflows


def home(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not isinstance(user, User):
        return render(request, "studio/no_accounts.html")
    projects = Project.objects.all() if user.is_superuser else Project.objects.filter(memberships__user=user).distinct()
    accesses = [Access(user, project) for project in projects.order_by("-pk")]
    return render(request, "studio/home.html", {"accesses": accesses, "workflows": workflows().values()})


@allow_upload(MAX_UPLOAD_BYTES)
def new_project(request: HttpRequest, name: str) -> HttpResponse:
    user = request.user
    if not (isinstance(user, User) and user.is_superuser):
        raise PermissionDenied
    if not (workflow := workflows().get(name)):
        raise Http404
    form = workflow.form(request.POST, request.FILES) if request.method == "POST" else workflow.form()

    def show() -> HttpResponse:
        return render(request, "studio/new.html", {"form": form, "workflow": workflow, "errors": errors_of(form)})

    if not form.is_bound:
        return show()
    valid = form.is_valid()  # reads the uploads, before the transaction
    try:
        response = save_once(request, lambda: redirect(_create(request, form, name, user)) if valid else show())
    except IntegrityError:
        form.add_error("slug", _("Another project has this short name."))
        return show()
    return reply_to_save(request, response)


def _create(request: HttpRequest, form: ProjectForm, workflow: str, user: User) -> Project:
    project = Project.objects.create(
        workflow=workflow, **{name: form.cleaned_data[name] for name in ProjectForm.base_fields}
    )
    project.events.create(actor=user, action="created")
    add_member(project, user, MANAGER.name, "", by=user)
    if summary := form.store(project, user):
        messages.success(request, summary)
    return project


def import_more(request: HttpRequest, access: Access, form: FilesForm, next_page: str) -> HttpResponse:
    """Add the files of a workflow's form to its project."""
    form.project = access.project
    form.full_clean()  # reads the files, before the transaction

    def save() -> HttpResponse:
        cleaned(form)
        messages.success(request, form.store(access.project, access.user))
        return redirect(next_page)

    return save_once(request, save)


def overview(request: HttpRequest, access: Access) -> HttpResponse:
    return access.workflow.overview(request, access)


def settings(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    stored = {name: getattr(project, name) for name in SettingsForm.base_fields}
    if request.method == "GET":
        form = SettingsForm(initial=stored)
        return render_page(request, access, "studio/settings.html", form=form)
    values = cleaned(SettingsForm(request.POST))
    version = cleaned(VersionedForm(request.POST))["version"]
    if not Project.objects.filter(pk=project.pk, version=version).update(version=version + 1, **values):
        raise ConflictError(Project.objects.get(pk=project.pk), version)
    changes = {name: [stored[name], new] for name, new in values.items() if new != stored[name]}
    project.events.create(actor=access.user, action="configured", changes=changes, version=version + 1)
    messages.success(request, _("The settings are saved."))
    return redirect(project)


def history(request: HttpRequest, access: Access) -> HttpResponse:
    events = access.project.events.select_related("actor").order_by("-pk")
    shown = paginate(request, events)
    return render_page(
        request, access, "studio/history.html", shown=shown, entries=describe_events(access, shown, linked=True)
    )


def export(request: HttpRequest, access: Access) -> HttpResponse:
    def write(archive: Path) -> None:
        folder = archive.with_suffix("")
        access.workflow.export(access.project, folder)
        shutil.make_archive(str(folder), "zip", folder.parent, folder.name)

    return download(f"{access.project.slug}.zip", write)
