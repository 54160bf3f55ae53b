"""A PostgreSQL, a Redis and an S3 server of the tests' own, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
# PostgreSQL refuses to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None
S3_KEYS = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def eventually(look, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def free_port():
    return free_ports(1)[0]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:]
    path = os.pathsep.join(map(str, [*debians, ROOT / ".tools" / "bin", os.environ["PATH"]]))
    found = shutil.which(name, path=path)
    assert found, f"{name} is not installed; .ci/run shows where it comes from"
    return found


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://tenpercent@127.0.0.1:{self.port}/postgres"
        self._control("initdb", "--username=tenpercent", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c max_connections=300"
        self._control("pg_ctl", "start", "-l", self.folder / "postgres.log", "-o", options)

    def stop(self):
        """As in a crash: no transaction gets to end."""
        if (self.folder / "postgres" / "postmaster.pid").exists():
            self._control("pg_ctl", "stop", "-m", "immediate")

    def _control(self, name, *arguments):
        command = [program(name), "-D", self.folder / "postgres", *arguments]
        subprocess.run(command, check=True, user=OWNER, cwd=self.folder, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--databases", "1000"]
        self.process = subprocess.Popen(
            [program("redis-server"), *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        eventually(lambda: listens(self.port), seconds=10)

    def stop(self):
        """With all of its data."""
        self.process.kill()
        self.process.wait()


class S3:
    def __init__(self, folder):
        self.folder, self.ports = folder, free_ports(8)
        self.url = f"http://127.0.0.1:{self.ports[0]}"

    def start(self):
        keys = {"accessKey": S3_KEYS["AWS_ACCESS_KEY_ID"], "secretKey": S3_KEYS["AWS_SECRET_ACCESS_KEY"]}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [
            f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
        ]
        command = [program("weed"), "server", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-dir=."]
        command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"]
        command += ["-volume.max=5000", "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=100MiB"]
        command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        command += [f"-{name}={port}" for name, port in zip(names, self.ports, strict=True)]
        with (self.folder / "s3.log").open("w") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        eventually(lambda: listens(self.ports[0]), seconds=60)

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory() as folder:
        if OWNER:
            shutil.chown(folder, OWNER)
        server = kind(Path(folder))
        try:
            server.start()
            yield server
        finally:
            with suppress(AttributeError):  # it never started
                server.stop()


@contextmanager
def all_three():
    """Gives the variables by which tests find them."""
    with ExitStack() as stack:
        yield {
            f"TENPERCENT_TEST_{kind.__name__.upper()}": stack.enter_context(running(kind)).url
            for kind in (Postgres, Redis, S3)
        }


def new_database(url):
    import psycopg

    name = f"site_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return {"DATABASE_URL": f"{url.rpartition('/')[0]}/{name}"}


def new_redis_database(url):
    import redis

    return {"REDIS_URL": f"{url}/{redis.from_url(url).incr('databases-in-use')}"}


def s3_client(url):
    import boto3

    return boto3.client(
        "s3",
        endpoint_url=url,
        aws_access_key_id=S3_KEYS["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=S3_KEYS["AWS_SECRET_ACCESS_KEY"],
        region_name=S3_KEYS["AWS_DEFAULT_REGION"],
    )


def new_bucket(url):
    name = f"site-{uuid.uuid4().hex}"
    s3_client(url).create_bucket(Bucket=name)
    return S3_KEYS | {
        "TENPERCENT_S3_BUCKET": name,
        "TENPERCENT_S3_ENDPOINT": url,
        "TENPERCENT_SECRET_KEY": uuid.uuid4().hex + uuid.uuid4().hex,
    }


def settings_for_a_new_site():
    """A database, a broker and a bucket of its own, on whichever servers are running."""
    makers = {"POSTGRES": new_database, "REDIS": new_redis_database, "S3": new_bucket}
    urls = {make: os.environ.get(f"TENPERCENT_TEST_{name}") for name, make in makers.items()}
    return {name: value for make, url in urls.items() if url for name, value in make(url).items()}
