"""How many ratings there are, and how unevenly they fall."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

FIRST_DAY = np.datetime64("2000-01-01")
DAYS = 2192
STAR_SHARES = (0.046, 0.101, 0.287, 0.336, 0.230)


@dataclass(frozen=True)
class Shape:
    ratings: int
    users: int
    items: int
    most_a_user: int
    popularity_spread: float
    """The deviation of the logarithm of an item's appeal."""


SIZES = {
    "tiny": Shape(100_000, 1_600, 400, 300, 1.0),
    "small": Shape(1_000_000, 10_000, 2_000, 1_500, 1.4),
    "medium": Shape(10_000_000, 60_000, 8_000, 6_000, 1.8),
    "netflix": Shape(100_480_507, 480_189, 17_770, 17_653, 2.4),
}


def normal_quantiles(count: int) -> NDArray[np.float64]:
    """A normal sample without the luck, so that the tails are the same for every seed."""
    normal = NormalDist()
    return np.array([normal.inv_cdf((rank + 0.5) / count) for rank in range(count)])


def ratings_per_user(shape: Shape, rng: np.random.Generator) -> NDArray[np.int64]:
    """Log-normal counts from 1 to `most_a_user` that add up to exactly `ratings`."""
    activity = np.exp(1.15 * normal_quantiles(shape.users))
    low, high = 0.0, float(shape.ratings)
    for _ in range(60):
        middle = (low + high) / 2
        too_many = np.clip(activity * middle, 1, shape.most_a_user).sum() > shape.ratings
        low, high = (low, middle) if too_many else (middle, high)
    exact = np.clip(activity * low, 1, shape.most_a_user)
    counts = exact.astype(np.int64)
    counts[np.argsort(counts - exact)[: shape.ratings - counts.sum()]] += 1
    return rng.permutation(counts)
