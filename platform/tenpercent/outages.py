"""Telling a server that is out, which is worth waiting for, from a fault in the code."""

from contextlib import suppress

from django.db import InterfaceError, OperationalError

# Both kinds of storage, and mail, raise OSError.
_OUTAGES: list[type[Exception]] = [OperationalError, InterfaceError, OSError]
with suppress(ImportError):
    from redis import RedisError

    _OUTAGES.append(RedisError)


def is_outage(error: Exception) -> bool:
    return isinstance(error, tuple(_OUTAGES)) and not isinstance(error, FileNotFoundError)


def cause_of(error: Exception) -> str:
    """What is out, as a clause for users. It quotes nothing of the error, which could hold a secret."""
    if isinstance(error, OperationalError | InterfaceError):
        return "the database cannot be used"
    return "the storage cannot be used" if isinstance(error, OSError) else "Redis is out of reach"
