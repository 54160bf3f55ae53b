"""Accepting an upload."""

import hashlib
from datetime import datetime
from typing import Any

from django.core.files import File
from django.utils import timezone

from tenpercent import files
from tenpercent.accounts.models import Account
from tenpercent.competitions.calendar import require_open
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.jobs.queueing import enqueue
from tenpercent.refusals import Forbidden, Refusal, TooLarge
from tenpercent.submissions.arrivals import arrival
from tenpercent.submissions.models import COUNTED, NOTE_LENGTH, Submission
from tenpercent.submissions.quota import require_few_refusals, require_quota
from tenpercent.workflows.access import Visit
from tenpercent.workflows.scoring import SCORE
from tenpercent_scoring.limits import max_prediction_bytes


def admit(visit: Visit, length: int) -> Account:
    """Check all that can be checked before an upload's body is read.

    That excludes the quota: the body may repeat an earlier submission, which is free.
    """
    account, team = visit.as_member()
    require_open(visit.competition)
    require_few_refusals(team, timezone.now())
    rows = visit.competition.split.qualifying_rows
    if length > (limit := max_prediction_bytes(rows)):
        raise TooLarge(f"This upload has {length:,} bytes. The limit for {rows:,} predictions is {limit:,}.")
    return account


def submit(competition: Competition, account: Account, upload: "File[Any]", note: str = "") -> Submission:
    """Store an upload, charge the quota and queue the scoring. Call it as soon as the last byte is in."""
    with arrival(competition) as received_at:
        digest = hashlib.sha256()
        for chunk in upload.chunks():
            digest.update(chunk)
        draft = Submission(
            account=account,
            received_at=received_at,
            file_name=_one_line(upload.name or "predictions")[-255:],
            file_key=files.store("submissions", upload),
            sha256=digest.hexdigest(),
            note=_one_line(note)[:NOTE_LENGTH],
        )
        try:
            submission = _accept(competition.pk, account, draft, received_at)
        except Refusal:
            files.discard(draft.file_key)
            raise
    if submission is not draft:
        files.discard(draft.file_key)
    return submission


def _accept(competition_id: int, account: Account, draft: Submission, received_at: datetime) -> Submission:
    with locked(competition_id) as competition:
        membership = competition.memberships.select_related("team").filter(account=account).first()
        if membership is None:
            raise Forbidden("Join this competition first.")
        team = membership.team
        if same := team.submissions.filter(sha256=draft.sha256, status__in=COUNTED).first():
            return same
        require_open(competition, received_at)
        require_quota(competition, team, received_at)
        draft.competition, draft.team = competition, team
        draft.save()
        draft.charged_to.add(*team.memberships.values_list("account", flat=True))
        enqueue(SCORE, draft.pk, competition.scope)
        return draft


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())
