from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import ClassVar, TypeVar

import numpy as np

from tenpercent_baselines.context import Context
from tenpercent_baselines.data import Floats, Offsets, Rows, TrainingSet
from tenpercent_baselines.errors import Diverged
from tenpercent_baselines.model import IterativeModel
from tenpercent_baselines.models.bias import Bias
from tenpercent_baselines.parts.biases import BiasSettings, fit_biases
from tenpercent_baselines.parts.blocks import Block, Layout, lay_out
from tenpercent_baselines.parts.grouping import tally
from tenpercent_baselines.parts.sgd import Factors, Rates, descend, new_scratch, predict_rows, vector_rates
from tenpercent_baselines.parts.terms import term_table
from tenpercent_baselines.parts.time_terms import Timing
from tenpercent_baselines.parts.vectors import LANES, random_vectors, zero_vectors
from tenpercent_baselines.settings import setting

INITIAL_SPREAD = 0.015
BIAS_SWEEPS = 2
"""Enough for a start: the biases go on learning beside the vectors."""
RATINGS_THAT_SLOW = 100
"""A vector with more ratings than this takes smaller steps, by the root of their number, as in AdaGrad."""
PACE_A_STEP = 6
HIGHEST_PACE = 1.2
PACE_COOLING = 0.25
"""The biases must follow the vectors to the end, so they cool by only this power of the vectors' cooling."""
RUNAWAY = 100
"""No factor of standardised ratings comes near this unless training has diverged."""


@dataclass(frozen=True)
class MfSettings(BiasSettings):
    factors: int = setting(96, low=1, high=1024)
    epochs: int = setting(16, low=1, high=10_000)
    penalty: float = setting(0.025, high=100, stride=1.4)
    vector_shrinkage: float = setting(4.0, stride=2)
    step: float = setting(0.2, low=1e-9, high=10, stride=1.6)
    step_decay: float = setting(0.75, high=1)


@dataclass(frozen=True)
class PatientSettings(MfSettings):
    """For a model with further vectors that learn only once an epoch, and so need more and gentler ones."""

    epochs: int = setting(28, low=1, high=10_000)
    penalty: float = setting(0.036, high=100, stride=1.4)
    vector_shrinkage: float = setting(5.0, stride=2)
    step: float = setting(0.14, low=1e-9, high=10, stride=1.6)
    step_decay: float = setting(0.85, high=1)


S = TypeVar("S", bound=MfSettings)


class Mf(IterativeModel[S]):
    """bias + q_i . p_u, by stochastic gradient descent (Koren, Bell and Volinsky 2009).

    Training starts from the fitted biases. An unknown user or item has no bias and no vector.
    """

    settings_type: ClassVar[type[MfSettings]] = MfSettings
    starts_from = Bias
    cost = 20
    when_large = (("factors", 50), ("epochs", 16), ("step", 0.2), ("step_decay", 0.75))
    run_per_day = False

    @classmethod
    def bytes_needed(cls, settings: S, data: TrainingSet) -> int:
        return 24 * len(data.ratings) + 12 * (settings.factors + LANES) * (data.user_count + data.item_count)

    def epochs(self, data: TrainingSet, context: Context) -> Iterator[None]:
        return self.descents(data, context, item_centres=None)

    def descents(self, data: TrainingSet, context: Context, item_centres: Floats | None) -> Iterator[None]:
        settings, rng = self.settings, np.random.default_rng(context.seed)
        layout = data.derive(lay_out, context.threads, context.seed, self.run_per_day)
        by_user, by_item = (
            tally(data.ratings.users, data.user_count),
            tally(data.ratings.items, data.item_count),
        )
        biases = fit_biases(data, settings, context, BIAS_SWEEPS)
        factors = Factors(
            mean=biases.mean,
            user_biases=term_table(by_user, settings.user_shrinkage, start=biases.users),
            item_biases=term_table(by_item, settings.item_shrinkage, start=biases.items),
            user_vectors=random_vectors(by_user > 0, settings.factors, INITIAL_SPREAD, rng),
            item_vectors=random_vectors(by_item > 0, settings.factors, INITIAL_SPREAD, rng),
            implied_vectors=zero_vectors(data.user_count, settings.factors),
        )
        self.keep(factors)
        timing = self.start_timing(data, layout)

        def learn(rates: Rates, block: Block) -> None:
            scratch = new_scratch(settings.factors)
            descend(factors, timing, block, layout.weights, rates, scratch, item_centres)

        pace = min(PACE_A_STEP * settings.step, HIGHEST_PACE)
        for epoch in count():
            cooling = settings.step_decay**epoch
            rates = Rates(
                pace * cooling**PACE_COOLING, *(self._rates(n, cooling) for n in (by_user, by_item))
            )
            for blocks in layout.diagonals(rng):
                context.run(partial(learn, rates), blocks, "Training")
            if not np.abs(factors.item_vectors).max() < RUNAWAY:
                raise Diverged
            yield

    def _rates(self, counts: Offsets, cooling: float) -> Floats:
        settings = self.settings
        return vector_rates(
            steps=settings.step * cooling / np.sqrt(1 + counts / RATINGS_THAT_SLOW),
            penalties=settings.penalty + settings.vector_shrinkage / np.maximum(counts, 1),
        )

    def predict(self, rows: Rows, context: Context) -> Floats:
        predictions = np.empty(len(rows), np.float32)
        shift = zero_vectors(1, self.settings.factors)[0]
        predict_rows(self.kept(Factors), self.timing(rows), rows.users, rows.items, shift, predictions)
        return predictions

    def start_timing(self, data: TrainingSet, layout: Layout) -> Timing | None:
        """For a model with time terms: fresh ones, and the moment of each run of the layout."""
        return None

    def timing(self, rows: Rows) -> Timing | None:
        """For a model with time terms: the learned ones, and the moment of each row."""
        return None
