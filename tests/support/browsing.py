PASSWORD = "correct-horse-battery"


def click(page, name):
    control = page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    )
    control.last.click()


def fill_sign_up(page, username, domain="example.org"):
    page.get_by_label("Username").fill(username)
    page.locator("[name=email]").fill(f"{username}@{domain}")
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)
    page.locator("main form button").click()


def sign_in(page, username, password=PASSWORD):
    page.goto("/accounts/login/")
    page.locator("[name=login]").fill(username)
    page.locator("[name=password]").fill(password)
    page.locator("main form button").click()


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path().read_bytes()


def upload(page, name, content):
    choose_file(page, "Predictions", name, content)
    click(page, "Upload and score")
    return page.locator("#history tbody tr", has_text=name)


def sign_up(page, username, domain="example.org"):
    click(page, "Sign up")
    fill_sign_up(page, username, domain)


def choose_file(page, label, name, content):
    page.get_by_label(label, exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )


def accept_rules(page):
    page.get_by_label("I accept the rules").check()
    click(page, "Accept and join")


def manage(page, section):
    page.get_by_label("Competition").get_by_role("link", name="Manage").click()
    page.get_by_label("Manage").get_by_role("link", name=section, exact=True).click()
