"""An organizer's rulings on teams, submissions and jobs."""

from django.shortcuts import get_object_or_404
from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.calendar import require_open, require_unfinished
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.jobs.handlers import HANDLERS
from tenpercent.jobs.models import Job
from tenpercent.jobs.queueing import LAST_TURN, enqueue_all, restart
from tenpercent.refusals import Invalid, Refusal
from tenpercent.submissions.models import Status
from tenpercent.workflows import anchoring, preparing
from tenpercent.workflows.announcing import tell
from tenpercent.workflows.closing import failures_in_the_way, finalize_if_ready
from tenpercent.workflows.ranking import rerank
from tenpercent.workflows.scoring import SCORE


def grant_quota(competition: Competition, organizer: Account, team_id: int, count: int) -> None:
    with locked(competition.pk) as competition:
        require_open(competition)
        team = get_object_or_404(competition.teams, pk=team_id)
        team.extra_quota.create(count=count, at=timezone.now())
        record(competition.scope, organizer, f"gave {team} extra quota for the day: {count}")


def disqualify(competition: Competition, organizer: Account, team_id: int, reason: str) -> None:
    _rule_on_team(competition, organizer, team_id, reason, "disqualified")


def reinstate(competition: Competition, organizer: Account, team_id: int, reason: str) -> None:
    _rule_on_team(competition, organizer, team_id, reason, "reinstated")


def _rule_on_team(
    competition: Competition, organizer: Account, team_id: int, reason: str, ruling: str
) -> None:
    if not reason.strip():
        raise Invalid("Give a reason. The team will see it.")
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        team = get_object_or_404(competition.teams, pk=team_id)
        team.disqualified_for = reason if ruling == "disqualified" else ""
        team.save(update_fields=["disqualified_for"])
        record(competition.scope, organizer, f"{ruling} {team}: {reason}")
        tell(competition, Account.objects.filter(memberships__team=team), f"Your team is {ruling}", reason)
        rerank(competition, team.pk)


def rescore(competition: Competition, organizer: Account, submission_id: int | None = None) -> int:
    """Score one submission again, or all. Each keeps its place and its old score until then."""
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        chosen = competition.submissions.filter(status=Status.SCORED, is_rescoring=False)
        if submission_id is not None:
            chosen = chosen.filter(pk=submission_id)
        ids = list(chosen.values_list("pk", flat=True))
        chosen.update(is_rescoring=True)
        enqueue_all(SCORE, ids, competition.scope, priority=LAST_TURN + 1)
        which = "every submission" if submission_id is None else f"submission {submission_id}"
        record(competition.scope, organizer, f"rescored {which}")
        return len(ids)


def retry_submission(competition: Competition, organizer: Account, submission_id: int) -> None:
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        failed = competition.submissions.filter(pk=submission_id, status=Status.FAILED)
        failed.update(is_waived=False)
        if not failures_in_the_way(competition).filter(pk=submission_id).exists():
            raise Refusal(
                "There is nothing to retry: it has not failed, or its team has sent the file again."
            )
        failed.update(status=Status.QUEUED, message="")
        restart(SCORE, submission_id, competition.scope)
        record(competition.scope, organizer, f"retried submission {submission_id}")


def waive(competition: Competition, organizer: Account, submission_id: int) -> None:
    with locked(competition.pk) as competition:
        if not failures_in_the_way(competition).filter(pk=submission_id).update(is_waived=True):
            raise Refusal("That submission is not holding up the results.")
        record(competition.scope, organizer, f"waived the failed submission {submission_id}")
        finalize_if_ready(competition)


def retry_job(competition: Competition, organizer: Account, job_id: int) -> None:
    with locked(competition.pk) as competition:
        job = get_object_or_404(Job, pk=job_id, scope=competition.scope, state=Job.State.FAILED)
        match job.kind:
            case SCORE.kind if competition.submissions.filter(
                pk=job.subject_id, status=Status.SCORED
            ).exists():
                job.delete()
                rescore(competition, organizer, job.subject_id)
            case SCORE.kind:
                retry_submission(competition, organizer, job.subject_id)
            case anchoring.TRAIN.kind | anchoring.MARK.kind:
                anchoring.rerun(competition, organizer, job.subject_id)
            case preparing.SPLIT.kind:
                preparing.change_split(competition, organizer, competition.split_rule)
            case _:
                restart(HANDLERS[job.kind], job.subject_id, job.scope, job.priority)
                record(competition.scope, organizer, f"retried the job {job}")
