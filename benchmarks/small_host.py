"""What `tenpercent serve` takes of a Linux host when it is idle, before and after a course's worth of work.

Usage: python -m benchmarks.small_host [--uploads N] [--rest SECONDS]
"""

import argparse
import os
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from tests.support.ratings import predictions, rows_of
from tests.support.servers import eventually
from tests.support.site import Site

TEAMS = 28
PAGES = ("", "leaderboard/", "data/", "anchors/", "rules/", "leaderboard/race/")
WATCH_SECONDS = 20


def megabytes(site: Site) -> float:
    """PSS, which shares each page out among the processes that use it."""
    lines = (Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2] for pid in site.descendants())
    return sum(int(line.split()[0]) for line in lines) * 1024 / 1e6


def cpu_seconds(site: Site) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in site.descendants())
    return sum(int(ticks) for each in fields for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")


def report_idle(site: Site, when: str, rest: float) -> None:
    time.sleep(max(0, rest - WATCH_SECONDS))
    before = cpu_seconds(site)
    time.sleep(WATCH_SECONDS)
    share = (cpu_seconds(site) - before) / WATCH_SECONDS
    print(f"{when}: {megabytes(site):.0f} MB in {len(site.descendants())} processes, {share:.1%} of a core")


def seconds_to_score(site: Site, content: bytes, token: str) -> float:
    start = time.perf_counter()
    submission = site.submit(content, token).raise_for_status().json()["id"]
    while site.state(submission, token)["status"] != "scored":
        time.sleep(0.01)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uploads", type=int, default=560)
    parser.add_argument("--rest", type=float, default=60)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        site, ratings = Site(Path(folder), embedded=True), Path(folder, "ratings.csv")
        site.run("synth", "--size", "tiny", "--seed", 0, "--out", ratings).check_returncode()
        site.serve()
        try:
            report_idle(site, "Newly started", WATCH_SECONDS + 5)
            site.run(
                "create", "demo", "--ratings", ratings, "--entry", "open", "--quota", 100
            ).check_returncode()
            tokens = list(site.enrol(TEAMS).values())
            pairs = rows_of(site.api("GET", "competitions/demo/files/qualifying.csv", tokens[0]).content)
            files = (predictions(pairs, 3 + n / 1e4) for n in range(10_000))
            for n in range(given.uploads):
                site.submit(next(files), tokens[n % TEAMS]).raise_for_status()
                httpx.get(f"{site.url}/c/demo/{PAGES[n % len(PAGES)]}", trust_env=False).raise_for_status()
            waiting = "print(Job.objects.filter(state__in=['queued', 'running']).count())"
            eventually(lambda: time.sleep(3) or site.shell(waiting) == "0", seconds=900)
            report_idle(site, f"After every anchor and {given.uploads} uploads", given.rest)
            times = [seconds_to_score(site, next(files), token) for token in tokens[:19]]
            print(f"A score then: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
        finally:
            site.kill()


if __name__ == "__main__":
    main()
