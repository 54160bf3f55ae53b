"""Commands that work on files alone, with no server."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tenpercent.cli import reading_options as reading
from tenpercent.cli.console import JsonFlag, notify, progress_bar, report
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.options import ReadOptions

app = typer.Typer()

RatingsPath = Annotated[Path, typer.Argument(metavar="RATINGS", help="A file, an archive or a folder.")]
PredictionsPath = Annotated[Path, typer.Argument(metavar="PREDICTIONS")]


@app.command()
@reading.with_read_options
def inspect(
    ratings: RatingsPath,
    *,
    options: ReadOptions,
    as_json: JsonFlag = False,
) -> None:
    """Show how a ratings file is read."""
    from tenpercent_scoring.reading.ratings import read_ratings
    from tenpercent_scoring.summary import describe, summarize

    with progress_bar() as progress:
        file = read_ratings(ratings, options, progress=progress)
    notify(file.notices)
    understood = {"duplicates": file.duplicates, "columns": file.columns, "preview": file.preview}
    report(asdict(summarize(file.ratings)) | understood, describe(file), as_json=as_json)


@app.command()
@reading.with_read_options
def split(
    ratings: RatingsPath,
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    seed: Annotated[int | None, typer.Option(help="Repeats a split. Whoever guesses it can too.")] = None,
    items: Annotated[Path | None, typer.Option(help="Titles, years and genres of the items.")] = None,
    users: Annotated[Path | None, typer.Option(help="Features of the users.")] = None,
    implicit: Annotated[Path | None, typer.Option(help="Pairs that were seen but not rated.")] = None,
    publish_item: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of --items to publish. Default: title, year, genres."),
    ] = None,
    publish_user: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of --users to publish. Default: none."),
    ] = None,
    *,
    options: ReadOptions,
    as_json: JsonFlag = False,
) -> None:
    """Split ratings into train, probe and qualifying files, and a private solution."""
    from tenpercent_scoring.publishing import PRIVATE, refuse_to_overwrite, write_split
    from tenpercent_scoring.reading.catalogue import find_catalogue, read_catalogue
    from tenpercent_scoring.reading.pairs import read_pairs
    from tenpercent_scoring.reading.ratings import read_ratings
    from tenpercent_scoring.split import split_ratings

    refuse_to_overwrite(out)
    item_catalogue = read_catalogue(items, "item") if items else find_catalogue(ratings, "item")
    user_catalogue = read_catalogue(users, "user") if users else None
    if publish_user and not users and (user_catalogue := find_catalogue(ratings, "user")) is None:
        raise InputError(f"--publish-user needs --users, since {ratings.name} comes with no file of users.")
    user_columns = publish_user or []
    with progress_bar() as progress:
        file = read_ratings(ratings, options, progress=progress)
        progress(0, "Splitting")
        result = split_ratings(file.ratings, seed=seed)
        manifest = write_split(
            result,
            out,
            items=item_catalogue,
            users=user_catalogue,
            implicit=read_pairs(implicit) if implicit else None,
            item_columns=publish_item or None,
            user_columns=user_columns,
            progress=progress,
        )
    notify(file.notices)
    if user_catalogue and not publish_user:
        notify(
            [f"No user feature is published. --publish-user picks from: {', '.join(user_catalogue.columns)}."]
        )
    lines = [f"{part:<6}{rows:>12,}" for part, rows in manifest["counts"].items()]
    lines.append(f"Written to {out}. Publish everything but {out / PRIVATE}.")
    report(manifest["counts"], "\n".join(lines), as_json=as_json)


@app.command()
def check(
    qualifying: Annotated[Path, typer.Argument(metavar="QUALIFYING")],
    predictions: PredictionsPath,
    scale: reading.ScaleOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Validate predictions as the server will, before spending an upload."""
    from tenpercent_scoring.manifest import scale_of_split
    from tenpercent_scoring.reading.pairs import read_pairs
    from tenpercent_scoring.reading.predictions import read_predictions

    bounds = reading.parse_scale(scale) or scale_of_split(qualifying)
    read = read_predictions(read_pairs(qualifying), predictions, scale=bounds)
    notify(read.notices)
    rows = len(read.values)
    report({"rows": rows}, f"{predictions.name} is valid, with {rows:,} predictions.", as_json=as_json)


@app.command()
def score(
    solution: Annotated[Path, typer.Argument(metavar="SOLUTION", help="A solution, or any ratings file.")],
    predictions: PredictionsPath,
    scale: reading.ScaleOption = None,
    date_order: reading.DateOrderOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compute the RMSE of predictions, at full precision."""
    from tenpercent_scoring import metrics
    from tenpercent_scoring.manifest import scale_of_split
    from tenpercent_scoring.reading.predictions import read_predictions
    from tenpercent_scoring.solution import read_solution

    options = reading.read_options(scale=scale, date_order=date_order)
    bounds = options.scale or scale_of_split(solution)
    answers = read_solution(solution, scale=bounds, date_order=options.date_order)
    read = read_predictions(answers.qualifying, predictions, scale=answers.scale)
    notify(read.notices)
    scores = asdict(metrics.score(answers, read.values))
    result = {name: value for name, value in scores.items() if value is not None}
    report(result, "\n".join(f"{name:<6}{value}" for name, value in result.items()), as_json=as_json)
