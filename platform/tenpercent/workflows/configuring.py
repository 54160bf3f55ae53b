"""Changing a competition's settings, texts and organizers."""

from collections.abc import Mapping

from django.db import transaction
from django.shortcuts import get_object_or_404

from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.calendar import require_unfinished
from tenpercent.competitions.locking import locked
from tenpercent.competitions.models import Competition, Page, Phase
from tenpercent.competitions.validation import validate, validate_entry
from tenpercent.refusals import Invalid, Refusal
from tenpercent.workflows.anchoring import freeze_house_score

ENTRY_SETTINGS = {"entry", "is_private", "email_domains"}
CHANGEABLE_WHEN_FINAL = {"title", "description", *ENTRY_SETTINGS}


def fixed_settings(competition: Competition) -> set[str]:
    """What participants rely on from the opening, and so can no longer change."""
    if competition.phase == Phase.DRAFT:
        return set()
    fixed = {"time_zone", "feedback", "final_picks"}
    if competition.house_quiz_rmse is not None:
        fixed.add("house_model")
    if competition.target is not None:
        fixed.add("target")
    return fixed


def configure(competition: Competition, organizer: Account, settings: Mapping[str, object]) -> None:
    with locked(competition.pk) as competition:
        changes = {name: value for name, value in settings.items() if value != getattr(competition, name)}
        if changes.keys() - CHANGEABLE_WHEN_FINAL:
            require_unfinished(competition)
        if fixed := changes.keys() & fixed_settings(competition):
            raise Refusal(f"Fixed since the competition opened: {', '.join(map(_words, sorted(fixed)))}.")
        if "rules" in changes and competition.phase != Phase.DRAFT:
            competition.earlier_rules.create(version=competition.rules_version, text=competition.rules)
            competition.rules_version += 1
        if "house_model" in changes:
            if not competition.anchors.filter(name=changes["house_model"]).exists():
                raise Invalid("The house anchor has to be one of the competition's anchors.")
            competition.house_quiz_rmse = competition.house_test_rmse = None
        for name, value in changes.items():
            setattr(competition, name, value)
            is_text = name in ("rules", "description")
            record(competition.scope, organizer, f"edited the {name}" if is_text else _describe(name, value))
        validate(competition)
        if changes.keys() & ENTRY_SETTINGS:
            validate_entry(competition)
        competition.save()
        freeze_house_score(competition)


def _words(setting: str) -> str:
    return setting.replace("_", " ")


def _describe(setting: str, value: object) -> str:
    return f"set “{_words(setting)}” to {'none' if value in (None, '') else value}"


@transaction.atomic
def save_page(page: Page, organizer: Account) -> None:
    page.save()
    record(page.competition.scope, organizer, f"saved the page {page}")


@transaction.atomic
def delete_page(page: Page, organizer: Account) -> None:
    record(page.competition.scope, organizer, f"deleted the page {page}")
    page.delete()


def add_organizer(competition: Competition, organizer: Account, username: str) -> None:
    with locked(competition.pk) as competition:
        account = Account.objects.filter(username__iexact=username, is_active=True).first()
        if account is None:
            raise Invalid(f"There is no account called {username}.")
        if competition.memberships.filter(account=account).exists():
            raise Refusal(f"{account} competes here, and so cannot be shown the answers.")
        competition.organizers.add(account)
        record(competition.scope, organizer, f"made {account} an organizer")


def remove_organizer(competition: Competition, organizer: Account, account_id: int) -> None:
    with locked(competition.pk) as competition:
        account = get_object_or_404(competition.organizers, pk=account_id)
        if competition.organizers.count() == 1:
            raise Refusal("A competition needs at least one organizer.")
        competition.organizers.remove(account)
        competition.former_organizers.add(account)
        record(competition.scope, organizer, f"removed {account} from the organizers")
