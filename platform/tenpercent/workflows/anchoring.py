"""The jobs that put the reference models on the board."""

from dataclasses import asdict
from typing import Any

from django.utils import timezone

from tenpercent.anchors.models import Anchor
from tenpercent.anchors.training import predictions_of
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.datasets.solutions import Marks, mark
from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.jobs.queueing import enqueue
from tenpercent.standings.replay import shown
from tenpercent_baselines.registry import MODELS
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.progress import Progress


def cost_order(model: str) -> int:
    return 1 + list(MODELS).index(model)


def start_anchors(competition: Competition) -> None:
    for model in MODELS:
        anchor = competition.anchors.create(name=model)
        enqueue(TRAIN, anchor.pk, competition.scope, priority=cost_order(model))


def _train(anchor_id: int, progress: Progress) -> Commit:
    anchor = Anchor.objects.select_related("competition__split").get(pk=anchor_id)
    split = anchor.competition.split
    try:
        with predictions_of(anchor.name, split, progress) as (path, report), path.open("rb") as predictions:
            marks = mark(split, predictions, path.name)
    except InputError as error:
        reason = str(error)
        return lambda: _set_aside(anchor_id, Anchor.Status.SKIPPED, reason)
    return lambda: _record(anchor, marks, asdict(report))


def _record(anchor: Anchor, marks: Marks, report: dict[str, Any]) -> None:
    with locked(anchor.competition_id) as competition:
        competition.anchors.filter(pk=anchor.pk, status=Anchor.Status.WAITING).update(
            status=Anchor.Status.SCORED,
            report=report,
            quiz_rmse=marks.quiz_rmse,
            test_rmse=marks.test_rmse,
            scored_at=timezone.now(),
        )
        if anchor.name == competition.house_model and competition.house_quiz_rmse is None:
            competition.house_quiz_rmse = shown(marks.quiz_rmse)
            competition.house_test_rmse = shown(marks.test_rmse)
            competition.save(update_fields=["house_quiz_rmse", "house_test_rmse"])


def _set_aside(anchor_id: int, status: Anchor.Status, reason: str) -> None:
    Anchor.objects.filter(pk=anchor_id, status=Anchor.Status.WAITING).update(status=status, reason=reason)


def _fail(anchor_id: int, reason: str) -> None:
    _set_aside(anchor_id, Anchor.Status.FAILED, reason)


TRAIN = register(Handler("anchor", "training", _train, _fail))
