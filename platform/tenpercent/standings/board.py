"""The leaderboard as anyone may see it. Until the results are final, no test score leaves this module."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from django.db.models import QuerySet

from tenpercent.anchors.models import Anchor
from tenpercent.competitions.models import Competition
from tenpercent.standings.models import Standing
from tenpercent.standings.prize import prize_line
from tenpercent.standings.replay import shown

PAGE_SIZE = 50


@dataclass(frozen=True, kw_only=True)
class Row:
    kind: Literal["team", "anchor", "line"]
    id: int
    name: str
    rank: int | None = None
    quiz_rmse: float
    test_rmse: float | None
    improvement: float | None
    """Percent below the house anchor's RMSE, on the set that orders the board."""
    entries: int | None = None
    at: datetime
    is_house: bool = False
    is_example: bool = False
    is_organizers: bool = False

    @property
    def position(self) -> tuple[float, datetime]:
        return (self.quiz_rmse if self.test_rmse is None else self.test_rmse), self.at


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    number: int
    size: int
    teams: int

    @property
    def pages(self) -> int:
        return max(1, -(-self.teams // self.size))


def ranked(competition: Competition) -> QuerySet[Standing]:
    on = "test" if competition.is_final else "quiz"
    return competition.standings.select_related("team").order_by(f"{on}_rmse", f"{on}_at", f"{on}_submission")


def board_page(competition: Competition, number: int = 1, size: int = PAGE_SIZE) -> Page:
    """`size` teams, and the anchors and the prize line where they sort among them."""
    page = Page([], number, size, competition.standings.count())
    if number > page.pages:
        return page
    # The previous page's last team tells which anchors were already shown.
    start = max(0, (number - 1) * size - 1)
    standings = ranked(competition)[start : number * size]
    teams = [_team_row(competition, each, rank) for rank, each in enumerate(standings, start + 1)]
    anchors = anchor_rows(competition) + _line_rows(competition)
    if number > 1 and teams:
        previous = teams.pop(0)
        anchors = [anchor for anchor in anchors if anchor.position >= previous.position]
    if number < page.pages and teams:
        anchors = [anchor for anchor in anchors if anchor.position < teams[-1].position]
    page.rows.extend(sorted([*teams, *anchors], key=lambda row: row.position))
    return page


def winner(competition: Competition) -> Row | None:
    first = ranked(competition).first() if competition.is_final else None
    return _team_row(competition, first, 1) if first else None


def anchor_rows(competition: Competition) -> list[Row]:
    return [
        Row(
            kind="anchor",
            id=anchor.pk,
            name=anchor.name,
            quiz_rmse=shown(anchor.quiz_rmse),
            test_rmse=shown(anchor.test_rmse) if competition.is_final else None,
            improvement=_improvement(competition, anchor.quiz_rmse, anchor.test_rmse),
            at=anchor.scored_at,
            is_house=anchor.name == competition.house_model,
            is_organizers=bool(anchor.file_key),
        )
        for anchor in competition.anchors.filter(status=Anchor.Status.SCORED).defer("report", "sketch")
        if anchor.quiz_rmse is not None and anchor.test_rmse is not None and anchor.scored_at
    ]


def _line_rows(competition: Competition) -> list[Row]:
    if (on_quiz := prize_line(competition.house_quiz_rmse, competition.target)) is None:
        return []
    line = Row(
        kind="line",
        id=0,
        name="Prize line",
        quiz_rmse=on_quiz,
        test_rmse=prize_line(competition.house_test_rmse, competition.target)
        if competition.is_final
        else None,
        improvement=competition.target,
        at=datetime.max.replace(tzinfo=UTC),  # a team that only equals it has crossed it
    )
    return [line]


def _team_row(competition: Competition, standing: Standing, rank: int) -> Row:
    return Row(
        kind="team",
        id=standing.team_id,
        name=standing.team.name,
        rank=rank,
        quiz_rmse=standing.quiz_rmse,
        test_rmse=standing.test_rmse if competition.is_final else None,
        improvement=_improvement(competition, standing.quiz_rmse, standing.test_rmse),
        entries=standing.entries,
        at=standing.test_at if competition.is_final else standing.quiz_at,
        is_example=standing.team.is_example,
    )


def _improvement(competition: Competition, quiz_rmse: float, test_rmse: float) -> float | None:
    if competition.is_final:
        rmse, house = test_rmse, competition.house_test_rmse
    else:
        rmse, house = quiz_rmse, competition.house_quiz_rmse
    # From rounded scores, or the percentage would give away further decimals.
    return round(100 * (1 - shown(rmse) / house), 2) if house else None
