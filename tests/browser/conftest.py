import shutil
import threading
from http.server import ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.support.neighbours import Provider

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def browser():
    # Not for a whole session: Django refuses to work in a thread where Playwright's event loop runs.
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def new_page(browser, site):
    """Opens a page for another person. A script error or a breach of the CSP on it fails the test."""
    faults = []

    def open_page():
        page = browser.new_context(base_url=site.url).new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    assert not faults


@pytest.fixture
def provider(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site.environment |= {
            "TENPERCENT_OIDC_URL": f"http://127.0.0.1:{server.server_port}",
            "TENPERCENT_OIDC_NAME": "Campus login",
            "TENPERCENT_OIDC_CLIENT_ID": "tenpercent",
            "TENPERCENT_OIDC_SECRET": "dummy",
        }
        yield
        server.shutdown()
