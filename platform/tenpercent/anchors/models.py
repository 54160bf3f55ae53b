from django.db import models

from tenpercent.competitions.models import Competition
from tenpercent.files import KeyField


class Anchor(models.Model):
    """A reference model's entry in a competition, or an organizer's own file of predictions."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SCORED = "scored"
        SKIPPED = "skipped"
        FAILED = "failed"
        OUTDATED = "outdated"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="anchors")
    name = models.CharField(max_length=40)
    file_key = KeyField(max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    reason = models.TextField(blank=True)
    report = models.JSONField(default=dict, help_text="Settings, probe RMSE, learning curve and times.")
    quiz_rmse = models.FloatField(null=True)
    test_rmse = models.FloatField(null=True)
    sketch = models.BinaryField(default=b"")
    predictions_key = KeyField(max_length=100, blank=True)
    space_key = KeyField(max_length=100, blank=True, help_text="Its item vectors, if it has any.")
    scored_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "name"], name="one_anchor_a_name")]

    def __str__(self) -> str:
        return self.name
