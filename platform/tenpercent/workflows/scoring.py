"""The job that scores a submission."""

from tenpercent import files
from tenpercent.competitions.locking import locked
from tenpercent.datasets.solutions import mark
from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.standings.storing import refresh_standing
from tenpercent.submissions.models import PENDING, Status, Submission
from tenpercent.workflows.closing import finalize_if_ready
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.progress import Progress


def _score(submission_id: int, progress: Progress) -> Commit:
    submission = Submission.objects.select_related("competition__split").get(pk=submission_id)
    Submission.objects.filter(pk=submission_id, status=Status.QUEUED).update(status=Status.RUNNING)
    try:
        with files.read(submission.file_key) as upload:
            marks = mark(submission.competition.split, upload, submission.file_name)
    except InputError as error:
        reason = str(error)
        return lambda: _settle(submission_id, Status.REFUSED, reason)
    return lambda: _settle(
        submission_id, Status.SCORED, "\n".join(marks.notices), marks.quiz_rmse, marks.test_rmse
    )


def _fail(submission_id: int, reason: str) -> None:
    _settle(submission_id, Status.FAILED, f"{reason} The fault is the platform's, and this cost no quota.")


def _settle(
    submission_id: int, status: Status, message: str, quiz: float | None = None, test: float | None = None
) -> None:
    submission = Submission.objects.filter(pk=submission_id)
    with locked(submission.get().competition_id) as competition:
        printable = message.replace("\0", "")  # a quoted cell can hold anything, and PostgreSQL cannot
        pending = submission.filter(status__in=PENDING)
        if pending.update(status=status, message=printable, quiz_rmse=quiz, test_rmse=test):
            refresh_standing(competition, submission.get().team_id)
            finalize_if_ready(competition)


SCORE = register(Handler("score", "scoring", _score, _fail))
