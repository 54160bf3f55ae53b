"""What each kind of job does. The layers above register their work here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from tenpercent_scoring.progress import Progress

Commit = Callable[[], object]
Queue = Literal["scoring", "training", "quick", "errands", "mail"]
"""Each has its own workers, so that a long fit or a dead mail server delays nothing else."""
QUEUES: tuple[Queue, ...] = get_args(Queue)
QUEUES_OF_PART: dict[str, tuple[Queue, ...]] = {
    "scoring": ("scoring",),
    "training": ("training", "quick"),
    "errands": ("errands", "mail"),
}
"""The parts are what an operator starts."""


class TryLater(Exception):
    """Raised by a job that may succeed later, with the reason for users. Its waits grow, and end in a day."""


class GiveUp(Exception):
    """Raised by a job that can never succeed, with the reason for users."""


@dataclass(frozen=True)
class Handler:
    kind: str
    queue: Queue
    compute: Callable[[int, Progress], Commit]
    """Does the work for a subject, outside any transaction, and returns the function that stores the
    result. That function runs in a transaction which holds only if the worker still has the lease."""
    give_up: Callable[[int, str], object] = lambda subject_id, reason: None
    """Records on the subject that its job has failed for good."""


HANDLERS: dict[str, Handler] = {}
CHORES: list[Callable[[], object]] = []
"""Called by every sweep."""


def register(handler: Handler) -> Handler:
    HANDLERS[handler.kind] = handler
    return handler
