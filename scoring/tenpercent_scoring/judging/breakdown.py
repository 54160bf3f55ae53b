"""Where an entry's errors on the test lie, and how sure its score is."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from tenpercent_scoring.bands import count_bands, rating_bands
from tenpercent_scoring.judging.uncertainty import UserBootstrap
from tenpercent_scoring.keys import codes_in
from tenpercent_scoring.ratings import Pairs
from tenpercent_scoring.solution import Solution

Breakdown = dict[str, list[tuple[str, int, float]]]
"""For `user`, `item` and `rating`: each band's label, rows and RMSE."""


@dataclass(frozen=True)
class Findings:
    draws: NDArray[np.float64]
    breakdown: Breakdown


class Examiner:
    """Prepared once for a test set, then given one entry's predictions at a time."""

    def __init__(self, solution: Solution, train: Pairs) -> None:
        assert solution.is_quiz is not None
        pairs, self._rows = solution.qualifying, np.flatnonzero(~solution.is_quiz)
        self._truth = solution.values[self._rows]
        self._bootstrap = UserBootstrap(pairs.users[self._rows])
        activity = _support(train.users, train.user_ids, pairs.user_ids)[pairs.users[self._rows]]
        popularity = _support(train.items, train.item_ids, pairs.item_ids)[pairs.items[self._rows]]
        self._bands = {
            name: (bands.labels, bands.of(values), np.bincount(bands.of(values)))
            for name, bands, values in (
                ("user", count_bands(activity), activity),
                ("item", count_bands(popularity), popularity),
                ("rating", rating_bands(self._truth), self._truth),
            )
        }

    def examine(self, predictions: ArrayLike) -> Findings:
        squares = np.square(np.asarray(predictions)[self._rows] - self._truth)
        breakdown = {}
        for name, (labels, rows, sizes) in self._bands.items():
            bands = zip(labels, sizes.tolist(), np.bincount(rows, squares).tolist(), strict=False)
            breakdown[name] = [(label, size, (total / size) ** 0.5) for label, size, total in bands if size]
        return Findings(self._bootstrap.rmses(squares), breakdown)


def _support(codes: NDArray[np.int32], ids: pa.StringArray, wanted: pa.StringArray) -> NDArray[np.int64]:
    """How many training ratings each of the `wanted` ids has."""
    return np.append(np.bincount(codes, minlength=len(ids)), 0)[codes_in(ids, wanted)]
