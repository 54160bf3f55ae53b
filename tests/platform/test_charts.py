from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.world import later

from tenpercent.standings.race import MAX_RACING_TEAMS
from tenpercent.web.charts.axes import Axis, band_axis, number_axis, time_axis
from tenpercent.web.charts.chart import Chart
from tenpercent.web.charts.contest import learning_curve

RACE = "/c/prize/leaderboard/race/"
SCORES = st.integers(0, 10**6).map(lambda score: score / 10**4)


def value_at(chart, down):
    """What a reader takes a height to mean."""
    return chart.y.high - float(down) / 100 * (chart.y.high - chart.y.low)


def values_on(chart, line):
    return [value_at(chart, point.split(",")[1]) for point in line["points"].split()]


def names_in(chart):
    return [name for name, _ in chart.legend]


@pytest.fixture
def chart():
    return Chart("Chart", band_axis("x", ["a", "b"]), Axis("y", 0, 2, []), [], [])


@given(st.lists(SCORES, min_size=1), st.booleans())
def test_a_number_axis_holds_its_values_and_each_tick_is_where_its_label_says(values, from_zero):
    axis = number_axis("Score", values, from_zero=from_zero)
    assert all(0 <= axis.place(value) <= 100 for value in values)
    assert [float(label) for _, label in axis.ticks] == pytest.approx([value for value, _ in axis.ticks])


@given(st.timedeltas(timedelta(0), timedelta(10_000)))
def test_a_time_axis_has_a_few_ticks_and_all_lie_on_it(span):
    start = datetime(2024, 3, 30, 13, 7, tzinfo=UTC)
    axis = time_axis(start, start + span, ZoneInfo("Europe/Berlin"))
    assert 1 <= len(axis.ticks) <= 5
    assert all(value in axis for value, _ in axis.ticks)


def test_a_line_that_leaves_the_chart_keeps_its_course(chart):
    chart.line([(0, 5), (0.5, 1), (1, -3)], "series-0")
    assert values_on(chart, chart.lines[0]) == [5, 1, -3]


def test_a_dot_beyond_an_axis_is_named_and_not_drawn(chart):
    for x, y, tip in [(0, 1, "inside"), (0, 2.1, "above"), (0, -0.1, "below"), (2, 1, "beside")]:
        chart.dot(x, y, tip, "series-0")
    assert [(dot["tip"], value_at(chart, dot["y"])) for dot in chart.dots] == [("inside", 1)]
    assert chart.off_chart == ["above", "below", "beside"]


def test_a_bar_reaches_its_value_and_a_level_beyond_the_axis_is_left_out(chart):
    chart.bar(0, 1.5, "bar", "series-0")
    chart.rule(0.5, "inside", "anchor")
    chart.rule(3, "above", "anchor")
    assert [(value_at(chart, bar["y"]), bar["height"]) for bar in chart.bars] == [(1.5, 75)]
    assert [(rule["tip"], value_at(chart, rule["y"])) for rule in chart.rules] == [("inside", 0.5)]


def test_a_learning_curve_passes_through_each_epochs_score():
    chart = learning_curve([1.4, 0.95, 0.9])
    assert values_on(chart, chart.lines[0]) == pytest.approx([1.4, 0.95, 0.9], abs=1e-4)


@pytest.mark.parametrize("path", [RACE, "/c/prize/leaderboard/teams/{}/"])
def test_a_far_off_first_try_is_drawn_at_its_own_height_and_named(world, client, path):
    account = world.member("one")
    world.scored(account, 1.2)
    world.scored(account, 0.9)
    page = client.get(path.format(world.team(account).pk))
    chart = page.context["chart"]
    assert values_on(chart, chart.lines[0]) == pytest.approx([1.2, 1.2, 0.9, 0.9], abs=1e-4)
    assert "Off the chart: one: 1.2000." in page.text


def test_the_final_race_keeps_those_who_led_the_quiz_and_adds_the_winner(world, client):
    world.scored(world.member("pioneer"), 0.95, 1.0)
    with later(days=3):
        world.scored(world.member("overfitter"), 0.5, 1.1)
        for number in range(MAX_RACING_TEAMS):
            world.scored(world.member(f"team{number}"), 0.6 + number / 100)
        world.scored(world.member("winner"), 0.9, 0.4)
        running = names_in(client.get(RACE).context["chart"])
        world.finish()
        final = client.get(RACE).context["chart"]
    assert running == ["overfitter", *(f"team{number}" for number in range(6)), "pioneer"]
    assert names_in(final) == [*running[:-1], "winner", "pioneer"]
    assert final.off_chart == []


def test_of_more_leaders_than_fit_the_race_keeps_those_who_led_longest(world, client):
    world.scored(world.member("patient"), 1.0)
    with later(days=3):
        for number in range(MAX_RACING_TEAMS + 1):
            world.scored(world.member(f"team{number}"), 0.9 - number / 100)
        names = names_in(client.get(RACE).context["chart"])
    assert (len(names), names[:3], names[-1]) == (MAX_RACING_TEAMS, ["team8", "team7", "team6"], "patient")
