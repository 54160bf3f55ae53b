"""Teams, submissions and jobs while a competition runs."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.jobs.models import Job
from tenpercent.standings.feedback import feedback
from tenpercent.submissions.models import Status
from tenpercent.web.forms.small import CountForm, ReasonForm, TeamFilterForm
from tenpercent.web.pages import (
    back,
    cleaned,
    for_organizers,
    paginate,
    search_text,
    show,
)
from tenpercent.workflows import refereeing
from tenpercent.workflows.access import Visit
from tenpercent.workflows.closing import failures_in_the_way
from tenpercent.workflows.inspecting import flags_of


@for_organizers
def teams(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    found = here.competition.teams.select_related("standing").prefetch_related(
        "memberships__account", "methods"
    )
    if text := search_text(request):
        by_member = here.competition.memberships.filter(account__username__icontains=text).values("team")
        found = found.filter(Q(name__icontains=text) | Q(pk__in=by_member))
    return show(request, here, "manage/teams.html", page=paginate(request, found.order_by("name")))


@for_organizers
def team(request: HttpRequest, here: Visit, organizer: Account, team_id: int) -> HttpResponse:
    competition = here.competition
    found = get_object_or_404(competition.teams, pk=team_id)
    if request.method != "POST":
        return show(request, here, "manage/team.html", team=found)
    if "count" in request.POST:
        refereeing.grant_quota(competition, organizer, team_id, **cleaned(CountForm(request.POST)))
        return back(request, here, "manage_teams", f"{found} has its extra quota for today.")
    ruling = refereeing.reinstate if "reinstate" in request.POST else refereeing.disqualify
    ruling(competition, organizer, team_id, **cleaned(ReasonForm(request.POST)))
    return back(request, here, "manage_teams")


@for_organizers
def submissions(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    competition = here.competition
    found = competition.submissions.select_related("team", "account").defer("sketch")
    if request.GET.get("status") in Status.values:
        found = found.filter(status=request.GET["status"])
    team = cleaned(TeamFilterForm(request.GET, competition))["team"]
    if team:
        found = found.filter(team=team)
    if text := search_text(request):
        found = found.filter(team__in=competition.teams.filter(name__icontains=text))
    page = paginate(request, found.order_by("-pk"))
    return show(
        request,
        here,
        "manage/submissions.html",
        page=page,
        team=team,
        rows=[feedback(competition, submission) for submission in page],
        in_the_way=set(failures_in_the_way(competition).values_list("pk", flat=True)),
        states=Status.values,
    )


@require_POST
@for_organizers
def rule_on_submission(
    request: HttpRequest, here: Visit, organizer: Account, submission_id: int
) -> HttpResponse:
    get_object_or_404(here.competition.submissions, pk=submission_id)
    if "waive" in request.POST:
        refereeing.waive(here.competition, organizer, submission_id)
    elif "retry" in request.POST:
        refereeing.retry_submission(here.competition, organizer, submission_id)
    else:
        refereeing.rescore(here.competition, organizer, submission_id)
    return back(request, here, "manage_submissions")


@require_POST
@for_organizers
def rescore_all(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    count = refereeing.rescore(here.competition, organizer)
    return back(request, here, "manage_submissions", f"Submissions to be scored again: {count}.")


@for_organizers
def jobs(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    found = Job.objects.filter(scope=here.competition.scope).order_by("-pk")
    if request.GET.get("status") in Job.State.values:
        found = found.filter(state=request.GET["status"])
    page, anchors = paginate(request, found), dict(here.competition.anchors.values_list("pk", "name"))
    titled = [(job, _title(job, anchors)) for job in page]
    return show(request, here, "manage/jobs.html", page=page, jobs=titled, states=Job.State.values)


def _title(job: Job, anchors: dict[int, str]) -> str:
    if job.kind == "score":
        return f"Submission {job.subject_id}"
    if job.kind in ("anchor", "anchor-file"):
        return f"Anchor {anchors.get(job.subject_id, '(removed)')}"
    return job.kind.capitalize()


@require_POST
@for_organizers
def retry_job(request: HttpRequest, here: Visit, organizer: Account, job_id: int) -> HttpResponse:
    refereeing.retry_job(here.competition, organizer, job_id)
    return back(request, here, "manage_jobs")


@for_organizers
def integrity(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    return show(request, here, "manage/integrity.html", flags=flags_of(here.competition))
