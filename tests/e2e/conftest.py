import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, from its file or its text. Whatever the test does there must cause no error and no request."""
    tab, complaints = browser.new_page(), []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(str(error)))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))

    def open_page(page, address=""):
        if isinstance(page, str):
            (tmp_path / "page.html").write_text(page)
            page = tmp_path / "page.html"
        tab.goto("about:blank")
        tab.goto(page.as_uri() + address)
        return tab

    yield open_page
    tab.close()
    assert complaints == []


@pytest.fixture
def copy_from():
    """Presses the Copy button in a part of a page, and gives what is then on the clipboard."""

    def copy(part):
        part.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        part.get_by_role("button", name="Copy").click()
        expect(part.get_by_role("button", name="Copied")).to_be_visible()
        return part.page.evaluate("() => navigator.clipboard.readText()")

    return copy


@pytest.fixture
def check_on_every_screen(show, tmp_path):
    """The page must open on its answer, and fit the screen, also with that test's dialog open."""

    def check(page, state, reason, test):
        for name, width, scheme in (("light", 1280, "light"), ("dark", 1280, "dark"), ("phone", 375, "light")):
            tab = show(page)
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=scheme)
            expect(tab.locator("h1")).to_have_text(f"Batch conformance: {state}")
            expect(tab.locator("header .reason")).to_contain_text(reason)
            expect(tab.locator("header .reason")).to_be_in_viewport()
            tab.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
            tab.screenshot(path=tmp_path / f"{name}.png", full_page=True)
            tab.get_by_label(f"{test}:").click()
            assert tab.locator("dialog").evaluate("dialog => dialog.open && dialog.scrollWidth <= dialog.clientWidth")
            tab.screenshot(path=tmp_path / f"{name}-test.png")

    return check
