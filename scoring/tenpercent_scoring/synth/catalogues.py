"""The side features of generated items and users."""

import csv
from collections.abc import Iterable, Sequence
from itertools import compress, product
from pathlib import Path

import numpy as np

from tenpercent_scoring.synth.world import AGE_GROUPS, GENRES, REGIONS, Items, Users

ADJECTIVES = (
    "Reluctant Inflatable Velvet Punctual Sideways Borrowed Drowsy Clockwork Polite Marzipan Damp Spare"
)
NOUNS = "Walrus Teapot Accordion Lighthouse Turnip Librarian Zeppelin Umbrella Badger Trombone Dumpling Comet"
PLACES = (
    "Quillmoor Zembly Snorrow Plinthia Vexhollow Obbleton Crumbleigh Yarnwick Fizzmark Gullibar Mopsworth"
)


def write_items(items: Items, out: Path, rng: np.random.Generator) -> None:
    names = [
        "The {} {} of {}".format(*words) for words in product(*map(str.split, (ADJECTIVES, NOUNS, PLACES)))
    ]
    rng.shuffle(names)
    rows = []
    for index, (year, genres) in enumerate(zip(items.years, items.genres, strict=True)):
        sequel, name = divmod(index, len(names))
        title = f"{names[name]} {sequel + 1}" if sequel else names[name]
        rows.append((index + 1, title, year, "|".join(compress(GENRES, genres))))
    _write(out, ("item", "title", "year", "genres"), rows)


def write_users(users: Users, out: Path) -> None:
    features = enumerate(zip(users.age_groups, users.regions, strict=True), 1)
    rows = ((user, AGE_GROUPS[age], REGIONS[region]) for user, (age, region) in features)
    _write(out, ("user", "age_group", "region"), rows)


def _write(out: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with out.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
