"""Guessing which of a roster's columns hold the id, the name and the address."""

import re
from dataclasses import dataclass

from tenpercent_scoring.reading.roster.addresses import ADDRESS
from tenpercent_scoring.reading.roster.labels import Label, meaning_of
from tenpercent_scoring.reading.roster.table import RosterTable

_ID_LABELS = (Label.PERSONAL_ID, Label.ID, Label.LOGIN)
"""Best first."""
_CODE = re.compile(r"(?=.*\d)(?!\d{1,4}[-/]\d\d?[-/]\d{1,4}$)[\w/-]+")
"""One word with a digit in it, unless it is a date."""
_SMALL_NUMBER = re.compile(r"(\d\d?|[1-9]\d\d)[.)]?")
_ROW_NUMBER = re.compile(r"(\d{1,6})[.)]?")
_CANVAS_TEST_LOGIN = re.compile(r"[0-9a-f]{32,40}")


@dataclass(frozen=True)
class RosterColumns:
    id: int | None
    """None if the address is the id."""
    names: tuple[int, ...]
    email: int | None


@dataclass(frozen=True)
class _Column:
    number: int
    meaning: Label | None
    cells: list[str]


def guess_columns(table: RosterTable) -> RosterColumns:
    """The likeliest columns. Never raises: `people_in` says so if they are of no use."""
    meanings = list(map(meaning_of, table.labels))

    def columns_of(rows: list[list[str]]) -> list[_Column]:
        return [_Column(n, meaning, [row[n] for row in rows]) for n, meaning in enumerate(meanings)]

    rows = [row for row in table.rows if not is_test_student(row)]
    columns = columns_of(rows)
    email = _email_column(columns)
    # Rows such as "Points Possible" would make every id look partly empty.
    telling = [each.number for each in columns if each.meaning in _ID_LABELS and not _numbers_rows(each)]
    telling += [] if email is None else [email]
    rows = [row for row in rows if any(row[n] for n in telling)] or rows
    others = [each for each in columns_of(rows) if each.number != email and not _holds_addresses(each)]

    who = [row[email].lower() if email is not None and row[email] else str(row) for row in rows]
    usable = [each for each in others if _tells_apart(each, who) and not _numbers_rows(each)]
    ids = [each for meaning in _ID_LABELS for each in usable if each.meaning is meaning]
    if not {*_ID_LABELS, Label.NAME} & set(meanings):
        ids = [each for each in usable if all(map(_looks_like_id, each.cells))]
    id_column = next((each.number for each in ids), None)
    names = _name_columns([each for each in others if each.number != id_column])
    if id_column is None and email is None:
        id_column = next((each.number for each in usable), None)
    return RosterColumns(id_column, names, email)


def is_test_student(row: list[str]) -> bool:
    """Canvas adds one for its Student View, with a hash as its login."""
    return not {"Student, Test", "Test Student"}.isdisjoint(row) and any(
        map(_CANVAS_TEST_LOGIN.fullmatch, row)
    )


def is_code(cell: str) -> bool:
    return bool(_CODE.fullmatch(cell))


def _looks_like_id(cell: str) -> bool:
    """A small number is more often a group or a mark."""
    return is_code(cell) and not _SMALL_NUMBER.fullmatch(cell)


def _holds_addresses(column: _Column) -> bool:
    return 2 * sum("@" in cell for cell in column.cells) > len(column.cells)


def _email_column(columns: list[_Column]) -> int | None:
    def merit(column: _Column) -> tuple[bool, int]:
        return column.meaning is Label.EMAIL, len(set(filter(ADDRESS.search, column.cells)))

    candidates = [each for each in columns if any("@" in cell for cell in each.cells) and any(merit(each))]
    return max(candidates, key=merit).number if candidates else None


def _tells_apart(column: _Column, who: list[str]) -> bool:
    """Whether it is filled in, and only repeats where the same person is listed again."""
    return all(column.cells) and len(set(column.cells)) == len(set(zip(column.cells, who, strict=True)))


def _numbers_rows(column: _Column) -> bool:
    """Whether it runs from 1, even sorted or with gaps, or goes on from where another list stopped."""
    numbers = [int(found[1]) for cell in column.cells if (found := _ROW_NUMBER.fullmatch(cell))]
    if column.meaning is Label.PERSONAL_ID or 2 * len(numbers) <= sum(map(bool, column.cells)):
        return False
    if min(numbers) <= 1 and max(numbers) <= 2 * len(numbers):
        return True
    small = sum(bool(_SMALL_NUMBER.fullmatch(cell)) for cell in column.cells)
    return small == len(numbers)


def _name_columns(columns: list[_Column]) -> tuple[int, ...]:
    if labelled := [each for each in columns if each.meaning is Label.NAME]:
        return tuple(each.number for each in labelled if not any(_is_part(each, other) for other in labelled))
    wordy = [each for each in columns if each.meaning is None and _holds_names(each)]
    if not wordy:
        return ()
    first, *rest = wordy
    is_whole_name = 2 * sum(" " in cell for cell in first.cells) > len(first.cells)
    goes_on = not is_whole_name and rest and rest[0].number == first.number + 1
    return (first.number, first.number + 1) if goes_on else (first.number,)


def _is_part(column: _Column, whole: _Column) -> bool:
    """As a first name is of a full name."""
    pairs = zip(column.cells, whole.cells, strict=True)
    return column.cells != whole.cells and all(_words(part) <= _words(cell) for part, cell in pairs)


def _words(cell: str) -> set[str]:
    return set(re.findall(r"\w+", cell))


def _holds_names(column: _Column) -> bool:
    words = [cell for cell in column.cells if cell[:1].isalpha() and not is_code(cell)]
    varies = len(set(words)) > 1 or len(column.cells) == 1
    return varies and 2 * len(words) > len(column.cells)
