"""The hidden truth behind generated ratings. Effects are in units of the noise's deviation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tenpercent_scoring.synth.shape import DAYS, Shape, normal_quantiles, ratings_per_user

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

FACTORS = 12
GENRES = (
    "Action",
    "Animation",
    "Comedy",
    "Crime",
    "Documentary",
    "Drama",
    "Fantasy",
    "Horror",
    "Romance",
    "Sci-Fi",
)
AGE_GROUPS = ("18-24", "25-34", "35-44", "45-54", "55+")
REGIONS = ("north", "east", "south", "west")

ITEM_BIAS = 0.5
ITEM_DRIFT = 0.35
USER_BIAS = 0.5
USER_DRIFT = 0.35
DAY_EFFECT = 0.4
TASTE = 0.7
TASTE_DRIFT = 0.2
CHOICE_BY_TASTE = 0.8
"""How much more often, on a log scale, users rate what suits them. This is what SVD++ picks up."""


def normal(rng: np.random.Generator, *shape: int) -> Floats:
    return rng.standard_normal(shape, dtype=np.float32)


def _mix(explained: NDArray[np.floating], rng: np.random.Generator) -> Floats:
    """Values of deviation 1, a third of whose variance is `explained`."""
    mixed = (explained - explained.mean(axis=0)) / explained.std(axis=0) + 2**0.5 * normal(
        rng, *explained.shape
    )
    return np.asarray(mixed / 3**0.5, np.float32)


@dataclass(frozen=True)
class Items:
    genres: NDArray[np.bool_]
    years: Integers
    appeal: Floats
    bias: Floats
    drift: Floats
    vectors: Floats

    @classmethod
    def draw(cls, shape: Shape, rng: np.random.Generator) -> Self:
        count = shape.items
        genres = rng.random((count, len(GENRES))) < 0.08
        genres[np.arange(count), rng.integers(len(GENRES), size=count)] = True
        years = 1999 - np.minimum(rng.exponential(14, count), 75).astype(np.int64)
        fame = rng.permutation(normal_quantiles(count))
        strengths = 0.75 ** np.arange(FACTORS)
        vectors = (
            _mix(genres @ normal(rng, len(GENRES), FACTORS), rng) * strengths / np.linalg.norm(strengths)
        )
        return cls(
            genres=genres,
            years=years,
            # Capped, because even the best-known film is seen by only half of the users.
            appeal=(shape.popularity_spread * np.minimum(fame, 2.9)).astype(np.float32),
            bias=ITEM_BIAS * _mix(fame + genres @ normal(rng, len(GENRES)) - years / 25, rng),
            drift=ITEM_DRIFT * normal(rng, count),
            vectors=vectors.astype(np.float32),
        )


@dataclass(frozen=True)
class Users:
    age_groups: Integers
    regions: Integers
    counts: Integers
    first_days: Integers
    spans: Integers
    bias: Floats
    drift: Floats
    vectors: Floats
    vector_drift: Floats

    @classmethod
    def draw(cls, shape: Shape, rng: np.random.Generator) -> Self:
        count = shape.users
        ages, regions = rng.integers(len(AGE_GROUPS), size=count), rng.integers(len(REGIONS), size=count)
        first_days = ((DAYS - 1) * rng.power(2.5, count)).astype(np.int64)
        by_group = normal(rng, len(AGE_GROUPS), FACTORS)[ages] + normal(rng, len(REGIONS), FACTORS)[regions]
        return cls(
            age_groups=ages,
            regions=regions,
            counts=ratings_per_user(shape, rng),
            first_days=first_days,
            spans=1 + ((DAYS - 1 - first_days) * rng.power(2, count)).astype(np.int64),
            bias=USER_BIAS * _mix(normal(rng, len(AGE_GROUPS))[ages], rng),
            drift=USER_DRIFT * normal(rng, count),
            vectors=_mix(by_group, rng),
            vector_drift=TASTE_DRIFT * normal(rng, count, FACTORS),
        )
