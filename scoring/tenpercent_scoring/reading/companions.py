"""The files that may come with ratings."""

from collections.abc import Mapping
from pathlib import Path

from tenpercent_scoring.catalogue import Catalogue, CatalogueKind
from tenpercent_scoring.ratings import Pairs
from tenpercent_scoring.reading.catalogue import find_catalogue, read_catalogue
from tenpercent_scoring.reading.pairs import read_pairs


def read_companions(paths: Mapping[str, Path]) -> tuple[Catalogue | None, Catalogue | None, Pairs | None]:
    """`items`, `users` and `implicit`. A catalogue that is not given is looked for beside the `ratings`."""

    def catalogue(kind: CatalogueKind) -> Catalogue | None:
        given = paths.get(f"{kind}s")
        return read_catalogue(given, kind) if given else find_catalogue(paths["ratings"], kind)

    return (
        catalogue("item"),
        catalogue("user"),
        read_pairs(paths["implicit"]) if "implicit" in paths else None,
    )
