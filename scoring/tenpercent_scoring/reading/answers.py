"""Reading the hidden ratings of a ready-made split: its solution, and the qualifying file that it answers."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.keys import UNKNOWN
from tenpercent_scoring.qualifying import Qualifying
from tenpercent_scoring.ratings import Pairs, Ratings, Scale
from tenpercent_scoring.reading import matching
from tenpercent_scoring.reading.carrying import ColumnMap
from tenpercent_scoring.reading.cells import as_numbers
from tenpercent_scoring.reading.columns import assign_roles, form_of
from tenpercent_scoring.reading.containers import Source
from tenpercent_scoring.reading.faults import Faults
from tenpercent_scoring.reading.headers import columns_named
from tenpercent_scoring.reading.joined_keys import split_joined_key
from tenpercent_scoring.reading.kinds import PREDICTIONS
from tenpercent_scoring.reading.opening import open_table
from tenpercent_scoring.reading.options import ReadOptions
from tenpercent_scoring.reading.pairs import read_pairs_with_report
from tenpercent_scoring.reading.predictions import read_predictions
from tenpercent_scoring.reading.ratings import NO_SET, outside_scale, read_ratings, set_codes
from tenpercent_scoring.reading.reports import FileReport, report_on
from tenpercent_scoring.reading.table import Table
from tenpercent_scoring.reading.unrated import dropped_notices, unrated_notices
from tenpercent_scoring.reading.vocabulary import vocabularies_of
from tenpercent_scoring.wording import counted, with_examples


@dataclass(frozen=True)
class Answers:
    ratings: Ratings
    is_quiz: NDArray[np.bool_] | None
    report: FileReport


def read_answers(solution: Path, options: ReadOptions, train: ColumnMap) -> Answers:
    """Reads a solution that names its pairs. The columns in `options` are those of `train`."""
    file = read_ratings(solution, options, like=train, repeats="must agree", with_row_ids=True)
    return Answers(file.ratings, file.is_quiz, file.report)


def read_answers_to(
    qualifying: Pairs, name: str, solution: Path, options: ReadOptions, train: ColumnMap
) -> Answers:
    """Reads a solution under the ids and times of `qualifying`. A pair whose answer is unrated is dropped."""
    pairs = Qualifying.of(qualifying).without_repeats()
    if not _names_its_pairs(solution):
        if repeats := len(qualifying) - len(pairs):
            raise InputError(
                f"{name} repeats {counted(repeats, 'pair')}, so {solution.name}, which does not name its "
                "pairs, cannot be lined up with it. Remove the repeats from both."
            )
        return read_unpaired_answers(pairs, solution, options)

    answers = read_answers(solution, options, train)
    with_unrated = read_pairs_with_report(solution, options.without_times(), like=train)[0]
    _require_same_pairs(pairs, name, with_unrated, solution.name)
    rows = _rows_in(pairs, answers.ratings)
    if len(np.unique(rows)) < len(rows):
        raise InputError(f"{solution.name} answers a pair twice, under ids such as 7 and 007.")
    ratings = _rated(pairs, rows, answers.ratings.values)
    return replace(answers, ratings=replace(ratings, row_ids=ratings.row_ids or answers.ratings.row_ids))


def _names_its_pairs(solution: Path) -> bool:
    """Otherwise it has its ratings in a bare column, beside the rows' ids, or in Netflix's blocks."""
    with open_table(solution, None, PREDICTIONS) as table:
        table = split_joined_key(table, PREDICTIONS, {})
        try:
            return assign_roles(table, PREDICTIONS).columns.keys() >= {"user", "item"}
        except InputError:
            return table.width > 2


def read_unpaired_answers(
    pairs: Qualifying,
    solution: Source,
    options: ReadOptions,
    name: str | None = None,
    column: str | None = None,
) -> Answers:
    """Reads a solution that does not name its pairs, and lines it up with them as if it were predictions."""
    chosen = {"prediction": column} if column else {}
    read = read_predictions(pairs, solution, name=name, chosen=chosen)
    with open_table(solution, name, PREDICTIONS) as table:
        columns, cells = assign_roles(table, PREDICTIONS, chosen).columns, table.first_rows()
        sets = _sets(table, cells)
        if options.scale:
            numbers = as_numbers(cells[columns["prediction"]])
            problem, is_outside = outside_scale(numbers, options.scale)
            Faults(table).refuse_rows(
                columns["prediction"], {problem: is_outside & (numbers != options.unrated)}
            )
    order = np.arange(len(pairs)) if read.file_rows is None else read.file_rows
    has_ids = "id" in columns and not table.is_index(columns["id"])
    if has_ids and pairs.row_ids is None:
        pairs = replace(pairs, row_ids=cells[columns["id"]].take(order))
    form = form_of(
        table, {"rating": columns["prediction"]} | ({"id": columns["id"]} if has_ids else {}), pairs
    )
    rows = np.flatnonzero(read.values != options.unrated).astype(np.int32)
    if not len(rows):
        raise InputError(f"{table.name} has no ratings other than {options.unrated:g}, which means unrated.")
    ratings = _rated(pairs, rows, read.values[rows])
    notices = [*read.notices, *dropped_notices(len(pairs) - len(rows), options.unrated)]
    notices += [] if options.scale else unrated_notices(ratings.values)
    is_quiz = None if sets is None else sets[order][rows] == 1
    return Answers(ratings, is_quiz, report_on(table.name, ratings, {}, notices, form))


def _sets(table: Table, cells: list[pa.StringArray]) -> NDArray[np.int32] | None:
    for n in columns_named("set", table.header or []):
        if ((codes := set_codes(cells[n])) == 1).any():
            Faults(table).refuse_rows(n, {NO_SET: codes == UNKNOWN})
            return codes
    return None


def _rows_in(pairs: Qualifying, wanted: Pairs) -> NDArray[np.int32]:
    """Ids are matched as they are for predictions, so a spreadsheet's 7 still stands for 007."""
    vocabularies = vocabularies_of(pairs)
    users = vocabularies["user"].codes(wanted.user_ids)[wanted.users]
    return pairs.rows_of(users, vocabularies["item"].codes(wanted.item_ids)[wanted.items])


def _require_same_pairs(pairs: Qualifying, name: str, answered: Pairs, solution_name: str) -> None:
    rows = _rows_in(pairs, answered)
    faults = (
        (solution_name, name, answered, rows == UNKNOWN),
        (name, solution_name, pairs, ~np.isin(np.arange(len(pairs)), rows)),
    )
    problems = [
        with_examples(
            f"{this} has {counted(count, 'pair')} that {other} lacks",
            matching.first_pairs(table, wrong),
            count,
        )
        for this, other, table, wrong in faults
        if (count := int(wrong.sum()))
    ]
    if problems and (_rows_in(pairs, matching.exchanged(answered)) != UNKNOWN).all():
        raise InputError(
            f"Users and items look exchanged between {solution_name} and {name}. "
            "Give each a header that names its columns."
        )
    if problems:
        raise InputError("\n".join(problems))


def _rated(pairs: Pairs, rows: NDArray[np.int32], values: NDArray[np.float64]) -> Ratings:
    picked = pairs.pairs_at(rows)
    (users, user_ids), (items, item_ids) = (
        _recoded(picked.users, pairs.user_ids),
        _recoded(picked.items, pairs.item_ids),
    )
    picked = replace(picked, users=users, items=items, user_ids=user_ids, item_ids=item_ids)
    return Ratings(
        **picked.pair_fields(), values=values, scale=Scale(float(values.min()), float(values.max()))
    )


def _recoded(codes: NDArray[np.int32], ids: pa.StringArray) -> tuple[NDArray[np.int32], pa.StringArray]:
    """Without the ids that no row has any more."""
    used, new_codes = np.unique(codes, return_inverse=True)
    return new_codes.astype(np.int32), ids.take(used)
