"""Splitting a dataset and storing the files that result."""

import hashlib
import zipfile
from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from tenpercent import files
from tenpercent.datasets.importing import Contents
from tenpercent.datasets.models import Dataset, Split, SplitFile
from tenpercent_scoring.progress import Progress, silent
from tenpercent_scoring.publishing import write_split
from tenpercent_scoring.solution import read_solution
from tenpercent_scoring.split import SplitRule, split_ratings

BUNDLE = "data.zip"


def make_split(
    dataset: Dataset, contents: Contents, rule: SplitRule, seed: int | None, progress: Progress = silent
) -> Split:
    ratings = contents.ratings
    cut = split_ratings(ratings, rule, seed)
    with files.scratch_folder() as scratch:
        out = scratch / "split"
        write_split(
            cut,
            out,
            items=contents.items,
            users=contents.users,
            implicit=contents.implicit,
            progress=progress,
        )
        solution = read_solution(out / "private" / "solution.csv", scale=ratings.scale)
        published = sorted(path for path in out.iterdir() if path.is_file())
        stored = [_store(path, is_published=True) for path in [*published, _bundle(published, scratch)]]
        stored += [_store(path, is_published=False) for path in sorted((out / "private").iterdir())]
    split = Split(
        dataset=dataset,
        rule=asdict(rule),
        seed=str(cut.seed),
        counts=cut.counts,
        scale_low=ratings.scale.low,
        scale_high=ratings.scale.high,
        has_times=ratings.times is not None,
        solution_key=files.store_written("splits", solution.save),
    )
    with transaction.atomic():
        split.save()
        split.files.set(stored, bulk=False)
    return split


def _bundle(paths: list[Path], folder: Path) -> Path:
    with zipfile.ZipFile(folder / BUNDLE, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        for path in paths:
            bundle.write(path, path.name)
    return folder / BUNDLE


def _store(path: Path, *, is_published: bool) -> SplitFile:
    with path.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    return SplitFile(
        name=path.name,
        is_published=is_published,
        key=files.store_path("splits", path),
        size=path.stat().st_size,
        sha256=sha256,
    )
