"""What a job is charged, and what counts against its queue's quota."""

from typing import Any

from conformance import LIMIT_RANGE, SHOULD, Capability, Kind, Quota, Scenario, amount, cpu, requirement

KUEUE = "kueue.x-k8s.io"
# A real node would run other containers than the templates have.
OWN_NODES = [Capability.SIMULATED_NODES]
RESOURCES = "spec.containers[0].resources"

requests = requirement(
    "quota.requests",
    "A job is charged what its Pods request: with init containers, sidecars, overhead and Pod-level resources, and "
    "with limits or the namespace's defaults for requests that are not set.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L80-L94",
        "https://github.com/kubernetes-sigs/kueue/pull/12780",
        "https://github.com/kubernetes-sigs/kueue/pull/2099",
        "https://github.com/kubernetes-sigs/kueue/pull/15023",
    ],
    needs=OWN_NODES,
)


def asking(scenario: Scenario, pods: int, **container: str) -> dict[str, Any]:
    image = scenario.nodes.image("workload")
    return {"name": "extra", "image": image, "resources": {"requests": {"cpu": cpu(pods)}}, **container}


def everywhere(scenario: Scenario, path: str, value: object) -> dict[str, object]:
    return {f"{pod_set.template}.{path}": value for pod_set in scenario.adapter.pod_sets.values()}


def assert_each_pod_is_charged(scenario: Scenario, pods: int, fields: dict[str, object]) -> None:
    """The law always.charged-for-what-runs then shows that the Pods do request as much."""
    scenario.waive("always.gang-matches-job", "gang.min-resources is about what a PodGroup counts")
    queue = scenario.queue()
    options = {"minResources": {"cpu": cpu(1)}} if scenario.adapter.claims("minResources") else {}
    job = scenario.submit(queue=queue, fields=fields, options=options)
    for assignment in job.wait_admitted().get("status.admission.podSetAssignments"):
        charged, wanted = assignment.get("resourceUsage", {}).get("cpu"), cpu(pods * assignment["count"])
        assert amount(charged) == amount(wanted), (
            f"[workload.charge] the pod set {assignment['name']} must be charged {wanted} of cpu, not {charged}"
        )
    job.wait_running()
    queue.wait_usage(cpu(pods * job.size))


@requests.case("two-containers")
def test_containers_add_up(scenario: Scenario) -> None:
    draft = scenario.draft()
    fields: dict[str, object] = {
        f"{pod_set.template}.spec.containers": [*draft.get(f"{pod_set.template}.spec.containers"), asking(scenario, 2)]
        for pod_set in scenario.adapter.pod_sets.values()
    }
    assert_each_pod_is_charged(scenario, 3, fields)


@requests.case("init-container")
def test_larger_init_container_counts_alone(scenario: Scenario) -> None:
    assert_each_pod_is_charged(scenario, 4, everywhere(scenario, "spec.initContainers", [asking(scenario, 4)]))


@requests.case("sidecar")
def test_sidecar_adds_to_the_containers(scenario: Scenario) -> None:
    sidecar = asking(scenario, 4, restartPolicy="Always")
    assert_each_pod_is_charged(scenario, 5, everywhere(scenario, "spec.initContainers", [sidecar]))


@requests.case("overhead")
def test_runtime_class_adds_its_overhead(scenario: Scenario) -> None:
    name, overhead = scenario.name("runtime"), {"podFixed": {"cpu": cpu(2)}}
    scenario.create(Kind("node.k8s.io/v1", "RuntimeClass").new(name, handler="runc", overhead=overhead))
    scenario.outwait_retries()  # by now Kueue's cache has the class
    assert_each_pod_is_charged(scenario, 3, everywhere(scenario, "spec.runtimeClassName", name))


@requests.case("limit")
def test_limit_stands_in_for_the_request(scenario: Scenario) -> None:
    assert_each_pod_is_charged(scenario, 3, everywhere(scenario, RESOURCES, {"limits": {"cpu": cpu(3)}}))


@requests.case("pod-level", cases={"request": "requests", "limit": "limits"})
def test_pod_level_resources_count(scenario: Scenario, case: str) -> None:
    resources = {case: {"cpu": cpu(3)}}
    scenario.require_pod_field("resources", resources)
    fields = everywhere(scenario, RESOURCES, None) | everywhere(scenario, "spec.resources", resources)
    assert_each_pod_is_charged(scenario, 3, fields)


@requests.case("", cases={"default-request": (2, None), "limit-and-default-request": (3, {"limits": {"cpu": cpu(3)}})})
def test_namespace_default_is_the_last_resort(scenario: Scenario, case: tuple[int, object]) -> None:
    scenario.watch(LIMIT_RANGE)
    limits = [{"type": "Container", "defaultRequest": {"cpu": cpu(2)}}]
    scenario.create(LIMIT_RANGE.new("defaults", spec={"limits": limits}))
    scenario.outwait_retries()  # by now Kueue's cache has the range
    assert_each_pod_is_charged(scenario, case[0], everywhere(scenario, RESOURCES, case[1]))


every_resource = requirement(
    "quota.every-resource",
    "A job waits while any one resource is short of the sum over its pod sets, and no longer.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L233-L236",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L82",
        "https://github.com/kubernetes-sigs/kueue/pull/11140",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L80",
    ],
)


@every_resource.case("", cases={"memory": ("memory", 2**24), "pods": ("pods", 1)})
def test_each_resource_has_its_own_quota(scenario: Scenario, case: tuple[str, int]) -> None:
    (resource, each), flavor = case, scenario.flavor()
    needed = each * scenario.job_size()
    queue = scenario.queue(Quota(flavor, also={resource: str(needed - 1)}))
    job = scenario.submit(queue=queue, requests={"memory": str(2**24)})
    job.assert_unadmitted(f"[workload.over-quota] a job that lacks one unit of {resource} gets no quota", "quota")
    queue.set_quotas(Quota(flavor, also={resource: str(needed)}))
    job.wait_running()


@every_resource.case("overflow", features=["two-pod-sets"])
def test_sum_that_overflows_does_not_fit(scenario: Scenario) -> None:
    *_, last = scenario.adapter.pod_sets.values()
    fields = {f"{last.template}.{RESOURCES}.requests.memory": str(2**63 - 1)}
    job = scenario.submit(queue=scenario.queue(), size=1, fields=fields)
    job.assert_unadmitted("[workload.over-quota] a job that needs more than 2^63 bytes gets no quota", "quota")


reclaim = requirement(
    "quota.reclaimed",
    "A running job is charged for the Pods that it still needs: fewer after some succeed, and all after a restart.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L124-L140",
        "https://github.com/kubernetes-sigs/kueue/issues/3141",
        "https://github.com/kubernetes-sigs/kueue/issues/14609",
    ],
    level=SHOULD,
    profile="job-contract",
    method="ReclaimablePods",
    features=["reclaim"],
)


@reclaim.case("next-job")
def test_reclaimed_quota_admits_the_next_job(scenario: Scenario) -> None:
    queue = scenario.queue(pods=scenario.job_size(3) + scenario.job_size(2) - 2)
    job = scenario.submit(queue=queue, size=3)
    job.wait_running()
    waiting = scenario.submit(queue=queue, size=2)
    waiting.wait_unadmitted("quota")
    first, second, _ = job.pods(scenario.adapter.resizable)

    def one_is_reclaimed() -> None:
        job.set_pods("succeeded", [first])
        queue.wait_usage(cpu(job.size - 1))
        scenario.outwait_retries()

    waiting.workload.never("one free place is too few", lambda now: now.has("QuotaReserved"), until=one_is_reclaimed)
    job.set_pods("succeeded", [second])
    waiting.wait_running()


@reclaim.case("partial", features=["partial"])
def test_job_that_was_admitted_in_part_gives_back_quota(scenario: Scenario) -> None:
    scenario.waive("always.makes-progress", "the job has more completions than Pods")
    pod_set, queue = scenario.adapter.resizable, scenario.queue(pods=scenario.job_size(3))
    job = scenario.submit(queue=queue, size=4, annotations={f"{KUEUE}/job-min-parallelism": "2"})
    job.wait_pods("[pods.running] the 3 Pods that fit run", lambda pod: pod.ready, job.counts | {pod_set: 3})
    firsts = job.pods(pod_set)
    job.set_pods("succeeded", firsts)
    done = {pod.uid for pod in firsts}
    job.wait_pods(
        "[pods.last-runs] the fourth Pod runs", lambda pod: pod.ready and pod.uid not in done, job.counts | {pod_set: 1}
    )
    queue.wait_usage(cpu(scenario.job_size(1)))


@reclaim.case("restart", jobs=["jobset"])
def test_restarted_job_is_charged_in_full(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue, size=3, fields={"spec.failurePolicy.maxRestarts": 1})
    firsts = {pod.uid for pod in job.wait_running()}
    *others, last = job.pods(scenario.adapter.resizable)
    job.set_pods("succeeded", others)
    queue.wait_usage(cpu(job.size - len(others)))
    job.set_pods("failed", [last])
    job.wait_pods("the whole job runs again", lambda pod: pod.ready and pod.uid not in firsts)
    job.wait_until(
        "the restarted job says that it runs",
        lambda now: now.get("status.restarts") and scenario.adapter.reports(now, "running"),
    )
    queue.wait_usage(cpu(job.size))
