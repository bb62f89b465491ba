"""The pages for logging in, joining by invitation, and setting a password."""

from math import ceil
from typing import Any

from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache

from jawabu.web import limits
from jawabu.web.accounts.forms import NAME_TAKEN, JoinForm, LoginForm, find_user, name_key
from jawabu.web.accounts.invitations import accept, open_invitations
from jawabu.web.accounts.models import ResetLink, hashed
from jawabu.web.accounts.users import open_reset_links
from jawabu.web.base.errors import error_response
from jawabu.web.base.throttling import RateLimit, TooManyRequestsError, client_address


class LoginThrottle:
    """Limits failed logins. An attempt counts before its password is checked, so many at once gain nothing."""

    def __init__(self) -> None:
        self._by_both, self._by_name, self._by_address = (
            RateLimit(count, limits.LOGIN_WINDOW_SECONDS)
            for count in (
                limits.FAILED_LOGINS_PER_NAME_AND_ADDRESS,
                limits.FAILED_LOGINS_PER_NAME,
                limits.FAILED_LOGINS_PER_ADDRESS,
            )
        )

    def take(self, request: HttpRequest, name: str) -> None:
        counters = self._counters(request, name)
        for place, (limit, key) in enumerate(counters):
            if wait := limit.take(key):
                for earlier, its_key in counters[:place]:
                    earlier.refund(its_key)
                minutes = ceil(wait / 60)
                message = ngettext(
                    "Too many wrong passwords. Try again in %(count)d minute.",
                    "Too many wrong passwords. Try again in %(count)d minutes.",
                    minutes,
                )
                raise TooManyRequestsError(wait, message % {"count": minutes})

    def succeeded(self, request: HttpRequest, name: str) -> None:
        for limit, key in self._counters(request, name):
            limit.refund(key)

    def _counters(self, request: HttpRequest, name: str) -> list[tuple[RateLimit, str]]:
        # A new password starts a new count, so a reset ends the lock-out.
        password = user.password if (user := find_user(name)) else ""
        name, address = hashed(name_key(name) + password), client_address(request)
        return [(self._by_address, address), (self._by_both, name + address), (self._by_name, name)]


throttle = LoginThrottle()


class LoginView(views.LoginView):
    template_name = "accounts/login.html"
    form_class = LoginForm

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        name = request.POST.get("username", "").strip()[:200]
        throttle.take(request, name)
        form = self.get_form()
        if not form.is_valid():
            return self.form_invalid(form)
        throttle.succeeded(request, name)
        return self.form_valid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, no_accounts=not User.objects.exists())


class StoredResetTokens(PasswordResetTokenGenerator):
    """Checks a reset link against the stored ones. Django's own are only signed, so nobody can list or end them."""

    def check_token(self, user: User | None, token: str | None) -> bool:
        return open_reset_links().filter(user=user, secret_hash=hashed(token or "")).exists()


class ResetView(views.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    post_reset_login = True
    token_generator = StoredResetTokens()

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        if not ResetLink.objects.filter(user=form.user).delete()[0]:  # somebody else was quicker
            return _dead_link(self.request)
        form.user.tokens.all().delete()  # whoever had the old password may have made one
        messages.success(self.request, _("Your new password is set."))
        return super().form_valid(form)

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, **options) if self.validlink else _dead_link(self.request)


class PasswordView(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("accounts:account")

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        name = request.user.get_username()
        throttle.take(request, name)
        form = self.get_form()
        if not form.has_error("old_password"):
            throttle.succeeded(request, name)
        if not form.is_valid():
            return self.form_invalid(form)
        ResetLink.objects.filter(user=request.user.pk).delete()
        messages.success(request, _("Your new password is set."))
        return self.form_valid(form)


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Show an invitation, and accept it on a POST. A GET uses nothing up, since chat apps open links for a preview."""
    invitation = open_invitations().filter(secret_hash=hashed(secret)).first()
    if invitation is None:
        return _dead_link(request)
    member = request.user if isinstance(request.user, User) else None
    form = None if member else JoinForm(request.POST or None)
    if request.method == "POST" and (form is None or form.is_valid()):
        user = form.new_user() if form else member
        assert user is not None
        try:
            if not accept(invitation, user):
                return _dead_link(request)
        except IntegrityError:
            if form is None:
                raise
            form.add_error("username", NAME_TAKEN)
        else:
            login(request, user)
            return redirect(invitation.next_page or "home")
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


def _dead_link(request: HttpRequest) -> HttpResponse:
    return error_response(request, 404, _("This link was used already, or has expired. Ask for a new one."))
