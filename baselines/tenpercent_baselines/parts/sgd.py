"""The prediction rule of the factor models, and stochastic gradient descent on it.

numba compiles a separate version for each argument that is None, without the branches on it, so plain
matrix factorization pays nothing for the time terms or the weights.
"""

from typing import NamedTuple

import numpy as np

from tenpercent_baselines.compiled import kernel
from tenpercent_baselines.data import Codes, Floats
from tenpercent_baselines.parts.blocks import Block
from tenpercent_baselines.parts.terms import VALUE, nudge
from tenpercent_baselines.parts.time_terms import (
    Timing,
    add_time_vector,
    learn_time_bias,
    learn_time_vector,
    time_bias,
)


class Factors(NamedTuple):
    mean: Floats
    user_biases: Floats
    item_biases: Floats
    user_vectors: Floats
    item_vectors: Floats
    implied_vectors: Floats
    """Added to the user's own vector, and held fixed here."""


class Rates(NamedTuple):
    step: float
    """For the vectors."""
    pace: float
    """For the tables of single numbers."""
    user_penalties: Floats
    item_penalties: Floats


@kernel
def predict_rows(
    factors: Factors, timing: Timing | None, users: Codes, items: Codes, shift: Floats, out: Floats
) -> None:
    for row in range(len(users)):
        _shift_user(factors, timing, row, users[row], shift)
        out[row] = _predict(factors, timing, row, users[row], items[row], shift)


@kernel
def descend(
    factors: Factors,
    timing: Timing | None,
    block: Block,
    weights: Floats | None,
    rates: Rates,
    scratch: Floats,
    item_centres: Floats | None = None,
) -> None:
    """One step for each rating of the block. `scratch` has room for two vectors.

    An item's penalty draws its vector towards its row of `item_centres`, or else towards zero.
    """
    shift, pull = scratch[0], scratch[1]
    one, step, pace = np.float32(1), np.float32(rates.step), np.float32(rates.pace)
    for index in range(len(block.users)):
        user = block.users[index]
        own, user_keep = factors.user_vectors[user], one / (one + step * rates.user_penalties[user])
        for run in range(block.first_runs[user], block.first_runs[user + 1]):
            _shift_user(factors, timing, run, user, shift)
            first, last = block.run_starts[run], block.run_starts[run + 1]
            for row in range(first, last):
                item = block.items[row]
                error = block.values[row] - _predict(factors, timing, run, user, item, shift)
                if weights is not None:
                    error *= weights[row]
                if timing is not None:
                    learn_time_bias(timing, run, user, item, factors.item_biases[item, VALUE], error, pace)
                nudge(factors.user_biases, user, error, pace)
                nudge(factors.item_biases, item, error, pace)

                other, item_keep = factors.item_vectors[item], one / (one + step * rates.item_penalties[item])
                push = step * error
                for f in range(len(own)):
                    p, q = own[f], other[f]
                    own[f] = user_keep * p + push * q
                    other[f] = item_keep * q + push * (p + shift[f])
                    if timing is not None:
                        pull[f] += push * q
                if item_centres is not None:
                    centre = item_centres[item]
                    for f in range(len(other)):
                        other[f] += (one - item_keep) * centre[f]
            if timing is not None:
                learn_time_vector(timing, run, user, pull, (one - user_keep) * np.float32(last - first))
                for f in range(len(pull)):
                    pull[f] = 0


@kernel
def _shift_user(factors: Factors, timing: Timing | None, at: int, user: int, shift: Floats) -> None:
    """Fills `shift` with all that is added to the user's own vector at the moment `at`."""
    for f in range(len(shift)):
        shift[f] = factors.implied_vectors[user, f]
    if timing is not None:
        add_time_vector(timing, at, user, shift)


@kernel
def _predict(factors: Factors, timing: Timing | None, at: int, user: int, item: int, shift: Floats) -> float:
    own, other = factors.user_vectors[user], factors.item_vectors[item]
    taste = np.float32(0)
    for f in range(len(own)):
        taste += (own[f] + shift[f]) * other[f]
    item_bias = factors.item_biases[item, VALUE]
    prediction: float = factors.mean[0] + factors.user_biases[user, VALUE] + item_bias + taste
    if timing is not None:
        prediction += time_bias(timing, at, user, item, item_bias)
    return prediction
