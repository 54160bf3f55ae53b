"""Limits on what one network address may try, wide enough for a whole class behind it.

allauth's own take a lock for each address, and turn away whoever in a crowd waits a second for it.
"""

from datetime import UTC, datetime

from allauth.account.adapter import get_adapter
from django.core.cache import cache
from django.http import HttpRequest
from django.utils import timezone

from tenpercent.refusals import TooSoon

WINDOW_SECONDS = 600
MOST_POSTS = {
    "account_signup": 600,
    "account_login": 1000,
    "account_reset_password": 100,
    "account_reset_password_from_key": 300,
}


def count_attempt(request: HttpRequest, route: str) -> None:
    if request.method != "POST" or route not in MOST_POSTS:
        return
    window = int(timezone.now().timestamp() // WINDOW_SECONDS)
    key = f"attempts:{route}:{window}:{get_adapter().get_client_ip(request)}"
    cache.add(key, 0)
    if cache.incr(key) > MOST_POSTS[route]:
        ends_at = datetime.fromtimestamp((window + 1) * WINDOW_SECONDS, UTC)
        raise TooSoon("There have been too many attempts from your network. Wait a few minutes.", ends_at)
