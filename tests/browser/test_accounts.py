import time

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from playwright.sync_api import expect
from tests.support.browsing import PASSWORD, click, fill_sign_up, sign_in, sign_up


def test_signing_in_through_a_provider_or_with_a_second_factor_then_resetting_and_deleting(
    site, inbox, provider, new_page
):
    site.serve()
    staff = new_page()
    staff.goto("/accounts/login/")
    for name in ("Campus login", "Continue"):
        click(staff, name)
    expect(staff.get_by_label("Site")).to_contain_text("staff1")

    page = new_page()
    page.goto("/")
    sign_up(page, "careful")
    page.goto(inbox.link("careful@example.org", "Confirm"))
    for name in ("Confirm", "careful", "Two-factor sign-in", "Activate"):
        click(page, name)
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Confirm")
    secret = page.get_by_label("Authenticator secret").input_value()

    enter_code(page, secret, 0)
    click(page, "Sign out")
    page.goto("/accounts/password/reset/")
    page.locator("[name=email]").fill("careful@example.org")
    click(page, "Reset My Password")
    page.goto(inbox.link("careful@example.org", "Password Reset"))
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD + "-2")
    click(page, "Change Password")
    sign_in(page, "careful@example.org", PASSWORD + "-2")
    enter_code(page, secret, 1)

    for name in ("careful", "Delete your account"):
        click(page, name)
    page.get_by_label("Password").fill(PASSWORD + "-2")
    for name in ("Confirm", "Delete my account"):
        click(page, name)
    sign_in(page, "careful", PASSWORD + "-2")
    expect(page.get_by_role("alert")).to_contain_text("not correct")


@pytest.mark.parametrize(("has_scripts", "requests"), [(True, 1), (False, 2)])
def test_a_double_click_and_a_reload_make_one_token_and_show_it(site, browser, has_scripts, requests):
    link = site.serve()
    page = browser.new_context(base_url=site.url, java_script_enabled=has_scripts).new_page()
    page.goto(link)
    fill_sign_up(page, "hasty")
    click(page, "hasty")
    box = page.get_by_role("button", name="Create a token").bounding_box()
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    # The site acts at once, but a slow network keeps its answer until both clicks are over.
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 1000, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)

    page.mouse.dblclick(box["x"] + 5, box["y"] + 5, delay=80)

    secret = page.locator("#token").inner_text()
    assert len(posts) == requests
    page.reload()
    expect(page.locator("#token")).to_have_text(secret)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)
    assert site.api("GET", "me", secret).status_code == 200


def enter_code(page, secret, periods_ahead):
    code = hotp_value(secret, int(time.time()) // 30 + periods_ahead)
    page.locator("[name=code]").fill(format_hotp_value(code))
    page.locator("[name=code]").press("Enter")
    page.wait_for_load_state()


def test_with_a_provider_and_no_mail_the_second_factor_can_be_turned_on(site, provider, new_page):
    site.serve()
    page = new_page()
    page.goto("/accounts/login/")
    for name in ("Campus login", "Continue", "staff1", "Two-factor sign-in", "Activate"):
        click(page, name)
    secret = page.get_by_label("Authenticator secret").input_value()
    enter_code(page, secret, 0)
    expect(page.get_by_text("Authenticator app activated")).to_be_visible()
    click(page, "Sign out")

    page.goto("/accounts/login/")
    for name in ("Campus login", "Continue"):
        click(page, name)
    expect(page.get_by_label("Site")).not_to_contain_text("staff1")
    enter_code(page, secret, 1)
    expect(page.get_by_label("Site")).to_contain_text("staff1")
