"""Deleting an account without moving anyone's standing."""

from django.db import transaction

from tenpercent.accounts.erasing import erase
from tenpercent.accounts.models import Account
from tenpercent.competitions.locking import locked
from tenpercent.refusals import Refusal
from tenpercent.teams.founding import free_name
from tenpercent.teams.models import Team


@transaction.atomic
def delete_account(account: Account) -> None:
    """Its place in each team and roster stays, nameless, so that quota and grades still add up."""
    involved = {*account.organized.values_list("pk", flat=True)}
    involved |= {*account.memberships.values_list("competition", flat=True)}
    involved |= {*Team.objects.filter(named_after=account).values_list("competition", flat=True)}
    for competition_id in sorted(involved):
        with locked(competition_id) as competition:
            if not competition.is_final and list(competition.organizers.all()) == [account]:
                raise Refusal(
                    f"You are the only organizer of {competition}. Finish it, or add another first."
                )
            competition.organizers.remove(account)
            for team in competition.teams.filter(named_after=account):
                team.name, team.named_after = free_name(competition, "Unnamed team"), None
                team.save(update_fields=["name", "named_after"])
            for team in competition.teams.filter(memberships__account=account):
                if team.members == [account]:
                    team.invitations_sent.all().delete()
    account.admissions.all().delete()
    erase(account)
