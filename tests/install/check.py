"""Installs tenpercent as a user would, outside the checkout, and sees the demo serve and score.

Usage: python -m tests.install.check [--source wheel|git] [--python PYTHON] [--latest]

Under root, the demo runs as `nobody`, who cannot write to the installation and has to be able to run PYTHON.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from tests.support.servers import ROOT, eventually

USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}


def install(source, python, is_latest, folder):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    package = next(folder.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pins = [] if is_latest else ["--constraint", ROOT / "requirements" / "run.txt"]
    into = ["--python", folder / "venv" / "bin" / "python"]
    subprocess.run([*pip, *into, "install", "--no-compile", *pins, package], check=True)
    return folder / "venv" / "bin" / "tenpercent"


def try_the_demo(command, home):
    home.mkdir()
    if USER:
        shutil.chown(home, USER["user"])
    environment = {"HOME": str(home), "PATH": os.defpath}
    as_user = {"cwd": home, "env": environment, "stdout": subprocess.PIPE, "text": True, **USER}

    def tenpercent(*arguments):
        return json.loads(subprocess.run([command, *arguments, "--json"], check=True, **as_user).stdout)

    with subprocess.Popen([command, "demo", "--port", "0", "--json"], **as_user) as demo:
        try:
            logins = json.loads(demo.stdout.readline())
            page = httpx.get(f"{logins['url']}/c/demo/leaderboard/").raise_for_status().text
            assets = [httpx.get(logins["url"] + path) for path in re.findall(r'"(/static/[^"]+)"', page)]
            kinds = {asset.raise_for_status().headers["Content-Type"].partition(";")[0] for asset in assets}
            assert {"text/css", "text/javascript"} <= kinds, kinds

            environment |= {
                "TENPERCENT_URL": logins["url"],
                "TENPERCENT_TOKEN": logins["participant"]["token"],
            }
            tenpercent("download", "demo")
            rmse = tenpercent("submit", "demo", "demo/sample_submission.csv")["quiz_rmse"]
            assert 0.9 < rmse < 1.3, rmse
            eventually(lambda: "bias" in [row["name"] for row in tenpercent("leaderboard", "demo")["items"]])
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    return rmse


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", choices=["wheel", "git"], default="wheel")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument(
        "--latest", action="store_true", help="the newest dependencies, and not the pinned ones"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        rmse = try_the_demo(install(options.source, options.python, options.latest, folder), folder / "home")
    print(f"From {options.source}, on {options.python}: styled pages, an anchor, and a score of {rmse}.")


if __name__ == "__main__":
    main()
