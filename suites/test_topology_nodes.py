"""Nodes that fail under a job that topology-aware scheduling has placed."""

from collections import Counter
from typing import Any

from conformance import (
    NEVER_SCHEDULED,
    NEWER_GATES,
    POD,
    Capability,
    Job,
    Object,
    Quota,
    Racks,
    Scenario,
    cpu,
    requirement,
)

IN_RACKS: dict[str, Any] = {"features": ["topology"], "needs": [Capability.SIMULATED_NODES]}
TAINT = {"key": "example.com/maintenance", "effect": "NoSchedule"}


def run_beside_a_spare(scenario: Scenario, racks: Racks, quota: Quota, **choices: Any) -> tuple[Job, Object]:
    """Returns the job, and the node of its last Pod."""
    job = scenario.submit(queue=scenario.queue(quota), template=racks.required, **choices)
    job.wait_running()
    scenario.nodes.add({**racks.flavor.node_labels, racks.label: "0-the-wrong-rack"}, {"cpu": cpu(1)})
    return job, racks.nodes[job.pods(scenario.adapter.resizable)[-1].node or ""]


def one_pod_to_a_node(scenario: Scenario, **flavor: Any) -> Racks:
    return scenario.racks({"a": [1] * (scenario.job_size() + 1)}, "cpu", **flavor)


def wait_replaced(job: Job, racks: Racks, node: Object) -> None:
    first = next(hosts for version in job.workload.versions() if (hosts := racks.hosts_in(version)))
    (spare,) = racks.nodes.keys() - first
    wanted = Counter(spare if name == node.name else name for name in first.elements())
    job.workload.never(
        "[workload.replaced] the job is not evicted while its rack has a spare node",
        lambda now: now.has("Evicted"),
        until=lambda: job.workload.wait_until(
            f"[workload.replaced] {spare} takes the place of {node.name}, and nothing else moves",
            lambda now: racks.hosts_in(now) == wanted and not now.get("status.unhealthyNodes"),
        ),
    )


def assert_left_in_place(scenario: Scenario, job: Job) -> None:
    """Kueue takes nodes in turn: once it has acted on a later failure, it has decided about the job's node."""

    def later_failure_is_noticed() -> None:
        other = scenario.racks({"c": [scenario.job_size()]}, "cpu")
        control = scenario.submit(queue=scenario.queue(Quota(other.flavor)), template=NEVER_SCHEDULED)
        control.wait_admitted()
        control.wait_created()
        scenario.delete(next(iter(other.nodes.values())))
        control.workload.wait_until(
            "Kueue notices a deleted node", lambda now: now.get("status.unhealthyNodes") or now.has("Evicted")
        )

    job.workload.never(
        "[workload.left-in-place] the job's node does not count as failed",
        lambda now: now.get("status.unhealthyNodes") or now.has("Evicted"),
        until=later_failure_is_noticed,
    )


replacement = requirement(
    "topology.replace-node",
    "A deleted node is replaced by another in the same domain, and nothing else moves. With none, the job is evicted.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L153-L163",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L208",
        "https://github.com/kubernetes-sigs/kueue/pull/11039",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L192-L193",
    ],
    **IN_RACKS,
)


# Kueue leaves the assignment of a Workload that has one Pod as it is: the next Pod gets its own.
@replacement.case("", features=["requeues"], cases={"spare": False, "quota-used-up": True})
def test_deleted_node_is_replaced(scenario: Scenario, case: bool) -> None:
    racks, size = one_pod_to_a_node(scenario), scenario.job_size()
    quota = Quota(racks.flavor, size, also={"memory": f"{16 * size}Mi"}) if case else Quota(racks.flavor)
    job, node = run_beside_a_spare(scenario, racks, quota, requests={"memory": "16Mi"})
    scenario.delete(node)
    wait_replaced(job, racks, node)
    job.wait_replaced(scenario.nodes.collect_pods_of(node))


@replacement.case("no-spare")
def test_job_without_a_spare_node_is_evicted(scenario: Scenario) -> None:
    scenario.require_feature_gate("TASFailedNodeReplacementFailFast")
    racks = scenario.racks({"a": [scenario.job_size()]}, "cpu")
    job = scenario.submit(queue=scenario.queue(Quota(racks.flavor)), template=racks.required | NEVER_SCHEDULED)
    job.wait_admitted()
    job.wait_created()
    scenario.delete(next(iter(racks.nodes.values())))
    job.wait_evicted("NodeFailures")
    job.wait_stopped()


@requirement(
    "topology.not-ready-node",
    "A node that is not ready is not replaced while the job's Pods run on it, however long that lasts.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L176-L182",
        "https://github.com/kubernetes-sigs/kueue/pull/13097",
    ],
    variant=NEWER_GATES,
    **IN_RACKS,
)
def test_unready_node_with_running_pods_is_kept(scenario: Scenario) -> None:
    racks = one_pod_to_a_node(scenario)
    job, node = run_beside_a_spare(scenario, racks, Quota(racks.flavor))
    scenario.nodes.lose_contact(node, seconds_ago=3600)
    try:
        assert_left_in_place(scenario, job)
    finally:
        scenario.nodes.regain_contact(node)


tainted = requirement(
    "topology.tainted-node",
    "A node with a NoSchedule taint is replaced once the job's Pods no longer run on it, unless they tolerate it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L228-L256",
        "https://github.com/kubernetes-sigs/kueue/pull/11228",
    ],
    **IN_RACKS,
)


def taint_and_end_pod(scenario: Scenario, job: Job, node: Object) -> None:
    ended = [pod for pod in job.pods() if pod.node == node.name]
    job.set_pods("succeeded", ended)
    scenario.track(POD, ended[0].name).wait_until("the Pod has ended", lambda now: now.get("status.phase") != "Running")
    scenario.edit(node, {"spec.taints": [TAINT]}, harmless=True)


@tainted.case("running")
def test_taint_does_not_move_a_running_pod(scenario: Scenario) -> None:
    racks = one_pod_to_a_node(scenario)
    job, node = run_beside_a_spare(scenario, racks, Quota(racks.flavor))
    scenario.edit(node, {"spec.taints": [TAINT]}, harmless=True)
    assert_left_in_place(scenario, job)


@tainted.case("ended", features=["requeues"])
def test_tainted_node_without_pods_is_replaced(scenario: Scenario) -> None:
    racks = one_pod_to_a_node(scenario)
    job, node = run_beside_a_spare(scenario, racks, Quota(racks.flavor))
    taint_and_end_pod(scenario, job, node)
    wait_replaced(job, racks, node)


@tainted.case("tolerated-by-the-flavor")
def test_tolerated_taint_is_no_failure(scenario: Scenario) -> None:
    racks = one_pod_to_a_node(scenario, tolerations=[TAINT | {"operator": "Exists"}])
    job, node = run_beside_a_spare(scenario, racks, Quota(racks.flavor))
    taint_and_end_pod(scenario, job, node)
    assert_left_in_place(scenario, job)
