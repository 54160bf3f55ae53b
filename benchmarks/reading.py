"""Reading the same ratings in each format, beside plain CSV and beside pandas.

Usage: python benchmarks/reading.py [--rows N ...] [--repeats N]
"""

import argparse
import gzip
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from tenpercent_scoring.reading.ratings import read_ratings

ITEMS = 17_770


def make_table(rows: int) -> pa.Table:
    random = np.random.default_rng(0)
    user_count = max(rows // 200, 10)
    items, users = np.divmod(np.sort(random.choice(user_count * ITEMS, rows, replace=False)), user_count)
    seconds = random.integers(946_684_800, 1_136_073_600, rows)
    return pa.table(
        {"user": users, "item": items, "rating": random.integers(2, 11, rows) / 2, "time": seconds}
    )


def text(*pieces: object, header: str = "") -> bytes:
    lines = pc.binary_join_element_wise(*pieces, "\n", "")
    return header.encode() + lines.buffers()[2].to_pybytes()[: pc.sum(pc.binary_length(lines)).as_py()]


def files(table: pa.Table) -> Iterator[tuple[str, bytes]]:
    user, item, rating, seconds = (column.combine_chunks().cast(pa.string()) for column in table.columns)
    times = table["time"].combine_chunks().cast(pa.timestamp("s"))
    day = times.cast(pa.date32()).cast(pa.string())
    plain = text(user, ",", item, ",", rating, ",", seconds, header="user,item,rating,time\n")
    yield "csv", plain
    for name, separator in {"tabs": b"\t", "::": b"::", "|": b"|", "spaces": b" ", "padded": b", "}.items():
        yield name, plain.replace(b",", separator)
    yield "decimal commas", plain.replace(b",", b";").replace(b".", b",")
    yield "crlf", plain.replace(b"\n", b"\r\n")
    yield "blank lines", plain.replace(b"\n", b"\n\n")
    yield "utf-16", plain.decode().encode("utf-16")
    yield "quoted", text('"', user, '","', item, '","', rating, '","', seconds, '"')
    yield "iso dates", text(user, ",", item, ",", rating, ",", day)
    yield "local dates", text(user, ",", item, ",", rating, ",", pc.strftime(times, "%d/%m/%Y"))
    yield "local times", text(user, ",", item, ",", rating, ",", pc.strftime(times, "%d/%m/%Y %H:%M:%S"))
    opens = np.diff(table["item"].to_numpy(), prepend=-1) != 0
    opener = pc.if_else(opens, pc.binary_join_element_wise(item, ":\n", ""), "")
    yield "netflix blocks", text(opener, user, ",", rating, ",", day)
    yield (
        "json lines",
        text('{"user":', user, ',"item":', item, ',"rating":', rating, ',"time":', seconds, "}"),
    )
    yield "gzip", gzip.compress(plain, 1)
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(table, sink)
    yield "parquet", sink.getvalue().to_pybytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    repeat = partial(timeit.repeat, number=1, repeat=options.repeats)
    for rows in options.rows:
        print(f"{rows:,} rows")
        with TemporaryDirectory() as folder:
            path, seconds = Path(folder) / "ratings", {}
            for name, data in files(make_table(rows)):
                path.write_bytes(data)
                np.testing.assert_equal(len(read_ratings(path).ratings), rows)
                seconds[name] = min(repeat(partial(read_ratings, path)))
                print(f"  {name:<16}{seconds[name]:6.2f} s{seconds[name] / seconds['csv']:6.1f} x csv")
                if name == "csv":
                    peer = min(repeat(partial(pd.read_csv, path, dtype={"user": str, "item": str})))
                    print(f"  {'(pandas, csv)':<16}{peer:6.2f} s")


if __name__ == "__main__":
    main()
