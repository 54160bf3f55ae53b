"""Small files that would cost far more to read than their size suggests, and honest ones like them."""

import gzip
import io
import json
import lzma
import zipfile
import zlib
from functools import reduce

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tenpercent_scoring.reading.catalogue import read_catalogue
from tenpercent_scoring.reading.pairs import read_pairs
from tenpercent_scoring.reading.predictions import read_predictions
from tenpercent_scoring.reading.roster.table import read_roster_table

ROWS = 5_646
TABLE = pd.DataFrame({"user": np.arange(ROWS) // 6 + 1, "item": np.arange(ROWS) % 997 + 1, "prediction": 3.5})
QUALIFYING = read_pairs(io.BytesIO(TABLE[["user", "item"]].to_csv(index=False).encode()))
READERS = {
    "predictions": lambda file: read_predictions(QUALIFYING, file),
    "catalogue": lambda file: read_catalogue(file, "item"),
    "roster": lambda file: read_roster_table(file, max_rows=5_000),
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(cells, rows=(), sheets=0):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for _ in range(sheets):
        book.create_sheet()["A1"] = "note"
    book.save(file := io.BytesIO())
    return file.getvalue()


def workbook_of(rows):
    with zipfile.ZipFile(io.BytesIO(workbook({}))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return zipped(
        parts | {"xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>"}
    )


def parquet(columns, **options):
    pq.write_table(pa.table(columns), file := io.BytesIO(), compression="zstd", store_schema=False, **options)
    return file.getvalue()


def one_list(values):
    return parquet({"prediction": pa.ListArray.from_arrays([0, len(values)], values)})


def list_with_a_false_footer():
    """The footer counts one value, padded to the length of the true count."""
    data, count = one_list(pa.nulls(2**24, pa.int8())), b"\x16\x80\x80\x80\x10"
    assert count in data
    return data.replace(count, b"\x16\x82\x80\x80\x00")


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [text])


def xz_with_a_huge_dictionary():
    data = bytearray(lzma.compress(b"3.5\n" * ROWS))
    data[16] = 40  # 4 GB
    data[20:24] = zlib.crc32(data[12:20]).to_bytes(4, "little")
    return bytes(data)


def spark(write, suffix):
    parts = {f"part-{n:05}.{suffix}": write(TABLE[n::200]) for n in range(200)}
    return zipped(parts | {f".{name}.crc": "crc" for name in parts} | {"_SUCCESS": ""})


def parts(count, content):
    return zipped({f"part-{n}": content for n in range(count)})


ONE, WIDE_OBJECT = "<c><v>1</v></c>", json.dumps({f"c{n}": 1 for n in range(1_998)} | {"prediction": 1})
BOMBS = {
    "a workbook with one far cell": (lambda: workbook({"A1": 1, "S1048576": 1}), "cells"),
    "a workbook of 16,384 columns": (lambda: workbook({"A1": 1, "XFD60": 1}), "columns"),
    "a workbook whose cells give no place": (
        lambda: workbook_of(f"<row>{ONE * 1_999}</row>" + f"<row>{ONE}</row>" * 20_000),
        "cells",
    ),
    "a workbook of 900 sheets": (lambda: workbook({}, sheets=900), "sheets"),
    "Parquet with one long list": (lambda: one_list(pa.nulls(2**24, pa.int8())), "cells"),
    "Parquet with a false footer": (list_with_a_false_footer, "cells"),
    "Parquet with one text many times in a list": (
        lambda: one_list(repeated("x" * 50_000, 20_000)),
        "unpacks",
    ),
    "Parquet with one text in many columns": (
        lambda: parquet({f"c{n}": repeated("x" * 30_000, 100) for n in range(200)}),
        "unpacks",
    ),
    "Parquet of 1,999 long columns": (
        lambda: parquet(dict.fromkeys(map(str, range(1_999)), pa.nulls(100_000, pa.int8()))),
        "cells",
    ),
    "Parquet of 30,000 row groups, gzipped": (
        lambda: gzip.compress(parquet({"prediction": pa.nulls(30_000, pa.int8())}, row_group_size=1)),
        "row groups|limit|people",
    ),
    "a zip of 1,990 parts": (lambda: parts(1_990, "1,1,3.5\n" * 50), "parts|files"),
    "a zip of 250 workbooks": (lambda: parts(250, workbook({"A1": 1, "J90000": 1})), "cells"),
    "a zip packed with bzip2": (lambda: zipped({"a.csv": bytes(200_000_000)}, zipfile.ZIP_BZIP2), "unpacks"),
    "gzip in gzip": (lambda: reduce(lambda data, _: gzip.compress(data), range(3), bytes(10**8)), "unpacks"),
    "an xz with a huge dictionary": (xz_with_a_huge_dictionary, "memory"),
    "deep JSON": (lambda: b"[" * 500_000 + b"]" * 500_000, "not a list of rows"),
    "JSON of empty lists": (lambda: gzip.compress(b"[" + b"[[]]," * 780_000 + b"[]]"), "cells"),
    "JSON of one wide row": (lambda: gzip.compress(f"[{WIDE_OBJECT}{',{}' * 100_000}]".encode()), "cells"),
    "JSON Lines of one wide row": (
        lambda: gzip.compress((WIDE_OBJECT + "\n{}" * 90_000).encode()),
        "cells|finite",
    ),
}
HONEST = {
    "Spark's 200 CSV parts": lambda: spark(lambda part: part.to_csv(index=False), "csv"),
    "Spark's 200 Parquet parts": lambda: spark(lambda part: part.to_parquet(index=False), "parquet"),
    "a workbook with notes": lambda: workbook(
        {"H2": "tuned on the probe", "Z40": "to do"}, [list(TABLE), *TABLE.to_numpy().tolist()], sheets=5
    ),
    "Parquet with lists in small row groups": lambda: TABLE.assign(
        tags=[["a", str(n)] for n in range(ROWS)], factors=[[0.5] * 64] * ROWS
    ).to_parquet(row_group_size=100, data_page_version="2.0"),
    "xz at its highest level": lambda: lzma.compress(TABLE.to_csv().encode(), preset=9),
    "a zip packed with bzip2": lambda: zipped({"a.csv": TABLE.to_csv()}, zipfile.ZIP_BZIP2),
}
