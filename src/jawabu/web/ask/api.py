"""The JSON API."""

import json
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext as _
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.utils import check_csrf

from jawabu.core.errors import JawabuError
from jawabu.core.limits import MAX_QUESTION_CHARACTERS
from jawabu.core.version import __version__
from jawabu.web.accounts.middleware import bearer_secret
from jawabu.web.ask.schemas import Answer, Asked, Found, Health, Problem, Question
from jawabu.web.ask.service import AskService
from jawabu.web.ask.views import explain_error, question_too_long
from jawabu.web.base.errors import error_response

ERRORS = {
    400: "The body is not JSON.",
    401: "This server needs a login or a token.",
    403: "The request came from a page of another site, or has a login cookie and no CSRF token.",
    404: "The server was started without --index.",
    409: "The request does not fit this index: a condition that cannot be applied, or a retriever that needs vectors.",
    413: "The body or the question is too long.",
    422: "A field is missing, unknown or out of range.",
    429: "Too many questions. Retry-After gives the seconds to wait.",
    502: "The model failed.",
    504: "The model gave no reply within the server's --timeout.",
}
_PROBLEMS = dict.fromkeys(ERRORS, Problem)
_SEARCH_TOP_K = 10

api = NinjaAPI(title="jawabu", version=__version__, urls_namespace="api", openapi_url=None, docs_url=None)


@api.post("/ask", response={200: Answer} | _PROBLEMS, operation_id="ask", summary="Answer a question")
def ask(request: HttpRequest, body: Asked) -> HttpResponse:
    """The reply is what jawabu ask prints with --json."""
    return _json(_service(request, body).call(request, lambda backend: backend.ask(**body.model_dump())))


@api.post("/search", response={200: Found} | _PROBLEMS, operation_id="search", summary="Find passages")
def search(request: HttpRequest, body: Question) -> HttpResponse:
    """The reply is what jawabu search prints with --json."""
    how: dict[str, Any] = body.model_dump() | {"top_k": body.top_k or _SEARCH_TOP_K}
    return _json(_service(request, body).call(request, lambda backend: backend.search(**how)))


@api.get("/health", response={200: Health, 503: Problem}, operation_id="health", summary="Check the server")
def health(request: HttpRequest) -> HttpResponse:
    """Never needs a login. Gives 503 if the database does not answer."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return error_response(request, 503, "The database does not answer.")
    return _json({"status": "ok"})


@api.exception_handler(JawabuError)
def _failed(request: HttpRequest, error: JawabuError) -> HttpResponse:
    return error_response(request, *explain_error(request, error))


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # A location starts with "body" and the parameter's name.
    problems = ((".".join(map(str, one["loc"][2:]))[:100] or "body", one["msg"]) for one in error.errors[:10])
    return error_response(request, 422, " ".join(f"{place}: {message}." for place, message in problems))


def api_urls() -> tuple[list[Any], str, str]:
    patterns, app, namespace = api.urls
    routes = [one for one in patterns if isinstance(one, URLPattern) and one.name != "api-root"]
    for route in routes:
        if route.name == "health":
            login_not_required(route.callback)
    return routes, app, namespace


def _service(request: HttpRequest, body: Question) -> AskService:
    _refuse_other_sites(request)
    if len(body.question) > MAX_QUESTION_CHARACTERS:
        raise HttpError(413, question_too_long())
    service: AskService | None = settings.JAWABU_ASK_SERVICE
    if service is None:
        raise HttpError(404, _("This server has no index. Start it with --index."))
    return service


def _refuse_other_sites(request: HttpRequest) -> None:
    """Refuse a forged request. Another site can send a user's cookies, but cannot add a header or choose its Origin."""
    if bearer_secret(request):
        return
    if request.user.is_authenticated:
        if check_csrf(request):
            raise PermissionDenied(_("Send an API token, or the CSRF token that goes with your login."))
    elif request.headers.get("Origin") not in (None, f"{request.scheme}://{request.get_host()}"):
        raise PermissionDenied(_("Pages of other sites may not use this server."))


def _json(document: object) -> HttpResponse:
    """Give a JSON response. A lone surrogate in a model's reply becomes the escape that JSON reads back."""
    body = json.dumps(document, ensure_ascii=False).encode(errors="backslashreplace")
    return HttpResponse(body, content_type="application/json")
