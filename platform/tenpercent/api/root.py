from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from ninja import NinjaAPI, Swagger

from tenpercent.api import competitions, datasets, organizing, submissions, teams
from tenpercent.api.auth import BearerToken, noting_token_use
from tenpercent.api.errors import explain_errors

api = NinjaAPI(
    title="tenpercent",
    version="1",
    description="Create a token on your profile page. Every error is JSON with a `message`.",
    urls_namespace="api",
    auth=BearerToken(),
    # By default, Swagger shows a badge from its makers' server.
    docs=Swagger(settings={"validatorUrl": None, "persistAuthorization": False}),
    docs_decorator=csp_update({"style-src": [UNSAFE_INLINE]}),
)
api.add_decorator(noting_token_use, mode="view")
for part in (competitions, submissions, teams, datasets, organizing):
    api.add_router("", part.router)
explain_errors(api)
