"""The one way in which predictions meet a split's hidden ratings."""

from dataclasses import dataclass
from functools import lru_cache
from typing import BinaryIO

from tenpercent import files
from tenpercent.datasets.models import Split
from tenpercent_scoring.metrics import score
from tenpercent_scoring.reading.predictions import read_predictions
from tenpercent_scoring.solution import Solution


@dataclass(frozen=True)
class Marks:
    quiz_rmse: float
    test_rmse: float
    notices: list[str]


@lru_cache(maxsize=4)
def _load(key: str) -> Solution:
    with files.read(key) as stored:
        return Solution.load(stored)


def mark(split: Split, upload: BinaryIO, name: str) -> Marks:
    """Score a file of predictions, or raise `InputError` with a reason that its author may read."""
    solution = _load(split.solution_key)
    predictions = read_predictions(solution.qualifying, upload, scale=solution.scale, name=name)
    scores = score(solution, predictions.values)
    assert scores.quiz is not None
    assert scores.test is not None
    return Marks(scores.quiz, scores.test, predictions.notices)
