import stat

import pytest
from django.conf import settings

from tenpercent.accounts.models import Account
from tenpercent.competitions.models import Competition
from tenpercent.refusals import Forbidden
from tenpercent.web.formatting import markdown
from tenpercent.workflows.creating import create_competition


def test_secrets_are_readable_by_their_owner_alone():
    for name in ("secret-key", "database", "files", "scratch"):
        assert stat.S_IMODE((settings.HOME / name).stat().st_mode) & 0o077 == 0


def test_pages_allow_nothing_inline_or_foreign(client, db):
    policy = client.get("/")["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert "http" not in policy


def test_an_ordinary_account_cannot_create_a_competition(world):
    plan = Competition(slug="mine", title="Mine")
    with pytest.raises(Forbidden):
        create_competition(plan, world.competition.split, Account.objects.create(username="anyone"))


def test_markdown_lets_no_markup_through():
    html = markdown("**bold** <script>alert(1)</script> [link](javascript:alert(1))")
    assert "<strong>bold</strong>" in html
    assert "<script" not in html
    assert "href" not in html
