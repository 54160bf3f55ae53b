"""Plain predictions: the mean, plus an offset for the user and one for the item.

Everyone who works them out gets much the same numbers, so two files that agree on them prove nothing.
Recipes differ in how far they shrink the offsets, which side comes first, how often the sides take turns, and
whether they learn from the probe. A few dozen directions span them all closely, and their blends too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tenpercent_scoring.keys import blocks, codes_in
from tenpercent_scoring.progress import Progress, silent
from tenpercent_scoring.ratings import Pairs, Ratings

Doubles = NDArray[np.float64]
Sides = tuple[NDArray[np.int32], NDArray[np.int32]]
"""An array for the users, and one for the items."""

MAX_DIRECTIONS = 64
MIN_ROWS_A_DIRECTION = 4
"""With nearly as many directions as rows, any file would look plain."""
SHRINKAGES = (0, 1, 3, 5, 10, 25, 100)
SHRINKAGES_BETWEEN_TURNS = (0, 5, 25)
MAX_TURNS = 20
SETTLED = 0.02
"""The turns end when one moves the offsets by less than this share of their spread."""


@dataclass(frozen=True)
class _File:
    ratings: Ratings
    numbers: Sides
    """For each of the file's own codes, the number that all files share."""


def plain_directions(
    rated: Sequence[Ratings], pairs: Pairs, rows: NDArray[np.int64], progress: Progress = silent
) -> NDArray[np.float32]:
    """Orthonormal vectors, one a row, that span the plain predictions for these `rows` of `pairs`.

    `rated` holds the training ratings, and then any probe.
    """
    user_ids = pa.concat_arrays([each.user_ids for each in (*rated, pairs)]).unique()
    item_ids = pa.concat_arrays([each.item_ids for each in (*rated, pairs)]).unique()

    def numbers(file: Pairs) -> Sides:
        return codes_in(user_ids, file.user_ids), codes_in(item_ids, file.item_ids)

    files, sizes = [_File(each, numbers(each)) for each in rated], (len(user_ids), len(item_ids))
    users, items = numbers(pairs)
    asked = users[pairs.users[rows]], items[pairs.items[rows]]
    found: list[Doubles] = []
    sources = list(product(range(1, len(files) + 1), {False, rated[0].weights is not None}))
    for done, (count, weighted) in enumerate(sources):
        fitter = _Fitter(files[:count], sizes, weighted)
        for first, shrinkage in product((0, 1), SHRINKAGES_BETWEEN_TURNS):
            progress(done / len(sources), "Working out plain predictions")
            found += fitter.offsets(asked, first, shrinkage)
    return _main_directions(np.array(found))


class _Fitter:
    """Fits the offsets of the users (side 0) and of the items (side 1) in turn."""

    def __init__(self, files: Sequence[_File], sizes: tuple[int, int], weighted: bool) -> None:
        self._files, self._sizes, self._weighted = files, sizes, weighted
        self._mean = files[0].ratings.values.mean()
        self._counts = [self._totals(side, None) for side in (0, 1)]

    def offsets(self, asked: Sides, first: int, shrinkage: float) -> Iterator[Doubles]:
        """After each turn, that side's offsets for the `asked` rows, at each of `SHRINKAGES`."""
        offsets = [np.zeros(size) for size in self._sizes]
        for turn in range(MAX_TURNS):
            side = (first + turn) % 2
            rows, counts, before = asked[side], self._counts[side], offsets[side]
            sums = self._totals(side, self._mean + offsets[1 - side])
            offsets[side] = _shrunk(sums, counts, shrinkage)
            yield from (_shrunk(sums[rows], counts[rows], each) for each in SHRINKAGES)
            spread = offsets[side][rows].std()
            yield spread * (counts[rows] == 0)  # an unknown id may be given any value
            if (offsets[side] - before)[rows].std() < SETTLED * spread:
                return

    def _totals(self, side: int, others: Doubles | None) -> Doubles:
        """For each id of a side, the sum of what its ratings have beyond `others`, or else their count."""
        totals = np.zeros(self._sizes[side])
        for file in self._files:
            ratings, own = file.ratings, file.numbers[side]
            codes = ratings.users, ratings.items
            expected = None if others is None else others[file.numbers[1 - side]]
            for block in blocks(len(ratings)):
                terms = np.ones(block.stop - block.start)
                if expected is not None:
                    terms = ratings.values[block] - expected.take(codes[1 - side][block])
                if self._weighted and ratings.weights is not None:
                    terms *= ratings.weights[block]
                totals[own] += np.bincount(codes[side][block], terms, len(own))
        return totals


def _shrunk(sums: Doubles, counts: Doubles, shrinkage: float) -> Doubles:
    return sums / np.where(counts > 0, counts + shrinkage, 1)


def _main_directions(vectors: Doubles) -> NDArray[np.float32]:
    """The constant, and then the principal components."""
    rows = vectors.shape[1]
    _, sizes, directions = np.linalg.svd(vectors - vectors.mean(axis=1, keepdims=True), full_matrices=False)
    main = directions[sizes > 1e-6 * sizes[0]][: min(MAX_DIRECTIONS, rows // MIN_ROWS_A_DIRECTION)]
    return np.vstack([np.full(rows, rows**-0.5), main]).astype(np.float32)
