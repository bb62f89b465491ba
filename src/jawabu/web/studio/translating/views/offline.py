"""Working in a spreadsheet: taking pages, handing them in, and giving them back."""

from dataclasses import asdict

from django.contrib import messages
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from jawabu.web.studio import limits
from jawabu.web.studio.errors import RefusedError, cleaned
from jawabu.web.studio.files import download, on_disk
from jawabu.web.studio.routes import render_page
from jawabu.web.studio.translating import queues, sheet_uploads, sheets
from jawabu.web.studio.translating.forms import SheetForm, UploadForm
from jawabu.web.studio.translating.roles import COORDINATOR, TRANSLATOR
from jawabu.web.studio.translating.views.lines import target_of
from jawabu.web.studio.workflows import Access


def offline(request: HttpRequest, access: Access) -> HttpResponse:
    out = queues.translations(access).filter(queues.in_sheets()) if access.has(COORDINATOR) else sheets.held(access)
    holders = out.values("claimed_by", "claimed_by__username").annotate(pages=Count("*"), until=Min("claimed_until"))
    return render_page(
        request,
        access,
        "translating/offline.html",
        target=target_of(access),
        translates=access.has(TRANSLATOR),
        leads=access.has(COORDINATOR),
        take=SheetForm(initial={"pages": sheets.held(access).count() or limits.USUAL_SHEET_PAGES}),
        upload=UploadForm(),
        days=limits.SHEET_LIFE.days,
        holders=holders.order_by("claimed_by__username"),
        reports=request.session.pop(_report_key(access), ()),
    )


def take(request: HttpRequest, access: Access) -> HttpResponse:
    target = target_of(access)
    if not (pages := sheets.take(access, target, cleaned(SheetForm(request.POST))["pages"])):
        raise RefusedError(_("Nothing is left for you to translate."))
    name = f"{access.project.slug}-{access.language}.xlsx"
    return download(name, lambda path: sheets.write(path, pages, target, access.project.guidelines))


def upload(request: HttpRequest, access: Access) -> HttpResponse:
    target, reports = target_of(access), []
    with on_disk(cleaned(UploadForm(request.POST, request.FILES))["sheet"]) as paths:
        read = [(path.name, sheet_uploads.read(access, target, path)) for path in paths]
        for file_name, sheet in read:
            report = asdict(sheet_uploads.hand_in(access, target, sheet))
            for name in ("refused", "outdated", "returned", "faults"):
                report |= {name: report[name][: limits.MAX_LISTED_PROBLEMS], f"{name}_count": len(report[name])}
            reports.append(report | {"name": file_name})
    request.session[_report_key(access)] = reports
    return redirect(access.url("offline", access.language))


def give_back(request: HttpRequest, access: Access) -> HttpResponse:
    """Free the pages of one's spreadsheet. A coordinator may free anyone's."""
    holder = request.POST.get("holder", "")[:9]
    sheets.give_back(access, int(holder) if holder.isdecimal() and access.has(COORDINATOR) else access.user.pk)
    messages.success(request, _("These pages are free for others again."))
    return redirect(access.url("offline", access.language))


def _report_key(access: Access) -> str:
    return f"upload to {access.project.slug} {access.language}"
