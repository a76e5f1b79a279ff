"""Where topology-aware scheduling puts a job's Pods, and what it counts as room."""

from collections import Counter
from typing import Any

from conformance import (
    NEWER_GATES,
    POD,
    SHOULD,
    Capability,
    Job,
    Pod,
    Quota,
    Racks,
    Scenario,
    accepts,
    cpu,
    requirement,
    topology_request,
)

KUEUE = "kueue.x-k8s.io"
HOST = "kubernetes.io/hostname"
IN_RACKS: dict[str, Any] = {"features": ["topology"], "needs": [Capability.SIMULATED_NODES]}


def submit_sized(scenario: Scenario, racks: Racks, size: int, template: dict[str, Any]) -> Job:
    """Only the resizable pod set has `template`. The others ask for no topology, and go where there is room."""
    pod_set, queue = scenario.adapter.pod_sets[scenario.adapter.resizable], scenario.queue(Quota(racks.flavor))
    templates, (job_spec, _, factor) = {pod_set.name: template}, (pod_set.times or "").rpartition(".")
    if factor != "parallelism":
        return scenario.submit(queue=queue, size=size, templates=templates)
    in_one_batch_job = {f"{job_spec}.{field}": size for field in ("parallelism", "completions")}
    return scenario.submit(queue=queue, size=1, templates=templates, fields=in_one_batch_job)


def placed(job: Job, racks: Racks, pod_set: str | None = None) -> Counter[str]:
    """How many Pods run on each node, which must be as the Workload says."""
    assigned = racks.hosts_in(job.wait_admitted(), pod_set and job.name_in_workload(pod_set))
    job.wait_pods("[injected.released] every Pod is released", lambda pod: not pod.gates)
    job.wait_running()
    hosts = Counter(pod.node or "" for pod in job.pods(pod_set))
    assert hosts == assigned, f"[injected.assigned-hosts] the Pods must be on {dict(assigned)}, not on {dict(hosts)}"
    return hosts


@requirement(
    "topology.preferred",
    "A preferred topology places a pod set in one domain if it fits in one, and otherwise spreads it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L89-L96"
    ],
    cases={"fits": 1, "spreads": 2},
    features=["topology", "resizable"],
    needs=[Capability.SIMULATED_NODES],
)
def test_preferred_rack_is_not_required(scenario: Scenario, case: int) -> None:
    others = scenario.job_size(3) - 3
    size, wanted = 3 if case == 1 else 5 + others, case  # one Pod more than the larger rack holds
    racks = scenario.racks({"a": [2, 1], "b": [2, 2, *[1] * others]}, "cpu")
    job = submit_sized(scenario, racks, size, topology_request(preferred_topology=racks.label))
    used = {racks.rack_of[host] for host in placed(job, racks, scenario.adapter.resizable)}
    assert len(used) == wanted, f"[workload.racks] {size} Pods must be in {wanted} of the racks, not in {used}"


@requirement(
    "topology.unconstrained",
    "A pod set that is unconstrained, or asks for no topology, is placed wherever there is room.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L101-L105",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L1576-L1583",
    ],
    cases={"annotated": topology_request(unconstrained_topology="true"), "implied": {}},
    features=["topology", "resizable"],
    needs=[Capability.SIMULATED_NODES],
)
def test_unconstrained_job_fills_the_gaps(scenario: Scenario, case: dict[str, Any]) -> None:
    size = scenario.job_size(4)
    racks = scenario.racks({"a": [2], "b": [size - 2]}, "cpu")
    hosts = placed(submit_sized(scenario, racks, 4, case), racks)
    assert sorted(hosts.values()) == [2, size - 2], "[workload.racks] both nodes must be filled"


slices = requirement(
    "topology.slices",
    "Each slice of a pod set is placed in one domain. A pod set that does not divide into slices is refused, kept "
    "waiting or placed whole.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L293-L306",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L936-L940",
        "https://github.com/kubernetes-sigs/kueue/pull/10442",
        "https://github.com/kubernetes-sigs/kueue/issues/15277",
        "https://github.com/kubernetes-sigs/kueue/pull/13223",
    ],
    features=["topology", "resizable"],
    needs=[Capability.SIMULATED_NODES],
)
PAIRS = {"slice_required_topology": HOST, "slice_size": "2"}


@slices.case("", cases={"in-a-rack": True, "anywhere": False})
def test_slices_stay_together(scenario: Scenario, case: bool) -> None:
    racks = scenario.racks({"a": [3, 3, 1, 1]}, "cpu")
    template = topology_request(**PAIRS, **({"required_topology": racks.label} if case else {}))
    hosts = placed(submit_sized(scenario, racks, 4, template), racks, scenario.adapter.resizable)
    assert sorted(hosts.values()) == [2, 2], f"[workload.slices] each node must have one slice, not {dict(hosts)}"


@slices.case("across-jobs", level=SHOULD, jobs=["jobset"])
def test_slice_may_span_batch_jobs(scenario: Scenario) -> None:
    racks, pod_set = scenario.racks({"a": [3, 3]}, "cpu"), scenario.adapter.resizable
    queue, templates = scenario.queue(Quota(racks.flavor)), {pod_set: topology_request(**PAIRS)}
    if accepts(lambda: scenario.submit(queue=queue, size=4, templates=templates), naming="slice"):
        placed(scenario.jobs[-1], racks, pod_set)
    else:
        placed(submit_sized(scenario, racks, 4, templates[pod_set]), racks, pod_set)


def admitted_with_remainder(scenario: Scenario, racks: Racks) -> Job | None:
    """Three Pods in slices of two. None if Kueue does not take them."""
    template = topology_request(**PAIRS, required_topology=racks.label)
    if not accepts(lambda: submit_sized(scenario, racks, 3, template), naming="slice"):
        placed(submit_sized(scenario, racks, 2, template), racks)
        return None
    job = scenario.jobs[-1]
    job.workload.wait_until("the job has a Workload")
    scenario.outwait_retries()
    return job if job.workload.now.has("QuotaReserved") else None


@slices.case("remainder")
def test_no_pod_is_left_out_of_the_slices(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [2, 2, 2, 2]}, "cpu")
    if job := admitted_with_remainder(scenario, racks):
        given = racks.hosts_in(job.workload.now).total()
        assert given == job.size, f"[workload.every-pod-placed] all {job.size} Pods must have a place, not {given}"
        placed(job, racks)


def released_pods(job: Job, pod_set: str) -> list[Pod]:
    return [pod for pod in job.pods(pod_set) if not pod.gates]


@slices.case("remainder-released")
def test_remainder_does_not_hold_back_the_slices(scenario: Scenario) -> None:
    racks, pod_set = scenario.racks({"a": [2, 2, 2, 2]}, "cpu"), scenario.adapter.resizable
    if job := admitted_with_remainder(scenario, racks):
        given = racks.hosts_in(job.workload.now, job.name_in_workload(pod_set)).total()
        scenario.history.eventually(
            "[pods.created] all 3 Pods of the pod set exist", lambda: len(job.pods(pod_set)) == 3, job.describe_all
        )
        step = f"[injected.released] the {given} Pods that have a place are released"
        scenario.history.eventually(step, lambda: len(released_pods(job, pod_set)) == given, job.describe_all)
        # Kueue may have released those before the last Pod existed. A place that comes free now is given out beside it.
        if given < 3 and scenario.adapter.claims("controller"):
            lost = released_pods(job, pod_set)[-1]
            scenario.delete(lost)

            def is_refilled_or_failed() -> bool:
                others = [pod for pod in released_pods(job, pod_set) if pod.uid != lost.uid]
                return len(others) == given or scenario.adapter.reports(job.now, "failed")

            step = "[injected.released] another Pod is released in the place of a deleted one, or the job fails"
            scenario.history.eventually(step, is_refilled_or_failed, job.describe_all)
        job.delete()  # or a scheduler would go on trying to place its gang
        job.workload.wait_gone("the deleted job's Workload goes")


group = requirement(
    "topology.group-placement",
    "The pod sets of a group are placed in one domain, or not at all.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L106-L108",
        "https://github.com/kubernetes-sigs/kueue/pull/10841",
    ],
    features=["topology", "two-pod-sets"],
    needs=[Capability.SIMULATED_NODES],
)


def submit_group(scenario: Scenario, racks: Racks, leader_cpu: int = 1, others_cpu: int = 1, size: int = 2) -> Job:
    (leader,) = (each for each in scenario.adapter.pod_sets.values() if each.name != scenario.adapter.resizable)
    fields: dict[str, object] = dict.fromkeys(filter(None, [leader.count, leader.times]), 1)
    fields[f"{leader.template}.spec.containers[0].resources.requests.cpu"] = cpu(leader_cpu)
    template, queue = (
        topology_request(group_name="group", required_topology=racks.label),
        scenario.queue(Quota(racks.flavor)),
    )
    return scenario.submit(queue=queue, size=size, template=template, requests={"cpu": cpu(others_cpu)}, fields=fields)


@group.case("fits")
def test_group_shares_a_rack(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [1], "b": [2], "c": [2, 2]}, "cpu")
    used = {racks.rack_of[host] for host in placed(submit_group(scenario, racks), racks)}
    assert used == {"c"}, f"[workload.racks] the group must be in the one rack that holds it, not in {used}"


@group.case("leader-takes-a-place")
def test_group_without_room_for_its_leader_waits(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [2, 3]}, "cpu")
    job = submit_group(scenario, racks, leader_cpu=3, others_cpu=2)
    job.assert_unadmitted(
        "[workload.no-room] a leader and two other Pods, each of which fills a node, do not get two nodes", "topology"
    )


room = requirement(
    "topology.room",
    "Only ready, schedulable nodes whose taints are tolerated have room, less what other jobs and Pods take. It comes "
    "free when they go.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L61-L69",
        "https://github.com/kubernetes-sigs/kueue/pull/11760",
        "https://github.com/kubernetes-sigs/kueue/pull/12752",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/CHANGELOG/CHANGELOG-0.10.md?plain=1#L187",
    ],
    **IN_RACKS,
)


@room.case("other-job")
def test_room_of_a_job_comes_free_when_it_ends(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [2 * scenario.job_size() - 1]}, "cpu")
    queue = scenario.queue(Quota(racks.flavor))
    first = scenario.submit(queue=queue)
    first.wait_running()
    second = scenario.submit(queue=queue)
    second.assert_unadmitted("[workload.no-room] a job does not get the room of another", "topology")
    first.delete()
    second.wait_admitted()


@room.case("other-pod")
def test_pod_that_kueue_does_not_manage_takes_room(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [scenario.job_size()]}, "cpu")
    container = {"name": "main", "image": scenario.nodes.image("workload"), "resources": {"requests": {"cpu": cpu(1)}}}
    metadata = {"labels": {"batch-conformance.test/job": "other"}}  # a Pod that names no job counts for every job
    spec = {"nodeName": next(iter(racks.nodes)), "containers": [container]}
    other = scenario.create(POD.new("other", metadata=metadata, spec=spec))
    scenario.outwait_retries()
    queue = scenario.queue(Quota(racks.flavor))
    job = scenario.submit(queue=queue)
    job.assert_unadmitted("[workload.no-room] a job does not get the room of another Pod", "topology")
    job.wait_acknowledged()
    job.delete()
    scenario.delete(other)
    scenario.track(POD, other.name).wait_gone("the other Pod goes")
    scenario.outwait_retries()
    scenario.submit(queue=queue).wait_admitted()


@room.case("other-flavor", variant=NEWER_GATES)
def test_node_in_two_flavors_has_its_room_once(scenario: Scenario) -> None:
    # The second job fits in the room of any one Pod of the first, so it shows if Kueue counts only some of them.
    size = scenario.job_size()
    racks = scenario.racks({"a": [size * size]}, "cpu")
    twin = scenario.flavor(nodeLabels=racks.flavor.node_labels, topologyName=racks.topology)
    scenario.submit(queue=scenario.queue(Quota(racks.flavor)), requests={"cpu": cpu(size)}).wait_running()
    job = scenario.submit(queue=scenario.queue(Quota(twin)))
    job.assert_unadmitted(
        "[workload.no-room] a job does not get the room that another has taken through another flavor", "topology"
    )


@room.case("queue-lacks-a-topology")
def test_room_comes_free_while_the_queue_is_broken(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [scenario.job_size()]}, "cpu")
    queue = scenario.queue(Quota(racks.flavor))
    first = scenario.submit(queue=queue)
    first.wait_running()
    lacking = scenario.flavor(topologyName=scenario.name("absent"))
    queue.set_quotas(Quota(racks.flavor), Quota(lacking))
    queue.wait_held()
    first.delete()
    first.workload.wait_gone("the deleted job's Workload goes")
    first.wait_no_pods("no Pod of the deleted job is left")
    queue.set_quotas(Quota(racks.flavor))
    job = scenario.submit(queue=queue)
    job.workload.wait_until("the job has a Workload")
    scenario.outwait_retries()
    job.wait_admitted()


# A neighbour's new node could wake the job.
@room.case(
    "",
    exclusive=True,
    cases={
        "cordoned": {"spec.unschedulable": True},
        "tainted": {"spec.taints": [{"key": "closed", "effect": "NoSchedule"}]},
        "not-ready": {},
    },
)
def test_node_has_room_only_while_it_is_usable(scenario: Scenario, case: dict[str, object]) -> None:
    racks = scenario.racks({"a": [scenario.job_size()]}, "cpu")
    (node,) = racks.nodes.values()
    if case:
        scenario.edit(node, case)
    else:
        scenario.nodes.lose_contact(node)
    queue = scenario.queue(Quota(racks.flavor), held=True)
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("stopped-queue")
    queue.release()
    job.assert_unadmitted("[workload.no-room] a job does not get a node that it cannot use", "topology")
    scenario.outwait_retries()
    scenario.outwait_retries()  # for the retries that the node's first change has called for by then
    if case:
        scenario.edit(node, dict.fromkeys(case))
    else:
        scenario.nodes.regain_contact(node)
    placed(job, racks)


@requirement(
    "topology.two-flavors",
    "A pod set that would need two topology-aware flavors at once gets no quota.",
    sources=["https://github.com/kubernetes-sigs/kueue/pull/12188"],
    **IN_RACKS,
)
def test_pod_set_that_cannot_be_placed_gets_no_quota(scenario: Scenario) -> None:
    of_cpu, of_memory = (scenario.racks({"a": [scenario.job_size()]}, "cpu") for _ in range(2))
    queue = scenario.queue(Quota(of_cpu.flavor), Quota(of_memory.flavor, 2**40, resource="memory"))
    job = scenario.submit(queue=queue, template=of_cpu.required)
    job.workload.never(
        "[workload.no-room] a job that has no place gets no quota",
        lambda now: now.has("QuotaReserved"),
        until=lambda: (job.workload.wait("QuotaReserved", False), scenario.outwait_retries()),
    )


@requirement(
    "topology.empty-pod-set",
    "A pod set of no Pods does not keep its job from being admitted.",
    sources=["https://github.com/kubernetes-sigs/kueue/pull/10502"],
    jobs=["job", "jobset"],
    **IN_RACKS,
)
def test_job_with_an_empty_pod_set_is_admitted(scenario: Scenario) -> None:
    racks, pod_set = scenario.racks({"a": [2]}, "cpu"), scenario.adapter.pod_sets[scenario.adapter.resizable]
    parallelism = {pod_set.times or pod_set.count: 0}
    job = scenario.submit(queue=scenario.queue(Quota(racks.flavor)), template=racks.required, fields=parallelism)
    job.wait_admitted()
