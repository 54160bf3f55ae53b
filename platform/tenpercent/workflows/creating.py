"""Making a competition from ratings that have been read."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions import wording
from tenpercent.competitions.models import Competition
from tenpercent.datasets.models import Split
from tenpercent.refusals import Forbidden, Invalid
from tenpercent.workflows.anchoring import start_anchors


def check_plan(plan: Competition, organizer: Account | None) -> None:
    """Find what is wrong with an unsaved competition, before any time goes into its split."""
    if organizer and not organizer.may_create_competitions:
        raise Forbidden(f"{organizer} has not been given the right to create competitions.")
    plan.rules = plan.rules or wording.RULES
    unset = ["split", "publish_requested_at", "final_at", "house_quiz_rmse", "house_test_rmse"]
    try:
        plan.full_clean(exclude=unset)
    except ValidationError as error:
        faults = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
        raise Invalid("\n".join(faults)) from None


@transaction.atomic
def create_competition(plan: Competition, split: Split, organizer: Account | None) -> Competition:
    check_plan(plan, organizer)
    plan.split, plan.opens_at = split, timezone.now()
    plan.save()
    if organizer:
        plan.organizers.add(organizer)
    record(plan.scope, organizer, "created the competition")
    start_anchors(plan)
    return plan


@transaction.atomic
def appoint_first_admin(account: Account) -> None:
    """The first admin also takes on the competitions that were created before there was one."""
    account.is_superuser = True
    account.save(update_fields=["is_superuser"])
    account.organized.add(*Competition.objects.filter(organizers=None))
