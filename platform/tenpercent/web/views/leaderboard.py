from django.http import HttpRequest, HttpResponse

from tenpercent.anchors.models import Anchor
from tenpercent.standings.board import board_page, winner
from tenpercent.web.pages import in_competition, page_number, show
from tenpercent.workflows.access import Visit


@in_competition
def leaderboard(request: HttpRequest, here: Visit) -> HttpResponse:
    competition = here.competition
    absent = list(competition.anchors.exclude(status=Anchor.Status.SCORED).order_by("pk"))
    return show(
        request,
        here,
        "competition/leaderboard.html",
        page=board_page(competition, page_number(request)),
        winner=winner(competition),
        training=[anchor for anchor in absent if anchor.status == Anchor.Status.WAITING],
        left_out=[anchor for anchor in absent if anchor.status != Anchor.Status.WAITING],
    )
