"""The pairs to predict, prepared once so that any number of files can be matched against them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tenpercent_scoring.keys import UNKNOWN, latest_rows, pair_keys, sort_keys
from tenpercent_scoring.ratings import Pairs


@dataclass(frozen=True, kw_only=True)
class Qualifying(Pairs):
    """Holds only what is published, so nothing that is said about it can give a secret away."""

    sorted_keys: NDArray[np.int64]
    key_rows: NDArray[np.int32]
    """The row that each of `sorted_keys` belongs to."""
    user_integers: NDArray[np.int64] | None = None
    """`user_ids` as numbers, if they are all whole numbers and stay distinct as such."""
    item_integers: NDArray[np.int64] | None = None

    @classmethod
    def of(cls, pairs: Pairs) -> Self:
        """A pair that is listed twice is predicted once."""
        if isinstance(pairs, cls):
            return pairs
        keep = latest_rows(pairs)
        users, items = pairs.users[keep], pairs.items[keep]
        keys = pair_keys(users, items, len(pairs.item_ids))
        rows = sort_keys(keys)
        return cls(
            users=users,
            items=items,
            user_ids=pairs.user_ids,
            item_ids=pairs.item_ids,
            times=None if pairs.times is None else pairs.times[keep],
            sorted_keys=keys,
            key_rows=rows,
            user_integers=_as_integers(pairs.user_ids),
            item_integers=_as_integers(pairs.item_ids),
        )

    def rows_of(self, users: NDArray[np.int32], items: NDArray[np.int32]) -> NDArray[np.int32]:
        """The row that has each pair of codes, or `UNKNOWN`."""
        keys = pair_keys(users, items, len(self.item_ids))
        places = np.searchsorted(self.sorted_keys, keys).clip(max=len(self) - 1)
        found = (self.sorted_keys[places] == keys) & (users != UNKNOWN) & (items != UNKNOWN)
        return np.where(found, self.key_rows[places], UNKNOWN)


def _as_integers(ids: pa.StringArray) -> NDArray[np.int64] | None:
    if not pc.all(pc.match_substring_regex(ids, r"^[0-9]{1,15}$")).as_py():
        return None
    integers = ids.cast(pa.int64())
    return np.asarray(integers) if len(integers.unique()) == len(ids) else None
