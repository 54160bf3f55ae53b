"""The API knows callers by token alone. It ignores cookies, so it needs no CSRF check."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from tenpercent.accounts.models import Account
from tenpercent.accounts.tokens import token_owner


class TokenRequest(HttpRequest):
    auth: Account


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Account | None:
        return token_owner(token)


def _no_token(request: HttpRequest) -> bool:
    return "Authorization" not in request.headers


TOKEN_OPTIONAL = [BearerToken(), _no_token]


def caller(request: TokenRequest) -> Account | None:
    return request.auth if isinstance(request.auth, Account) else None
