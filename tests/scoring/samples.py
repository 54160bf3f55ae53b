"""Small files, built in memory."""

import io
import tarfile
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet

from tenpercent_scoring.reading.options import ReadOptions
from tenpercent_scoring.reading.ratings import read_ratings

HEADER = ["user", "item", "rating", "time"]
ROWS = [
    (5, 20, 4.5, 1_100_000_000),
    (5, 21, 2, 1_100_086_400),
    (8, 20, 1, 1_200_000_000),
    (9, 33, 3.5, 1_300_000_000),
]
EXPECTED = [(str(user), str(item), rating, time) for user, item, rating, time in ROWS]


def lines(template, header=None, rows=ROWS, end="\n"):
    body = [template.format(*row, n=n) for n, row in enumerate(rows)]
    return "".join(line + end for line in ([header] if header is not None else []) + body)


CSV = lines("{},{},{},{}", ",".join(HEADER))


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def stream(content):
    return io.BytesIO(as_bytes(content))


def read(content, **options):
    return read_ratings(stream(content), ReadOptions(**options), name="upload")


def rows_of(pairs):
    ids = pairs.user_ids.take(pairs.users).to_pylist(), pairs.item_ids.take(pairs.items).to_pylist()
    others = (
        column.tolist() for column in (getattr(pairs, "values", None), pairs.times) if column is not None
    )
    return list(zip(*ids, *others, strict=True))


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(files):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return written(write)


def tarred(files):
    def write(buffer):
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(as_bytes(content))
                archive.addfile(entry, stream(content))

    return written(write)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def parquet(**columns):
    return written(lambda buffer: pyarrow.parquet.write_table(pa.table(columns), buffer))


def npy(array):
    return written(lambda buffer: np.save(buffer, array))


def random_ratings(seed, *, users=30, items=25, timed=True):
    """From 1 to `items` ratings a user, with many ties in time and a few rare items."""
    random = np.random.default_rng(seed)
    rows = [
        (f"u{user}", f"i{item}", random.integers(1, 6), 1_000_000_000 + 40_000 * random.integers(20))
        for user in range(users)
        for item in [*random.permutation(items)[: random.integers(1, items + 1)], items + user // 2]
    ]
    return lines("{},{},{},{}" if timed else "{},{},{}", rows=rows)
