from tenpercent.accounts.models import Account
from tenpercent.competitions.calendar import require_open
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.refusals import Forbidden
from tenpercent.teams.founding import found_team
from tenpercent.teams.models import Team


def join(competition: Competition, account: Account, team_name: str = "") -> Team:
    """Accept the rules and get a team of one. Joining again changes nothing."""
    with locked(competition.pk) as competition:
        if membership := competition.memberships.filter(account=account).first():
            return membership.team
        require_open(competition)
        if competition.organizers.contains(account):
            raise Forbidden("Organizers can get at the answers, so they cannot compete.")
        competition.acceptances.create(account=account)
        return found_team(competition, account, team_name)
