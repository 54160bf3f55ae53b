"""Adding people to a roster: a file is uploaded, looked at, and then applied."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import BinaryIO

from django.db import transaction

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition, RosterUpload, Seat, new_key
from tenpercent.competitions.roster import MAX_ROSTER_ROWS, RosterPlan, plan_roster
from tenpercent.refusals import Refusal
from tenpercent_scoring.reading.roster import Person, read_roster_table


def upload_roster(competition: Competition, organizer: Account, file: BinaryIO, name: str) -> RosterUpload:
    """Keep a file's cells for review, in place of any that this organizer left unfinished."""
    table = read_roster_table(file, name=name, max_rows=MAX_ROSTER_ROWS)
    with transaction.atomic():
        competition.roster_uploads.filter(organizer=organizer).delete()
        return competition.roster_uploads.create(organizer=organizer, table=asdict(table))


def preview_roster(competition: Competition, people: Sequence[Person]) -> RosterPlan:
    return plan_roster(competition.seats.select_related("account"), people)


def digest_of(plan: RosterPlan) -> str:
    """What a page sends back, to show that this is the plan that the organizer has seen."""
    touched = [(each.seat.key, each.seat.account_id, each.person) for each in (*plan.changes, *plan.clashes)]
    return hashlib.sha256(repr([plan.new, touched]).encode()).hexdigest()


def add_to_roster(
    competition: Competition,
    organizer: Account,
    people: Sequence[Person],
    seen: str,
    *,
    overwrite: bool = False,
) -> RosterPlan:
    """Add the new people and, with `overwrite`, make the changes. `seen` is the digest of the preview."""
    with locked(competition.pk) as competition:
        plan = preview_roster(competition, people)
        if digest_of(plan) != seen:
            raise Refusal("This is no longer what you were shown. Look at it again, and then confirm.")
        Seat.objects.bulk_create(
            Seat(competition=competition, roster_id=each.id, name=each.name, email=each.email)
            for each in plan.new
        )
        record(competition.scope, organizer, f"added {len(plan.new)} to the roster")
        for change in plan.changes if overwrite else []:
            seat, person = change.seat, change.person
            before, after = (seat.roster_id, seat.name, seat.email), (person.id, person.name, person.email)
            record(
                competition.scope,
                organizer,
                f"changed the roster's row {' '.join(before)} to {' '.join(after)}",
            )
            if seat.email and seat.email != person.email:
                seat.key = new_key()  # the old link may have gone to the wrong address
            seat.roster_id, seat.name, seat.email = after
            seat.save()
        return plan
