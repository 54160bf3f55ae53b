import bz2
import gzip
import lzma

import pandas as pd
import pytest
from tests.scoring.samples import (
    CSV,
    EXPECTED,
    HEADER,
    ROWS,
    lines,
    parquet,
    read,
    rows_of,
    tarred,
    workbook,
    zipped,
)

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.formats import text
from tenpercent_scoring.reading.ratings import read_ratings

FRAME = pd.DataFrame(ROWS, columns=HEADER)
PARQUET = parquet(**FRAME.to_dict("list"))
SAME_RATINGS = {
    "plain": CSV,
    "no header": lines("{},{},{},{}"),
    "no final line end": CSV.strip(),
    "tabs": lines("{}\t{}\t{}\t{}"),
    "double colons": lines("{}::{}::{}::{}"),
    "bars": CSV.replace(",", "|"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "decimal commas, no header": lines("{};{};{};{}").replace(".", ","),
    "aligned with spaces": lines("{:>6} {:>5} {:>5}  {} "),
    "R's write.table": lines('"{n}" {} {} {} {}', '"user" "item" "rating" "time"'),
    "stray spaces": lines(" {} , {} , {} , {} ", " user , item , rating , time"),
    "quotes": lines('"{}","{}","{}","{}"'),
    "spaces before quotes": lines('{}, "{}", {}, {}, "so, so"', "user, item, rating, time, review"),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "blank rows": CSV.replace("\n", "\n\n  \n,,,\n"),
    "trailing separators": lines("{},{},{},{},", ",".join(HEADER)),
    "title rows": "User ratings, autumn\nsep=,\n\n" + CSV,
    "title and no header": "Exported ratings\n" + lines("{},{},{},{}"),
    "header repeated by cat": lines("{},{},{},{}", ",".join(HEADER), ROWS[:2])
    + lines("{},{},{},{}", ",".join(HEADER), ROWS[2:]),
    "index column": FRAME.to_csv(),
    "index and no header": FRAME.to_csv(header=False),
    "pandas' numbered header": pd.DataFrame(ROWS).to_csv(index=False),
    "ids as floats": FRAME.astype({"user": float}).to_csv(),
    "synonyms": lines("{3},x,{1},{2},{0}", "Rated At,username,Product-ID,Stars (1-5),CUSTOMER_ID"),
    "typed names": lines("{}\t{}\t{}\t{}", "user_id:token\titem_id:token\trating:float\ttimestamp:float"),
    "unknown names": lines("{};{};{};{}", "Kunde;Ware;Note;Zeit"),
    "cells over several lines": lines(
        '{},{},{},{},"one\n""two"",\n1,2,3,4,5"', "user,item,rating,time,review"
    ),
    "a quote inside a cell": lines('{},{},{},{},5" disk', "user,item,rating,time,review"),
    "unquoted tabs": lines(
        '{}\t{}\t{}\t{}\t"so-so', "customer_id\tproduct_id\tstar_rating\ttime\treview_body"
    ),
    "optional last cell": lines("{},{},{},{}", "user,item,rating,time,review"),
    "markdown fence": f"```csv\n{CSV}```",
    "markdown fence under a title": f"Ratings:\n\n```\n{CSV}```\n".replace("\n", "\r\n"),
    "json in a markdown fence": f"```json\n{FRAME.to_json(orient='records')}\n```\n",
    "byte order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json lines of changing types": FRAME.to_json(orient="records", lines=True).replace(":9,", ':"9",'),
    "amazon": lines('{{"reviewerID":"{}","asin":"{}","helpful":[0,1],"overall":{},"unixReviewTime":{}}}'),
    "json columns": FRAME.to_json(),
    "json records": FRAME.to_json(orient="records", indent=1),
    "parquet": PARQUET,
    "workbook": workbook(notes=[["Read me"]], data=[["Ratings"], [], HEADER, *ROWS]),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "bz2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zip from a mac": zipped({"a/x.csv": CSV, "a/.DS_Store": "\0", "__MACOSX/a/._x.csv": "\0"}),
    "tar.gz": gzip.compress(tarred({"./x.parquet": PARQUET, "./model.py": "pass"}), mtime=0),
    "movielens download": zipped({"ml/u.data": CSV, "ml/u1.base": "1,1,1", "ml/README": "Hello"}),
    "spark parts": zipped(
        {
            "out/_SUCCESS": "",
            "out/.part-00000.csv.crc": "crc",
            "out/part-00002.csv": lines("{},{},{},{}", ",".join(HEADER), ROWS[1:]),
            "out/part-00001.csv": lines("{},{},{},{}", ",".join(HEADER), ROWS[:1]),
            "out/part-00000.csv": "",
        }
    ),
}


@pytest.fixture(params=[text.CHUNK_BYTES, 14], ids=["one chunk", "many chunks"])
def any_chunking(request, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", request.param)


@pytest.mark.parametrize("kind", SAME_RATINGS)
def test_every_way_of_saving_gives_the_same_ratings(kind, any_chunking):
    assert rows_of(read(SAME_RATINGS[kind]).ratings) == EXPECTED


def test_a_folder_is_read_like_an_archive(tmp_path):
    (tmp_path / "ratings.csv").write_text(CSV)
    (tmp_path / "tags.csv").write_text("user,item,tag\n")
    assert rows_of(read_ratings(tmp_path).ratings) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_accent_far_into_a_file_is_decoded(encoding):
    content = "user,item,rating\n" + "ann,1,4\n" * 40_000 + "Zoë,1,2\n"
    assert read(content.encode(encoding)).ratings.user_ids.to_pylist() == ["ann", "Zoë"]


def test_valid_utf_8_is_never_taken_for_cp1252():
    assert read(f"user,item,rating\n{'归错蛤肥' * 4},Cité,4\n").ratings.item_ids.to_pylist() == ["Cité"]


def test_the_netflix_download_is_read_from_its_inner_tar(any_chunking):
    movies = {
        "training_set/mv_0000001.txt": "1:\n7,3,2005-09-06\n8,4,2005-09-07\n",
        "training_set/mv_0000002.txt": "2:\n7,5,2005-09-06\n",
    }
    download = tarred({"download/training_set.tar": tarred(movies), "download/probe.txt": "1:\n7\n"})
    expected = [("7", "1", 3), ("8", "1", 4), ("7", "2", 5)]
    assert [row[:3] for row in rows_of(read(gzip.compress(download)).ratings)] == expected
    assert [row[:3] for row in rows_of(read("".join(movies.values())).ratings)] == expected


REVIEWS = "user,item,rating,review\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (REVIEWS, "has no rows"),
        (REVIEWS + '1,1,4,ok\n2,1,3,"so-so\n3,1,5,ok\n', "line 3: a quote"),
        (REVIEWS + '2,1,3,"so-so\n3,1,5,ok\n4,1,5,"fine\n5,1,1,ok\n', "line 2: a quote"),
        (REVIEWS + '1,1,4,"a\nb"\n\n2,1,five,ok\n', "line 5: 'five'"),
        ("Title\r\n\r\nuser,item,rating\r\n1,1,4\r\n\r\n1,2,?\r\n", "line 6: '\\?'"),
        ("```\nuser,item,rating\n1,1,4\n1,2,?\n```\n", "1 row .*\n  line 4: '\\?'"),
        ("user,item,rating\n7,1,4\n7,2,3,5\n", "(?s)line 3: 7,2,3,5.*decimal comma"),
        ("1:\n7,3,2005-09-06\n2:\n\n7,x,2005-09-06\n", "line 5: 'x'"),
        ('{"user":1,"item":1,"rating":1}\n\n{"user":1,\n', "line 3: not one complete JSON"),
        (workbook(data=[HEADER[:3], [], [1, 1, 4], [1, 2, "good"]]), "row 4: 'good'"),
        (workbook(one=[HEADER, *ROWS], two=[HEADER, *ROWS]), "several sheets.*one, two"),
        (zipped({"one.csv": CSV, "two.csv": CSV}), "one.csv, two.csv"),
        (zipped({"part-0.csv": CSV, "part-1.csv": REVIEWS}), "same columns"),
        (zipped({"part-0.csv": CSV, "part-1.csv": CSV + "1,1,x,1\n"}), "part-1.csv in upload, line 6"),
        (SAME_RATINGS["gzip"][:-12], "truncated"),
        (SAME_RATINGS["spark parts"][:-30], "truncated"),
        (tarred({"part-0": CSV, "part-1": CSV})[:1024], "truncated"),
        (PARQUET[:-5], "truncated"),
        (b"\x80\x04\x95", "pickle"),
        ("<!DOCTYPE html><title>Log in</title>", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_refusal_names_the_place_and_the_cause(content, message, any_chunking):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("user", ["½", "Привет", "😀…™", "©€©€Ã"])
def test_text_need_not_look_like_prose(user, encoding):
    assert read(f"{user},1,4\nann,1,2\n".encode(encoding)).ratings.user_ids.to_pylist() == [user, "ann"]


@pytest.mark.parametrize("side_file", ["metadata", "run/metadata.json", "requirements.txt", "model.pt"])
def test_side_files_in_an_archive_are_passed_over(side_file):
    assert len(read(zipped({"answer.txt": CSV, side_file: "description: my run"})).ratings) == len(ROWS)


@pytest.mark.parametrize("in_header", [",", ", ", ";", "\t", " "])
@pytest.mark.parametrize("in_rows", [",", ";", "\t", " ", "::"])
def test_a_header_may_have_another_separator_than_the_rows(in_header, in_rows):
    rows = [in_rows.join(row) for row in (["7", "1", "3.5"], ["8", "2", "4"], ["9", "2", "1"])]
    file = read("\n".join([in_header.join(["item", "user", "rating"]), *rows]))
    assert rows_of(file.ratings) == [("1", "7", 3.5), ("2", "8", 4), ("2", "9", 1)]


@pytest.mark.parametrize(("line", "shown"), [("3\t7\t4", "3<tab>7<tab>4"), ('"3,7,4"', '"3,7,4"')])
def test_a_row_that_is_separated_differently_is_shown_legibly(line, shown):
    with pytest.raises(InputError, match=f"line 4: {shown}\nSeparate the cells"):
        read(f"user,item,rating\n1,7,3\n2,7,3\n{line}\n4,7,3\n")


def test_invisible_characters_are_named_and_never_printed():
    with pytest.raises(InputError, match=r"line 3: '4<U\+200B><U\+001B>x'"):
        read("user,item,rating\n1,7,3\n2,7,4\u200b\x1bx\n3,7,3\n")
