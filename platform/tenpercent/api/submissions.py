from datetime import datetime

from django.shortcuts import get_object_or_404
from ninja import Router, Schema
from ninja.responses import Status as Answer

from tenpercent.api.auth import TokenRequest
from tenpercent.standings.feedback import feedback
from tenpercent.submissions.models import Status, Submission
from tenpercent.transfers import body_length, uploaded_file
from tenpercent.workflows.access import readable_submissions, visit
from tenpercent.workflows.submitting import receiving, submit

router = Router()

# Declared by hand: as a parameter, the file would be read before the sender is checked.
UPLOAD_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["file"],
                    "properties": {
                        "file": {"type": "string", "format": "binary"},
                        "note": {"type": "string"},
                    },
                }
            }
        },
    }
}


class SubmissionState(Schema):
    id: int
    status: Status
    received_at: datetime
    quiz_rmse: float | None
    test_rmse: float | None = None
    message: str


def _state(submission: Submission) -> SubmissionState:
    told = feedback(submission.competition, submission)
    return SubmissionState(
        id=submission.pk,
        status=told.status,
        received_at=submission.received_at,
        quiz_rmse=told.quiz_rmse,
        test_rmse=told.test_rmse,
        message=told.message,
    )


@router.post(
    "/competitions/{slug:slug}/submissions",
    response={202: SubmissionState},
    url_name="submit",
    exclude_defaults=True,
    openapi_extra=UPLOAD_BODY,
)
def post_submission(request: TokenRequest, slug: str) -> Answer[SubmissionState]:
    """Upload predictions. The same bytes again return the same submission, at no cost."""
    here = visit(request.auth, slug)
    with receiving(here, body_length(request)) as account:
        submission = submit(here.competition, account, uploaded_file(request), request.POST.get("note", ""))
    return Answer(202, _state(submission))


@router.get("/submissions/{int:submission_id}", response=SubmissionState, exclude_defaults=True)
def get_submission(request: TokenRequest, submission_id: int) -> SubmissionState:
    return _state(get_object_or_404(readable_submissions(request.auth), pk=submission_id))
