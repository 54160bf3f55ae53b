import pytest
from django.core.cache import cache
from tests.support.world import World

from tenpercent.jobs.running import work


@pytest.fixture
def world(db, ratings_file):
    cache.clear()
    return World(ratings_file)


@pytest.fixture
def mail(settings, mailoutbox):
    """Turns mail on. Calling it sends what waits, and returns all that has been sent."""
    settings.MAIL_IS_SET_UP = True

    def deliver():
        work("errands")
        return mailoutbox

    return deliver
