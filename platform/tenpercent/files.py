"""Stored files. Their keys are random, and never come from a user."""

import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar, cast

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction

T = TypeVar("T")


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


def size(key: str) -> int:
    return default_storage.size(key)


def load(key: str, parse: Callable[[BinaryIO], T]) -> T:
    with read(key) as stored:
        return parse(stored)


def copy_out(key: str, path: Path) -> Path:
    with read(key) as stored, path.open("wb") as copy:
        shutil.copyfileobj(stored, copy, 1 << 20)
    return path


def names_in(folder: str) -> list[str]:
    try:
        return default_storage.listdir(folder)[1]
    except FileNotFoundError:
        return []


def discard(key: str) -> None:
    if key:
        default_storage.delete(key)


def discard_on_commit(*keys: str) -> None:
    for key in keys:
        transaction.on_commit(partial(discard, key), robust=True)


def plain_name(name: str | None) -> str:
    """A user's file name, fit to show and to use as one part of a path."""
    kept = re.sub(r"[^\w .()+,=-]", "_", name or "").encode()[-200:].decode(errors="ignore")
    return kept.strip(" .") or "file"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as folder:
        yield Path(folder)
