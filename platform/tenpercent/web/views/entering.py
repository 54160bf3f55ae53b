"""The rules, and the ways in."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from tenpercent.accounts.models import Account
from tenpercent.competitions.admission import NOT_ADMITTED, is_admitted
from tenpercent.competitions.models import Entry
from tenpercent.refusals import Forbidden
from tenpercent.web.forms.small import JoinForm
from tenpercent.web.pages import account_of, back, in_competition, posted, show
from tenpercent.workflows import joining
from tenpercent.workflows.access import Visit


def _signed_in(account: Account | None) -> Account:
    if account is None:
        raise Forbidden("Sign in first.")
    return account


@in_competition
def rules(request: HttpRequest, here: Visit) -> HttpResponse:
    competition = here.competition
    form = JoinForm(posted(request), initial={"version": competition.rules_version})
    if here.team:
        del form.fields["team_name"]
    if form.is_valid():
        account, answers = _signed_in(here.account), form.cleaned_data
        team = joining.join(competition, account, answers.get("team_name", ""), answers["version"])
        if here.team:
            return back(request, here, "submissions", "You have accepted the new rules.")
        return back(request, here, "data", f"You are in. Your team is called {team.name}.")
    return show(
        request,
        here,
        "competition/rules.html",
        form=form,
        is_admitted=here.is_preview or (here.account and is_admitted(competition, here.account)),
        why_not=NOT_ADMITTED.get(Entry(competition.entry)),
        admission=competition.admissions.filter(account=here.account).first(),
    )


@in_competition
def earlier_rules(request: HttpRequest, here: Visit, version: int) -> HttpResponse:
    found = get_object_or_404(here.competition.earlier_rules, version=version)
    return show(request, here, "competition/page.html", title=f"Rules, version {version}", body=found.text)


@require_POST
@in_competition
def ask(request: HttpRequest, here: Visit) -> HttpResponse:
    joining.ask_to_enter(here.competition, _signed_in(here.account))
    return back(request, here, "rules")


def invitation(request: HttpRequest, key: str) -> HttpResponse:
    if (found := joining.find_invitation(key)) is None:
        raise Http404
    competition, seat = found
    if request.method != "POST":
        return render(request, "invitation.html", {"competition": competition, "seat": seat})
    joining.accept_invitation(competition, seat, _signed_in(account_of(request)))
    if competition.opens_at:
        return redirect("rules", competition.slug)
    messages.success(request, f"You are on the list. {competition} will appear here when it is announced.")
    return redirect("home")
