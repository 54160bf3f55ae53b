import gzip
import io
from contextlib import suppress
from functools import reduce

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.scoring.reading.test_formats import SAME_RATINGS
from tests.scoring.reading.test_predictions import BY_ORDER, BY_PAIR, QUALIFYING
from tests.scoring.samples import as_bytes, parquet, read, stream, written, zipped

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.limits import MAX_LINE_BYTES, MAX_NESTING, max_prediction_bytes
from tenpercent_scoring.reading.catalogue import read_catalogue
from tenpercent_scoring.reading.pairs import read_pairs
from tenpercent_scoring.reading.predictions import read_predictions
from tenpercent_scoring.reading.ratings import read_ratings

TOO_MUCH = max_prediction_bytes(len(QUALIFYING)) + 1


def vast_workbook():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    return written(book.save)


def repetitive_workbook():
    sheet, text = '<c t="s"><v>0</v></c>' * 1000, f"<si><t>{'x' * 30_000}</t></si>"
    return zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": text, "xl/worksheets/sheet1.xml": sheet})


def vast_array():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    return written(lambda file: np.lib.format.write_array_header_1_0(file, header))


PAST_A_LIMIT = {
    "size": (lambda: b"1" * TOO_MUCH, "larger than the limit"),
    "gzip": (lambda: gzip.compress(b"1" * TOO_MUCH), "unpacks to more"),
    "zip": (lambda: zipped({"a.csv": b"1" * TOO_MUCH}), "unpacks to more"),
    "members": (lambda: zipped({f"part-{n}": "" for n in range(2001)}), "2,000 files"),
    "nesting": (
        lambda: reduce(lambda data, _: gzip.compress(data), range(MAX_NESTING + 1), b"1"),
        "packed more",
    ),
    "line": (lambda: b"1\n" + b"1" * (MAX_LINE_BYTES + 1), "line 2: longer"),
    "blank lines": (lambda: b"\n" * 1_000_000, "limit of .* lines"),
    "columns": (lambda: b"1," * 3000, "2,000 columns"),
    "rows": (lambda: parquet(prediction=np.ones(200_000)), "limit of .* rows"),
    "sheet": (vast_workbook, "limit of .* cells"),
    "shared text": (repetitive_workbook, "unpacks to more"),
    "array": (vast_array, "truncated"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(limit):
    make, message = PAST_A_LIMIT[limit]
    with pytest.raises(InputError, match=message):
        read_predictions(QUALIFYING, stream(make()))


SAMPLES = [as_bytes(content) for group in (SAME_RATINGS, BY_PAIR, BY_ORDER) for content in group.values()]
TOKENS = [*'",;\t|:\n\r {}[]-é', "::", "1", "2.5", "1e999", "nan", "user", "item", "rating", "1/2/03", "1:\n"]
token_soup = st.lists(st.sampled_from(TOKENS), max_size=40).map("".join).map(str.encode)


@st.composite
def damaged_samples(draw):
    data = bytearray(SAMPLES[draw(st.integers(0, len(SAMPLES) - 1))])
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4) | token_soup)[:6]
    return bytes(data)


@settings(max_examples=250)
@given(st.binary() | token_soup | damaged_samples())
def test_any_bytes_give_a_table_or_a_refusal(data):
    with suppress(InputError):
        assert np.isfinite(read_ratings(io.BytesIO(data)).ratings.values).all()
    with suppress(InputError):
        assert len(read_predictions(QUALIFYING, io.BytesIO(data)).values) == len(QUALIFYING)
    with suppress(InputError):
        assert len(read_pairs(io.BytesIO(data))) > 0
    with suppress(InputError):
        assert len(read_catalogue(io.BytesIO(data), "item")) > 0


@given(st.lists(st.text('ab", \n', max_size=6), min_size=1, max_size=8))
def test_no_row_is_lost_whatever_its_quoted_cell_holds(reviews):
    rows = "".join('{},1,4,"{}"\n'.format(n, review.replace('"', '""')) for n, review in enumerate(reviews))
    users = read("user,item,rating,review\n" + rows).ratings.user_ids
    assert users.to_pylist() == [str(n) for n in range(len(reviews))]
