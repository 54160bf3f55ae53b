"""What the views share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from tenpercent.accounts.models import Account
from tenpercent.workflows.access import Visit, visit

View = Callable[..., HttpResponseBase]


def account_of(request: HttpRequest) -> Account | None:
    return request.user if isinstance(request.user, Account) else None


def with_account(view: Callable[Concatenate[HttpRequest, Account, ...], HttpResponseBase]) -> View:
    """For a page that needs a login. The view is given the account."""

    @login_required
    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        assert isinstance(request.user, Account)
        return view(request, request.user, **arguments)

    return wrapped


def in_competition(view: Callable[Concatenate[HttpRequest, Visit, ...], HttpResponseBase]) -> View:
    """For a page under /c/SLUG/. The view is given the visit in place of the slug."""

    @wraps(view)
    def wrapped(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        return view(request, visit(account_of(request), slug), **arguments)

    return wrapped


def show(request: HttpRequest, here: Visit, template: str, /, **context: object) -> HttpResponse:
    return render(request, template, {"here": here, "competition": here.competition, **context})


def page_number(request: HttpRequest) -> int:
    number = request.GET.get("page", "")
    return max(1, int(number)) if number.isdecimal() and len(number) < 9 else 1
