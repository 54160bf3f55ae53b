from datetime import datetime

from django.utils import timezone

from tenpercent.competitions.models import Competition, Phase
from tenpercent.refusals import Refusal

NOT_OPEN = {
    Phase.DRAFT: "This competition has not opened yet.",
    Phase.CLOSED: "This competition is closed.",
    Phase.FINAL: "This competition is closed, and its results are final.",
}


def require_open(competition: Competition, at: datetime | None = None) -> None:
    if reason := NOT_OPEN.get(competition.phase_at(at or timezone.now())):
        raise Refusal(reason)


def require_unfinished(competition: Competition) -> None:
    if competition.is_final:
        raise Refusal("The results are final, so this can no longer change.")
