"""Every page of a running and of a finished competition: accessible, narrow, dark, and without scripts."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from tests.support.browsing import accept_rules, click, sign_in, sign_up, upload
from tests.support.ratings import off_by
from tests.support.servers import eventually

HOSTILE = "</text><script>alert(1)</script>" + "W" * 28
PUBLIC = "/ leaderboard/ leaderboard/race/ leaderboard/teams/2/ leaderboard/embed/"
PUBLIC += " data/ data/start/ anchors/ rules/"
MEMBERS = (
    "submissions/ team/ explore/ explore/?item=1 explore/recommend/?rate:1=5 /profile/ /nowhere/ manage/"
)
ORGANIZERS = (
    "manage/ manage/split/ manage/settings/ manage/entry/ manage/anchors/ manage/prize/ manage/teams/ "
    "manage/submissions/ manage/jobs/ manage/integrity/ manage/exports/ manage/log/ /new/ /datasets/1/"
)


def faults(page, paths, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    for path in paths.split():
        page.goto(path if path.startswith("/") else f"/c/demo/{path}")
        found = Axe().run(page).response["violations"]
        for violation in (each for each in found if each["impact"] in ("serious", "critical")):
            yield path, violation["id"], violation["nodes"][0]["html"]
        edges = (
            "[...document.querySelectorAll('html, .card')].some(box => box.scrollWidth > box.clientWidth + 1)"
        )
        if page.evaluate(edges):
            yield path, "too wide"
        if page.locator("main script").count():
            yield path, "a name became markup"


def test_the_pages_hold_up(site, browser, new_page, ratings_file):
    site.demo("--ratings", ratings_file)
    solution = site.solution()
    viewer = new_page()
    viewer.goto("/c/demo/leaderboard/")

    plain = browser.new_context(base_url=site.url, java_script_enabled=False).new_page()
    plain.goto("/c/demo/rules/")
    sign_up(plain, "noscript")
    plain.get_by_label("Team name").fill(HOSTILE)
    accept_rules(plain)
    click(plain, "Submit predictions")
    upload(plain, "mine.csv", off_by(solution, 0.6, 0.7))
    expect(viewer.locator("tr.team .name")).to_have_text(HOSTILE)
    plain.goto("/c/demo/leaderboard/")
    plain.get_by_label("Find a team").press_sequentially("script")
    plain.keyboard.press("Enter")
    expect(plain.locator("tbody tr")).to_have_count(1)

    site.settled(site.submit(off_by(solution, 0.65, 0.66)).json()["id"])
    eventually(lambda: "mf" in [row["name"] for row in site.board()], seconds=400)
    member, organizer = new_page(), new_page()
    sign_in(member, "noscript")
    sign_in(organizer, site.logins["organizer"]["username"], site.logins["organizer"]["password"])
    found = [
        *faults(member, f"{PUBLIC} {MEMBERS}", "dark", 375),
        *faults(organizer, ORGANIZERS, "light", 375),
    ]

    site.api("POST", "competitions/demo/close", "organizer")
    viewer.goto("/c/demo/leaderboard/results/")
    expect(viewer.locator("tr.team .interval").first).to_contain_text("0.66")
    final = "leaderboard/ leaderboard/results/ leaderboard/teams/2/ /accounts/login/"
    assert [*found, *faults(viewer, final, "light", 1200), *faults(viewer, final, "dark", 375)] == []


def test_the_apis_page_is_drawn_from_this_site_alone(site, new_page):
    site.serve()
    page, asked = new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs")
    expect(page.get_by_text("Post Submission")).to_be_visible()
    assert all(url.startswith((site.url, "data:")) for url in asked)
