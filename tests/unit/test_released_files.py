"""Files that were written for a release mean what they did. tests/e2e/test_released_files.py runs the rest."""

import functools
import json

import pytest
import yaml
from recorded import REGISTRY, failed, name_of, plan_for, recorded
from support import ROOT

import conformance as package
from conformance.check import output as check_output
from conformance.check.report import CheckReport
from conformance.explore import output as explore_output
from conformance.explore.output import Exploration
from conformance.explore.scripts import Replay
from conformance.judging.known_failures import load_known_failures
from conformance.matrix.spec import load_matrix
from conformance.registry import conformance_tests
from conformance.report.reading import read_report
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

RELEASED = ROOT / "tests/released"
FIRST, SECOND = RELEASED / "0.1.0", RELEASED / "781a63d"
each_release = pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda folder: folder.name)
# CHANGELOG.md has the upgrade step for each of these.
REMOVED_METHODS = {"History": ["check_whole"]}
# D16's step pinned a limit that upstream never promised, and is gone. The old file has no entry for a newer test.
NEWER_CASES = (
    "returns-to-a-waiting-job",
    "after-running",
    "at-once",
    "conflict-annotation",
    "conflict-selector",
    "moves",
    "returns-late",
    "returns-after-a-move",
)
RELEASED_KINDS = ("job", "jobset", "mpijob", "pytorchjob", "tfjob", "trainjob")


def each_file(*patterns):
    paths = sorted(path for pattern in patterns for path in RELEASED.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(RELEASED)))


@functools.cache
def entries_of(release):
    entries = load_known_failures(resolve(StackFile(known_failures=[release / "known-failures.yaml"])), REGISTRY)
    return [entry for entry in entries if not entry.is_shipped]


def failures_that_entries_are_about(release):
    for each in recorded("defective"):
        result = each.result
        if each.failure and any(entry.applies_to_test(result.id, result.case) for entry in entries_of(release)):
            yield each


FIRST_FAILURES = [
    each
    for each in failures_that_entries_are_about(FIRST)
    if each.result.known_failure != "D16" and each.result.case not in NEWER_CASES and each.result.job in RELEASED_KINDS
]


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    return len(old) == len(new) and all(map(is_within, old, new)) if isinstance(old, list) else old == new


@each_file("*/report.json", "*/matrix.json")
def test_report_opens_without_losing_a_field(conformance, path):
    assert is_within(json.loads(path.read_text()), read_report(path).model_dump(mode="json"))
    assert [conformance("report", "render", path, "--format", form)[0] for form in ("html", "markdown")] == [0, 0]
    assert conformance("report", "diff", path, path)[0] == 0


def test_report_without_timed_steps_gets_them_from_its_actions(conformance, user):
    assert conformance("report", "render", FIRST / "report.json", "--format=allure", "--out=allure")[0] == 0
    results = [json.loads(path.read_text()) for path in user.folder.glob("allure/*-result.json")]
    (steps,) = (result["steps"] for result in results if result["name"].startswith("suspend.status/"))
    assert [step["name"] for step in steps] == ["The test creates MPIJob job1", "The test suspends MPIJob job1"]


def test_check_report_opens_whole_and_is_shown():
    data = json.loads((SECOND / "check.json").read_text())
    report = CheckReport.model_validate(data)
    assert is_within(data, report.model_dump(mode="json"))
    forms = {"<code>running again</code>": check_output.as_page, "`running again`": check_output.as_text}
    for stage, form in forms.items():
        shown = form(report)
        assert f"MPIJob llm-pretrain fails at {stage}" in shown
        assert "The remedy works" in shown


def test_exploration_opens_whole_and_is_shown():
    data = json.loads((SECOND / "explore.json").read_text())
    report = Exploration.model_validate(data)
    assert is_within(data, report.model_dump(mode="json"))
    page = explore_output.as_page(report, {finding.timeline: [] for finding in report.findings})
    assert ("Known defects: D2<" in page, "Known defects: D101<" in page) == (True, True)


@each_release
def test_every_test_keeps_its_name(release):
    names = {test.name for test in conformance_tests(REGISTRY.cases, plan_for("mpijob", "coscheduling"))}
    old = read_report(release / "report.json")
    shipped = {key.name for key in (*old.results, *old.deselected) if not key.id.startswith(("old-", "ours."))}
    assert shipped - names == set()


@each_release
def test_stack_and_suite_have_the_tests_of_the_report(conformance, release):
    status, output = conformance("list", "--stack", release / "ours.stack.yaml")
    assert status == 0
    assert {result.id for result in read_report(release / "report.json").results} <= set(output.split())


@pytest.mark.parametrize("each", FIRST_FAILURES, ids=name_of)
def test_known_failure_still_matches_by_its_wording(each):
    assert failed(each.judge(entries_of(FIRST)), each.failure, each.recording).outcome == "known-failure"


@pytest.mark.parametrize("id", ["D1", "D2", "D3", "D5", "D7"])
def test_known_failure_still_matches_by_its_step_id(id):
    failures = [each for each in failures_that_entries_are_about(SECOND) if each.result.known_failure == id]
    results = [failed(each.judge(entries_of(SECOND)), each.failure, each.recording) for each in failures]
    assert {result.known_failure for result in results} == {id}


def requirements_that_apply(adapter):
    plan = resolve(StackFile(jobs=[str(adapter)]))
    return {test.requirement.id for test in conformance_tests(REGISTRY.cases, plan) if not test.unsupported(plan)}


@each_file("0.1.0/*.adapter.yaml")
def test_adapter_of_the_first_release_keeps_its_tests(path):
    expected = {"gang.podgroup-suspend", "admitted-gang.podgroup-after-admit", "adapter.restore"}
    assert requirements_that_apply(path) >= expected


@each_file("781a63d/*.adapter.yaml")
def test_adapter_keeps_all_its_tests(path):
    lines = (SECOND / "adapters.requirements.txt").read_text().splitlines()
    ((_, *then),) = (line.split() for line in lines if line.startswith(f"{path.name.partition('.')[0]} "))
    assert set(then) - requirements_that_apply(path) == set()


@each_file("*/*.replay.yaml")
def test_replay_opens_whole(path):
    replay = Replay(path)
    replay.check(plan_for("mpijob", "coscheduling"))
    assert is_within(yaml.safe_load(path.read_text()), yaml.safe_load(replay.script.as_yaml()))


@each_release
def test_matrix_has_the_same_cells(release):
    found = load_matrix(release / "nightly.matrix.yaml", [])
    assert [cell.name for cell in found.cells] == (release / "nightly.cells.txt").read_text().splitlines()


@each_release
def test_exported_names_and_their_methods_remain(release):
    for name, methods in json.loads((release / "exports.json").read_text()).items():
        exported = getattr(package, name)
        assert [method for method in methods if not hasattr(exported, method)] == REMOVED_METHODS.get(name, []), name
