"""Telling a server that is out, which is worth waiting for, from a fault in the code."""

import errno
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import InterfaceError, OperationalError

from tenpercent_scoring.disks import is_disk_full

_MIN_FREE_BYTES = 1_000_000
_POSTGRES_DISK_FULL = "53100"

# Both kinds of storage, and mail, raise OSError.
_OUTAGES: list[type[Exception]] = [OperationalError, InterfaceError, OSError]
with suppress(ImportError):
    from redis import RedisError

    _OUTAGES.append(RedisError)


def is_outage(error: Exception) -> bool:
    return isinstance(error, tuple(_OUTAGES)) and not isinstance(error, FileNotFoundError)


def cause_of(error: Exception) -> str:
    """What is out, as a clause for users. It quotes nothing of the error, which could hold a secret."""
    if folder := full_folder(error):
        if folder.is_relative_to(settings.HOME):
            return "the disk of the site's home is full"
        return "a disk outside the site's home is full"
    if getattr(error.__cause__, "sqlstate", None) == _POSTGRES_DISK_FULL:
        return "the disk of the database server is full"
    if isinstance(error, OperationalError | InterfaceError):
        return "the database cannot be used"
    if not isinstance(error, OSError):
        return "Redis is out of reach"
    if error.errno == errno.EROFS:
        return "the disk of the site's home is read-only"
    return "the storage cannot be used"


def full_folder(error: Exception) -> Path | None:
    """A folder on the disk whose being full caused the error, if that was the cause."""
    if isinstance(error, OSError) and is_disk_full(error):
        path = Path(error.filename or settings.HOME).absolute()
        return path if path.is_dir() else path.parent
    code = getattr(error.__cause__, "sqlite_errorname", "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
        folder = Path(str(settings.DATABASES["default"]["NAME"])).absolute().parent
        # With no room for the files beside its database, SQLite reports only that it failed.
        with suppress(OSError):
            if code == "SQLITE_FULL" or shutil.disk_usage(folder).free < _MIN_FREE_BYTES:
                return folder
    return None
