"""Dividing ratings into train, probe, quiz and test, as the Netflix Prize did."""

import hashlib
import secrets
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.keys import BLOCK_ROWS, order_by_numbers, sort_keys, text_ranks
from tenpercent_scoring.ratings import Ratings


class Part(IntEnum):
    TRAIN = 0
    PROBE = 1
    QUIZ = 2
    TEST = 3


@dataclass(frozen=True)
class SplitRule:
    """Hold out each user's `latest` ratings, but no more than `max_share` of them, rounded down."""

    latest: int = 9
    max_share: float = 0.5

    def __post_init__(self) -> None:
        if self.latest < 1 or not 0 < self.max_share < 1:
            raise InputError("A split holds out at least 1 rating a user, and a share between 0 and 1.")


NETFLIX_RULE = SplitRule()


@dataclass(frozen=True, kw_only=True)
class Split:
    rule: SplitRule
    ratings: Ratings = field(repr=False)
    seed: int = field(repr=False)
    parts: NDArray[np.uint8] = field(repr=False)
    """The `Part` of each row of `ratings`."""
    order: NDArray[np.int32] = field(repr=False)
    """The rows of `ratings`, sorted by their published ids."""
    user_numbers: NDArray[np.int32] = field(repr=False)
    """The published id, from 1, of each of `ratings.user_ids`."""
    item_numbers: NDArray[np.int32] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        return {part.name.lower(): int(np.count_nonzero(self.parts == part.value)) for part in Part}

    def rows(self, *parts: Part) -> NDArray[np.int32]:
        """The rows of `ratings` that are in any of `parts`, in published order."""
        wanted = np.isin(np.arange(len(Part)), parts)
        return self.order[wanted[self.parts[self.order]]]


def split_ratings(ratings: Ratings, rule: SplitRule = NETFLIX_RULE, seed: int | None = None) -> Split:
    """The same ratings, rule and seed give the same split, whatever order the rows are in."""
    if seed is None:
        seed = secrets.randbits(128)
    user_numbers = _renumber(ratings.user_ids, _stream(seed, "users"))
    item_numbers = _renumber(ratings.item_ids, _stream(seed, "items"))
    order = order_by_numbers(ratings, user_numbers, item_numbers)

    held_out = _latest_of_each_user(ratings, order, user_numbers, rule, _stream(seed, "ties"))
    held_out = _without_cold_items(ratings, held_out)
    if len(held_out) < 3:
        raise InputError(
            f"These ratings are too thin to split: only {len(held_out)} of {len(ratings):,} can be held "
            "out, and probe, quiz and test each need one. A rating can be held out only if its user "
            "and its item both keep another rating for training."
        )

    third = len(held_out) // 3
    probe, qualifying = np.split(_stream(seed, "probe").permutation(held_out), [len(held_out) - 2 * third])
    parts = np.full(len(ratings), Part.TRAIN, np.uint8)
    parts[probe] = Part.PROBE
    parts[qualifying] = _stream(seed, "quiz").permutation(np.repeat([Part.QUIZ, Part.TEST], third))
    return Split(
        rule=rule,
        ratings=ratings,
        seed=seed,
        parts=parts,
        order=order,
        user_numbers=user_numbers,
        item_numbers=item_numbers,
    )


def _stream(seed: int, purpose: str) -> np.random.Generator:
    """numpy's generators can be predicted from their output, so each draw is keyed through a one-way hash.

    Whoever works out the renumbering or the probe's draw has then learnt nothing of the quiz's.
    """
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{purpose}:{seed}".encode()).digest()))


def _renumber(ids: pa.StringArray, random: np.random.Generator) -> NDArray[np.int32]:
    return random.permutation(np.arange(1, len(ids) + 1, dtype=np.int32))[text_ranks(ids)]


def _latest_of_each_user(
    ratings: Ratings,
    order: NDArray[np.int32],
    user_numbers: NDArray[np.int32],
    rule: SplitRule,
    random: np.random.Generator,
) -> NDArray[np.int32]:
    sizes = np.bincount(ratings.users, minlength=len(user_numbers))[np.argsort(user_numbers)]
    held = np.minimum(rule.latest, (sizes * rule.max_share).astype(np.int64))
    starts = np.concatenate([[0], np.cumsum(sizes)])
    first_users = np.searchsorted(starts, np.arange(0, len(ratings), BLOCK_ROWS))

    chosen = [order[:0]]
    for first, last in pairwise(np.unique([*first_users, len(sizes)])):
        rows = order[starts[first] : starts[last]]
        users = np.repeat(np.arange(last - first), sizes[first:last])
        shuffle = random.permutation(len(rows))
        rows, keys = rows[shuffle], users[shuffle]
        if ratings.times is not None and len(rows):
            times = ratings.times[rows]
            ages = times.max() - times
            keys = keys * (ages.max() + 1) + ages
        newest_first = rows[sort_keys(keys)]
        recency = np.arange(starts[first], starts[last]) - starts[first + users]
        chosen.append(newest_first[recency < held[first + users]])
    return np.concatenate(chosen)


def _without_cold_items(ratings: Ratings, held_out: NDArray[np.int32]) -> NDArray[np.int32]:
    items = ratings.items[held_out]
    totals = np.bincount(ratings.items)
    in_training = totals - np.bincount(items, minlength=len(totals))
    return held_out[in_training[items] > 0]
