"""Equal requests that meet, in the site's real processes."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx
from tests.support.browsing import PASSWORD
from tests.support.forms import filled
from tests.support.site import NO_TRUST

COPIES = 6


def at_once(browser, path, form, files=None):
    """Posts copies of a form. The browser keeps the cookies of only one answer, which is returned."""
    start, cookies = Barrier(COPIES), dict(browser.cookies)

    def post(_):
        with httpx.Client(base_url=browser.base_url, cookies=cookies, verify=NO_TRUST, timeout=60) as client:
            start.wait()
            return client.post(path, data=form, files=files)

    with ThreadPoolExecutor(COPIES) as pool:
        answers = list(pool.map(post, range(COPIES)))
    seen = {
        (each.status_code, each.headers.get("Location"), each.text, tuple(sorted(each.cookies.items())))
        for each in answers
    }
    assert len(seen) == 1
    assert answers[-1].status_code in (200, 302)
    browser.cookies.extract_cookies(answers[-1])
    return answers[-1]


def test_copies_of_a_form_act_once_and_all_get_the_same_answer(site, ratings_file):
    site.create(ratings_file)
    site.enrol(1)
    site.serve()
    with httpx.Client(base_url=site.url, verify=NO_TRUST, timeout=60) as browser:
        account = {"username": "ada", "email": "ada@example.org", "password1": PASSWORD}
        form = filled(browser, "/accounts/signup/", **account, password2=PASSWORD)
        at_once(browser, "/accounts/signup/", form)
        team, student = site.shell(
            "ada = Account.objects.get(username='ada'); ada.is_superuser = True; ada.save();"
            "Competition.objects.get().organizers.add(ada);"
            "print(Team.objects.get().pk, Account.objects.get(username='team0').pk)"
        ).split()

        at_once(browser, "/c/demo/manage/announce/", filled(browser, title="News", body="Text"))
        assert browser.get("/c/demo/").text.count("Announced.") == 1
        at_once(browser, "/c/demo/manage/pages/new/", filled(browser, title="Help", body="Text"))
        at_once(browser, f"/c/demo/manage/teams/{team}/", filled(browser, count=2))
        ratings = {"ratings": ("ratings.csv", ratings_file.read_bytes())}
        at_once(browser, "/datasets/upload/", filled(browser, name="Uploaded"), ratings)

        token_form = filled(browser, name="Laptop")
        secret = re.search(r"tp_\w+", at_once(browser, "/profile/", token_form).text)[0]
        issued = at_once(browser, f"/admin/{student}/", filled(browser, reset=""))
        assert "/password/reset/key/" in issued.text
        assert secret in browser.post("/profile/", data=token_form).text  # a reload
        assert site.api("GET", "me", secret).status_code == 200

        passwords = {"oldpassword": PASSWORD, "password1": PASSWORD * 2, "password2": PASSWORD * 2}
        at_once(browser, "/accounts/password/change/", filled(browser, **passwords))
        assert "Password successfully changed" in browser.get("/profile/").text

    counts = site.shell(
        "print(Announcement.objects.count(), Page.objects.filter(title='Help').count(),"
        "Event.objects.filter(action__contains='extra').count(), Token.objects.filter(name='Laptop').count(),"
        "Dataset.objects.filter(name='Uploaded').count(),"
        "Event.objects.filter(action__contains='reset link').count())"
    )
    assert counts.split() == ["1"] * 6
    stored = site.shell("print([bytes(row.answer) for row in SentForm.objects.all()])")
    assert stored != "[]"
    assert not any(readable in stored for readable in (secret, "text/html", "sessionid"))
