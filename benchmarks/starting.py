"""How soon the command ends, and how soon a demo with nothing compiled answers and has all its anchors.

Usage: python -m benchmarks.starting
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.site import Site

from tenpercent_baselines.registry import MODELS


def median_seconds(site: Site, *arguments: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        site.run(*arguments).check_returncode()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    with TemporaryDirectory() as folder:
        site, start = Site(Path(folder), embedded=True, NUMBA_CACHE_DIR=folder), time.perf_counter()
        try:
            site.demo()
            print(f"The demo answers after {time.perf_counter() - start:.1f} s")
            while sum(row["kind"] == "anchor" for row in site.board()) < len(MODELS):
                time.sleep(0.5)
            print(f"It has {len(MODELS)} anchors after {time.perf_counter() - start:.0f} s")
            site.environment["TENPERCENT_URL"] = site.url
            for arguments in (["--help"], ["leaderboard", "demo"]):
                print(f"tenpercent {' '.join(arguments)}: {median_seconds(site, *arguments):.2f} s")
        finally:
            site.kill()


if __name__ == "__main__":
    main()
