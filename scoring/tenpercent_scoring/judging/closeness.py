"""How far apart two samples of predictions lie, whatever shifting, clipping or rounding was done to them.

A distance is the standard deviation of the differences, over the rows that neither file has clipped.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

MIN_VALUES_TO_BE_CLIPPED = 16
"""In a file of a few values, such as whole stars, the lowest and the highest are ordinary predictions."""
CLIPPING_MARGIN = 0.04
"""A value this near to a file's lowest or highest may have been clipped, and changed a little afterwards."""
MIN_SHARED = 0.25
"""The share of the rows that two files must both have left unclipped to be compared."""
_FIRST_LOOK = 64
_TILE = 1024


@dataclass(frozen=True)
class Samples:
    """A row for each file, in a unit such as the data's typical RMSE."""

    values: Floats
    """Less the file's mean, and 0 where clipped."""
    kept: NDArray[np.bool_]
    """False where a value may have been clipped."""
    rounding: Floats
    """The root mean square error of rounding to the usual step between the file's values."""

    @classmethod
    def of(cls, sketches: Sequence[Floats], unit: float) -> Self:
        values = np.stack(sketches)
        values /= unit
        kept, rounding = np.ones(values.shape, np.bool_), np.zeros(len(values), np.float32)
        for number, file in enumerate(values):
            distinct = np.unique(file)
            inside = (distinct[0] + CLIPPING_MARGIN < file) & (file < distinct[-1] - CLIPPING_MARGIN)
            if len(distinct) >= MIN_VALUES_TO_BE_CLIPPED and inside.mean() >= MIN_SHARED:
                kept[number] = inside
            if len(steps := np.sort(np.diff(distinct))):
                rounding[number] = steps[len(steps) // 2] / 12**0.5
        values -= values.mean(axis=1, keepdims=True)
        values *= kept
        return cls(values, kept, rounding)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, files: Indices) -> "Samples":
        return Samples(self.values[files], self.kept[files], self.rounding[files])


def distances(some: Samples, others: Samples) -> Floats:
    """From each of `some` to each of `others`; infinite where they share too few rows."""
    left, right = some.kept.astype(np.float32), others.kept.astype(np.float32)
    shared = np.maximum(left @ right.T, 1)
    shifts = (some.values @ right.T - left @ others.values.T) / shared
    variances = _squared_differences(some, others) / shared - np.square(shifts)
    return np.where(shared >= MIN_SHARED * left.shape[1], np.sqrt(np.maximum(variances, 0)), np.inf)


def distances_to_span(files: Samples, directions: Floats) -> Floats:
    """From each file to the nearest weighted sum of the orthonormal `directions`."""
    found, columns = np.zeros(len(files), np.float32), directions.T.astype(np.float64)
    # The ridge settles a direction that lies in the clipped rows alone.
    identity = np.eye(len(directions)) * (1 + 1e-6)
    for number, (values, kept) in enumerate(zip(files.values, files.kept, strict=True)):
        clipped = columns[~kept]
        weights = np.linalg.solve(identity - clipped.T @ clipped, values @ columns)
        found[number] = (values - columns @ weights)[kept].std()
    return found


def within_reach(files: Samples, reach: Floats) -> Iterator[tuple[Indices, Indices]]:
    """Batches of pairs, the lower number first, that are closer than the greater of their two reaches."""
    glimpses, rows = _glimpses(files), files.values.shape[1]
    tiles = [np.arange(start, min(start + _TILE, len(files))) for start in range(0, len(files), _TILE)]
    for some, others in combinations_with_replacement(tiles, 2):
        limits = np.maximum.outer(reach[some], reach[others])
        may_be = _squared_differences(glimpses[some], glimpses[others]) < rows * np.square(limits)
        left, right = some[may_be.any(axis=1)], others[may_be.any(axis=0)]
        is_near = distances(files[left], files[right]) < np.maximum.outer(reach[left], reach[right])
        first, second = np.nonzero(is_near & (left[:, None] < right))
        yield left[first], right[second]


def _glimpses(files: Samples) -> Samples:
    """Contrasts between a few of the least clipped rows. Most pairs are too far apart in these alone.

    A shift leaves a contrast as it is, and the contrasts hold no more of a difference than the rows do.
    """
    rows = np.argsort(-files.kept.sum(axis=0), kind="stable")[:_FIRST_LOOK]
    one, other = rows[:-1:2], rows[1::2]
    kept = files.kept[:, one] & files.kept[:, other]
    contrasts = np.asarray((files.values[:, one] - files.values[:, other]) * kept / 2**0.5, np.float32)
    return Samples(contrasts, kept, files.rounding)


def _squared_differences(some: Samples, others: Samples) -> Floats:
    """Summed over the rows that both have kept, as one matrix product."""
    left = np.hstack([np.square(some.values), some.kept, -2 * some.values])
    right = np.hstack([others.kept, np.square(others.values), others.values])
    return np.asarray(left @ right.T)
