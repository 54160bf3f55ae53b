"""The items, as a reference model sees them. It is made of the published data, so it needs the same right."""

from contextlib import suppress

from django.http import Http404, HttpRequest, HttpResponse

from tenpercent.explore.library import Library, library_of
from tenpercent.web.charts.data import item_map
from tenpercent.web.pages import in_competition, search_text, show
from tenpercent.workflows.access import Visit

RATED = "rate:"


def _library(here: Visit) -> Library | None:
    here.require_right_to_download()
    return library_of(here.competition)


@in_competition
def explore(request: HttpRequest, here: Visit) -> HttpResponse:
    if (library := _library(here)) is None:
        return show(request, here, "explore/waiting.html")
    if "item" in request.GET:
        if (item := library.items.get(request.GET["item"])) is None:
            raise Http404
        return show(request, here, "explore/item.html", item=item, similar=library.similar(item, 5))
    search = search_text(request)
    chart = None if search else item_map(here.competition.slug, library.landmarks(80))
    return show(
        request, here, "explore/index.html", items=library.search(search, 20), search=search, chart=chart
    )


@in_competition
def recommend(request: HttpRequest, here: Visit) -> HttpResponse:
    if (library := _library(here)) is None:
        return show(request, here, "explore/waiting.html")
    low, high = here.competition.split.scale_low, here.competition.split.scale_high
    ratings = {}
    for name, text in request.GET.dict().items():
        with suppress(ValueError):
            if (
                name.startswith(RATED)
                and name.removeprefix(RATED) in library.items
                and low <= float(text) <= high
            ):
                ratings[name.removeprefix(RATED)] = float(text)
    offered = dict.fromkeys(
        [*map(library.items.__getitem__, ratings), *library.search(search_text(request), 12)]
    )
    return show(
        request,
        here,
        "explore/recommend.html",
        offered=[(item, ratings.get(item.id)) for item in offered],
        levels=[low + (high - low) * step / 4 for step in range(5)],
        recommended=library.recommend(ratings, 10) if ratings else [],
    )
