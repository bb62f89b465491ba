"""The forms for logging in, joining and managing accounts."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from jawabu.web.limits import MIN_PASSWORD_CHARACTERS


def password_help() -> str:
    return _("At least %(count)d characters. A few words together make a good one.") % {
        "count": MIN_PASSWORD_CHARACTERS
    }


def find_user(name: str) -> User | None:
    """Phones capitalise the first letter, so case does not matter."""
    name = User.normalize_username(name.strip())
    return User.objects.filter(username=name).first() or User.objects.filter(username__iexact=name).first()


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {  # type: ignore[operator]
        "invalid_login": _("The username or the password is wrong.")
    }

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        return user.username if (user := find_user(name)) else name


class JoinForm(UserCreationForm[User]):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].help_text = _("Your team sees it. Letters of any script and digits, with no spaces.")
        self.fields["username"].widget.attrs["dir"] = "auto"
        self.fields["password1"].help_text = password_help()
        self.fields["password2"].help_text = ""


class InviteForm(forms.Form):
    note = forms.CharField(
        label=_("Who is it for?"), max_length=200, required=False, widget=forms.TextInput({"dir": "auto"})
    )
    administrator = forms.BooleanField(label=_("As an administrator"), required=False)


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=100, widget=forms.TextInput({"dir": "auto"}))
