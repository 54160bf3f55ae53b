"""Between the caller's ids and rating scale, and the codes and standard units of the models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tenpercent_baselines.data import Codes, Floats, Rated, Rows, TrainingSet
from tenpercent_baselines.features import side_features
from tenpercent_scoring.catalogue import Catalogue
from tenpercent_scoring.ratings import SECONDS_A_DAY, Pairs, Ratings, Scale


@dataclass(frozen=True)
class Encoding:
    user_ids: pa.StringArray
    item_ids: pa.StringArray
    mean: float
    deviation: float
    scale: Scale

    @classmethod
    def of(
        cls,
        rated: Sequence[Ratings],
        unrated: Sequence[Pairs],
        users: Catalogue | None = None,
        items: Catalogue | None = None,
    ) -> Self:
        every = [*rated, *unrated]
        count = sum(map(len, rated))
        mean = sum(float(part.values.sum()) for part in rated) / count
        variance = sum(float(np.square(part.values - mean).sum()) for part in rated) / count
        return cls(
            user_ids=_distinct([part.user_ids for part in every], users),
            item_ids=_distinct([part.item_ids for part in every], items),
            mean=mean,
            deviation=variance**0.5 or 1.0,
            scale=Scale(min(part.scale.low for part in rated), max(part.scale.high for part in rated)),
        )

    def rows(self, pairs: Pairs) -> Rows:
        return Rows(
            users=_codes(pairs.user_ids, self.user_ids)[pairs.users],
            items=_codes(pairs.item_ids, self.item_ids)[pairs.items],
            days=None if pairs.times is None else (pairs.times // SECONDS_A_DAY).astype(np.int32),
        )

    def rated(self, ratings: Ratings) -> Rated:
        values = (ratings.values - self.mean) / self.deviation
        weights = None if ratings.weights is None else ratings.weights / (ratings.weights.mean() or 1)
        return Rated(**vars(self.rows(ratings)), values=values.astype(np.float32), weights=weights)

    def training_set(
        self, ratings: Rated, unrated: Sequence[Rows], users: Catalogue | None, items: Catalogue | None
    ) -> TrainingSet:
        return TrainingSet(
            ratings=ratings,
            unrated=unrated,
            user_count=len(self.user_ids) + 1,
            item_count=len(self.item_ids) + 1,
            user_features=side_features(users, self.user_ids, ratings.users),
            item_features=side_features(items, self.item_ids, ratings.items),
        )

    def on_scale(self, standardised: Floats) -> NDArray[np.float64]:
        return np.clip(self.mean + self.deviation * standardised.astype(np.float64), *self.scale)


def _distinct(ids: list[pa.StringArray], catalogue: Catalogue | None) -> pa.StringArray:
    return pc.unique(pa.concat_arrays([*ids, catalogue.ids] if catalogue else ids))


def _codes(ids: pa.StringArray, known: pa.StringArray) -> Codes:
    return np.asarray(pc.index_in(ids, value_set=known).fill_null(len(known)), dtype=np.int32)
