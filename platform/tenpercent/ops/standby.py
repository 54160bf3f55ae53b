"""Workers that run only while their queue has work, since an idle one takes 50 MB."""

import time
from collections.abc import Iterable

from django.db import Error, connection

from tenpercent.jobs.queueing import queues_with_work
from tenpercent.ops.supervisor import Program, Supervisor

LINGER_SECONDS = 20


class Standby:
    """Each program is named after its queue."""

    def __init__(self, supervisor: Supervisor, programs: Iterable[Program]) -> None:
        self._supervisor = supervisor
        self._last_needed = dict.fromkeys(programs, 0.0)

    def adjust(self) -> None:
        try:
            needed = queues_with_work()
        except Error:
            connection.close()
            return
        for program, last in self._last_needed.items():
            is_running = self._supervisor.runs(program.name)
            if program.name in needed:
                self._last_needed[program] = time.monotonic()
                if not is_running:
                    self._supervisor.start(program)
            elif is_running and time.monotonic() - last > LINGER_SECONDS:
                self._supervisor.stop(program.name)
