"""Reading predictions, and lining them up with the qualifying rows."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tenpercent_scoring.keys import UNKNOWN, pair_keys, sort_keys
from tenpercent_scoring.limits import prediction_limits
from tenpercent_scoring.qualifying import Qualifying
from tenpercent_scoring.ratings import Pairs
from tenpercent_scoring.reading.cells import as_numbers
from tenpercent_scoring.reading.collecting import GrowingArray
from tenpercent_scoring.reading.columns import assign_roles
from tenpercent_scoring.reading.containers import Source
from tenpercent_scoring.reading.faults import Faults
from tenpercent_scoring.reading.kinds import PREDICTIONS
from tenpercent_scoring.reading.mismatch import Mismatch
from tenpercent_scoring.reading.opening import open_table
from tenpercent_scoring.reading.table import Batch, Table
from tenpercent_scoring.reading.vocabulary import Vocabulary, vocabularies_of
from tenpercent_scoring.wording import counted

Codes = dict[str, NDArray[np.int32]]


@dataclass(frozen=True)
class Predictions:
    values: NDArray[np.float64]
    """One for each qualifying row, in its order."""
    notices: list[str]


def read_predictions(
    qualifying: Pairs, source: Source, *, scale: tuple[float, float] | None = None, name: str | None = None
) -> Predictions:
    """Sees no hidden rating, so neither its notices nor its refusals can depend on one."""
    expected = Qualifying.of(qualifying)
    kind = replace(PREDICTIONS, limits=prediction_limits(len(expected)))
    vocabularies = vocabularies_of(expected)
    with open_table(source, name, kind) as table:
        roles = assign_roles(table, kind)
        values, codes = _collect(table, roles.columns, vocabularies)
        if len(values) == len(expected) + 1 and _starts_with_column_numbers(table):
            values, codes = values[1:], {role: column[1:] for role, column in codes.items()}
            table = table.without_first_row()
        aligned = _align(expected, values, codes)
        if aligned is None:
            raise Mismatch(table, roles.columns, expected, vocabularies).refusal(len(values), codes)

    notices = [*table.notices, *roles.notices]
    if len(codes) < 2:
        notices.append(
            "The file does not name each pair, so it was trusted to be in the qualifying file's order."
        )
    if scale is not None:
        low, high = scale
        if outside := int(np.count_nonzero((aligned < low) | (aligned > high))):
            notices.append(f"Clipped {counted(outside, 'prediction')} to the scale of {low:g} to {high:g}.")
            aligned = np.clip(aligned, low, high)
    return Predictions(aligned, notices)


def _collect(
    table: Table, columns: dict[str, int], vocabularies: dict[str, Vocabulary]
) -> tuple[NDArray[np.float64], Codes]:
    faults, values, prediction = Faults(table), GrowingArray(np.float64), columns["prediction"]
    codes = {role: GrowingArray(np.int32) for role in vocabularies if role in columns}
    for batch in _read_ahead(table.batches([prediction, *(columns[role] for role in codes)])):
        numbers = as_numbers(batch.columns[prediction])
        faults.add(batch, prediction, ~np.isfinite(numbers), "whose prediction is not a finite number")
        values.add(numbers)
        for role, column in codes.items():
            column.add(vocabularies[role].codes(batch.columns[columns[role]]))
    faults.refuse_if_any()
    return values.finish(), {role: column.finish() for role, column in codes.items()}


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Parses the next batch on another core while this one is converted. Arrow releases the GIL for both."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _starts_with_column_numbers(table: Table) -> bool:
    """pandas heads unnamed columns `0,1,2`, which only the number of rows can tell from data."""
    first_row = [column[0].as_py() for column in table.first_rows(1)]
    return table.header is None and first_row == [str(n) for n in range(table.width)]


def _align(expected: Qualifying, values: NDArray[np.float64], codes: Codes) -> NDArray[np.float64] | None:
    wanted = {"user": expected.users, "item": expected.items}
    if len(values) != len(expected) or any(column.min() == UNKNOWN for column in codes.values()):
        return None
    if all(np.array_equal(column, wanted[role]) for role, column in codes.items()):
        return values
    if len(codes) == 2:
        keys = pair_keys(codes["user"], codes["item"], len(expected.item_ids))
        wanted_keys, wanted_rows = expected.sorted_keys, expected.key_rows
    else:
        # Netflix blocks name only the item. Within an item, the order is the qualifying file's.
        ((role, column),) = codes.items()
        keys, wanted_keys = column.astype(np.int64), wanted[role].astype(np.int64)
        wanted_rows = sort_keys(wanted_keys)
    rows = sort_keys(keys)
    if not np.array_equal(keys, wanted_keys):
        return None
    aligned = np.empty_like(values)
    aligned[wanted_rows] = values.take(rows)
    return aligned
