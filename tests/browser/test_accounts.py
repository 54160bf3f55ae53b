import time

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from playwright.sync_api import expect
from tests.support.browsing import PASSWORD, click, sign_in, sign_up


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

    def enter_code(periods_ahead):
        code = hotp_value(secret, int(time.time()) // 30 + periods_ahead)
        page.locator("[name=code]").fill(format_hotp_value(code))
        page.locator("[name=code]").press("Enter")
        page.wait_for_load_state()

    enter_code(0)
    click(page, "Sign out")
    page.goto("/accounts/password/reset/")
    page.locator("[name=email]").fill("careful@example.org")
    click(page, "Reset My Password")
    page.goto(inbox.link("careful@example.org", "Password Reset"))
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD + "-2")
    click(page, "Change Password")
    sign_in(page, "careful@example.org", PASSWORD + "-2")
    enter_code(1)

    for name in ("careful", "Delete your account"):
        click(page, name)
    page.get_by_label("Password").fill(PASSWORD + "-2")
    for name in ("Confirm", "Delete my account"):
        click(page, name)
    sign_in(page, "careful", PASSWORD + "-2")
    expect(page.get_by_role("alert")).to_contain_text("not correct")
