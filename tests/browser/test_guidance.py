"""Pages say what to do next, and not what no longer applies."""

from playwright.sync_api import expect
from tests.support.browsing import accept_rules, click, fill_sign_up, manage, sign_up, upload


def test_the_pages_lead_from_the_opening_to_the_close(site, new_page, ratings_file):

    assert site.run("create", "prize", "--ratings", ratings_file, "--scale", "0.5..5").returncode == 0
    site.shell("Job.objects.update(state='done')")
    link = site.serve()
    organizer, phone = new_page(), new_page()
    organizer.goto(link)
    fill_sign_up(organizer, "ada")
    organizer.goto("/c/prize/manage/")

    phone.set_viewport_size({"width": 380, "height": 700})
    phone.goto(organizer.locator("#link").inner_text())
    sign_up(phone, "bo")
    click(phone, "Accept the invitation")
    accept_rules(phone)
    click(phone, "Overview")
    expect(phone.locator("main")).to_contain_text("from 0.5 to 5.")
    expect(phone.get_by_role("link", name="first submission")).to_have_count(1)
    click(phone, "Submit predictions")
    row = upload(phone, "short.csv", b"user,item,prediction\n1,1,3\n")
    expect(row).to_contain_text("No. 1,")
    expect(row).to_contain_text("Refused")
    assert row.locator(".reason").bounding_box()["width"] > 300
    click(phone, "bo")
    click(phone, "Create a token")
    expect(phone.locator(".notice")).to_contain_text(f"tenpercent login {site.url}")

    manage(organizer, "Jobs")
    expect(organizer.locator("td .name")).to_contain_text(["Submission 1", "Anchor item-knn"])
    assert "None so far." in organizer.request.get("/c/prize/manage/integrity/").text()
    manage(organizer, "Entry")
    expect(organizer.get_by_role("button", name="Remove")).to_have_count(0)
    manage(organizer, "Status")
    click(organizer, "Close now")
    expect(organizer.locator(".banner")).to_contain_text("Closed Since")
    phone.goto("/c/prize/")
    expect(phone.get_by_role("link", name="first submission")).to_have_count(0)
