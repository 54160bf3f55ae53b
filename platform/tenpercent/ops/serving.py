"""The site's processes, all together or one by one: gunicorn, a Celery worker for each queue, and beat."""

import http.client
import logging
import os
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from typing import NoReturn

from django.db import connections

from tenpercent.jobs.handlers import QUEUES
from tenpercent.ops.doctor import wrong_storage
from tenpercent.ops.supervisor import Supervisor
from tenpercent.scratch import clear_old_scratch
from tenpercent.site.celery import prepare_broker
from tenpercent_scoring.errors import InputError

logger = logging.getLogger(__name__)

# -P keeps the current folder off the path, where someone's own celery.py or platform.py may lie.
PYTHON = (sys.executable, "-P", "-m")
CELERY = (*PYTHON, "celery", "--quiet", "--app", "tenpercent.site.celery")


def web_command(listener: socket.socket) -> list[str]:
    return [
        *PYTHON,
        *("gunicorn", "tenpercent.site.wsgi", "--bind", f"fd://{listener.fileno()}"),
        *("--config", "python:tenpercent.site.gunicorn"),
    ]


def background_command(part: str, processes: int | None = None) -> list[str]:
    """For beat, or for the worker of a queue."""
    if part == "beat":
        return [*CELERY, "beat", "--loglevel", "warning"]
    return [
        *(["nice"] if part == "training" else []),  # pages and scores come first
        *(*CELERY, "worker", "--queues", part, "--hostname", f"{part}@%h"),
        *("--concurrency", str(processes or (2 if part == "scoring" else 1))),
        *("--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "warning"),
    ]


def become(command: list[str]) -> NoReturn:
    """Replace this process by one part of the site, so that signals go straight to it."""
    _prepare()
    os.execvp(command[0], command)


def serve(listener: socket.socket, announce: Callable[[], None]) -> None:
    """Run until a signal comes. `announce` is called once the site answers."""
    _prepare()
    if os.geteuid() == 0:
        logger.warning("Running as root. A real site should have an account of its own.")
        # Each worker would say the same in six lines, and push the logins off the screen.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:You're running the worker with superuser")
    with Supervisor([listener.fileno()]) as supervisor:
        # Alone at first: on a small machine, the others' imports would hold it up for seconds.
        supervisor.start("web", web_command(listener))
        while not _answers(listener):
            if not supervisor.tend(0.1):
                return
        for part in (*QUEUES, "beat"):
            supervisor.start(part, background_command(part))
        announce()
        while supervisor.tend():
            pass


def _prepare() -> None:
    if problem := wrong_storage():
        raise InputError("Not started: {}. {}".format(*problem))
    prepare_broker()
    clear_old_scratch()
    connections.close_all()
    # Celery would otherwise finish a long fit before it stops. An interrupted job is handed back.
    os.environ["REMAP_SIGTERM"] = "SIGQUIT"


def _answers(listener: socket.socket) -> bool:
    host, port = listener.getsockname()[:2]
    with closing(http.client.HTTPConnection(host, port, timeout=1)) as connection:
        try:
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
