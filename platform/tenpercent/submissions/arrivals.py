"""Uploads that are on their way in. The results wait for those that may turn out to be in time.

Each leaves a mark in storage. A row would first have to wait for the database, and so could be overtaken.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from tenpercent import files
from tenpercent.competitions.models import Competition

# Beyond these, a mark belongs to a stalled client or to a web process that died.
LONGEST_UPLOAD = timedelta(hours=2)
LONGEST_WAIT = timedelta(minutes=5)


def _folder(competition: Competition) -> str:
    return f"arrivals/{competition.pk}"


@contextmanager
def arrival(competition: Competition) -> Iterator[None]:
    name = f"{timezone.now().timestamp():.6f}-{uuid.uuid4().hex}"
    key = default_storage.save(f"{_folder(competition)}/{name}", ContentFile(b""))
    try:
        yield
    finally:
        files.discard(key)


def is_arriving(competition: Competition) -> bool:
    deadline = competition.closes_at
    if deadline is None or timezone.now() > deadline + LONGEST_WAIT:
        return False
    starts = (float(name.partition("-")[0]) for name in files.names_in(_folder(competition)))
    return any((deadline - LONGEST_UPLOAD).timestamp() < start < deadline.timestamp() for start in starts)
