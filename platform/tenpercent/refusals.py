"""How a rule says no. Pages, the API and the commands each show these in their own way."""

import math
from datetime import datetime

from django.utils import timezone

from tenpercent_scoring.errors import InputError


class Refusal(InputError):
    """The act is not possible as things stand. The message tells the person why."""

    status = 409

    @property
    def headers(self) -> dict[str, str]:
        return {}


class Invalid(Refusal):
    status = 400


class Forbidden(Refusal):
    status = 403


class TooLarge(Refusal):
    status = 413


class TooSoon(Refusal):
    status = 429

    def __init__(self, message: str, retry_at: datetime) -> None:
        super().__init__(message)
        self.retry_at = retry_at

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(max(1, math.ceil((self.retry_at - timezone.now()).total_seconds())))}


class Busy(TooSoon):
    status = 503
