from django.db import models
from django.utils import timezone


class Letter(models.Model):
    """An e-mail, and what became of it. Its body is erased as soon as nothing will send it again."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    class Fault(models.TextChoices):
        SERVER = "server"
        ADDRESS = "address"
        CONTENT = "content"

    address = models.EmailField()
    subject = models.CharField(max_length=300)
    body = models.TextField()
    scope = models.CharField(max_length=40, db_index=True, default="")
    is_secret = models.BooleanField(default=False, help_text="It may hold a way into an account.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    fault = models.CharField(max_length=10, choices=Fault, blank=True)
    reason = models.TextField(blank=True, help_text="In our words, which any visitor may read.")
    reply = models.TextField(blank=True, help_text="In the server's words, for organizers and admins.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    tried_at = models.DateTimeField(null=True)
    timed_out_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return self.subject
