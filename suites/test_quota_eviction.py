"""Who loses quota."""

from conformance import Job, Quota, Scenario, requirement

KUEUE = "kueue.x-k8s.io"


def assert_preempted(victim: Job, *reasons: str) -> None:
    evicted = victim.workload.wait("Evicted", reason="Preempted")
    assert any(evicted.has("Preempted", reason=reason) for reason in reasons), (
        f"[workload.preempted] the victim must have Preempted=True ({' or '.join(reasons)})"
    )
    victim.wait_stopped()


preempt = requirement(
    "quota.preempt",
    "With withinClusterQueue: LowerPriority, a job preempts only less important ones, and no more than it must. They "
    "run again afterwards.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L466-L471",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/preemption.md?plain=1#L17-L48",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1035-L1037",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/preemption.md?plain=1#L114-L117",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1014-L1015",
    ],
)


@preempt
def test_higher_priority_preempts(scenario: Scenario) -> None:
    low, high = (scenario.ranked(n) for n in (1, 2))
    queue = scenario.queue(pods=scenario.job_size(), preemption={"withinClusterQueue": "LowerPriority"})
    victim = scenario.submit(queue=queue, labels=low)
    victim.wait_running()
    job = scenario.submit(queue=queue, labels=high)
    assert_preempted(victim, "InClusterQueue")
    job.wait_running()
    job.end()
    victim.wait_running()


@preempt.case("choice")
def test_only_the_least_important_job_is_preempted(scenario: Scenario) -> None:
    low, middle, high = (scenario.ranked(n) for n in (1, 2, 3))
    queue = scenario.queue(pods=2 * scenario.job_size(), preemption={"withinClusterQueue": "LowerPriority"})
    victim = scenario.submit(queue=queue, labels=low)
    victim.wait_running()
    spared = scenario.submit(queue=queue, labels=middle)
    spared.wait_running()

    def a_higher_and_an_equal_job_have_come() -> None:
        job = scenario.submit(queue=queue, labels=high)
        assert_preempted(victim, "InClusterQueue")
        job.wait_running()
        scenario.submit(queue=queue, labels=middle).wait_unadmitted("quota")

    spared.workload.never(
        "[workload.spared] the more important job is spared",
        lambda now: now.has("Evicted"),
        until=a_higher_and_an_equal_job_have_come,
    )


@requirement(
    "quota.cohort-reclaim",
    "With reclaimWithinCohort, a queue takes its quota back from a borrower.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L440-L452",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1039-L1041",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/preemption.md?plain=1#L47-L48",
    ],
)
def test_lender_reclaims_its_quota(scenario: Scenario) -> None:
    flavor, cohort = scenario.flavor(), scenario.name("cohort")
    lender = scenario.queue(
        Quota(flavor, scenario.job_size()), cohortName=cohort, preemption={"reclaimWithinCohort": "Any"}
    )
    victim = scenario.submit(queue=scenario.queue(Quota(flavor, 0), cohortName=cohort))
    victim.wait_running()
    job = scenario.submit(queue=lender)
    fair_sharing = ["InCohortFairSharing"] if "fairSharing" in scenario.kueue_config else []
    assert_preempted(victim, "InCohortReclamation", *fair_sharing)
    job.wait_running()
    job.end(succeed=False)
    victim.wait_running()


@requirement(
    "quota.deactivate",
    "spec.active: false evicts a Workload, and true queues it again.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L59-L68",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1118-L1124",
    ],
)
def test_deactivation_evicts(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    job.wait_running()
    job.set_active(False)
    job.wait_evicted("Deactivated")
    job.wait_stopped()
    if scenario.adapter.claims("requeues"):  # or the Workload has gone with its Pod, and the next Pod has its own
        job.set_active(True)
        job.workload.wait("Requeued", reason="Reactivated")
    job.wait_running()


@requirement(
    "quota.drain",
    "stopPolicy: HoldAndDrain evicts what runs; Hold does not.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/clusterqueue_types.go#L132-L144",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/localqueue_types.go#L39-L51",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1098-L1104",
    ],
    cases={"cluster-queue": "ClusterQueueStopped", "local-queue": "LocalQueueStopped"},
)
def test_only_drain_evicts(scenario: Scenario, case: str) -> None:
    local = case == "LocalQueueStopped"
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()

    def kueue_acts_on_the_hold() -> None:
        queue.hold(local)
        queue.wait_held()
        scenario.submit(queue=queue).wait_unadmitted("stopped-queue")

    job.workload.never("Hold evicts nothing", lambda now: now.has("Evicted"), until=kueue_acts_on_the_hold)
    queue.drain(local)
    job.wait_evicted(case)
    job.wait_stopped()
    queue.release(local)
    job.wait_running()


@requirement(
    "quota.checks",
    "An admission check in Retry evicts the Workload; one that is Rejected deactivates it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/admission_check/_index.md?plain=1#L119-L128",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/CHANGELOG/CHANGELOG-0.10.md?plain=1#L146-L152",
    ],
    cases={"retry": "Retry", "rejected": "Rejected"},
)
def test_failing_check_evicts(scenario: Scenario, case: str) -> None:
    check = scenario.admission_check()
    job = scenario.submit(queue=scenario.queue(checks=[check.name]))
    check.answer(job, "Ready")
    job.wait_running()
    check.answer(job, case)
    evicted = job.wait_evicted("AdmissionCheck" if case == "Retry" else "Deactivated")
    assert evicted.get("spec.active") == (case == "Retry"), (
        "[workload.active] only Rejected must deactivate the Workload"
    )
    job.wait_stopped()
    if case == "Retry":
        check.answer(job, "Ready")
        job.wait_running()


@requirement(
    "quota.max-exec",
    "A job that runs for longer than its max-exec-time-seconds is deactivated.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L178-L183",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L70-L77",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1142-L1144",
    ],
    features=["time-limit"],
)
def test_exceeding_the_time_limit_deactivates(scenario: Scenario) -> None:
    limit = 3600
    job = scenario.submit(queue=scenario.queue(), labels={f"{KUEUE}/max-exec-time-seconds": str(limit)})
    job.workload.never(
        "a job within its time limit is not evicted", lambda now: now.has("Evicted"), until=job.wait_running
    )
    job.wait_start_noticed()  # or an older admission would also run out waitForPodsReady's timeout
    job.hasten("Admitted", limit - 1)
    evicted = job.wait_evicted("Deactivated")
    assert evicted.get("spec.active") is False, "[workload.active] the Workload must be deactivated"
    job.wait_stopped()


reactivate = requirement(
    "quota.reactivate",
    "A Workload that Kueue has deactivated runs again once spec.active is set, with a new time limit.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L59-L68",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L178-L179",
        "https://github.com/kubernetes-sigs/kueue/pull/14874",
    ],
    features=["requeues"],
)


@reactivate.case("", features=["time-limit"], cases={"time-limit": True})
@reactivate.case("", cases={"rejected-check": False})
def test_deactivated_job_can_be_reactivated(scenario: Scenario, case: bool) -> None:
    check, limit = scenario.admission_check(), 3600
    job = scenario.submit(
        queue=scenario.queue(checks=[check.name]), labels={f"{KUEUE}/max-exec-time-seconds": str(limit)}
    )
    check.answer(job, "Ready")
    job.wait_running()
    job.wait_start_noticed()
    if case:
        job.hasten("Admitted", limit - 1)
    else:
        check.answer(job, "Rejected")
    job.wait_evicted("Deactivated")
    job.wait_stopped()
    job.set_active(True)
    scenario.outwait_retries()
    job.workload.wait_until(
        "[workload.reactivated] the Workload gets quota again", lambda now: now.has("QuotaReserved")
    )
    check.answer(job, "Ready")
    job.wait_running()
