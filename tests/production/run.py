"""Runs the site's tests on a PostgreSQL and a Redis of their own, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.site import eventually, free_port

# PostgreSQL refuses to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None


def postgres_program(name):
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return installed[-1] if installed else shutil.which(name) or sys.exit("PostgreSQL is not installed.")


def start_postgres(stack, folder):
    def control(program, *arguments):
        command = [postgres_program(program), "-D", folder / "postgres", *arguments]
        subprocess.run(command, check=True, user=OWNER, cwd=folder, stdout=subprocess.DEVNULL)

    port = free_port()
    control("initdb", "--username=tenpercent", "--auth=trust", "--encoding=UTF8", "--no-sync")
    control("pg_ctl", "start", "-l", folder / "postgres.log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
    stack.callback(control, "pg_ctl", "stop", "-m", "immediate")
    return f"postgres://tenpercent@127.0.0.1:{port}/postgres"


def start_redis(stack, folder):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]
    stack.callback(stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL)).terminate)
    eventually(lambda: listens(port), seconds=10)
    return f"redis://127.0.0.1:{port}"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if OWNER:
            shutil.chown(folder, OWNER)
        servers = {
            "TENPERCENT_TEST_POSTGRES": start_postgres(stack, folder),
            "TENPERCENT_TEST_REDIS": start_redis(stack, folder),
        }
        tests = sys.argv[1:] or ["tests/platform", "tests/production"]
        return subprocess.call([sys.executable, "-m", "pytest", *tests], env=os.environ | servers)


if __name__ == "__main__":
    sys.exit(main())
