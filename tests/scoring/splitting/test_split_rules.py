import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.scoring.samples import read
from tests.support.ratings import ratings_csv, rows_of

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.options import GUESS_EVERYTHING, ReadOptions
from tenpercent_scoring.splitting.exposure import footprint, public_share
from tenpercent_scoring.splitting.preview import preview_split
from tenpercent_scoring.splitting.publishing import write_split
from tenpercent_scoring.splitting.ready_made import as_split, read_ready_made
from tenpercent_scoring.splitting.split import Part, split_ratings
from tenpercent_scoring.splitting.split_rule import SplitRule

seeds = st.integers(0, 2**64)
CUTOFF, CUTOFF_SECONDS = "2004-01-01", 1_072_915_200


def sparse(seed):
    return read(ratings_csv(users=150, items=120, each=3, seed=seed)).ratings


@given(seeds, st.booleans())
def test_a_cutoff_holds_out_what_follows_it_and_keeps_or_drops_the_unseen(seed, keep):
    ratings = sparse(seed)
    parts = split_ratings(ratings, SplitRule("date", cutoff=CUTOFF, keep_unseen=keep), seed).parts
    train = parts == Part.TRAIN
    assert np.array_equal(train, ratings.times < CUTOFF_SECONDS)
    seen = np.isin(ratings.users, ratings.users[train]) & np.isin(ratings.items, ratings.items[train])
    assert np.array_equal(parts == Part.DROPPED, ~seen & (not keep))


@given(seeds)
def test_a_random_share_leaves_every_user_and_item_in_train(seed):
    ratings = sparse(seed)
    train = split_ratings(ratings, SplitRule("random", share=0.2), seed).parts == Part.TRAIN
    assert 0.1 < 1 - train.mean() <= 0.2 + 1e-9
    assert (set(ratings.users[train]), set(ratings.items[train])) == (set(ratings.users), set(ratings.items))


@given(seeds)
def test_minimums_hold_together_and_published_ids_have_no_gaps(seed):
    ratings = sparse(seed)
    split = split_ratings(ratings, SplitRule(min_user=2, min_item=3), seed)
    kept = split.parts != Part.DROPPED
    for codes, numbers, least in (
        (ratings.users, split.user_numbers, 2),
        (ratings.items, split.item_numbers, 3),
    ):
        published, counts = np.unique(numbers[codes[kept]], return_counts=True)
        assert counts.min() >= least
        assert list(published) == list(range(1, len(published) + 1))


def test_a_share_alone_holds_out_that_much_of_each_user():
    counts = split_ratings(
        read(ratings_csv(users=10, items=100, each=100)).ratings, SplitRule(latest=None, share=0.29)
    ).counts
    assert counts["train"] == 710


def test_the_preview_calls_thin_data_thin_and_ignores_hidden_values():
    thin = preview_split(split_ratings(sparse(0), seed=0))
    assert len([warning for warning in thin.warnings if "too thin" in warning]) == 2

    split = split_ratings(read(ratings_csv(users=400)).ratings, seed=0)
    preview = preview_split(split)
    assert (preview.warnings, preview.users_scored) == ([], 1)
    split.ratings.values[split.rows(Part.QUIZ, Part.TEST)] = 1
    assert preview_split(split) == preview


def test_the_public_share_is_what_the_files_of_two_splits_show():
    text = ratings_csv()
    header, *rows = text.splitlines()
    first, second = (split_ratings(read(each).ratings) for each in (text, "\n".join([header, *rows[::-1]])))

    def pairs(split, *parts):
        chosen, ratings = split.rows(*parts), split.ratings
        users, items = (
            ratings.user_ids.take(ratings.users[chosen]),
            ratings.item_ids.take(ratings.items[chosen]),
        )
        return set(zip(users.to_pylist(), items.to_pylist(), strict=True))

    hidden = pairs(second, Part.QUIZ, Part.TEST)
    expected = len(hidden & pairs(first, Part.TRAIN, Part.PROBE)) / len(hidden)
    assert public_share(footprint(second), [(footprint(first), False)]) == expected
    assert public_share(footprint(second), [(footprint(first), True)]) == 1


@pytest.fixture
def ready_made(tmp_path):
    def make(options=GUESS_EVERYTHING, **texts):
        for role, text in texts.items():
            (tmp_path / role).write_text(text)
        paths = {role: tmp_path / role for role in texts}
        file, parts = read_ready_made(paths.pop("train"), paths.pop("solution"), options=options, **paths)
        write_split(as_split(file.ratings, parts), tmp_path / "out")
        return lambda name: [tuple(row.values()) for row in rows_of((tmp_path / "out" / name).read_bytes())]

    return make


def test_netflixs_own_files_are_a_ready_made_split_whose_probe_leaves_train(ready_made):
    table = ready_made(
        train="1:\n9,4,2004-01-15\n10,2,2004-01-16\n2:\n9,5,2004-01-17\n",
        probe="1:\n10\n",
        qualifying="2:\n10,2005-01-01\n3:\n9,2005-01-02\n",
        solution="2:\n3\n3:\n1\n",
    )
    assert table("train.csv") == [("9", "1", "4", "2004-01-15"), ("9", "2", "5", "2004-01-17")]
    assert table("probe.csv") == [("10", "1", "2", "2004-01-16")]
    assert [row[:3] for row in table("private/solution.csv")] == [("9", "3", "1"), ("10", "2", "3")]
    assert sorted(row[3] for row in table("private/solution.csv")) == ["quiz", "test"]


def test_a_solution_sorted_by_set_is_published_in_the_order_of_its_ids(ready_made):
    table = ready_made(
        train="user,item,rating\n1,9,4\n",
        solution="user,item,rating,set\n3,1,1,quiz\n1,1,2,quiz\n4,1,3,test\n2,1,4,test\n",
        qualifying="user,item\n4,1\n3,1\n2,1\n1,1\n",
    )
    assert [(row[0], row[3]) for row in table("private/solution.csv")] == [
        ("1", "quiz"),
        ("2", "test"),
        ("3", "quiz"),
        ("4", "test"),
    ]


def test_the_date_order_holds_for_every_file_of_a_ready_made_split(ready_made):
    table = ready_made(
        ReadOptions(date_order="day-first"),
        train="user,item,rating,date\n1,1,4,01/02/2004\n",
        probe="user,item,rating,date\n1,2,3,02/03/2004\n",
        qualifying="user,item,date\n1,3,03/04/2004\n1,4,04/05/2004\n",
        solution="5\n2\n",
    )
    assert table("probe.csv") == [("1", "2", "3", "2004-03-02")]
    assert table("qualifying.csv") == [("1", "3", "2004-04-03"), ("1", "4", "2004-05-04")]


def test_a_solution_that_lost_its_leading_zeros_keeps_its_sets(ready_made):
    table = ready_made(
        train="user,item,rating\n01,9,4\n",
        qualifying="user,item\n01,1\n02,1\n03,1\n",
        solution="user,item,rating,set\n2,1,2,quiz\n3,1,3,test\n1,1,1,test\n",
    )
    assert [row[2:] for row in table("private/solution.csv")] == [("1", "test"), ("2", "quiz"), ("3", "test")]


@pytest.mark.parametrize(
    ("hidden", "cause"), [("1,1,4\n2,2,3", "shares 1 pair"), ("=A1,1,4\n2,2,3", "spreadsheet")]
)
def test_a_ready_made_split_that_is_unsafe_to_publish_is_refused(ready_made, hidden, cause):
    with pytest.raises(InputError, match=cause):
        ready_made(train="user,item,rating\n1,1,4\n", solution=f"user,item,rating\n{hidden}\n")
