"""Python imports this at start-up where it is on the path. It shifts Django's clock by a file's seconds."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.utils import timezone


def now():
    return datetime.now(UTC) + timedelta(seconds=float(Path(os.environ["CLOCK_OFFSET_FILE"]).read_text()))


timezone.now = now
