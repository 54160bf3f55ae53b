"""From ratings that were read on this host to an open competition, with no worker involved."""

from django.db import transaction

from tenpercent.accounts.models import Account
from tenpercent.competitions import reuse
from tenpercent.competitions.models import Competition
from tenpercent.datasets.models import Dataset
from tenpercent.datasets.reading import Reading, fill
from tenpercent.datasets.splitting import store_split
from tenpercent.refusals import Refusal
from tenpercent.workflows.creating import create_draft
from tenpercent.workflows.importing import delete_dataset
from tenpercent.workflows.opening import open_competition
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.progress import Progress, silent
from tenpercent_scoring.splitting.exposure import footprint
from tenpercent_scoring.splitting.split import Split


def launch(
    plan: Competition,
    dataset: Dataset,
    reading: Reading,
    cut: Split,
    organizer: Account | None,
    *,
    as_draft: bool = False,
    accept_reuse: bool = False,
    progress: Progress = silent,
) -> Competition:
    """`plan` and `dataset` are unsaved. A refusal leaves nothing behind."""
    if not as_draft and (others := list(reuse.others_on(reading.checksum))):
        reuse.require_none_unfinished(others)
        if not accept_reuse:
            share = reuse.share_already_public(footprint(cut), others)
            raise Refusal(
                f"Earlier competitions on these ratings published {share:.0%} of what this one would hide. "
                "To use them all the same, run `tenpercent create` with --reuse."
            )
    fill(dataset, reading)
    dataset.status = Dataset.State.READY
    dataset.save()
    try:
        split = store_split(dataset, reading.contents, cut, progress)
        with transaction.atomic():
            draft = create_draft(plan, dataset, organizer, split)
            return draft if as_draft else open_competition(draft, organizer, accept_reuse=accept_reuse)
    except (InputError, KeyboardInterrupt):
        delete_dataset(dataset, organizer)
        raise
