"""Work out, for the teams that exist, whose default name each bears and why any is unranked."""

import re
from typing import Any

from django.db import migrations
from django.db.models import F, Min


def find_default_names(apps: Any, schema_editor: Any) -> None:
    """A name counts as an account's default if the account is in the team, or has left one here."""
    teams = apps.get_model("teams", "Team").objects
    for competition in apps.get_model("competitions", "Competition").objects.all():
        leavers = set(competition.partings.values_list("leaver", flat=True))
        members = competition.memberships.select_related("account")
        by_name = {each.account.username[:50].lower(): each for each in members}
        for team in competition.teams.all():
            for name in (team.name, re.sub(r" [0-9]+$", "", team.name)):
                founder = by_name.get(name.lower())
                if founder and (founder.team_id == team.pk or founder.account_id in leavers):
                    teams.filter(pk=team.pk).update(named_after=founder.account_id)


def find_reasons(apps: Any, schema_editor: Any) -> None:
    teams = apps.get_model("teams", "Team").objects.filter(competition__final_at__isnull=False)
    teams.filter(disqualified_for="It did not attach its method.").update(
        disqualified_for="", unranked_for="no method"
    )
    late = teams.annotate(founded=Min("memberships__since")).filter(founded__gt=F("competition__final_at"))
    teams.filter(pk__in=late.values("pk")).update(unranked_for="joined late")


class Migration(migrations.Migration):
    dependencies = [("teams", "0002_removals")]

    operations = [
        migrations.RunPython(find_default_names, migrations.RunPython.noop),
        migrations.RunPython(find_reasons, migrations.RunPython.noop),
    ]
