"""Opening a draft, now or at a set time."""

from datetime import datetime

from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions import reuse
from tenpercent.competitions.calendar import local_time, require_unscheduled
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition, Phase
from tenpercent.competitions.validation import validate, validate_entry
from tenpercent.datasets.splitting import footprint_of
from tenpercent.refusals import Refusal


def already_public(competition: Competition) -> float | None:
    """The share of its hidden ratings that earlier competitions published; None if there were none."""
    others = list(reuse.others_on(competition.dataset.checksum, competition.pk))
    return reuse.share_already_public(footprint_of(competition.split), others) if others else None


def open_competition(
    competition: Competition,
    organizer: Account | None,
    at: datetime | None = None,
    accept_reuse: bool = False,
) -> Competition:
    """`accept_reuse` says that the organizer has been shown `already_public`."""
    with locked(competition.pk) as competition:
        require_unscheduled(competition)
        reuse.lock_ratings(competition.split.dataset.checksum)
        others = list(reuse.others_on(competition.dataset.checksum, competition.pk))
        reuse.require_none_unfinished(others)
        if others and not accept_reuse:
            raise Refusal("An earlier competition used these ratings. Confirm that you want to reuse them.")
        competition.opens_at = max(at or timezone.now(), timezone.now())
        validate(competition)
        validate_entry(competition)
        competition.save(update_fields=["opens_at"])
        on_what = ", on ratings that were used before" if others else ""
        when = local_time(competition, competition.opens_at)
        record(competition.scope, organizer, f"set the opening to {when}{on_what}")
        return competition


def cancel_opening(competition: Competition, organizer: Account) -> None:
    with locked(competition.pk) as competition:
        if competition.phase != Phase.DRAFT:
            raise Refusal("This competition has already opened.")
        competition.opens_at = None
        competition.save(update_fields=["opens_at"])
        record(competition.scope, organizer, "cancelled the opening")
