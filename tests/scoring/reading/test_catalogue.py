import pytest
from tests.scoring.samples import CSV, stream, zipped

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.catalogue import find_catalogue, read_catalogue

TITLE = "Été, Un (1999)"
MOVIES = f'movieId,title,genres\n4,"{TITLE}",Action|Comedy\n'


def first_row(content, kind="item"):
    catalogue = read_catalogue(stream(content), kind)
    return {kind: catalogue.ids[0].as_py()} | {
        name: cells[0].as_py() for name, cells in catalogue.columns.items()
    }


@pytest.mark.parametrize(
    "content",
    [
        MOVIES,
        f"4::{TITLE}::Action|Comedy\n".encode("cp1252"),
        f"4|{TITLE}|01-Jan-1999||http://example.com|0|1|0|0|0|1{'|0' * 13}\n",
        f"Name;Category;ID;Release year\n{TITLE};Action, Comedy;4;1999\n",
        f'{{"asin":"4","title":"{TITLE}","genres":["Action","Comedy"]}}\n',
        zipped({"ml/movies.csv": MOVIES, "ml/ratings.csv": CSV}),
    ],
    ids=["csv", "dat", "u.item", "export", "json", "download"],
)
def test_title_year_and_genres_are_found_in_any_layout(content):
    assert (
        first_row(content).items()
        >= {"item": "4", "title": TITLE, "year": "1999", "genres": "Action|Comedy"}.items()
    )


def test_netflix_titles_keep_their_unquoted_commas():
    catalogue = read_catalogue(stream("1,2003,Yes, No, Maybe\n2,NULL,Plain\n"), "item")
    assert catalogue.columns["title"].to_pylist() == ["Yes, No, Maybe", "Plain"]
    assert catalogue.columns["year"].to_pylist() == ["2003", ""]


@pytest.mark.parametrize("content", ["3|30|F|7|01234\n", "3::F::30::7::01234\n"])
def test_movielens_user_files_get_their_column_names(content):
    assert first_row(content, "user") == {
        "user": "3",
        "age": "30",
        "gender": "F",
        "occupation": "7",
        "zip": "01234",
    }


def test_an_id_may_be_repeated_only_with_the_same_row():
    assert len(read_catalogue(stream("item,title\n1,A\n1,A\n"), "item")) == 1
    with pytest.raises(InputError, match="line 3"):
        read_catalogue(stream("item,title\n1,A\n1,B\n"), "item")


def test_a_catalogue_is_found_only_where_a_download_has_one():
    assert len(find_catalogue(stream(zipped({"movies.csv": MOVIES, "ratings.csv": CSV})), "item")) == 1
    assert find_catalogue(stream(zipped({"ratings.csv": CSV})), "item") is None
    assert find_catalogue(stream(CSV), "item") is None


@pytest.mark.parametrize(("folder", "count"), [("ml-100k", 1682), ("ml-latest-small", 9742)])
def test_real_catalogues_are_read_whole(real_data, folder, count):
    catalogue = read_catalogue(real_data / folder, "item")
    assert len(catalogue) == count
    assert any("Misérables" in title for title in catalogue.columns["title"].to_pylist())


def test_a_code_fence_is_no_item_but_may_be_part_of_a_cell():
    assert read_catalogue(stream(f"```csv\n{MOVIES}```\n"), "item").ids.to_pylist() == ["4"]
    introduced = f'Here is the "movies" table:\n```\n{MOVIES}```\n'
    assert read_catalogue(stream(introduced), "item").ids.to_pylist() == ["4"]
    assert first_row('item,title,notes\n4,A,"see\n```\nthis"\n')["notes"] == "see\n```\nthis"
