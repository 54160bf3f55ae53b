"""Small made-up ratings, and predictions for them, made without the product's help."""

import csv
import io
import math
import random


def ratings_csv(users=60, items=40, each=24, seed=1):
    draw = random.Random(seed)
    quality = [draw.gauss(0, 0.8) for _ in range(items)]
    lines = ["user,item,rating,timestamp"]
    for user in range(users):
        mood = draw.gauss(3.3, 0.5)
        for item in draw.sample(range(items), each):
            rating = min(5, max(1, round(mood + quality[item] + draw.gauss(0, 0.6))))
            lines.append(f"person{user}@example.org,sku-{item},{rating},{draw.randrange(10**9, 11 * 10**8)}")
    return "\n".join(lines) + "\n"


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def predictions(rows, predict):
    """`predict` is a number, or a function of a row."""
    value = predict if callable(predict) else lambda row: predict
    lines = [f"{row['user']},{row['item']},{value(row)}" for row in rows]
    return "\n".join(["user,item,prediction", *lines, ""]).encode()


def expected_rmse(solution, content, part):
    predicted = {(row["user"], row["item"]): float(row["prediction"]) for row in rows_of(content)}
    rows = [row for row in solution if row["set"] == part]
    squares = [(predicted[row["user"], row["item"]] - float(row["rating"])) ** 2 for row in rows]
    return math.sqrt(math.fsum(squares) / len(squares))


def off_by(solution, quiz, test=None):
    """Predictions whose RMSE is `quiz` on the quiz and `test` on the test."""
    errors = {"quiz": quiz, "test": quiz if test is None else test}

    def predict(row):
        rating = float(row["rating"])
        return rating + errors[row["set"]] * (1 if rating < 3 else -1)

    return predictions(solution, predict)
