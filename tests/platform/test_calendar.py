from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tenpercent import files
from tenpercent.jobs.running import work
from tenpercent.refusals import Refusal
from tenpercent.standings.board import winner
from tenpercent.submissions.arrivals import arrival
from tenpercent.workflows import closing


def test_the_deadline_closes_by_itself_and_the_organizer_can_reopen(world):
    account = world.member("one")
    world.change(closes_at=timezone.now() + timedelta(hours=1))
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        with pytest.raises(Refusal, match="closed"):
            world.upload(account, world.off_by(0.9))
        with pytest.raises(Refusal, match="closed"):
            world.member("late")
        closing.reopen(world.competition, world.organizer)
        assert world.scored(account, 0.9).status == "scored"


def test_an_upload_received_in_time_counts_though_the_results_were_asked_for_meanwhile(world, monkeypatch):
    store = files.store

    def store_while_the_organizer_publishes(*arguments):
        closing.close(world.competition, world.organizer)
        closing.publish(world.competition, world.organizer)
        return store(*arguments)

    account = world.member("one")
    monkeypatch.setattr(files, "store", store_while_the_organizer_publishes)
    world.upload(account, world.off_by(0.9))
    closing.finalize_waiting()
    assert world.competition.phase == "closed"

    work("scoring")
    assert world.competition.phase == "final"
    assert winner(world.competition).name == "one"


def test_results_that_waited_for_an_upload_which_never_came_are_published_by_the_sweep(world):
    with arrival(world.competition):
        closing.close(world.competition, world.organizer)
        assert not closing.publish(world.competition, world.organizer).is_final
    closing.finalize_waiting()
    assert world.competition.is_final


def test_only_a_closed_competition_is_published_and_final_is_for_good(world):
    with pytest.raises(Refusal, match="not closed"):
        closing.publish(world.competition, world.organizer)
    closing.close(world.competition, world.organizer)
    closing.publish(world.competition, world.organizer)
    with pytest.raises(Refusal, match="final"):
        closing.reopen(world.competition, world.organizer)
