"""Keeping a few processes running, and stopping them all together."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from types import TracebackType
from typing import Any

logger = logging.getLogger(__name__)

GRACE_SECONDS = 8
RESTART_PAUSE_SECONDS = 1
PR_SET_PDEATHSIG = 1


def _stop_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


class Supervisor:
    """Runs each command in a process group of its own, so that its children can be stopped with it."""

    def __init__(self, shared_descriptors: Sequence[int]) -> None:
        self._descriptors = shared_descriptors
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stopping = threading.Event()

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self._stopping.set())
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for process in self._processes.values():
            process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for process in self._processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            _signal_group(process, signal.SIGKILL)
            process.wait()

    def tend(self, seconds: float = RESTART_PAUSE_SECONDS) -> bool:
        """Wait a moment and restart whatever has died. False once a signal has asked to stop."""
        if self._stopping.wait(seconds):
            return False
        for name, process in self._processes.items():
            if process.poll() is not None:
                logger.warning("The %s process ended with code %d; restarting it", name, process.returncode)
                _signal_group(process, signal.SIGKILL)
                self.start(name, process.args)
        return True

    def start(self, name: str, command: Any) -> None:
        self._processes[name] = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=self._descriptors,
            start_new_session=True,
            preexec_fn=_stop_with_parent,
        )
