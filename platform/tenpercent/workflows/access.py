"""Who may see what. One call fetches and authorises: 404 for outsiders, 403 for those who may only look."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from tenpercent.accounts.models import Account
from tenpercent.competitions.admission import private_ones_admitting
from tenpercent.competitions.models import Competition
from tenpercent.competitions.reuse import WITHHELD, is_withheld
from tenpercent.datasets.models import SplitFile
from tenpercent.refusals import Forbidden, Refusal
from tenpercent.submissions.models import Submission
from tenpercent.teams.models import Method, Team


@dataclass(frozen=True)
class Visit:
    """A competition, and what the one who asks is to it."""

    competition: Competition
    account: Account | None
    team: Team | None
    is_organizer: bool
    is_preview: bool = False
    """An organizer who is looking at the pages as a participant would see them."""

    @property
    def may_download(self) -> bool:
        return self.is_organizer or self.is_preview or self.team is not None

    @cached_property
    def are_files_withheld(self) -> bool:
        return not self.is_organizer and is_withheld(self.competition)

    def require_right_to_download(self) -> None:
        if not self.may_download:
            raise Forbidden("Join this competition to get at its data.")

    def as_member(self) -> tuple[Account, Team]:
        if self.is_organizer or self.is_preview:
            raise Forbidden("Organizers can know the answers, so they cannot compete.")
        if self.account is None or self.team is None:
            raise Forbidden("Join this competition first.")
        return self.account, self.team

    def as_organizer(self) -> Account:
        if self.account is None or not self.is_organizer:
            raise Forbidden("Only this competition's organizers can do that.")
        return self.account


def visible_competitions(account: Account | None) -> QuerySet[Competition]:
    """A draft shows once it has an opening time; a private competition only to those who may enter it."""
    announced = Q(opens_at__isnull=False)
    visible = announced & Q(is_private=False)
    if account:
        visible |= Q(pk__in=account.organized.all()) | Q(pk__in=account.memberships.values("competition"))
        visible |= announced & private_ones_admitting(account)
    return Competition.objects.filter(visible).select_related("dataset", "prepared_split")


def visit(account: Account | None, slug: str) -> Visit:
    # Most visits are to a public competition, where working out who else may see it would be wasted.
    competition = visible_competitions(None).filter(slug=slug).first()
    competition = competition or get_object_or_404(visible_competitions(account), slug=slug)
    if account is None:
        return Visit(competition, None, None, is_organizer=False)
    team = Team.objects.filter(memberships__competition=competition, memberships__account=account).first()
    return Visit(competition, account, team, team is None and competition.organizers.contains(account))


def published_files(visit: Visit) -> QuerySet[SplitFile]:
    """The files that the visitor is shown. A released solution is one, but not to a disqualified team."""
    competition, is_disqualified = visit.competition, visit.team and visit.team.disqualified_for
    released = Q(name="solution.csv") if competition.is_solution_released and not is_disqualified else Q()
    return competition.split.files.filter(Q(is_published=True) | released)


def downloadable_files(visit: Visit) -> QuerySet[SplitFile]:
    visit.require_right_to_download()
    if visit.are_files_withheld:
        raise Refusal(WITHHELD)
    return published_files(visit)


def published_file(visit: Visit, name: str) -> SplitFile:
    return get_object_or_404(downloadable_files(visit), name=name)


def _own_or_organized(account: Account) -> Q:
    return Q(team__in=account.memberships.values("team")) | Q(team__competition__in=account.organized.all())


def readable_submissions(account: Account) -> QuerySet[Submission]:
    return Submission.objects.filter(_own_or_organized(account))


def readable_methods(account: Account) -> QuerySet[Method]:
    return Method.objects.filter(_own_or_organized(account))


def require_right_to_organize(account: Account | None) -> None:
    """None stands for a command on the host, which may do anything."""
    if account and not account.may_create_competitions:
        raise Forbidden("A site admin has to give you the right to create competitions.")


def team_under_lock(competition: Competition, account: Account) -> Team:
    """The account's team now, which after a wait for the lock may not be the one that the visit found."""
    membership = competition.memberships.select_related("team").filter(account=account).first()
    if membership is None:
        raise Forbidden("Join this competition first.")
    return membership.team
