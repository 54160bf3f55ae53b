"""Training time beside each installed peer, and on two threads beside one. Needs Linux.

Usage: python benchmarks/training.py [--ml-1m FOLDER] [--medium FILE] [--rows NAME ...] [--repeats N]

The peers are the dependency group `bench`, and LIBMF if `mf-train` is on PATH. FOLDER holds `train.csv.gz`
and `test.csv.gz`. FILE is from `tenpercent synth --size medium --seed 0`, and a random tenth is held out.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from peers.measuring import Result, in_own_process
from peers.rows import PEER_ROWS, THREAD_ROWS, Bench, LeftOut, Line
from peers.splits import prepare
from peers.theirs import Peer

ROWS = PEER_ROWS | THREAD_ROWS
COLUMNS = ("Data", "Work", "Ours", "Against", "Theirs", "Ratio", "Target", "RMSE", "Peak MB", "Runs", "Notes")


def reused(store: Path | None, data: str, peer: Peer, measure: Callable[[], Result]) -> Result:
    if store is None:
        return measure()
    kept = json.loads(store.read_text()) if store.exists() else {}
    key = f"{peer.name} on {data}"
    if key not in kept:
        kept[key] = asdict(measure())
        store.write_text(json.dumps(kept, indent=2))
    return Result(**kept[key])


def cells(line: Line | LeftOut) -> list[str]:
    if isinstance(line, LeftOut):
        return [line.work, *[""] * (len(COLUMNS) - 3), f"Left out: {line.reason}"]
    both = (line.ours, line.other)
    return [
        line.work,
        f"{line.ours.seconds:.3g} s",
        line.against,
        f"{line.other.seconds:.3g} s",
        f"{line.ratio:.2f}",
        f"{'at most ' if line.at_most else ''}{line.target:g}: {line.verdict}",
        " / ".join(f"{each.rmse:.4f}" for each in both if each.rmse),
        " / ".join(f"{each.megabytes:.0f}" for each in both),
        " / ".join(str(each.runs) for each in both),
        "; ".join(each.note for each in both if each.note),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ml-1m", type=Path, metavar="FOLDER")
    parser.add_argument("--medium", type=Path, metavar="FILE")
    parser.add_argument("--rows", nargs="+", choices=ROWS, metavar="NAME", help=", ".join(ROWS))
    parser.add_argument("--repeats", type=int, default=3, help="Surprise and myFM run once")
    parser.add_argument("--slow-peers", action="store_true", help="run Surprise and myFM on medium too")
    parser.add_argument(
        "--reuse", type=Path, metavar="JSON", help="keep the peers' results here, and reuse them"
    )
    options = parser.parse_args()
    sources = {name: path for name, path in (("ml-1m", options.ml_1m), ("medium", options.medium)) if path}
    if not sources:
        parser.error("give --ml-1m, --medium or both")
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")

    print(f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}")
    for data, source in sources.items():
        large = data == "medium"
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, data)
            has_dates = in_own_process(prepare, source, folder)
            slow_peers = options.slow_peers or not large
            bench = Bench(
                folder, has_dates, options.repeats, slow_peers, partial(reused, options.reuse, data)
            )
            for name in options.rows or (ROWS if large else PEER_ROWS):
                for line in ROWS[name](bench):
                    print(f"| {data} | {' | '.join(cells(line))} |", flush=True)


if __name__ == "__main__":
    main()
