from dataclasses import dataclass

import numpy as np
import pandas as pd

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.ratings import frame


@dataclass(frozen=True)
class Predictions:
    values: np.ndarray
    notices: list[str]


def read_predictions(qualifying, source, *, scale=None, name=None) -> Predictions:
    wanted = pd.DataFrame(
        {
            "user": qualifying.user_ids.take(qualifying.users).to_pylist(),
            "item": qualifying.item_ids.take(qualifying.items).to_pylist(),
        }
    )
    try:
        values = wanted.merge(frame(source), how="left")["prediction"].to_numpy(dtype=float)
    except (ValueError, KeyError, IndexError) as error:
        raise InputError(f"The file cannot be read: {error}") from error
    if len(values) != len(wanted) or not np.isfinite(values).all():
        raise InputError("Predictions are missing or repeated.")
    return Predictions(np.clip(values, *scale) if scale else values, [])
