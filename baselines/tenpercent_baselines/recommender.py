"""The Python interface to every model, in the caller's own ids and rating scale."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tenpercent_baselines.context import Context
from tenpercent_baselines.data import Rated, Rows
from tenpercent_baselines.encoding import Encoding
from tenpercent_baselines.errors import NotApplicable
from tenpercent_baselines.frames import as_pairs, as_ratings
from tenpercent_baselines.model import Model
from tenpercent_baselines.registry import find_model
from tenpercent_baselines.storage import load_model, save_model
from tenpercent_baselines.training import Trial, train
from tenpercent_baselines.tuning import hold_out, search
from tenpercent_scoring.metrics import rmse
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

    @classmethod
    def fit(
        cls,
        name: str,
        ratings: pd.DataFrame | Ratings,
        *,
        probe: pd.DataFrame | Ratings | None = None,
        unrated: Sequence[pd.DataFrame | Pairs] = (),
        settings: Mapping[str, object] | None = None,
        tune: bool = True,
        seed: int = 0,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Choose the open settings on the probe, or on a slice of `ratings`, then train on everything.

        `unrated` holds pairs that are known to exist: those to be predicted, and implicit feedback.
        """
        info, given = find_model(name), settings or {}
        kind = info.load()
        chosen = kind.settings_type.parse(given)
        context = Context.create(seed, threads, progress)
        sources = [as_ratings(table) for table in (ratings, probe) if table is not None]
        if info.needs_times and any(source.times is None for source in sources):
            raise NotApplicable(f"{name} needs the time of each rating, and this data has no times.")

        known = [as_pairs(table) for table in unrated]
        encoding = Encoding.of(sources, known)
        pairs = [encoding.rows(each) for each in known]
        rated = encoding.rated(sources[0])
        held = encoding.rated(sources[1]) if probe is not None else None

        trial = None
        if tune and (parts := (rated, held) if held is not None else hold_out(rated, seed)):
            trial = _tune(kind, given, encoding, *parts, pairs, context.part(0, 0.8, "Choosing settings"))
            chosen, context = trial.settings, context.part(0.8, 1)
        if held is not None:
            rated = rated.joined(held)
        model = train(kind, chosen, encoding.training_set(rated, pairs), context)
        context.progress(1, "Training")
        if trial and held is not None:
            return cls(name, model, encoding, trial.rmse, trial.curve)
        return cls(name, model, encoding)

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


def _tune(
    kind: type[Model[Any]],
    given: Mapping[str, object],
    encoding: Encoding,
    rated: Rated,
    held: Rated,
    unrated: Sequence[Rows],
    context: Context,
) -> Trial:
    truth = encoding.on_scale(held.values)
    questions = Rows(users=held.users, items=held.items, days=held.days)

    def judge(model: Model[Any], context: Context) -> float:
        return rmse(truth, encoding.on_scale(model.predict(questions, context)))

    return search(kind, given, encoding.training_set(rated, [questions, *unrated]), judge, context)
