"""Finding predictions that were copied, from a small sample of each file, and scores too good to believe.

A file's *quirks* are what it has beyond plain predictions. Two honest runs have quirks of their own; a copy
shares its original's. Sizes are in units of the data's typical RMSE. Every yardstick comes from the split, so
no verdict depends on the anchors.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tenpercent_scoring.judging.closeness import Floats, Samples, distances, distances_to_span, within_reach

Sketch = NDArray[np.float32]

SKETCH_ROWS = 512
NEAR_IDENTICAL = 0.015
MIN_QUIRKS = 0.03
"""With less, a file is plain, and is never taken for a copy."""
MAX_SHARE_OF_QUIRKS = 0.25
"""Two files are copies only if they differ by less than this share of their quirks."""
MAX_ROUNDING = 0.04
"""Coarser rounding, as to whole stars, hides the difference between honest runs, and is not allowed for."""
BELIEVABLE_GAIN = 0.15
"""Over a bias model. On Netflix, three years of blending gained about 13%."""


def sketch_rows(count: int, seed: int) -> NDArray[np.int64]:
    """Stored sketches were taken at these rows, so the draw must never change."""
    return np.random.default_rng(seed).choice(count, min(SKETCH_ROWS, count), replace=False)


def sketch(predictions: NDArray[np.float64], seed: int) -> Sketch:
    return predictions[sketch_rows(len(predictions), seed)].astype(np.float32)


def find_copies(
    submissions: Sequence[Sketch], teams: Sequence[int], plain_directions: Floats, typical_rmse: float
) -> list[tuple[int, int]]:
    """Pairs of near-identical submissions from two teams. `submissions` are in order of receipt.

    A file is paired with its earliest match only, so a hundred teams with one file make 99 pairs. Those come
    after the files that few teams share, since a program that anyone can run is their likelier source.
    """
    files = Samples.of(submissions, typical_rmse or 1)
    quirks = distances_to_span(files, plain_directions) - files.rounding
    numbers = np.flatnonzero(quirks >= MIN_QUIRKS)
    files, owners = files[numbers], np.asarray(teams)[numbers]
    reach = _with_rounding(np.minimum(NEAR_IDENTICAL, MAX_SHARE_OF_QUIRKS * quirks[numbers]), files)

    earliest = np.full(len(files), len(files))
    for first, second in within_reach(files, reach):
        are_rivals = owners[first] != owners[second]
        np.minimum.at(earliest, first[are_rivals], second[are_rivals])
        np.minimum.at(earliest, second[are_rivals], first[are_rivals])

    matched = np.flatnonzero(earliest < len(files))
    once_a_team: dict[tuple[int, int], tuple[int, int]] = {}
    for file, match in zip(numbers[matched].tolist(), numbers[earliest[matched]].tolist(), strict=True):
        once_a_team.setdefault((teams[file], match), (min(file, match), max(file, match)))
    pairs = set(once_a_team.values())
    sharers = Counter(first for first, _ in pairs)
    return sorted(pairs, key=lambda pair: (sharers[pair[0]], pair))


def match_anchors(
    submissions: Sequence[Sketch], anchors: Sequence[Sketch], typical_rmse: float
) -> dict[int, int]:
    """The nearest anchor of each submission that is near-identical to one. A constant file matches none."""
    if not anchors:
        return {}
    files = Samples.of(submissions, typical_rmse or 1)
    gaps = distances(files, Samples.of(anchors, typical_rmse or 1))
    is_near = gaps.min(axis=1) < _with_rounding(NEAR_IDENTICAL, files)
    matched = np.flatnonzero(is_near & (files.values.std(axis=1) >= NEAR_IDENTICAL))
    return dict(zip(matched.tolist(), gaps[matched].argmin(axis=1).tolist(), strict=True))


def _with_rounding(reach: Floats | float, files: Samples) -> Floats:
    return np.asarray(np.hypot(reach, np.where(files.rounding < MAX_ROUNDING, files.rounding, 0)))


def lowest_believable(typical_rmse: float, resolution: float) -> float:
    return typical_rmse * (1 - BELIEVABLE_GAIN) - 2 * resolution
