from typing import BinaryIO

from tenpercent.competitions.models import Seat
from tenpercent_scoring.reading.roster import read_roster

MOST_SEATS = 20_000
MOST_ROSTER_BYTES = 10_000_000


def seats_in(file: BinaryIO, name: str) -> list[Seat]:
    people = read_roster(file, name=name, most=MOST_SEATS)
    return [Seat(roster_id=each.id, name=each.name, email=each.email) for each in people]
