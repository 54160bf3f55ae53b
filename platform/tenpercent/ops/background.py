"""Found by the jobs app at start-up."""

import shutil
import time

from django.conf import settings

from tenpercent.jobs.handlers import CHORES
from tenpercent.ops import examples  # noqa: F401

SCRATCH_SECONDS = 2 * 24 * 3600


def clear_old_scratch() -> None:
    """Remove what killed processes left behind, and parsed ratings that no anchor needs any more."""
    for path in settings.SCRATCH.iterdir():
        try:
            if time.time() - path.stat().st_mtime < SCRATCH_SECONDS:
                continue
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        except FileNotFoundError:
            continue


CHORES.append(clear_old_scratch)
