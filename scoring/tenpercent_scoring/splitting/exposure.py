"""How much of one split's hidden ratings other splits of the same ratings have published."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tenpercent_scoring.keys import order_by_numbers, text_ranks
from tenpercent_scoring.splitting.split import Part, Split


def footprint(split: Split) -> NDArray[np.uint8]:
    """Each rating's `Part`, in an order that all ratings with the same checksum share."""
    ratings = split.ratings
    return split.parts[order_by_numbers(ratings, text_ranks(ratings.user_ids), text_ranks(ratings.item_ids))]


def public_share(own: NDArray[np.uint8], earlier: Iterable[tuple[NDArray[np.uint8], bool]]) -> float:
    """Each earlier footprint comes with whether its solution is out."""
    hidden = np.flatnonzero((own == Part.QUIZ) | (own == Part.TEST))
    public = [other[hidden] <= (Part.TEST if is_out else Part.PROBE) for other, is_out in earlier]
    return float(np.any(public, axis=0).mean())
