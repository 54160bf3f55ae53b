import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from tenpercent.cli.main import main

BASELINE = "--train train.csv --predict pairs.csv --out out.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of small files, and returns its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    Path("train.csv").write_text("user,item,rating\nann,007,5\nann,b,3\nbob,007,4\nbob,c,1\n")
    Path("probe.csv").write_text("user,item,rating\ncat,007,3\ncat,b,2\n")
    Path("pairs.csv").write_text("user,item\nbob,b\nzed,007\nann,new\n")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["tenpercent", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code, out, err)

    return run


def test_baseline_writes_the_rows_in_order_with_their_own_ids(run):
    code, _, err = run(f"baseline item-mean {BASELINE}")
    written = pd.read_csv("out.csv", dtype={"item": str})
    assert code == 0
    assert written[["user", "item"]].to_numpy().tolist() == [["bob", "b"], ["zed", "007"], ["ann", "new"]]
    assert written.prediction.tolist() == pytest.approx([3, 4.5, 3.25])
    assert "1 of 3 rows to predict (33.3%) have a user with no rating" in err


def test_baseline_reports_as_json(run):
    _, out, _ = run(f"baseline mf {BASELINE} --probe probe.csv --set factors=4 --set epochs=3 --json")
    report = json.loads(out)
    assert {"fit_seconds", "predict_seconds"} <= report.keys()
    assert (report["settings"]["factors"], len(report["curve"])) == (4, 3)
    assert report["probe_rmse"] == report["curve"][-1]


def test_ratings_in_the_file_to_predict_change_nothing(run):
    run(f"baseline svdpp {BASELINE}")
    without = Path("out.csv").read_bytes()
    Path("pairs.csv").write_text("user,item,rating\nbob,b,1\nzed,007,5\nann,new,1\n")
    Path("out.csv").unlink()
    run(f"baseline svdpp {BASELINE}")
    assert Path("out.csv").read_bytes() == without


def test_a_lowered_step_is_pointed_out(run):
    assert "the step was lowered" in run(f"baseline mf {BASELINE} --set step=10 --set vector_shrinkage=0")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"baseline magic {BASELINE}", "The models are: global-mean"),
        (f"baseline mf {BASELINE} --set factors", "is not KEY=VALUE"),
        (f"baseline mf {BASELINE} --set neighbors=3", "no setting 'neighbors'"),
        (f"baseline mf {BASELINE} --probe missing.csv", "missing.csv"),
        (f"baseline mf {BASELINE} --out nowhere/out.csv", "no folder nowhere"),
        (f"baseline mf {BASELINE} --out train.csv", "one of the input files"),
        (f"baseline timesvdpp {BASELINE}", "no times"),
        ("synth --size huge --out out.csv", "The sizes are"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(run, line, message):
    code, out, err = run(line)
    assert code in (1, 2)
    assert message in err
    assert not out
    assert not Path("out.csv").exists()


def test_synth_reports_its_size_and_noise_floor(run):
    _, out, _ = run("synth --size tiny --out out.csv --items-out items.csv --seed 1 --json")
    report, ratings = json.loads(out), pd.read_csv("out.csv")
    assert report["ratings"] == len(ratings)
    assert 0 < report["noise_floor"] < ratings.rating.std()
    assert len(pd.read_csv("items.csv")) == ratings["item"].nunique()
