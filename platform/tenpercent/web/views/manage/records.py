"""Exports and the log."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.audit.models import Event
from tenpercent.transfers import download, download_archive, download_table
from tenpercent.web.pages import (
    for_organizers,
    paginate,
    show,
)
from tenpercent.workflows.access import Visit
from tenpercent.workflows.exporting import ARCHIVES, TABLES, hand_out_hidden_file


@for_organizers
def exports(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    split = here.competition.prepared_split
    hidden = split.files.filter(is_published=False).order_by("-name") if split else []
    return show(request, here, "manage/exports.html", hidden=hidden)


@for_organizers
def export(request: HttpRequest, here: Visit, organizer: Account, name: str) -> HttpResponseBase:
    competition = here.competition
    if name not in TABLES and name not in ARCHIVES:
        raise Http404
    record(competition.scope, organizer, f"exported {name}")
    if name in TABLES:
        return download_table(TABLES[name](competition), f"{competition.slug}-{name}")
    return download_archive(list(ARCHIVES[name](competition)), f"{competition.slug}-{name}")


@require_POST
@for_organizers
def hidden_file(request: HttpRequest, here: Visit, organizer: Account, name: str) -> HttpResponseBase:
    found = hand_out_hidden_file(here.competition, organizer, name)
    return download(found.key, found.name)


@for_organizers
def log(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    events = Event.objects.filter(scope=here.competition.scope)
    return show(request, here, "manage/log.html", page=paginate(request, events))
