"""Choosing and rerunning anchors."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.anchors.recipes import recipes_of
from tenpercent.uploads import require_at_most
from tenpercent.web.forms.setup import AnchorFileForm, ModelsForm
from tenpercent.web.pages import (
    back,
    check_csrf,
    cleaned,
    for_organizers,
    posted,
    show,
)
from tenpercent.workflows import anchoring
from tenpercent.workflows.access import Visit
from tenpercent_scoring.limits import max_prediction_bytes


@for_organizers
def index(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    recipes = recipes_of(here.competition)
    form = ModelsForm(posted(request), here.competition)
    if form.is_valid():
        anchoring.choose_models(here.competition, organizer, form.cleaned_data["models"])
        return back(request, here, "manage_anchors", "Saved.")
    return show(
        request,
        here,
        "manage/anchors.html",
        form=form,
        file_form=AnchorFileForm(here.competition),
        recipes=recipes,
        is_busy=any(recipe.anchor.status == "waiting" for recipe in recipes),
    )


@csrf_exempt
@require_POST
@for_organizers
def upload(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    require_at_most(request, max_prediction_bytes(here.competition.split.qualifying_rows))
    check_csrf(request)
    anchor = cleaned(AnchorFileForm(here.competition, request.POST, request.FILES))
    anchoring.add_from_file(here.competition, organizer, anchor["name"], anchor["file"])
    return back(request, here, "manage_anchors")


@require_POST
@for_organizers
def change(request: HttpRequest, here: Visit, organizer: Account, anchor_id: int) -> HttpResponse:
    (anchoring.remove if "remove" in request.POST else anchoring.rerun)(
        here.competition, organizer, anchor_id
    )
    return back(request, here, "manage_anchors")
