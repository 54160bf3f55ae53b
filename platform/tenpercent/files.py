"""Stored files. Keys are random and made here, so a name from a user never becomes a path."""

import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from django.conf import settings
from django.core.files.storage import default_storage


def store(kind: str, content: IO[Any]) -> str:
    return default_storage.save(f"{kind}/{uuid.uuid4().hex}", content)


def store_path(kind: str, path: Path) -> str:
    with path.open("rb") as content:
        return store(kind, content)


def store_written(kind: str, write: Callable[[BinaryIO], object]) -> str:
    with scratch_folder() as folder:
        with (folder / kind).open("wb") as draft:
            write(draft)
        return store_path(kind, folder / kind)


def read(key: str) -> BinaryIO:
    return cast(BinaryIO, default_storage.open(key))


def copy_out(key: str, path: Path) -> Path:
    with read(key) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy, 1 << 20)
    return path


def discard(key: str) -> None:
    if key:
        default_storage.delete(key)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as folder:
        yield Path(folder)
