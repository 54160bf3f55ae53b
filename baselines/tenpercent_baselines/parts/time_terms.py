"""The terms that change with time: their tables, what they add to a prediction, and how they learn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tenpercent_baselines.compiled import kernel
from tenpercent_baselines.data import Codes, Floats
from tenpercent_baselines.parts.blocks import Layout
from tenpercent_baselines.parts.calendar import BINS, FREQUENCIES, Calendar, Moments
from tenpercent_baselines.parts.grouping import tally
from tenpercent_baselines.parts.terms import VALUE, nudge, term_table
from tenpercent_baselines.parts.vectors import zero_vectors
from tenpercent_baselines.settings import Settings, setting


@dataclass(frozen=True)
class TimeSettings(Settings):
    day_shrinkage: float = setting(10.0, stride=2.5)
    drift_shrinkage: float = setting(50.0, stride=4)
    item_time_shrinkage: float = setting(100.0, stride=4)
    scale_shrinkage: float = setting(10.0, stride=3)


class TimeTerms(NamedTuple):
    user_drift: Floats
    user_scale: Floats
    day_bias: Floats
    day_scale: Floats
    item_bins: Floats
    item_frequencies: Floats
    drift_vectors: Floats
    day_vectors: Floats


def new_time_terms(
    layout: Layout,
    calendar: Calendar,
    moments: Moments,
    item_biases: Floats,
    factors: int,
    settings: TimeSettings,
) -> TimeTerms:
    """`moments` has a row for each run of the layout."""
    lengths = np.diff(layout.run_starts)
    by_user = np.bincount(layout.run_users, lengths, len(calendar.mean_days))
    by_visit = np.bincount(moments.visits, lengths, len(calendar.visit_keys))
    drift_energy = np.bincount(layout.run_users, lengths * moments.drifts**2, len(by_user)) / np.maximum(
        by_user, 1
    )
    bias_energy = np.average(item_biases**2, weights=tally(layout.items, len(item_biases)))

    def by_item_and(keys: Codes, width: int) -> Floats:
        counts = tally(layout.items * np.int32(width) + np.repeat(keys, lengths), len(item_biases) * width)
        return term_table(counts, settings.item_time_shrinkage)

    return TimeTerms(
        user_drift=term_table(by_user, settings.drift_shrinkage, energy=drift_energy),
        user_scale=term_table(by_user, settings.scale_shrinkage, energy=bias_energy),
        day_bias=term_table(by_visit, settings.day_shrinkage),
        day_scale=term_table(by_visit, settings.scale_shrinkage * 2, energy=bias_energy),
        item_bins=by_item_and(moments.bins, BINS + 1),
        item_frequencies=by_item_and(moments.frequencies, FREQUENCIES),
        drift_vectors=zero_vectors(len(by_user), factors),
        day_vectors=zero_vectors(int(calendar.visit_day_vectors.max()) + 1, factors),
    )


@kernel
def time_bias(time: TimeTerms, moments: Moments, at: int, user: int, item: int, item_bias: float) -> float:
    """What time adds to mu + b_u + b_i at the moment `at`."""
    binned, scale = _item_shift_and_scale(time, moments, at, user, item)
    bias: float = (
        time.user_drift[user, VALUE] * moments.drifts[at]
        + time.day_bias[moments.visits[at], VALUE]
        + time.item_frequencies[item * FREQUENCIES + moments.frequencies[at], VALUE]
        + (item_bias + binned) * scale
        + binned
    )
    return bias


@kernel
def learn_time_bias(
    time: TimeTerms,
    moments: Moments,
    at: int,
    user: int,
    item: int,
    item_bias: float,
    error: float,
    pace: float,
) -> None:
    """An item's terms step as if the user's scale were 1, which it is on average."""
    binned, _ = _item_shift_and_scale(time, moments, at, user, item)
    nudge(time.user_drift, user, error * moments.drifts[at], pace)
    nudge(time.user_scale, user, error * (item_bias + binned), pace)
    nudge(time.day_bias, moments.visits[at], error, pace)
    nudge(time.day_scale, moments.visits[at], error * (item_bias + binned), pace)
    nudge(time.item_bins, item * (BINS + 1) + moments.bins[at], error, pace)
    nudge(time.item_frequencies, item * FREQUENCIES + moments.frequencies[at], error, pace)


@kernel
def add_time_vector(time: TimeTerms, moments: Moments, at: int, user: int, vector: Floats) -> None:
    drift, day = time.drift_vectors[user], time.day_vectors[moments.day_vectors[at]]
    distance = moments.drifts[at]
    for f in range(len(vector)):
        vector[f] += distance * drift[f] + day[f]


@kernel
def learn_time_vector(
    time: TimeTerms,
    moments: Moments,
    at: int,
    user: int,
    pull: Floats,
    decay: float,
    drift_share: float,
    day_share: float,
) -> None:
    """`pull` is the summed gradient step of the user's vector over a run, and `decay` its summed penalty."""
    distance = moments.drifts[at]
    _follow(time.drift_vectors[user], pull, drift_share * distance, decay * distance * distance)
    if moments.day_vectors[at]:
        _follow(time.day_vectors[moments.day_vectors[at]], pull, day_share, decay)


@kernel
def _follow(vector: Floats, pull: Floats, share: float, decay: float) -> None:
    keep = np.float32(1 / (1 + decay))
    for f in range(len(vector)):
        vector[f] = keep * (vector[f] + share * pull[f])


@kernel
def _item_shift_and_scale(
    time: TimeTerms, moments: Moments, at: int, user: int, item: int
) -> tuple[float, float]:
    binned = time.item_bins[item * (BINS + 1) + moments.bins[at], VALUE]
    return binned, time.user_scale[user, VALUE] + time.day_scale[moments.visits[at], VALUE]
