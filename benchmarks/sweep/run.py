"""Times every page, API call, job, command and documented Python function, and ranks them by waste.

Usage: python -m benchmarks.sweep.run [--sizes NAME ...] [--only GROUP ...] [--top N]

`small` is 100,000 ratings, 50 teams and 500 submissions. `large` is a hundred times that,
and ten times the usual.
"""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sweep.timing import Sheet, Timing

SIZES = {"small": ("tiny", 50), "large": ("medium", 5_000)}
GROUPS = ("local", "models", "routes", "served", "jobs")
SEED = 1009
"""Of ratings that nothing was tuned on."""


def sweep(size: str, groups: list[str]) -> dict[str, Timing]:
    from benchmarks.sweep import offline

    synth_size, teams = SIZES[size]
    sheet = Sheet()
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "tests.settings",
            "XDG_CONFIG_HOME": name,
            "XDG_CACHE_HOME": name,
        }
        offline.prepare(sheet, folder, synth_size, SEED)
        if "local" in groups:
            offline.commands_and_functions(sheet, folder)
        if "models" in groups:
            offline.models(sheet, folder, with_blend=size == "small")
        if {"routes", "served", "jobs"} & {*groups}:
            from tenpercent.site.start import open_site

            open_site()
            from benchmarks.sweep import online, routes

            world, stage = online.prepare(folder, teams)
            if "routes" in groups:
                routes.time_all(sheet, world, stage)
            if "served" in groups:
                online.commands_and_client(sheet, folder, stage)
            if "jobs" in groups:
                online.jobs(sheet, folder, world)
    return sheet.timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--top", type=int, default=sys.maxsize)
    options = parser.parse_args()
    found = []
    for size in options.sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            found.append(fresh.submit(sweep, size, options.only).result())
    worst_first = sorted(found[-1], key=lambda name: -found[-1][name].waste)
    print(f"{len(worst_first)} features; seconds\n")
    print(f"| Feature | {' | '.join(options.sizes)} | Should cost | Times that | Note |")
    print("|---" * (len(found) + 4) + "|")
    for name in worst_first[: options.top]:
        last, times = found[-1][name], [f"{each[name].seconds:.3f}" if name in each else "" for each in found]
        print(f"| {name} | {' | '.join(times)} | {last.floor:.3f} | {last.waste:.1f} | {last.note} |")


if __name__ == "__main__":
    main()
