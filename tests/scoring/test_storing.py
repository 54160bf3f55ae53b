from functools import partial

import numpy as np
import pytest
from tests.scoring.samples import CSV, EXPECTED, ROWS, lines, read, rows_of, stream, written

from tenpercent_scoring import storing
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.keys import sort_keys
from tenpercent_scoring.reading.catalogue import read_catalogue

SAVED = written(partial(storing.save_ratings, read(CSV).ratings))


def test_ratings_come_back_as_they_were_saved():
    ratings = storing.load_ratings(stream(SAVED))
    assert (rows_of(ratings), ratings.scale, ratings.weights) == (EXPECTED, (1, 4.5), None)


def test_pairs_come_back_without_any_rating():
    pairs = storing.load_pairs(stream(written(partial(storing.save_pairs, read(CSV).ratings))))
    assert rows_of(pairs) == [(user, item, time) for user, item, _, time in EXPECTED]


def test_a_catalogue_comes_back_as_it_was_saved(tmp_path):
    catalogue = read_catalogue(stream("item,title,format\n007,Été,\n"), "item")
    storing.save_catalogue(catalogue, tmp_path / "items")
    assert storing.load_catalogue(tmp_path / "items") == catalogue


def test_another_kind_of_file_or_a_damaged_one_is_refused():
    with pytest.raises(InputError, match="found 'ratings 1'"):
        storing.load_catalogue(stream(SAVED))
    with pytest.raises(InputError, match="damaged"):
        storing.load_ratings(stream(SAVED[:-40]))


def test_the_checksum_follows_the_ratings_and_not_the_file():
    def checksum(content):
        return storing.checksum(read(content).ratings)

    assert checksum(CSV) == checksum(lines("{}::{}::{}", rows=ROWS[::-1]))
    assert (
        len({checksum(CSV), checksum(CSV.replace("4.5", "4")), checksum(CSV.replace("\n9,", "\n90,"))}) == 3
    )


@pytest.mark.parametrize("step", [1, 2**58])
def test_keys_of_any_size_sort_stably(step):
    keys = np.random.default_rng(0).integers(9, size=100) * step
    expected = np.argsort(keys, kind="stable")
    assert np.array_equal(sort_keys(keys), expected)
    assert (np.diff(keys) >= 0).all()
