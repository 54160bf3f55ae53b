from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.standings.feedback import feedback
from tenpercent.submissions.quota import quota_of
from tenpercent.transfers import body_length, download, uploaded_file
from tenpercent.web.pages import in_competition, page_number, show, with_account
from tenpercent.workflows.access import Visit, readable_submissions
from tenpercent.workflows.submitting import admit, submit
from tenpercent_scoring.limits import max_prediction_bytes

PAGE_SIZE = 25


@in_competition
def history(request: HttpRequest, here: Visit) -> HttpResponse:
    _, team = here.as_member()
    competition = here.competition
    submissions = team.submissions.select_related("account").order_by("-received_at", "-pk")
    page = Paginator(submissions, PAGE_SIZE).get_page(page_number(request))
    return show(
        request,
        here,
        "competition/submissions.html",
        page=page,
        rows=[feedback(competition, submission) for submission in page],
        is_waiting=any(submission.is_pending for submission in page),
        quota=quota_of(competition, team, timezone.now()),
        most_bytes=max_prediction_bytes(competition.split.qualifying_rows),
    )


@csrf_exempt
@require_POST
@in_competition
def upload(request: HttpRequest, here: Visit) -> HttpResponse:
    # The CSRF check reads the body, so it comes after the sender and the length are known to be right.
    return _accept_upload(request, here, admit(here, body_length(request)))


@csrf_protect
def _accept_upload(request: HttpRequest, here: Visit, account: Account) -> HttpResponse:
    started = timezone.now()
    submission = submit(here.competition, account, uploaded_file(request), request.POST.get("note", ""))
    if submission.received_at < started:
        messages.info(request, "Your team has already submitted this very file, so it cost no quota.")
    return redirect("submissions", here.competition.slug)


@with_account
def file(request: HttpRequest, account: Account, submission_id: int) -> FileResponse:
    submission = get_object_or_404(readable_submissions(account), pk=submission_id)
    return download(submission.file_key, submission.file_name)
