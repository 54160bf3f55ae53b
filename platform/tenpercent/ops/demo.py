"""The demo competition and its two logins."""

import secrets
from dataclasses import dataclass
from itertools import count

from django.db import transaction

from tenpercent.accounts.models import Account
from tenpercent.accounts.tokens import issue_token
from tenpercent.competitions.models import Competition, Phase
from tenpercent.datasets.importing import Contents, store_dataset
from tenpercent.datasets.splitting import make_split
from tenpercent.ops.examples import add_example_teams, demo_account
from tenpercent.ops.sources import generate_contents
from tenpercent.refusals import Refusal
from tenpercent.workflows.creating import create_competition
from tenpercent.workflows.joining import join
from tenpercent_scoring.split import SplitRule
from tenpercent_scoring.storing import checksum

SLUG = "demo"
GENERATED = """\
The ratings in this competition are **generated**: a program invented the users, the films and their \
tastes. The teams marked *example* are generated too. Their predictions come from real models, and \
were uploaded and scored like any others.
"""


@dataclass(frozen=True)
class Login:
    username: str
    password: str
    token: str


@dataclass(frozen=True)
class Demo:
    organizer: Login
    participant: Login
    notices: list[str]


def prepare_demo(contents: Contents | None, name: str) -> Demo:
    """Create whatever is missing. Without `contents`, any demo that is there will do."""
    organizer = demo_account("demo-organizer", can_organize=True)
    participant = demo_account("demo-participant")
    competition = Competition.objects.filter(slug=SLUG).first()
    if competition and not competition.organizers.contains(organizer):
        raise Refusal(f"This site has a competition of its own called “{SLUG}”. Use another TENPERCENT_HOME.")
    notices = []
    if contents is not None:
        wanted = organizer.organized.filter(split__dataset__checksum=checksum(contents.ratings)).last()
        if competition and competition != wanted:
            notices.append(f"The earlier demo, on other ratings, is kept at /c/{_move_aside(competition)}/.")
        competition = wanted
        Competition.objects.filter(pk=wanted.pk if wanted else 0).update(slug=SLUG)
    competition = competition or _create(contents, name, organizer)
    if competition.phase == Phase.OPEN:
        join(competition, participant)
    return Demo(_new_login(organizer), _new_login(participant), notices)


def _move_aside(competition: Competition) -> str:
    slugs = (f"{SLUG}-{number}" for number in count(1))
    competition.slug = next(slug for slug in slugs if not Competition.objects.filter(slug=slug).exists())
    competition.save(update_fields=["slug"])
    return competition.slug


def _create(contents: Contents | None, name: str, organizer: Account) -> Competition:
    is_generated = contents is None
    contents = contents or generate_contents("tiny")
    dataset = store_dataset(name, contents, is_generated=is_generated)
    split = make_split(dataset, contents, SplitRule(), seed=None)
    plan = Competition(slug=SLUG, title="Demo Prize", description=GENERATED if is_generated else "")
    with transaction.atomic():
        competition = create_competition(plan, split, organizer)
        if is_generated:
            add_example_teams(competition)
    return competition


def _new_login(account: Account) -> Login:
    password = secrets.token_hex(8)
    account.set_password(password)
    account.save(update_fields=["password"])
    account.tokens.filter(name=SLUG).delete()
    return Login(account.username, password, issue_token(account, SLUG))
