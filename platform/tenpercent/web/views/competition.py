"""The pages that describe a competition."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from tenpercent.anchors.recipes import recipes_of
from tenpercent.datasets.splitting import BUNDLE
from tenpercent.downloads import download
from tenpercent.standings.board import board_page, winner
from tenpercent.standings.prize import prize_line
from tenpercent.web.anchor_notes import NOTES
from tenpercent.web.charts.contest import learning_curve
from tenpercent.web.charts.data import portrait_charts
from tenpercent.web.pages import in_competition, show
from tenpercent.workflows.access import Visit, published_file, published_files

PURPOSES = {
    "train.csv": "The ratings to learn from.",
    "probe.csv": "Held out like the hidden ratings, but with the answers: validate on these.",
    "qualifying.csv": "The pairs to predict. Half are the quiz and half the test; which is which is secret.",
    "sample_submission.csv": "A valid submission, which predicts the mean for every pair.",
    "items.csv": "The catalogue.",
    "users.csv": "Features of the users.",
    "implicit.csv": "Pairs that were seen but not rated.",
    "solution.csv": "The answers, and which rows were quiz and test.",
    "TERMS.txt": "The terms on which you may use the data.",
    "manifest.json": "The scale, row counts and checksums.",
}


@in_competition
def overview(request: HttpRequest, here: Visit) -> HttpResponse:
    competition = here.competition
    return show(
        request,
        here,
        "competition/overview.html",
        leaders=[row for row in board_page(competition, size=5).rows if row.kind == "team"],
        winner=winner(competition),
        line=prize_line(competition.house_quiz_rmse, competition.target),
    )


@in_competition
def page(request: HttpRequest, here: Visit, page_id: int) -> HttpResponse:
    found = get_object_or_404(here.competition.pages, pk=page_id)
    return show(request, here, "competition/page.html", title=found.title, body=found.body)


@in_competition
def data(request: HttpRequest, here: Visit) -> HttpResponse:
    published = {file.name: file for file in published_files(here.competition)}
    listed = [(published[name], purpose) for name, purpose in PURPOSES.items() if name in published]
    charts = portrait_charts(published["train.csv"].portrait)
    return show(request, here, "competition/data.html", files=listed, bundle=published[BUNDLE], charts=charts)


@in_competition
def start(request: HttpRequest, here: Visit) -> HttpResponse:
    return show(request, here, "competition/start.html")


@in_competition
def file(request: HttpRequest, here: Visit, name: str) -> HttpResponseBase:
    found = published_file(here, name)
    return download(request, found.key, found.name, found.sha256)


@in_competition
def anchors(request: HttpRequest, here: Visit) -> HttpResponse:
    competition = here.competition
    may_see = here.is_organizer or competition.is_final or not competition.hides_recipes
    listed = [
        (
            recipe,
            NOTES.get(recipe.anchor.name),
            learning_curve(recipe.anchor.report.get("curve", []) * may_see),
        )
        for recipe in recipes_of(competition)
    ]
    return show(request, here, "competition/anchors.html", anchors=listed, may_see_recipes=may_see)
