from django.db import models
from django.utils import timezone


class Event(models.Model):
    """One deliberate act. It names its actor and subject as text, so that it outlives both."""

    scope = models.CharField(max_length=40, db_index=True)
    actor = models.CharField(max_length=150)
    action = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"
