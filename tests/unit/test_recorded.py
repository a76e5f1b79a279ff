"""Judging, on histories recorded from the real controllers."""

import copy
import json
import re
from dataclasses import replace

import pytest
from recorded import SHIPPED, Recorded, failed, name_of, recorded, results

from conformance.judging.blame import blame
from conformance.judging.failures import Failure
from conformance.judging.known_failures import selects
from conformance.judging.laws import violations
from conformance.judging.patterns import Scope
from conformance.steps import Step

FAILED_TESTS = [each for each in recorded("defective") if each.failure]


def test_healthy_histories_break_no_law():
    assert len(recorded("healthy")) > 400
    assert {name_of(each): found for each in recorded("healthy") if (found := violations(each.recording))} == {}


@pytest.mark.parametrize("entry", SHIPPED, ids=lambda entry: entry.own_id)
def test_no_signatures_evidence_holds_on_a_healthy_history(entry):
    """Whatever the step or the versions. An entry is only ever tried on the job kinds that it names."""
    own = [each for each in recorded("healthy") if selects(entry.jobs, {each.result.job})]
    signatures = [each for each in entry.patterns if each.scope is not Scope.USERS_JOB and not each.stall]
    assert own
    assert [name_of(each) for each in own if any(s.shows_in(each.recording) for s in signatures)] == []


def test_every_defect_that_runs_here_has_a_history():
    unrecorded = {entry.own_id for entry in SHIPPED} - {each.form for each in recorded("defective")}
    assert unrecorded == {"D6", "D65", "D99"}, "Koordinator and Kueue's main branch are not built here; D99 is a race"


@pytest.mark.parametrize("each", FAILED_TESTS, ids=name_of)
def test_defect_is_recognised_at_its_step_and_no_other(each):
    result = failed(each.judge(), each.failure, each.recording)
    assert (result.outcome, result.known_failure) == ("known-failure", each.result.known_failure)
    assert result.known_failure in result.because
    elsewhere = replace(each.failure, step=Step.parse("[status.acknowledged] the job's controller acts on it"))
    assert failed(each.judge(), elsewhere, each.recording).outcome == "failed"


@pytest.mark.parametrize("each", FAILED_TESTS, ids=name_of)
def test_real_defect_without_its_entry_blames_no_innocent_component(each):
    for kind in {
        each.failure.kind,
        "timeout" if each.failure.moment is None and "expected:" in each.failure.message else "observed",
    }:
        assert blame(replace(each.failure, kind=kind), each.recording).component in (
            None,
            each.result.component,
        )


@pytest.mark.parametrize("component", ["kueue", "mpi-operator", "training-operator"])
def test_most_real_defects_are_put_down_to_their_component_without_their_entry(component):
    named = [
        blame(each.failure, each.recording).component for each in FAILED_TESTS if each.result.component == component
    ]
    assert named.count(component) > len(named) / 2


@pytest.mark.parametrize("each", recorded("faults"), ids=name_of)
def test_fault_is_put_down_to_the_component_that_it_imitates_or_to_none(each):
    own, *laws = results(each.judge(), each.recording, each.failure)
    assert own.outcome == each.result.outcome
    assert {result.component for result in (own, *laws)} <= {None, each.data["imitates"]}
    for result in (own, *laws):
        if result.failure and not result.refused_by:
            assert f"Reason: {result.because}." in result.attribution


def test_most_faults_are_put_down_to_a_component():
    named = [failed(each.judge(), each.failure, each.recording).component for each in recorded("faults")]
    assert len(list(filter(None, named))) > len(named) * 0.7


def test_burst_is_recognised_however_many_conflicts_the_job_has_met():
    (each,) = (each for each in FAILED_TESTS if each.result.known_failure == "D100")
    all_four = Recorded(json.loads(re.sub(r'(rival-write": ")\d', r"\g<1>4", json.dumps(each.data))))
    assert all_four.data != each.data
    assert failed(all_four.judge(), all_four.failure, all_four.recording).known_failure == "D100"


@pytest.mark.parametrize("defect", ["D1", "D24"])
def test_full_node_is_recognised_after_coscheduling_has_replaced_the_message(defect):
    (entry,) = (entry for entry in SHIPPED if entry.id == defect)
    (signature,) = (each for each in entry.patterns if "always.makes-progress/pod-not-started" in each.step_ids)
    own = (each for each in recorded("defective") if each.result.known_failure == defect)
    each = next(each for each in own if signature.shows_in(each.recording))
    rejected = re.sub("Too many pods|Insufficient cpu", "optimistic rejection in PostFilter", json.dumps(each.data))
    never_full = json.loads(rejected)
    pods = [entry for entry in never_full["entries"] if entry.get("object", {}).get("kind") == "Pod"]
    last = {pod["object"]["metadata"]["uid"]: pod | {"type": "MODIFIED"} for pod in pods}
    replaced = each.data | {"entries": [*each.data["entries"], *last.values()]}
    assert signature.shows_in(Recorded(replaced).recording)
    assert not signature.shows_in(Recorded(never_full).recording)


@pytest.mark.parametrize("defect", ["D15", "D94"])
def test_operator_that_ignores_managed_by_is_recognised_if_the_other_job_runs_first(defect):
    (each,) = (each for each in FAILED_TESTS if each.result.known_failure == defect)
    later = replace(each.failure, step=Step.parse("[child.none-on-manager] it controls no Pod here"))
    assert failed(each.judge(), later, each.recording).known_failure == defect


def test_test_that_a_defect_hides_is_skipped_where_its_workaround_is_refused():
    (each,) = (each for each in FAILED_TESTS if each.result.name == "suspend.resume/mpijob/coscheduling")
    judge = replace(each.judge(), test=each.result.model_copy(update={"id": "quota.other-flavor"}))
    refused = replace(each.recording, missing_workarounds=[entry.id for entry in judge.to_work_around])
    assert failed(judge, each.failure, refused).outcome == "skipped"
    assert failed(judge, each.failure, each.recording).outcome == "failed"


@pytest.mark.parametrize(
    ("refusal", "outcome", "component"),
    [
        ('admission webhook "validate.kyverno.svc-fail" denied the request', "error", None),
        ("ValidatingAdmissionPolicy 'no-pods' with binding 'no-pods' denied request", "failed", None),
        ('admission webhook \\"vjob.kb.io\\" denied the request', "failed", None),
        ("the object has been modified", "failed", "mpi-operator"),
    ],
)
def test_controller_that_an_outsider_refuses_is_not_blamed(refusal, outcome, component):
    of_resume = (each for each in recorded("faults") if each.result.id == "suspend.resume")
    (each,) = (each for each in of_resume if each.failure.step.id == "pods.running")
    refused = replace(each.recording, validators={"vjob.kb.io": "kueue"}, log_lines=[f"mpi-operator: {refusal}"])
    result = failed(each.judge(), each.failure, refused)
    assert (result.outcome, result.component) == (outcome, component)


@pytest.mark.parametrize(
    ("refusal", "policy"),
    [
        ("ValidatingAdmissionPolicy 'no-pods' with binding 'b' denied request", "ValidatingAdmissionPolicy no-pods"),
        ('pods "w" is forbidden: exceeded quota: team-a, requested: pods=1', "ResourceQuota team-a"),
        (
            'pods "w" is forbidden: violates PodSecurity \\"restricted:latest\\": ',
            "Pod Security level restricted:latest",
        ),
        ('pods "w" is forbidden: maximum cpu usage per Container is 5m', "LimitRange"),
    ],
)
def test_policy_that_refuses_a_controller_is_named(refusal, policy):
    of_resume = (each for each in recorded("faults") if each.result.id == "suspend.resume")
    (each,) = (each for each in of_resume if each.failure.step.id == "pods.running")
    refused = replace(each.recording, validators={}, log_lines=[f"mpi-operator: {refusal}"])
    result = failed(each.judge(), each.failure, refused)
    assert (result.outcome, result.component) == ("failed", None)
    assert f"{policy} refused a controller's request" in result.attribution


def test_changes_name_their_writers():
    each = next(each for each in recorded("healthy") if each.result.name.startswith("adapter.restore/mpijob"))
    writers = {(e["object"]["kind"], e["writer"]) for e in each.data["entries"] if e.get("type") == "ADDED"}
    assert writers >= {("MPIJob", "batch-conformance"), ("Workload", "kueue"), ("Job", "mpi-operator")}


def test_crash_is_excused_only_by_an_entry_that_names_its_step_and_component():
    (each,) = (each for each in FAILED_TESTS if each.result.known_failure == "D70")
    judge = each.judge()
    (entry,) = judge.expected
    assert failed(judge, each.failure, each.recording).known_failure == entry.id
    assert failed(judge, replace(each.failure, component="kueue"), each.recording).outcome == "failed"
    any_step = [replace(pattern, step_ids=[], wording=".*") for pattern in entry.patterns]
    loose = replace(judge, defects=[entry.model_copy(update={"patterns": any_step})])
    assert failed(loose, each.failure, each.recording).outcome == "failed"


def test_blame_for_a_timeout_does_not_pass_to_the_next_in_line_after_the_deadline():
    """As if Kueue had started the job just too late: the operator has then had no time to make its Pods."""
    each = next(each for each in recorded("healthy") if each.result.name.startswith("adapter.default-suspend/mpijob"))
    changes = each.recording.history.changes(each.recording.adapter.kind)
    started = next(change.index for change in changes if not change.object.get("spec.runPolicy.suspend"))
    late = each.recording.up_to(started + 1)
    failure = Failure(Step.parse("[pods.running] all 3 Pods of the job run"), "", "timeout")
    assert blame(failure, late).component == "mpi-operator"
    assert "is not suspended, and the operator has not made all the Pods of" in blame(failure, late).because
    assert blame(replace(failure, deadline=started), late).component != "mpi-operator"


def test_gated_job_whose_evicted_workload_keeps_its_quota_is_kueues_fault():
    each = next(each for each in recorded("healthy") if each.result.name.startswith("adapter.podsets/statefulset"))
    last = {entry["object"]["metadata"]["uid"]: entry for entry in each.data["entries"] if "object" in entry}
    gone = [entry | {"type": "DELETED"} for entry in last.values() if entry["object"]["kind"] == "Pod"]
    (evicted,) = (copy.deepcopy(entry) for entry in last.values() if entry["object"]["kind"] == "Workload")
    evicted["object"]["status"]["conditions"].append({"type": "Evicted", "status": "True"})
    drained = {"action": "drains the queue", "harmless": False, "target": None, "mayStop": None}
    stuck = Recorded(each.data | {"entries": [*each.data["entries"], drained, evicted, *gone]})
    laws = {law.id: law.component for law in results(stuck.judge(), stuck.recording)}
    assert laws["always.quota-is-returned"] == "kueue"
    blamed = blame(Failure(Step.parse("its Workload has QuotaReserved=False"), "", "timeout"), stuck.recording)
    assert (blamed.component, "its Workload still holds quota" in blamed.because) == ("kueue", True)
