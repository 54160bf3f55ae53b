"""The real settings, kept away from any real installation on this machine."""

import os
import tempfile

from tests.support.servers import settings_for_a_new_site

_home = tempfile.TemporaryDirectory(prefix="tenpercent-tests-")
for _name in list(os.environ):
    if _name.startswith(("TENPERCENT_", "DATABASE_URL", "REDIS_URL")) and "_TEST_" not in _name:
        del os.environ[_name]
os.environ.update(settings_for_a_new_site(), TENPERCENT_HOME=_home.name)

from tenpercent.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A test is one transaction, which may stand idle for as long as a model takes to compile.
DATABASES["default"]["OPTIONS"].pop("options", None)  # noqa: F405
