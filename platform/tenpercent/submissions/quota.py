"""How many uploads a team may still make today. What is used is counted from the submissions
themselves, so a refused or failed one gives its share back by no longer counting."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from tenpercent.competitions.models import Competition
from tenpercent.refusals import TooSoon
from tenpercent.submissions.models import COUNTED, Status, Submission
from tenpercent.teams.models import Team

MOST_REFUSED_AN_HOUR = 60


@dataclass(frozen=True)
class Quota:
    allowed: int
    used: int
    resets_at: datetime

    @property
    def left(self) -> int:
        return max(0, self.allowed - self.used)


def quota_of(competition: Competition, team: Team, at: datetime) -> Quota:
    day = at.astimezone(competition.zone).date()
    start, end = (datetime.combine(day + timedelta(days), time(), competition.zone) for days in (0, 1))
    today = Submission.objects.filter(status__in=COUNTED, received_at__gte=start, received_at__lt=end)
    own = today.filter(team=team)
    brought_along = today.filter(competition=competition, charged_to__memberships__team=team)
    used = own.values("pk").union(brought_along.values("pk")).count()
    return Quota(competition.daily_quota, used, end)


def require_quota(competition: Competition, team: Team, at: datetime) -> None:
    quota = quota_of(competition, team, at)
    if not quota.left:
        raise TooSoon(
            f"Your team has used today's quota of {quota.allowed}. "
            f"It resets at {quota.resets_at:%H:%M %Z on %Y-%m-%d}.",
            quota.resets_at,
        )


def require_few_refusals(team: Team, at: datetime) -> None:
    hour = timedelta(hours=1)
    refused = team.submissions.filter(status=Status.REFUSED, received_at__gt=at - hour)
    if oldest := refused.order_by("-received_at")[MOST_REFUSED_AN_HOUR - 1 :].first():
        raise TooSoon(
            f"{MOST_REFUSED_AN_HOUR} of your team's files were refused within an hour. "
            "Try `tenpercent check` on the file, and upload it later.",
            oldest.received_at + hour,
        )
