"""Where each way of describing a defect applies, and what a defect that spills over explains."""

import json
from dataclasses import replace

import pytest
from neighbours import as_it_would_fail
from recorded import SHIPPED, Recorded, failed, known_failure, name_of, recorded, results

from conformance.judging.blame import blame_for_law
from conformance.judging.judge import Judge
from conformance.judging.laws import violations
from conformance.judging.patterns import Evidence
from conformance.stack.versions import Build
from conformance.steps import Step

SPILLING = [each for each in recorded("defective") if each.form in ("D1", "D96")]
FAILED_STEPS = [each for each in SPILLING if each.failure]
STALE_LAUNCHER = next(each for each in FAILED_STEPS if each.result.case == "node-labels")
STEP, EVIDENCE = {"stepId": "injected.flavor-selector"}, {"state": "Job[?spec.template.spec.nodeSelector]"}
NEVER = {"signature": {"stepId": "never", "log": "never"}}


def in_another_test(each, entries=SHIPPED):
    return replace(each.judge(entries), test=each.result.model_copy(update={"id": "ours.other", "case": ""}))


@pytest.mark.parametrize(
    ("keys", "places"),
    [
        ({"signature": STEP | EVIDENCE}, {"own test", "script", "user's job"}),
        (NEVER | {"otherSignatures": [STEP | EVIDENCE]}, {"own test", "script", "user's job"}),
        (NEVER | {"invariants": [STEP | EVIDENCE]}, set()),
        (NEVER | {"anyJob": {"consequence": "c", "signatures": [STEP | EVIDENCE]}}, {"user's job"}),
        ({"spillover": EVIDENCE | {"effects": [STEP]}}, {"own test", "other test", "script", "user's job"}),
        ({"spillover": EVIDENCE | {"effects": [STEP | {"log": "never"}]}}, set()),
        ({"spillover": {"log": "never", "effects": [STEP | EVIDENCE]}}, set()),
    ],
)
def test_each_key_excuses_a_step_only_where_it_applies(keys, places):
    each, entries = STALE_LAUNCHER, [known_failure(component="mpi-operator", requirements=["adapter.inject"], **keys)]
    judges = {
        "own test": each.judge(entries),
        "other test": in_another_test(each, entries),
        "script": Judge(entries),
        "user's job": Judge(entries, is_users_job=True),
    }
    recording = replace(each.recording, failure=each.failure, settled=False)
    assert {place for place, judge in judges.items() if judge.judge(recording).rulings[0].known} == places


@pytest.mark.parametrize("each", FAILED_STEPS, ids=name_of)
def test_cause_explains_its_effects_in_any_test_and_no_other_step(each):
    judge, failure = in_another_test(each), as_it_would_fail(each.failure)
    assert judge.may_excuse(failure.step, ())
    assert failed(judge, failure, each.recording).known_failure == each.result.known_failure
    for id in ("workload.admitted", "injected.own-tolerations", "pod.none-after-finish", None):
        assert not judge.may_excuse(Step(id, "it holds"), ())
        assert failed(judge, replace(failure, step=Step(id, "it holds")), each.recording).outcome == "failed"


def test_stale_launcher_explains_a_pod_that_does_not_run_only_if_it_took_the_room():
    failure = replace(STALE_LAUNCHER.failure, step=Step("pods.running", "all run"), kind="timeout")
    assert failed(in_another_test(STALE_LAUNCHER), failure, STALE_LAUNCHER.recording).outcome == "failed"


def test_no_spillover_excuses_an_injected_fault_in_any_test():
    """Whatever the versions."""
    entries = [entry for entry in SHIPPED if entry.own_id in ("D1", "D66", "D96")]
    faults = [each for each in recorded("faults") if not each.result.known_failure]
    excused = {}
    for each in faults:
        judge = replace(in_another_test(each), defects=entries)
        if failed(judge, each.failure, each.recording).known_failure:
            excused[name_of(each)] = each.data["imitates"]
    assert excused == {}


def test_cause_is_looked_for_once_in_a_recording(monkeypatch):
    asked, holds_of = [], Evidence.holds_of
    monkeypatch.setattr(Evidence, "holds_of", lambda self, *views: asked.append(self) or holds_of(self, *views))
    cause = {"effects": [{"stepId": [each.step.id for each in violations(STALE_LAUNCHER.recording)]}]}
    entry = known_failure(component="mpi-operator", spillover=cause | {"state": "Job[?spec.template]"})
    asked.clear()
    assert len(Judge([entry]).judge(replace(STALE_LAUNCHER.recording)).rulings) > 1
    assert [each.state for each in asked if each.state] == ["Job[?spec.template]"]


def test_healthy_job_beside_it_does_not_shift_the_blame_for_a_pod():
    """The second job has no Pod yet, so by itself it would point at Kueue."""
    data = STALE_LAUNCHER.data
    (job,) = data["jobs"]
    last = [entry for entry in data["entries"] if entry.get("object", {}).get("kind") == "MPIJob"][-1]
    name = last["object"]["metadata"]["name"]
    twin, added = json.loads(json.dumps([job, last]).replace(job["uid"], "twin").replace(name, "twin"))
    both = Recorded(data | {"jobs": [job, twin], "entries": [*data["entries"], added | {"type": "ADDED"}]})
    (violation,) = (each for each in violations(both.recording) if each.symptom_id == "lacks-launcher")
    assert blame_for_law(violation, both.recording).component == "mpi-operator"


def test_preemption_that_training_operator_never_sees_is_known():
    """No history has this race. D103 leaves the same Pods in an MPIJob, so the blame rules find the same party."""
    (each,) = (each for each in recorded("defective") if each.form == "D103")
    (entry,) = (entry for entry in SHIPPED if entry.own_id == "D99")
    seen_here = [replace(pattern, evidence=[]) for pattern in entry.patterns]
    recording = replace(each.recording, parties=replace(each.recording.parties, operator="training-operator"))
    judge = replace(each.judge(), defects=[entry.model_copy(update={"patterns": seen_here})])
    assert {law.known_failure for law in results(judge, recording)[1:]} == {"D102"}


@pytest.mark.parametrize(("release", "known"), [("v0.8.2", "D100"), ("v0.9.0", None), (None, None)])
def test_stall_excuses_nothing_on_a_build_that_may_be_newer(release, known):
    faults = (each for each in recorded("faults") if each.result.id == "suspend.resume")
    (each,) = (each for each in faults if each.failure.step.id == "pods.running")
    line = f"mpi-operator: error syncing 'ns/{each.recording.jobs[0].name}': the object has been modified"
    builds = each.recording.builds | {"mpi-operator": Build(release, default="v0.8.2")}
    recording = replace(each.recording, log_lines=[line], quiet_seconds=20, builds=builds)
    assert failed(each.judge(), each.failure, recording).known_failure == known


def test_users_job_gets_the_remedy_or_else_the_workaround():
    keys = NEVER | {"remedy": "Do so.", "workaround": {"set": {"spec.a": 1}}}
    plain = known_failure(**keys).cure
    assert (plain.advice, plain.in_tests.set, plain.in_users_job.set) == ("Do so.", {"spec.a": 1}, {"spec.a": 1})
    own = known_failure(**keys, anyJob={"consequence": "c", "remedy": {"setFrom": {"spec.b": "spec.c"}}}).cure
    assert (own.in_tests.set, own.in_users_job.set, own.in_users_job.set_from) == (
        {"spec.a": 1},
        {},
        {"spec.b": "spec.c"},
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "the key 'signature' is missing"),
        ({"component": "kueue", "spillover": {"effects": [STEP]}}, "as the evidence of its cause"),
        ({"component": "kueue", "spillover": EVIDENCE | {"effects": [{"step": ".*"}]}}, "unknown key 'step'"),
        ({"component": "kueue", "spillover": EVIDENCE | {"effects": [{"stepId": []}]}}, "at least 1 item"),
        ({"spillover": EVIDENCE | {"effects": [STEP]}}, "`component`, which is missing"),
    ],
)
def test_spillover_needs_a_cause_its_steps_and_a_component(keys, message):
    with pytest.raises(ValueError, match=message):
        known_failure(**keys)
