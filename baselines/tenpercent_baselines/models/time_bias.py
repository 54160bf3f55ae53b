from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from tenpercent_baselines.context import Context
from tenpercent_baselines.data import Floats, Rows, TrainingSet
from tenpercent_baselines.errors import Diverged
from tenpercent_baselines.model import IterativeModel
from tenpercent_baselines.models.bias import Bias
from tenpercent_baselines.parts.biases import BiasSettings, fit_biases
from tenpercent_baselines.parts.blocks import Block, lay_out
from tenpercent_baselines.parts.calendar import Calendar, build_calendar
from tenpercent_baselines.parts.grouping import tally
from tenpercent_baselines.parts.sgd import Factors, Rates, descend, new_scratch, predict_rows, vector_rates
from tenpercent_baselines.parts.terms import term_table
from tenpercent_baselines.parts.time_terms import TimeBiasSettings, TimeTerms, Timing, new_time_terms
from tenpercent_baselines.parts.vectors import zero_vectors
from tenpercent_baselines.settings import setting

RUNAWAY = 1000
"""No bias of standardised ratings comes near this unless training has diverged."""


@dataclass(frozen=True)
class TimeBiasModelSettings(TimeBiasSettings, BiasSettings):
    epochs: int = setting(30, low=1, high=10_000)
    step: float = setting(0.5, low=1e-9, high=10)
    step_decay: float = setting(0.85, high=1)


class TimeBias(IterativeModel[TimeBiasModelSettings]):
    """mu + b_u + alpha_u dev + b_u,day + (b_i + b_i,bin) (c_u + c_u,day) + b_i,freq (Koren 2009).

    This is `timesvdpp` with vectors of no length. The term of an unknown user, item, day or bin is
    zero, and the drift `dev` is held at the edge of the user's range.
    """

    settings_type = TimeBiasModelSettings
    starts_from = Bias
    cost = 30
    when_large = (("epochs", 12), ("step_decay", 0.7))

    @classmethod
    def bytes_needed(cls, settings: TimeBiasModelSettings, data: TrainingSet) -> int:
        return 48 * len(data.ratings) + 120 * data.user_count + 1000 * data.item_count

    def epochs(self, data: TrainingSet, context: Context) -> Iterator[None]:
        settings, rng = self.settings, np.random.default_rng(context.seed)
        layout = data.derive(lay_out, context.threads, context.seed, True)
        calendar = data.derive(build_calendar)
        biases = fit_biases(data, settings, context)
        by_user = tally(data.ratings.users, data.user_count)
        by_item = tally(data.ratings.items, data.item_count)
        factors = Factors(
            mean=biases.mean,
            user_biases=term_table(by_user, settings.user_shrinkage, start=biases.users),
            item_biases=term_table(by_item, settings.item_shrinkage, start=biases.items),
            user_vectors=zero_vectors(data.user_count, 0),
            item_vectors=zero_vectors(data.item_count, 0),
            implied_vectors=zero_vectors(data.user_count, 0),
        )
        moments = calendar.moments(layout.run_users, layout.run_days)
        timing = Timing(new_time_terms(layout, calendar, moments, biases.items, 0, settings), moments, 0.0)
        for part in (factors, calendar, timing.terms):
            self.keep(part)
        still = vector_rates(np.zeros(max(data.user_count, data.item_count)), 0)

        def learn(rates: Rates, block: Block) -> None:
            descend(factors, timing, block, layout.weights, rates, new_scratch(0), None)

        for epoch in count():
            rates = Rates(settings.step * settings.step_decay**epoch, still, still)
            for blocks in layout.diagonals(rng):
                context.run(partial(learn, rates), blocks, "Training")
            if not np.abs(factors.user_biases).max() < RUNAWAY:
                raise Diverged
            yield

    def predict(self, rows: Rows, context: Context) -> Floats:
        timing = Timing(self.kept(TimeTerms), self.kept(Calendar).moments(rows.users, rows.days), 0.0)
        predictions = np.empty(len(rows), np.float32)
        predict_rows(self.kept(Factors), timing, rows.users, rows.items, zero_vectors(1, 0)[0], predictions)
        return predictions
