"""One measurement, and the fresh process that gives it a peak memory of its own."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

Value = TypeVar("Value")

THREADS = 2


@dataclass(frozen=True)
class Result:
    seconds: float
    rmse: float | None = None
    predict_seconds: float = 0
    megabytes: float = 0
    runs: int = 1
    note: str = ""


def timed(work: Callable[[], Value]) -> tuple[float, Value]:
    start = time.perf_counter()
    value = work()
    return time.perf_counter() - start, value


def median_of(results: list[Result]) -> Result:
    """The first result, with the median times of all."""
    return replace(
        results[0],
        seconds=median(each.seconds for each in results),
        predict_seconds=median(each.predict_seconds for each in results),
        runs=len(results),
    )


def peak_megabytes(process: int | str = "self") -> float:
    # Unlike getrusage, this leaves out what the parent held when it forked.
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(peak[1]) * 1024 / 1e6 if peak else 0


def in_own_process(work: Callable[..., Value], *arguments: Any) -> Value:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def with_peak(measure: Callable[..., Result], *arguments: Any) -> Result:
    result = measure(*arguments)
    return replace(result, megabytes=result.megabytes or peak_megabytes())
