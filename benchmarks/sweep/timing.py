"""What a feature costs, beside a rough figure for what it should: a start, plus its bytes and rows."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.site import COMMAND

START = {"request": 0.005, "function": 0.005, "job": 0.02, "client": 0.2, "command": 0.7}
"""Seconds before any work. A command loads numpy and pandas, or Django; a client command only httpx."""
SECONDS_A_BYTE = 1 / 150e6
"""To parse or to write text, as Arrow's CSV reader does on one core."""
SECONDS_A_ROW = 10e-6
"""To take a row from the database, and to write it out."""
SECONDS_A_VISIT = 10e-9
"""For a model to learn from one rating once."""


class Timing(NamedTuple):
    seconds: float
    floor: float
    note: str = ""

    @property
    def waste(self) -> float:
        return self.seconds / self.floor


def floor(kind: str, size: float = 0, rows: float = 0, visits: float = 0) -> float:
    return START[kind] + size * SECONDS_A_BYTE + rows * SECONDS_A_ROW + visits * SECONDS_A_VISIT


def size_of(*paths: Path) -> int:
    return sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())


class Sheet:
    def __init__(self) -> None:
        self.timings: dict[str, Timing] = {}

    @contextmanager
    def timing(self, name: str, kind: str = "function", **work: float) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.timings[name] = Timing(time.perf_counter() - start, floor(kind, **work))

    def command(
        self, line: str, folder: Path, *touched: str, kind: str = "command", env=None, name="", **work
    ) -> None:
        """`touched` are the files that it has to read or write."""
        start = time.perf_counter()
        done = subprocess.run(
            [COMMAND, *line.split()], cwd=folder, env=env, capture_output=True, text=True, input=""
        )
        seconds = time.perf_counter() - start
        assert done.returncode == 0, done.stderr
        size = size_of(*(folder / each for each in touched))
        self.timings[f"tenpercent {name or line.split()[0]}"] = Timing(seconds, floor(kind, size, **work))
