"""Error responses, as a page for a person and as JSON for a program."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/") or request.headers.get("Accept", "").startswith("application/json")


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if wants_json(request):
        return JsonResponse({"detail": message}, status=status)
    titles = {403: _("Not allowed"), 404: _("Not found"), 413: _("Too large"), 429: _("Please wait")}
    context = {"title": titles.get(status, _("That did not work")), "message": message}
    return render(request, "base/error.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 400, _("The server could not read this request."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, str(exception) or _("Your account may not do this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, _("There is nothing at this address."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(
        request, 403, _("This form has expired, or cookies are off. Go back, reload the page and try again.")
    )


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("The server failed. Its log has the details.")
    if wants_json(request):
        return JsonResponse({"detail": message}, status=500)
    # Without the request, whose user comes from the database that may have failed.
    page = render_to_string("base/error.html", {"title": _("That did not work"), "message": message})
    return HttpResponse(page, status=500)
