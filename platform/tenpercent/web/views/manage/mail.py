"""What became of a competition's letters."""

from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse

from tenpercent.accounts.models import Account
from tenpercent.mail.models import Letter
from tenpercent.web.pages import back, for_organizers, paginate, show
from tenpercent.workflows import announcing
from tenpercent.workflows.access import Visit


@for_organizers
def index(request: HttpRequest, here: Visit, organizer: Account) -> HttpResponse:
    if "resend" in request.POST:
        count = announcing.resend(here.competition, organizer)
        return back(request, here, "manage_mail", f"Letters on their way again: {count}.")
    letters = Letter.objects.filter(scope=here.competition.scope).defer("body")
    page = paginate(request, letters.order_by(Case(When(reason="", then=1), default=0), "-pk"))
    has_failed = letters.filter(state=Letter.State.FAILED).exists()
    return show(request, here, "manage/mail.html", page=page, has_failed=has_failed)
