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
