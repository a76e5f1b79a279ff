"""Kueue and a gang scheduler together. Kueue has no code for these PodGroups."""

from conformance import PODS_READY_SECONDS, SHOULD, STRICT_KUEUE, Capability, Quota, Scenario, requirement

GANG = ["gang", "gang-scheduler"]


@requirement(
    "admitted-gang.podgroup-after-admit",
    "A PodGroup exists only between admission and eviction.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L137",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L224",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
    ],
    features=[*GANG, "deletes-pod-group"],
)
def test_pod_group_lives_only_while_admitted(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue)
    job.pod_group.never(
        "[podgroup.none-while-suspended] a suspended job has no PodGroup", lambda group: True, until=job.wait_reconciled
    )
    queue.release()
    job.pod_group.wait_until("the admitted job has a PodGroup")
    job.wait_resumed()
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    job.pod_group.wait_gone("the PodGroup of the evicted job is deleted")


@requirement(
    "admitted-gang.flavor",
    "The whole gang is bound to the nodes of its flavor.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L32-L43",
        "https://github.com/kubeflow/mpi-operator/pull/772",
    ],
    features=GANG,
)
def test_gang_lands_on_its_flavor(scenario: Scenario) -> None:
    scenario.flavor()  # nodes that the gang could land on by mistake
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, size=3 if scenario.adapter.claims("resizable") else 2)
    job.assert_held()
    queue.release()
    job.wait_created()
    job.assert_on_flavor(queue.flavor)
    for pod in job.wait_placed():
        found = scenario.nodes.labels_of(pod.node or "")
        assert queue.flavor.node_labels.items() <= found.items(), (
            f"[injected.flavor-nodes] {pod} must be on a node of its flavor, not {pod.node}"
        )


@requirement(
    "admitted-gang.stuck",
    "An admitted gang that cannot fit binds nothing, and is evicted by PodsReadyTimeout.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md?plain=1#L67-L70",
        "https://github.com/kubernetes-sigs/scheduler-plugins/blob/v0.34.7/apis/scheduling/v1alpha1/types.go#L146-L151",
    ],
    level=SHOULD,
    features=GANG,
    needs=[Capability.SIMULATED_NODES],
    variant=STRICT_KUEUE,
)
def test_stuck_gang_is_evicted(scenario: Scenario) -> None:
    counts, flavor = scenario.adapter.counts(scenario.draft()), scenario.flavor()
    size = sum(counts[name] for name in scenario.adapter.early_pod_sets)
    slot = scenario.scarce_resource(size - 1, flavor.node_labels)
    queue = scenario.queue(Quota(flavor), Quota(scenario.flavor(nodeLabels=None), scenario.job_size(), resource=slot))
    job = scenario.submit(queue=queue, requests={slot: "1"})

    def refused_then_evicted() -> None:
        job.wait_admitted()
        job.wait_refused()
        job.hasten("Admitted", PODS_READY_SECONDS)
        job.wait_evicted("PodsReadyTimeout")

    job.assert_no_pods(
        f"[binding.none-of-partial-gang] no Pod is bound while only {size - 1} of {size} fit",
        predicate=lambda pod: pod.get("spec.nodeName"),
        until=refused_then_evicted,
    )


@requirement(
    "admitted-gang.gated",
    "A gang behind Kueue's topology gates is bound once they are lifted.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/2724-topology-aware-scheduling/README.md?plain=1#L1797-L1805",
        "https://github.com/kubeflow/mpi-operator/pull/772",
    ],
    level=SHOULD,
    features=[*GANG, "topology"],
    needs=[Capability.SIMULATED_NODES],
)
def test_gated_gang_is_bound(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [scenario.job_size()]})
    queue = scenario.queue(Quota(racks.flavor), held=True)
    job = scenario.submit(queue=queue, template=racks.required)
    job.assert_held()
    queue.release()
    job.wait_running()
    for pod in job.first_pods():
        assert pod.gates, f"[injected.topology-gate] {job.title_of(pod)} must start behind the topology gate"
