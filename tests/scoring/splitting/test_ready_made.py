import random

import pytest
from tests.scoring.samples import lines
from tests.support.ratings import rows_of

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.options import GUESS_EVERYTHING, ReadOptions
from tenpercent_scoring.reading.ratings import read_ratings
from tenpercent_scoring.splitting.publishing import write_split
from tenpercent_scoring.splitting.ready_made import as_split, complete_ready_made

_draw = random.Random(1)
ROWS = [(user, item, _draw.randint(1, 5), 2001 + user % 9) for user in range(1, 31) for item in range(1, 51)]
_draw.shuffle(ROWS)
TRAIN, PROBE, HIDDEN = ROWS[:700], ROWS[700:800], ROWS[800:900]
ITEM_FIRST = ReadOptions(user_column="2", item_column="1")


def plain(rows):
    return lines("{},{},{}", "user,item,rating", rows)


def as_published(rows):
    return [tuple(map(str, row[:3])) for row in sorted(rows)]


@pytest.fixture
def ready_made(tmp_path):
    def make(options=GUESS_EVERYTHING, **texts):
        for role, text in texts.items():
            (tmp_path / role).write_text(text)
        paths = {role.replace("train", "ratings"): tmp_path / role for role in texts}
        made = complete_ready_made(read_ratings(paths["ratings"], options), paths, options)
        write_split(as_split(made.ratings, made.parts), tmp_path / "out")
        return lambda name: [tuple(row.values()) for row in rows_of((tmp_path / "out" / name).read_bytes())]

    return make


def answers(table):
    return [row[:3] for row in table("private/solution.csv")]


def test_netflixs_own_files_are_a_ready_made_split_whose_probe_leaves_train(ready_made):
    table = ready_made(
        train="1:\n9,4,2004-01-15\n10,2,2004-01-16\n2:\n9,5,2004-01-17\n",
        probe="1:\n10\n",
        qualifying="2:\n10,2005-01-01\n3:\n9,2005-01-02\n",
        solution="2:\n3\n3:\n1\n",
    )
    assert table("train.csv") == [("9", "1", "4", "2004-01-15"), ("9", "2", "5", "2004-01-17")]
    assert table("probe.csv") == [("10", "1", "2", "2004-01-16")]
    assert [row[:3] for row in table("private/solution.csv")] == [("9", "3", "1"), ("10", "2", "3")]
    assert sorted(row[3] for row in table("private/solution.csv")) == ["quiz", "test"]


def test_a_solution_sorted_by_set_is_published_in_the_order_of_its_ids(ready_made):
    table = ready_made(
        train="user,item,rating\n1,9,4\n",
        solution="user,item,rating,set\n3,1,1,quiz\n1,1,2,quiz\n4,1,3,test\n2,1,4,test\n",
        qualifying="user,item\n4,1\n3,1\n2,1\n1,1\n",
    )
    assert [(row[0], row[3]) for row in table("private/solution.csv")] == [
        ("1", "quiz"),
        ("2", "test"),
        ("3", "quiz"),
        ("4", "test"),
    ]


def test_the_date_order_holds_for_every_file_of_a_ready_made_split(ready_made):
    table = ready_made(
        ReadOptions(date_order="day-first"),
        train="user,item,rating,date\n1,1,4,01/02/2004\n",
        probe="user,item,rating,date\n1,2,3,02/03/2004\n",
        qualifying="user,item,date\n1,3,03/04/2004\n1,4,04/05/2004\n",
        solution="5\n2\n",
    )
    assert table("probe.csv") == [("1", "2", "3", "2004-03-02")]
    assert table("qualifying.csv") == [("1", "3", "2004-04-03"), ("1", "4", "2004-05-04")]


def test_a_solution_that_lost_its_leading_zeros_keeps_its_sets(ready_made):
    table = ready_made(
        train="user,item,rating\n01,9,4\n",
        qualifying="user,item\n01,1\n02,1\n03,1\n",
        solution="user,item,rating,set\n2,1,2,quiz\n3,1,3,test\n1,1,1,test\n",
    )
    assert [row[2:] for row in table("private/solution.csv")] == [("1", "test"), ("2", "quiz"), ("3", "test")]


@pytest.mark.parametrize(
    ("hidden", "cause"), [("1,1,4\n2,2,3", "shares 1 pair"), ("=A1,1,4\n2,2,3", "spreadsheet")]
)
def test_a_ready_made_split_that_is_unsafe_to_publish_is_refused(ready_made, hidden, cause):
    with pytest.raises(InputError, match=cause):
        ready_made(train="user,item,rating\n1,1,4\n", solution=f"user,item,rating\n{hidden}\n")


@pytest.mark.parametrize("has_qualifying", [True, False])
@pytest.mark.parametrize(
    ("options", "train", "rated", "unrated"),
    [
        (ITEM_FIRST, ("{1},{0},{2}", None), ("{1},{0},{2}", None), ("{1},{0}", None)),
        (ITEM_FIRST, ("{1},{0},{2}", None), ("{0},{1},{2}", "user,item,rating"), ("{0},{1}", "user,item")),
        (GUESS_EVERYTHING, ("{1},{0},{2}", "item,user,rating"), ("{1},{0},{2}", None), ("{1},{0}", None)),
        (
            ReadOptions(user_column="3", item_column="2", rating_column="1"),
            ("{2},{1},{0}", None),
            ("{2},{1},{0}", None),
            ("{1},{0}", None),
        ),
        (
            ReadOptions(user_column="who", item_column="what", rating_column="fun"),
            ("{1},{0},7,{2}", "what,who,rating,fun"),
            ("{2},{0},{1},7", "fun,who,what,rating"),
            ("{1},{0}", None),
        ),
    ],
)
def test_the_columns_of_train_reach_every_file(ready_made, options, train, rated, unrated, has_qualifying):
    qualifying = {"qualifying": lines(*unrated, HIDDEN)} if has_qualifying else {}
    files = {"train": lines(*train, TRAIN), "probe": lines(*rated, PROBE), "solution": lines(*rated, HIDDEN)}
    table = ready_made(options, **files, **qualifying)
    assert (table("probe.csv"), answers(table)) == (as_published(PROBE), as_published(HIDDEN))


def test_a_time_column_moves_up_in_a_file_that_has_no_ratings(ready_made):
    table = ready_made(
        ReadOptions(time_column="4"),
        train=lines("{},{},{},{}", rows=TRAIN),
        qualifying=lines("{0},{1},{3}", rows=HIDDEN),
        solution=lines("{2}", rows=HIDDEN),
    )
    assert [row[2] for row in table("qualifying.csv")] == [f"{row[3]}-01-01" for row in sorted(HIDDEN)]


@pytest.mark.parametrize("solution", [("{0},{1},{2}", "user,item,rating"), ("{0},{1},{2},9", None)])
def test_a_column_that_cannot_be_found_for_certain_is_refused(ready_made, solution):
    train = lines("{0},{1},7,{2},8", "user,item,rating,fun,price", TRAIN)
    with pytest.raises(InputError, match="rating is 'fun' in train, but solution has other columns"):
        ready_made(ReadOptions(rating_column="fun"), train=train, solution=lines(*solution, HIDDEN))


@pytest.mark.parametrize("layout", ["named", "named, with qualifying", "bare"])
def test_unrated_rows_leave_every_file(ready_made, layout):
    probe, hidden = ([(*row[:2], 99) for row in rows[:10]] + rows[10:] for rows in (PROBE, HIDDEN))
    qualifying = {} if layout == "named" else {"qualifying": lines("{},{}", rows=hidden)}
    solution = lines("{2}", rows=hidden) if layout == "bare" else plain(hidden)
    table = ready_made(
        ReadOptions(unrated=99), train=plain(TRAIN), probe=plain(probe), solution=solution, **qualifying
    )
    assert (table("probe.csv"), answers(table)) == (as_published(PROBE[10:]), as_published(HIDDEN[10:]))


def test_a_probe_that_lists_pairs_of_train_may_list_unrated_ones(ready_made):
    train = plain([*TRAIN, (*PROBE[0][:2], 99), *PROBE[1:]])
    probe = lines("{},{}", rows=PROBE)
    table = ready_made(ReadOptions(unrated=99), train=train, probe=probe, solution=plain(HIDDEN))
    assert table("probe.csv") == as_published(PROBE[1:])


def test_the_scale_holds_for_a_bare_solution(ready_made):
    with pytest.raises(InputError, match="1 row whose rating is outside the scale"):
        ready_made(
            ReadOptions(scale=(1, 5)),
            train=plain(TRAIN),
            qualifying=lines("{},{}", rows=HIDDEN[:2]),
            solution="3\n6\n",
        )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"solution": lines("{1},{0},{2}", rows=HIDDEN)}, "look exchanged between solution and train"),
        ({"probe": lines("{1},{0},{2}", rows=PROBE)}, "look exchanged between probe and train"),
        ({"qualifying": lines("{1},{0}", rows=HIDDEN)}, "look exchanged between qualifying and train"),
        (
            {"qualifying": lines("{},{}", rows=HIDDEN), "solution": lines("{1},{0},{2}", rows=HIDDEN)},
            "look exchanged between solution and qualifying",
        ),
        ({"solution": lines("u{},i{},{}", rows=HIDDEN)}, "No user and no item of solution"),
        ({"solution": lines("{},00{},{}", rows=HIDDEN)}, "Leading zeros"),
        ({"solution": lines("{},{},{}0", rows=HIDDEN)}, "100 ratings outside the scale of train"),
        ({"qualifying": lines("{},{}", rows=HIDDEN[1:])}, "solution has 1 pair that qualifying lacks"),
        ({"qualifying": lines("{},{}", rows=HIDDEN + PROBE)}, "qualifying has 100 pairs that solution lacks"),
        ({"solution": plain([*HIDDEN, (*HIDDEN[0][:2], 2.5)])}, "1 row whose pair is there again"),
        ({"solution": "user,item,rating,set\n1,99,3,quiz\n1,99,3,test\n"}, "another rating or set"),
        (
            {"qualifying": lines("{},{}", rows=[*HIDDEN, HIDDEN[0]]), "solution": lines("{2}", rows=HIDDEN)},
            "qualifying repeats 1 pair",
        ),
    ],
)
def test_files_that_disagree_are_refused_with_the_cause(ready_made, files, cause):
    with pytest.raises(InputError, match=cause):
        ready_made(**{"train": plain(TRAIN), "solution": plain(HIDDEN)} | files)


def test_a_solution_of_new_users_is_not_mistaken_for_an_exchange(ready_made):
    train, hidden = [row for row in ROWS if row[0] < 30], [row for row in ROWS if row[1] < row[0] == 30]
    assert answers(ready_made(train=plain(train), solution=plain(hidden))) == as_published(hidden)
