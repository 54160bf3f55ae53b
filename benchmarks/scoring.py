"""Validating and scoring one prediction file in a warm worker, beside the usual pandas recipe.

Usage: python benchmarks/scoring.py [--rows N] [--repeats N]
"""

import argparse
import timeit
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from tenpercent_scoring.judging.metrics import rmse, score
from tenpercent_scoring.reading.predictions import read_predictions
from tenpercent_scoring.solution import Solution, read_solution
from tenpercent_scoring.writing import write_csv

USERS, ITEMS, QUALIFYING_ROWS = 480_189, 17_770, 2_817_131


def write_files(folder: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    users, items = np.divmod(np.sort(random.choice(USERS * ITEMS, rows, replace=False)), ITEMS)
    table = pa.table(
        {
            "user": users + 1,
            "item": items + 1,
            "rating": random.integers(1, 6, rows),
            "set": random.choice(["quiz", "test"], rows),
            "prediction": random.uniform(1, 5, rows).round(13),
        }
    )
    write_csv(folder / "solution.csv", ["user", "item", "rating", "set"], [table])
    write_csv(folder / "in order.csv", ["user", "item", "prediction"], [table])
    write_csv(folder / "shuffled.csv", ["user", "item", "prediction"], [table.take(random.permutation(rows))])


def with_tenpercent(solution: Solution, file: Path) -> float | None:
    return score(solution, read_predictions(solution.qualifying, file, scale=solution.scale).values).quiz


def with_pandas(solution: Path, file: Path) -> float:
    both = pd.read_csv(solution).merge(pd.read_csv(file), on=["user", "item"], how="left")
    quiz = both[both["set"] == "quiz"]
    return rmse(quiz["rating"], quiz["prediction"].clip(1, 5))


def extra_megabytes(solution: Solution, file: Path) -> float:
    """The peaks of Python and numpy, and of Arrow, added up. Arrow's includes making the files."""
    tracemalloc.start()
    with_tenpercent(solution, file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak + pa.default_memory_pool().max_memory()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=QUALIFYING_ROWS)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_files(folder, options.rows)
        solution = read_solution(folder / "solution.csv")
        files = [folder / "in order.csv", folder / "shuffled.csv"]
        print(f"Extra memory: at most {max(extra_megabytes(solution, file) for file in files):.0f} MB")
        for file in files:
            runs = (
                partial(with_tenpercent, solution, file),
                partial(with_pandas, folder / "solution.csv", file),
            )
            np.testing.assert_allclose(runs[0](), runs[1](), rtol=1e-12)
            ours, theirs = (min(timeit.repeat(run, number=1, repeat=options.repeats)) for run in runs)
            print(
                f"{file.stem}, {file.stat().st_size / 1e6:.0f} MB: tenpercent {ours:.2f} s, "
                f"pandas {theirs:.2f} s, {theirs / ours:.1f} times as fast"
            )


if __name__ == "__main__":
    main()
