"""A competition's description, data and rules."""

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect

from tenpercent.datasets.splitting import BUNDLE
from tenpercent.refusals import Forbidden
from tenpercent.standings.board import board_page, winner
from tenpercent.transfers import download
from tenpercent.web.pages import in_competition, show
from tenpercent.workflows import joining
from tenpercent.workflows.access import Visit, published_file

PURPOSES = {
    "train.csv": "The ratings to learn from.",
    "probe.csv": "Held out like the hidden ratings, but with the answers: validate on these.",
    "qualifying.csv": "The pairs to predict. Half are the quiz and half the test; which is which is secret.",
    "sample_submission.csv": "A valid submission, which predicts the mean for every pair.",
    "items.csv": "The catalogue.",
    "users.csv": "Features of the users.",
    "implicit.csv": "Pairs that were seen but not rated.",
    "manifest.json": "The scale, row counts and checksums.",
}


class JoinForm(forms.Form):
    team_name = forms.CharField(
        max_length=60, required=False, help_text="Leave it empty to use your username."
    )
    accept = forms.BooleanField(label="I accept the rules")


@in_competition
def overview(request: HttpRequest, here: Visit) -> HttpResponse:
    leaders = [row for row in board_page(here.competition, size=5).rows if row.kind == "team"]
    return show(request, here, "competition/overview.html", leaders=leaders, winner=winner(here.competition))


@in_competition
def data(request: HttpRequest, here: Visit) -> HttpResponse:
    published = {file.name: file for file in here.competition.split.files.filter(is_published=True)}
    listed = [(published[name], purpose) for name, purpose in PURPOSES.items() if name in published]
    return show(request, here, "competition/data.html", files=listed, bundle=published[BUNDLE])


@in_competition
def file(request: HttpRequest, here: Visit, name: str) -> FileResponse:
    found = published_file(here, name)
    return download(found.key, found.name)


@in_competition
def rules(request: HttpRequest, here: Visit) -> HttpResponse:
    form = JoinForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return show(request, here, "competition/rules.html", form=form)
    if here.account is None:
        raise Forbidden("Sign in first.")
    team = joining.join(here.competition, here.account, form.cleaned_data["team_name"])
    messages.success(request, f"You are in. Your team is called {team.name}.")
    return redirect("data", here.competition.slug)
