"""Finding predictions that were copied, from a small sample of each file.

Honest runs of similar models lie close together, but no closer than they lie to the anchor of their kind.
A copy shares its original's quirks, so it lies far closer to that than to any anchor.
Distances are root mean squares, in units of the data's typical RMSE, after taking off each file's mean.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Sketch = NDArray[np.float32]

SKETCH_ROWS = 512
NEAR_IDENTICAL = 0.015
CLOSER_THAN_AN_ANCHOR = 0.25
NEAR_A_PLAIN_MODEL = 0.15
"""Everyone who works out a mean or a bias gets much the same numbers, so those prove nothing."""
BELIEVABLE_GAIN = 0.05
"""On Netflix, three years of blending gained 3% on timeSVD++."""
_FIRST_LOOK = 46
_BLOCK = 512


@dataclass(frozen=True)
class Findings:
    copies: list[tuple[int, int]]
    """The earliest pair of submissions for each two teams."""
    anchor_copies: list[tuple[int, int]]
    """A submission and an anchor, once for each team and anchor."""


def sketch(predictions: NDArray[np.float64], seed: int) -> Sketch:
    size = min(SKETCH_ROWS, len(predictions))
    return predictions[np.random.default_rng(seed).choice(len(predictions), size, replace=False)].astype(
        np.float32
    )


def find_copies(
    submissions: Sequence[Sketch],
    teams: Sequence[int],
    anchors: Sequence[tuple[Sketch, bool]],
    typical_rmse: float,
) -> Findings:
    """`submissions` are in order of receipt. Each anchor comes with whether it is a plain model."""

    def points(sketches: Sequence[Sketch]) -> Sketch:
        stacked = np.stack(sketches)
        centred = stacked - stacked.mean(axis=1, keepdims=True)
        return np.asarray(centred / ((typical_rmse or 1) * stacked.shape[1] ** 0.5), np.float32)

    # The first landmark is any constant, such as the sample submission.
    landmarks = points([np.zeros_like(submissions[0]), *(each for each, _ in anchors)])
    is_plain = np.array([True, *(plain for _, plain in anchors)])
    files = points(submissions)
    to_landmarks = _distances(files, landmarks)
    nearest, gap = to_landmarks.argmin(axis=1), to_landmarks.min(axis=1)

    anchor_copies: dict[tuple[int, int], tuple[int, int]] = {}
    for n in np.flatnonzero((gap < NEAR_IDENTICAL) & (to_landmarks[:, 0] >= NEAR_IDENTICAL)).tolist():
        anchor_copies.setdefault((teams[n], nearest[n]), (n, int(nearest[n]) - 1))

    rows = np.flatnonzero(gap >= np.where(is_plain[nearest], NEAR_A_PLAIN_MODEL, NEAR_IDENTICAL))
    files, owners = files[rows], np.asarray(teams)[rows]
    reach = np.minimum(NEAR_IDENTICAL, CLOSER_THAN_AN_ANCHOR * gap[rows])
    copies: dict[frozenset[int], tuple[int, int]] = {}
    for later, earlier in _within_reach(files, reach):
        wanted = (earlier < later) & (owners[earlier] != owners[later])
        for first, second in zip(rows[earlier[wanted]].tolist(), rows[later[wanted]].tolist(), strict=True):
            pair = frozenset((teams[first], teams[second]))
            if pair not in copies and not _differ_by_a_setting(submissions[first], submissions[second]):
                copies[pair] = first, second
    return Findings(list(copies.values()), list(anchor_copies.values()))


def _within_reach(files: Sketch, reach: Sketch) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """For each block of files, the pairs of one of them and a file, up to the block's end, in its reach."""
    # Most pairs are too far apart in their first few rows alone, which one small product tells.
    few, ones = files[:, :_FIRST_LOOK], np.ones(len(files), np.float32)
    norms = np.square(few).sum(axis=1)
    left, right = (
        np.column_stack([-2 * few, norms - 1.1 * reach**2, ones]),
        np.column_stack([few, ones, norms]),
    )
    for start in range(0, len(files), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(files)))
        others = np.flatnonzero((left[block] @ right[: block[-1] + 1].T).min(axis=0) < 0)
        later, earlier = np.nonzero(_distances(files[block], files[others]) < reach[block, None])
        yield block[later], others[earlier]


def _differ_by_a_setting(first: Sketch, second: Sketch) -> bool:
    """A setting such as the number of neighbours changes some rows. Rounding or noise changes all."""
    return bool(0.05 < np.mean(first != second) < 0.9)


def _distances(some: Sketch, others: Sketch) -> Sketch:
    squares = np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * some @ others.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def lowest_believable(best_anchor_rmse: float, resolution: float) -> float:
    return best_anchor_rmse * (1 - BELIEVABLE_GAIN) - 2 * resolution
