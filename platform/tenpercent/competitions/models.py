from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.datasets.models import Split


class Phase(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"
    FINAL = "final"


class Competition(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=120)
    description = models.TextField(blank=True)
    rules = models.TextField()
    split = models.ForeignKey(Split, models.PROTECT, related_name="competitions")
    organizers = models.ManyToManyField(Account, related_name="organized")

    time_zone = models.CharField(max_length=64, default="UTC")
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    publish_requested_at = models.DateTimeField(null=True)
    final_at = models.DateTimeField(null=True)

    daily_quota = models.PositiveSmallIntegerField(default=5)
    final_picks = models.PositiveSmallIntegerField(default=2)
    house_model = models.CharField(max_length=40, default="item-knn")
    house_quiz_rmse = models.FloatField(null=True, help_text="Frozen once known.")
    house_test_rmse = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.title

    def phase_at(self, moment: datetime) -> Phase:
        if self.final_at:
            return Phase.FINAL
        if self.opens_at is None or moment < self.opens_at:
            return Phase.DRAFT
        if self.closes_at and moment >= self.closes_at:
            return Phase.CLOSED
        return Phase.OPEN

    @property
    def phase(self) -> Phase:
        return self.phase_at(timezone.now())

    @property
    def is_final(self) -> bool:
        return self.final_at is not None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def scope(self) -> str:
        """What this competition's jobs and log entries are filed under."""
        return f"competition:{self.pk}"


class Acceptance(models.Model):
    """An account's agreement to the rules."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="acceptances")
    account = models.ForeignKey(Account, models.CASCADE, related_name="acceptances")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.account} in {self.competition}"
