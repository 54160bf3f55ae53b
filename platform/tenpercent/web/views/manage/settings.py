"""Settings, the split and the prize."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse

from tenpercent.accounts.models import Account
from tenpercent.competitions.calendar import local_time
from tenpercent.competitions.models import Competition
from tenpercent.competitions.probing import blind_probing
from tenpercent.jobs.queueing import jobs_of
from tenpercent.standings.prize import best_gain_on_the_probe, proposed_target
from tenpercent.web.forms.setup import GeneralForm, PrizeForm, SettingsForm, SplitForm
from tenpercent.web.pages import (
    back,
    for_organizers,
    posted,
    refusals_on,
    show,
)
from tenpercent.workflows import preparing
from tenpercent.workflows.access import Visit
from tenpercent.workflows.configuring import configure
from tenpercent_scoring.splitting.split_rule import SplitRule


def saved(form: SettingsForm, here: Visit, organizer: Account) -> bool:
    if form.is_valid():
        with refusals_on(form):
            configure(here.competition, organizer, form.cleaned_data)
    return form.is_valid()


def _calendar_news(before: Competition) -> str:
    after = Competition.objects.get(pk=before.pk)
    if after.time_zone == before.time_zone or not (after.opens_at or after.teams_freeze_at):
        return ""
    deadline = f" The deadline is {local_time(after, after.closes_at)}." if after.closes_at else ""
    return f"The calendar keeps its clock times, now in {after.time_zone}.{deadline}"


@for_organizers
def general(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    form = GeneralForm(posted(request), here.competition)
    if saved(form, here, organizer):
        return back(request, here, "manage_settings", f"Saved. {_calendar_news(here.competition)}".strip())
    probing = blind_probing(here.competition) if here.competition.prepared_split else None
    return show(request, here, "manage/settings.html", form=form, probing=probing)


@for_organizers
def prize(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    form = PrizeForm(posted(request), here.competition)
    if saved(form, here, organizer):
        return back(request, here, "manage_prize", "Saved.")
    best = best_gain_on_the_probe(here.competition)
    return show(
        request, here, "manage/prize.html", form=form, best=best, proposal=best and proposed_target(best[1])
    )


@for_organizers
def split(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    rule = SplitRule(**here.competition.split_rule)
    form = SplitForm(posted(request), rule)
    if form.is_valid():
        with refusals_on(form):
            preparing.change_split(here.competition, organizer, asdict(form.rule()))
            return back(request, here, "manage_split")
    job = jobs_of(preparing.SPLIT, here.competition.pk).last()
    return show(request, here, "manage/split.html", form=form, job=job)
