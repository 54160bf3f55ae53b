import numpy as np
import pytest

from tenpercent_baselines.run import run_baseline
from tenpercent_scoring.judging import integrity, ladder
from tenpercent_scoring.reading.ratings import read_ratings
from tenpercent_scoring.solution import read_solution
from tenpercent_scoring.splitting.preview import preview_split
from tenpercent_scoring.splitting.publishing import write_split
from tenpercent_scoring.splitting.split import split_ratings


def test_the_ladder_needs_a_gain_of_one_standard_error_on_the_quiz(tmp_path):
    rows = [f"{n},1,0,{'quiz' if n < 4 else 'test'}" for n in range(6)]
    (tmp_path / "solution.csv").write_text("\n".join(["user,item,rating,set", *rows]))
    solution, best = read_solution(tmp_path / "solution.csv"), np.ones(6)
    # Gains of 1, 1, 1 and -x have the mean (3 - x) / 4 and the standard error (1 + x) / 4.
    assert ladder.beats(solution, np.sqrt([0, 0, 0, 1.99, 9, 9]), best)
    assert not ladder.beats(solution, np.sqrt([0, 0, 0, 2.01, 0, 0]), best)


# On the second, every model is so close to `bias` that a copy of one proves nothing.
@pytest.mark.parametrize(
    ("ratings", "is_telling"), [("ml-100k/u.data", True), ("movietweetings-100k/ratings.dat", False)]
)
def test_on_real_ratings_disguised_copies_are_found_and_honest_runs_are_not(
    real_data, tmp_path, ratings, is_telling
):
    split = split_ratings(read_ratings(real_data / ratings).ratings, seed=0)
    write_split(split, tmp_path)

    def run(model, seed=0, probe=None, **settings):
        paths = {
            "train": tmp_path / "train.csv",
            "predict": tmp_path / "qualifying.csv",
            "out": tmp_path / "out",
        }
        run_baseline(model, **paths, probe=probe, settings=settings, seed=seed, tune=False)
        return np.loadtxt(tmp_path / "out", delimiter=",", skiprows=1, usecols=2)

    anchors = {
        model: run(model, probe=tmp_path / "probe.csv") for model in ("item-mean", "bias", "item-knn", "mf")
    }
    original = run("svdpp", factors=7)
    honest = [
        original,
        *(run(model, seed) for model in ("mf", "svdpp") for seed in (1, 2, 3)),
        *(run("item-knn", neighbors=count) for count in (2, 4, 40)),
        *[run("item-mean")] * 2,
    ]
    copies = [original.round(2) + 0.1, original + np.random.default_rng(0).normal(0, 0.005, len(original))]
    files = [integrity.sketch(each, seed=0) for each in (*honest, *copies, anchors["mf"])]
    found = integrity.find_copies(
        files,
        range(len(files)),
        [(integrity.sketch(each, seed=0), model in ("item-mean", "bias")) for model, each in anchors.items()],
        preview_split(split).typical_rmse,
    )
    first_copy = len(honest)
    assert found.copies == [(0, first_copy), (0, first_copy + 1), (first_copy, first_copy + 1)] * is_telling
    assert found.anchor_copies == [(len(files) - 1, 3)]


def test_the_first_look_loses_no_pair_that_is_within_reach():
    rng = np.random.default_rng(0)
    files = rng.normal(0, 0.01, (1500, 512)).astype(np.float32)
    files[700:] = files[rng.integers(700, size=800)] + rng.normal(0, 0.0006, (800, 512))
    reach = rng.uniform(0.005, 0.015, len(files)).astype(np.float32)

    found = {pair for block in integrity._within_reach(files, reach) for pair in zip(*block, strict=True)}

    expected = set(
        zip(*np.nonzero(np.tril(integrity._distances(files, files) < reach[:, None], -1)), strict=True)
    )
    assert len(expected) > 50
    assert {(later, earlier) for later, earlier in found if earlier < later} == expected
