"""The parameter-free Ladder of Blum and Hardt (2015)."""

import numpy as np
from numpy.typing import ArrayLike

from tenpercent_scoring.solution import Solution


def beats(solution: Solution, candidate: ArrayLike, best: ArrayLike) -> bool:
    """Whether the quiz's squared errors fall by more than the standard error of their paired differences."""
    new, old = (np.square(np.asarray(each) - solution.values)[solution.is_quiz] for each in (candidate, best))
    gains = old - new
    return gains.size > 1 and bool(gains.mean() > gains.std(ddof=1) / np.sqrt(gains.size))
