from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Competition


class Team(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=60)
    is_example = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("competition", Lower("name"), name="one_team_a_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    account = models.ForeignKey(Account, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "account"], name="one_team_an_account")]

    def __str__(self) -> str:
        return f"{self.account} in {self.team}"
