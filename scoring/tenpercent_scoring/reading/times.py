"""Times in any of their spellings, as seconds since 1970 in UTC."""

import calendar
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.ratings import SECONDS_A_DAY
from tenpercent_scoring.reading.cells import as_numbers, as_text
from tenpercent_scoring.reading.options import DateOrder
from tenpercent_scoring.reading.table import Table

Floats = NDArray[np.float64]

_SPELLING = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +)?"
    r"(?P<a>\d{1,4}|\pL+)(?:st|nd|rd|th)?[-/., 年]+(?P<b>\d{1,2}|\pL+)(?:st|nd|rd|th)?[-/., 月]+(?P<c>\d{1,4})[.日]?"
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r"[\s\pZ]*(?:(?P<half>[ap])\.?m\.?)? *(?:z|utc|gmt)? *(?:(?P<zone>[+-]\d\d?):?(?P<zone_minute>\d\d)?)?)?$"
)
_CTIME = r"^(\pL+ \pL+ +\d+) ([\d:]+(?: [+-]\d+| utc)?) (\d{4})$"
_MONTHS = pa.array("jan feb mar apr may jun jul aug sep oct nov dec".split())  # noqa: SIM905
_EARLIEST, _LATEST = calendar.timegm((1800, 1, 1, 0, 0, 0)), calendar.timegm((2200, 1, 1, 0, 0, 0))
_EXCEL_DAY_OF_1970 = 25_569
_UNITS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


class TimeReader:
    """Reads one column, batch by batch. What a spelling leaves open is settled once, for the whole file."""

    def __init__(self, table: Table, column: int, order: DateOrder | None) -> None:
        self._table, self._column, self._order = table, column, order
        self._from_number: Callable[[Floats], Floats] | None = None

    def read(self, cells: pa.Array) -> Floats:
        """NaN where a cell is not a time."""
        seconds = np.floor(self._read(cells))
        return np.where((seconds >= _EARLIEST) & (seconds < _LATEST), seconds, np.nan)

    def _read(self, cells: pa.Array) -> Floats:
        if pa.types.is_date(cells.type):
            cells = cells.cast(pa.timestamp("ms"), safe=False)
        if pa.types.is_timestamp(cells.type):
            return _seconds(cells)
        if np.isfinite(as_numbers(cells[:100])).mean() > 0.5:
            numbers = as_numbers(cells)
            self._from_number = self._from_number or _unit_of(numbers)
            return self._from_number(np.where(np.isfinite(numbers), numbers, np.nan))
        for iso in (pa.timestamp("s"), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowException):
                cells[:100].cast(iso)
                return _seconds(cells.cast(iso))
        encoded = as_text(cells).dictionary_encode()
        spelled = _Spelled.of(encoded.dictionary)
        if self._order is None and spelled.depends_on_order().any():
            self._order = self._find_order()
        return spelled.seconds(self._order)[np.asarray(encoded.indices)]

    def _find_order(self) -> DateOrder:
        example = ""
        for batch in self._table.batches([self._column]):
            cells = as_text(batch.columns[self._column])
            spelled = _Spelled.of(cells)
            open_rows = spelled.depends_on_order()
            day_first, month_first = open_rows & (spelled.a > 12), open_rows & (spelled.b > 12)
            if day_first.any() or month_first.any():
                return "day-first" if day_first.sum() >= month_first.sum() else "month-first"
            if open_rows.any() and not example:
                row = int(open_rows.argmax())
                example = f"{self._table.place(batch, row)}: {cells[row].as_py()!r}"
        raise InputError(
            f"{self._table.name}, {example} could have the day or the month first, and no other date "
            "settles it. Say which, with --date-order day-first or --date-order month-first."
        )


def is_spelled_date(cells: pa.StringArray) -> NDArray[np.bool_]:
    return np.isfinite(_Spelled.of(cells).c)


def _seconds(timestamps: pa.Array) -> Floats:
    return as_numbers(timestamps.cast(pa.int64())) / _UNITS_A_SECOND[timestamps.type.unit]


def _unit_of(numbers: Floats) -> Callable[[Floats], Floats]:
    """Told by size: read as seconds, any of the others would be a time in 1970 or far in the future."""
    low, middle, high = np.percentile(numbers[np.isfinite(numbers)], [1, 50, 99], method="nearest")
    if 1900 <= low <= high <= 2100:
        return lambda years: _days(years, np.ones_like(years), np.ones_like(years)) * SECONDS_A_DAY
    if 20_000 <= low <= high <= 70_000:
        return lambda days: np.round((days - _EXCEL_DAY_OF_1970) * SECONDS_A_DAY)
    if 1900_01_01 <= low <= high <= 2100_12_31:
        return _compact_date
    if 1900_01_01_000000 <= low <= high <= 2100_12_31_000000:
        return lambda n: _compact_date(n // 1e6) + n // 1e4 % 100 * 3600 + n // 100 % 100 * 60 + n % 100
    units = next((units for units in _UNITS_A_SECOND.values() if abs(middle) < _LATEST * units), 1)
    return lambda numbers: numbers / units


def _compact_date(numbers: Floats) -> Floats:
    return _days(numbers // 10_000, numbers // 100 % 100, numbers % 100) * SECONDS_A_DAY


def _days(year: Floats, month: Floats, day: Floats) -> Floats:
    plausible = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(plausible, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    start, end = (
        (months + n).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) for n in (0, 1)
    )
    return np.where(plausible & (day <= end - start), start + day - 1, np.nan)


@dataclass(frozen=True)
class _Spelled:
    """Dates as their three parts in written order, with months' names turned into numbers."""

    a: Floats
    b: Floats
    c: Floats
    year_first: NDArray[np.bool_]
    a_is_named: NDArray[np.bool_]
    b_is_named: NDArray[np.bool_]
    clock: Floats

    @classmethod
    def of(cls, cells: pa.StringArray) -> "_Spelled":
        cells = pc.replace_substring_regex(pc.utf8_lower(cells), _CTIME, r"\1 \3 \2")
        match = pc.extract_regex(cells, _SPELLING)
        parts = {
            field.name: part.fill_null("") for field, part in zip(match.type, match.flatten(), strict=True)
        }

        def number(name: str) -> Floats:
            digits = pc.ascii_ltrim(parts[name], "+-")
            return as_numbers(pc.if_else(pc.ascii_is_decimal(digits), digits, None))

        def month(name: str) -> Floats:
            return as_numbers(pc.index_in(pc.utf8_slice_codeunits(parts[name], 0, 3), _MONTHS)) + 1

        hour, minute, second, zone, zone_minute = (
            np.nan_to_num(number(name)) for name in ("hour", "minute", "second", "zone", "zone_minute")
        )
        valid = (hour <= 24) & (minute < 60) & (second <= 60)
        half = as_numbers(pc.index_in(parts["half"], pa.array(["a", "p"])))
        hour = np.where(np.isnan(half), hour, hour % 12 + 12 * half)
        offset = (zone * 3600 + zone_minute * 60) * np.where(pc.starts_with(parts["zone"], "-"), -1, 1)
        named_a, named_b = month("a"), month("b")
        return cls(
            a=np.fmax(number("a"), named_a),
            b=np.fmax(number("b"), named_b),
            c=number("c"),
            year_first=number("a") > 31,
            a_is_named=np.isfinite(named_a),
            b_is_named=np.isfinite(named_b),
            clock=np.where(valid, hour * 3600 + minute * 60 + second - offset, np.nan),
        )

    def depends_on_order(self) -> NDArray[np.bool_]:
        differ = np.abs(self.a - self.b) > 0
        return np.asarray(differ & ~(self.year_first | self.a_is_named | self.b_is_named))

    def seconds(self, order: DateOrder | None) -> Floats:
        month_first = self.a_is_named | (self.depends_on_order() & (order == "month-first"))
        year = np.where(self.year_first, self.a, self.c)
        year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
        month = np.where(month_first, self.a, self.b)
        day = np.where(self.year_first, self.c, np.where(month_first, self.b, self.a))
        return _days(year, month, day) * SECONDS_A_DAY + self.clock
