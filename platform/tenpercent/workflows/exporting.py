"""What organizers take away: tables for grading, and the teams' files."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

from django.db.models import Count, Max
from django.shortcuts import get_object_or_404

from tenpercent import files
from tenpercent.accounts.models import Account
from tenpercent.audit.log import record
from tenpercent.competitions.models import Admission, Competition
from tenpercent.datasets.models import SplitFile
from tenpercent.filenames import plain_name
from tenpercent.standings.board import whole_board
from tenpercent.standings.feedback import feedback
from tenpercent.standings.rows import anchor_rows
from tenpercent.submissions.models import COUNTED
from tenpercent.teams.models import Method
from tenpercent.workflows.admitting import invitation_link

Table = Iterator[list[object]]
Archive = Iterator[tuple[str, Callable[[], BinaryIO]]]


def standings_table(competition: Competition) -> Table:
    """A row for each person, also for those who never submitted and for roster rows that never joined."""
    yield [
        *("roster_id", "name", "username", "email", "team", "status", "rank", "quiz_rmse", "test_rmse"),
        *("improvement", "entries", "anchors_beaten", "best_anchor_beaten", "has_method", "rules_version"),
    ]
    board = whole_board(competition)
    placed = {row.id: row for row in board if row.kind == "team"}
    anchors = anchor_rows(competition)
    seats = list(competition.seats.select_related("account"))
    seat_of = {seat.account_id: seat for seat in seats}
    accepted = dict(competition.acceptances.values_list("account").annotate(Max("version")))
    members: defaultdict[int, list[tuple[int, str, str]]] = defaultdict(list)
    people = competition.memberships.values_list("team", "account", "account__username", "account__email")
    for team_id, account_id, username, email in people:
        members[team_id].append((account_id, username, email))
    counted = competition.submissions.filter(status__in=COUNTED, is_late=False)
    unranked_teams = competition.teams.filter(standing=None)
    submitted = set(counted.filter(team__in=unranked_teams).values_list("team", flat=True))

    teams = competition.teams.annotate(method_count=Count("methods")).order_by("pk")
    for team in sorted(
        teams, key=lambda team: (placed[team.pk].rank or 0) if team.pk in placed else len(teams) + 1
    ):
        if row := placed.get(team.pk):
            beaten = [anchor.name for anchor in anchors if row.score < anchor.score]
            result = ["ranked", row.rank, row.quiz_rmse, row.test_rmse, row.improvement, row.entries]
            result += [len(beaten), beaten[0] if beaten else None]
        else:
            unranked = "not scored yet" if team.pk in submitted else "never submitted"
            result = ["disqualified" if team.disqualified_for else unranked, *[None] * 7]
        for account_id, *person in members[team.pk]:
            seat, version = seat_of.get(account_id), accepted.get(account_id)
            roster = [seat.roster_id, seat.name] if seat else [None, None]
            yield [*roster, *person, team.name, *result, "yes" if team.method_count else "no", version]

    joined = set(competition.memberships.values_list("account", flat=True))
    for seat in (seat for seat in seats if seat.account_id not in joined):
        status = "account deleted" if seat.account and not seat.account.is_active else "never joined"
        yield [seat.roster_id, seat.name, seat.account, seat.email, None, status, *[None] * 9]
    admitted = competition.admissions.filter(state=Admission.State.GRANTED).select_related("account")
    for admission in admitted.exclude(account__in=competition.memberships.values("account")):
        if admission.account_id not in seat_of:
            yield [None, None, admission.account, admission.account.email, None, "never joined", *[None] * 9]


def submissions_table(competition: Competition) -> Table:
    yield [
        *("id", "team", "username", "received_at", "file", "sha256", "note", "status", "message"),
        *("quiz_rmse", "test_rmse", "final_pick", "late"),
    ]
    picks = {pk for chosen in competition.standings.values_list("picks", flat=True) for pk in chosen}
    submissions = competition.submissions.select_related("team", "account").defer("sketch")
    for each in submissions.order_by("received_at", "pk").iterator():
        told = feedback(competition, each)
        received = each.received_at.astimezone(competition.zone).isoformat(timespec="seconds")
        yield [
            *(each.pk, each.team, each.account, received, each.file_name, each.sha256, each.note),
            *(told.status.value, told.message, told.quiz_rmse, told.test_rmse),
            *("yes" if fact else "no" for fact in (each.pk in picks, each.is_late)),
        ]


def roster_table(competition: Competition) -> Table:
    yield ["roster_id", "name", "email", "link", "username"]
    for seat in competition.seats.select_related("account"):
        yield [seat.roster_id, seat.name, seat.email, invitation_link(seat.key), seat.account]


def hand_out_hidden_file(competition: Competition, organizer: Account, name: str) -> SplitFile:
    found = get_object_or_404(competition.split.files, is_published=False, name=name)
    record(competition.scope, organizer, f"downloaded the hidden file {name}")
    if name == "solution.csv":
        Competition.objects.filter(pk=competition.pk).update(solution_is_out=True)
    return found


def _folder(team_id: int, team_name: str) -> str:
    return f"{team_id} {plain_name(team_name)}"


def submission_files(competition: Competition) -> Archive:
    rows = competition.submissions.order_by("pk").values_list(
        "pk", "team", "team__name", "file_name", "file_key"
    )
    for pk, team_id, team_name, name, key in rows:
        yield f"{_folder(team_id, team_name)}/{pk} {name}", partial(files.read, key)


def method_files(competition: Competition) -> Archive:
    for method in Method.objects.filter(team__competition=competition).select_related("team"):
        stem = f"{_folder(method.team_id, method.team.name)}/{method.pk}"
        if method.description:
            yield f"{stem}.md", partial(io.BytesIO, method.description.encode())
        if method.file_key:
            yield f"{stem} {method.file_name}", partial(files.read, method.file_key)


TABLES = {"standings.csv": standings_table, "submissions.csv": submissions_table, "roster.csv": roster_table}
ARCHIVES = {"submissions.zip": submission_files, "methods.zip": method_files}
