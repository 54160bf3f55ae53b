"""The real settings, with a bucket that lets a test make things go wrong at an exact moment."""

from tenpercent.site.settings import *  # noqa: F403

STORAGES["default"]["BACKEND"] = "faulty_bucket.FaultyBucket"  # noqa: F405
