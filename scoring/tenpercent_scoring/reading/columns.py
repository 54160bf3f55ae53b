"""Deciding which column plays which role: as told, else by its name, else by its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.cells import as_numbers
from tenpercent_scoring.reading.formats.layout import counts_rows
from tenpercent_scoring.reading.headers import columns_named
from tenpercent_scoring.reading.kinds import Kind
from tenpercent_scoring.reading.options import NO_COLUMN
from tenpercent_scoring.reading.spelled_times import SpelledTimes
from tenpercent_scoring.reading.table import SAMPLE_LINES, Table
from tenpercent_scoring.wording import listed, printable

_INDEX_NAME = re.compile(r"|#|index|unnamed: 0.*|__index_level_\d+__", re.IGNORECASE)
_ASIN, _AMAZON_REVIEWER = r"^(B[0-9A-Z]{9}|[0-9]{9}[0-9X])$", r"^A[0-9A-Z]{8,}$"
_SMALLEST_TIMESTAMP = 1900_01_01
_NARROWEST_MATRIX = 10


@dataclass(frozen=True)
class Roles:
    columns: dict[str, int]
    notices: list[str]


def assign_roles(table: Table, kind: Kind, chosen: Mapping[str, str] | None = None) -> Roles:
    chosen = chosen or {}
    columns = {
        role: _chosen_column(table, role, choice) for role, choice in chosen.items() if choice != NO_COLUMN
    }
    if len(set(columns.values())) < len(columns):
        raise InputError(f"One column of {table.name} was chosen for two roles.")
    open_roles = [role for role in (*kind.required, *kind.optional) if role not in chosen]
    for role in open_roles:
        header = ["" if n in columns.values() else name for n, name in enumerate(table.header or [])]
        found = columns_named(role, header)
        if len(found) > 1 and (role in kind.required or role == "time"):
            names = listed([table.labels[n] for n in found])
            raise InputError(
                f"{table.name} has several columns that could be the {role}: {names}. {_advice(kind, role)}"
            )
        if found:
            columns[role] = found[0]

    wants_time = "time" in open_roles and "time" not in columns
    guessed = {}
    if len(columns) < table.width and (wants_time or not columns.keys() >= set(kind.required)):
        guessed = _guess(table, kind, columns, wants_time)
    columns |= guessed
    for role in kind.required:
        if role not in columns and "prediction" not in columns:  # predictions need no ids
            raise _no_column(table, kind, role)
    notices = _passed_over(table, kind, columns, wants_time)
    if guessed and table.width > 1:
        taken = ", ".join(f"{printable(table.labels[n])} as the {role}" for role, n in guessed.items())
        notices.insert(0, f"Took {taken}.")
    return Roles(columns, notices)


def _passed_over(table: Table, kind: Kind, columns: Mapping[str, int], wants_time: bool) -> list[str]:
    """Points out an ignored column that may be the one that was meant."""
    unused = [n for n in range(table.width) if n not in columns.values()]
    if unused and "prediction" in columns and table.header:
        taken = table.labels[columns["prediction"]]
        others = [table.labels[n] for n in unused if not _INDEX_NAME.fullmatch(table.header[n])]
        if others and columns_named("rating", [taken]):
            return [f"Took {printable(taken)} as the prediction, and ignored {listed(others)}."]
    elif unused and "rating" in columns and wants_time and "time" not in columns:
        sample = table.first_rows(SAMPLE_LINES)
        if dates := [table.labels[n] for n in unused if _is_time(sample[n], may_be_number=False)]:
            return [f"Read no times. If they are in {listed(dates)}, choose the column with --time-column."]
    return []


def _chosen_column(table: Table, role: str, choice: str) -> int:
    labels = [label.casefold() for label in table.labels]
    if (choice := choice.strip()).casefold() in labels:
        return labels.index(choice.casefold())
    if choice.isdecimal() and 1 <= int(choice) <= table.width:
        return int(choice) - 1
    raise InputError(f"{table.name} has no column {choice!r} for the {role}. It has: {listed(table.labels)}.")


def _guess(table: Table, kind: Kind, named: Mapping[str, int], wants_time: bool) -> dict[str, int]:
    sample = enumerate(table.first_rows(SAMPLE_LINES))
    free = {n: cells for n, cells in sample if n not in named.values() and any(cells.to_pylist())}
    missing = [role for role in kind.required if role not in named]
    ids_end = sum(role in missing for role in ("user", "item")) + min(free, default=0)
    times = [n for n, cells in free.items() if _is_time(cells, may_be_number=n >= ids_end)]
    free = {n: cells for n, cells in free.items() if n not in times}
    if _starts_with_index(table, kind, free, missing):
        del free[min(free)]

    if "prediction" in kind.required:
        guessed = _guess_for_predictions(table, kind, free, missing)
    elif table.header is None or len(free) == len(missing) or (len(missing) == len(kind.required) == 2):
        if "rating" in missing:
            _refuse_if_not_in_order(table, list(free.values()), missing)
        guessed = dict(zip(missing, free, strict=False))
    else:
        return {}
    if {"user", "item"} <= guessed.keys() and _is_amazon_item_first(
        free[guessed["user"]], free[guessed["item"]]
    ):
        guessed["user"], guessed["item"] = guessed["item"], guessed["user"]
    if wants_time and len(times) == 1 and "prediction" not in kind.required:
        guessed["time"] = times[0]
    return guessed


def _refuse_if_not_in_order(table: Table, free: list[pa.StringArray], missing: list[str]) -> None:
    """With columns to spare and no names, the first three need not be user, item and rating."""
    if len(missing) < 3 or len(free) <= 3:
        return
    numbers = [as_numbers(cells) for cells in free]
    advice = "Choose them with --user-column, --item-column and --rating-column."
    if len(free) >= _NARROWEST_MATRIX and all(_mostly(np.isfinite(column)) for column in numbers[1:]):
        raise InputError(
            f"{table.name} looks like a matrix, with a column for each item. Save it with one rating a row, "
            f"as user,item,rating. If it has those columns already: {advice}"
        )
    could_be_row_numbers = len(free[0].unique()) == len(free[0]) >= 20
    if could_be_row_numbers and _mostly(numbers[2] > 10) and (np.abs(numbers[3]) <= 10).all():
        raise InputError(f"{table.name} does not name its columns, and the first may be an index. {advice}")


def _guess_for_predictions(
    table: Table, kind: Kind, free: dict[int, pa.StringArray], missing: list[str]
) -> dict[str, int]:
    """Stricter than for ratings: a column that is left over could be the true prediction, or an id."""
    columns = list(free)
    if len(columns) == 5 and _mostly(pc.match_substring(free[columns[4]], "was_impossible")):
        columns = [columns[0], columns[1], columns[3]]  # Surprise's uid, iid, r_ui, est, details
    if len(columns) == len(missing):
        return dict(zip(missing, columns, strict=True))
    if not missing or (not columns and "prediction" not in missing):
        return {}
    if len(columns) == 1 and len(missing) == len(kind.required):
        return {"prediction": columns[0]}
    raise _no_column(table, kind, missing[-1])


def _starts_with_index(table: Table, kind: Kind, free: dict[int, pa.StringArray], missing: list[str]) -> bool:
    if 0 not in free or table.width == 1:
        return False
    if table.header is not None and _INDEX_NAME.fullmatch(table.header[0]) and len(free) > len(missing):
        return True
    beside_bare_predictions = "prediction" in kind.required and len(free) == len(missing) - 1 > 0
    return (len(free) > len(missing) > 2 or beside_bare_predictions) and counts_rows(free[0].to_pylist())


def _is_time(cells: pa.StringArray, may_be_number: bool) -> bool:
    return _mostly(SpelledTimes(cells).is_date) or (
        may_be_number and _mostly(as_numbers(cells) >= _SMALLEST_TIMESTAMP)
    )


def _is_amazon_item_first(first: pa.StringArray, second: pa.StringArray) -> bool:
    """Amazon's ratings-only files have no header, and the 2018 edition puts the item before the user."""
    return _mostly(pc.match_substring_regex(first, _ASIN)) and _mostly(
        pc.match_substring_regex(second, _AMAZON_REVIEWER)
    )


def _mostly(flags: object) -> bool:
    return bool(np.asarray(flags).mean() > 0.5)


def _no_column(table: Table, kind: Kind, role: str) -> InputError:
    has = (
        f"Its columns are: {listed(table.labels)}" if table.header else f"It has {table.width} with no header"
    )
    return InputError(f"{table.name} has no column that is clearly the {role}. {has}. {_advice(kind, role)}")


def _advice(kind: Kind, role: str) -> str:
    if "rating" in kind.required:
        return f"Choose one with --{role}-column."
    return f"Use the header {','.join(kind.required)}."
