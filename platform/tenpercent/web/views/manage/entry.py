"""Who gets in, and who organizes."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Admission
from tenpercent.competitions.roster import MOST_ROSTER_BYTES, seats_in
from tenpercent.uploads import require_at_most
from tenpercent.web.forms.setup import EntryForm, RosterForm
from tenpercent.web.forms.small import UsernameForm
from tenpercent.web.pages import (
    back,
    check_csrf,
    cleaned,
    for_organizers,
    paginate,
    posted,
    show,
)
from tenpercent.web.views.manage.settings import saved
from tenpercent.workflows import admitting, configuring
from tenpercent.workflows.access import Visit


@for_organizers
def index(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    competition = here.competition
    form = EntryForm(posted(request), competition)
    if saved(form, here, organizer):
        return back(request, here, "manage_entry", "Saved.")
    undecided = competition.admissions.exclude(state=Admission.State.GRANTED)
    return show(
        request,
        here,
        "manage/entry.html",
        form=form,
        link=admitting.invitation_link(competition.invitation_key),
        roster_form=RosterForm(),
        page=paginate(request, competition.seats.select_related("account")),
        requests=undecided.select_related("account").order_by("state", "pk")[:200],
        can_mail=settings.MAIL_IS_SET_UP,
    )


@require_POST
@for_organizers
def renew_link(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    admitting.renew_link(here.competition, organizer)
    return back(request, here, "manage_entry", "The old link no longer works.")


@csrf_exempt
@require_POST
@for_organizers
def upload_roster(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    require_at_most(request, MOST_ROSTER_BYTES)
    check_csrf(request)
    file = cleaned(RosterForm(request.POST, request.FILES))["file"]
    seats = seats_in(file, file.name)
    added = admitting.add_to_roster(here.competition, organizer, seats)
    return back(request, here, "manage_entry", f"Rows read: {len(seats)}. New on the roster: {added}.")


@require_POST
@for_organizers
def mail_roster(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    count = admitting.mail_roster_links(here.competition, organizer)
    return back(request, here, "manage_entry", f"Invitations on their way: {count}.")


@require_POST
@for_organizers
def remove_seat(request: HttpRequest, here: Visit, organizer: Account, seat_id: int) -> HttpResponse:
    admitting.remove_from_roster(here.competition, organizer, seat_id)
    return back(request, here, "manage_entry")


@require_POST
@for_organizers
def decide(request: HttpRequest, here: Visit, organizer: Account, admission_id: int) -> HttpResponse:
    admitting.decide_request(here.competition, organizer, admission_id, approve="approve" in request.POST)
    return back(request, here, "manage_entry")


@require_POST
@for_organizers
def add_organizer(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    configuring.add_organizer(here.competition, organizer, **cleaned(UsernameForm(request.POST)))
    return back(request, here, "manage_entry")


@require_POST
@for_organizers
def remove_organizer(request: HttpRequest, here: Visit, organizer: Account, account_id: int) -> HttpResponse:
    configuring.remove_organizer(here.competition, organizer, account_id)
    return redirect("home") if account_id == organizer.pk else back(request, here, "manage_entry")
