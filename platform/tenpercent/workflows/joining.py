"""Getting into a competition."""

from django.db.models import Q

from tenpercent.accounts.models import Account
from tenpercent.competitions import admission
from tenpercent.competitions.calendar import require_open, require_unfinished
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Admission, Competition, Entry, Seat
from tenpercent.competitions.reuse import require_outsider
from tenpercent.refusals import Forbidden, Refusal
from tenpercent.teams.founding import found_team
from tenpercent.teams.models import Team
from tenpercent.workflows.announcing import tell
from tenpercent.workflows.removing import restore_member


def join(
    competition: Competition, account: Account, team_name: str = "", version_read: int | None = None
) -> Team:
    """Accept the rules, and get a team of one if the account has none."""
    with locked(competition.pk) as competition:
        membership = competition.memberships.filter(account=account).first()
        if membership is None:
            if not competition.allows_late:
                require_open(competition)
            _require_welcome(competition, account)
            if not admission.is_admitted(competition, account):
                raise Forbidden(admission.NOT_ADMITTED[Entry(competition.entry)])
            admission.claim_addresses(competition, account)
            seats = admission.seats_for(account).filter(competition=competition)
            if not seats.filter(account=account).exists() and (seat := seats.first()):
                seats.filter(pk=seat.pk).update(account=account)
        if version_read not in (None, competition.rules_version):
            raise Refusal("The rules changed while you were reading them. Please read them again.")
        competition.acceptances.get_or_create(account=account, version=competition.rules_version)
        if membership:
            return membership.team
        return restore_member(competition, account) or found_team(competition, account, team_name)


def find_invitation(key: str) -> tuple[Competition, Seat | None] | None:
    if competition := Competition.objects.filter(invitation_key=key, entry=Entry.LINK).first():
        return competition, None
    seat = Seat.objects.filter(key=key, competition__entry=Entry.ROSTER).first()
    return (seat.competition, seat) if seat else None


def accept_invitation(competition: Competition, seat: Seat | None, account: Account) -> None:
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        _require_welcome(competition, account)
        if seat is None:
            competition.admissions.update_or_create(
                account=account, defaults={"state": Admission.State.GRANTED}
            )
        elif competition.seats.filter(account=account).exclude(pk=seat.pk).exists():
            raise Refusal("You already have a place on this competition's roster.")
        elif not competition.seats.filter(Q(account=None) | Q(account=account), key=seat.key).update(
            account=account
        ):
            raise Refusal("Another account has used this personal link. Ask an organizer for a new one.")


def ask_to_enter(competition: Competition, account: Account) -> None:
    with locked(competition.pk) as competition:
        require_unfinished(competition)
        _require_welcome(competition, account)
        if competition.entry != Entry.APPROVAL:
            raise Refusal("This competition does not take requests to enter.")
        _, is_new = competition.admissions.get_or_create(
            account=account, defaults={"state": Admission.State.ASKED}
        )
        if is_new:
            tell(competition, competition.organizers.all(), "A request to enter", f"{account} asks to enter.")


def _require_welcome(competition: Competition, account: Account) -> None:
    require_outsider(competition, account)
    admission.require_not_barred(competition, account)
