"""Deleting an account without moving anyone's standing."""

from django.db import transaction

from tenpercent.accounts.erasing import erase
from tenpercent.accounts.models import Account
from tenpercent.competitions.locking import locked
from tenpercent.refusals import Refusal
from tenpercent.teams.founding import free_name


@transaction.atomic
def delete_account(account: Account) -> None:
    """Its teams and submissions stay. So does its roster seat, or a new account would get fresh quota."""
    involved = {*account.organized.values_list("pk", flat=True)}
    involved |= {*account.memberships.values_list("competition", flat=True)}
    for competition_id in sorted(involved):
        with locked(competition_id) as competition:
            if not competition.is_final and list(competition.organizers.all()) == [account]:
                raise Refusal(
                    f"You are the only organizer of {competition}. Finish it, or add another first."
                )
            competition.organizers.remove(account)
            for membership in competition.memberships.filter(account=account):
                team = membership.team
                membership.delete()
                if team.name.split()[0].lower() == account.username[:50].lower():
                    team.name = free_name(competition, "Unnamed team")
                    team.save(update_fields=["name"])
                if not team.members:
                    team.invitations_sent.all().delete()
    account.admissions.all().delete()
    erase(account)
