"""A split that somebody has already made. It keeps its ids and its sets."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.keys import UNKNOWN, codes_in, order_by_numbers, text_ranks
from tenpercent_scoring.progress import Progress, silent
from tenpercent_scoring.qualifying import Qualifying
from tenpercent_scoring.ratings import Pairs, Ratings, Scale
from tenpercent_scoring.reading.options import GUESS_EVERYTHING, ReadOptions
from tenpercent_scoring.reading.pairs import read_pairs
from tenpercent_scoring.reading.predictions import read_predictions
from tenpercent_scoring.reading.ratings import RatingsFile, read_ratings
from tenpercent_scoring.reading.vocabulary import vocabularies_of
from tenpercent_scoring.splitting.split import Part, Split, deal_quiz_and_test, secret_seed
from tenpercent_scoring.spreadsheet import is_formula_id
from tenpercent_scoring.wording import counted, printable


def read_ready_made(
    train: Path,
    solution: Path,
    *,
    qualifying: Path | None = None,
    probe: Path | None = None,
    options: ReadOptions = GUESS_EVERYTHING,
    progress: Progress = silent,
) -> tuple[RatingsFile, NDArray[np.uint8]]:
    """All the ratings, and the `Part` of each. Where the solution names no sets, all its rows are `QUIZ`."""
    file = read_ratings(train, options, progress=progress)
    shared = ReadOptions(scale=options.scale, date_order=options.date_order)
    notices, pieces = list(file.notices), [file.ratings]
    parts = [np.full(len(file.ratings), Part.TRAIN, np.uint8)]
    if probe:
        rows = _rows_in(file.ratings, read_pairs(probe, options=shared))
        if (rows != UNKNOWN).all():
            parts[0][rows] = Part.PROBE
            notices.append(f"Took the probe's {counted(len(rows), 'row')} out of train, which had them too.")
        else:
            _require_apart(rows, probe, train)
            pieces.append(read_ratings(probe, shared).ratings)
            parts.append(np.full(len(pieces[-1]), Part.PROBE, np.uint8))

    hidden, is_quiz = _read_hidden(solution, qualifying, shared)
    for piece, path in zip(pieces, (train, probe or train), strict=False):
        _require_apart(_rows_in(piece, hidden), solution, path)
    if len(hidden) < 2:
        raise InputError(f"{solution.name} needs at least a row for the quiz and one for the test.")
    if is_quiz is None or is_quiz.all():
        is_quiz = np.ones(len(hidden), np.bool_)
        notices.append(
            f"{solution.name} does not say which rows are quiz and test: they are dealt at random."
        )
    pieces.append(hidden)
    parts.append(np.where(is_quiz, Part.QUIZ, Part.TEST).astype(np.uint8))

    ratings = _joined(pieces, options.scale)
    if ratings.times is None and any(piece.times is not None for piece in pieces):
        notices.append("Only some of the files have times, so none are published.")
    for ids in (ratings.user_ids, ratings.item_ids):
        if formula := next(filter(is_formula_id, ids.to_pylist()), None):
            raise InputError(
                f"A spreadsheet would run the id {printable(formula)}, so it cannot be published."
            )
    return replace(file, ratings=ratings, notices=notices), np.concatenate(parts)


def as_split(ratings: Ratings, parts: NDArray[np.uint8], seed: int | None = None) -> Split:
    seed = secret_seed() if seed is None else seed
    users, items = _sort_ranks(ratings.user_ids), _sort_ranks(ratings.item_ids)
    order = order_by_numbers(ratings, users, items)
    if not (parts == Part.TEST).any():
        parts = parts.copy()
        deal_quiz_and_test(parts, order[(parts == Part.QUIZ)[order]], seed)
    return Split(
        rule=None,
        ratings=ratings,
        seed=seed,
        parts=parts,
        order=order,
        user_numbers=users,
        item_numbers=items,
    )


def _sort_ranks(ids: pa.StringArray) -> NDArray[np.int32]:
    with suppress(pa.ArrowInvalid):
        ids = ids.cast(pa.int64())
    return text_ranks(ids) + np.int32(1)


def _read_hidden(
    solution: Path, qualifying: Path | None, options: ReadOptions
) -> tuple[Ratings, NDArray[np.bool_] | None]:
    if qualifying is None:
        file = read_ratings(solution, options)
        return file.ratings, file.is_quiz
    pairs = Qualifying.of(read_pairs(qualifying, options=options))
    values, is_quiz = read_predictions(pairs, solution).values, None
    with suppress(InputError):  # a bare column of ratings is no ratings file, and names no sets
        is_quiz = _sets_in_order_of(pairs, read_ratings(solution, options))
    return Ratings(**pairs.pair_fields(), values=values, scale=Scale(values.min(), values.max())), is_quiz


def _sets_in_order_of(pairs: Qualifying, solution: RatingsFile) -> NDArray[np.bool_] | None:
    """Ids are matched as they were for the ratings, so a spreadsheet's 7 still stands for 007."""
    if solution.is_quiz is None:
        return None
    hidden, vocabularies = solution.ratings, vocabularies_of(pairs)
    users = vocabularies["user"].codes(hidden.user_ids)[hidden.users]
    items = vocabularies["item"].codes(hidden.item_ids)[hidden.items]
    return np.isin(np.arange(len(pairs)), pairs.rows_of(users, items)[solution.is_quiz])


def _rows_in(table: Pairs, wanted: Pairs) -> NDArray[np.int32]:
    """The row of `table` that has each of the `wanted` pairs, or `UNKNOWN`."""
    users = codes_in(table.user_ids, wanted.user_ids)[wanted.users]
    items = codes_in(table.item_ids, wanted.item_ids)[wanted.items]
    return Qualifying.of(table).rows_of(users, items)


def _require_apart(rows: NDArray[np.int32], file: Path, other: Path) -> None:
    if shared := int(np.count_nonzero(rows != UNKNOWN)):
        raise InputError(
            f"{file.name} shares {counted(shared, 'pair')} with {other.name}, which gives them away."
        )


def _joined(pieces: list[Ratings], scale: tuple[float, float] | None) -> Ratings:
    user_ids = pa.concat_arrays([piece.user_ids for piece in pieces]).unique()
    item_ids = pa.concat_arrays([piece.item_ids for piece in pieces]).unique()
    values = np.concatenate([piece.values for piece in pieces])
    times = [piece.times for piece in pieces if piece.times is not None]
    low, high = scale or (float(values.min()), float(values.max()))
    if values.min() < low or values.max() > high:
        raise InputError(f"The solution has ratings outside the scale of {low:g} to {high:g}.")
    return Ratings(
        users=np.concatenate([codes_in(user_ids, piece.user_ids)[piece.users] for piece in pieces]),
        items=np.concatenate([codes_in(item_ids, piece.item_ids)[piece.items] for piece in pieces]),
        user_ids=user_ids,
        item_ids=item_ids,
        times=np.concatenate(times) if len(times) == len(pieces) else None,
        values=values,
        scale=Scale(low, high),
    )
