"""What `jawabu users` does. Each call works while the server runs."""

from typing import TYPE_CHECKING, Any

from jawabu.core.errors import UsageError
from jawabu.core.options import check_positive
from jawabu.web.address import origin, remembered_url
from jawabu.web.limits import INVITATION_DAYS, MAX_INVITATION_DAYS
from jawabu.web.setup import setup_django

if TYPE_CHECKING:
    from django.contrib.auth.models import User

_COMMAND = "jawabu users"


def create_user(name: str, password: str, *, admin: bool = False) -> dict[str, Any]:
    """While there is no administrator, the new account becomes one."""
    setup_django(_COMMAND)
    from jawabu.web.accounts.forms import JoinForm

    form = JoinForm({"username": name, "password1": password, "password2": password})
    for field, what in (("username", f"the name {name!r}"), ("password1", "the password")):
        if field in form.errors:
            raise UsageError(f"{what} cannot be used", " ".join(map(str, form.errors[field])))
    user = form.new_user()
    user.is_superuser = admin or not _has_administrator()
    user.save()
    return _described(user)


def invite(*, note: str = "", admin: bool = False, days: int = INVITATION_DAYS, public_url: str | None = None) -> str:
    """A link by which one person makes an account."""
    check_positive(days=days)
    if days > MAX_INVITATION_DAYS:
        raise UsageError(f"--days is {days}", f"An invitation lasts up to {MAX_INVITATION_DAYS} days.")
    setup_django(_COMMAND)
    from jawabu.web.accounts.invitations import create_invitation

    if not (admin or _has_administrator()):
        raise UsageError("there is no administrator yet", "Make one first: jawabu users create NAME --admin")
    return _url(public_url) + create_invitation(note=note, administrator=admin, days=days)[1]


def reset_link(name: str, *, public_url: str | None = None) -> str:
    """A link by which this person sets a new password."""
    user = _named(name)
    from jawabu.web.accounts import people

    return _url(public_url) + people.reset_path(user)


def create_token(name: str, *, label: str = "terminal") -> str:
    """An API token that stands for this person. It cannot be shown again."""
    user = _named(name)
    from jawabu.web.accounts import people

    return people.create_token(user, label)[1]


def revoke_token(number: int) -> None:
    """`list_users` gives each token's number."""
    setup_django(_COMMAND)
    from jawabu.web.accounts.models import Token

    if not Token.objects.filter(pk=number).delete()[0]:
        raise UsageError(f"there is no token {number}", "See the numbers with: jawabu users list")


def list_users() -> list[dict[str, Any]]:
    setup_django(_COMMAND)
    from django.contrib.auth.models import User

    return [_described(user) for user in User.objects.prefetch_related("tokens").order_by("username")]


def set_active(name: str, active: bool) -> None:
    user = _named(name)
    from jawabu.web.accounts import people

    (people.activate if active else people.deactivate)(user)


def set_admin(name: str, admin: bool) -> None:
    user = _named(name)
    from jawabu.web.accounts import people

    people.set_administrator(user, admin)


def _named(name: str) -> "User":
    setup_django(_COMMAND)
    from jawabu.web.accounts.forms import find_user

    if user := find_user(name):
        return user
    raise UsageError(f"there is no account named {name!r}", "See the names with: jawabu users list")


def _has_administrator() -> bool:
    from django.contrib.auth.models import User

    return User.objects.filter(is_superuser=True, is_active=True).exists()


def _url(public_url: str | None) -> str:
    return remembered_url() if public_url is None else origin(public_url)


def _described(user: "User") -> dict[str, Any]:
    return {
        "name": user.username,
        "admin": user.is_superuser,
        "active": user.is_active,
        "last_login": user.last_login and user.last_login.isoformat(timespec="seconds"),
        "tokens": [{"number": token.pk, "label": token.name} for token in user.tokens.all()],
    }
