"""Deleting an account without moving anyone's standing."""

import re

from django.db import transaction
from django.db.models import Q

from tenpercent.accounts.erasing import erase
from tenpercent.accounts.models import Account
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.refusals import Refusal
from tenpercent.teams.founding import default_name, free_name


@transaction.atomic
def delete_account(account: Account) -> None:
    """Its place in each team and roster stays, nameless, so that quota and grades still add up."""
    involved = {*account.organized.values_list("pk", flat=True)}
    involved |= {*account.memberships.values_list("competition", flat=True)}
    for competition_id in sorted(involved):
        with locked(competition_id) as competition:
            if not competition.is_final and list(competition.organizers.all()) == [account]:
                raise Refusal(
                    f"You are the only organizer of {competition}. Finish it, or add another first."
                )
            competition.organizers.remove(account)
            _take_name_off_teams(competition, account)
            for team in competition.teams.filter(memberships__account=account):
                if team.members == [account]:
                    team.invitations_sent.all().delete()
    account.admissions.all().delete()
    erase(account)


def _take_name_off_teams(competition: Competition, account: Account) -> None:
    """A stranger's team may start with the same word by chance, so it needs to have the default name."""
    name, former_mates = default_name(account), competition.partings.filter(leaver=account).values("stayer")
    related = competition.memberships.filter(Q(account=account) | Q(account__in=former_mates))
    named_by_default = Q(name__iregex=rf"^{re.escape(name)}( [0-9]+)?$")
    for team in competition.teams.filter(Q(pk__in=related.values("team")) | named_by_default):
        if team.name.split()[0].lower() == name.lower():
            team.name = free_name(competition, "Unnamed team")
            team.save(update_fields=["name"])
