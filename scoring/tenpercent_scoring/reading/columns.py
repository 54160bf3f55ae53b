"""Deciding which column plays which role: as told, else by its name, else by its place."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.forms import Form
from tenpercent_scoring.ratings import Pairs
from tenpercent_scoring.reading.cells import as_numbers
from tenpercent_scoring.reading.formats.layout import counts_rows
from tenpercent_scoring.reading.headers import columns_named, is_id_name, is_index_name
from tenpercent_scoring.reading.kinds import Kind
from tenpercent_scoring.reading.options import NO_COLUMN
from tenpercent_scoring.reading.spelled_times import SpelledTimes
from tenpercent_scoring.reading.table import SAMPLE_LINES, Table
from tenpercent_scoring.wording import listed, printable

_ASIN, _AMAZON_REVIEWER = r"^(B[0-9A-Z]{9}|[0-9]{9}[0-9X])$", r"^A[0-9A-Z]{8,}$"
_SMALLEST_TIMESTAMP = 1900_01_01
_NARROWEST_MATRIX = 10
_LARGEST_LIKELY_RATING = 100


@dataclass(frozen=True)
class Roles:
    columns: dict[str, int]
    """Under `id`, a column that names or numbers the rows."""
    notices: list[str]
    guessed: set[str]


def assign_roles(table: Table, kind: Kind, chosen: Mapping[str, str] | None = None) -> Roles:
    chosen = chosen or {}
    columns = {
        role: chosen_column(table, role, choice) for role, choice in chosen.items() if choice != NO_COLUMN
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
        if role not in columns and "prediction" not in columns:  # predictions need no pairs
            raise _no_column(table, kind, role)
    if "id" not in columns and (row_id := _best_row_id(table, columns)) is not None:
        columns["id"] = row_id
    notices = _left_out(table, kind, columns, wants_time and "time" not in columns)
    if guessed and table.width > 1:
        taken = ", ".join(f"{printable(table.labels[n])} as the {role}" for role, n in guessed.items())
        notices.insert(0, f"Took {taken}.")
    return Roles(columns, notices, set(guessed))


def form_of(table: Table, columns: Mapping[str, int], pairs: Pairs) -> Form:
    """The columns that were used, as the file has them. An index is left out."""
    key, labels = table.joined_key, table.labels
    roles = {n: role for role, n in columns.items() if role not in ("weight", "set")}
    if "id" in columns and (pairs.row_ids is None or table.is_index(columns["id"])):
        del roles[columns["id"]]
    if key:
        roles[columns["user"]], labels[columns["user"]] = "key", key.label
        del roles[columns["item"]]
    has_header = bool(key.label if key else table.header)
    return Form(
        [roles[n] for n in sorted(roles)], [labels[n] for n in sorted(roles)] if has_header else None, key
    )


def _row_id_columns(table: Table, taken: Mapping[str, int]) -> list[int]:
    """Those that are named as an id, then an index."""
    header = table.header or []
    indexes = [n for n, name in enumerate(header) if is_index_name(name) and (name or n == 0)]
    return [n for n in (*columns_named("key", header), *indexes) if n not in taken.values()]


def _best_row_id(table: Table, taken: Mapping[str, int]) -> int | None:
    """A column that is named as an id comes first, and an index that only counts the rows last."""
    header, usual = table.header or [], _row_id_columns(table, taken)
    others = [n for n, name in enumerate(header) if is_id_name(name) and n not in (*usual, *taken.values())]
    if len(usual) < 2 and not others:
        return next(iter(usual), None)
    sample = [cells.to_pylist() for cells in table.first_rows(SAMPLE_LINES)]
    found = usual + [n for n in others if len(set(sample[n])) == len(sample[n])]
    return min(found, key=lambda n: is_index_name(header[n]) * (1 + counts_rows(sample[n])), default=None)


def _left_out(table: Table, kind: Kind, columns: Mapping[str, int], lacks_times: bool) -> list[str]:
    """The notice of the columns that were not used, apart from those that this kind of file never needs."""
    header = table.header or [""] * table.width
    needless = ("time", "set", "weight", *(("rating", "prediction") if len(kind.required) == 2 else ()))
    known = {
        *columns.values(),
        *_row_id_columns(table, {}),
        *(n for role in needless for n in columns_named(role, header)),
    }
    unused = [n for n in range(table.width) if n not in known]
    asks_for_times = lacks_times and "rating" in kind.required
    if not all(header[n] for n in unused):
        sample = table.first_rows(SAMPLE_LINES) if asks_for_times else None
        unused = [n for n in unused if header[n] or (sample and any(sample[n].to_pylist()))]
    if not unused:
        return []
    names = listed([table.labels[n] for n in unused])
    if asks_for_times:
        return [f"Read no times, and ignored {names}. If times are there, choose it with --time-column."]
    if "prediction" in columns:
        return [
            f"Took {printable(table.labels[columns['prediction']])} as the prediction, and ignored {names}."
        ]
    return [f"Ignored {names}."]


def chosen_column(table: Table, role: str, choice: str) -> int:
    labels = [label.casefold() for label in table.labels]
    if (choice := choice.strip()).casefold() in labels:
        return labels.index(choice.casefold())
    if choice.isdecimal() and 1 <= int(choice) <= table.width:
        return int(choice) - 1
    raise InputError(f"{table.name} has no column {choice!r} for the {role}. It has: {listed(table.labels)}.")


def _guess(table: Table, kind: Kind, named: Mapping[str, int], wants_time: bool) -> dict[str, int]:
    sample = enumerate(table.first_rows(SAMPLE_LINES))
    taken = {*named.values(), *columns_named("set", table.header or [])}
    free = {n: cells for n, cells in sample if n not in taken and any(cells.to_pylist())}
    missing = [role for role in kind.required if role not in named]
    row_ids = _row_id_columns(table, named)
    ids_end = sum(role in missing for role in ("user", "item")) + min(free, default=0)
    times = [n for n in free if n not in row_ids and is_time(free[n], may_be_number=n >= ids_end)]
    free = {n: cells for n, cells in free.items() if n not in times}
    if _are_row_ids(kind, row_ids, free, missing):
        free = {n: cells for n, cells in free.items() if n not in row_ids}
    elif len(free) > len(missing) > 2 and _starts_with_index(list(free.values())):
        del free[min(free)]

    if "prediction" in kind.required:
        guessed = _guess_for_predictions(
            table, kind, free, missing, has_key=bool(columns_named("key", table.header or []))
        )
    elif table.header is None or len(free) == len(missing) or (len(missing) == len(kind.required) == 2):
        if "rating" in missing:
            _refuse_if_unclear(table, list(free.values())[len(missing) :])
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


def _are_row_ids(kind: Kind, columns: list[int], free: Mapping[int, object], missing: list[str]) -> bool:
    """Whether columns that are named like an id or an index are that. In `id,movie,rating`, one is not."""
    lacking = {"user", "item"} & {*missing}
    stands_in = len(free) == len(missing) and len(lacking) == 1 and "prediction" not in kind.required
    return bool(columns) and not stands_in


def _starts_with_index(columns: list[pa.StringArray]) -> bool:
    return counts_rows(columns[0].to_pylist()) and _could_be_ratings(columns[3])


def _could_be_ratings(cells: pa.StringArray) -> bool:
    return bool((np.abs(as_numbers(cells)) <= _LARGEST_LIKELY_RATING).mean() > 0.9)


def _refuse_if_unclear(table: Table, spare: list[pa.StringArray]) -> None:
    """With no names, the rating is taken by its place only if no later column could be the rating too."""
    advice = "Choose the columns with --user-column, --item-column and --rating-column."
    if len(spare) + 3 >= _NARROWEST_MATRIX and all(_mostly(np.isfinite(as_numbers(each))) for each in spare):
        raise InputError(
            f"{table.name} looks like a matrix, with a column for each item. Save it with one rating a row, "
            f"as user,item,rating. If it has those columns already: {advice}"
        )
    if any(map(_could_be_ratings, spare)):
        raise InputError(
            f"{table.name} does not name its {table.width} columns, and more than one could be the rating. "
            f"The first may be an index. {advice}"
        )


def _guess_for_predictions(
    table: Table, kind: Kind, free: dict[int, pa.StringArray], missing: list[str], has_key: bool
) -> dict[str, int]:
    """Stricter than for ratings: a column that is left over could be the true prediction, or an id."""
    columns, answer = list(free), ["prediction"] if "prediction" in missing else []
    if len(columns) == 5 and _mostly(pc.match_substring(free[columns[4]], "was_impossible")):
        columns = [columns[0], columns[1], columns[3]]  # Surprise's uid, iid, r_ui, est, details
    names_nothing = {"user", "item"} <= {*missing}
    for roles in (missing, answer, ["id", *answer] if names_nothing and not has_key else missing):
        if len(columns) == len(roles) and (roles is not answer or names_nothing or not answer):
            if answer and is_id_name(table.labels[columns[-1]]):
                break
            return dict(zip(roles, columns, strict=True))
    if not missing or (has_key and not answer):
        return {}
    raise _no_column(table, kind, missing[-1])


def is_time(cells: pa.StringArray, may_be_number: bool) -> bool:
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
