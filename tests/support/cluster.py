"""The compose file's own commands, run natively. Each part has a home of its own, so they share no disk."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import yaml
from tests.support.servers import ROOT, eventually, free_port, listens
from tests.support.site import COMMAND, Site

COMPOSE = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())
PARTS = ("web", "scoring", "training", "errands", "beat")


class Cluster(Site):
    def __init__(self, folder, **environment):
        super().__init__(folder, **environment)
        self.port, self.parts = free_port(), {}
        self.url = self.environment["TENPERCENT_PUBLIC_URL"] = f"http://127.0.0.1:{self.port}"

    def natively(self, command):
        program = Path(COMMAND).with_name(command[0])
        here = [word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(self.port)) for word in command[1:]]
        return [program, *here]

    def launch(self, part, *more):
        with self.log.open("a") as log:
            self.parts[part] = subprocess.Popen(
                [*self.natively(COMPOSE["services"][part]["command"]), *more],
                env=self.environment | {"TENPERCENT_HOME": str(self.home.with_name(part))},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.parts[part]

    def up(self, parts=PARTS):
        assert self.launch("migrate").wait() == 0, self.log.read_text()
        del self.parts["migrate"]
        for part in parts:
            self.launch(part)
        eventually(lambda: listens(self.port))

    def restart_the_dead(self):
        for part, process in list(self.parts.items()):
            if process.poll() is not None:
                self.end(part)
                self.launch(part)

    def end(self, part):
        with suppress(ProcessLookupError):
            os.killpg(self.parts[part].pid, signal.SIGKILL)
        self.parts.pop(part).wait()

    def kill(self):
        for part in list(self.parts):
            self.end(part)
