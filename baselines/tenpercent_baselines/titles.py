"""Finding an item by its id or by its title."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from tenpercent_scoring.catalogue import Catalogue
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.wording import EXAMPLES, printable, with_examples


class Titles:
    def __init__(self, item_ids: Iterable[str], catalogue: Catalogue | None) -> None:
        known: dict[str, str] = {}
        if catalogue is not None and "title" in catalogue.columns:
            known = dict(zip(catalogue.ids.to_pylist(), catalogue.columns["title"].to_pylist(), strict=True))
        self._titles = {item_id: known.get(item_id, "") for item_id in item_ids}

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {item: _words(title) for item, title in self._titles.items()}

    def of(self, item_id: str) -> str | None:
        return self._titles[item_id] or None

    def find(self, wanted: str) -> str:
        """The id `wanted`, or of the one title that has its words, whatever their case and order."""
        if wanted in self._titles:
            return wanted
        words = _words(wanted)
        partial = {
            item: self._titles[item] for item, known in self._words.items() if words and words <= known
        }
        whole = [item for item, title in partial.items() if _words(re.sub(r"\(.*?\)", "", title)) <= words]
        matches = whole or list(partial)
        if not matches:
            sought = "id or title" if any(self._titles.values()) else "id"
            raise InputError(f"No rated item has the {sought} {printable(wanted)!r}.")
        if len(matches) > 1:
            examples = [printable(f"{item}: {partial[item]}", 100) for item in matches[:EXAMPLES]]
            problem = f"{printable(wanted)!r} could be several items, so give an id or more of the title"
            raise InputError(with_examples(problem, examples, len(matches)))
        return matches[0]


def _words(text: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    if not letters.isascii():
        letters = "".join(each for each in letters if not unicodedata.combining(each))
    return set(re.findall(r"\w+", letters))
