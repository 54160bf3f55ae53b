"""A team's standing, as a pure function of its submissions."""

from collections.abc import Callable, Iterable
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
    is_pick: bool = False


Ladder = Callable[[Entry, Entry], bool]
"""Whether a candidate is clearly better than the best so far."""


@dataclass(frozen=True)
class Outcome:
    entries: list[Entry]
    improvements: list[Entry]
    """Each entry that moved the team's score on the quiz; the last is its best now."""
    visible: list[Entry]
    """The entries whose quiz score may be shown before the results are final."""
    picks: list[Entry]
    result: Entry
    """The pick that is best on the test."""


def replay(entries: Iterable[Entry], most_picks: int, ladder: Ladder | None = None) -> Outcome | None:
    history = sorted(entries)
    if not history:
        return None
    improvements = history[:1]
    for entry in history[1:]:
        best = improvements[-1]
        # The Ladder is asked about every entry: were it only about lower ones, the wait would tell.
        if (ladder is None or ladder(entry, best)) and shown(entry.quiz_rmse) < shown(best.quiz_rmse):
            improvements.append(entry)
    visible = improvements if ladder else history
    # A default pick must not give a hidden score away, so those with one come last, latest first.
    preferred = [
        *(entry for entry in history if entry.is_pick),
        *sorted(visible, key=lambda entry: (shown(entry.quiz_rmse), entry)),
        *reversed(history),
    ]
    picks = list(dict.fromkeys(preferred))[:most_picks]
    result = min(picks, key=lambda entry: (shown(entry.test_rmse), entry))
    return Outcome(history, improvements, visible, picks, result)
