"""An organizer's side of who gets in: the link, the roster, and requests."""

from collections.abc import Sequence

from django.conf import settings
from django.shortcuts import get_object_or_404

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Admission, Competition, Seat, new_key
from tenpercent.mail.sending import post
from tenpercent.refusals import Refusal
from tenpercent.workflows.announcing import letter_about, tell


def invitation_path(key: str) -> str:
    return f"/invitation/{key}/"


def invitation_link(key: str) -> str:
    return f"{settings.PUBLIC_URL}{invitation_path(key)}"


def renew_link(competition: Competition, organizer: Account) -> None:
    """The old link stops working. Those who have used it stay."""
    with locked(competition.pk) as competition:
        competition.invitation_key = new_key()
        competition.save(update_fields=["invitation_key"])
        record(competition.scope, organizer, "replaced the invitation link")


def add_to_roster(competition: Competition, organizer: Account, seats: Sequence[Seat]) -> int:
    """Returns how many are new. A row whose id is known updates that seat, and keeps its link and account."""
    with locked(competition.pk) as competition:
        before = competition.seats.count()
        for seat in seats:
            seat.competition = competition
        Seat.objects.bulk_create(
            seats,
            update_conflicts=True,
            unique_fields=["competition", "roster_id"],
            update_fields=["name", "email"],
        )
        added = competition.seats.count() - before
        record(competition.scope, organizer, f"loaded a roster of {len(seats)}, of whom {added} are new")
        return added


def remove_from_roster(competition: Competition, organizer: Account, seat_id: int) -> None:
    with locked(competition.pk) as competition:
        seat = get_object_or_404(competition.seats, pk=seat_id)
        record(competition.scope, organizer, f"removed {seat} from the roster")
        seat.delete()


def mail_roster_links(competition: Competition, organizer: Account) -> int:
    if not settings.MAIL_IS_SET_UP:
        raise Refusal("This site sends no mail. Download the links, and hand them out yourself.")
    with locked(competition.pk) as competition:
        text = "You are invited to this competition. The link is yours alone, and admits one account."
        letters = [
            letter_about(competition, seat.email, "Your invitation", text, invitation_path(seat.key))
            for seat in competition.seats.filter(account=None).exclude(email="")
        ]
        post(letters, competition.scope)
        record(competition.scope, organizer, f"mailed {len(letters)} invitations")
        return len(letters)


def decide_request(competition: Competition, organizer: Account, admission_id: int, approve: bool) -> None:
    with locked(competition.pk) as competition:
        admission = get_object_or_404(competition.admissions, pk=admission_id)
        admission.state = Admission.State.GRANTED if approve else Admission.State.DENIED
        admission.save()
        record(competition.scope, organizer, f"{admission.state} {admission.account}'s request to enter")
        asker = Account.objects.filter(pk=admission.account_id)
        tell(competition, asker, "Your request to enter", f"Your request was {admission.state}.")
