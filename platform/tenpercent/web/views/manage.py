from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from tenpercent.audit.models import Event
from tenpercent.submissions.models import PENDING
from tenpercent.web.pages import in_competition, show
from tenpercent.workflows import closing
from tenpercent.workflows.access import Visit


@in_competition
def dashboard(request: HttpRequest, here: Visit) -> HttpResponse:
    here.as_organizer()
    pending = here.competition.submissions.filter(status__in=PENDING).count()
    events = Event.objects.filter(scope=here.competition.scope)[:20]
    return show(request, here, "manage/dashboard.html", pending=pending, events=events)


@require_POST
@in_competition
def close(request: HttpRequest, here: Visit) -> HttpResponse:
    closing.close(here.competition, here.as_organizer())
    return redirect("manage", here.competition.slug)


@require_POST
@in_competition
def reopen(request: HttpRequest, here: Visit) -> HttpResponse:
    closing.reopen(here.competition, here.as_organizer())
    return redirect("manage", here.competition.slug)


@require_POST
@in_competition
def publish(request: HttpRequest, here: Visit) -> HttpResponse:
    competition = closing.publish(here.competition, here.as_organizer())
    return redirect("leaderboard" if competition.is_final else "manage", competition.slug)
