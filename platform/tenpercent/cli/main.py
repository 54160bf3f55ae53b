import sys

import typer

from tenpercent.cli import create, files, host, organizing, recommenders, remote, teams, upkeep
from tenpercent_scoring.errors import InputError

app = typer.Typer(
    help="Run Netflix-Prize-style competitions, and compete in them.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (remote, teams, files, recommenders, create, organizing, host, upkeep):
    app.add_typer(group.app)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
