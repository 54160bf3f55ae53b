"""A limit on the time of a run, and the record of what was given up to keep to it."""

import math
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Self

from tenpercent_baselines.errors import OverBudget
from tenpercent_scoring.errors import InputError

MARGIN = 2
"""A step is begun only if there is time for this many like it."""


@dataclass(frozen=True)
class Budget:
    seconds: float = math.inf
    deadline: float = math.inf
    compromises: list[str] = field(default_factory=list)

    @classmethod
    def starting_now(cls, seconds: float | None) -> Self:
        if seconds is None:
            return cls()
        if not seconds > 0:
            raise InputError(f"The time budget must be more than 0 seconds, not {seconds:g}.")
        return cls(seconds, now() + seconds)

    def share(self, share: float) -> Self:
        """A share of the time that is left. Its compromises go on the same record."""
        return replace(self, deadline=now() + share * self._left())

    def steps_left(self, seconds_a_step: float) -> float:
        return self._left() / max(seconds_a_step, 1e-9) - (MARGIN - 1)

    def require(self, seconds: float = 0) -> None:
        if seconds > self._left():
            raise OverBudget(f"This model cannot finish on this data within {self._name}.")

    def concede(self, what: str) -> None:
        sentence = f"To keep to {self._name}, {what}."
        if sentence not in self.compromises:
            self.compromises.append(sentence)

    @property
    def _name(self) -> str:
        return f"the time budget of {self.seconds:g} s"

    def _left(self) -> float:
        return self.deadline - now()


class Stopwatch:
    def __init__(self) -> None:
        self._since = now()

    def lap(self) -> float:
        before, self._since = self._since, now()
        return self._since - before


def now() -> float:
    return monotonic()
