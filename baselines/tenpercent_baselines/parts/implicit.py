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
    seen: Seen,
    order: Offsets,
    rates: Floats,
    penalty: float,
    hints: Floats,
    own: Floats,
    implied: Floats,
    context: Context,
) -> None:
    """Move y (`hints`), a user at a time, so that z nears p + z (`own` + `implied`); then renew z."""
    lines = own.shape[1] // LANES
    parts = max(min(context.threads, lines, len(seen.items) // FEWEST_PAIRS_A_THREAD), 1)

    def learn(span: tuple[int, int]) -> None:
        first, last = span[0] * LANES, span[1] * LANES
        total = np.empty(last - first, np.float32)
        _learn_hints(seen, order, rates, np.float32(penalty), hints, own, implied, first, total)
        _renew_sums(seen, hints, implied, first, last)

    context.run(learn, even_ranges(np.ones(lines, np.int64), parts), "Training")


@kernel
def _learn_hints(
    seen: Seen,
    order: Offsets,
    rates: Floats,
    penalty: np.float32,
    hints: Floats,
    own: Floats,
    implied: Floats,
    first: int,
    total: Floats,
) -> None:
    for index in range(len(order)):
        user = order[index]
        norm = _implicit_sum(seen, user, hints, first, total)
        for f in range(len(total)):
            total[f] = rates[user] * norm * (own[user, first + f] + implied[user, first + f] - total[f])
        keep = np.float32(1) / (np.float32(1) + rates[user] * penalty)
        for position in range(seen.starts[user], seen.starts[user + 1]):
            hint = hints[seen.items[position], first:]
            for f in range(len(total)):
                hint[f] = keep * (hint[f] + total[f])


@kernel
def _renew_sums(seen: Seen, hints: Floats, implied: Floats, first: int, last: int) -> None:
    for user in range(len(implied)):
        _implicit_sum(seen, user, hints, first, implied[user, first:last])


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
