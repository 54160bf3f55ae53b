import pytest
from tests.support.world import World


@pytest.fixture
def world(db, ratings_file):
    return World(ratings_file)
