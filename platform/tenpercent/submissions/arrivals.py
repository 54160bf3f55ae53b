from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from tenpercent.competitions.models import Competition
from tenpercent.submissions.models import Arrival

# An older one was left by a web process that died, and whose client never got a 202.
ABANDONED_AFTER = timedelta(minutes=5)


@contextmanager
def arrival(competition: Competition) -> Iterator[datetime]:
    """Stamp an upload's time of receipt, and keep the results waiting while it is stored."""
    marker = Arrival.objects.create(competition=competition, received_at=timezone.now())
    try:
        yield marker.received_at
    finally:
        marker.delete()


def is_arriving(competition: Competition) -> bool:
    return competition.arrivals.filter(received_at__gt=timezone.now() - ABANDONED_AFTER).exists()
