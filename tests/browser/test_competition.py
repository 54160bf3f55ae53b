import io
import os
import subprocess
import zipfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from playwright.sync_api import expect
from tests.support.browsing import accept_rules, click, download, fill_sign_up, sign_in, sign_up, upload
from tests.support.ratings import expected_rmse, predictions, rows_of
from tests.support.servers import eventually

ANCHORS = {"global-mean", "user-mean", "item-mean", "bias", "item-knn", "mf", "svdpp", "timesvdpp"}


def item_means(train):
    ratings = defaultdict(list)
    for row in rows_of(train):
        ratings[row["item"]].append(float(row["rating"]))
    return lambda row: fmean(ratings[row["item"]])


def test_a_whole_competition_from_sign_up_to_the_winner(site, new_page, ratings_file, tmp_path):
    if data := os.environ.get("TENPERCENT_TEST_DATA"):
        site.demo("--ratings", Path(data, "ml-100k/u.data"), "--items", Path(data, "ml-100k/u.item"))
    else:
        site.demo("--ratings", ratings_file)
    solution = site.solution()

    page = new_page()
    page.goto("/c/demo/")
    click(page, "Join the competition")
    sign_up(page, "newcomer")
    page.get_by_label("Team name").fill("<b>Bold</b> & Co")
    accept_rules(page)
    train = download(page, page.get_by_role("link", name="train.csv"))
    bundle = zipfile.ZipFile(io.BytesIO(download(page, page.get_by_role("link", name="Download all"))))
    assert bundle.read("train.csv") == train
    assert not any("solution" in name or "mapping" in name for name in bundle.namelist())
    content = predictions(rows_of(bundle.read("qualifying.csv")), item_means(train))
    quiz, test = (f"{expected_rmse(solution, content, part):.4f}" for part in ("quiz", "test"))

    click(page, "Submit predictions")
    page.evaluate("window.neverReloaded = true")
    lines = content.splitlines()
    lines[3] = lines[3].rpartition(b",")[0] + b",NaN"
    expect(upload(page, "bad.csv", b"\n".join(lines))).to_contain_text("line 4")
    expect(page.locator("#quota")).to_contain_text("5 of 5")
    expect(upload(page, "good.csv", content).locator(".quiz")).to_have_text(quiz)
    expect(page.locator("#quota")).to_contain_text("4 of 5")
    assert page.evaluate("window.neverReloaded")

    (tmp_path / "flat.csv").write_bytes(bundle.read("sample_submission.csv"))
    token = f"Authorization: Bearer {site.logins['participant']['token']}"
    address = f"{site.url}/api/v1/competitions/demo/submissions"
    subprocess.run(["curl", "-sf", "-H", token, "-F", f"file=@{tmp_path}/flat.csv", address], check=True)

    eventually(lambda: {row["name"] for row in site.board()} >= ANCHORS, seconds=400)
    viewer = new_page()
    viewer.goto("/c/demo/leaderboard/")
    teams = viewer.locator("tr.team")
    expect(teams.locator(".name")).to_have_text(["<b>Bold</b> & Co", "demo-participant"])
    expect(teams.locator(".rank")).to_have_text(["1", "2"])
    expect(teams.first.locator(".quiz")).to_have_text(quiz)
    house = float(viewer.locator("tr.anchor", has_text="house anchor").locator(".quiz").inner_text())
    expect(teams.first).to_contain_text(f"{abs(100 * (1 - float(quiz) / house)):.2f}%")
    assert set(viewer.locator("tr.anchor .rank").all_inner_texts()) == {""}
    scores = [float(text) for text in viewer.locator("td.quiz").all_inner_texts()]
    assert scores == sorted(scores)

    organizer = new_page()
    sign_in(organizer, site.logins["organizer"]["username"], site.logins["organizer"]["password"])
    organizer.goto("/c/demo/manage/")
    click(organizer, "Close now")
    viewer.reload()
    expect(viewer.locator("td.test, #winner")).to_have_count(0)
    click(organizer, "Publish the results")
    viewer.reload()
    expect(viewer.locator("#winner")).to_contain_text("<b>Bold</b> & Co")
    expect(teams.first.locator(".test")).to_have_text(test)


def test_the_link_from_serve_makes_one_admin(site, new_page, ratings_file):
    assert site.run("create", "early", "--ratings", ratings_file).returncode == 0
    link = site.serve()
    page = new_page()
    page.goto(link)
    fill_sign_up(page, "first")

    expect(page.get_by_role("status")).to_contain_text("You are this site's admin")
    assert page.goto("/c/early/manage/").status == 200
    assert new_page().goto(link).status == 404
