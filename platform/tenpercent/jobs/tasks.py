from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.core.cache import cache
from django.utils import timezone

from tenpercent.jobs import queueing, running
from tenpercent.jobs.handlers import CHORES, QUEUES
from tenpercent.scratch import clear_old_scratch

LAST_SWEEP = "last-sweep"


@shared_task(name="tenpercent.work")
def work(queue: str) -> None:
    running.work(queue)


@worker_ready.connect
def _look_for_work(sender: Any, **_: object) -> None:
    """The last worker may have taken a ring with it when it stopped."""
    for queue in sender.app.amqp.queues.consume_from:
        queueing.ring(queue)


@shared_task(name="tenpercent.sweep")
def sweep() -> None:
    for queue in QUEUES:
        queueing.ring_for_overdue(queue)
    clear_old_scratch()
    cache.set(LAST_SWEEP, timezone.now().timestamp())
    for chore in CHORES:
        chore()
