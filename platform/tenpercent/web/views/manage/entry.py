"""Who gets in, and who organizes."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.web.forms.roster import RosterFileForm
from tenpercent.web.forms.setup import EntryForm
from tenpercent.web.forms.small import UsernameForm
from tenpercent.web.pages import (
    back,
    cleaned,
    for_organizers,
    paginate,
    posted,
    show,
)
from tenpercent.web.views.manage.settings import saved
from tenpercent.workflows import admitting, organizers
from tenpercent.workflows.access import Visit


@for_organizers
def index(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    competition = here.competition
    form = EntryForm(posted(request), competition)
    if saved(form, here, organizer):
        return back(request, here, "manage_entry", "Saved.")
    return show(
        request,
        here,
        "manage/entry.html",
        form=form,
        link=admitting.invitation_link(competition.invitation_key),
        roster_form=RosterFileForm(),
        page=paginate(request, competition.seats.select_related("account")),
        can_mail=settings.MAIL_IS_SET_UP,
    )


@require_POST
@for_organizers
def renew_link(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    admitting.renew_link(here.competition, organizer)
    return back(request, here, "manage_entry", "The old link no longer works.")


@require_POST
@for_organizers
def add_organizer(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    organizers.add_organizer(here.competition, organizer, **cleaned(UsernameForm(request.POST)))
    return back(request, here, "manage_entry")


@require_POST
@for_organizers
def remove_organizer(request: HttpRequest, here: Visit, organizer: Account, account_id: int) -> HttpResponse:
    organizers.remove_organizer(here.competition, organizer, account_id)
    return redirect("home") if account_id == organizer.pk else back(request, here, "manage_entry")
