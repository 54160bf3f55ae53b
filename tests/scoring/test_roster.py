import io

import pytest

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.roster import read_roster


def roster(text):
    return [
        tuple(vars(person).values())
        for person in read_roster(io.BytesIO(text.encode()), name="class.csv", most=9)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,name,email\n007,Student A,a@example.edu\n008,Student B,b@example.edu\n",
        "First name;Last name;E-Mail;Student No.\nStudent;A;A@Example.edu;007\nStudent;B;b@example.edu;008\n",
        "Course 101\n\nName\tEmail address\tID number\n"
        "Student A\ta@example.edu\t007\nStudent B\tb@example.edu\t008",
        "Course ID,Student ID,Name,Email\n5,007,Student A,a@example.edu\n5,008,Student B,b@example.edu\n",
        "```csv\nid,name,email\n007,Student A,a@example.edu\n008,Student B,b@example.edu\n```\n",
        "007,Student A,a@example.edu\r\n008,Student B,b@example.edu\r\n",
    ],
)
def test_rosters_as_schools_export_them(text):
    assert roster(text) == [("007", "Student A", "a@example.edu"), ("008", "Student B", "b@example.edu")]


@pytest.mark.parametrize("header", ["", "Email\n"])
def test_addresses_alone_are_their_own_ids(header):
    assert [row[0] for row in roster(f"{header}a@example.edu\nb@example.edu\n")] == [
        "a@example.edu",
        "b@example.edu",
    ]


@pytest.mark.parametrize(
    ("rows", "cause"), [("1,a@example.edu\n1,b@example.edu", "earlier"), ("1,a@example.edu\n2,none", "valid")]
)
def test_a_doubtful_row_is_named(rows, cause):
    with pytest.raises(InputError, match=cause):
        roster(f"id,email\n{rows}\n")
