from tests.platform.test_imports import Organizer
from tests.support.ratings import ratings_csv

from tenpercent.jobs.running import work


def test_an_ignored_column_of_the_items_is_chosen_on_the_page_or_through_the_api(db, client):
    organizer = Organizer(client)
    organizer.upload(ratings=ratings_csv(), items="item,title,art\nsku-1,One,Drama\nsku-2,Two,War\n")
    assert "choose the column with “Genres column”" in organizer.page()
    assert "Id column of the users" not in organizer.page()

    organizer.press("read", genres_column="art")
    assert organizer.state()["report"]["item_columns"]["genres"] == "Drama, War"
    assert organizer.state()["item_columns"] == ["title", "genres"]

    address = f"/api/v1/datasets/{organizer.id}/read"
    client.post(address, {"title_column": "art"}, "application/json", headers=organizer.headers)
    work("errands")
    assert organizer.state()["report"]["item_columns"]["title"] == "Drama, War"
