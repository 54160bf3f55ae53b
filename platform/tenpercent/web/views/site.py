from django.db import connection
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tenpercent.web.pages import account_of
from tenpercent.workflows.access import visible_competitions


def home(request: HttpRequest) -> HttpResponse:
    competitions = visible_competitions(account_of(request)).annotate(team_count=Count("teams"))
    return render(request, "home.html", {"competitions": competitions.order_by("-pk")})


def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")
