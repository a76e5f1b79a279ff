"""The pages of real runs, in a real browser. With --basetemp, pytest keeps a screenshot of each."""

import signal

import pytest
from playwright.sync_api import expect
from support import new_user

pytestmark = pytest.mark.shares_stack

GATE = ("--only=suspend.resume", "--only=gang.all-or-nothing/*/default")
KNOWN, GANG = "suspend.resume/mpijob/coscheduling", "gang.all-or-nothing/mpijob/coscheduling/default"
ENDLESS = """
    from pathlib import Path

    from conformance import requirement

    @requirement("own.endless", "Something else must end this test.")
    def test_endless(scenario):
        Path("began").touch()
        scenario.history.eventually("the impossible", lambda: False, lambda: "nothing", extra_seconds=1000)
"""


@pytest.fixture(scope="module")
def green(module_user):
    return module_user.run(*GATE).out / "report.html"


@pytest.fixture(scope="module")
def regressed(tmp_path_factory, green):
    """On a stack of its own, whose operator sends gangs to the default scheduler."""
    with new_user(tmp_path_factory.mktemp("regressed")) as user:
        return user.run(*GATE, "--arg=mpi-operator=--gang-scheduling=default-scheduler", f"--baseline={green.parent}")


@pytest.fixture(scope="module")
def red(regressed):
    return regressed.out / "report.html"


@pytest.fixture(scope="module")
def strict(module_user):
    return module_user.run(*GATE, "--strict").out / "report.html"


@pytest.fixture(scope="module")
def interrupted(module_user):
    module_user.write("suite/test_own.py", ENDLESS)
    started = module_user.start("--suite=suite", "--only=own.*")
    started.wait_for(module_user.folder / "began")
    started.process.send_signal(signal.SIGINT)
    started.process.send_signal(signal.SIGTERM)  # a second interrupt must not cost the report its errors
    return started.finish().out / "report.html"


@pytest.mark.parametrize(
    ("run", "state", "reason", "test"),
    [
        ("green", "passed", "No new failure; 1 test met 1 known defect", KNOWN),
        ("red", "failed", "1 new failure (mpi-operator)", GANG),
        ("strict", "failed", "--strict counts 1 known failure", GANG),
        ("interrupted", "unproven", "The run was interrupted", "own.endless/mpijob/coscheduling"),
    ],
)
def test_page_opens_on_its_answer_and_fits_every_screen(request, check_on_every_screen, run, state, reason, test):
    check_on_every_screen(request.getfixturevalue(run), state, reason, test)


def test_gang_that_goes_to_the_default_scheduler_is_caught(regressed):
    assert (regressed.status, regressed.outcomes("gang.all-or-nothing")) == (1, {"failed"}), regressed.output
    assert "no Pod is bound while only 2 of 3 fit" in regressed.results("gang.all-or-nothing")[0]["message"]


def test_gate_that_passed_does_not_look_like_one_that_failed(show, green, red):
    colours = [show(page).locator("h1 span").evaluate("span => getComputedStyle(span).color") for page in (green, red)]
    assert colours[0] != colours[1]


def test_green_gate_lists_only_the_defect_that_it_met_with_its_remedy(show, green):
    tab = show(green)
    expect(tab.locator("section#new")).to_have_count(0)
    expect(tab.locator("#defects .card")).to_contain_text(["D2"])
    expect(tab.locator("#defects .card")).to_contain_text("Remedy:")


def test_new_failure_names_its_component_and_no_routine_line(show, red):
    tab = show(red)
    expect(tab.locator("section").first).to_contain_text("At fault: mpi-operator")
    expect(tab.locator("section").first).to_contain_text("Reason: the PodGroup, or the scheduler that the Pods name")
    tab.locator("#new").get_by_role("link", name=GANG).click()
    dialog = tab.locator("dialog")
    expect(dialog.locator(":not(.command) > pre").first).to_contain_text("no Pod is bound while only 2 of 3 fit")
    expect(dialog).not_to_contain_text("PreFilter failed")
    expect(dialog.locator(".lanes tbody tr:not(:visible)")).to_have_count(0)


def test_known_failure_shows_its_cause(show, green):
    dialog = show(green, f"#test={KNOWN}").locator("dialog")
    expect(dialog.locator("pre", has_text="cannot update resource")).to_contain_text("jobs/status")
    expect(dialog.locator(".lanes th")).to_have_text(["Time", "Job", "Workload", "PodGroup", "Pods"])
    expect(dialog.locator("tr.action").last).to_contain_text("The test resumes MPIJob")
    expect(dialog.locator("tr.violation")).to_contain_text("all 3 Pods of the job run")
    expect(dialog.locator(".steps .failed")).to_contain_text("all 3 Pods of the job run")
    expect(dialog.locator(".lanes")).to_contain_text("by mpi-operator")


def test_passed_test_shows_what_was_checked(show, green):
    checks = show(green, f"#test={GANG}").locator("dialog .steps .passed")
    expect(checks.filter(has_text="no Pod is bound while only 2 of 3 fit")).to_have_count(1)
