"""Kueue's waitForPodsReady."""

from conformance import PODS_READY_SECONDS, SHOULD, STRICT_KUEUE, Job, Scenario, Variant, requirement

BLOCKING = Variant("strict-kueue-blocking", {"kueue": {"waitForPodsReady": {"timeout": "1h", "blockAdmission": True}}})


pods_ready = requirement(
    "readiness.pods-ready",
    "PodsReady moves from False (WaitForStart) to True (Started) once the Pods are ready.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L992-L994",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1146-L1156",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L67-L68",
    ],
    profile="job-contract",
    method="PodsReady",
    variant=STRICT_KUEUE,
)


@pods_ready
def test_pods_ready_follows_the_pods(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), pods="pending")
    job.workload.wait("PodsReady", False, "WaitForStart")
    job.workload.never(
        "PodsReady is not True while no Pod runs", lambda now: now.has("PodsReady"), until=job.wait_placed
    )
    job.set_pods("ready")
    job.workload.wait("PodsReady", reason="Started")


@pods_ready.case("all-but", cases={"first": 0, "last": -1})
def test_pods_ready_needs_every_pod(scenario: Scenario, case: int) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue, pods="pending")
    job.wait_placed()
    late = job.pods(scenario.adapter.early_pod_sets[case])[case]

    def the_others_run() -> None:
        job.set_pods("ready", [pod for pod in job.pods() if pod.uid != late.uid])
        job.wait_pods("all Pods but one run", lambda pod: pod.ready or pod.uid == late.uid)
        # This job's news takes the same way, and sets out later.
        scenario.submit(queue=queue).workload.wait("PodsReady")

    job.workload.never(
        "[workload.not-yet-ready] PodsReady is not True while a Pod is pending",
        lambda now: now.has("PodsReady"),
        until=the_others_run,
    )
    job.set_pods("ready", [late])
    job.workload.wait("PodsReady", reason="Started")


@requirement(
    "readiness.timeout",
    "Pods that are not ready in time get the Workload evicted, and past backoffLimitCount deactivated.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md?plain=1#L64-L70",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md?plain=1#L107-L110",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1090-L1092",
    ],
    method="PodsReady",
    variant=STRICT_KUEUE,
)
def test_unready_job_is_evicted_then_deactivated(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), pods="pending")
    job.wait_admitted()
    job.workload.never("nothing is evicted before the timeout", lambda now: now.has("Evicted"), until=job.wait_created)
    job.hasten("Admitted", PODS_READY_SECONDS - 1)
    assert job.wait_evicted("PodsReadyTimeout").get("spec.active"), (
        "[workload.active] the first timeout must not deactivate the Workload"
    )
    if scenario.adapter.claims("scheduling-gate"):
        job.wait_stopped()
    if not scenario.adapter.claims("requeues"):  # the next Pod starts afresh
        return
    job.wait_admitted(extra_seconds=2)  # the back-off
    job.hasten("Admitted", PODS_READY_SECONDS)
    job.workload.wait_until("the second timeout deactivates the Workload", lambda now: now.get("spec.active") is False)


@requirement(
    "readiness.block",
    "With blockAdmission, the next Workload waits until the Pods of the last are ready.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/config/v1beta2/configuration_types.go#L310-L314",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md?plain=1#L81-L83",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1071-L1075",
    ],
    method="PodsReady",
    variant=BLOCKING,
    exclusive=True,
)
def test_unready_job_blocks_the_next(scenario: Scenario) -> None:
    queue = scenario.queue()
    first = scenario.submit(queue=queue, pods="pending")
    first.wait_placed()
    second = scenario.submit(queue=queue)
    second.assert_unadmitted("the next job gets no quota", "unready-pods")
    first.set_pods("ready")
    second.wait_admitted()


recovery = requirement(
    "readiness.recovery",
    "A Pod that stops being ready gives WaitForRecovery, and then Recovered, or eviction at recoveryTimeout.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md?plain=1#L72-L79",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1150-L1159",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/config/v1beta2/configuration_types.go#L320-L328",
    ],
    profile="job-contract",
    level=SHOULD,
    method="PodsReady",
    variant=STRICT_KUEUE,
)


def lose_a_pod(scenario: Scenario) -> Job:
    job = scenario.submit(queue=scenario.queue())
    job.wait_running()
    job.workload.wait("PodsReady")
    job.set_pods("unready", job.pods(scenario.adapter.early_pod_sets[0])[:1])
    job.workload.wait("PodsReady", False, "WaitForRecovery")
    return job


@recovery.case("recovered")
def test_job_recovers(scenario: Scenario) -> None:
    job = lose_a_pod(scenario)
    job.set_pods("ready")
    job.workload.wait("PodsReady", reason="Recovered")


@recovery.case("evicted")
def test_job_that_does_not_recover_is_evicted(scenario: Scenario) -> None:
    job = lose_a_pod(scenario)
    job.hasten("PodsReady", PODS_READY_SECONDS - 1)
    job.wait_evicted("PodsReadyTimeout")
