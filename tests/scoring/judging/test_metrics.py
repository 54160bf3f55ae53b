import math

import pytest
from tests.scoring.samples import CSV, stream, written

from tenpercent_scoring.judging.metrics import Scores, score
from tenpercent_scoring.solution import Solution, read_solution

SOLUTION = "user,item,rating,set\n2,1,1,quiz\n1,1,5,test\n1,2,3,quiz\n"


def test_quiz_and_test_are_scored_apart_after_clipping():
    scores = score(read_solution(stream(SOLUTION), scale=(1, 5)), [4, 9, 2])
    assert scores == Scores(rmse=math.sqrt(10 / 3), rows=3, quiz=math.sqrt(5), test=0)


def test_a_saved_solution_scores_the_same():
    solution = read_solution(stream(SOLUTION), scale=(0, 10))
    loaded = Solution.load(stream(written(solution.save)))
    assert score(loaded, [4, 9, 2]) == score(solution, [4, 9, 2])
    assert (loaded.scale, loaded.qualifying.users.tolist()) == ((0, 10), [0, 1, 1])


def test_any_ratings_file_is_a_solution_with_no_quiz():
    assert score(read_solution(stream(CSV)), [4.5, 2, 3, 3.5]) == Scores(rmse=1, rows=4)


@pytest.mark.parametrize("values", [[3], [3, 3, math.nan]])
def test_every_row_needs_a_finite_prediction(values):
    with pytest.raises(ValueError, match="3 finite"):
        score(read_solution(stream(SOLUTION)), values)
