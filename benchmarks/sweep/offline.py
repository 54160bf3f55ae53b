"""The commands and functions that need no site."""

from pathlib import Path

import pandas as pd
from benchmarks.sweep.timing import Sheet, size_of

from tenpercent_baselines.advisor import Advisor
from tenpercent_baselines.item_space import ItemSpace
from tenpercent_baselines.recommender import Recommender
from tenpercent_baselines.registry import MODELS
from tenpercent_baselines.run import prepare_ratings

TRAIN, QUALIFYING, SAMPLE = "split/train.csv", "split/qualifying.csv", "split/sample_submission.csv"


def prepare(sheet: Sheet, folder: Path, size: str, seed: int) -> None:
    sheet.command(
        f"synth --size {size} --seed {seed} --out ratings.csv --items-out items.csv", folder, "ratings.csv"
    )
    sheet.command("split ratings.csv --items items.csv --out split", folder, "ratings.csv", "split")


def _visits(model: str, ratings: int) -> float:
    return ratings * MODELS[model].load().cost


def commands_and_functions(sheet: Sheet, folder: Path) -> None:
    train, pairs = (pd.read_csv(folder / name, parse_dates=["date"]) for name in (TRAIN, QUALIFYING))
    items, fit = pd.read_csv(folder / "split/items.csv"), _visits("mf", len(train))
    Advisor(train.head(2000), items).recommend(train["user"][0])  # compiles

    sheet.command("--help", folder, kind="client")
    sheet.command("inspect ratings.csv", folder, "ratings.csv")
    sheet.command(f"check {QUALIFYING} {SAMPLE}", folder, QUALIFYING, SAMPLE)
    sheet.command(f"score split/private/solution.csv {SAMPLE}", folder, "split/private/solution.csv", SAMPLE)
    for command in ("similar", "recommend"):
        sheet.command(f"{command} 1 --train {TRAIN} --items split/items.csv", folder, TRAIN, visits=fit)

    with sheet.timing("prepare_ratings", size=size_of(folder / TRAIN)):
        prepare_ratings(folder / TRAIN, folder / "train.npz")
    with sheet.timing("Recommender.fit", visits=fit):
        model = Recommender.fit("mf", train, tune=False)
    with sheet.timing("Recommender.predict", visits=10 * len(pairs)):
        model.predict(pairs)
    with sheet.timing("Recommender.predict, one pair"):
        model.predict(pairs.head(1))
    weight = sum(array.nbytes for array in model.model.arrays.values()) / 10  # arrays need no parsing
    with sheet.timing("Recommender.save", size=weight):
        model.save(folder / "model.npz")
    with sheet.timing("Recommender.load", size=weight):
        Recommender.load(folder / "model.npz")
    with sheet.timing("Advisor", visits=fit):
        advisor = Advisor(train, items)
        space = advisor.space
    calls = {
        "Advisor.similar": lambda: advisor.similar(items["title"][0]),
        "Advisor.recommend": lambda: advisor.recommend(1),
        "Advisor.recommend, a new user": lambda: advisor.recommend(ratings={1: 5, 2: 1}),
        "ItemSpace.main_axes": space.main_axes,
    }
    for name, call in calls.items():
        with sheet.timing(name):
            call()
    with (folder / "space").open("w+b") as file, sheet.timing("ItemSpace.save and load"):
        space.save(file)
        file.seek(0)
        ItemSpace.load(file)


def models(sheet: Sheet, folder: Path, with_blend: bool) -> None:
    """`blend` runs all the others again, which on large data takes many minutes."""
    train = pd.read_csv(folder / TRAIN, parse_dates=["date"])
    items = pd.read_csv(folder / "split/items.csv")
    for model in (name for name in MODELS if with_blend or name != "blend"):
        few = train.head(2000)
        Recommender.fit(model, few, items=items, tune=False).predict(few)  # compiles
        visits = sum(_visits(name, len(train)) for name in (MODELS if model == "blend" else [model]))
        files = f"--train {TRAIN} --predict {QUALIFYING} --items split/items.csv --out p.csv"
        line = f"baseline {model} --no-tune {files}"
        sheet.command(line, folder, TRAIN, QUALIFYING, "p.csv", name=f"baseline {model}", visits=visits)
