"""The real settings, kept away from any real installation on this machine."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="tenpercent-tests-")
for _name in [name for name in os.environ if name.startswith("TENPERCENT_")]:
    if not _name.startswith("TENPERCENT_TEST_"):
        del os.environ[_name]
os.environ.update(
    TENPERCENT_HOME=_home.name,
    DATABASE_URL=os.environ.get("TENPERCENT_TEST_POSTGRES", ""),
    REDIS_URL=os.environ.get("TENPERCENT_TEST_REDIS", ""),
)

from tenpercent.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
