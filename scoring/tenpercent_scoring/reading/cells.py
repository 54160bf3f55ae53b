"""A column of cells as text or as numbers, whatever type its format gave it."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_SAVETXT = r"^([1-9]\.\d{18}e\+(0\d|1[0-4])|0\.0{18}e\+00)$"
_PADDING = " \t\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}"
LARGEST_EXACT_FLOAT = 2**53


def as_text(cells: pa.Array) -> pa.StringArray:
    """Stripped, and empty for a missing cell. A whole number has no decimal point."""
    try:
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
            cells = pc.binary_join(cells.cast(pa.list_(pa.string())), "|")
        elif pa.types.is_floating(cells.type):
            numbers = as_numbers(cells)
            whole = is_whole(numbers)
            integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
            others = pa.array(numbers, mask=whole | np.isnan(numbers)).cast(pa.string())
            cells = pc.if_else(whole, integers, others)
        return _without_nul(pc.utf8_trim(cells.cast(pa.string()).fill_null(""), _PADDING))
    except pa.ArrowException:
        return pa.repeat("", len(cells))


def _without_nul(text: pa.StringArray) -> pa.StringArray:
    """Parquet and JSON can hold one, which neither a CSV file nor PostgreSQL can. Looking is far quicker."""
    if np.frombuffer(text.buffers()[2] or b"", np.uint8).all():
        return text
    return pc.replace_substring(text, "\0", "\N{REPLACEMENT CHARACTER}")


def without_float_endings(ids: pa.StringArray) -> pa.StringArray:
    """pandas can write a whole column of integers as `7.0`, and numpy as `7.000000000000000000e+00`."""
    if all(pc.all(pc.match_substring_regex(part, _SAVETXT)).as_py() for part in (ids[:1], ids)):
        shortened = as_text(ids.cast(pa.float64()))
        return shortened if len(shortened.unique()) == len(ids.unique()) else ids
    if pc.all(pc.ends_with(ids, ".0")).as_py() and pc.all(pc.match_substring_regex(ids, r"^\d+\.0$")).as_py():
        return pc.utf8_slice_codeunits(ids, 0, -2)
    return ids


def is_whole(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray((np.abs(numbers) < LARGEST_EXACT_FLOAT) & (numbers == np.floor(numbers)))


def as_numbers(cells: pa.Array) -> NDArray[np.float64]:
    """NaN where a cell is not a number. A comma is a decimal comma."""
    # Arrow's cast is slow to fail, so each spelling is tried on a few cells before all of them.
    for spelling in (_as_given, as_text, _with_plain_signs):
        with suppress(pa.ArrowException):
            spelling(cells[:100]).cast(pa.float64(), safe=False)
            return np.asarray(spelling(cells).cast(pa.float64(), safe=False))
    text = _with_plain_signs(pc.utf8_normalize(as_text(cells), "NFKC"))
    return np.asarray(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None).cast(pa.float64()))


def _as_given(cells: pa.Array) -> pa.Array:
    return cells


def _with_plain_signs(cells: pa.Array) -> pa.StringArray:
    return pc.replace_substring(pc.replace_substring(as_text(cells), ",", "."), "\N{MINUS SIGN}", "-")
