"""Assignments that `conformance explore --queues --area topology` has seen go wrong, shown with real jobs."""

from typing import Any

from conformance import (
    CLUSTER_QUEUE,
    FAIR_SHARING,
    NEVER_SCHEDULED,
    POD,
    SHOULD,
    Capability,
    Job,
    Object,
    Quota,
    Racks,
    Scenario,
    cpu,
    requirement,
    topology_request,
)

KUEUE = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8"
TOPOLOGY_DOCS = f"{KUEUE}/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1"
ACCELERATOR = "batch-conformance.test/accelerator"
HOST = "kubernetes.io/hostname"
WITH_A_LEADER: dict[str, Any] = {"level": SHOULD, "jobs": ["mpijob"], "needs": [Capability.SIMULATED_NODES]}


def submit_group(scenario: Scenario, racks: Racks, **of_launcher: Any) -> Job:
    """A launcher that needs the CPU of three Pods, and two workers. None is ever bound, so no node is in use."""
    template = topology_request(group_name="group", required_topology=racks.label) | NEVER_SCHEDULED
    launcher = scenario.adapter.pod_sets["launcher"].template
    fields = {f"{launcher}.spec.{key}": value for key, value in of_launcher.items()}
    fields[f"{launcher}.spec.containers[0].resources.requests.cpu"] = cpu(3)
    return scenario.submit(queue=scenario.queue(Quota(racks.flavor)), size=2, template=template, fields=fields)


@requirement(
    "topology.room-after-restart",
    "A job that has limits and no requests still takes its room after Kueue has been restarted.",
    level=SHOULD,
    sources=[f"{TOPOLOGY_DOCS}#L61-L69", f"{KUEUE}/site/content/en/docs/concepts/workload.md?plain=1#L72-L97"],
    jobs=["job"],
    needs=[Capability.SIMULATED_NODES, Capability.RESTARTS],
    exclusive=True,
)
def test_job_with_limits_alone_keeps_its_room_through_restarts(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [scenario.job_size()]}, "cpu")
    queue = scenario.queue(Quota(racks.flavor))
    resources = {"spec.template.spec.containers[0].resources": {"limits": {"cpu": cpu(1)}}}
    scenario.submit(queue=queue, fields=resources).wait_running()
    for _ in range(3):  # a starting Kueue reads flavors, queues and Workloads in any order
        scenario.restart("kueue")
        scenario.outwait_retries()
    job = scenario.submit(queue=queue)
    job.assert_unadmitted("[workload.no-room] a job does not get the room of another", "topology")


@requirement(
    "topology.full-node",
    "A node of which every resource is used up has no room.",
    level=SHOULD,
    sources=[f"{TOPOLOGY_DOCS}#L61-L69"],
    jobs=["job"],
    needs=[Capability.SIMULATED_NODES],
)
def test_node_with_nothing_left_gets_no_more_pods(scenario: Scenario) -> None:
    size, requests = scenario.job_size(), {"memory": "16Mi", ACCELERATOR: "1"}
    held = {"cpu": cpu(size), "memory": f"{16 * size}Mi", ACCELERATOR: str(size), "pods": str(size)}
    queue = scenario.queue(Quota(scenario.racks({"a": [held]}).flavor))
    scenario.submit(queue=queue, requests=requests).wait_running()
    job = scenario.submit(queue=queue, requests=requests, template=NEVER_SCHEDULED)
    job.assert_unadmitted("[workload.no-room] a job does not get the room of another", "topology")


@requirement(
    "topology.leader-selector",
    "The leader of a group is assigned to a node that its own Pod can run on.",
    sources=[f"{TOPOLOGY_DOCS}#L106-L108", f"{TOPOLOGY_DOCS}#L153-L156"],
    **WITH_A_LEADER,
)
def test_launcher_is_assigned_to_the_node_that_it_selects(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [5, 9]}, "cpu")
    _, larger = racks.nodes
    job = submit_group(scenario, racks, nodeSelector={HOST: larger})
    hosts = set(racks.hosts_in(job.wait_admitted(), "launcher"))
    assert hosts == {larger}, f"[workload.leader-node] the launcher must be assigned to its node\nit has {hosts}"


@requirement(
    "topology.replace-leader",
    "The node of a group's leader is replaced only within the domain of the group.",
    sources=[f"{TOPOLOGY_DOCS}#L106-L108", f"{TOPOLOGY_DOCS}#L192-L193"],
    **WITH_A_LEADER,
)
def test_launcher_is_not_moved_to_another_rack(scenario: Scenario) -> None:
    scenario.require_feature_gate("TASFailedNodeReplacementFailFast")
    racks = scenario.racks({"a": [3, 2], "b": [3]}, "cpu")
    of_launcher, _, elsewhere = racks.nodes
    job = submit_group(scenario, racks)
    job.wait_admitted()
    job.wait_created()
    scenario.delete(racks.nodes[of_launcher])

    def has_left_its_rack(now: Object) -> bool:
        return elsewhere in racks.hosts_in(now)

    job.workload.never(
        "[workload.group-together] the launcher stays in the rack of its workers",
        has_left_its_rack,
        until=lambda: job.workload.wait_until(
            "Kueue deals with the lost node", lambda now: now.has("Evicted") or has_left_its_rack(now)
        ),
    )


@requirement(
    "topology.leader-placement",
    "A group is admitted if it fits with its leader on one particular node.",
    sources=[f"{TOPOLOGY_DOCS}#L97-L108"],
    **WITH_A_LEADER,
)
def test_launcher_leaves_the_larger_node_to_its_workers(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [{"cpu": cpu(3)}, {"cpu": cpu(3), "pods": "1"}]})
    submit_group(scenario, racks).wait_admitted()


@requirement(
    "topology.room-beside-a-waiter",
    "Under BestEffortFIFO, a job that can neither fit nor preempt does not keep out another queue's job that fits.",
    level=SHOULD,
    sources=[f"{KUEUE}/site/content/en/docs/concepts/cluster_queue.md?plain=1#L186-L203", f"{TOPOLOGY_DOCS}#L61-L69"],
    jobs=["job"],
    needs=[Capability.SIMULATED_NODES],
)
def test_small_job_gets_the_room_that_a_large_one_cannot_use(scenario: Scenario) -> None:
    flavor, cohort = scenario.racks({"a": [5]}, "cpu").flavor, scenario.name("cohort")
    first, second = (scenario.queue(Quota(flavor), cohortName=cohort) for _ in range(2))
    scenario.submit(queue=first, size=2).wait_running()
    leaving = scenario.submit(queue=second, size=3)
    leaving.wait_running()
    urgent = scenario.ranked(10)
    scenario.submit(queue=first, size=4, labels=urgent).wait_unadmitted("topology")
    small = scenario.submit(queue=second, size=2)
    small.wait_unadmitted("topology")
    leaving.delete()
    small.wait_admitted()


@requirement(
    "topology.replace-beside-a-waiter",
    "Under fair sharing, a deleted node is replaced also while another job waits at the head of its StrictFIFO queue.",
    level=SHOULD,
    sources=[f"{TOPOLOGY_DOCS}#L153-L163"],
    jobs=["job"],
    variant=FAIR_SHARING,
    needs=[Capability.SIMULATED_NODES],
)
def test_waiting_job_does_not_hold_up_a_replacement(scenario: Scenario) -> None:
    size = scenario.job_size()
    racks = scenario.racks({"a": [size, size]}, "cpu")
    queue = scenario.queue(Quota(racks.flavor, size), queueingStrategy="StrictFIFO")
    scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name)
    job = scenario.submit(queue=queue, template=racks.required | NEVER_SCHEDULED)
    (lost,) = racks.hosts_in(job.wait_admitted())
    job.wait_created()
    scenario.submit(queue=queue).wait_unadmitted("quota")
    scenario.delete(racks.nodes[lost])
    job.workload.wait_until(
        "[workload.replaced] the spare node takes the place of the lost one",
        lambda now: set(racks.hosts_in(now)) == racks.nodes.keys() - {lost},
    )


@requirement(
    "topology.room-in-one-cycle",
    "Two jobs that are woken together are not both given room that holds only one of them.",
    sources=[f"{TOPOLOGY_DOCS}#L61-L69"],
    **WITH_A_LEADER,
)
def test_launcher_and_workers_that_each_fit_are_not_admitted_unless_both_do(scenario: Scenario) -> None:
    flavor, cohort = scenario.racks({"a": [4]}, "cpu").flavor, scenario.name("cohort")
    first, second = (scenario.queue(Quota(flavor), cohortName=cohort) for _ in range(2))
    leaving = scenario.workload(first, 4)
    leaving.wait_admitted()
    urgent = scenario.workload(first, 2, priority=10)
    urgent.wait_unadmitted("topology")
    job = scenario.submit(queue=second, size=2, template=NEVER_SCHEDULED)
    job.wait_unadmitted("topology")
    leaving.delete()
    urgent.wait_admitted()
    job.workload.never(
        "[workload.no-room] a job does not get the room of another",
        lambda now: now.has("QuotaReserved"),
        until=scenario.outwait_retries,
    )


@requirement(
    "topology.rack-named-after-host",
    "A node that has the same name as its rack takes a job as any other node does.",
    level=SHOULD,
    sources=[f"{TOPOLOGY_DOCS}#L61-L69"],
    jobs=["job"],
    needs=[Capability.SIMULATED_NODES],
)
def test_node_that_is_a_rack_by_itself_is_used(scenario: Scenario) -> None:
    racks = scenario.racks({})
    node = scenario.nodes.add({**racks.flavor.node_labels, racks.label: f"{scenario.id}-alone"}, name="alone")
    scenario.track(node.kind, node.name).wait("Ready")
    scenario.submit(queue=scenario.queue(Quota(racks.flavor))).wait_admitted()


@requirement(
    "topology.other-pod-leaves",
    "A job that waits for room is admitted once a Pod that Kueue does not manage has left its node.",
    level=SHOULD,
    sources=[f"{TOPOLOGY_DOCS}#L61-L69", "https://github.com/kubernetes-sigs/kueue/issues/8653"],
    jobs=["job"],
    needs=[Capability.SIMULATED_NODES],
    exclusive=True,  # another test's new node would have the job retried
)
def test_pod_that_leaves_wakes_the_waiting_job(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [2]}, "cpu")
    container = {"name": "main", "image": scenario.nodes.image("workload"), "resources": {"requests": {"cpu": cpu(1)}}}
    spec = {"nodeName": next(iter(racks.nodes)), "containers": [container]}
    other = scenario.create(POD.new("other", metadata={"labels": {"batch-conformance.test/job": "other"}}, spec=spec))
    queue = scenario.queue(Quota(racks.flavor))
    scenario.outwait_retries()
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("topology")
    scenario.outwait_retries()
    scenario.delete(other)
    job.wait_admitted()
