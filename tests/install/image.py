"""Builds docker/Dockerfile with buildah, and sees the image migrate, serve and score.

Usage, as root: python -m tests.install.image [--base FOLDER]

It needs no container engine and no image registry. Debian's own Python, installed by debootstrap, stands in
for the Dockerfile's base, and the image runs in a chroot on the host's network. So it shows nothing about the
real base, Docker or compose. DEBIAN_MIRROR, PIP_INDEX_URL and PIP_CERT are used if they are set.
"""

import argparse
import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from tests.support.ratings import off_by, ratings_csv
from tests.support.servers import ROOT, eventually, free_port, listens
from tests.support.site import Site

DOCKERFILE = ROOT / "docker" / "Dockerfile"
# The release of Debian that has the same Python as each base.
RELEASES = {"python:3.13-slim": "trixie"}
PACKAGES = "ca-certificates,netbase,python-is-python3,python3-venv"


class Buildah:
    """Runs buildah on a store of its own, so that the stand-in never passes for the real base elsewhere."""

    def __init__(self, folder):
        store = [f"--root={folder / 'store'}", f"--runroot={folder / 'run'}", "--storage-driver=vfs"]
        self.command = ["buildah", *store]

    def __call__(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], text=True).strip()


class ImageSite(Site):
    """A site whose commands run in the image, with its user and its environment, on an empty volume."""

    def __init__(self, buildah, image, folder):
        super().__init__(folder, embedded=True)
        self.config = json.loads(buildah("inspect", "--type=image", image))["OCIv1"]["config"]
        container = buildah("from", "--pull-never", image)
        self.inside = [*buildah.command, "run", "--isolation=chroot", "--cap-drop=ALL", container, "--"]

    def run(self, *arguments):
        command = [*self.inside, "tenpercent", *map(str, arguments)]
        return subprocess.run(command, input="", capture_output=True, text=True, timeout=300)

    def write(self, path, text):
        subprocess.run([*self.inside, "sh", "-c", f"cat > {path}"], input=text, text=True, check=True)

    @contextmanager
    def serving(self):
        """Runs the image's own command, on loopback. Buildah ends it with SIGKILL."""
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        own = [word.replace("0.0.0.0", "127.0.0.1") for word in self.config["Cmd"]]
        command = [*self.inside, *own, "--port", str(port)]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as server:
            try:
                eventually(lambda: listens(port) or server.poll() is not None)
                yield
            finally:
                server.terminate()


def make_base(buildah, tree):
    [name] = set(re.findall(r"^FROM (\S+)", DOCKERFILE.read_text(), re.M))
    if not tree.exists():
        options = ["--variant=minbase", f"--include={PACKAGES}"]
        mirror = os.environ.get("DEBIAN_MIRROR", "").split()
        subprocess.run(["debootstrap", *options, RELEASES[name], tree, *mirror], check=True)
    container = buildah("from", "scratch")
    buildah("copy", "--quiet", container, tree, "/")
    buildah("commit", "--quiet", "--rm", container, name)


def pip_mounts(folder):
    """Lends the host's index and certificates to the build, without leaving them in the image."""
    lines, mounts = ["[global]"], [f"--volume={folder / 'pip.conf'}:/etc/pip.conf:ro"]
    if index := os.environ.get("PIP_INDEX_URL"):
        lines.append(f"index-url = {index}")
    if certificates := os.environ.get("PIP_CERT"):
        lines.append("cert = /etc/pip.pem")
        mounts.append(f"--volume={certificates}:/etc/pip.pem:ro")
    (folder / "pip.conf").write_text("\n".join(lines))
    return mounts


def build(buildah, folder):
    options = ["--pull-never", "--isolation=chroot", f"--ignorefile={DOCKERFILE}.dockerignore"]
    command = ["build", *options, *pip_mounts(folder), f"--file={DOCKERFILE}", "--tag=tenpercent", ROOT]
    subprocess.run([*buildah.command, *command], check=True)
    return "tenpercent"


def try_the_image(site):
    migrated = site.run("run", "migrate")
    assert migrated.returncode == 0, migrated.stderr
    assert site.shell("import os; print(os.getuid())") == "10001"
    site.shell("import boto3, psycopg, redis, storages, zoneinfo; zoneinfo.ZoneInfo('US/Eastern')")
    site.write("ratings.csv", ratings_csv())
    created = site.run("create", "demo", "--ratings", "ratings.csv", "--entry", "open")
    assert created.returncode == 0, created.stderr
    [token] = site.enrol(1).values()
    predictions = off_by(site.solution(), 0.8)

    with site.serving():
        httpx.get(f"{site.url}/healthz", timeout=60).raise_for_status()
        page = httpx.get(f"{site.url}/c/demo/leaderboard/", timeout=60).raise_for_status().text
        httpx.get(site.url + re.search(r'"(/static/[^"]+\.css)"', page)[1]).raise_for_status()
        assert site.settled(site.submit(predictions, token).json()["id"], token)["quiz_rmse"] == 0.8
        eventually(lambda: "bias" in [row["name"] for row in site.board()])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--base", type=Path, help="where to keep debootstrap's files for the next run")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        buildah = Buildah(folder)
        make_base(buildah, options.base or folder / "base")
        try_the_image(ImageSite(buildah, build(buildah, folder), folder))
    print("The image, on a stand-in base: migrations, /healthz, a styled page, an anchor and a score.")


if __name__ == "__main__":
    main()
