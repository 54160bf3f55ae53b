"""Reading a list of people, as a school or a conference exports it."""

import re
from dataclasses import dataclass

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.cells import without_float_endings
from tenpercent_scoring.reading.containers import Source
from tenpercent_scoring.reading.kinds import USERS
from tenpercent_scoring.reading.opening import open_table
from tenpercent_scoring.wording import printable

_ADDRESS = re.compile(r"[^@\s<>,;]+@[^@\s<>,;]+\.[^@\s<>,;]+")
_ID = re.compile(r"(\b|_)(id|no|nr|number|login)\b|(student|user|net)(id|name|number)|matri", re.IGNORECASE)
_NAME = re.compile(r"(?<!user)name|^(student|first|last)$", re.IGNORECASE)
_EMAIL = re.compile(r"e?-?mail", re.IGNORECASE)
_LONGEST = 254


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    email: str


def read_roster(source: Source, *, name: str | None = None, most: int) -> list[Person]:
    """A person's id is the column named as one; failing that, the address, or the first column."""
    with open_table(source, name, USERS) as table:
        rows = [table.header] if table.header else []
        rows += map(
            list,
            zip(
                *(without_float_endings(column).to_pylist() for column in table.first_rows(most + 2)),
                strict=True,
            ),
        )
        name = table.name
    # With no column of numbers, the table reader cannot tell a header from a person.
    header, rows = _split_off_header(rows)
    if not 0 < len(rows) <= most:
        raise InputError(f"{name} has to list from 1 to {most:,} people.")

    def named(pattern: re.Pattern[str]) -> list[int]:
        return [n for n, label in enumerate(header) if pattern.search(label)]

    columns = range(len(rows[0]))
    addresses = [n for n in columns if any(_ADDRESS.fullmatch(row[n]) for row in rows)]
    email = next(iter([n for n in named(_EMAIL) if n in addresses] or addresses), None)
    with_digits = [n for n in columns if n != email and all(re.search(r"\d", row[n]) for row in rows)]
    ids = named(_ID) if header else with_digits
    distinct = [n for n in ids if len({row[n] for row in rows} - {""}) == len({tuple(row) for row in rows})]
    key = next(iter(distinct or ids), email or 0)
    names = named(_NAME) if header else [n for n in columns if n not in (key, email)][:2]

    people: dict[str, Person] = {}
    for row in rows:
        address = "" if email is None else row[email].lower()
        person = Person(
            address if key == email else row[key],
            " ".join(word for n in names for word in row[n].split()),
            address,
        )
        if fault := _fault(person, people):
            raise InputError(f"{name}: the row '{printable(', '.join(row))}' {fault}.")
        people[person.id] = person
    return list(people.values())


def _split_off_header(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    for n, row in enumerate(rows[:5]):
        if any(_ADDRESS.fullmatch(cell) or cell.isdigit() for cell in row):
            break
        if any(pattern.search(cell) for cell in row for pattern in (_ID, _NAME, _EMAIL)):
            return row, rows[n + 1 :]
    return [], rows


def _fault(person: Person, earlier: dict[str, Person]) -> str | None:
    if not person.id:
        return "has no id"
    if person.email and not _ADDRESS.fullmatch(person.email):
        return "has no valid e-mail address"
    if max(map(len, vars(person).values())) > _LONGEST:
        return f"has a cell of more than {_LONGEST} characters"
    if earlier.get(person.id, person) != person:
        return "has the id of an earlier, different row"
    return None
