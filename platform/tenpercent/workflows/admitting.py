"""An organizer's side of who gets in: the link, the roster, and requests."""

from functools import reduce
from operator import or_

from django.conf import settings
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Admission, Competition, Seat, new_key
from tenpercent.competitions.reuse import require_outsider
from tenpercent.mail.sending import post
from tenpercent.refusals import Refusal
from tenpercent.workflows.announcing import letter_about, tell
from tenpercent.workflows.removing import remove_member, restore_member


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


def remove_from_roster(competition: Competition, organizer: Account, seat_id: int, holder: str) -> None:
    """Delete a row. The account that took it, which `holder` has to name, loses its access."""
    with locked(competition.pk) as competition:
        seat = _vacate(competition, organizer, seat_id, holder)
        record(competition.scope, organizer, f"removed {seat} from the roster")
        seat.delete()


def renew_personal_link(competition: Competition, organizer: Account, seat_id: int, holder: str) -> Seat:
    """Give a row a new link. The account that took it, which `holder` has to name, loses its access."""
    with locked(competition.pk) as competition:
        seat = _vacate(competition, organizer, seat_id, holder)
        record(competition.scope, organizer, f"replaced the personal link of {seat}")
        seat.key, seat.account = new_key(), None
        seat.save()
        return seat


def _vacate(competition: Competition, organizer: Account, seat_id: int, holder: str) -> Seat:
    seat = get_object_or_404(competition.seats, pk=seat_id)
    if seat.account:
        if seat.account.username != holder:
            raise Refusal(
                f"{seat.account} has taken that row since the page was loaded, so nothing was changed."
            )
        remove_member(competition, organizer, seat.account)
    return seat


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


def people_of(competition: Competition) -> QuerySet[Account]:
    """The accounts that have joined, been let in, asked to enter, or been turned away."""
    records = (competition.memberships, competition.admissions, competition.removals, competition.seats)
    return Account.objects.filter(reduce(or_, (Q(pk__in=each.values("account")) for each in records)))


def grant_entry(competition: Competition, organizer: Account, account_id: int) -> None:
    """Approve a request, or undo a denial or a removal, which puts the account back in its team."""
    with locked(competition.pk) as competition:
        account = get_object_or_404(people_of(competition), pk=account_id)
        require_outsider(competition, account)
        is_change = _decide(competition, account, Admission.State.GRANTED)
        if restore_member(competition, account) or is_change:
            record(competition.scope, organizer, f"granted {account} entry")
            tell(competition, Account.objects.filter(pk=account.pk), "Your entry", "You may take part.")


def deny_entry(competition: Competition, organizer: Account, account_id: int) -> None:
    """Turn down a request, or end an account's access. It stays out until it is granted entry again."""
    with locked(competition.pk) as competition:
        account = get_object_or_404(people_of(competition), pk=account_id)
        was_member = remove_member(competition, organizer, account)
        if _decide(competition, account, Admission.State.DENIED):
            record(competition.scope, organizer, f"denied {account} entry")
            if not was_member:
                tell(competition, Account.objects.filter(pk=account.pk), "Your entry", "It was denied.")


def _decide(competition: Competition, account: Account, state: Admission.State) -> bool:
    """Returns whether that is a change."""
    is_new = not competition.admissions.filter(account=account, state=state).exists()
    competition.admissions.update_or_create(account=account, defaults={"state": state})
    return is_new
