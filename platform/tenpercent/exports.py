from django.http import Http404, HttpResponseBase

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.models import Competition
from tenpercent.downloads import download_archive, download_table
from tenpercent.workflows.exporting import ARCHIVES, TABLES


def export_response(competition: Competition, organizer: Account, name: str) -> HttpResponseBase:
    if name not in TABLES and name not in ARCHIVES:
        raise Http404
    record(competition.scope, organizer, f"exported {name}")
    if name in TABLES:
        return download_table(TABLES[name](competition), f"{competition.slug}-{name}")
    return download_archive(list(ARCHIVES[name](competition)), f"{competition.slug}-{name}", organizer)
