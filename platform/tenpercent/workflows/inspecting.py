"""Signs of copying or of leaked answers, for organizers alone. A flag is a reason to look, not a proof."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Max, Min, Sum

from tenpercent.anchors.models import Anchor
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.jobs.models import Job
from tenpercent.jobs.queueing import jobs_of, restart
from tenpercent.standings.models import Inspection, Standing
from tenpercent.standings.replay import shown
from tenpercent.submissions.models import IN_THE_RACE, Submission
from tenpercent_scoring.judging import integrity
from tenpercent_scoring.progress import Progress

MOST_LISTED = 200
PLAIN_MODELS = ("global-mean", "user-mean", "item-mean", "bias")


@dataclass(frozen=True)
class Flags:
    is_current: bool
    copies: list[tuple[Submission, Submission]]
    anchor_copies: list[tuple[Submission, str]]
    too_good: list[Standing]

    @property
    def count(self) -> int:
        return len(self.copies) + len(self.too_good)


def flags_of(competition: Competition) -> Flags:
    """What is known now. If that is stale, a job starts; scoring itself never pays for the search."""
    inspection = Inspection.objects.filter(competition=competition).first()
    is_current = inspection is not None and inspection.basis == _basis(competition)
    if not is_current:
        with locked(competition.pk):
            if not jobs_of(INSPECT, competition.pk).exclude(state=Job.State.DONE).exists():
                restart(INSPECT, competition.pk, competition.scope, priority=2)
    copies, anchor_copies = (inspection.copies, inspection.anchor_copies) if inspection else ([], [])
    ids = {pk for pair in copies for pk in pair} | {pk for pk, _ in anchor_copies}
    found = competition.submissions.select_related("team").defer("sketch").in_bulk(ids)
    return Flags(
        is_current,
        [(found[first], found[second]) for first, second in copies],
        [(found[pk], name) for pk, name in anchor_copies],
        _too_good(competition),
    )


def _too_good(competition: Competition) -> list[Standing]:
    anchors = competition.anchors.filter(status=Anchor.Status.SCORED)
    best = anchors.aggregate(best=Min("quiz_rmse"))["best"]
    if best is None or competition.anchors.filter(status=Anchor.Status.WAITING).exists():
        return []
    limit = integrity.lowest_believable(shown(best), competition.split.preview["resolution"])
    suspects = competition.standings.filter(quiz_rmse__lt=limit).select_related("team")
    return list(suspects.order_by("quiz_rmse")[:MOST_LISTED])


def _basis(competition: Competition) -> str:
    submissions = competition.submissions.filter(IN_THE_RACE).aggregate(Count("pk"), Sum("team"))
    anchors = competition.anchors.filter(status=Anchor.Status.SCORED).aggregate(Count("pk"), Max("scored_at"))
    return " ".join(map(str, [*submissions.values(), *anchors.values()]))


def _inspect(competition_id: int, progress: Progress) -> Commit:
    competition = Competition.objects.get(pk=competition_id)
    result: dict[str, object] = {"basis": _basis(competition), "copies": [], "anchor_copies": []}
    scored = competition.submissions.filter(IN_THE_RACE).order_by("received_at", "pk")
    if rows := list(scored.values_list("pk", "team", "sketch")):
        anchors = list(competition.anchors.filter(status=Anchor.Status.SCORED).values_list("name", "sketch"))
        findings = integrity.find_copies(
            [np.frombuffer(sketch, np.float32) for *_, sketch in rows],
            [team for _, team, _ in rows],
            [(np.frombuffer(sketch, np.float32), name in PLAIN_MODELS) for name, sketch in anchors],
            competition.split.preview["typical_rmse"],
        )
        result["copies"] = [[rows[a][0], rows[b][0]] for a, b in findings.copies[:MOST_LISTED]]
        result["anchor_copies"] = [
            [rows[a][0], anchors[b][0]] for a, b in findings.anchor_copies[:MOST_LISTED]
        ]
    return lambda: Inspection.objects.update_or_create(competition=competition, defaults=result)


INSPECT = register(Handler("integrity", "errands", _inspect))
