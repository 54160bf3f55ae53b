from itertools import count

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Competition
from tenpercent.refusals import Invalid
from tenpercent.teams.models import Membership, Team, Unranked
from tenpercent_baselines.registry import MODELS


def found_team(competition: Competition, account: Account, name: str = "") -> Team:
    """A team of one, named after its founder unless a name is given."""
    is_default = name.strip().lower() in ("", default_name(account).lower())
    team = Team.objects.create(
        competition=competition,
        name=checked_name(competition, name)
        if name.strip()
        else free_name(competition, default_name(account)),
        named_after=account if is_default else None,
        unranked_for=Unranked.LATE if competition.is_final else "",
    )
    Membership.objects.create(competition=competition, team=team, account=account)
    return team


def default_name(account: Account) -> str:
    """Short enough for `free_name` to add a number."""
    return account.username[:50]


def checked_name(competition: Competition, name: str, but: Team | None = None) -> str:
    name = " ".join(name.split())
    if not name or not name.isprintable():
        raise Invalid("A team needs a name, with no invisible characters.")
    if _is_taken(competition, name) and not (but and but.name.lower() == name.lower()):
        raise Invalid(f"The name “{name}” is taken.")
    return name


def _is_taken(competition: Competition, name: str) -> bool:
    return name.lower() in MODELS or competition.teams.filter(name__iexact=name).exists()


def free_name(competition: Competition, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if not _is_taken(competition, name))
