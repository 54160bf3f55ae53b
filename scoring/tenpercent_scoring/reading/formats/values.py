"""Cells of mixed types, as a workbook or JSON gives them, turned into text."""

import json
from collections.abc import Iterable

import pyarrow as pa


def cell_text(value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return value.encode(errors="replace").decode()
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case list() if all(isinstance(part, str) for part in value):
            return cell_text("|".join(value))
        case list() | dict():
            return json.dumps(value)
    return str(value)


def text_column(values: Iterable[object]) -> pa.StringArray:
    return pa.array(map(cell_text, values), pa.string())
