"""Cells of mixed types, as a workbook or JSON gives them, turned into text."""

import json
from collections.abc import Iterable

import pyarrow as pa

from tenpercent_scoring.reading.cells import LARGEST_EXACT_FLOAT


def cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return value.encode(errors="replace").decode()
        case float() if value.is_integer() and abs(value) < LARGEST_EXACT_FLOAT:
            return str(int(value))
        case list() if all(isinstance(part, str) for part in value):
            return cell_text("|".join(value))
        case list() | dict():
            return json.dumps(value)
    return str(value)


def text_column(values: Iterable[object]) -> pa.StringArray:
    return pa.array(map(cell_text, values), pa.string())
