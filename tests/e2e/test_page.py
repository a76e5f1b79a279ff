"""The HTML report in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from reports import cell, matrix, report, result

from conformance.judging.results import Moment
from conformance.report.html import page
from conformance.report.model import KnownFailureInfo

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
    """Opens a page. Whatever the test does there must cause no error and no request."""
    tab, complaints = browser.new_page(), []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", lambda error: complaints.append(str(error)))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))

    def open_page(html):
        (tmp_path / "page.html").write_text(html)
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    yield open_page
    tab.close()
    assert complaints == []


def test_real_failure_shows_its_cause(user, show):
    run = user.run("--only", "suspend.resume")
    tab = show((run.out / "report.html").read_text())
    expect(tab.locator("h1")).to_have_text("Batch conformance: nonconformant")
    tab.get_by_role("button", name="suspend.resume").click()
    dialog = tab.locator("dialog")
    expect(dialog.locator("pre", has_text="cannot update resource")).to_contain_text("jobs/status")
    expect(dialog.locator(".lanes th")).to_have_text(["Time", "Job", "Workload", "PodGroup", "Pods"])
    expect(dialog.locator("tr.action").last).to_contain_text("The test resumes MPIJob")
    expect(dialog.locator("tr.violation")).to_contain_text("all 3 Pods of the job run")


def test_matrix_filters_and_opens_a_cell(show):
    failure = result("failed", id="gang.x", message="it broke")
    good = cell("new", outcomes={"gang.x": "passed", "quota.y": "passed"})
    bad = cell("old", outcomes={"gang.x": "failed", "quota.y": "passed"}, details=[failure])
    tab = show(page(matrix(good, bad)))
    rows = tab.locator(".grid tbody th")
    tab.get_by_label("Filter requirements").fill("quota")
    expect(rows).to_have_text(["quota.y"])
    tab.get_by_label("Filter requirements").fill("")
    tab.get_by_label("Outcome").select_option("failed")
    expect(rows).to_have_text(["gang.x"])
    tab.get_by_label("Filter columns").fill("old")
    expect(tab.locator(".grid tbody td")).to_have_count(1)
    tab.locator(".grid td.failed").click()
    expect(tab.locator("dialog")).to_contain_text("it broke")


def test_text_stays_text(show):
    hostile = "</script><img src=http://127.0.0.1:9/ onerror=alert(1)><!--"
    moment = Moment(seconds=0, lane="Pods", object=hostile, changes=[hostile])
    entry = KnownFailureInfo(id="X", title=hostile, link="javascript:alert(1)")
    tab = show(page(report(result("failed", message=hostile, moments=[moment]), known_failures=[entry])))
    tab.get_by_role("button", name="a.b").click()
    expect(tab.locator("dialog .lanes")).to_contain_text(hostile)
    expect(tab.locator("img, a")).to_have_count(0)
