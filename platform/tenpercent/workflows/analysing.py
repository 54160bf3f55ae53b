"""The job that works out intervals, ties and breakdowns. The final standings never wait for it."""

from collections.abc import Iterator

from tenpercent import files
from tenpercent.anchors.models import Anchor
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.datasets.solutions import examiner_of
from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.jobs.queueing import restart
from tenpercent.standings.board import ranked
from tenpercent.standings.models import Analysis
from tenpercent_scoring.progress import Progress
from tenpercent_scoring.storing import load_predictions
from tenpercent_scoring.uncertainty import interval, is_tied


def start_analysis(competition: Competition) -> None:
    if competition.is_final:
        restart(ANALYSE, competition.pk, competition.scope, priority=1)


def _entries(competition: Competition) -> Iterator[tuple[Analysis, str]]:
    """The winner comes first."""
    for team_id, key in ranked(competition).values_list("team", "test_submission__predictions_key"):
        yield Analysis(competition=competition, team_id=team_id), key
    for anchor_id, key in competition.anchors.filter(status=Anchor.Status.SCORED).values_list(
        "pk", "predictions_key"
    ):
        yield Analysis(competition=competition, anchor_id=anchor_id), key


def _analyse(competition_id: int, progress: Progress) -> Commit:
    competition = Competition.objects.get(pk=competition_id)
    examiner, entries, winners_draws = examiner_of(competition.split), list(_entries(competition)), None
    for done, (analysis, key) in enumerate(entries):
        progress(done / len(entries), "Resampling users")
        findings = examiner.examine(files.load(key, load_predictions))
        winners_draws = findings.draws if winners_draws is None else winners_draws
        bounds = interval(findings.draws)
        analysis.low, analysis.high, analysis.breakdown = bounds.low, bounds.high, findings.breakdown
        analysis.is_tied = analysis.team_id is not None and is_tied(findings.draws, winners_draws)

    def commit() -> None:
        with locked(competition_id):
            competition.analyses.all().delete()
            Analysis.objects.bulk_create([analysis for analysis, _ in entries], batch_size=500)

    return commit


ANALYSE = register(Handler("results", "errands", _analyse))
