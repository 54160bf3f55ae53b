"""Keeping ratings that have been read, and getting them back."""

from dataclasses import dataclass
from functools import partial

from tenpercent import files
from tenpercent.datasets.models import Dataset
from tenpercent_scoring import storing
from tenpercent_scoring.catalogue import Catalogue
from tenpercent_scoring.ratings import Pairs, Ratings


@dataclass(frozen=True)
class Contents:
    ratings: Ratings
    items: Catalogue | None = None
    users: Catalogue | None = None
    implicit: Pairs | None = None


def store_dataset(name: str, contents: Contents, *, is_generated: bool = False) -> Dataset:
    ratings = contents.ratings
    writers = {"ratings": partial(storing.save_ratings, ratings)}
    for kind, catalogue in (("items", contents.items), ("users", contents.users)):
        if catalogue is not None:
            writers[kind] = partial(storing.save_catalogue, catalogue)
    if contents.implicit is not None:
        writers["implicit"] = partial(storing.save_pairs, contents.implicit)
    return Dataset.objects.create(
        name=name,
        checksum=storing.checksum(ratings),
        is_generated=is_generated,
        statistics={"ratings": len(ratings), "users": len(ratings.user_ids), "items": len(ratings.item_ids)},
        stored={kind: files.store_written("datasets", write) for kind, write in writers.items()},
    )
