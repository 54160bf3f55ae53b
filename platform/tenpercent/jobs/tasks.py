from celery import shared_task

from tenpercent.jobs import queueing, running
from tenpercent.jobs.handlers import CHORES, HANDLERS


@shared_task(name="tenpercent.work")
def work(queue: str) -> None:
    running.work(queue)


@shared_task(name="tenpercent.sweep")
def sweep() -> None:
    for queue in {handler.queue for handler in HANDLERS.values()}:
        queueing.ring_for_overdue(queue)
    for chore in CHORES:
        chore()
