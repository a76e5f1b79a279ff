"""Files that were written for the first release mean what they did. tests/e2e/test_released_files.py runs the rest."""

import json

import pytest
from recorded import REGISTRY, name_of, plan_for, recorded
from support import ROOT

import conformance as package
from conformance.judging.known_failures import load_known_failures
from conformance.matrix.spec import load_matrix
from conformance.registry import conformance_tests
from conformance.report.reading import read_report
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

RELEASED = ROOT / "tests/released"
OLD_ENTRIES = [
    entry
    for entry in load_known_failures(resolve(StackFile(known_failures=[RELEASED / "known-failures.yaml"])), REGISTRY)
    if entry.id.startswith("OLD")
]
# D16's step pinned a limit that upstream never promised, and is gone. The old file has no entry for a newer test.
NEWER_CASES = ("after-running", "at-once", "conflict-annotation", "conflict-selector", "moves", "returns-late")
RELEASED_KINDS = ("job", "jobset", "mpijob", "pytorchjob", "tfjob", "trainjob")
OLD_FAILURES = [
    each
    for each in recorded("defective")
    if each.failure and each.result.known_failure != "D16" and each.result.case not in NEWER_CASES
    if each.result.job in RELEASED_KINDS
    if any(entry.applies_to_test(each.result.id, each.result.case) for entry in OLD_ENTRIES)
]


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    return len(old) == len(new) and all(map(is_within, old, new)) if isinstance(old, list) else old == new


@pytest.mark.parametrize("path", [RELEASED / "report.json", RELEASED / "matrix.json"], ids=lambda path: path.name)
def test_report_opens_without_losing_a_field(conformance, path):
    assert is_within(json.loads(path.read_text()), read_report(path).model_dump(mode="json"))
    assert [conformance("report", "render", path, "--format", form)[0] for form in ("html", "markdown")] == [0, 0]
    assert conformance("report", "diff", path, path)[0] == 0


def test_every_test_keeps_its_name():
    names = {test.name for test in conformance_tests(REGISTRY.cases, plan_for("mpijob", "coscheduling"))}
    old = read_report(RELEASED / "report.json")
    assert {key.name for key in (*old.results, *old.deselected) if not key.id.startswith("old-")} <= names


@pytest.mark.parametrize("each", OLD_FAILURES, ids=name_of)
def test_known_failure_still_matches_by_its_wording(each):
    assert each.judge(OLD_ENTRIES).failed(each.failure, each.recording).outcome == "known-failure"


@pytest.mark.parametrize("job", ["mpijob", "trainjob"])
def test_adapter_keeps_all_its_tests(job):
    plan = resolve(StackFile(jobs=[str(RELEASED / f"{job}.adapter.yaml")]))
    applying = {test.requirement.id for test in conformance_tests(REGISTRY.cases, plan) if not test.unsupported(plan)}
    assert applying >= {"gang.podgroup-suspend", "admitted-gang.podgroup-after-admit", "adapter.restore"}


def test_matrix_has_the_same_cells():
    found = load_matrix(RELEASED / "nightly.matrix.yaml", [])
    assert [cell.name for cell in found.cells] == (RELEASED / "nightly.cells.txt").read_text().splitlines()


def test_exported_names_and_their_methods_remain():
    for name, methods in json.loads((RELEASED / "exports.json").read_text()).items():
        assert [method for method in methods if not hasattr(getattr(package, name), method)] == [], name
