from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from tenpercent.api import competitions, submissions
from tenpercent.api.auth import BearerToken, noting_token_use
from tenpercent.refusals import Refusal

api = NinjaAPI(title="tenpercent", version="1", urls_namespace="api", auth=BearerToken(), docs_url=None)
api.add_decorator(noting_token_use, mode="view")
api.add_router("", competitions.router)
api.add_router("", submissions.router)


def _error(request: HttpRequest, status: int, message: str) -> HttpResponse:
    return api.create_response(request, {"message": message}, status=status)


@api.exception_handler(Refusal)
def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    response = _error(request, refusal.status, str(refusal))
    for name, value in refusal.headers.items():
        response[name] = value
    return response


@api.exception_handler(AuthenticationError)
def unauthenticated(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _error(request, 401, "Send a valid token as “Authorization: Bearer TOKEN”.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return _error(request, 404, "There is no such thing here, or you may not see it.")


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return _error(request, 400, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors))


@api.exception_handler(MultiPartParserError)
@api.exception_handler(SuspiciousOperation)
def malformed(request: HttpRequest, error: Exception) -> HttpResponse:
    return _error(request, 400, f"The request's body cannot be read: {error}")
