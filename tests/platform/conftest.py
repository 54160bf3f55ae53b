from datetime import UTC, datetime

import pytest
import time_machine
from django.core.cache import cache
from tests.support.world import World

from tenpercent.jobs.running import work


@pytest.fixture(autouse=True)
def s3_requests_are_signed_with_the_real_time(settings, monkeypatch):
    def now():
        hatch = time_machine.escape_hatch
        return (hatch.datetime.datetime if hatch.is_travelling() else datetime).now(UTC)

    if settings.S3_BUCKET:
        monkeypatch.setattr("botocore.auth.get_current_datetime", now)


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
