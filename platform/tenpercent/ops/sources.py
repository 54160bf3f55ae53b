"""Ratings from files on this host, or generated."""

from pathlib import Path

from tenpercent import files
from tenpercent.datasets.importing import Contents
from tenpercent_scoring.progress import Progress, silent
from tenpercent_scoring.reading.catalogue import find_catalogue, read_catalogue
from tenpercent_scoring.reading.options import ReadOptions
from tenpercent_scoring.reading.pairs import read_pairs
from tenpercent_scoring.reading.ratings import read_ratings
from tenpercent_scoring.synth import write_synthetic


def read_contents(
    ratings: Path,
    options: ReadOptions,
    *,
    items: Path | None = None,
    users: Path | None = None,
    implicit: Path | None = None,
    progress: Progress = silent,
) -> tuple[Contents, list[str]]:
    read = read_ratings(ratings, options, progress=progress)
    contents = Contents(
        read.ratings,
        items=read_catalogue(items, "item") if items else find_catalogue(ratings, "item"),
        users=read_catalogue(users, "user") if users else None,
        implicit=read_pairs(implicit) if implicit else None,
    )
    return contents, read.notices


def generate_contents(size: str) -> Contents:
    with files.scratch_folder() as folder:
        write_synthetic(size, folder / "ratings.csv", items_out=folder / "items.csv")
        return read_contents(folder / "ratings.csv", ReadOptions(), items=folder / "items.csv")[0]
