from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from tenpercent.competitions.models import Competition


@contextmanager
def locked(competition_id: int) -> Iterator[Competition]:
    """A transaction with the competition as it now is, to the exclusion of every other such transaction.

    Whatever changes a competition's calendar, teams, quota or standings takes this lock, and takes it first.
    """
    with transaction.atomic():
        yield Competition.objects.select_for_update(no_key=True).get(pk=competition_id)
