"""Deadlines, closing, and making the results final."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions import reuse
from tenpercent.competitions.calendar import local_time, require_final, require_open, require_unfinished
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition, Phase
from tenpercent.competitions.validation import validate, validate_deadlines
from tenpercent.datasets.overlaps import compare
from tenpercent.refusals import Invalid, Refusal
from tenpercent.standings.prize import leader_past_the_line
from tenpercent.standings.storing import refresh_standing
from tenpercent.submissions.arrivals import is_arriving
from tenpercent.submissions.models import COUNTED, PENDING, Status, Submission
from tenpercent.teams.models import Team, Unranked
from tenpercent.workflows.analysing import start_analysis
from tenpercent.workflows.announcing import announce


def close(competition: Competition, organizer: Account) -> None:
    with locked(competition.pk) as competition:
        if competition.phase in (Phase.CLOSED, Phase.FINAL):
            return
        require_open(competition)
        competition.closes_at = timezone.now()
        competition.save(update_fields=["closes_at"])
        record(competition.scope, organizer, "closed the competition")


def set_deadlines(
    competition: Competition, organizer: Account, closes_at: datetime | None, merges_close_at: datetime | None
) -> None:
    """Move or lift the deadlines. For a closed competition, that reopens it."""
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        if closes_at != competition.closes_at:
            if closes_at and closes_at <= timezone.now():
                raise Invalid("That deadline has already passed.")
            competition.publish_requested_at = None
        competition.closes_at, competition.merges_close_at = closes_at, merges_close_at
        validate(competition)
        validate_deadlines(competition)
        competition.save()
        closing, merging = (
            local_time(competition, at) if at else "none" for at in (closes_at, merges_close_at)
        )
        record(
            competition.scope, organizer, f"set the deadline to {closing}, and that for merges to {merging}"
        )


def start_last_call(competition: Competition, organizer: Account) -> None:
    with locked(competition.pk) as competition:
        require_open(competition)
        if not competition.last_call_days or competition.last_call_at:
            raise Refusal("This competition has no last call left to start.")
        if leader_past_the_line(competition) is None:
            raise Refusal("No team has crossed the prize line.")
        competition.last_call_at = timezone.now()
        competition.closes_at = competition.last_call_at + timedelta(days=competition.last_call_days)
        competition.save(update_fields=["last_call_at", "closes_at"])
        record(competition.scope, organizer, "started the last call")
        deadline = local_time(competition, competition.closes_at)
        text = f"A team has crossed the prize line. The competition closes on {deadline}."
        announce(competition, organizer, "Last call", text)


def publish(competition: Competition, organizer: Account, unranked: Collection[str] = ()) -> Competition:
    """Make the results final: now, or as soon as the last timely upload is scored.

    It refuses unless `unranked` names each team that will go unranked for lack of a method.
    """
    with locked(competition.pk) as competition:
        if competition.publish_requested_at is None:
            if competition.phase != Phase.CLOSED:
                raise Refusal("This competition is not closed.")
            _require_named(teams_without_method(competition), unranked)
            competition.publish_requested_at = timezone.now()
            competition.save(update_fields=["publish_requested_at"])
            record(competition.scope, organizer, "asked for the results to be published")
        finalize_if_ready(competition)
        return competition


def _require_named(teams: Iterable[Team], unranked: Collection[str]) -> None:
    names = [team.name for team in teams]
    if not set(names) <= set(unranked):
        raise Refusal(
            f"These teams have not attached their method, and would not be ranked: {', '.join(names)}. "
            "To publish all the same, confirm them as unranked."
        )


def failures_in_the_way(competition: Competition) -> QuerySet[Submission]:
    """Uploads that the platform failed, unless they were waived or the team has sent the same file again."""
    again = Submission.objects.filter(team=OuterRef("team"), sha256=OuterRef("sha256"), status__in=COUNTED)
    return competition.submissions.filter(
        ~Exists(again), status=Status.FAILED, is_waived=False, is_late=False
    )


def teams_without_method(competition: Competition) -> QuerySet[Team]:
    """Where a method is required: the teams that have none, and would otherwise be ranked."""
    submitted = competition.submissions.filter(status__in=COUNTED, is_late=False).values("team")
    teams = competition.teams.filter(pk__in=submitted, disqualified_for="", unranked_for="", methods=None)
    return teams.order_by("name") if competition.requires_method else teams.none()


def finalize_if_ready(competition: Competition) -> None:
    """The caller holds the competition's lock."""
    if competition.is_final or competition.publish_requested_at is None or _is_still_scoring(competition):
        return
    for team in teams_without_method(competition):
        team.unranked_for = Unranked.NO_METHOD
        team.save(update_fields=["unranked_for"])
        refresh_standing(competition, team)
        record(competition.scope, None, f"left {team} unranked, which did not attach its method")
    competition.final_at = timezone.now()
    competition.save(update_fields=["final_at"])
    record(competition.scope, None, "made the results final")
    start_analysis(competition)


def release_solution(competition: Competition, organizer: Account) -> None:
    compare(competition.dataset)
    with locked(competition.pk) as competition:
        require_final(competition)
        reuse.lock_ratings(competition.dataset)
        reuse.require_not_withheld(competition)
        competition.is_solution_released = competition.solution_is_out = True
        competition.save(update_fields=["is_solution_released", "solution_is_out"])
        record(competition.scope, organizer, "released the solution")


def allow_late_submissions(competition: Competition, organizer: Account, allow: bool) -> None:
    with locked(competition.pk) as competition:
        require_final(competition)
        competition.allows_late = allow
        competition.save(update_fields=["allows_late"])
        record(competition.scope, organizer, f"{'allowed' if allow else 'stopped'} late submissions")


def _is_still_scoring(competition: Competition) -> bool:
    return (
        is_arriving(competition)
        or competition.submissions.filter(status__in=PENDING).exists()
        or competition.submissions.filter(is_rescoring=True).exists()
        or competition.teams.filter(awaits_ladder=True).exists()
        or failures_in_the_way(competition).exists()
    )


def finalize_waiting() -> None:
    """For results that waited on an upload which was then turned away, so that no job followed."""
    for waiting in Competition.objects.filter(publish_requested_at__isnull=False, final_at=None):
        with locked(waiting.pk) as competition:
            finalize_if_ready(competition)
