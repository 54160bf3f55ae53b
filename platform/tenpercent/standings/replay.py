"""A team's standing, as a pure function of its submissions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

DECIMALS = 4


def shown(rmse: float) -> float:
    """A score as people see it, which is also how scores compare."""
    return round(rmse, DECIMALS)


@dataclass(frozen=True, order=True)
class Entry:
    """A scored submission. Entries sort in order of receipt."""

    received_at: datetime
    id: int
    quiz_rmse: float
    test_rmse: float


@dataclass(frozen=True)
class Outcome:
    entries: list[Entry]
    improvements: list[Entry]
    """Each entry that was the team's best on the quiz when it came; the last is its best now."""
    picks: list[Entry]
    result: Entry
    """The pick that is best on the test."""


def replay(entries: Iterable[Entry], most_picks: int) -> Outcome | None:
    history = sorted(entries)
    if not history:
        return None
    improvements = history[:1]
    for entry in history[1:]:
        if shown(entry.quiz_rmse) < shown(improvements[-1].quiz_rmse):
            improvements.append(entry)
    picks = sorted(history, key=lambda entry: (shown(entry.quiz_rmse), entry))[:most_picks]
    result = min(picks, key=lambda entry: (shown(entry.test_rmse), entry))
    return Outcome(history, improvements, picks, result)
