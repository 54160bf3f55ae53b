"""The hidden ratings that predictions are scored against."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from tenpercent_scoring.archive import load_arrays, save_arrays
from tenpercent_scoring.qualifying import Qualifying
from tenpercent_scoring.ratings import Scale
from tenpercent_scoring.reading.options import DateOrder, ReadOptions
from tenpercent_scoring.reading.ratings import read_ratings


@dataclass(frozen=True, kw_only=True)
class Solution:
    """Rows are in the order of the qualifying file."""

    qualifying: Qualifying = field(repr=False)
    values: NDArray[np.float64] = field(repr=False)
    scale: Scale
    is_quiz: NDArray[np.bool_] | None = field(default=None, repr=False)
    """None for a plain ratings file, which has no `set` column."""

    def __len__(self) -> int:
        return len(self.values)

    def save(self, file: Path | BinaryIO) -> None:
        hidden = {"values": self.values, "scale": self.scale, "is_quiz": self.is_quiz}
        save_arrays("solution", vars(self.qualifying) | hidden, file)

    @classmethod
    def load(cls, file: Path | BinaryIO) -> Self:
        arrays = load_arrays("solution", file)
        values, scale, is_quiz = arrays.pop("values"), arrays.pop("scale"), arrays.pop("is_quiz", None)
        return cls(
            qualifying=Qualifying(**arrays), values=values, scale=Scale(*scale.tolist()), is_quiz=is_quiz
        )


def read_solution(
    source: Path | BinaryIO,
    *,
    scale: tuple[float, float] | None = None,
    name: str | None = None,
    date_order: DateOrder | None = None,
) -> Solution:
    """Reads a split's solution, or any ratings file. The scale defaults to the range of its ratings."""
    file = read_ratings(source, ReadOptions(scale=scale, date_order=date_order), name=name)
    ratings = file.ratings
    return Solution(
        qualifying=Qualifying.of(ratings), values=ratings.values, scale=ratings.scale, is_quiz=file.is_quiz
    )
