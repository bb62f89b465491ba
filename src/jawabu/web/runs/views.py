"""The pages of runs. Each names its runs as `?run=NAME`."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from jawabu.core.errors import JawabuError
from jawabu.text.languages import get_language
from jawabu.web import limits
from jawabu.web.base.errors import error_response
from jawabu.web.base.rendering import paginate
from jawabu.web.runs import reports, tables
from jawabu.web.runs.folder import ListedRun


@require_safe
def run_list(request: HttpRequest) -> HttpResponse:
    """List the runs. Chosen ones stay on top, so that any two can be chosen across pages and searches."""
    runs = _all_runs()
    chosen = [listed for name, listed in runs.items() if name in request.GET.getlist("run")]
    words = request.GET.get("q", "").casefold().split()[:10]
    others = [listed for listed in runs.values() if listed not in chosen and _has_words(listed, words)]
    shown = paginate(request, others)
    rows = [
        {"listed": listed, "chosen": listed in chosen} | (tables.summary(listed.run) if listed.run else {})
        for listed in (*chosen[: limits.MAX_RUNS_IN_REPORT], *shown)
    ]
    context = {"has_folder": settings.JAWABU_RUNS is not None, "total": len(runs), "rows": rows, "shown": shown}
    return render(request, "runs/list.html", context)


@require_safe
def run_page(request: HttpRequest) -> HttpResponse:
    listed = next(iter(_chosen(request)), None)
    if listed is None or listed.run is None:
        raise Http404
    context = {
        "listed": listed,
        "summary": tables.summary(listed.run),
        "warnings": [settings.JAWABU_RUNS.without_root(warning) for warning in listed.run.warnings[:20]],
        "shown": paginate(request, list(tables.results(listed.run)), limits.SCORES_PER_PAGE),
    }
    return render(request, "runs/run.html", context)


@require_safe
def report(request: HttpRequest) -> HttpResponse:
    runs, suffix = _chosen(request), request.GET.get("download", "html")
    if suffix not in reports.FORMATS:
        raise Http404
    if not 1 <= len(runs) <= limits.MAX_RUNS_IN_REPORT:
        return _choose_again(
            request, runs, _("Choose from 1 to %(count)d runs.") % {"count": limits.MAX_RUNS_IN_REPORT}
        )
    try:
        content = reports.report_bytes(tuple(runs), suffix, items="items" in request.GET)
    except JawabuError as error:
        return error_response(request, 409, settings.JAWABU_RUNS.without_root(error))
    if "download" not in request.GET:
        query = urlencode({"run": [listed.name for listed in runs]}, doseq=True)
        links = render_to_string("runs/report_links.html", {"query": query, "items": "items" in request.GET})
        content = content.replace(b"<header>", b"<header>" + links.encode(), 1)
    response = HttpResponse(content, content_type=f"{reports.FORMATS[suffix]}; charset=utf-8")
    if suffix == "html":
        response["Content-Security-Policy"] = reports.policy_of(content)
    if "download" in request.GET:
        response["Content-Disposition"] = str(content_disposition_header(True, f"report.{suffix}"))
    return response


@require_safe
def compare(request: HttpRequest) -> HttpResponse:
    runs = _chosen(request)
    if len(runs) != 2:
        return _choose_again(request, runs, _("Choose exactly two runs to compare."))
    # The list has the latest first, and the usual question is what the later run changed.
    first, second = runs[::-1] if "latest-first" in request.GET else runs
    assert first.run
    assert second.run
    metrics = tables.shared_metrics(first.run, second.run)
    metric = request.GET["metric"] if request.GET.get("metric") in metrics else None
    context: dict[str, Any] = {"first": first, "second": second, "metrics": metrics, "metric": metric}
    try:
        comparison = reports.comparison_of(first, second, metric)
    except JawabuError as error:
        context["error"] = settings.JAWABU_RUNS.without_root(error)
        return render(request, "runs/compare.html", context, status=409)
    shown = paginate(request, list(tables.differences(comparison)), limits.SCORES_PER_PAGE)
    context |= {"warnings": comparison.warnings, "shown": shown}
    return render(request, "runs/compare.html", context)


def _all_runs() -> dict[str, ListedRun]:
    return settings.JAWABU_RUNS.scan() if settings.JAWABU_RUNS else {}


def _chosen(request: HttpRequest) -> list[ListedRun]:
    runs, names = _all_runs(), dict.fromkeys(request.GET.getlist("run"))
    if not all(name in runs and runs[name].run for name in names):
        raise Http404
    return [runs[name] for name in names]


def _choose_again(request: HttpRequest, runs: list[ListedRun], message: str) -> HttpResponse:
    messages.warning(request, message)
    return redirect(reverse("runs:list", query={"run": [listed.name for listed in runs[: limits.MAX_RUNS_IN_REPORT]]}))


def _has_words(listed: ListedRun, words: list[str]) -> bool:
    parts = [listed.name]
    if words and listed.run:
        parts += [listed.run.model.get("name", ""), *{one.task for one in listed.run.results}]
        codes = {code for one in listed.run.results for code in (one.language, *one.language.split("-"))}  # eng-swa
        for language in map(get_language, codes):
            parts += [language.code, language.name, *language.other_names]
    text = " ".join(parts).casefold()
    return all(word in text for word in words)
