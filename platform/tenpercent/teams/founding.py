from itertools import count

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Competition
from tenpercent.refusals import Invalid
from tenpercent.teams.models import Membership, Team


def found_team(competition: Competition, account: Account, name: str = "") -> Team:
    """A team of one, named after its founder unless a name is given."""
    name = checked_name(competition, name) if name.strip() else _free_name(competition, account.username[:50])
    team = Team.objects.create(competition=competition, name=name)
    Membership.objects.create(competition=competition, team=team, account=account)
    return team


def checked_name(competition: Competition, name: str) -> str:
    name = " ".join(name.split())
    if not name.isprintable():
        raise Invalid("A team's name cannot have invisible characters.")
    if _is_taken(competition, name):
        raise Invalid(f"There is already a team called “{name}”.")
    return name


def _is_taken(competition: Competition, name: str) -> bool:
    return competition.teams.filter(name__iexact=name).exists()


def _free_name(competition: Competition, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if not _is_taken(competition, name))
