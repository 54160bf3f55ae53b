"""Fitting a reference model as an entrant would: on copies of the published files, and nothing else."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tenpercent import files
from tenpercent.anchors.recipes import OPTIONS
from tenpercent.datasets.models import Split
from tenpercent_scoring.progress import Progress

if TYPE_CHECKING:
    from tenpercent_baselines.run import RunReport


@contextmanager
def predictions_of(
    model: str, split: Split, progress: Progress, settings: Mapping[str, object] | None = None
) -> Iterator[tuple[Path, "RunReport"]]:
    """With `settings`, the model takes those and its defaults; without, it tunes itself on the probe."""
    from tenpercent_baselines.run import run_baseline  # loads numba, which only training workers need

    with files.scratch_folder() as folder:
        inputs = {
            file.name: files.copy_out(file.key, folder / file.name)
            for file in split.files.filter(is_published=True, name__in=OPTIONS)
        }
        out = folder / "predictions.csv"
        report = run_baseline(
            model,
            train=inputs["train.csv"],
            probe=inputs.get("probe.csv"),
            predict=inputs["qualifying.csv"],
            items=inputs.get("items.csv"),
            users=inputs.get("users.csv"),
            implicit=inputs.get("implicit.csv"),
            out=out,
            settings=settings,
            tune=settings is None,
            progress=progress,
        )
        yield out, report
