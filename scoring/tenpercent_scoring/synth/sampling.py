"""Who rates what, when, and with how many stars: a batch of users at a time."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tenpercent_scoring.synth.shape import DAYS, STAR_SHARES
from tenpercent_scoring.synth.world import (
    CHOICE_BY_TASTE,
    DAY_EFFECT,
    TASTE,
    Floats,
    Integers,
    Items,
    Users,
    normal,
)

CELLS_A_BATCH = 8_000_000
RATINGS_A_VISIT = 12


class Batch(NamedTuple):
    users: Integers
    items: Integers
    days: Integers
    stars: Integers
    squared_noise: float
    """The summed squared error of someone who knows every planted effect."""


def draw_ratings(users: Users, items: Items, rng: np.random.Generator) -> Iterator[Batch]:
    size = max(CELLS_A_BATCH // len(items.bias), 1)
    thresholds = None
    for first in range(0, len(users.bias), size):
        batch = np.arange(first, min(first + size, len(users.bias)))
        who = np.repeat(batch, users.counts[batch])
        what = _choose_items(batch, users, items, rng)
        days, mood = _choose_days(batch, users, rng)
        liking = _liking(who, what, days, users, items) + mood
        felt = liking + normal(rng, len(who))
        if thresholds is None:
            thresholds = np.quantile(felt, np.cumsum(STAR_SHARES)[:-1]).astype(np.float32)
        stars = 1 + np.searchsorted(thresholds, felt)
        noise = stars - expected_stars(liking, thresholds)
        yield Batch(who, what, days, stars, float(np.square(noise).sum()))


def _choose_items(batch: Integers, users: Users, items: Items, rng: np.random.Generator) -> Integers:
    """Weighted draws without replacement: the first to finish in a race of exponential clocks."""
    attraction = np.exp(items.appeal + CHOICE_BY_TASTE * users.vectors[batch] @ items.vectors.T)
    clocks = rng.standard_exponential(attraction.shape, dtype=np.float32) / attraction
    # Each item is handed to one user, so that even the most obscure has a rating.
    everything = np.arange(len(items.bias))
    owners = np.searchsorted(
        np.cumsum(users.counts), everything * (users.counts.sum() // len(everything)), "right"
    )
    here = (owners >= batch[0]) & (owners <= batch[-1])
    clocks[owners[here] - batch[0], everything[here]] = -1
    counts = users.counts[batch]
    return np.concatenate(
        [np.sort(np.argpartition(row, count - 1)[:count]) for row, count in zip(clocks, counts, strict=True)]
    )


def _choose_days(batch: Integers, users: Users, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """Each rating's day and mood. Users rate in visits of uneven length, each with a mood of its own."""
    counts = users.counts[batch]
    visits = 1 + rng.poisson(counts / RATINGS_A_VISIT)
    visitor = np.repeat(batch, visits)
    days = users.first_days[visitor] + rng.integers(users.spans[visitor])
    moods = DAY_EFFECT * normal(rng, len(visitor))
    among_own = (np.repeat(visits, counts) * rng.random(counts.sum()) ** 2).astype(np.int64)
    visit = np.repeat(np.cumsum(visits) - visits, counts) + among_own
    return days[visit], moods[visit]


def _liking(who: Integers, what: Integers, days: Integers, users: Users, items: Items) -> Floats:
    own_time = 2 * (days - users.first_days[who] + 0.5) / users.spans[who] - 1
    calendar_time = 2 * days / DAYS - 1
    vectors = users.vectors[who] + own_time[:, None].astype(np.float32) * users.vector_drift[who]
    taste = TASTE * np.einsum("nf,nf->n", vectors, items.vectors[what])
    user_bias = users.bias[who] + users.drift[who] * own_time
    item_bias = items.bias[what] + items.drift[what] * calendar_time
    return np.asarray(user_bias + item_bias + taste, np.float32)


def expected_stars(liking: Floats, thresholds: Floats) -> Floats:
    """One star, plus the chance that the noise carries `liking` past each threshold."""
    grid = np.linspace(-12, 12, 2401)
    expected = [
        1 + sum(NormalDist(threshold).cdf(point) for threshold in thresholds.tolist()) for point in grid
    ]
    return np.asarray(np.interp(liking, grid, expected), np.float32)
