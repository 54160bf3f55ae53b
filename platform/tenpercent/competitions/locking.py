from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from tenpercent.competitions.models import Competition, new_key


@contextmanager
def locked(competition_id: int) -> Iterator[Competition]:
    """A transaction with the competition as it now is, to the exclusion of every other such transaction.

    Whatever changes a competition's calendar, teams, quota or standings takes this lock, and takes it first.
    So the revision that it replaces tells when a copy of the board is out of date.
    """
    with transaction.atomic():
        competition = Competition.objects.select_for_update(no_key=True).get(pk=competition_id)
        competition.revision = new_key()
        competition.save(update_fields=["revision"])
        yield competition
