"""Two splits of the same ratings publish each other's hidden rows."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from tenpercent.competitions.models import Competition
from tenpercent.datasets.models import Dataset
from tenpercent.datasets.splitting import footprint_of
from tenpercent.refusals import Refusal
from tenpercent_scoring.splitting.exposure import public_share


def others_on(checksum: str, competition_id: int | None = None) -> QuerySet[Competition]:
    """The other competitions on these ratings that have opened, or are set to."""
    launched = Competition.objects.filter(dataset__checksum=checksum, opens_at__isnull=False)
    return launched.exclude(pk=competition_id or 0).select_related("prepared_split")


def any_unfinished(others: Iterable[Competition]) -> bool:
    return not all(other.is_final for other in others)


def require_none_unfinished(others: Sequence[Competition]) -> None:
    # It is not named, as it may be somebody else's and private.
    if any_unfinished(others):
        raise Refusal(
            "Another competition on these same ratings is not final yet. Each would publish many of the "
            "other's hidden ratings, so this one cannot open until that one's results are out."
        )


def lock_ratings(checksum: str) -> None:
    """Keeps two competitions on the same ratings from opening at the same moment."""
    list(Dataset.objects.filter(checksum=checksum).order_by("pk").select_for_update(no_key=True).values("pk"))


def share_already_public(footprint: NDArray[np.uint8], others: Sequence[Competition]) -> float:
    return public_share(footprint, [(footprint_of(other.split), other.solution_is_out) for other in others])
