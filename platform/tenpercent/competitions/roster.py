"""What adding a list of people would do to a roster."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tenpercent.competitions.models import Seat
from tenpercent_scoring.reading.roster import Person

MAX_ROSTER_ROWS = 20_000
MAX_ROSTER_BYTES = 10_000_000


@dataclass(frozen=True)
class Change:
    """A row of the roster, and what the file makes of it."""

    seat: Seat
    person: Person


@dataclass
class RosterPlan:
    new: list[Person] = field(default_factory=list)
    unchanged: int = 0
    changes: list[Change] = field(default_factory=list)
    """Rows with the same id or address, which the file corrects."""
    clashes: list[Change] = field(default_factory=list)
    """Rows whose id or address the file gives to somebody else. They are never overwritten."""


def plan_roster(seats: Iterable[Seat], people: Iterable[Person]) -> RosterPlan:
    by_id = {seat.roster_id: seat for seat in seats}
    by_email = {seat.email: seat for seat in by_id.values() if seat.email}
    plan, matched = RosterPlan(), set()
    for person in people:
        seat = by_id.get(person.id) or by_email.get(person.email)
        if seat is None:
            plan.new.append(person)
            continue
        merged = _filled_in(person, seat)
        if seat.pk in matched or by_email.get(person.email, seat) != seat or _is_somebody_else(person, seat):
            plan.clashes.append(Change(seat, person))
            continue
        matched.add(seat.pk)
        if merged == Person(seat.roster_id, seat.name, seat.email):
            plan.unchanged += 1
        else:
            plan.changes.append(Change(seat, merged))
    return plan


def _filled_in(person: Person, seat: Seat) -> Person:
    """What a file leaves out is not erased. An address that stands in for an id replaces no id."""
    person = replace(person, name=person.name or seat.name, email=person.email or seat.email)
    return replace(person, id=seat.roster_id) if person.id == person.email else person


def _is_somebody_else(person: Person, seat: Seat) -> bool:
    """Whether both name and address differ. Where only one is known, that may be a correction."""
    pairs = ((person.name, seat.name), (person.email, seat.email))
    return all(new and old and new.casefold() != old.casefold() for new, old in pairs)
