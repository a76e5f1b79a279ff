"""Who gets quota."""

from conformance import Job, Queue, Quota, Scenario, requirement


@requirement(
    "quota.over-quota",
    "A job that does not fit whole waits, and has no Pods until there is quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L80-L82",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/troubleshooting/troubleshooting_jobs.md?plain=1#L159-L172",
    ],
)
def test_job_over_quota_waits(scenario: Scenario) -> None:
    queue = scenario.queue(pods=scenario.job_size() - 1)
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("quota")
    job.assert_held()
    queue.set_quotas(Quota(queue.flavor, job.size))
    job.wait_running()


@requirement(
    "quota.other-flavor",
    "After re-admission on another flavor, no Pod keeps the first one's selector or tolerations.",
    sources=[
        "https://github.com/kubernetes-sigs/jobset/pull/644",
        "https://github.com/kubeflow/mpi-operator/pull/772",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L51-L54",
    ],
    profile="operator",
)
def test_readmission_leaves_the_old_flavor(scenario: Scenario) -> None:
    first = scenario.flavor(
        tolerations=[{"key": "example.com/first", "operator": "Exists"}], also={"kubernetes.io/os": "linux"}
    )
    second = scenario.flavor()
    queue = scenario.queue(Quota(first))
    job = scenario.submit(queue=queue)
    job.wait_running()
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    job.wait_stopped()
    queue.set_quotas(Quota(second), release=True)
    job.wait_created()
    job.assert_on_flavor(second)
    for pod in job.wait_running():
        assert first.tolerations[0] not in pod.tolerations, (
            f"[injected.old-toleration] {pod} must not keep the first flavor's toleration"
        )
        assert "kubernetes.io/os" not in pod.node_selector, (
            f"[injected.old-selector] {pod} must not keep the first flavor's selector"
        )


@requirement(
    "quota.no-queue",
    "A job whose LocalQueue does not exist gets no quota until it does.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1053-L1055",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L964-L966",
    ],
)
def test_missing_queue_is_inadmissible(scenario: Scenario) -> None:
    job = scenario.submit(queue="later")
    job.wait_unadmitted("missing-queue")
    job.assert_held()
    scenario.queue(name="later")
    job.wait_running()


@requirement(
    "quota.flavor-taints",
    "A flavor with nodeTaints goes only to pod sets that tolerate them, themselves or through the flavor.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L66-L74",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L228-L232",
    ],
    cases={"not-tolerated": None, "by-the-job": "job", "by-the-flavor": "flavor"},
)
def test_tainted_flavor_needs_a_toleration(scenario: Scenario, case: str | None) -> None:
    taint = {"key": "example.com/reserved", "effect": "NoSchedule"}
    tolerations = [taint | {"operator": "Exists"}]
    tainted = scenario.flavor(nodeTaints=[taint], tolerations=tolerations if case == "flavor" else [])
    plain = scenario.flavor()
    template = {"spec": {"tolerations": tolerations}} if case == "job" else {}
    job = scenario.submit(queue=scenario.queue(Quota(tainted), Quota(plain)), template=template)
    assigned = {each["flavors"]["cpu"] for each in job.wait_admitted().get("status.admission.podSetAssignments")}
    assert assigned == {tainted.name if case else plain.name}, (
        "[workload.flavor] every pod set must get the first flavor that it tolerates"
    )


fifo = requirement(
    "quota.strict-fifo",
    "Under StrictFIFO, but not BestEffortFIFO, an older job that does not fit holds back a newer one that does.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L201-L207"
    ],
    features=["resizable"],
)


def big_then_small(scenario: Scenario, strategy: str) -> tuple[Queue, Job, Job]:
    queue = scenario.queue(pods=scenario.job_size(2), queueingStrategy=strategy)
    big = scenario.submit(queue=queue, size=3)
    scenario.wait_past(big.wait_unadmitted("quota").get("metadata.creationTimestamp"))
    return queue, big, scenario.submit(queue=queue, size=2)


@fifo.case("strict")
def test_strict_fifo_blocks(scenario: Scenario) -> None:
    queue, big, small = big_then_small(scenario, "StrictFIFO")

    def scheduler_has_had_its_chance() -> None:
        queue.wait_pending(2)
        # Each cycle takes the head of every queue, so this admission shows that ours was looked at again.
        scenario.submit(queue=scenario.queue(Quota(queue.flavor))).wait_admitted()

    small.workload.never(
        "the newer job waits", lambda now: now.has("QuotaReserved"), until=scheduler_has_had_its_chance
    )
    big.wait_acknowledged()
    big.delete()
    small.wait_admitted()


@fifo.case("best-effort")
def test_best_effort_fifo_does_not_block(scenario: Scenario) -> None:
    _, big, small = big_then_small(scenario, "BestEffortFIFO")
    big.workload.never(
        "the job that does not fit waits", lambda now: now.has("QuotaReserved"), until=small.wait_admitted
    )


@requirement(
    "quota.priority-order",
    "Of the jobs that wait in a StrictFIFO queue, the most important is admitted first, and of equals the oldest.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L201-L207"
    ],
)
def test_jobs_are_admitted_by_priority_then_age(scenario: Scenario) -> None:
    queue = scenario.queue(pods=scenario.job_size(), held=True, queueingStrategy="StrictFIFO")
    high = scenario.ranked(1)
    older = scenario.submit(queue=queue)
    scenario.wait_past(older.wait_unadmitted("stopped-queue").get("metadata.creationTimestamp"))
    newer, important = scenario.submit(queue=queue), scenario.submit(queue=queue, labels=high)
    queue.wait_pending(3)
    queue.release()

    def the_others_have_had_their_turns() -> None:
        important.wait_running()
        important.end()
        older.wait_admitted()

    newer.workload.never(
        "[workload.order] the newest of the equal jobs waits",
        lambda now: now.has("QuotaReserved"),
        until=the_others_have_had_their_turns,
    )


@requirement(
    "quota.borrow",
    "In a cohort, usage may exceed nominalQuota by at most borrowingLimit.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/clusterqueue_types.go#L320-L330",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L233-L242",
    ],
)
def test_borrowing_stops_at_the_limit(scenario: Scenario) -> None:
    flavor, cohort, size = scenario.flavor(), scenario.name("cohort"), scenario.job_size()
    scenario.queue(Quota(flavor), cohortName=cohort)
    queue = scenario.queue(Quota(flavor, 1, borrowing_limit=2 * size - 2), cohortName=cohort)
    scenario.submit(queue=queue).wait_admitted()
    job = scenario.submit(queue=queue)
    job.assert_unadmitted("a job that needs one Pod more than the limit gets no quota", "quota")
    queue.set_quotas(Quota(flavor, 1, borrowing_limit=2 * size - 1))
    job.wait_admitted()
