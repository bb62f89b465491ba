from django.contrib.auth.decorators import login_not_required
from django.http import JsonResponse
from django.shortcuts import render
from django.urls import include, path
from django.views.i18n import set_language

from jawabu.web.base import errors

_soon = lambda request: render(request, "base.html")  # noqa: E731

urlpatterns = [
    path("", _soon, name="home"),
    path("ask/", _soon, name="ask"),
    path("runs/", include(([path("", _soon, name="list")], "runs"))),
    path("api/docs", _soon, name="api_docs"),
    path("api/health", login_not_required(lambda request: JsonResponse({"status": "ok"}))),
    path("accounts/", include("jawabu.web.accounts.urls")),
    path("studio/", include("jawabu.web.studio.urls")),
    path("language/", login_not_required(set_language), name="set_language"),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
