"""`conformance explore` against the real controllers."""

import json

import jsonschema
import pytest
from support import ROOT

RESUME = """
    job: mpijob
    gangScheduler: coscheduling
    steps:
      - {do: edit, set: {suspend: true}}
      - {do: edit, set: {suspend: false}}
"""
LIMIT_ONLY = """
    job: mpijob
    gangScheduler: coscheduling
    queue: held
    start: {limitRange: 2, worker.limit: 3}
    steps:
      - {do: release}
"""

# Each meets a known defect otherwise than that defect's own test does.
ROUNDABOUT = {
    "D8": "steps: [{do: add-job}, {do: edit, set: {size: 1, suspend: true}}]",
    "D31": "queue: open\nsteps: [{do: taint-flavor}]",
    "D194": "queue: held\nsteps: [{do: edit, set: {worker.selector: linux}}, "
    "{do: release}, {do: edit, set: {size: 3}}]",
    "D200": "queue: open\nsteps: [{do: edit, set: {priority: 1, suspend: true}}]",
}


def explore(user, *options):
    run = user.command("explore", "--out", user.next_out(), *options)
    assert (run.out / "explore.json").exists(), run.output
    assert user.leftovers() == []
    return run, json.loads((run.out / "explore.json").read_text())


@pytest.mark.nightly
def test_search_finds_an_injected_defect_and_saves_it(user):
    """The policy refuses every launcher Pod, so the first script that runs a job meets it."""
    policy = """
        apiVersion: v1
        kind: List
        items:
          - apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicy
            metadata: {name: no-launcher}
            spec:
              matchConstraints:
                resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
              validations: [{expression: "!object.metadata.name.contains('-launcher-')"}]
          - apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicyBinding
            metadata: {name: no-launcher}
            spec: {policyName: no-launcher, validationActions: [Deny]}
    """
    stack = ("--apply", user.write("policy.yaml", policy), "--timeout-scale=0.5")
    run, report = explore(user, *stack, "--seed=1", "--fail-fast")
    jsonschema.validate(report, json.loads((ROOT / "schemas/explore-report.schema.json").read_text()))
    finding = next(each for each in report["findings"] if each["symptom"] == "the job lacks a launcher Pod")
    assert (run.status, finding["invariant"], finding["knownFailure"]) == (1, "always.makes-progress", None), run.output
    assert "These steps showed it (5 times of 5)" in (run.out / finding["bugReport"]).read_text()
    assert "the test creates MPIJob" in (run.out / finding["timeline"]).read_text()
    again, replayed = explore(user, *stack, "--replay", run.out / finding["replay"])
    assert (again.status, replayed["findings"][0]["steps"]) == (1, finding["steps"]), again.output


@pytest.mark.shares_stack
def test_known_failure_replays_and_exits_0(user):
    replays = [f"--replay={user.write(f'{i}.yaml', text)}" for i, text in enumerate((RESUME, LIMIT_ONLY))]
    run, report = explore(user, *replays, "--repeat=3")
    assert (run.status, [(f["knownFailure"], f["replays"]) for f in report["findings"]]) == (
        0,
        [("D2", 3), ("D29", 3)],
    ), run.output


@pytest.mark.shares_stack
def test_known_defect_is_recognised_however_a_script_meets_it(user):
    files = [user.write(f"{id}.yaml", f"job: mpijob\ngangScheduler: none\n{text}\n") for id, text in ROUNDABOUT.items()]
    run, report = explore(user, "--gang-scheduler=none", *(f"--replay={each}" for each in files))
    assert (run.status, [each["knownFailure"] for each in report["findings"]]) == (0, [*ROUNDABOUT]), run.output


def test_replay_that_cannot_be_played_is_no_pass(user):
    header = "job: mpijob\ngangScheduler: none\nqueue: held\n"
    denied = user.write("denied.yaml", header + "start: {minAvailable: 99999999999}")
    no_pod = user.write("no-pod.yaml", header + "steps: [{do: fail-pod, of: worker}]")
    run, report = explore(user, "--replay", denied, "--replay", no_pod)
    assert (run.status, "every law held" in run.output) == (3, False), run.output
    assert [error.partition(" (")[0] for error in report["errors"]] == [
        "denied.yaml was not played whole: step 1",
        "no-pod.yaml was not played whole: step 2",
    ]
