"""Running a claimed job, and deciding what each way of going wrong means."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, transaction
from django.utils import timezone

from tenpercent.jobs.handlers import HANDLERS, Commit
from tenpercent.jobs.leases import Lease, LeaseLost, claim_next
from tenpercent.jobs.models import Job

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3


def work(queue: str) -> None:
    """Run jobs until none is due."""
    while lease := claim_next(queue):
        with suppress(LeaseLost):
            run(lease)


def run(lease: Lease) -> None:
    job = lease.job
    handler = HANDLERS[job.kind]
    if job.attempts > MOST_ATTEMPTS:
        cause = job.reason or "the worker was stopped, perhaps for lack of memory"
        reason = f"Gave up after {MOST_ATTEMPTS} attempts: {cause}."
        _finish(lease, lambda: handler.give_up(job.subject_id, reason), Job.State.FAILED, reason)
        return
    try:
        with lease.renewed():
            commit = handler.compute(job.subject_id, lease.report)
        _finish(lease, commit, Job.State.DONE)
    except LeaseLost:
        raise
    except Exception as error:
        logger.exception("Job %d (%s) stopped", job.pk, job)
        if _is_outage(error):
            close_old_connections()
            _put_back(lease, job.attempts - 1, wait=settings.JOB_LEASE_SECONDS / 2)
        else:
            # An exception's text could quote hidden data, so only its type is shown.
            _put_back(lease, job.attempts, reason=f"an internal error ({type(error).__name__})")
    except (SystemExit, KeyboardInterrupt):
        with suppress(LeaseLost):
            _put_back(lease, job.attempts - 1)
        raise


def _is_outage(error: Exception) -> bool:
    outage = isinstance(error, OperationalError | InterfaceError | OSError)
    return outage and not isinstance(error, FileNotFoundError)


def _put_back(lease: Lease, attempts: int, *, wait: float = 0, reason: str = "") -> None:
    due_at = timezone.now() + timedelta(seconds=wait)
    lease.update(state=Job.State.QUEUED, lease=None, attempts=attempts, due_at=due_at, reason=reason)


@transaction.atomic
def _finish(lease: Lease, commit: Commit, state: Job.State, reason: str = "") -> None:
    # The job's row is locked last, after the competition's, like everywhere else.
    commit()
    lease.update(state=state, reason=reason, progress=1, step="", finished_at=timezone.now())
