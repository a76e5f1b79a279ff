"""Where Kueue meets Kubernetes' own gang scheduling. Neither knows of the other."""

import functools

from conformance import (
    POD,
    SHOULD,
    TWO_CLUSTERS,
    Capability,
    Job,
    Queue,
    Quota,
    Scenario,
    accepts,
    requirement,
)

KUEUE = "kueue.x-k8s.io"
NATIVE = ["gang", "native-gangs"]
KUEUES_DRAFT = "https://github.com/kubernetes-sigs/kueue/pull/14091"
GANGS = "https://github.com/kubernetes/enhancements/pull/6076"


def assert_runs_or_holds_no_quota(scenario: Scenario, job: Job, step: str) -> None:
    """For a gang that Kueue may be right not to admit."""
    job.workload.wait_until("Kueue looks at the Workload", lambda now: now.condition("QuotaReserved"))
    scenario.history.eventually(
        step,
        lambda: any(pod.ready for pod in job.pods()) or not any(w.has("QuotaReserved") for w in job.workload.all()),
        job.describe_all,
    )


partial = requirement(
    "native-gang.partial",
    "A gang that is admitted with fewer Pods runs at that size, unless its own minCount is higher. Then it gets no "
    "quota, or is refused.",
    sources=[KUEUES_DRAFT],
    level=SHOULD,
    features=[*NATIVE, "partial"],
)
AT_LEAST_TWO = {f"{KUEUE}/job-min-parallelism": "2"}


@partial.case("follows")
def test_gang_shrinks_with_its_admission(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(pods=scenario.job_size(3)), size=4, annotations=AT_LEAST_TWO)
    job.wait_admitted()
    three = job.counts | {scenario.adapter.resizable: 3}
    job.wait_pods("[gang.runs-in-part] the 3 Pods that fit run", lambda pod: pod.ready, three)
    job.pod_group.wait_until("minCount is 3", lambda group: job.min_member_of(group) == 3)


@partial.case("min-count", features=["minAvailable"])
def test_gang_is_not_admitted_below_its_min_count(scenario: Scenario) -> None:
    queue, options = scenario.queue(pods=scenario.job_size(3)), {"minAvailable": scenario.job_size(4)}
    if accepts(lambda: scenario.submit(queue=queue, size=4, annotations=AT_LEAST_TWO, options=options)):
        step = "[gang.no-idle-quota] a gang that is admitted below its minCount does not keep the quota"
        assert_runs_or_holds_no_quota(scenario, scenario.jobs[-1], step)
    else:
        scenario.submit(queue=queue, size=3).wait_running()


@requirement(
    "native-gang.suspend",
    "A gang that has run and is suspended is a gang again once resumed: none of its Pods is bound while not all fit.",
    sources=[
        "https://github.com/kubernetes/enhancements/blob/8973507c983690037c884c7ceb3867f2b68931c9/keps/sig-scheduling/4671-gang-scheduling/README.md?plain=1#L669-L673",
        "https://github.com/kubernetes/enhancements/blob/64765b4b02389318f2113119dd9e491479f978a0/keps/sig-apps/5547-integrate-workload-with-job/README.md?plain=1#L999-L1000",
    ],
    features=[*NATIVE, "suspend-field"],
    needs=[Capability.SIMULATED_NODES],
)
def test_resumed_gang_is_bound_whole_or_not_at_all(scenario: Scenario) -> None:
    room_for_one = {scenario.scarce_resource(2 * scenario.job_size() - 1): "1"}
    job = scenario.submit(requests=room_for_one)
    earlier = {pod.uid for pod in job.wait_running()}
    job.suspend()
    job.wait_stopped()
    rival = scenario.submit(requests=room_for_one)
    rival.wait_running()
    job.resume()
    job.assert_no_pods(
        "[binding.none-of-partial-gang] no Pod of the resumed gang is bound while not all fit",
        predicate=lambda pod: pod.uid not in earlier and pod.get("spec.nodeName"),
        until=job.wait_refused,
    )
    rival.delete()
    job.wait_running()
    assert len(job.pod_group.all()) == 1, "[podgroup.one] the job must have one PodGroup"


@requirement(
    "native-gang.multikueue",
    "A job that is a gang is one on its worker cluster too.",
    sources=[KUEUES_DRAFT],
    level=SHOULD,
    features=[*NATIVE, "makes-pod-group", "multikueue", "managedBy"],
    variant=TWO_CLUSTERS,
)
def test_copy_is_a_gang(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    copy = multikueue.remote(scenario.submit(queue=multikueue.queue))
    for pod in copy.wait_running():
        assert pod.get(scenario.gang.link.path), f"[worker.gang-link] {pod} on the worker must name a PodGroup"
    group = copy.pod_group.wait_until("the copy has a PodGroup")
    assert copy.min_member_of(group) == copy.size, "[worker.gang] the copy's PodGroup must be a gang of all its Pods"


@requirement(
    "native-gang.shapes",
    "A gang is no larger than the Pods that its job makes at once, as when a Job has fewer completions than its "
    "parallelism.",
    sources=[KUEUES_DRAFT],
    level=SHOULD,
    features=[*NATIVE, "makes-pod-group", "shapes"],
)
def test_gang_of_each_shape_starts(scenario: Scenario) -> None:
    scenario.waive("always.makes-progress", "a shape's Pods are not counted by the adapter's paths")
    scenario.waive("always.gang-matches-job", "nor is its gang")
    queue = scenario.queue()
    for name, shape in scenario.adapter.file.shapes.items():
        if accepts(functools.partial(scenario.submit, queue=queue, fields=shape.set)):
            step = f"[gang.starts] the Pods of the shape {name} run"
            scenario.jobs[-1].wait_pods(step, lambda pod: pod.ready, shape.counts)


@requirement(
    "native-gang.topology",
    "A gang whose PodGroup asks for one domain is not bound across two. Kueue does not give it quota for such a "
    "placement.",
    sources=[KUEUES_DRAFT, GANGS],
    level=SHOULD,
    features=[*NATIVE, "scheduling-group", "resizable", "topology"],
    needs=[Capability.SIMULATED_NODES],
)
def test_kueues_placement_suits_the_pod_group(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [scenario.job_size() - 1], "b": [1]}, "cpu")
    one_rack = {"PodGroup:spec.schedulingConstraints.topology": [{"key": racks.label}]}
    job = scenario.submit(queue=scenario.queue(Quota(racks.flavor)), fields=one_rack)
    scenario.waive("always.makes-progress", "no rack holds the gang")

    def someone_refuses_it() -> None:
        if job.workload.wait_until("Kueue looks at it", lambda now: now.condition("QuotaReserved")).has("Admitted"):
            job.wait_refused()

    job.assert_no_pods(
        "[binding.one-domain] no Pod is bound", predicate=lambda pod: pod.get("spec.nodeName"), until=someone_refuses_it
    )
    assert_runs_or_holds_no_quota(scenario, job, "[gang.no-idle-quota] a gang that cannot be bound holds no quota")


priority = requirement(
    "native-gang.priority",
    "A gang runs whichever priority Kueue gives its Workload, and its PodGroup has the priority of its Pods.",
    sources=[
        KUEUES_DRAFT,
        "https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/scheduler/schedule_one_podgroup.go#L216",
    ],
    level=SHOULD,
    features=NATIVE,
)


@priority.case("", cases={"of-the-workload": False})
@priority.case("", features=["makes-pod-group"], cases={"of-both": True})
def test_gang_with_a_priority_runs(scenario: Scenario, case: bool) -> None:
    labels = scenario.ranked(2)
    template = {"spec": {"priorityClassName": scenario.priority_class(1)}} if case else {}
    job = scenario.submit(queue=scenario.queue(), labels=labels, template=template)
    pod, *_ = job.wait_running()
    group = job.pod_group.wait_until("the job has a PodGroup")
    assert job.wait_admitted().get("spec.priority") == 2, "[workload.priority] the Workload must have its label's"
    assert group.get("spec.priority") in (None, pod.get("spec.priority")), (
        "[podgroup.priority] the PodGroup must have the priority of its Pods"
    )


partly_admitted = requirement(
    "native-gang.partly-admitted",
    "Of a gang whose Pods Kueue admits one by one, none is bound while some wait behind its gate, and all are once "
    "the last is admitted. Meanwhile the others should hold no quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/13598",
        "https://github.com/kubernetes/enhancements/blob/8973507c983690037c884c7ceb3867f2b68931c9/keps/sig-scheduling/4671-gang-scheduling/README.md?plain=1#L669-L673",
    ],
    features=[*NATIVE, "scheduling-group", "replicas"],
)


def two_of_three_admitted(scenario: Scenario) -> tuple[Job, Queue]:
    queue = scenario.queue(pods=2 * scenario.job_size())
    job = scenario.submit(queue=queue, replicas=3)
    job.wait_unadmitted("quota")
    return job, queue


@partly_admitted.case("none-bound")
def test_gated_pods_do_not_make_up_the_quorum(scenario: Scenario) -> None:
    job, queue = two_of_three_admitted(scenario)

    def a_later_gang_runs() -> None:
        scenario.outwait_retries()
        scenario.submit(queue=scenario.queue(Quota(queue.flavor))).wait_running()

    scenario.history.never(
        "[binding.none-of-partial-gang] no Pod is bound while only 2 of 3 replicas are admitted",
        POD,
        lambda pod: job.owns(pod) and pod.get("spec.nodeName"),
        until=a_later_gang_runs,
    )
    queue.set_quotas(Quota(queue.flavor))
    job.wait_running()


@partly_admitted.case("no-idle-quota", level=SHOULD)
def test_part_of_a_gang_holds_no_quota(scenario: Scenario) -> None:
    job, _ = two_of_three_admitted(scenario)
    scenario.outwait_retries()
    step = "[gang.no-idle-quota] the replicas of a gang that cannot start hold no quota"
    assert_runs_or_holds_no_quota(scenario, job, step)


@requirement(
    "native-gang.link-kept",
    "A PodGroup that the user names in a template, where the API server takes that, is named by every Pod.",
    sources=[GANGS, "https://github.com/kubernetes-sigs/lws/pull/979"],
    level=SHOULD,
    features=["native-gangs", "controller"],
)
def test_link_reaches_the_pods(scenario: Scenario) -> None:
    scenario.require_pod_field("schedulingGroup", {"podGroupName": "probe"})
    group = scenario.create(scenario.gang.pod_group(scenario.name("gang"), 1))
    draft = scenario.draft(queue=scenario.queue(), gang=False)
    draft.put_all(
        {f"{each.template}.{scenario.gang.link.path}": group.name for each in scenario.adapter.pod_sets.values()}
    )
    scenario.waive("always.gang-matches-job", "the PodGroup is the test's own")
    for pod in scenario.submit(draft).wait_running():
        assert pod.get(scenario.gang.link.path) == group.name, f"[pod.gang-link] {pod} must name the user's PodGroup"
