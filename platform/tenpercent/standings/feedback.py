"""What a team and the organizers are told about a submission."""

from dataclasses import dataclass

from tenpercent.competitions.models import Competition
from tenpercent.standings.replay import shown
from tenpercent.submissions.models import Submission


@dataclass(frozen=True)
class Feedback:
    submission: Submission
    quiz_rmse: float | None
    test_rmse: float | None


def feedback(competition: Competition, submission: Submission) -> Feedback:
    quiz, test = submission.quiz_rmse, submission.test_rmse
    return Feedback(
        submission,
        quiz_rmse=None if quiz is None else shown(quiz),
        test_rmse=shown(test) if test is not None and competition.is_final else None,
    )
