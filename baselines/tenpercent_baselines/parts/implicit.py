"""The implicit sum z_u = |N(u)|^-1/2 sum(y_j), over the items N(u) that a user is known to have seen.

Learning y inside the pass over the ratings would make every thread write to every item. So that pass
holds z fixed and moves p. As p_u and z_u have the same gradient, p_u is a running sum of it, and this
step moves the y_j along p_u. Factors are independent here, so threads take separate columns.
"""

from typing import NamedTuple

import numpy as np

from tenpercent_baselines.compiled import kernel
from tenpercent_baselines.context import Context
from tenpercent_baselines.data import Codes, Floats, Offsets, TrainingSet
from tenpercent_baselines.parts.grouping import even_ranges, offsets, tally
from tenpercent_baselines.parts.vectors import LANES

FEWEST_PAIRS_A_THREAD = 200_000


class Seen(NamedTuple):
    starts: Offsets
    items: Codes


class Implicit(NamedTuple):
    hints: Floats
    """y: what having seen an item says about a user."""
    own: Floats
    """p"""
    implied: Floats
    """z"""


def seen_items(data: TrainingSet) -> Seen:
    """Each user's distinct items, rated or not."""
    keys = np.concatenate(
        [rows.users.astype(np.int64) << 32 | rows.items for rows in (data.ratings, *data.unrated)]
    )
    keys.sort()
    keys = keys[np.concatenate([[True], keys[1:] != keys[:-1]])]
    items = keys.astype(np.int32)
    keys >>= 32
    return Seen(offsets(tally(keys.astype(np.int32), data.user_count)), items)


def learn_implicit(
    vectors: Implicit, seen: Seen, users: Offsets, step: float, penalty: float, context: Context
) -> None:
    """For each of `users`, move y so that z_u goes `step` of the way to p_u + z_u. Then renew every z."""
    lines = vectors.hints.shape[1] // LANES
    parts = max(min(context.threads, lines, len(seen.items) // FEWEST_PAIRS_A_THREAD), 1)
    keep = np.float32(1 / (1 + step * penalty))

    def learn(span: tuple[int, int]) -> None:
        first, last = span[0] * LANES, span[1] * LANES
        _learn_hints(vectors, seen, users, np.float32(step), keep, first, np.empty(last - first, np.float32))
        _renew_sums(vectors, seen, first, last)

    context.run(learn, even_ranges(np.ones(lines, np.int64), parts), "Training")


@kernel
def _learn_hints(
    vectors: Implicit,
    seen: Seen,
    users: Offsets,
    step: np.float32,
    keep: np.float32,
    first: int,
    push: Floats,
) -> None:
    hints, own, implied = vectors
    for index in range(len(users)):
        user = users[index]
        norm = _implicit_sum(seen, user, hints, first, push)
        for f in range(len(push)):
            push[f] = step * norm * (own[user, first + f] + implied[user, first + f] - push[f])
        for position in range(seen.starts[user], seen.starts[user + 1]):
            hint = hints[seen.items[position], first:]
            for f in range(len(push)):
                hint[f] = keep * (hint[f] + push[f])


@kernel
def _renew_sums(vectors: Implicit, seen: Seen, first: int, last: int) -> None:
    for user in range(len(vectors.implied)):
        _implicit_sum(seen, user, vectors.hints, first, vectors.implied[user, first:last])


@kernel
def _implicit_sum(seen: Seen, user: int, hints: Floats, first: int, total: Floats) -> np.float32:
    """Fills `total` with z_u from column `first` on, and returns |N(u)|^-1/2."""
    start, end = seen.starts[user], seen.starts[user + 1]
    norm = np.float32(1 / np.sqrt(max(end - start, 1)))
    for f in range(len(total)):
        total[f] = 0
    for position in range(start, end):
        hint = hints[seen.items[position], first:]
        for f in range(len(total)):
            total[f] += norm * hint[f]
    return norm
