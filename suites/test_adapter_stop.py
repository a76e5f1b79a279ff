"""Kueue's contract with a job kind, when a job stops or ends."""

from conformance import SHOULD, WORKLOAD_PRIORITY_CLASS, Capability, Flavor, Quota, Scenario, requirement

KUEUE = "kueue.x-k8s.io"


restore = requirement(
    "adapter.restore",
    "A stop takes out of the job the labels, annotations, nodeSelector, tolerations and gates that admission put in.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L51-L54",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L243-L251",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L448-L456",
        "https://github.com/kubernetes-sigs/kueue/pull/2567",
    ],
    method="RestorePodSetsInfo",
    features=["suspend-field"],
)


def assert_restored(scenario: Scenario, flavor: Flavor) -> None:
    """Twice round: the second stop must not go back to what the first admission made."""
    queue = scenario.queue(Quota(flavor), held=True)
    mine = {
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"key": "example.com/mine", "operator": "Exists"}],
    }
    job = scenario.submit(queue=queue, template={"metadata": {"labels": {"mine": "yes"}}, "spec": mine})
    before = job.directives(job.assert_held())
    for _ in range(2):
        queue.release()
        job.wait_created()
        job.wait_until(
            "[template.injected] admission changes the job's templates", lambda now: job.directives(now) != before
        )
        queue.drain()
        job.wait_evicted("ClusterQueueStopped")
        assert job.directives(job.refresh()) == before, (
            "[template.restored] the stopped job must have the templates that the user wrote"
        )
        job.wait_stopped()


@restore
def test_stop_restores_the_templates(scenario: Scenario) -> None:
    assert_restored(scenario, scenario.flavor(tolerations=[{"key": "example.com/theirs", "operator": "Exists"}]))


@restore.case("topology-gate", features=["topology"], needs=[Capability.SIMULATED_NODES])
def test_stop_takes_out_the_topology_gate(scenario: Scenario) -> None:
    assert_restored(scenario, scenario.racks({"a": [scenario.job_size()]}).flavor)


@requirement(
    "adapter.finish",
    "The end of a job finishes its Workload as Succeeded or Failed, and frees its quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1163-L1167",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L258-L262",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/78-dynamically-reclaiming-resources/README.md?plain=1#L39-L40",
    ],
    method="Finished",
    cases={"succeeded": "Succeeded", "failed": "Failed"},
    features=["finishes"],
)
def test_finished_job_frees_its_quota(scenario: Scenario, case: str) -> None:
    queue = scenario.queue(pods=scenario.job_size())
    job = scenario.submit(queue=queue)
    job.wait_running()
    waiting = scenario.submit(queue=queue)
    job.workload.never(
        "the Workload of a running job is not finished",
        lambda workload: workload.has("Finished"),
        until=lambda: waiting.wait_unadmitted("quota"),
    )
    job.finish(succeed=case == "Succeeded")
    finished = job.workload.wait("Finished")
    assert finished.has("Finished", reason=case), f"[workload.result] the Workload must be finished as {case}"
    waiting.wait_admitted()


no_idle_pods = requirement(
    "adapter.no-idle-pods",
    "No Pod of a finished job keeps running once its quota is freed.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L108-L110",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L195-L197",
    ],
    profile="operator",
    level=SHOULD,
    method="Finished",
    features=["finishes"],
)


@no_idle_pods.case("default")
@no_idle_pods.case("clean-pod-policy", features=["cleanPodPolicy"], cases={"running": "Running"})
def test_finished_job_leaves_no_pod_running(scenario: Scenario, case: str | None) -> None:
    job = scenario.submit(queue=scenario.queue(), options={"cleanPodPolicy": case} if case else {})
    job.wait_running()
    job.finish()
    job.workload.wait("Finished")
    job.wait_no_pods("[pod.none-after-finish] no Pod of the finished job runs")


@no_idle_pods.case("failed")
def test_failed_job_leaves_no_pod_running(scenario: Scenario) -> None:
    options = {"cleanPodPolicy": "Running"} if scenario.adapter.claims("cleanPodPolicy") else {}
    job = scenario.submit(queue=scenario.queue(), options=options)
    job.wait_running()
    job.finish(succeed=False)
    job.workload.wait("Finished")
    job.wait_no_pods("[pod.none-after-failure] no Pod of the failed job runs")


active = requirement(
    "adapter.active",
    "An evicted Workload keeps its quota until the job reports no active Pods.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/6143-quota-release-strategy/README.md?plain=1#L69-L72",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L64-L65",
    ],
    method="IsActive",
    needs=[Capability.PINNED_PODS],
)


@active.case("gated", features=["scheduling-gate"])
def test_quota_is_kept_until_the_pods_are_deleted(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    job.pin_pods()
    since = scenario.history.mark()

    def kueue_has_tried_to_delete_them() -> None:
        queue.drain()
        job.workload.wait("Evicted")
        scenario.outwait_retries()

    job.workload.never(
        "[workload.keeps-quota] the quota is kept while the job's Pods run",
        lambda now: not now.has("QuotaReserved"),
        since=since,
        until=kueue_has_tried_to_delete_them,
    )
    job.pin_pods(False)
    job.wait_evicted("ClusterQueueStopped")
    job.wait_stopped()


@active.case("", features=["suspend-field", "deletes-pods"])
@active.case(
    "only", features=["suspend-field", "deletes-pods", "two-pod-sets"], cases={"first-pod-set": 0, "last-pod-set": -1}
)
def test_quota_is_kept_while_pods_are_active(scenario: Scenario, case: int | None) -> None:
    """With a `case`, the job is evicted when only that pod set has started."""
    low, high = (scenario.priority_class(value, WORKLOAD_PRIORITY_CLASS) for value in (1, 2))
    queue, started = scenario.queue(), None if case is None else list(scenario.adapter.pod_sets)[case]
    job = scenario.submit(queue=queue, labels={f"{KUEUE}/priority-class": low}, pods="pending" if started else "ready")
    job.wait_placed()
    job.set_pods("ready", job.pods(started))
    job.wait_pods("the Pods start", lambda pod: pod.ready or not job.owns(pod, started))
    job.wait_until("the running job reports active Pods", scenario.adapter.active)
    job.pin_pods()
    queue.drain()
    job.wait_until("the evicted job is suspended", scenario.adapter.is_suspended)
    if scenario.adapter.file.poll_seconds:  # such an operator takes a stop step by step, and this one comes later
        control = scenario.submit()
        control.wait_created()
        control.suspend()
        control.wait_stopped()
    # Kueue takes a job's changes in turn: once it has copied this one, it has decided about the quota too.
    job.label(f"{KUEUE}/priority-class", high)
    workload = job.workload.wait_until("Kueue looks at the job again", lambda now: now.get("spec.priority") == 2)
    reported = scenario.adapter.active(job.refresh())
    assert reported, "[status.active] the job must report active Pods while they run"
    assert workload.has("QuotaReserved"), (
        f"[workload.keeps-quota] the quota must be kept while the job reports {reported} active Pods"
    )
    job.pin_pods(False)
    job.workload.wait("QuotaReserved", False)


@requirement(
    "adapter.reclaim",
    "The quota of Pods that are no longer needed appears in status.reclaimablePods.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L124-L140",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L81-L90",
    ],
    level=SHOULD,
    method="ReclaimablePods",
    features=["reclaim"],
)
def test_succeeded_pod_is_reclaimable(scenario: Scenario) -> None:
    pod_set = scenario.adapter.resizable
    job = scenario.submit(queue=scenario.queue(), size=3)
    job.wait_running()
    assert not job.workload.now.get("status.reclaimablePods"), (
        "[workload.none-reclaimable] nothing must be reclaimable while every Pod runs"
    )
    job.set_pods("succeeded", job.pods(pod_set)[:1])
    wanted = [{"name": job.name_in_workload(pod_set), "count": 1}]
    job.workload.wait_until(f"reclaimablePods is {wanted}", lambda now: now.get("status.reclaimablePods") == wanted)


@requirement(
    "adapter.partial",
    "job-min-parallelism sets minCount; admission may lower the job's size, and a stop restores it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/jobs.md?plain=1#L208-L212",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/420-partial-admission/README.md?plain=1#L48",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L584-L596",
    ],
    level=SHOULD,
    method="PodSets, RunWithPodSetsInfo, RestorePodSetsInfo",
    features=["partial"],
)
def test_partial_admission_shrinks_and_restores(scenario: Scenario) -> None:
    pod_set = scenario.adapter.resizable
    queue = scenario.queue(pods=scenario.job_size(3))
    job = scenario.submit(queue=queue, size=4, annotations={f"{KUEUE}/job-min-parallelism": "2"})
    minimums = {each["name"]: each.get("minCount") for each in job.wait_admitted().get("spec.podSets")}
    assert minimums[pod_set] == 2, "[workload.min-count] the pod set must have the job's minimum"
    job.wait_pods("[pods.running] the 3 Pods that fit run", lambda pod: pod.ready, job.counts | {pod_set: 3})
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    assert job.count_in(job.refresh(), pod_set) == 4, (
        "[template.size-restored] the stopped job must have its full size again"
    )
    job.wait_stopped()
    queue.set_quotas(Quota(queue.flavor), release=True)
    job.wait_running()


@requirement(
    "adapter.custom-stop",
    "A stop clears the job's start time.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/2567",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/CHANGELOG/CHANGELOG-0.8.md?plain=1#L142",
    ],
    method="Stop",
    features=["custom-stop", "startTime"],
)
def test_stop_clears_the_start_time(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    job.wait_until("the running job has a start time", scenario.adapter.start_time)
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    assert not scenario.adapter.start_time(job.refresh()), (
        "[template.start-time-cleared] the stopped job must have no start time"
    )
