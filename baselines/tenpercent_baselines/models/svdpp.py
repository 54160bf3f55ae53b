from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from tenpercent_baselines.context import Context
from tenpercent_baselines.data import TrainingSet
from tenpercent_baselines.models.mf import Mf, MfSettings
from tenpercent_baselines.parts.grouping import tally
from tenpercent_baselines.parts.implicit import learn_implicit, seen_items
from tenpercent_baselines.parts.sgd import Factors
from tenpercent_baselines.parts.vectors import zero_vectors
from tenpercent_baselines.settings import setting


@dataclass(frozen=True)
class SvdppSettings(MfSettings):
    implicit_rate: float = setting(0.2, high=1, stride=2)
    implicit_penalty: float = setting(0.01, high=100, stride=3)
    half: float = setting(20.0)
    cool: float = setting(1.0)


S = TypeVar("S", bound=SvdppSettings)


class Svdpp(Mf[S]):
    """bias + q_i . (p_u + |N(u)|^-1/2 sum(y_j)) (Koren 2008).

    N(u) holds the user's rated items, the pairs to predict and any implicit feedback. A user with no
    rating is served from the y_j alone.
    """

    settings_type: type[MfSettings] = SvdppSettings
    cost = 60

    def epochs(self, data: TrainingSet, context: Context) -> Iterator[None]:
        settings, rng = self.settings, np.random.default_rng(context.seed)
        seen = data.derive(seen_items)
        counts = tally(data.ratings.users, data.user_count)
        rates = (settings.implicit_rate * counts / (counts + settings.half)).astype(np.float32)
        hints = zero_vectors(data.item_count, settings.factors)
        self.arrays["hints"] = hints
        for _ in super().epochs(data, context):
            factors, order = self.kept(Factors), rng.permutation(data.user_count)
            own, implied = factors.user_vectors, factors.implied_vectors
            learn_implicit(seen, order, rates, settings.implicit_penalty, hints, own, implied, context)
            rates *= settings.cool
            yield
