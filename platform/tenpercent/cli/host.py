"""Commands for the server's host. Django is imported only once one of them runs."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tenpercent.cli.console import JsonFlag, notify, progress_bar, report
from tenpercent.cli.reading_options import with_read_options
from tenpercent.site import start
from tenpercent_scoring.reading.options import ReadOptions

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")]
Items = Annotated[Path | None, typer.Option(exists=True, help="A catalogue of the items.")]


@app.command()
@with_read_options
def demo(
    ratings: Annotated[Path | None, typer.Option(exists=True, help="Default: generated ratings.")] = None,
    items: Items = None,
    port: Port = 8000,
    *,
    options: ReadOptions,
    as_json: JsonFlag = False,
) -> None:
    """Serve a ready-made competition, and print its logins."""
    from tenpercent.ops.address import listen

    if items and not ratings:
        raise typer.BadParameter("--items needs --ratings.")
    listener = listen("127.0.0.1", port)
    start.open_site()

    from django.conf import settings

    from tenpercent.ops import serving
    from tenpercent.ops.demo import SLUG, prepare_demo
    from tenpercent.ops.sources import read_contents

    contents, notices = read_contents(ratings, options, items=items) if ratings else (None, [])
    made = prepare_demo(contents, ratings.name if ratings else "Generated ratings")
    del contents
    notify([*notices, *made.notices])
    logins = {"organizer": made.organizer, "participant": made.participant}
    text = "\n".join(
        [
            f"\ntenpercent is running at {settings.PUBLIC_URL}/c/{SLUG}/\n",
            *(
                f"  {role:12} username {login.username:17} password {login.password}\n"
                f"  {'':12} token {login.token}"
                for role, login in logins.items()
            ),
            f"\nThe data is kept in {settings.HOME}. Ctrl-C stops everything.",
        ]
    )
    result = {"url": settings.PUBLIC_URL} | {role: asdict(login) for role, login in logins.items()}
    serving.serve(listener, lambda: report(result, text, as_json=as_json))


@app.command()
def serve(
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    public_url: Annotated[str | None, typer.Option(help="Where people reach the site.")] = None,
) -> None:
    """Migrate, then run the site and its workers."""
    from tenpercent.ops.address import listen

    listener = listen(host, port, public_url)
    start.open_site()

    from django.conf import settings
    from django.urls import reverse

    from tenpercent.accounts import first_admin
    from tenpercent.ops import serving

    text = f"tenpercent is running at {settings.PUBLIC_URL}/"
    if first_admin.first_admin() is None:
        link = settings.PUBLIC_URL + reverse("setup", args=[first_admin.make_key()])
        text += f"\nThere is no admin yet. This link creates one, once, within a day:\n  {link}"
    serving.serve(listener, lambda: typer.echo(text))


@app.command()
@with_read_options
def create(
    slug: Annotated[str, typer.Argument(help="The competition's name in addresses.")],
    ratings: Annotated[Path, typer.Option(exists=True, help="The ratings to split.")],
    items: Items = None,
    users: Annotated[Path | None, typer.Option(exists=True, help="Features of the users.")] = None,
    implicit: Annotated[Path | None, typer.Option(exists=True, help="Pairs seen but not rated.")] = None,
    title: Annotated[str | None, typer.Option(help="Default: the slug.")] = None,
    organizer: Annotated[str | None, typer.Option(help="A username. Default: the first admin.")] = None,
    quota: Annotated[int, typer.Option(min=1, max=1000, help="Submissions a team and day.")] = 5,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a secret, random one.")] = None,
    *,
    options: ReadOptions,
    as_json: JsonFlag = False,
) -> None:
    """Create a competition from ratings on this host, and open it."""
    start.open_site()

    from tenpercent.accounts.first_admin import first_admin
    from tenpercent.accounts.models import Account
    from tenpercent.competitions.models import Competition
    from tenpercent.datasets.importing import store_dataset
    from tenpercent.datasets.splitting import make_split
    from tenpercent.ops.sources import read_contents
    from tenpercent.workflows.creating import check_plan, create_competition
    from tenpercent_scoring.split import SplitRule

    account = Account.objects.filter(username__iexact=organizer).first() if organizer else first_admin()
    if organizer and account is None:
        raise typer.BadParameter(f"There is no account called {organizer}.", param_hint="--organizer")
    plan = Competition(slug=slug, title=title or slug, daily_quota=quota)
    check_plan(plan, account)
    with progress_bar() as progress:
        contents, notices = read_contents(
            ratings, options, items=items, users=users, implicit=implicit, progress=progress
        )
        split = make_split(store_dataset(ratings.name, contents), contents, SplitRule(), seed, progress)
    create_competition(plan, split, account)
    notify(notices)
    sizes = ", ".join(f"{name} {rows:,}" for name, rows in split.counts.items())
    report({"slug": slug, **split.counts}, f"Created /c/{slug}/: {sizes}.", as_json=as_json)


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False
)
def manage(context: typer.Context) -> None:
    """Run one of Django's commands."""
    start.manage(context.args)
