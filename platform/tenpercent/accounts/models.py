from django.contrib.auth.models import AbstractUser
from django.db import models


class Account(AbstractUser):
    """A person with a login. `is_superuser` marks a site admin, who is not thereby an organizer."""

    can_organize = models.BooleanField(default=False)
    is_demo = models.BooleanField(default=False)

    @property
    def may_create_competitions(self) -> bool:
        return self.can_organize or self.is_superuser


def site_admins() -> models.QuerySet[Account]:
    return Account.objects.filter(is_superuser=True, is_active=True).order_by("pk")


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class SentForm(models.Model):
    """A form that was posted a moment ago, kept so that a repeat gets the same answer. See `sent_forms`."""

    digest = models.CharField(max_length=64, unique=True)
    browser = models.CharField(max_length=64, db_index=True)
    page = models.CharField(max_length=64)
    answer = models.BinaryField(null=True)
    """Encrypted. There is none while the form is being acted on."""
    answered_at = models.DateTimeField(null=True)
    can_be_reloaded = models.BooleanField(default=False)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.digest
