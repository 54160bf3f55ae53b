from django.contrib.auth.base_user import AbstractBaseUser

from tenpercent.audit.models import Event

SITE = "site"


def record(scope: str, actor: AbstractBaseUser | None, action: str) -> None:
    """Log an act, worded to follow its actor's name. The platform and its host have no account."""
    Event.objects.create(scope=scope, actor=actor.get_username() if actor else "", action=action)
