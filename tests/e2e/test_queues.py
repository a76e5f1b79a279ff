"""`conformance explore --queues`, and replays of queue scripts, against the real Kueue."""

import json

import jsonschema
import pytest
from support import ROOT

SOUND = """
    tree:
      ResourceFlavor/f: {}
      ClusterQueue/a: {quota: {f: {cpu: 2}}, preemption: {withinClusterQueue: LowerPriority}}
      LocalQueue/a: {clusterQueue: a}
      Workload/low: {queueName: a, podSets: [{requests: {cpu: 2}}]}
    steps:
      - {do: add, target: Workload/high, set: {queueName: a, priority: 1, podSets: [{requests: {cpu: 2}}]}}
      - {do: restart, role: kueue, set: {signal: SIGTERM}}
      - {do: remove-all}
"""
# It first meets D170, which a play goes on past.
REFUSED = """
    tree: {ResourceFlavor/f: {}, ClusterQueue/a: {quota: {f: {cpu: 1}}}}
    steps: [{do: change, target: ClusterQueue/a, set: {queueingStrategy: Sideways}}]
"""
# Of a Workload with priority 3, Kueue can write no reservation.
NO_QUOTA_AT_THREE = """
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: batch-conformance-three}
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], operations: [UPDATE], resources: [workloads/status]}
      validations: [{expression: "object.spec.?priority.orValue(0) != 3 || !object.?status.?admission.hasValue()"}]
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: batch-conformance-three}
    spec: {policyName: batch-conformance-three, validationActions: [Deny]}
"""
SELECTS_ANOTHER_LABEL = """
    tree:
      ResourceFlavor/full: {nodeLabels: {disk: ssd}}
      ResourceFlavor/free: {nodeLabels: {zone: a}}
      ClusterQueue/a: {quota: {full: {cpu: 0}, free: {cpu: 1}}}
      LocalQueue/a: {clusterQueue: a}
    steps:
      - {do: add, target: Workload/w, set: {queueName: a, podSets: [{requests: {cpu: 1}, nodeSelector: {disk: ssd}}]}}
"""


def explore(user, *options):
    run = user.command("explore", "--out", user.next_out(), *options)
    assert (run.out / "explore.json").exists(), run.output
    assert user.leftovers() == []
    report = json.loads((run.out / "explore.json").read_text())
    jsonschema.validate(report, json.loads((ROOT / "schemas/explore-report.schema.json").read_text()))
    return run, report


def beside_gauges(report):
    """The findings, without the known defects of Kueue's metrics, of which nearly every queue has one."""
    found = report["findings"]
    return [each for each in found if not (each["invariant"] == "always.metrics-agree" and each["knownFailure"])]


def test_replays_tell_a_sound_script_from_a_known_defect_and_from_one_that_is_refused(user):
    files = (
        user.write("preempts.yaml", SOUND),
        user.write("sound.yaml", "{tree: {ResourceFlavor/f: {}}, steps: [{do: remove-all}]}"),
        ROOT / "examples/queues/borrower-leaves.yaml",
        user.write("bad.yaml", REFUSED),
    )
    run, report = explore(user, *(f"--replay={each}" for each in files))
    assert (run.status, run.output.count("every law held"), "sound.yaml: every" in run.output) == (3, 1, True), (
        run.output
    )
    assert [error.partition(":")[0] for error in report["errors"]] == ["bad.yaml was not played whole"]
    (finding,) = beside_gauges(report)
    assert (finding["invariant"], finding["knownFailure"], finding["component"]) == (
        "always.no-idle-quota",
        "D133",
        "kueue",
    )
    assert any("Workload second, priority 0: waits for 1 cpu" in line for line in finding["tree"])
    assert "D133" in user.command("report", "judge", run.out / finding["history"]).output


@pytest.mark.nightly
@pytest.mark.alone
def test_kueue_that_admits_nothing_is_a_finding_and_no_error_of_the_harness(user):
    policy = user.write("policy.yaml", NO_QUOTA_AT_THREE.replace("object.spec.?priority.orValue(0) != 3 || ", ""))
    run, report = explore(user, f"--apply={policy}", "--queues")
    assert (run.status, "Traceback" in run.output, report["errors"]) == (1, False, []), run.output
    assert [each["symptom"] for each in report["findings"]] == ["Kueue fails with its first Workload"]


@pytest.mark.nightly
def test_hang_is_a_crash_and_is_known(user):
    run, report = explore(user, f"--replay={ROOT / 'examples/queues/cohort-cycle.yaml'}")
    assert (run.status, [each["knownFailure"] for each in beside_gauges(report)]) == (0, ["D128"]), run.output


@pytest.mark.nightly
@pytest.mark.alone
def test_search_finds_an_injected_defect_and_shrinks_it(user):
    stack = f"--apply={user.write('policy.yaml', NO_QUOTA_AT_THREE)}"
    run, report = explore(user, stack, "--queues", "--area=quota", "--seed=1", "--budget=240", "--fail-fast")
    finding = next(each for each in report["findings"] if not each["knownFailure"])
    assert (run.status, "priority: 3" in " ".join(finding["steps"])) == (1, True), run.output
    assert len(finding["steps"]) <= 3, finding["steps"]
    assert report["reached"]["reservation"] > 0
    assert explore(user, stack, f"--replay={run.out / finding['replay']}")[0].status == 1


def test_defect_of_an_older_release_is_new_against_the_release_that_fixed_it_and_shows_as_a_difference(user):
    script = user.write("selector.yaml", SELECTS_ANOTHER_LABEL)
    run, report = explore(user, f"--replay={script}", "--use=kueue=v0.17.0", "--against=kueue=v0.17.8")
    assert (run.status, [(each["invariant"], each["against"]) for each in beside_gauges(report)]) == (
        1,
        [("always.no-idle-quota", "new")],
    ), run.output
    of_gauges, of_decision = report["differences"]
    assert of_decision["summary"].endswith("`, Workload w waits here, but is admitted to a on kueue v0.17.8.")
    gauge = of_gauges["facts"][0]
    assert (gauge["topic"], gauge["here"], gauge["there"]) == ("metric kueue_cluster_queue_lending_limit", "0", "inf")


def test_error_that_only_one_release_logs_is_a_difference(user):
    asks_for_a_rack = """
        tree:
          ResourceFlavor/f: {}
          ClusterQueue/a: {quota: {f: {cpu: 2}}}
          LocalQueue/a: {clusterQueue: a}
        steps:
          - do: add
            target: Workload/w
            set: {queueName: a, podSets: [{requests: {cpu: 1}, topologyRequest: {required: rack}}]}
    """
    script = user.write("rack.yaml", asks_for_a_rack)
    run, report = explore(user, f"--replay={script}", "--use=kueue=v0.17.0", "--against=kueue=v0.17.8")
    logged = "logged the error `Flavor * does not support TopologyAwareScheduling` here, but not on kueue v0.17.8"
    assert any(logged in each["summary"] for each in report["differences"]), run.output


def test_replay_ends_though_a_victim_cannot_give_up_its_quota(user):
    overflows = """
      - {do: rest}
      - {do: write-status, target: Workload/low, set: {accumulatedPastExecutionTimeSeconds: 2147483647}}
      - {do: add,"""
    script = user.write("stuck.yaml", SOUND.replace("\n      - {do: add,", overflows))
    run, report = explore(user, f"--replay={script}")
    assert (run.status, [each for each in report["findings"] if not each["knownFailure"]]) == (0, []), run.output


def test_replays_on_nodes_tell_a_replaced_node_from_a_leader_on_a_node_that_it_does_not_select(user):
    sound = ROOT / "examples/queues/lost-node.yaml"
    request = "requests: {cpu: 1}, topologyRequest: {required: rack, podSetGroupName: g}"
    pod_sets = f"[{{count: 2, {request}}}, {{name: leader, nodeSelector: {{disk: ssd}}, {request}}}]"
    tree = sound.read_text().partition("  Workload/w")[0]
    step = f"{{do: add, target: Workload/w, set: {{queueName: a, podSets: {pod_sets}}}}}"
    group = user.write("group.yaml", f"{tree}steps: [{step}]")
    run, report = explore(user, f"--replay={sound}", f"--replay={group}")
    assert (run.status, report["errors"]) == (0, []), run.output
    assert [(each["invariant"], each["knownFailure"]) for each in beside_gauges(report)] == [
        ("always.fits-topology", "D152")
    ]


@pytest.mark.parametrize(
    "name", ["provisioning", "jobs", pytest.param("multikueue", marks=[pytest.mark.nightly, pytest.mark.alone])]
)
def test_example_with_more_than_bare_workloads_is_played_whole_and_breaks_no_law(user, name):
    run, report = explore(user, f"--replay={ROOT}/examples/queues/{name}.yaml")
    assert (run.status, report["errors"], beside_gauges(report)) == (0, [], []), run.output
