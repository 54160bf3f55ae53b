import io
import tracemalloc

import numpy as np
import pyarrow as pa
import pytest
from tests.support.ratings import ratings_csv

from tenpercent_scoring import keys
from tenpercent_scoring.ratings import Ratings, Scale
from tenpercent_scoring.reading.ratings import read_ratings
from tenpercent_scoring.splitting.exposure import footprint, public_share
from tenpercent_scoring.splitting.overlap import Sample, sample_of, share_ratings
from tenpercent_scoring.splitting.split import Part, split_ratings
from tenpercent_scoring.splitting.split_rule import SplitRule


def rows_from(seed):
    return [line.split(",") for line in ratings_csv(users=400, seed=seed).splitlines()[1:]]


def read(rows):
    text = "\n".join(map(",".join, [["user", "item", "rating", "timestamp"], *rows]))
    return read_ratings(io.BytesIO(text.encode()), name="ratings.csv").ratings


ROWS = rows_from(seed=1)
COPIES = {
    "a few rows dropped": ROWS[7:],
    "more users added": ROWS + [[f"new-{user}", *rest] for user, *rest in rows_from(seed=2)],
    "a fiftieth": ROWS[::50],
    "another order": ROWS[::-1],
    "another scale": [[user, item, str(20 * int(rating)), time] for user, item, rating, time in ROWS],
    "leading zeros": [[f"00{user}", *rest] for user, *rest in ROWS],
}


@pytest.mark.parametrize("size", [10**6, 3000])
@pytest.mark.parametrize("copy", COPIES)
def test_ratings_are_recognised_by_their_overlap(copy, size):
    original, changed = (sample_of(read(rows), size) for rows in (ROWS, COPIES[copy]))
    assert share_ratings(original, changed)
    assert share_ratings(changed, original)


@pytest.mark.parametrize("seed", range(2, 8))
def test_unrelated_ratings_with_the_same_ids_are_not(seed):
    other = rows_from(seed)
    assert len({tuple(row[:2]) for row in other} & {tuple(row[:2]) for row in ROWS}) > 5000
    assert not share_ratings(sample_of(read(ROWS)), sample_of(read(other)))


def test_other_users_of_the_same_items_and_a_few_chance_matches_are_no_overlap():
    users = sorted({row[0] for row in ROWS})
    next_user = dict(zip(users, np.roll(users, 1), strict=True))
    for rows in ([[next_user[user], *rest] for user, *rest in ROWS], ROWS[:5]):
        assert not share_ratings(sample_of(read(ROWS)), sample_of(read(rows)))


def test_real_data_sets_overlap_with_their_own_parts_alone(real_data):
    names = ["ml-100k/u.data", "ml-100k/u1.test", "ml-1m/train.csv.gz", "ml-latest-small/ratings.csv"]
    samples = [sample_of(read_ratings(real_data / name).ratings) for name in names]
    pairs = [(a, b) for a in range(4) for b in range(a) if share_ratings(samples[a], samples[b])]
    assert pairs == [(1, 0)]


def pairs_of(split, *parts):
    rows, ratings = split.rows(*parts), split.ratings
    users, items = ratings.user_ids.take(ratings.users[rows]), ratings.item_ids.take(ratings.items[rows])
    return set(zip(users.to_pylist(), items.to_pylist(), strict=True))


@pytest.mark.parametrize("solution_is_out", [False, True])
@pytest.mark.parametrize("rule", [SplitRule(), SplitRule(kind="random")])
def test_the_public_share_is_what_the_files_of_two_splits_show(rule, solution_is_out, monkeypatch):
    monkeypatch.setattr(keys, "BLOCK_ROWS", 1000)
    first, second = (
        split_ratings(read(rows), rule, seed) for seed, rows in enumerate([ROWS[900:], ROWS[::-1]])
    )
    hidden = pairs_of(second, Part.QUIZ, Part.TEST)
    public = pairs_of(first, *(Part if solution_is_out else (Part.TRAIN, Part.PROBE)))

    def share(own_size, other_size):
        earlier = [(sample_of(first.ratings, other_size), footprint(first), solution_is_out)]
        return public_share(sample_of(second.ratings, own_size), footprint(second), earlier)

    assert share(10**6, 10**6) == len(hidden & public) / len(hidden)
    assert share(10**6, 3000) == pytest.approx(len(hidden & public) / len(hidden), abs=0.06)


def test_sampling_takes_memory_for_a_block_and_not_for_every_rating(monkeypatch):
    monkeypatch.setattr(keys, "BLOCK_ROWS", 10_000)
    ids, rows = pa.array(map(str, range(1000))), np.arange(10**6, dtype=np.int32)
    ratings = Ratings(
        users=rows // 1000,
        items=rows % 1000,
        user_ids=ids,
        item_ids=ids,
        values=rows % 5.0,
        scale=Scale(0, 4),
    )
    tracemalloc.start()
    sample = sample_of(ratings, 5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(ratings)

    sample.save(stored := io.BytesIO())
    assert len(Sample.load(stored).hashes) == pytest.approx(5000, rel=0.05)
