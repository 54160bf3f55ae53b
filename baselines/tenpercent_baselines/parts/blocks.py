"""Ratings laid out for gradient descent on several threads, without locks or races.

Users and items are each cut into as many ranges as there are threads. Blocks on one diagonal of that
grid share no user and no item, so they run together, and the result does not depend on their timing
(Gemulla et al. 2011).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tenpercent_baselines.data import Codes, Floats, Offsets, TrainingSet
from tenpercent_baselines.parts.grouping import even_ranges, group, tally

FEWEST_RATINGS_A_BLOCK = 50_000


class Block(NamedTuple):
    """The ratings of `user` are the runs from `first_runs[user]` up to `first_runs[user + 1]`."""

    users: Offsets
    first_runs: Offsets
    run_starts: Offsets
    items: Codes
    values: Floats


@dataclass(frozen=True)
class Layout:
    """Ratings sorted by item range, user and day.

    A run is one user's ratings in one range, or one day of them.
    """

    user_ranges: Sequence[tuple[int, int]]
    first_runs: Offsets
    run_starts: Offsets
    run_users: Codes
    run_days: Codes | None
    items: Codes
    values: Floats
    weights: Floats | None

    def diagonals(self, rng: np.random.Generator) -> Iterator[list[Block]]:
        """One epoch's blocks, with the users in a fresh order."""
        side, user_count = len(self.user_ranges), self.user_ranges[-1][1]
        for shift in rng.permutation(side):
            yield [
                Block(
                    users=first + rng.permutation(last - first),
                    first_runs=self.first_runs[(index + shift) % side * user_count :],
                    run_starts=self.run_starts,
                    items=self.items,
                    values=self.values,
                )
                for index, (first, last) in enumerate(self.user_ranges)
            ]


def lay_out(data: TrainingSet, threads: int, seed: int, run_per_day: bool) -> Layout:
    ratings = data.ratings
    side = max(min(threads, int((len(ratings) / FEWEST_RATINGS_A_BLOCK) ** 0.5)), 1)
    item_ranges = even_ranges(tally(ratings.items, data.item_count), side)
    range_of_item = np.repeat(np.arange(side, dtype=np.int32), [last - first for first, last in item_ranges])
    segments = range_of_item[ratings.items] * np.int32(data.user_count) + ratings.users

    order = np.arange(len(ratings), dtype=np.int32)
    np.random.default_rng(seed).shuffle(order)
    if ratings.days is not None:
        # Oldest first, so that each pass over a user ends on what the user likes now.
        days = ratings.days - ratings.days.min()
        order, _ = group(days, int(days.max()) + 1, order)
    order, segment_starts = group(segments, side * data.user_count, order)

    opens_run = np.zeros(len(order) + 1, bool)
    opens_run[segment_starts] = True
    if run_per_day and ratings.days is not None:
        days = ratings.days[order]
        opens_run[1:-1] |= days[1:] != days[:-1]
    run_starts = np.flatnonzero(opens_run)
    openers = order[run_starts[:-1]]
    return Layout(
        user_ranges=even_ranges(tally(ratings.users, data.user_count), side),
        first_runs=np.searchsorted(run_starts, segment_starts),
        run_starts=run_starts,
        run_users=ratings.users[openers],
        run_days=None if ratings.days is None else ratings.days[openers],
        items=ratings.items[order],
        values=ratings.values[order],
        weights=None if ratings.weights is None else ratings.weights[order],
    )
