"""Reading what is known of items or users."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenpercent_scoring.catalogue import STANDARD_ITEM_COLUMNS, Catalogue, CatalogueKind
from tenpercent_scoring.reading.cells import without_float_endings
from tenpercent_scoring.reading.containers import Source, unpack
from tenpercent_scoring.reading.faults import Faults
from tenpercent_scoring.reading.headers import columns_named
from tenpercent_scoring.reading.kinds import ITEMS, USERS
from tenpercent_scoring.reading.members import NoSuchMemberError
from tenpercent_scoring.reading.opening import open_table
from tenpercent_scoring.reading.table import Table

Columns = dict[str, pa.StringArray]

_KINDS = {"item": ITEMS, "user": USERS}
_MOVIELENS_GENRES = (
    "unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama",
    "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western",
)  # fmt: skip
_U_ITEM = ["item", "title", "release_date", "video_release_date", "imdb_url", *_MOVIELENS_GENRES]
_YEAR = r"\b(?P<year>(?:1[5-9]|20)\d\d)\b"
_YEAR_IN_TITLE = r"\((?P<year>(?:1[5-9]|20)\d\d)[^()]*\)[^\d]*$"


def read_catalogue(source: Source, kind: CatalogueKind, *, name: str | None = None) -> Catalogue:
    """`source` may be a whole download, such as a MovieLens zip."""
    with open_table(source, name, _KINDS[kind]) as table:
        cells = table.first_rows()
        header = table.labels if table.header else _header_by_shape(cells, kind)
        key = _id_column(header, kind)
        rows = _distinct_rows(table, cells, key)
    columns: Columns = {}
    for n, label in enumerate(header):
        if n != key and (table.header is None or table.header[n]):
            columns[f"{label} {n + 1}" if label in (*columns, kind) else label] = cells[n].take(rows)
    return Catalogue(
        without_float_endings(cells[key].take(rows)), _standardize(columns) if kind == "item" else columns
    )


def find_catalogue(source: Source, kind: CatalogueKind, *, name: str | None = None) -> Catalogue | None:
    """The catalogue that came in the same archive or folder as the ratings, if one did."""
    try:
        with unpack(source, name, replace(_KINDS[kind], only_known_files=True)):
            pass
    except NoSuchMemberError:
        return None
    return read_catalogue(source, kind, name=name)


def _header_by_shape(cells: list[pa.StringArray], kind: CatalogueKind) -> list[str]:
    """MovieLens's older files have no header."""

    def all_match(column: int, pattern: str) -> bool:
        return column < len(cells) and pc.all(pc.match_substring_regex(cells[column], pattern)).as_py()

    if kind == "user" and len(cells) == 5 and all_match(2, "^[MF]$"):
        known = ["user", "age", "gender", "occupation", "zip"]
    elif kind == "user" and len(cells) == 5 and all_match(1, "^[MF]$"):
        known = ["user", "gender", "age", "occupation", "zip"]
    elif kind == "user":
        known = ["user"]
    elif len(cells) == len(_U_ITEM) and all_match(len(cells) - 1, "^[01]$"):
        known = _U_ITEM
    elif all_match(1, r"^(\d{4}|NULL|)$"):
        known = ["item", "year", "title"]
    else:
        known = ["item", "title", "year" if all_match(2, r"^(\d{4}|NULL|)$") else "genres"]
    return [known[n] if n < len(known) else f"column {n + 1}" for n in range(len(cells))]


def _id_column(header: list[str], kind: CatalogueKind) -> int:
    titles = columns_named("title", header)
    named = [n for role in (kind, "id") for n in columns_named(role, header) if n not in titles]
    return named[0] if named else 0


def _distinct_rows(table: Table, cells: list[pa.StringArray], key: int) -> pa.Array:
    """A row may be repeated, but two rows may not disagree about one id."""
    firsts = pc.index_in(cells[key], cells[key])
    disagree = np.any([np.asarray(pc.not_equal(column, column.take(firsts))) for column in cells], axis=0)
    missing = np.asarray(pc.equal(cells[key], ""))
    if missing.any() or disagree.any():
        faults, start = Faults(table), 0
        for batch in table.batches([key]):
            rows, start = slice(start, start + len(batch)), start + len(batch)
            faults.add(batch, key, missing[rows], "with no id")
            faults.add(batch, key, (disagree & ~missing)[rows], "whose id an earlier, different row has too")
        faults.refuse_if_any()
    return firsts.unique()


def _standardize(columns: Columns) -> Columns:
    """Gives title, year and genres those names and one spelling, and keeps the other columns after them."""
    found: Columns = {}
    for role in STANDARD_ITEM_COLUMNS:
        if named := columns_named(role, list(columns)):
            label = list(columns)[named[0]]
            found[role] = columns[label] if "date" in label.lower() else columns.pop(label)

    spellings = (("year", _YEAR), ("title", _YEAR_IN_TITLE))
    years = [
        pc.extract_regex(found[role], pattern).flatten()[0] for role, pattern in spellings if role in found
    ]
    if years and ("year" in found or years[0].null_count < len(years[0])):
        found["year"] = pc.coalesce(*years, "")

    if columns.keys() >= set(_MOVIELENS_GENRES):
        flags = [
            pc.if_else(pc.equal(columns.pop(genre), "1"), f"{genre}|", "") for genre in _MOVIELENS_GENRES
        ]
        found["genres"] = pc.binary_join_element_wise(*flags[1:], "")
    if "genres" in found:
        genres = pc.replace_substring_regex(
            found["genres"], r"""^\(no genres listed\)$|^\[['"]?|['"]?\]$""", ""
        )
        found["genres"] = pc.ascii_trim(
            pc.replace_substring_regex(genres, r"""['"]?\s*[|,;]\s*['"]?""", "|"), "|"
        )
    standard = {role: found[role] for role in STANDARD_ITEM_COLUMNS if role in found}
    return standard | {label: column for label, column in columns.items() if label not in standard}
