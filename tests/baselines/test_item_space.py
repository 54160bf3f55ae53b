import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tenpercent_baselines.advisor import Advisor
from tenpercent_baselines.item_space import ItemSpace
from tenpercent_baselines.run import run_baseline
from tenpercent_scoring.errors import InputError


@pytest.fixture
def space():
    """Two camps, and an obscure item that happens to look perfect."""
    return ItemSpace(
        item_ids=["gore", "ghosts", "kisses", "weddings", "obscure"],
        vectors=np.array([[1, 0.1], [1, -0.1], [-1, 0.1], [-1, -0.1], [2, 0.2]], np.float32),
        biases=np.array([0, 0, 0, 0, 1], np.float32),
        counts=np.array([200, 200, 200, 200, 2]),
        mean=3,
        deviation=1,
        low=1,
        high=5,
    )


def test_it_loads_without_numba_or_pandas():
    code = "import sys, tenpercent_baselines.item_space; print({'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_barely_rated_item_does_not_lead_a_list(space):
    assert [item for item, _ in space.similar("gore", 2)] == ["ghosts", "obscure"]
    assert space.fold_in({"gore": 5, "kisses": 1}, 1)[0][0] == "ghosts"


def test_folding_in_follows_the_ratings_and_leaves_them_out(space):
    assert [item for item, _ in space.fold_in({"gore": 1, "kisses": 5})] == ["weddings", "obscure", "ghosts"]
    assert len(space.fold_in({})) == 5


def test_the_first_axis_parts_the_camps(space):
    places = space.main_axes()
    assert places.shape == (5, 2)
    assert np.sign(places[:4, 0]).tolist() == [1, 1, -1, -1]


def test_it_survives_saving_and_refuses_other_files(space):
    file = io.BytesIO()
    space.save(file)
    assert ItemSpace.load(io.BytesIO(file.getvalue())).fold_in({"gore": 4}) == space.fold_in({"gore": 4})
    with pytest.raises(InputError, match="not a saved item space"):
        ItemSpace.load(io.BytesIO(b"text"))


def test_mf_writes_the_space_of_the_rated_items(ratings, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("train", "probe", "predict", "out")}
    ratings[:2000].to_csv(files["train"], index=False)
    ratings[2000:].to_csv(files["probe"], index=False)
    files["predict"].write_text("user,item\nann,unrated\n")
    run_baseline("mf", **files, space_out=tmp_path / "space", tune=False)
    with (tmp_path / "space").open("rb") as file:
        space = ItemSpace.load(file)
    expected = ratings["item"].astype(str).value_counts().to_dict()
    assert dict(zip(space.item_ids, space.counts, strict=True)) == expected


def test_the_advisor_takes_frames_and_prefers_a_whole_title(ratings):
    advisor = Advisor(ratings, pd.DataFrame({"item": [0, 7], "title": ["Fly, The (1986)", "The Fly II"]}))
    assert advisor.similar("the fly") == advisor.similar(0)
    seen = set(ratings["item"][ratings.user == "user 3"].astype(str))
    assert len({each.item for each in advisor.recommend("user 3", 5)} - seen) == 5
