from allauth.account.forms import SignupForm
from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tenpercent.accounts.first_admin import key_is_valid
from tenpercent.accounts.models import Account
from tenpercent.accounts.tokens import issue_token
from tenpercent.web.pages import with_account
from tenpercent.workflows.creating import appoint_first_admin


class TokenForm(forms.Form):
    name = forms.CharField(max_length=60, label="Name of a new token", initial="My laptop")


@never_cache
@with_account
def overview(request: HttpRequest, account: Account) -> HttpResponse:
    form = TokenForm(request.POST or None)
    secret = issue_token(account, form.cleaned_data["name"]) if form.is_valid() else None
    context = {"form": form, "secret": secret, "tokens": account.tokens.order_by("pk")}
    return render(request, "profile/overview.html", context)


@require_POST
@with_account
def revoke_token(request: HttpRequest, account: Account, token_id: int) -> HttpResponse:
    get_object_or_404(account.tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("profile")


def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not key_is_valid(key):
        raise Http404
    form = SignupForm(request.POST or None)
    if not form.is_valid():
        return render(request, "profile/setup.html", {"form": form})
    with transaction.atomic():
        account = form.save(request)
        appoint_first_admin(account)
    login(request, account)
    messages.success(request, "You are this site's admin.")
    return redirect("home")
