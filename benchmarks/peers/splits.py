"""The data that both sides get: arrays of dense codes, in the order of the file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

HELD_SHARE = 0.1


class Split(NamedTuple):
    train: pd.DataFrame
    held: pd.DataFrame
    users: int
    items: int

    def rmse(self, predictions: ArrayLike, rows: pd.DataFrame | None = None) -> float:
        """Every side's predictions are clipped to the scale, as ours are."""
        truth = (self.held if rows is None else rows)["rating"].to_numpy()
        clipped = np.clip(np.asarray(predictions), self.train["rating"].min(), self.train["rating"].max())
        return float(np.sqrt(np.mean((clipped - truth) ** 2)))


def prepare(source: Path, target: Path) -> bool:
    """Split a CSV file at random, or take a folder's own split. True if the ratings have dates."""
    if source.is_dir():
        parts = [
            pd.read_csv(source / f"{name}.csv.gz").assign(held=name == "test") for name in ("train", "test")
        ]
        table = pd.concat(parts, ignore_index=True)
    else:
        table = pd.read_csv(source, engine="pyarrow")
        table["held"] = np.random.default_rng(0).random(len(table)) < HELD_SHARE
    for name in ("user", "item"):
        table[name] = pd.factorize(table[name])[0].astype(np.int32)
    table["rating"] = table["rating"].astype(np.float32)
    if "date" in table:
        table["date"] = pd.to_datetime(table["date"]).astype("datetime64[s]")
    target.mkdir()
    for held, rows in table.groupby("held"):
        columns = {str(column): rows[column].to_numpy() for column in rows if column != "held"}
        np.savez(target / ("held" if held else "train"), allow_pickle=False, **columns)
    return "date" in table


def load(folder: Path, dates: bool = False) -> Split:
    def read(name: str) -> pd.DataFrame:
        with np.load(folder / f"{name}.npz") as arrays:
            return pd.DataFrame({key: arrays[key] for key in arrays if dates or key != "date"}, copy=False)

    train, held = read("train"), read("held")
    users, items = (int(max(train[name].max(), held[name].max())) + 1 for name in ("user", "item"))
    return Split(train, held, users, items)
