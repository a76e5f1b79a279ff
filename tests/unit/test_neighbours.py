"""A known defect excuses its own symptom in its own component and pod sets, and no fault beside it."""

import re
from dataclasses import replace

import neighbours
import pytest
from neighbours import as_it_would_fail
from recorded import SHIPPED, failed, name_of, recorded, results

from conformance.judging.known_failures import selects
from conformance.judging.laws import violations
from conformance.judging.patterns import Scope
from conformance.steps import Step

ENTRIES = {entry.id: entry for entry in SHIPPED}
DEFECTIVE = recorded("defective")
FAILED_TESTS = [each for each in DEFECTIVE if each.failure and each.failure.kind != "crash"]
WAITS = [each for each in FAILED_TESTS if as_it_would_fail(each.failure).kind == "timeout"]
ON_ONE_CLUSTER = [each for each in WAITS if not each.data["hasWorkerCluster"]]
# Real faults of one component each: those that were injected, and the defects themselves.
OTHERS_FAULTS = [
    *((each, each.data["imitates"]) for each in recorded("faults") if not each.result.known_failure),
    *((each, each.result.component) for each in FAILED_TESTS),
]


def outcomes(original, neighbour):
    """Of the original's test, had it left this history."""
    judge = original.judge()
    if not original.failure:
        return {law.outcome for law in results(judge, neighbour.recording)[1:]}
    failure = replace(as_it_would_fail(original.failure), moment=neighbour.failure.moment)
    return {failed(judge, failure, neighbour.recording).outcome}


def entry_of(each):
    return ENTRIES[each.result.known_failure]


@pytest.mark.parametrize("each", DEFECTIVE, ids=name_of)
def test_defect_itself_is_excused(each):
    assert outcomes(each, each) == {"known-failure"}
    if each.failure:
        assert results(each.judge(), each.recording, each.failure)[1:] == []


@pytest.mark.parametrize("each", [each for each in DEFECTIVE if entry_of(each).pod_sets], ids=name_of)
def test_same_harm_to_another_pod_set_is_failed(each):
    (harmed,) = entry_of(each).pod_sets
    others = set(each.recording.adapter.pod_sets) - {harmed}
    assert others
    for other in others:
        assert "failed" in outcomes(each, neighbours.spread(each, harmed, other)), other


def test_defect_that_harms_only_some_pod_sets_names_them():
    harmed, every = {}, {}
    for each in DEFECTIVE:
        if each.result.id.startswith("recovery."):  # which Pods a race harms depends on its timing
            continue
        is_settled = not each.failure or as_it_would_fail(each.failure).kind == "timeout"
        found = [violation for violation in violations(each.recording) if violation.is_final or is_settled]
        harmed.setdefault(each.result.known_failure, set()).update(*(violation.pod_sets for violation in found))
        every.setdefault(each.result.known_failure, set()).update(each.recording.adapter.pod_sets)
    partial = {id: names for id, names in harmed.items() if names and names < every[id] and len(ENTRIES[id].jobs) == 1}
    assert len(partial) > 5
    assert partial == {id: set(ENTRIES[id].pod_sets) for id in partial}


def has_it_anyway(entry, each):
    """Two defects need no test to bring them about: D5 is in every MPIJob that ends, D13 in every held TrainJob."""
    if entry.id not in ("D5", "D13"):
        return False
    adapter = each.recording.adapter
    shows_it = adapter.is_finished if entry.id == "D5" else adapter.is_suspended
    return any(map(shows_it, each.recording.history.current(adapter.kind)))


@pytest.mark.parametrize("entry", SHIPPED, ids=lambda entry: entry.own_id)
def test_another_components_fault_at_the_same_step_is_failed(entry):
    """Each such fault is replayed in the entry's own test, at each of its steps, whatever the versions."""
    faults = [each for each, component in OTHERS_FAULTS if component != entry.component]
    faults = [each for each in faults if selects(entry.jobs, {each.result.job})] or faults
    faults = [each for each in faults if not has_it_anyway(entry, each)]
    id, _, case = entry.requirements[0].partition("/")
    patterns = [each for each in entry.patterns if "step" in each.occasions and each.scope is not Scope.USERS_JOB]
    steps = [Step(id, each.wording) for each in patterns for id in each.step_ids]
    steps += [each.failure.step for each in FAILED_TESTS if each.form == entry.own_id]
    assert faults
    assert steps or entry.own_id == "D99", "its one step is a law"
    excused = []
    for each in faults:
        if any(pattern.shows_in(each.recording) for pattern in patterns):
            test = each.result.model_copy(update={"id": id, "case": case})
            judge = replace(each.judge(), test=test, defects=[entry])
            failures = (replace(as_it_would_fail(each.failure), step=step) for step in steps)
            excused += [name_of(each) for failure in failures if failed(judge, failure, each.recording).known_failure]
    assert excused == []


def has_an_operator_of_its_own(each):
    """One that acknowledges a job, with no other controller between it and the Pods."""
    adapter = each.recording.adapter
    return adapter.file.status.suspended and not adapter.file.children and each.recording.jobs


@pytest.mark.parametrize(
    "each",
    [each for each in ON_ONE_CLUSTER if entry_of(each).component == "kueue" and has_an_operator_of_its_own(each)],
    ids=name_of,
)
def test_kueues_defect_does_not_excuse_a_silent_operator(each):
    assert outcomes(each, neighbours.silenced_operator(each)) == {"failed"}


@pytest.mark.parametrize("each", [each for each in ON_ONE_CLUSTER if entry_of(each).component != "kueue"], ids=name_of)
def test_operators_defect_does_not_excuse_a_silent_kueue(each):
    assert outcomes(each, neighbours.silenced_kueue(each)) == {"failed"}


def test_log_line_counts_only_from_the_program_that_has_the_defect():
    by_log = [each for each in FAILED_TESTS if outcomes(each, each) != outcomes(each, without_log(each))]
    assert len(by_log) > 15
    assert [name_of(each) for each in by_log if outcomes(each, neighbours.logged_by_another(each)) != {"failed"}] == []


def without_log(each):
    return type(each)(each.data | {"logLines": []})


def asleep(each):
    """As if mpi-operator's last attempt at each job had met a conflict, long ago."""
    line = "mpi-operator: E0101 00:00:00.0 1 controller.go:1] error syncing 'ns/{}': the object has been modified"
    lines = [line.format(job.name) for job in each.recording.jobs]
    return replace(each.recording, log_lines=lines, quiet_seconds=20)


def timeouts_of(component):
    faults = (each for each in recorded("faults") if each.result.job == "mpijob" and each.failure.kind == "timeout")
    return [each for each in faults if (each.data["imitates"] == "mpi-operator") == (component == "mpi-operator")]


def test_stall_excuses_no_timeout_of_another_component():
    others = timeouts_of("any other")
    assert len(others) > 30
    assert [name_of(each) for each in others if failed(each.judge(), each.failure, asleep(each)).known_failure] == []


def test_stall_excuses_the_timeouts_of_its_own_component():
    own = timeouts_of("mpi-operator")
    excused = [each for each in own if failed(each.judge(), each.failure, asleep(each)).known_failure == "D100"]
    assert len(excused) > len(own) * 0.8


def test_stall_over_one_job_excuses_nothing_of_another():
    each = next(each for each in timeouts_of("mpi-operator") if each.failure.step.id == "pods.running")
    assert failed(each.judge(), each.failure, asleep(each)).known_failure == "D100"
    lines = [re.sub(r"job\d+'", "job99'", line) for line in asleep(each).log_lines]
    assert failed(each.judge(), each.failure, replace(asleep(each), log_lines=lines)).outcome == "failed"
