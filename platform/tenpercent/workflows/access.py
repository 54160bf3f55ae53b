"""Who may see what. One call fetches and authorises: 404 for outsiders, 403 for those who may only look."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Competition
from tenpercent.datasets.models import SplitFile
from tenpercent.refusals import Forbidden
from tenpercent.submissions.models import Submission
from tenpercent.teams.models import Team


@dataclass(frozen=True)
class Visit:
    """A competition, and what the one who asks is to it."""

    competition: Competition
    account: Account | None
    team: Team | None
    is_organizer: bool

    @property
    def may_download(self) -> bool:
        return self.is_organizer or self.team is not None

    def as_member(self) -> tuple[Account, Team]:
        if self.account is None or self.team is None:
            raise Forbidden("Join this competition first.")
        return self.account, self.team

    def as_organizer(self) -> Account:
        if self.account is None or not self.is_organizer:
            raise Forbidden("Only this competition's organizers can do that.")
        return self.account


def visible_competitions(account: Account | None) -> QuerySet[Competition]:
    visible = Q(opens_at__lte=timezone.now())
    if account:
        visible |= Q(pk__in=account.organized.all())
    return Competition.objects.filter(visible).select_related("split__dataset")


def visit(account: Account | None, slug: str) -> Visit:
    competition = get_object_or_404(visible_competitions(account), slug=slug)
    if account is None:
        return Visit(competition, None, None, is_organizer=False)
    team = Team.objects.filter(memberships__competition=competition, memberships__account=account).first()
    return Visit(competition, account, team, competition.organizers.contains(account))


def published_file(visit: Visit, name: str) -> SplitFile:
    if not visit.may_download:
        raise Forbidden("Join this competition to download its files.")
    return get_object_or_404(visit.competition.split.files, is_published=True, name=name)


def readable_submissions(account: Account) -> QuerySet[Submission]:
    own_teams = account.memberships.values("team")
    return Submission.objects.filter(Q(team__in=own_teams) | Q(competition__in=account.organized.all()))
