"""Topology-aware scheduling."""

from functools import partial
from typing import Any

from conformance import EVENT, SHOULD, Capability, Quota, Scenario, accepts, denied, requirement, topology_request

KUEUE = "kueue.x-k8s.io"
TOPOLOGY = ["topology"]
OWN_NODES = [Capability.SIMULATED_NODES]
LEVEL = "example.com/rack"


required = requirement(
    "topology.required",
    "A required topology places a pod set within one domain, or not at all.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/topology_types.go#L24-L28",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L281-L291",
    ],
    features=[*TOPOLOGY, "resizable"],
    needs=OWN_NODES,
)


@required.case("fits")
def test_pod_set_lands_in_one_rack(scenario: Scenario) -> None:
    pod_set = scenario.adapter.resizable
    # No one node holds three Pods, and only the second rack does, even after the other pod sets are placed.
    racks = scenario.racks({"a": [1, 1], "b": [2, 2, *[1] * (scenario.job_size(3) - 3)]})
    job = scenario.submit(queue=scenario.queue(Quota(racks.flavor)), size=3, templates={pod_set: racks.required})
    assignments = job.by_pod_set(job.wait_admitted().get("status.admission.podSetAssignments"))
    assert assignments[pod_set].get("topologyAssignment"), (
        "[workload.topology-assignment] the pod set must have a topologyAssignment"
    )
    job.wait_placed()
    assert {racks.rack_of[pod.node or ""] for pod in job.pods(pod_set)} == {"b"}, (
        "[injected.one-rack] its Pods must share the rack that fits"
    )


@required.case("does-not-fit")
def test_pod_set_that_fits_no_rack_is_not_admitted(scenario: Scenario) -> None:
    racks = scenario.racks({name: [2] for name in map(str, range(scenario.job_size(3)))})
    queue, templates = scenario.queue(Quota(racks.flavor)), {scenario.adapter.resizable: racks.required}
    job = scenario.submit(queue=queue, size=3, templates=templates)

    def a_job_that_fits_is_admitted() -> None:
        job.wait_unadmitted("topology")
        scenario.submit(queue=queue, size=2, templates=templates).wait_admitted()

    job.workload.never(
        "3 Pods get no racks of 2", lambda now: now.has("QuotaReserved"), until=a_job_that_fits_is_admitted
    )


@requirement(
    "topology.gate",
    "Pods start behind the topology gate, and are released with their domain as nodeSelector.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/topology_types.go#L71-L75",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L1795-L1805",
    ],
    features=TOPOLOGY,
    needs=OWN_NODES,
)
def test_pods_are_gated_then_placed(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [scenario.job_size()]})
    queue = scenario.queue(Quota(racks.flavor), held=True)
    job = scenario.submit(queue=queue, template=racks.required)
    job.assert_held()
    queue.release()
    job.wait_created()
    for pod in job.first_pods():
        gates = pod.get("spec.schedulingGates", [])
        assert {"name": f"{KUEUE}/topology"} in gates, (
            f"[injected.topology-gate] {job.title_of(pod)} must start behind the topology gate"
        )
    for pod in job.wait_pods("every Pod is released", lambda pod: not pod.gates):
        assert pod.node_selector.get("kubernetes.io/hostname") in racks.rack_of, (
            f"[injected.host] {pod} must select its assigned node"
        )


@requirement(
    "topology.pod-capacity",
    "The pod sets of one job share the nodes' room for Pods.",
    sources=["https://github.com/kubernetes-sigs/kueue/pull/11293"],
    level=SHOULD,
    features=[*TOPOLOGY, "two-pod-sets"],
    needs=OWN_NODES,
)
def test_pod_sets_do_not_overfill_a_node(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [1] * scenario.job_size()})
    job = scenario.submit(queue=scenario.queue(Quota(racks.flavor)), template=racks.required)
    pods = job.wait_pods("every Pod is released", lambda pod: not pod.gates)
    hosts = [host for pod in pods if (host := pod.node_selector.get("kubernetes.io/hostname"))]
    assert len(hosts) == len(set(hosts)), "[injected.node-capacity] no node is given more Pods than it holds"
    job.wait_running()


@requirement(
    "topology.exclusive",
    "Two of the required, preferred and unconstrained annotations on one template are rejected.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L928-L930",
        "https://github.com/kubernetes-sigs/kueue/pull/4130",
    ],
    features=TOPOLOGY,
    cases={
        "required-preferred": topology_request(required_topology=LEVEL, preferred_topology=LEVEL),
        "required-unconstrained": topology_request(required_topology=LEVEL, unconstrained_topology="true"),
        "preferred-unconstrained": topology_request(preferred_topology=LEVEL, unconstrained_topology="true"),
    },
)
def test_two_topology_requests_are_rejected(scenario: Scenario, case: dict[str, Any]) -> None:
    step = "[webhook.one-topology] a template cannot ask for two kinds of topology"
    submit = partial(scenario.submit, queue="q", template=case, inert=True)
    if not (scenario.adapter.claims("scheduling-gate") and scenario.adapter.claims("controller")):
        denied(step, submit, naming="topology")
    elif accepts(submit, naming="topology"):  # then it is the Pods that are refused
        scenario.watch(EVENT)
        scenario.history.ever(
            step, EVENT, lambda event: event.get("reason") == "FailedCreate" and "topology" in event.get("message")
        )
    scenario.submit(queue="q", template=topology_request(required_topology=LEVEL))


@requirement(
    "topology.group",
    "Pod sets with one podset-group-name form a group in the Workload, and must ask for the same topology.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/tas_validation.go#L226-L286",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L947-L949",
        "https://github.com/kubernetes-sigs/kueue/pull/15859",
    ],
    level=SHOULD,
    features=[*TOPOLOGY, "two-pod-sets", "controller"],
)
def test_pod_set_groups_are_validated(scenario: Scenario) -> None:
    many = scenario.adapter.resizable
    (single,) = (pod_set for pod_set in scenario.adapter.pod_sets.values() if pod_set.name != many)
    member, stray = (topology_request(group_name="group", required_topology=level) for level in (LEVEL, "other"))
    one_pod = dict.fromkeys(filter(None, [single.count, single.times]), 1)
    submit = partial(scenario.submit, queue="q", template=member, fields=one_pod)
    denied(
        "[webhook.group-topology] a group with two topologies is rejected",
        partial(submit, templates={many: stray}),
        naming="topology",
    )
    job = submit()
    for pod_set in job.workload.wait_until("the job has a Workload").get("spec.podSets"):
        assert pod_set.get("topologyRequest", {}).get("podSetGroupName") == "group", (
            "[workload.group] both pod sets must be in the group"
        )


@requirement(
    "topology.rank",
    "With runLauncherAsWorker, ungrouped workers get pod-index-offset 1, and are placed in the order of their ranks.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L663-L668",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L221-L233",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L195-L199",
    ],
    level=SHOULD,
    features=[*TOPOLOGY, "mpi"],
    needs=OWN_NODES,
)
def test_workers_are_placed_in_rank_order(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [1] * scenario.job_size(4)})
    queue = scenario.queue(Quota(racks.flavor))
    job = scenario.submit(queue=queue, size=4, template=racks.required, fields={"spec.runLauncherAsWorker": True})
    job.wait_pods("every Pod is released", lambda pod: not pod.gates)
    workers = job.pods("worker")
    assert {pod.annotations.get(f"{KUEUE}/pod-index-offset") for pod in workers} == {"1"}, (
        "[injected.index-offset] workers must have the offset 1"
    )
    hosts = [pod.node_selector.get("kubernetes.io/hostname", "") for pod in workers]
    assert hosts == sorted(set(hosts)), (
        "[placement.rank-order] the workers must be on hosts in the order of their ranks"
    )
