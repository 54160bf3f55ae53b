from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

CatalogueKind = Literal["item", "user"]

STANDARD_ITEM_COLUMNS = ("title", "year", "genres")


@dataclass(frozen=True)
class Catalogue:
    """What is known of each item, or of each user. Every cell is text, and empty where unknown."""

    ids: pa.StringArray
    columns: dict[str, pa.StringArray]

    def __len__(self) -> int:
        return len(self.ids)
