from celery import shared_task
from django.core.cache import cache
from django.utils import timezone

from tenpercent.jobs import queueing, running
from tenpercent.jobs.handlers import CHORES, QUEUES
from tenpercent.scratch import clear_old_scratch

LAST_SWEEP = "last-sweep"


@shared_task(name="tenpercent.work")
def work(queue: str) -> None:
    running.work(queue)


@shared_task(name="tenpercent.sweep")
def sweep() -> None:
    for queue in QUEUES:
        queueing.ring_for_overdue(queue)
    clear_old_scratch()
    cache.set(LAST_SWEEP, timezone.now().timestamp())
    for chore in CHORES:
        chore()
