"""The comparisons, and the target of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from peers import ours, theirs
from peers.measuring import Result, in_own_process, with_peak
from peers.theirs import Peer

BY_EPOCH = ("time-bias", "mf", "als", "svdpp", "timesvdpp", "neural", "bayesian")
BY_WHOLE_RUN = ("item-knn", "user-knn", "learned-knn")


class Line(NamedTuple):
    work: str
    ours: Result
    against: str
    other: Result
    target: float
    at_most: bool = False
    """The target bounds our time over the other's, and not the other's over ours."""
    same_rmse: bool = False

    @property
    def ratio(self) -> float:
        ratio = self.other.seconds / self.ours.seconds
        return 1 / ratio if self.at_most else ratio

    @property
    def verdict(self) -> str:
        if self.same_rmse and (self.ours.rmse or 0) > (self.other.rmse or 0):
            return "RMSE not reached"
        met = self.ratio <= self.target if self.at_most else self.ratio >= self.target
        return "met" if met else "missed"


class LeftOut(NamedTuple):
    work: str
    reason: str


Lines = Iterator[Line | LeftOut]


@dataclass(frozen=True)
class Bench:
    """One data set, ready to be measured on."""

    folder: Path
    has_dates: bool
    repeats: int
    slow_peers: bool
    peer_result: Callable[[Peer, Callable[[], Result]], Result]
    """Gives a kept result, or takes the measurement."""

    def measure(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return in_own_process(with_peak, work, self.folder, self.repeats, *arguments)

    def against(self, peer: Peer, work: str, lines: Callable[[Result], list[Line]]) -> Lines:
        if not peer.is_installed():
            yield LeftOut(work, f"{peer.name} is not installed")
        elif peer.slow and not self.slow_peers:
            yield LeftOut(work, f"{peer.name} takes minutes here; ask for it with --slow-peers")
        else:
            yield from lines(self.peer_result(peer, lambda: self.measure(peer.measure)))


def to_the_same_rmse(model: str, peer: Peer, factors: int, target: float, bench: Bench) -> Lines:
    work = f"`{model}`, to the peer's RMSE"

    def lines(other: Result) -> list[Line]:
        mine = bench.measure(ours.to_reach, model, factors, other.rmse)
        return [Line(work, mine, peer.name, other, target, same_rmse=True)]

    return bench.against(peer, work, lines)


def mf(bench: Bench) -> Lines:
    for peer in (theirs.LIBMF, theirs.CORNAC):
        yield from to_the_same_rmse("mf", peer, theirs.FACTORS, 2, bench)


def epochs(bench: Bench) -> Lines:
    plain, implicit = (bench.measure(ours.epoch, model, theirs.SVDPP_FACTORS) for model in ("mf", "svdpp"))
    work = "`svdpp`, an epoch"
    yield from bench.against(
        theirs.SURPRISE, work, lambda other: [Line(work, implicit, "Surprise", other, 100)]
    )
    yield Line(work, implicit, "`mf`", plain, 2.5, at_most=True)
    if bench.has_dates:
        timed = bench.measure(ours.epoch, "timesvdpp", theirs.SVDPP_FACTORS)
        yield Line("`timesvdpp`, an epoch", timed, "`mf`", plain, 5, at_most=True)
    else:
        yield LeftOut("`timesvdpp`, an epoch", "the data has no dates")


def item_knn(bench: Bench) -> Lines:
    def lines(other: Result) -> list[Line]:
        mine = bench.measure(ours.whole, "item-knn")
        return [
            Line("`item-knn`, fit", mine, "LensKit", other, 2),
            Line("`item-knn`, fit + predict", _with_predicting(mine), "LensKit", _with_predicting(other), 10),
        ]

    return bench.against(theirs.LENSKIT, "`item-knn`", lines)


def threads(model: str, bench: Bench) -> Lines:
    if model in BY_WHOLE_RUN:
        work = f"`{model}`, fit + predict"
        one, two = (_with_predicting(bench.measure(ours.whole, model, count)) for count in (1, 2))
    else:
        work = f"`{model}`, an epoch"
        if "time" in model and not bench.has_dates:
            yield LeftOut(work, "the data has no dates")
            return
        one, two = (bench.measure(ours.epoch, model, None, count) for count in (1, 2))
    yield Line(work, two, "one thread", one, 1.6)


def _with_predicting(result: Result) -> Result:
    return replace(result, seconds=result.seconds + result.predict_seconds)


PEER_ROWS: dict[str, Callable[[Bench], Lines]] = {
    "mf": mf,
    "als": partial(to_the_same_rmse, "als", theirs.CMFREC, theirs.FACTORS, 2),
    "epochs": epochs,
    "item-knn": item_knn,
    "bayesian": partial(to_the_same_rmse, "bayesian", theirs.MYFM, theirs.BAYESIAN_FACTORS, 4),
}
THREAD_ROWS: dict[str, Callable[[Bench], Lines]] = {
    f"threads-{model}": partial(threads, model) for model in (*BY_EPOCH, *BY_WHOLE_RUN)
}
