"""The real processes, started with the installed command as a user would."""

import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import httpx

COMMAND = str(Path(sys.executable).with_name("tenpercent"))
_redis_databases = itertools.cycle(range(1, 16))


def eventually(look, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _own_servers():
    if not (postgres := os.environ.get("TENPERCENT_TEST_POSTGRES")):
        return {}
    import psycopg

    name = f"site_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return {
        "DATABASE_URL": f"{postgres.rpartition('/')[0]}/{name}",
        "REDIS_URL": f"{os.environ['TENPERCENT_TEST_REDIS']}/{next(_redis_databases)}",
    }


def process_table():
    lines = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True).splitlines()
    rows = (line.split(None, 3) for line in lines)
    return {int(pid): (int(parent), args) for pid, parent, state, args in rows if not state.startswith("Z")}


class Site:
    def __init__(self, folder, **environment):
        self.home = folder / "home"
        self.log = folder / "log.txt"
        self.environment = {**os.environ, "TENPERCENT_HOME": str(self.home), **_own_servers(), **environment}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.process = None

    def control_the_clock(self):
        """Call this before the start. `advance` then moves the time in all of the site's processes."""
        self.clock = self.log.with_name("clock")
        self.clock.write_text("0")
        paths = [str(Path(__file__).with_name("clock")), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.environment |= {"CLOCK_OFFSET_FILE": str(self.clock), "PYTHONPATH": os.pathsep.join(paths)}

    def advance(self, **span):
        draft = self.clock.with_suffix(".new")
        draft.write_text(str(float(self.clock.read_text()) + timedelta(**span).total_seconds()))
        draft.replace(self.clock)

    def run(self, *arguments):
        command = [COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=120)

    def shell(self, code):
        done = self.run("manage", "shell", "--verbosity", "0", "--command", code)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self, *arguments):
        """Returns the first line that the command prints."""
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [COMMAND, *map(str, arguments), "--port", "0"],
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        return line

    def demo(self, *arguments):
        self.logins = json.loads(self.start("demo", "--json", *arguments))
        self.url = self.logins["url"]

    def serve(self):
        """Returns the link that creates the first admin."""
        self.url = self.start("serve").split()[-1].rstrip("/")
        self.process.stdout.readline()
        return self.process.stdout.readline().strip()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            assert self.process.wait(30) == 0
            self.process.stdout.close()

    def kill(self):
        """Quicker than `stop`, for when nothing will be looked at afterwards."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)  # or it would restart the others
            for pid in self.descendants():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.communicate()

    def descendants(self):
        table, found = process_table(), {self.process.pid: ""}
        while new := {pid: args for pid, (up, args) in table.items() if up in found and pid not in found}:
            found |= new
        return found

    def api(self, method, path, role=None, **arguments):
        headers = {"Authorization": f"Bearer {self.logins[role]['token']}"} if role else {}
        url = f"{self.url}/api/v1/{path}"
        return httpx.request(method, url, headers=headers, timeout=60, trust_env=False, **arguments)

    def submit(self, content):
        return self.api("POST", "competitions/demo/submissions", "participant", files={"file": content})

    def state(self, submission):
        return self.api("GET", f"submissions/{submission}", "participant").json()

    def settled(self, submission):
        eventually(lambda: self.state(submission)["status"] not in ("queued", "running"))
        return self.state(submission)

    def board(self):
        return self.api("GET", "competitions/demo/leaderboard").json()["items"]

    def published(self, name):
        return self.api("GET", f"competitions/demo/files/{name}", "participant").raise_for_status().content

    def hidden_file(self, name, slug="demo"):
        key = self.shell(
            f"print(SplitFile.objects.get(name={name!r}, split__competitions__slug={slug!r}).key)"
        )
        return self.home / "files" / key
