import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from tests.scoring.samples import read
from tests.support.ratings import ratings_csv

from tenpercent_scoring.splitting.preview import preview_split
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
