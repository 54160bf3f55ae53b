from django.db import models
from django.utils import timezone


class Dataset(models.Model):
    """Imported ratings and what came with them. Immutable."""

    name = models.CharField(max_length=200)
    checksum = models.CharField(max_length=64, db_index=True)
    is_generated = models.BooleanField(default=False)
    statistics = models.JSONField(default=dict)
    stored = models.JSONField(default=dict, help_text="Storage keys: ratings, and items, users, implicit.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Split(models.Model):
    """A dataset cut into train, probe, quiz and test. Immutable."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="splits")
    rule = models.JSONField()
    seed = models.TextField(help_text="Secret.")
    counts = models.JSONField()
    scale_low = models.FloatField()
    scale_high = models.FloatField()
    has_times = models.BooleanField()
    solution_key = models.CharField(max_length=100, help_text="The solution, prepared for scoring.")

    def __str__(self) -> str:
        return f"Split of {self.dataset}"

    @property
    def qualifying_rows(self) -> int:
        return int(self.counts["quiz"] + self.counts["test"])


class SplitFile(models.Model):
    split = models.ForeignKey(Split, models.CASCADE, related_name="files")
    name = models.CharField(max_length=60)
    is_published = models.BooleanField()
    key = models.CharField(max_length=100)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["split", "name"], name="one_file_a_name")]

    def __str__(self) -> str:
        return self.name
