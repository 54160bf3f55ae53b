"""Making, cloning and deleting competitions."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from tenpercent.accounts.models import Account
from tenpercent.anchors.models import Anchor
from tenpercent.audit.log import record
from tenpercent.competitions.calendar import require_unscheduled
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition
from tenpercent.competitions.presets import PRESETS
from tenpercent.competitions.validation import default_entry, validate, validate_deadlines, validate_entry
from tenpercent.datasets.models import Dataset, Split
from tenpercent.datasets.splitting import delete_split
from tenpercent.jobs.models import Job
from tenpercent.refusals import Refusal
from tenpercent.workflows import anchoring
from tenpercent.workflows.access import require_right_to_organize
from tenpercent.workflows.importing import generate_dataset
from tenpercent.workflows.organizers import appoint
from tenpercent.workflows.preparing import adopt_split, start_split
from tenpercent_baselines.registry import MODELS

CLONED = (
    *("description", "rules", "split_rule", "time_zone", "entry", "is_private", "email_domains"),
    *("daily_quota", "final_picks", "most_members", "feedback", "requires_method"),
    *("house_model", "target", "last_call_days", "hides_recipes"),
)


def plan_competition(organizer: Account | None, preset: str = "standard", **settings: Any) -> Competition:
    """An unsaved competition that has been checked, before any time goes into its data."""
    require_right_to_organize(organizer)
    plan = Competition(**{"entry": default_entry(), **PRESETS[preset].settings, **settings})
    validate(plan)
    validate_entry(plan)
    validate_deadlines(plan)
    return plan


@transaction.atomic
def create_draft(
    plan: Competition,
    dataset: Dataset,
    organizer: Account | None,
    split: Split | None = None,
    models: Iterable[str] = MODELS,
) -> Competition:
    """Without a `split`, a job makes one by the plan's rule."""
    if dataset.status != Dataset.State.READY and not dataset.is_generated:
        raise Refusal("Review and confirm the dataset first.")
    plan.dataset = dataset
    plan.save()
    if organizer:
        appoint(plan, organizer)
    Anchor.objects.bulk_create(Anchor(competition=plan, name=model) for model in models)
    record(plan.scope, organizer, "created the competition")
    if split:
        adopt_split(plan, split)
    else:
        start_split(plan)
    return plan


@transaction.atomic
def clone(original: Competition, organizer: Account, slug: str, title: str) -> Competition:
    """A draft with the same settings, pages and organizers, a new split, and no dates or people."""
    settings = {name: getattr(original, name) for name in CLONED}
    if original.house_model not in MODELS:
        del settings["house_model"]  # an organizer's file predicts the old split
    plan = plan_competition(organizer, slug=slug, title=title, **settings)
    dataset = original.dataset
    if dataset.is_generated:
        dataset = generate_dataset(organizer, f"Generated for {title}", dataset.generated_size)
    chosen = {plan.house_model, *original.anchors.values_list("name", flat=True)}
    copy = create_draft(plan, dataset, organizer, models=[model for model in MODELS if model in chosen])
    for colleague in original.organizers.order_by("pk"):
        appoint(copy, colleague)
    for page in original.pages.all():
        copy.pages.create(title=page.title, body=page.body)
    record(original.scope, organizer, f"cloned the competition as {slug}")
    return copy


def delete_draft(competition: Competition, organizer: Account) -> None:
    with locked(competition.pk) as competition:
        require_unscheduled(competition)
        split = competition.prepared_split
        for anchor in competition.anchors.all():
            anchoring.discard(anchor)
        Job.objects.filter(scope=competition.scope).delete()
        record(competition.scope, organizer, f"deleted the draft {competition.slug}")
        competition.dataset.former_organizers.add(*competition.organizers.all())
        competition.delete()
        if split:
            delete_split(split)


@transaction.atomic
def appoint_first_admin(account: Account) -> None:
    """The first admin also takes on what was created before there was one."""
    account.is_superuser = True
    account.save(update_fields=["is_superuser"])
    account.organized.add(*Competition.objects.filter(organizers=None))
    Dataset.objects.filter(owner=None).update(owner=account)
