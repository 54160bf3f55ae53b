import io

import pytest
from tests.scoring.bombs import BOMBS, HONEST, READERS, ROWS

from tenpercent_scoring.errors import InputError


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_bomb_is_refused_as_predictions(name):
    make, message = BOMBS[name]
    with pytest.raises(InputError, match=message):
        READERS["predictions"](io.BytesIO(make()))


@pytest.mark.parametrize("reader", ["catalogue", "roster"])
@pytest.mark.parametrize(
    "name", ["a workbook with one far cell", "Parquet with a false footer", "JSON of one wide row"]
)
def test_a_small_bomb_is_refused_as_any_other_file(name, reader):
    make, message = BOMBS[name]
    with pytest.raises(InputError, match=message):
        READERS[reader](io.BytesIO(make()))


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_file_that_resembles_a_bomb_is_read(name):
    assert READERS["predictions"](io.BytesIO(HONEST[name]())).values.tolist() == [3.5] * ROWS
