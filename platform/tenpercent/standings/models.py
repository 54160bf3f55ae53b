from django.db import models

from tenpercent.competitions.models import Competition
from tenpercent.submissions.models import Submission
from tenpercent.teams.models import Team


class Standing(models.Model):
    """The stored result of replaying a team's submissions. Scores are at the precision shown."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="standings")
    team = models.OneToOneField(Team, models.CASCADE, related_name="standing")
    entries = models.PositiveIntegerField()
    quiz_rmse = models.FloatField()
    quiz_at = models.DateTimeField()
    quiz_submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    test_rmse = models.FloatField()
    test_at = models.DateTimeField()
    test_submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["competition", "quiz_rmse", "quiz_at", "quiz_submission"]),
            models.Index(fields=["competition", "test_rmse", "test_at", "test_submission"]),
        ]

    def __str__(self) -> str:
        return str(self.team)
