"""The forms for logging in, joining and managing accounts."""

from typing import Any

import regex
from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordMixin, UsernameField
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

NAME_TAKEN = _("Somebody has this username already.")

_USERNAME = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]*")


def name_key(name: str) -> str:
    """Give the form in which usernames are compared. Case does not matter, since phones capitalise the first letter."""
    return User.normalize_username(name.strip()).casefold()


def find_user(name: str) -> User | None:
    key = name_key(name)
    # Compared here, because SQLite knows the case of ASCII letters only.
    numbers = [number for number, known in User.objects.values_list("pk", "username") if name_key(known) == key]
    return User.objects.filter(pk__in=numbers).order_by("pk").first()


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": _("The username or the password is wrong.")}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].widget.attrs["dir"] = "auto"

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        return user.username if (user := find_user(name)) else name


class JoinForm(SetPasswordMixin, forms.Form):  # type: ignore[type-arg]
    """The form for a new account. Django's own refuses a name with a tone mark or an Arabic vowel."""

    username = UsernameField(
        label=_("Username"),
        help_text=_("Your team sees it. Letters of any script and digits, with no spaces."),
        max_length=60,
        widget=forms.TextInput({"dir": "auto", "autofocus": True}),
    )
    password1, password2 = SetPasswordMixin.create_password_fields(_("Password"), _("The password again"))
    error_messages = {"password_mismatch": _("The two passwords differ.")}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if not _USERNAME.fullmatch(name):
            raise forms.ValidationError(_("A username has letters, digits and . _ - @ only, with no spaces."))
        if find_user(name):
            raise forms.ValidationError(NAME_TAKEN)
        return name

    def clean(self) -> None:
        self.validate_passwords()
        self.validate_password_for_user(User(username=self.cleaned_data.get("username", "")), "password1")

    def new_user(self) -> User:
        """Give the account that the form describes, not yet saved."""
        user = User(username=self.cleaned_data["username"])
        user.set_password(self.cleaned_data["password1"])
        return user


class InviteForm(forms.Form):
    note = forms.CharField(
        label=_("Who is it for?"), max_length=200, required=False, widget=forms.TextInput({"dir": "auto"})
    )
    administrator = forms.BooleanField(label=_("As an administrator"), required=False)


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=100, widget=forms.TextInput({"dir": "auto"}))
