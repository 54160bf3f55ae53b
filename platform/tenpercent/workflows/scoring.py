"""The job that scores a submission, for the first time or again."""

from functools import partial

from django.db.models import Q

from tenpercent import files
from tenpercent.competitions.locking import locked
from tenpercent.datasets.solutions import mark
from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.standings.models import Comparison
from tenpercent.submissions.models import PENDING, Status, Submission
from tenpercent.workflows.ranking import rerank
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.progress import Progress


def _score(submission_id: int, progress: Progress) -> Commit:
    submission = Submission.objects.select_related("competition__prepared_split").get(pk=submission_id)
    Submission.objects.filter(pk=submission_id, status=Status.QUEUED).update(status=Status.RUNNING)
    try:
        with files.read(submission.file_key) as upload:
            marks = mark(submission.competition.split, upload, submission.file_name)
    except InputError as error:
        return partial(
            _settle, submission, status=Status.REFUSED, message=str(error), quiz_rmse=None, test_rmse=None
        )
    return partial(
        _settle,
        submission,
        status=Status.SCORED,
        message="\n".join(marks.notices),
        quiz_rmse=marks.quiz_rmse,
        test_rmse=marks.test_rmse,
        sketch=marks.sketch,
        predictions_key=marks.store_predictions(),
    )


def _fail(submission_id: int, reason: str) -> None:
    submission = Submission.objects.get(pk=submission_id)
    if submission.is_rescoring:
        _settle(submission)  # its old score stands
    else:
        message = f"{reason} The fault is the platform's, and this cost no quota."
        _settle(submission, status=Status.FAILED, message=message)


def _settle(submission: Submission, **result: object) -> None:
    with locked(submission.competition_id) as competition:
        row = Submission.objects.filter(pk=submission.pk)
        if not row.filter(Q(status__in=PENDING) | Q(is_rescoring=True)).update(**result, is_rescoring=False):
            return
        if submission.predictions_key and "predictions_key" in result:
            files.discard_on_commit(submission.predictions_key)
            Comparison.objects.filter(Q(candidate=submission) | Q(best=submission)).delete()
        if not submission.is_late:
            rerank(competition, row.values_list("team", flat=True).get())


SCORE = register(Handler("score", "scoring", _score, _fail))
