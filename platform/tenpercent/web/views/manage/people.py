"""The accounts that are in a competition, or at its door."""

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Admission
from tenpercent.web.pages import back, for_organizers, paginate, search_text, show
from tenpercent.workflows import admitting
from tenpercent.workflows.access import Visit


@for_organizers
def index(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    competition, text, theirs = here.competition, search_text(request), Q(account=OuterRef("pk"))
    people = admitting.people_of(competition).annotate(
        team_name=competition.memberships.filter(theirs).values("team__name")[:1],
        roster_id=competition.seats.filter(theirs).values("roster_id")[:1],
        admission=competition.admissions.filter(theirs).values("state")[:1],
        is_removed=Exists(competition.removals.filter(theirs)),
    )
    found = people.filter(Q(username__icontains=text) | Q(email__icontains=text))
    is_asking = Exists(competition.admissions.filter(theirs, state=Admission.State.ASKED))
    page = paginate(request, found.order_by(is_asking.desc(), "username"))
    return show(request, here, "manage/people.html", page=page)


@require_POST
@for_organizers
def decide(request: HttpRequest, here: Visit, organizer: Account, account_id: int) -> HttpResponse:
    decision = admitting.grant_entry if "grant" in request.POST else admitting.deny_entry
    decision(here.competition, organizer, account_id)
    return back(request, here, "manage_people")
