"""The accuracy table of docs/models.md, through the `baseline` and `score` commands.

Usage: python benchmarks/accuracy.py FOLDER [--models NAME ...] [--data NAME ...] [--folds N ...]

FOLDER holds `ml-100k` as GroupLens publishes it, and `ml-1m` with `train.csv.gz` and `test.csv.gz`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tenpercent_baselines.registry import MODELS, ModelInfo

DATA = ("ml-100k", "ml-1m")


class Fold(NamedTuple):
    train: Path
    test: Path
    catalogues: list[str | Path]


def folds_of(folder: Path, model: ModelInfo, numbers: list[int]) -> list[Fold]:
    """No fold, if the model needs what the data lacks."""
    if folder.name == "ml-100k":
        catalogues: list[str | Path] = ["--items", folder / "u.item", "--users", folder / "u.user"]
        return [Fold(folder / f"u{n}.base", folder / f"u{n}.test", catalogues) for n in numbers]
    if model.needs_times or model.needs_features:
        return []
    return [Fold(folder / "train.csv.gz", folder / "test.csv.gz", [])]


def tenpercent(*arguments: object) -> Any:
    command = [str(Path(sys.executable).with_name("tenpercent")), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def measure(model: str, fold: Fold, threads: int) -> float:
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "predictions.csv")
        files = ["--train", fold.train, "--predict", fold.test, "--out", out, *fold.catalogues]
        run = tenpercent("baseline", model, *files, "--threads", threads)
        rmse = float(tenpercent("score", fold.test, out)["rmse"])
    seconds = run["fit_seconds"] + run["predict_seconds"]
    print(f"{model} on {fold.test.name}: {rmse:.4f} in {seconds:.1f} s", file=sys.stderr)
    return rmse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS), metavar="NAME")
    parser.add_argument("--data", nargs="+", choices=DATA, default=DATA)
    parser.add_argument("--folds", nargs="+", type=int, choices=range(1, 6), default=[1, 2, 3, 4, 5])
    parser.add_argument("--no-features", action="store_true", help="leave out u.item and u.user")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    print(f"| Model | {' | '.join(options.data)} |\n|---|{'---|' * len(options.data)}")
    for name in options.models:
        cells = []
        for data in options.data:
            folds = folds_of(options.folder / data, MODELS[name], options.folds)
            if options.no_features:
                folds = [fold._replace(catalogues=[]) for fold in folds if not MODELS[name].needs_features]
            cells.append(
                f"{mean(measure(name, fold, options.threads) for fold in folds):.4f}" if folds else ""
            )
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
