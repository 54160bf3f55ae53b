"""Where work files go, and which disk it was that filled up."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_work_folder: Path | None = None


def use_work_folder(folder: Path | None) -> None:
    """Unpack archives in `folder` from now on. With None, in the system's temporary folder."""
    global _work_folder
    _work_folder = folder


def work_folder() -> Path:
    return _work_folder or Path(tempfile.gettempdir())


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def writing_in(folder: Path | str) -> Iterator[None]:
    """Add the folder to the error of a full disk. A failed write names no file by itself."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error) and not error.filename:
            error.filename = str(folder)
        raise
