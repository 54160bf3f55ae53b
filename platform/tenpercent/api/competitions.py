from datetime import datetime
from typing import Literal

from django.http import FileResponse
from ninja import Field, Query, Router, Schema

from tenpercent.api.auth import TOKEN_OPTIONAL, TokenRequest, caller
from tenpercent.competitions.models import Phase
from tenpercent.standings.board import PAGE_SIZE, board_page
from tenpercent.transfers import download
from tenpercent.workflows import closing
from tenpercent.workflows.access import published_file, visit

router = Router()


class Paging(Schema):
    page: int = Field(1, ge=1)
    page_size: int = Field(PAGE_SIZE, ge=1, le=500)


class BoardRow(Schema):
    name: str
    kind: Literal["team", "anchor"]
    rank: int | None
    quiz_rmse: float
    test_rmse: float | None = None
    improvement: float | None
    entries: int | None
    at: datetime


class Board(Schema):
    items: list[BoardRow]
    phase: Phase
    teams: int
    page: int
    pages: int


class Calendar(Schema):
    phase: Phase
    closes_at: datetime | None


@router.get("/competitions/{slug:slug}/files/{name}", url_name="file")
def get_file(request: TokenRequest, slug: str, name: str) -> FileResponse:
    """A published file, for those who have joined."""
    file = published_file(visit(request.auth, slug), name)
    return download(file.key, file.name)


@router.get(
    "/competitions/{slug:slug}/leaderboard", auth=TOKEN_OPTIONAL, response=Board, exclude_defaults=True
)
def get_leaderboard(request: TokenRequest, slug: str, paging: Query[Paging]) -> dict[str, object]:
    """A page of teams, with the anchors that sort among them. `test_rmse` appears once final."""
    competition = visit(caller(request), slug).competition
    page = board_page(competition, paging.page, paging.page_size)
    return {
        "items": [BoardRow.model_construct(**vars(row)) for row in page.rows if row.kind != "line"],
        "phase": competition.phase,
        "teams": page.teams,
        "page": page.number,
        "pages": page.pages,
    }


@router.post("/competitions/{slug:slug}/close", response=Calendar)
def close(request: TokenRequest, slug: str) -> object:
    """Close now, and publish the results as soon as the last upload is scored."""
    here = visit(request.auth, slug)
    organizer = here.as_organizer()
    closing.close(here.competition, organizer)
    return closing.publish(here.competition, organizer)
