"""The sampler's view of the ratings: a score for each, with noise whose size depends on user and item."""

import numpy as np
from numpy.typing import NDArray

from tenpercent_baselines.compiled import kernel
from tenpercent_baselines.context import Context
from tenpercent_baselines.data import Codes, Floats, TrainingSet
from tenpercent_baselines.parts.gibbs import Errors
from tenpercent_baselines.parts.probit import NORMAL, Normal, draw_score, find_levels

RATINGS_A_TASK = 1_000_000
FEWEST_RATINGS_A_THREAD = 100_000


class Noise:
    """A rating's precision is its weight, times its user's precision, times its item's."""

    def __init__(self, data: TrainingSet, shrinkage: float, rng: np.random.Generator) -> None:
        ratings = self.ratings = data.ratings
        self.shrinkage, self.rng = shrinkage, rng
        self.levels = find_levels(ratings.values)
        self.ranks = np.searchsorted(self.levels.values, ratings.values).astype(np.uint8)
        self.scores = self.levels.middles()[self.ranks] if len(self.levels.values) else ratings.values.copy()
        self.weights = np.ones(len(ratings), np.float32) if ratings.weights is None else ratings.weights
        self.errors = Errors(self.scores.copy(), self.weights.copy())
        self.users, self.items = np.ones(data.user_count, np.float32), np.ones(data.item_count, np.float32)

    def draw(self, context: Context) -> None:
        ratings = self.ratings
        self.items[:] = self._draw_precisions(ratings.items, len(self.items), ratings.users, self.users)
        # Only the product of the two counts, so the users carry the common level.
        self.items /= self.items.mean()
        self.users[:] = self._draw_precisions(ratings.users, len(self.users), ratings.items, self.items)
        chances = self.rng.random(len(ratings), np.float32)

        def renew(rows: slice) -> None:
            _renew_errors(
                (ratings.users[rows], ratings.items[rows], self.ranks[rows], self.weights[rows]),
                (self.users, self.items, self.levels.cuts),
                NORMAL,
                chances[rows],
                self.scores[rows],
                Errors(self.errors.residuals[rows], self.errors.precisions[rows]),
            )

        size = min(max(-(-len(ratings) // context.threads), FEWEST_RATINGS_A_THREAD), RATINGS_A_TASK)
        context.run(renew, [slice(start, start + size) for start in range(0, len(ratings), size)], "Sampling")

    def _draw_precisions(self, codes: Codes, count: int, partners: Codes, theirs: Floats) -> Floats:
        """As if each had `shrinkage` more ratings, with everyone's mean square."""
        totals = np.zeros((count, 2))
        _add_squares(codes, partners, theirs, self.weights, self.errors.residuals, totals)
        squares, support = totals.T
        typical = (squares.sum() + 1) / (support.sum() + 1)
        draws = self.rng.chisquare(support + self.shrinkage) / (squares + self.shrinkage * typical)
        return np.asarray(draws, np.float32)


@kernel
def _add_squares(
    codes: Codes,
    partners: Codes,
    theirs: Floats,
    weights: Floats,
    residuals: Floats,
    totals: NDArray[np.float64],
) -> None:
    for row in range(len(codes)):
        totals[codes[row], 0] += weights[row] * theirs[partners[row]] * residuals[row] * residuals[row]
        totals[codes[row], 1] += weights[row]


@kernel
def _renew_errors(
    ratings: tuple[Codes, Codes, NDArray[np.uint8], Floats],
    noise: tuple[Floats, Floats, Floats],
    normal: Normal,
    chances: Floats,
    scores: Floats,
    errors: Errors,
) -> None:
    users, items, ranks, weights = ratings
    of_users, of_items, cuts = noise
    for row in range(len(users)):
        precision = of_users[users[row]] * of_items[items[row]]
        errors.precisions[row] = weights[row] * precision
        if len(cuts):
            mean, rank = scores[row] - errors.residuals[row], ranks[row]
            scores[row] = draw_score(normal, mean, precision, cuts[rank], cuts[rank + 1], chances[row])
            errors.residuals[row] = scores[row] - mean
