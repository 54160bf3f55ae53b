"""Pages, rules and announcements, each with a preview."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Page
from tenpercent.web.forms.setup import AnnouncementForm, PageForm, TextForm
from tenpercent.web.pages import (
    back,
    for_organizers,
    posted,
    refusals_on,
    show,
)
from tenpercent.workflows import announcing, configuring
from tenpercent.workflows.access import Visit


@for_organizers
def index(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    return show(request, here, "manage/texts.html")


@for_organizers
def edit_text(request: HttpRequest, here: Visit, organizer: Account, field: str) -> HttpResponse:
    form = TextForm(posted(request), getattr(here.competition, field))
    if form.is_valid() and "preview" not in request.POST:
        with refusals_on(form):
            configuring.configure(here.competition, organizer, {field: form.cleaned_data["body"]})
            return back(request, here, "manage_texts", "Saved.")
    return show(request, here, "manage/edit_text.html", form=form, heading=field.capitalize())


@for_organizers
def edit_page(
    request: HttpRequest, here: Visit, organizer: Account, page_id: int | None = None
) -> HttpResponse:
    page = (
        Page(competition=here.competition)
        if page_id is None
        else get_object_or_404(here.competition.pages, pk=page_id)
    )
    if page.pk and "delete" in request.POST:
        configuring.delete_page(page, organizer)
        return back(request, here, "manage_texts", "The page is deleted.")
    form = PageForm(posted(request), page)
    if form.is_valid() and "preview" not in request.POST:
        configuring.save_page(page, organizer)
        return back(request, here, "manage_texts", "Saved.")
    return show(request, here, "manage/edit_text.html", form=form, heading="Page", may_delete=bool(page.pk))


@for_organizers
def announce(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    form = AnnouncementForm(posted(request))
    if form.is_valid() and "preview" not in request.POST:
        announcing.announce(here.competition, organizer, **form.cleaned_data)
        return back(request, here, "competition", "Announced.")
    context = {"heading": "Announcement", "verb": "Announce", "is_mailed": settings.MAIL_IS_SET_UP}
    return show(request, here, "manage/edit_text.html", form=form, **context)
