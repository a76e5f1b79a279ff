"""Who gets contested quota: by share, by past usage, and by preempting while borrowing."""

from typing import Any

from conformance import (
    FAIR_SHARING,
    LOCAL_QUEUE,
    SHOULD,
    Job,
    Object,
    Queue,
    Quota,
    Scenario,
    Variant,
    amount,
    cpu,
    requirement,
)

KUEUE = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8"
CONCEPTS = f"{KUEUE}/site/content/en/docs/concepts"
USAGE_DOCS = f"{CONCEPTS}/admission_fair_sharing.md?plain=1"
CONSUMED = "status.fairSharing.admissionFairSharingStatus.consumedResources.cpu"
BY_USAGE = Variant(
    "admission-fair-sharing",
    {"kueue": {"admissionFairSharing": {"usageHalfLifeTime": "10s", "usageSamplingInterval": "1s"}}},
)
# So that one second's share of it is well above the thousandth of a CPU to which usage is rounded.
LARGE = 100


def assert_goes_first(scenario: Scenario, first: Job, second: Job, leaving: Job) -> None:
    leaving.delete()
    second.workload.never(
        "[workload.goes-first] the other job does not get the freed quota",
        lambda now: now.has("QuotaReserved"),
        until=lambda: (first.wait_admitted(), scenario.outwait_retries()),
    )


@requirement(
    "quota.fair-weights",
    "With fair sharing, freed quota goes to the queue with the lower weighted share, whatever the jobs' ages.",
    sources=[f"{CONCEPTS}/preemption.md?plain=1#L141-L148"],
    jobs=["job"],
    variant=FAIR_SHARING,
)
def test_queue_that_borrows_more_goes_first_if_it_weighs_more_still(scenario: Scenario) -> None:
    flavor = scenario.flavor()
    pool = scenario.cohort(Quota(flavor, 4))
    light, heavy, third = (
        scenario.queue(Quota(flavor, 0), cohortName=pool.name, fairSharing={"weight": weight}) for weight in "191"
    )
    running = [scenario.submit(queue=queue, size=size) for queue, size in ((light, 1), (heavy, 2), (third, 1))]
    for job in running:
        job.wait_admitted()
    older, newer = (scenario.submit(queue=queue, size=1) for queue in (light, heavy))
    for job in (older, newer):
        job.wait_unadmitted("quota")
    assert_goes_first(scenario, newer, older, running[-1])


@requirement(
    "quota.preempt-while-borrowing",
    "Under borrowWithinCohort, a job that must borrow preempts a borrower up to maxPriorityThreshold, and none above.",
    sources=[f"{CONCEPTS}/cluster_queue.md?plain=1#L445-L455"],
    jobs=["job"],
    cases={"at-threshold": 5, "above-threshold": 6},
)
def test_borrower_is_preempted_up_to_the_threshold(scenario: Scenario, case: int) -> None:
    flavor = scenario.flavor()
    pool = scenario.cohort(Quota(flavor, scenario.job_size()))
    policy = {
        "reclaimWithinCohort": "Any",
        "borrowWithinCohort": {"policy": "LowerPriority", "maxPriorityThreshold": 5},
    }
    other, own = (scenario.queue(Quota(flavor, 0), cohortName=pool.name, preemption=policy) for _ in range(2))
    borrower = scenario.submit(queue=other, labels=scenario.ranked(case))
    borrower.wait_running()
    preemptor = scenario.submit(queue=own, labels=scenario.ranked(10))
    if case == 5:
        preemptor.wait_admitted()
        return
    borrower.workload.never(
        "[workload.spared] the borrower is not preempted",
        lambda now: now.has("Evicted"),
        until=lambda: (preemptor.wait_unadmitted("quota"), scenario.outwait_retries()),
    )


def shared_queue(scenario: Scenario, **spec: Any) -> tuple[Queue, Object]:
    """It has room for one large job. The second LocalQueue weighs a thousand times as much as its own."""
    scope = {"admissionMode": "UsageBasedAdmissionFairSharing"}
    queue = scenario.queue(Quota(scenario.flavor(), LARGE), admissionScope=scope, **spec)
    other = {"clusterQueue": queue.cluster_queue.name, "fairSharing": {"weight": "1000"}}
    return queue, scenario.create(LOCAL_QUEUE.new(scenario.name("queue"), spec=other))


def submit_large(scenario: Scenario, local_queue: str, priority: int = 0) -> Job:
    return scenario.submit(queue=local_queue, size=1, requests={"cpu": cpu(LARGE)}, labels=scenario.ranked(priority))


def run_until_sampled(scenario: Scenario, queue: Queue) -> Job:
    job = submit_large(scenario, queue.name)
    job.wait_running()
    scenario.track(LOCAL_QUEUE, queue.name).wait_until(
        "[workload.consumed] its LocalQueue reports CPU as consumed", lambda now: amount(now.get(CONSUMED, 0))
    )
    return job


by_usage = requirement(
    "quota.usage-sharing",
    "With admission fair sharing, a LocalQueue reports what it has consumed, which decays once it is idle. A job of a "
    "LocalQueue that has consumed less goes first, whatever its priority.",
    sources=[
        f"{USAGE_DOCS}#L22-L28",
        f"{USAGE_DOCS}#L93-L104",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/keps/4136-admission-fair-sharing/README.md?plain=1#L138-L139",
    ],
    jobs=["job"],
    variant=BY_USAGE,
)


@by_usage.case("order")
def test_idle_local_queue_goes_first(scenario: Scenario) -> None:
    queue, idle = shared_queue(scenario)
    leaving = run_until_sampled(scenario, queue)
    of_busy, of_idle = submit_large(scenario, queue.name, priority=10), submit_large(scenario, idle.name)
    for job in (of_busy, of_idle):
        job.wait_unadmitted("quota")
    assert_goes_first(scenario, of_idle, of_busy, leaving)


@by_usage.case("decay")
def test_consumption_decays(scenario: Scenario) -> None:
    queue, _ = shared_queue(scenario)
    run_until_sampled(scenario, queue).delete()
    local = scenario.track(LOCAL_QUEUE, queue.name)

    def has_fallen(now: Object) -> bool:
        most = max(amount(each.get(CONSUMED, 0)) or 0 for each in local.versions() if each.version <= now.version)
        return (amount(now.get(CONSUMED, 0)) or 0) < most

    local.wait_until("[workload.consumed-decays] what the idle LocalQueue has consumed falls", has_fallen)


@requirement(
    "quota.usage-sharing-preempts",
    "With admission fair sharing, a job that preempts gets the quota that it has freed.",
    level=SHOULD,
    sources=[f"{KUEUE}/keps/4136-admission-fair-sharing/README.md?plain=1#L184-L192", f"{CONCEPTS}/preemption.md"],
    jobs=["job"],
    variant=BY_USAGE,
)
def test_victim_of_an_idle_local_queue_is_preempted_once(scenario: Scenario) -> None:
    queue, idle = shared_queue(scenario, preemption={"withinClusterQueue": "LowerPriority"})
    run_until_sampled(scenario, queue).delete()
    victim = submit_large(scenario, idle.name)
    victim.wait_running()
    preemptor = submit_large(scenario, queue.name, priority=10)
    victim.workload.never(
        "[workload.preempted-once] the victim is not preempted again and again",
        lambda now: sum(each["count"] for each in now.get("status.schedulingStats.evictions", [])) > 2,
        until=preemptor.wait_admitted,
    )
