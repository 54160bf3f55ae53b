"""Keeping a team's standing current, with all that follows from it."""

from django.utils import timezone

from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.datasets.solutions import is_clearly_better
from tenpercent.jobs.handlers import Commit, Handler, register
from tenpercent.jobs.queueing import enqueue
from tenpercent.standings.models import Comparison
from tenpercent.standings.prize import leader_past_the_line
from tenpercent.standings.storing import ComparisonNeeded, known_verdicts, outcome_of, refresh_standing
from tenpercent.teams.models import Team
from tenpercent.workflows.announcing import tell
from tenpercent.workflows.closing import finalize_if_ready
from tenpercent_scoring.progress import Progress


def rerank(competition: Competition, team_id: int) -> None:
    """Call this, under the competition's lock, after any change to a team's submissions or picks."""
    team = competition.teams.get(pk=team_id)
    try:
        refresh_standing(competition, team)
        awaits_ladder = False
    except ComparisonNeeded:
        awaits_ladder = True
        enqueue(COMPARE, team.pk, competition.scope, priority=-1)
    if awaits_ladder != team.awaits_ladder:
        team.awaits_ladder = awaits_ladder
        team.save(update_fields=["awaits_ladder"])
    watch_the_line(competition)
    finalize_if_ready(competition)


def watch_the_line(competition: Competition) -> None:
    leader = leader_past_the_line(competition)
    if (leader is None) == (competition.line_crossed_at is None):
        return
    competition.line_crossed_at = timezone.now() if leader else None
    competition.save(update_fields=["line_crossed_at"])
    if leader:
        news = f"{leader.team} has crossed the prize line, with a quiz RMSE of {leader.quiz_rmse:.4f}."
        advice = " You can now start the last call." if competition.last_call_days else ""
        tell(competition, competition.organizers.all(), "The prize line is crossed", news + advice)


def _compare(team_id: int, progress: Progress) -> Commit:
    team = Team.objects.filter(pk=team_id).first()
    if team is None:
        return lambda: None  # merged away: the team that took it in has a job of its own
    competition, verdicts = team.competition, known_verdicts(team_id)
    while True:
        try:
            outcome_of(competition, team_id, verdicts)
            break
        except ComparisonNeeded as needed:
            candidate, best = (competition.submissions.get(pk=pk).predictions_key for pk in needed.pair)
            verdicts[needed.pair] = is_clearly_better(competition.split, candidate, best)

    def commit() -> None:
        with locked(competition.pk) as current:
            found = (Comparison(candidate_id=a, best_id=b, is_better=yes) for (a, b), yes in verdicts.items())
            Comparison.objects.bulk_create(found, ignore_conflicts=True)
            if current.teams.filter(pk=team_id).exists():
                rerank(current, team_id)

    return commit


COMPARE = register(Handler("ladder", "scoring", _compare))
