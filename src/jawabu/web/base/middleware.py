"""What every request passes: a known Host, a limit on its size, and a content security policy on the reply."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseRedirect
from django.http.request import split_domain_port
from django.urls import is_valid_path
from django.utils.deprecation import MiddlewareMixin
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from jawabu.core.limits import MEGABYTE
from jawabu.web.base.errors import error_response, wants_json
from jawabu.web.base.throttling import TooManyRequestsError
from jawabu.web.limits import MAX_REQUEST_BYTES

Handler = Callable[[HttpRequest], HttpResponse]
View = TypeVar("View", bound=Callable[..., Any])

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def security_headers(handle: Handler) -> Handler:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = handle(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return with_policy


def known_host(handle: Handler) -> Handler:
    def if_known(request: HttpRequest) -> HttpResponse:
        try:
            known = settings.JAWABU_ADDRESS.answers_to(split_domain_port(request.get_host())[0])
        except DisallowedHost:
            known = False
        if known:
            return handle(request)
        message = "This server does not answer to that host name. To use it, start the server with --public-url.\n"
        return HttpResponseBadRequest(message, content_type="text/plain")

    return if_known


def redirect_from_post_only(handle: Handler) -> Handler:
    """Redirect a GET of a POST-only address to the page above. A login or a change of language may lead to one."""

    def leading(request: HttpRequest) -> HttpResponse:
        response = handle(request)
        browsing = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
        if response.status_code != 405 or not browsing or wants_json(request):
            return response
        above = (f"{parent}/" for parent in PurePosixPath(request.path).parents)
        return HttpResponseRedirect(escape_uri_path(next(filter(is_valid_path, above), "/")))

    return leading


def allow_upload(max_bytes: int) -> Callable[[View], View]:
    """Let a view take files of this size in all. Its other fields keep the usual limit."""

    def allowing(view: View) -> View:
        view.max_upload_bytes = max_bytes  # type: ignore[attr-defined]
        return view

    return allowing


def upload_bytes(view: object) -> int:
    return getattr(view, "max_upload_bytes", 0)


class LimitsMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, TooManyRequestsError):
            return None
        usual = ngettext(
            "Too many requests. Try again in %(count)d second.",
            "Too many requests. Try again in %(count)d seconds.",
            exception.seconds,
        )
        response = error_response(request, 429, exception.message or usual % {"count": exception.seconds})
        response["Retry-After"] = exception.seconds
        return response

    def process_view(self, request: HttpRequest, view: object, *arguments: object) -> HttpResponse | None:
        if int(request.META.get("CONTENT_LENGTH") or 0) <= upload_bytes(view) + MAX_REQUEST_BYTES:
            return None
        megabytes = (upload_bytes(view) or MAX_REQUEST_BYTES) / MEGABYTE
        return error_response(request, 413, _("The limit here is %(megabytes)s MB.") % {"megabytes": f"{megabytes:g}"})
