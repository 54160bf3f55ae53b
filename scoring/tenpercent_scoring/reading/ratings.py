from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from tenpercent_scoring.progress import silent
from tenpercent_scoring.ratings import Ratings, Scale
from tenpercent_scoring.reading.options import GUESS_EVERYTHING, ReadOptions


@dataclass(frozen=True)
class RatingsFile:
    ratings: Ratings
    notices: list[str]
    duplicates: int
    columns: dict[str, str]
    header: list[str]
    preview: list[dict]
    is_quiz: object = None


def frame(source):
    import gzip, io

    data = source.read_bytes() if hasattr(source, "read_bytes") else source.read()
    if data[:2] == b"\x1f\x8b":
        data = gzip.decompress(data)
    data = data.replace(b"::", b",").replace(b"\t", b",")
    if data[:1].isdigit():
        table = pd.read_csv(io.BytesIO(data), dtype=str, header=None)
        table.columns = ["user", "item", "rating", "timestamp"][: table.shape[1]]
        return table
    table = pd.read_csv(io.BytesIO(data), dtype=str)
    return table.rename(columns={table.columns[0]: "user", table.columns[1]: "item"})


def pair_fields(table):
    users, user_ids = pd.factorize(table["user"])
    items, item_ids = pd.factorize(table["item"])
    times = None
    if "timestamp" in table:
        times = table["timestamp"].to_numpy(dtype=np.int64)
    if "date" in table:
        times = table["date"].to_numpy(dtype="datetime64[s]").astype(np.int64)
    return dict(
        users=users.astype(np.int32),
        items=items.astype(np.int32),
        times=times,
        user_ids=pa.array(list(user_ids)),
        item_ids=pa.array(list(item_ids)),
    )


def read_ratings(
    source, options: ReadOptions = GUESS_EVERYTHING, *, name=None, progress=silent
) -> RatingsFile:
    table = frame(source)
    values = table["rating"].to_numpy(dtype=float)
    weights = table["weight"].to_numpy(dtype=np.float32) if "weight" in table else None
    scale = Scale(*(options.scale or (float(values.min()), float(values.max()))))
    ratings = Ratings(**pair_fields(table), values=values, scale=scale, weights=weights)
    is_quiz = (table["set"] == "quiz").to_numpy() if "set" in table else None
    return RatingsFile(
        ratings, [], 0, {c: c for c in table}, list(table), table.head().to_dict("records"), is_quiz
    )
