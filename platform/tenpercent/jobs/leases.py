"""A worker's exclusive, expiring hold on a job."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from datetime import datetime, timedelta

from django.conf import settings
from django.db import Error, connection
from django.db.models import F
from django.utils import timezone

from tenpercent.jobs.models import Job
from tenpercent.jobs.queueing import due_jobs

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The job now belongs to another worker, or was withdrawn."""


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._held = Job.objects.filter(pk=job.pk, lease=job.lease, state=Job.State.RUNNING)
        self._lost = False

    def update(self, **fields: object) -> None:
        if not self._held.update(**fields):
            raise LeaseLost

    def report(self, share: float, step: str) -> None:
        """The job's progress callback. It only takes a note, which the next renewal stores."""
        if self._lost:
            raise LeaseLost
        self.job.progress, self.job.step = float(share), step[:200]

    @contextmanager
    def renewed(self) -> Iterator[None]:
        stop = threading.Event()
        heartbeat = threading.Thread(target=copy_context().run, args=[self._renew_until, stop], daemon=True)
        heartbeat.start()
        try:
            yield
        finally:
            stop.set()
            heartbeat.join()

    def _renew_until(self, stop: threading.Event) -> None:
        while not self._lost and not stop.wait(min(1, settings.JOB_LEASE_SECONDS / 4)):
            try:
                self.update(due_at=_lease_end(), progress=self.job.progress, step=self.job.step)
            except LeaseLost:
                self._lost = True
            except Error:
                logger.warning("The lease could not be renewed")
                connection.close()
        connection.close()


def claim_next(queue: str) -> Lease | None:
    while job := due_jobs(queue).order_by("priority", "pk").first():
        job.lease = uuid.uuid4()
        # Of the workers that chose the same job, one updates a row and the others look again.
        still_due = due_jobs(queue).filter(pk=job.pk, attempts=job.attempts)
        if still_due.update(
            state=Job.State.RUNNING,
            lease=job.lease,
            due_at=_lease_end(),
            attempts=F("attempts") + 1,
            started_at=timezone.now(),
        ):
            job.attempts += 1
            return Lease(job)
    return None
