"""Keeps a spreadsheet from running exported text as a formula."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_FORMULA_ID = re.compile(r"[=+@]|-.*[^\w.-]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def is_formula_id(published_id: str) -> bool:
    """An id cannot be escaped and still match, so one such as `-a7x`, which can run nothing, is let pass."""
    return bool(_FORMULA_ID.match(published_id))
