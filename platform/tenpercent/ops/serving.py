"""The whole platform on one host: gunicorn, a Celery worker for each queue, and beat."""

import http.client
import os
import socket
import sys
from collections.abc import Callable
from contextlib import closing

from django.db import connections

from tenpercent.ops.supervisor import Supervisor
from tenpercent.site.celery import prepare_broker

# -P keeps the current folder off the path, where someone's own celery.py or platform.py may lie.
PYTHON = (sys.executable, "-P", "-m")
CELERY = (*PYTHON, "celery", "--quiet", "--app", "tenpercent.site.celery")


def web_command(bind: str) -> list[str]:
    return [
        *PYTHON,
        *("gunicorn", "tenpercent.site.wsgi", "--bind", bind),
        *("--config", "python:tenpercent.site.gunicorn"),
    ]


def worker_command(queue: str, processes: int) -> list[str]:
    return [
        *CELERY,
        *("worker", "--queues", queue, "--hostname", f"{queue}@%h", "--concurrency", str(processes)),
        *("--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "warning"),
    ]


def serve(listener: socket.socket, announce: Callable[[], None]) -> None:
    """Run until a signal comes. `announce` is called once the site answers."""
    prepare_broker()
    connections.close_all()
    # Celery would otherwise finish a long fit before it stops. An interrupted job is handed back.
    os.environ["REMAP_SIGTERM"] = "SIGQUIT"
    commands = {
        "web": web_command(f"fd://{listener.fileno()}"),
        "scoring": worker_command("scoring", processes=2),
        "training": ["nice", *worker_command("training", processes=1)],  # pages and scores come first
        "errands": worker_command("errands", processes=1),
        "beat": [*CELERY, "beat", "--loglevel", "warning"],
    }
    with Supervisor(commands, [listener.fileno()]) as supervisor:
        while not _answers(listener):
            if not supervisor.tend(0.1):
                return
        announce()
        while supervisor.tend():
            pass


def _answers(listener: socket.socket) -> bool:
    host, port = listener.getsockname()[:2]
    with closing(http.client.HTTPConnection(host, port, timeout=1)) as connection:
        try:
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
