"""Closing, reopening, and making the results final."""

from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.calendar import require_open, require_unfinished
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition, Phase
from tenpercent.refusals import Refusal
from tenpercent.submissions.arrivals import is_arriving
from tenpercent.submissions.models import PENDING


def close(competition: Competition, organizer: Account) -> None:
    with locked(competition.pk) as competition:
        if competition.phase in (Phase.CLOSED, Phase.FINAL):
            return
        require_open(competition)
        competition.closes_at = timezone.now()
        competition.save(update_fields=["closes_at"])
        record(competition.scope, organizer, "closed the competition")


def reopen(competition: Competition, organizer: Account) -> None:
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        _require_closed(competition)
        competition.closes_at = competition.publish_requested_at = None
        competition.save(update_fields=["closes_at", "publish_requested_at"])
        record(competition.scope, organizer, "reopened the competition, with no deadline")


def publish(competition: Competition, organizer: Account) -> Competition:
    """Make the results final: now, or as soon as the last timely upload is scored."""
    with locked(competition.pk) as competition:
        if competition.publish_requested_at is None:
            _require_closed(competition)
            competition.publish_requested_at = timezone.now()
            competition.save(update_fields=["publish_requested_at"])
            record(competition.scope, organizer, "asked for the results to be published")
        finalize_if_ready(competition)
        return competition


def finalize_if_ready(competition: Competition) -> None:
    """The caller holds the competition's lock."""
    if competition.is_final or competition.publish_requested_at is None:
        return
    if is_arriving(competition) or competition.submissions.filter(status__in=PENDING).exists():
        return
    competition.final_at = timezone.now()
    competition.save(update_fields=["final_at"])
    record(competition.scope, None, "made the results final")


def finalize_waiting() -> None:
    """For results that waited on an upload which was then turned away, so that no job followed."""
    for waiting in Competition.objects.filter(publish_requested_at__isnull=False, final_at=None):
        with locked(waiting.pk) as competition:
            finalize_if_ready(competition)


def _require_closed(competition: Competition) -> None:
    if competition.phase != Phase.CLOSED:
        raise Refusal("This competition is not closed.")
