"""The pages of a person's own account, and the administrator's page of people."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from jawabu.core.errors import UsageError
from jawabu.web import limits
from jawabu.web.accounts import entry, people
from jawabu.web.accounts.forms import InviteForm, TokenForm
from jawabu.web.accounts.invitations import create_invitation, full_link, open_invitations


def administrators_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def checked(request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        if not _user(request).is_superuser:
            raise PermissionDenied
        return view(request, *arguments, **options)

    return login_required(checked)


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, form, secret = _user(request), TokenForm(request.POST or None), None
    if form.is_valid():
        try:
            secret = people.create_token(user, form.cleaned_data["name"])[1]
            form = TokenForm()
        except UsageError as error:
            form.add_error(None, str(error))
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("pk")}
    return render(request, "accounts/account.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, number: int) -> HttpResponse:
    get_object_or_404(_user(request).tokens, pk=number).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("accounts:account")


class PasswordView(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("accounts:account")

    def get_form(self, form_class: Any = None) -> Any:
        return entry.with_short_help(super().get_form(form_class))

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        name = request.user.get_username()
        if wait := entry.throttle.take(request, name):
            return entry.too_many_attempts(request, wait)
        form = self.get_form()
        if not form.has_error("old_password"):
            entry.throttle.succeeded(request, name)
        if not form.is_valid():
            return self.form_invalid(form)
        messages.success(request, _("Your new password is set."))
        return self.form_valid(form)


@administrators_only
@never_cache
def people_page(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if not form.is_valid():
        return _people(request, form)
    path = create_invitation(created_by=_user(request), **form.cleaned_data)[1]
    about = _("Send this link to the person you invite. It works once, within %(days)d days.")
    return _people(request, link=full_link(request, path), about=about % {"days": limits.INVITATION_DAYS})


@administrators_only
@require_POST
@never_cache
def change_person(request: HttpRequest, number: int) -> HttpResponse:
    person = get_object_or_404(User, pk=number)
    try:
        match request.POST.get("action"):
            case "reset":
                about = _("Send this link to %(name)s, to set a new password. It works once, within %(days)d days.")
                about %= {"name": person.username, "days": limits.RESET_DAYS}
                return _people(request, link=full_link(request, people.reset_path(person)), about=about)
            case "deactivate":
                people.deactivate(person)
            case "activate":
                people.activate(person)
    except UsageError as error:
        messages.error(request, str(error))
    return redirect("accounts:people")


@administrators_only
@require_POST
def withdraw_invitation(request: HttpRequest, number: int) -> HttpResponse:
    get_object_or_404(open_invitations(), pk=number).delete()
    messages.success(request, _("The invitation is withdrawn."))
    return redirect("accounts:people")


def _people(request: HttpRequest, form: InviteForm | None = None, **context: Any) -> HttpResponse:
    context |= {
        "form": form or InviteForm(),
        "people": User.objects.order_by("-is_active", "username"),
        "invitations": open_invitations().order_by("pk"),
    }
    return render(request, "accounts/people.html", context)


def _user(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user
