from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tenpercent_scoring.solution import Solution


@dataclass(frozen=True)
class Scores:
    rmse: float
    rows: int
    quiz: float | None = None
    test: float | None = None


def rmse(a: ArrayLike, b: ArrayLike) -> float:
    errors = np.subtract(a, b, dtype=np.float64)
    return float(np.sqrt(np.mean(errors * errors)))


def score(solution: Solution, values: ArrayLike) -> Scores:
    """Scores one prediction for each row of the solution, in its order, after clipping to the scale."""
    predictions = np.asarray(values, dtype=np.float64)
    if predictions.shape != solution.values.shape or not np.isfinite(predictions).all():
        raise ValueError(f"Expected {len(solution):,} finite predictions.")
    errors = np.clip(predictions, *solution.scale) - solution.values
    if solution.is_quiz is None:
        return Scores(rmse(errors, 0), len(solution))
    quiz, test = (
        rmse(errors.compress(rows), 0) if rows.any() else None
        for rows in (solution.is_quiz, ~solution.is_quiz)
    )
    return Scores(rmse(errors, 0), len(solution), quiz, test)
