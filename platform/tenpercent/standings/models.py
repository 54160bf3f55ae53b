from django.db import models

from tenpercent.anchors.models import Anchor
from tenpercent.competitions.models import Competition
from tenpercent.submissions.models import Submission
from tenpercent.teams.models import Team

# Best first. The earlier submission wins a tie.
QUIZ_ORDER = ("quiz_rmse", "quiz_at", "quiz_submission")
TEST_ORDER = ("test_rmse", "test_at", "test_submission")


class Standing(models.Model):
    """The stored result of replaying a team's submissions. Scores are at the precision shown."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="standings")
    team = models.OneToOneField(Team, models.CASCADE, related_name="standing")
    entries = models.PositiveIntegerField()
    picks = models.JSONField(help_text="The submissions that count on the test, chosen or by default.")
    quiz_rmse = models.FloatField()
    quiz_at = models.DateTimeField()
    quiz_submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    test_rmse = models.FloatField()
    test_at = models.DateTimeField()
    test_submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["competition", *QUIZ_ORDER, "team"]),
            models.Index(fields=["competition", *TEST_ORDER, "team"]),
        ]

    def __str__(self) -> str:
        return str(self.team)


class Step(models.Model):
    """A time during which one submission was a team's best on the quiz. Past boards and charts read these."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="steps")
    team = models.ForeignKey(Team, models.CASCADE, related_name="steps")
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="+")
    quiz_rmse = models.FloatField()
    at = models.DateTimeField()
    until = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["competition", "quiz_rmse", "at", "submission", "until", "team"])]

    def __str__(self) -> str:
        return f"{self.team} from {self.at}"


class Analysis(models.Model):
    """A team's or an anchor's result on the test, looked at closely. There is none until final."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="analyses")
    team = models.OneToOneField(Team, models.CASCADE, null=True, related_name="+")
    anchor = models.OneToOneField(Anchor, models.CASCADE, null=True, related_name="+")
    low = models.FloatField()
    high = models.FloatField()
    is_tied = models.BooleanField(help_text="With the winner, statistically.")
    breakdown = models.JSONField()

    def __str__(self) -> str:
        return f"Analysis of {self.team or self.anchor}"


class Comparison(models.Model):
    """The Ladder's verdict on a submission against its team's best at the time."""

    candidate = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    best = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    is_better = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "best"], name="one_verdict_a_pair")]

    def __str__(self) -> str:
        return f"{self.candidate_id} against {self.best_id}"


class Inspection(models.Model):
    """The latest search for copies among a competition's submissions. For organizers alone."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="inspection")
    basis = models.CharField(max_length=100, help_text="What there was to search, to tell when it is stale.")
    copies = models.JSONField(help_text="Pairs of submissions, by id.")
    anchor_copies = models.JSONField(help_text="A submission's id and an anchor's name.")
    plain_directions = models.BinaryField(default=b"", help_text="Worked out from the split, only once.")

    def __str__(self) -> str:
        return f"Inspection of {self.competition}"
