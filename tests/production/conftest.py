import os

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("servers") and "TENPERCENT_TEST_POSTGRES" not in os.environ:
        pytest.skip("needs the servers of make test-production")
