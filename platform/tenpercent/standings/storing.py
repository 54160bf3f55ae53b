from itertools import starmap

from tenpercent.competitions.models import Competition
from tenpercent.standings.models import Standing
from tenpercent.standings.replay import Entry, replay, shown
from tenpercent.submissions.models import Status, Submission


def refresh_standing(competition: Competition, team_id: int) -> None:
    """Replay a team's submissions and store the outcome. The caller holds the competition's lock."""
    scored = Submission.objects.filter(team=team_id, status=Status.SCORED)
    entries = starmap(Entry, scored.values_list("received_at", "id", "quiz_rmse", "test_rmse"))
    outcome = replay(entries, competition.final_picks)
    if outcome is None:
        Standing.objects.filter(team=team_id).delete()
        return
    best, result = outcome.improvements[-1], outcome.result
    Standing.objects.update_or_create(
        team_id=team_id,
        defaults={
            "competition": competition,
            "entries": len(outcome.entries),
            "quiz_rmse": shown(best.quiz_rmse),
            "quiz_at": best.received_at,
            "quiz_submission_id": best.id,
            "test_rmse": shown(result.test_rmse),
            "test_at": result.received_at,
            "test_submission_id": result.id,
        },
    )
