"""How every command speaks: results on stdout, notices and progress on stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from tenpercent_scoring.progress import Progress

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON value.")]


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        typer.echo(f"Note: {notice}", err=True)


def report(result: Mapping[str, Any], text: str, *, as_json: bool) -> None:
    typer.echo(json.dumps(result) if as_json else text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, step: bar.update(task, completed=share, description=escape(step))
