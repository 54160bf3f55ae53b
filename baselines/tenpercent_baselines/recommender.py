"""The Python interface to every model, in the caller's own ids and rating scale."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tenpercent_baselines.context import Context
from tenpercent_baselines.data import Rated, TrainingSet
from tenpercent_baselines.encoding import Encoding
from tenpercent_baselines.errors import NotApplicable
from tenpercent_baselines.frames import as_catalogue, as_pairs, as_ratings
from tenpercent_baselines.memory import require_memory
from tenpercent_baselines.model import Model, StackedModel
from tenpercent_baselines.registry import ModelInfo, find_model
from tenpercent_baselines.storage import load_model, save_model
from tenpercent_baselines.training import Trial, train
from tenpercent_baselines.tuning import hold_out, search
from tenpercent_baselines.validation import Validation
from tenpercent_scoring.catalogue import Catalogue
from tenpercent_scoring.progress import Progress, silent
from tenpercent_scoring.ratings import Pairs, Ratings


@dataclass(frozen=True)
class Recommender:
    """A fitted model. Frames have the columns `user`, `item`, `rating`, and maybe `date` and `weight`."""

    name: str
    model: Model[Any]
    encoding: Encoding
    probe_rmse: float | None = None
    """Of the chosen settings, before the probe joined the training data."""
    curve: list[float] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What was given that the model could not use."""

    @classmethod
    def fit(
        cls,
        name: str,
        ratings: pd.DataFrame | Ratings,
        *,
        probe: pd.DataFrame | Ratings | None = None,
        unrated: Sequence[pd.DataFrame | Pairs] = (),
        items: pd.DataFrame | Catalogue | None = None,
        users: pd.DataFrame | Catalogue | None = None,
        settings: Mapping[str, object] | None = None,
        tune: bool = True,
        seed: int = 0,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Choose the open settings on the probe, or on a slice of `ratings`, then train on everything.

        `unrated` holds pairs that are known to exist: those to be predicted, and implicit feedback.
        `items` has a column `item` and any side features, and `users` likewise.
        """
        info, given = find_model(name), settings or {}
        kind = info.load()
        chosen = kind.settings_type.parse(given)
        context = Context.create(seed, threads, progress)
        sources = [as_ratings(table) for table in (ratings, probe) if table is not None]
        catalogues: list[Catalogue | None] = [None, None]
        if info.uses_features:
            catalogues = [as_catalogue(users, "user"), as_catalogue(items, "item")]
        known = [as_pairs(table) for table in unrated]
        encoding = Encoding.of(sources, known, *catalogues)
        rated = reduce(Rated.joined, map(encoding.rated, sources))
        data = encoding.training_set(rated, [encoding.rows(each) for each in known], *catalogues)
        if lack := info.lack(data):
            raise NotApplicable(lack)
        require_memory(name, kind.bytes_needed(chosen, data))

        def validate() -> Validation | None:
            cut = len(sources[0])
            parts = (
                hold_out(rated, seed) if probe is None else (rated.take(np.s_[:cut]), rated.take(np.s_[cut:]))
            )
            return parts and Validation.of(data, *parts, encoding)

        model, score, curve = _fit(kind, given, tune, data, validate, context)
        context.progress(1, "Training")
        notices = list(_unused(info, data, has_catalogue=users is not None or items is not None))
        if probe is None:
            score, curve = None, []
        return cls(name, model, encoding, score, curve, notices)

    @property
    def settings(self) -> dict[str, float]:
        return asdict(self.model.settings)

    def predict(
        self, pairs: pd.DataFrame | Pairs, *, threads: int | None = None, progress: Progress = silent
    ) -> NDArray[np.float64]:
        """One prediction a row, in order, inside the rating scale."""
        rows = self.encoding.rows(as_pairs(pairs))
        return self.encoding.on_scale(self.model.predict(rows, Context.create(0, threads, progress)))

    def save(self, path: Path | str) -> None:
        save_model(Path(path), self.name, self.model, self.encoding)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(*load_model(Path(path)))


def _fit(
    kind: type[Model[Any]],
    given: Mapping[str, object],
    tune: bool,
    data: TrainingSet,
    validate: Callable[[], Validation | None],
    context: Context,
) -> tuple[Model[Any], float | None, list[float]]:
    """The model, with its RMSE and learning curve on held ratings if it was judged on any."""
    if issubclass(kind, StackedModel):
        stacked = kind(kind.settings_type.parse({**dict(kind.when_tuned if tune else ()), **given}))
        return stacked, stacked.stack(data, validate(), context), []
    trial = _search(kind, given, validate(), context.part(0, 0.8, "Choosing settings")) if tune else None
    if trial is None:
        return train(kind, kind.settings_type.parse(given), data, context), None, []
    return train(kind, trial.settings, data, context.part(0.8, 1)), trial.rmse, trial.curve


def _search(
    kind: type[Model[Any]], given: Mapping[str, object], validation: Validation | None, context: Context
) -> Trial | None:
    if validation is None:
        return None

    def judge(model: Model[Any], context: Context) -> float:
        return validation.rmse(model.predict(validation.questions, context))

    return search(kind, given, validation.data, judge, context)


def _unused(info: ModelInfo, data: TrainingSet, has_catalogue: bool) -> Iterator[str]:
    if has_catalogue and not info.uses_features:
        yield f"{info.name} does not use the features of items or users."
    elif has_catalogue and not (data.user_features or data.item_features):
        yield "No rated item or user has a feature in the catalogue. Free text, such as titles, is not used."
    if data.ratings.weights is not None and not info.uses_weights:
        yield f"{info.name} uses the weights of ratings for its biases only."
