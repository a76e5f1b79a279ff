"""Decisions and statuses that `conformance explore --queues` has seen go wrong, shown with real jobs."""

from dataclasses import replace

from conformance import (
    CLUSTER_QUEUE,
    COHORT,
    FAIR_SHARING,
    LIMIT_RANGE,
    LOCAL_QUEUE,
    SHOULD,
    Capability,
    Job,
    Object,
    Quota,
    Scenario,
    Write,
    denied,
    requirement,
    topology_request,
)

KUEUE = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8"
ISSUES = "https://github.com/kubernetes-sigs/kueue/issues"
QUEUE_DOCS = f"{KUEUE}/site/content/en/docs/concepts/cluster_queue.md?plain=1"
# Each of the three preemptions of a ring waits for a retry, and so does each admission.
RETRIES_OF_THREE_RINGS = 18


def outwait_all_retries(scenario: Scenario) -> None:
    """Kueue also gathers the news of the test's node for a second, and then retries every queue."""
    scenario.outwait_retries()
    scenario.outwait_retries()


def delete_or_stop(scenario: Scenario, local_queue: Object, is_deleted: bool) -> None:
    if is_deleted:
        scenario.delete(local_queue)
    else:
        scenario.edit(local_queue, {"spec.stopPolicy": "Hold"}, harmless=True)


pending_count = requirement(
    "quota.pending-count",
    "A queue's pendingWorkloads is the number of jobs that wait in it.",
    level=SHOULD,
    sources=[
        f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L311-L314",
        f"{KUEUE}/apis/kueue/v1beta2/localqueue_types.go#L89-L91",
    ],
    jobs=["job"],
)


@pending_count.case("being-tried")
def test_job_that_is_tried_again_and_again_stays_counted(scenario: Scenario) -> None:
    queue = scenario.queue(pods=0, queueingStrategy="StrictFIFO")
    local = scenario.track(LOCAL_QUEUE, queue.name)
    scenario.submit(queue=queue).wait_unadmitted("quota")
    local.wait_until(
        "[workload.first-count] the LocalQueue counts the job", lambda now: now.get("status.pendingWorkloads") == 1
    )

    def have_it_counted_often() -> None:
        for number in range(300):
            scenario.edit(queue.local_queue, {"metadata.annotations.recount": str(number)}, harmless=True)

    local.never(
        "[workload.local-count] the LocalQueue does not stop counting the job",
        lambda now: "recount" in now.annotations and now.get("status.pendingWorkloads") != 1,
        until=have_it_counted_often,
    )


@pending_count.case("local-queue-deleted")
def test_job_whose_local_queue_is_deleted_leaves_the_cluster_queues_count(scenario: Scenario) -> None:
    scenario.watch(LOCAL_QUEUE)
    queue = scenario.queue(pods=0)
    scenario.submit(queue=queue).wait_unadmitted("quota")
    queue.wait_pending(1)
    scenario.outwait_retries()
    scenario.delete(queue.local_queue)
    scenario.outwait_retries()
    scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name).wait_until(
        "[workload.cluster-count] the ClusterQueue counts no job", lambda now: not now.get("status.pendingWorkloads")
    )


@requirement(
    "quota.preempt-and-borrow",
    "Under PreemptionOverBorrowing, a job preempts for one resource while it borrows another.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L456-L462", f"{QUEUE_DOCS}#L514-L520"],
    jobs=["job"],
)
def test_job_that_borrows_pods_preempts_for_cpu(scenario: Scenario) -> None:
    flavor = scenario.flavor()
    queue = scenario.queue(
        Quota(flavor, scenario.job_size(), also={"pods": "0"}),
        cohortName=scenario.cohort(Quota(flavor, 0, also={"pods": "100"})).name,
        preemption={"withinClusterQueue": "LowerPriority"},
        flavorFungibility={
            "whenCanBorrow": "TryNextFlavor",
            "whenCanPreempt": "TryNextFlavor",
            "preference": "PreemptionOverBorrowing",
        },
    )
    scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name)
    low = scenario.submit(queue=queue)
    low.wait_running()
    high = scenario.submit(queue=queue, labels=scenario.ranked(10))
    low.wait_evicted("Preempted")
    high.wait_running()


@requirement(
    "quota.borrow-before-preempting",
    "Of the flavors that were considered, one that fits by borrowing goes before one that needs preemption.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L507-L512"],
    jobs=["job"],
)
def test_job_borrows_an_earlier_flavor_and_spares_the_job_on_a_later_one(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    lent, own = scenario.flavor(), scenario.flavor()
    queue = scenario.queue(
        Quota(lent, 0),
        Quota(own, scenario.job_size()),
        cohortName=scenario.cohort(Quota(lent)).name,
        preemption={"withinClusterQueue": "LowerPriority"},
        flavorFungibility={"whenCanBorrow": "TryNextFlavor", "whenCanPreempt": "MayStopSearch"},
    )
    low = scenario.submit(queue=queue)
    low.wait_running()
    scenario.outwait_retries()
    high = scenario.submit(queue=queue, labels=scenario.ranked(10))
    low.workload.never(
        "[workload.spared] the running job is not preempted", lambda now: now.has("Evicted"), until=high.wait_admitted
    )


@requirement(
    "quota.borrow-without-victims",
    "Under PreemptionOverBorrowing, a job that may preempt nobody borrows a flavor that is free.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L514-L520"],
    jobs=["job"],
)
def test_job_borrows_another_flavor_when_its_own_is_lent_for_good(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    own, spare = scenario.flavor(), scenario.flavor()
    cohort = scenario.cohort(Quota(spare)).name
    fungibility = dict.fromkeys(("whenCanBorrow", "whenCanPreempt"), "TryNextFlavor")
    queue = scenario.queue(
        Quota(own, scenario.job_size()),
        Quota(spare, 0),
        cohortName=cohort,
        flavorFungibility={**fungibility, "preference": "PreemptionOverBorrowing"},
    )
    scenario.submit(queue=scenario.queue(Quota(own, 0), cohortName=cohort)).wait_running()
    scenario.submit(queue=queue).wait_admitted()


@requirement(
    "quota.borrower-leaves",
    "A job that waits for quota which another queue borrows is admitted once that queue leaves the Cohort.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L68-L76", f"{QUEUE_DOCS}#L227-L234"],
    jobs=["job"],
    exclusive=True,
)
def test_lender_gets_its_quota_when_the_borrower_leaves(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    flavor, cohort = scenario.flavor(), scenario.name("cohort")
    lender = scenario.queue(Quota(flavor, scenario.job_size()), cohortName=cohort)
    borrower = scenario.queue(Quota(flavor, 0), cohortName=cohort)
    scenario.submit(queue=borrower).wait_running()
    job = scenario.submit(queue=lender)
    job.wait_unadmitted("quota")
    outwait_all_retries(scenario)
    scenario.edit(borrower.cluster_queue, {"spec.cohortName": scenario.name("cohort")}, harmless=True)
    scenario.outwait_retries()
    job.wait_admitted()


@requirement(
    "quota.freed-without-local-queue",
    "A waiting job gets the quota that another job frees, even if that job's LocalQueue is stopped or gone.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L40-L46"],
    jobs=["job"],
    exclusive=True,
    cases={"deleted": True, "stopped": False},
)
def test_job_that_outlives_its_local_queue_makes_way_when_it_ends(scenario: Scenario, case: bool) -> None:
    scenario.watch(CLUSTER_QUEUE, LOCAL_QUEUE)
    queue = scenario.queue(pods=scenario.job_size())
    doomed = scenario.create(LOCAL_QUEUE.new(scenario.name("queue"), spec={"clusterQueue": queue.cluster_queue.name}))
    running = scenario.submit(queue=doomed.name)
    running.wait_running()
    waiting = scenario.submit(queue=queue)
    waiting.wait_unadmitted("quota")
    delete_or_stop(scenario, doomed, is_deleted=case)
    outwait_all_retries(scenario)
    running.finish()
    running.workload.wait("Finished")
    scenario.outwait_retries()
    waiting.wait_admitted()


@requirement(
    "quota.priority-lowered",
    "A running job whose Workload's priority is lowered is preempted for a job that now outranks it.",
    level=SHOULD,
    sources=[f"{KUEUE}/site/content/en/docs/concepts/workload_priority_class.md?plain=1#L104-L108"],
    jobs=["job"],
    exclusive=True,
)
def test_waiting_job_preempts_one_that_has_become_less_important(scenario: Scenario) -> None:
    queue = scenario.queue(pods=scenario.job_size(), preemption={"withinClusterQueue": "LowerPriority"})
    running = scenario.submit(queue=queue)
    running.wait_running()
    scenario.submit(queue=queue).wait_unadmitted("quota")
    outwait_all_retries(scenario)
    scenario.edit(running.workload.now, {"spec.priority": -1})
    scenario.outwait_retries()
    running.wait_evicted("Preempted")


waits_quietly = requirement(
    "quota.waits-quietly",
    "The Workload of a job that cannot be admitted is not rewritten again and again.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L221-L226"],
    jobs=["mpijob"],
)


def assert_left_alone(scenario: Scenario, job: Job) -> None:
    scenario.outwait_retries()
    settled = len(job.workload.versions())
    for _ in range(3):
        scenario.outwait_retries()
    writes = len(job.workload.versions()) - settled
    assert writes <= 2, f"[workload.left-alone] the Workload must be left alone\nit was written {writes} times more"


def assert_waits_quietly_for(scenario: Scenario, *quotas: Quota) -> None:
    queue = scenario.queue(*quotas, queueingStrategy="StrictFIFO")
    scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name)
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("quota")
    assert_left_alone(scenario, job)


@waits_quietly.case("two-flavors")
def test_job_whose_launcher_alone_fits_a_flavor_waits_quietly(scenario: Scenario) -> None:
    assert_waits_quietly_for(scenario, Quota(scenario.flavor(), 1), Quota(scenario.flavor(), 0))


@waits_quietly.case("two-resources")
def test_job_that_lacks_two_resources_waits_quietly(scenario: Scenario) -> None:
    assert_waits_quietly_for(scenario, Quota(scenario.flavor(), 1, also={"pods": "1"}))


@waits_quietly.case("group", needs=[Capability.SIMULATED_NODES])
def test_group_without_room_waits_quietly(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [1]}, "cpu")
    queue = scenario.queue(Quota(racks.flavor), queueingStrategy="StrictFIFO")
    scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name)
    job = scenario.submit(queue=queue, template=topology_request(group_name="group", required_topology=racks.label))
    job.wait_unadmitted("topology")
    assert_left_alone(scenario, job)


@waits_quietly.case("above-limit-range")
def test_job_above_the_maximum_of_a_limit_range_waits_quietly(scenario: Scenario) -> None:
    scenario.watch(LIMIT_RANGE)
    scenario.create(LIMIT_RANGE.new("most", spec={"limits": [{"type": "Container", "max": {"cpu": "1"}}]}))
    queue = scenario.queue(queueingStrategy="StrictFIFO")
    scenario.outwait_retries()  # by now Kueue's cache has the range
    job = scenario.submit(queue=queue, requests={"cpu": "2"})
    job.wait_unadmitted("namespace")
    assert_left_alone(scenario, job)


@requirement(
    "quota.fair-reclaim-removed-flavor",
    "Under fair sharing, a queue gets its own quota back from a borrower whose queue no longer lists that flavor.",
    level=SHOULD,
    sources=[f"{KUEUE}/site/content/en/docs/concepts/preemption.md?plain=1#L141-L148"],
    jobs=["job"],
    variant=FAIR_SHARING,
)
def test_quota_is_reclaimed_from_a_queue_that_has_lost_the_flavor(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    flavor, size, cohort = scenario.flavor(), scenario.job_size(), scenario.name("cohort")
    owner = scenario.queue(Quota(flavor, size), cohortName=cohort, preemption={"reclaimWithinCohort": "Any"})
    borrowing = scenario.queue(Quota(flavor, 0), cohortName=cohort)
    borrower = scenario.submit(queue=borrowing)
    borrower.wait_running()
    borrowing.set_quotas(Quota(scenario.flavor(), 0))
    scenario.outwait_retries()
    job = scenario.submit(queue=owner)
    borrower.wait_evicted("Preempted")
    job.wait_admitted()


@requirement(
    "quota.fair-reclaim",
    "Under fair sharing, the quota that a preemption frees goes to the preemptor, and not back to the victim.",
    level=SHOULD,
    sources=[f"{KUEUE}/site/content/en/docs/concepts/fair_sharing.md?plain=1#L18-L24"],
    jobs=["job"],
    variant=FAIR_SHARING,
)
def test_queue_whose_sibling_borrows_gets_its_own_quota_back(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    flavor, size = scenario.flavor(), scenario.job_size()
    root = scenario.cohort(Quota(flavor, 2 * size))
    team = scenario.cohort(parent=root)
    owner = scenario.queue(
        Quota(flavor, size), cohortName=team.name, preemption={"reclaimWithinCohort": "LowerPriority"}
    )
    sibling = scenario.queue(Quota(flavor, 0), cohortName=team.name)
    for _ in range(2):
        scenario.submit(queue=sibling, labels=scenario.ranked(9)).wait_running()
    victim = scenario.submit(queue=scenario.queue(Quota(flavor, 0), cohortName=root.name))
    victim.wait_running()
    preemptor = scenario.submit(queue=owner, labels=scenario.ranked(5))
    victim.workload.never(
        "[workload.preempted-once] the victim is not preempted again and again",
        lambda now: now.get("status.schedulingStats.evictions[0].count", 0) > 2,
        until=preemptor.wait_admitted,
    )


@requirement(
    "quota.preempt-to-borrow",
    "Under borrowWithinCohort, the quota that a preemption frees goes to the preemptor, and not back to the victim.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L434-L531"],
    jobs=["job"],
)
def test_job_that_borrows_from_the_root_replaces_one_that_borrows_from_its_team(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor, size = scenario.flavor(), scenario.job_size()
    team = scenario.cohort(Quota(flavor, size), parent=scenario.cohort(Quota(flavor, size)))
    policy = {"reclaimWithinCohort": "LowerPriority", "borrowWithinCohort": {"policy": "LowerPriority"}}
    queue = scenario.queue(Quota(flavor, 0), cohortName=team.name, preemption=policy)
    victim = scenario.submit(queue=scenario.queue(Quota(flavor, 0), cohortName=team.name))
    victim.wait_running()
    preemptor = scenario.submit(queue=queue, size=4, labels=scenario.ranked(5))
    victim.workload.never(
        "[workload.preempted-once] the victim is not preempted again and again",
        lambda now: now.get("status.schedulingStats.evictions[0].count", 0) > 2,
        until=preemptor.wait_admitted,
    )


@requirement(
    "quota.preemption-ends",
    "Jobs of two queues that may each borrow do not preempt each other without end.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L434-L531"],
    jobs=["job"],
)
def test_three_jobs_of_which_only_one_fits_come_to_rest(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    flavor, cohort = scenario.flavor(), scenario.name("cohort")
    borrowing = {"reclaimWithinCohort": "LowerPriority", "borrowWithinCohort": {"policy": "LowerPriority"}}
    reclaiming = borrowing | {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
    first = scenario.queue(Quota(flavor, 2), cohortName=cohort, preemption=reclaiming)
    second = scenario.queue(Quota(flavor, 2), cohortName=cohort, preemption=borrowing)
    middling = scenario.submit(queue=first, size=3, labels=scenario.ranked(1))
    middling.wait_running()
    scenario.submit(queue=first, size=2).wait_unadmitted("quota")
    scenario.submit(queue=second, size=3, labels=scenario.ranked(5))
    middling.wait_evicted("Preempted")
    middling.workload.never(
        "[workload.preempted-once] no job is preempted again and again",
        lambda now: now.get("status.schedulingStats.evictions[0].count", 0) > 2,
        until=lambda: [scenario.outwait_retries() for _ in range(RETRIES_OF_THREE_RINGS)],
    )


@requirement(
    "quota.restart-in-a-tree",
    "A restarted Kueue that is slow to reconcile its Cohorts does not give their quota twice.",
    level=SHOULD,
    sources=[f"{KUEUE}/keps/79-hierarchical-cohorts/README.md?plain=1#L193-L227"],
    jobs=["job"],
    variant=replace(FAIR_SHARING, name="fair-sharing-behind-proxy", proxied=("kueue",)),
    needs=[Capability.RESTARTS],
    exclusive=True,
)
def test_quota_that_a_team_has_borrowed_stays_taken_through_a_restart(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor = scenario.flavor()
    root = scenario.cohort(Quota(flavor, scenario.job_size()))
    # Kueue reconciles Cohorts one at a time, in the order of their names.
    team = scenario.create(COHORT.new(scenario.name("team"), spec={"parentName": root.name}))
    scenario.submit(queue=scenario.queue(Quota(flavor, 0), cohortName=team.name)).wait_running()
    job = scenario.submit(queue=scenario.queue(Quota(flavor, 0), cohortName=root.name))
    job.wait_unadmitted("quota")
    slow = scenario.faults.delay(Write("kueue", "update", COHORT, "status"), times=9)
    scenario.create(COHORT.new(scenario.name("slow")))
    slow.wait_struck()
    scenario.restart("kueue")
    job.workload.never(
        "[workload.over-quota] the waiting job gets no quota",
        lambda now: now.has("QuotaReserved"),
        until=lambda: outwait_all_retries(scenario),
    )


@requirement(
    "quota.share-follows-lenders",
    "A borrower's weightedShare falls when another queue of its Cohort gets more quota to lend.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/fairsharing_types.go#L44-L50"],
    jobs=["job"],
    variant=FAIR_SHARING,
    exclusive=True,
)
def test_share_of_a_borrower_falls_when_its_lender_grows(scenario: Scenario) -> None:
    flavor, cohort = scenario.flavor(), scenario.name("cohort")
    lender = scenario.queue(Quota(flavor, scenario.job_size()), cohortName=cohort)
    borrower = scenario.queue(Quota(flavor, 0), cohortName=cohort)
    reported, share = scenario.track(CLUSTER_QUEUE, borrower.cluster_queue.name), "status.fairSharing.weightedShare"
    scenario.submit(queue=borrower).wait_running()
    before = reported.wait_until("the queue has a share", lambda now: now.get(share)).get(share)
    outwait_all_retries(scenario)
    lender.set_quotas(Quota(flavor, 4 * scenario.job_size()))
    scenario.outwait_retries()
    reported.wait_until("[workload.share] the borrower's share falls", lambda now: now.get(share) < before)


@requirement(
    "quota.fair-lone-queue",
    "Under fair sharing, a job for which preemption would not make room in a queue without a Cohort just waits.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L456-L462"],
    jobs=["job"],
    variant=FAIR_SHARING,
    needs=[Capability.RESTARTS],
    exclusive=True,
)
def test_job_that_one_victim_would_not_let_in_waits(scenario: Scenario) -> None:
    queue = scenario.queue(pods=2 * scenario.job_size(), preemption={"withinClusterQueue": "LowerPriority"})
    queue.wait_usage(0)
    for priority in (9, 1):
        scenario.submit(queue=queue, labels=scenario.ranked(priority)).wait_running()
    try:
        job = scenario.submit(queue=queue, size=4, labels=scenario.ranked(5))
        job.assert_unadmitted("[workload.over-quota] a job that one victim would not let in gets no quota", "quota")
    finally:  # a Kueue that panics on this job would do so again in every later test
        scenario.delete(queue.local_queue)
        scenario.restart("kueue")


huge = requirement(
    "quota.huge-amounts",
    "A job is admitted exactly if it fits, however large its request or its queue's quota.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L40-L46", "https://github.com/kubernetes-sigs/kueue/pull/11140"],
    jobs=["job"],
)


@huge.case("request")
def test_request_beyond_64_bits_fits_no_quota(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), requests={"memory": "1e30"})
    job.assert_unadmitted("[workload.over-quota] a job that asks for more than the quota gets none", "quota")


@huge.case("quota")
def test_quota_that_is_meant_to_be_unlimited_admits_a_job(scenario: Scenario) -> None:
    queue = scenario.queue()
    scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name)
    unlimited = {"spec.resourceGroups[0].flavors[0].resources[0].nominalQuota": str(2**63 - 1)}
    scenario.edit(queue.cluster_queue, unlimited, harmless=True)
    scenario.outwait_retries()
    scenario.submit(queue=queue).wait_admitted()


@huge.case("request-leaves")
def test_queue_counts_its_other_jobs_once_a_huge_one_has_gone(scenario: Scenario) -> None:
    unlimited = str(2**63 - 1)
    queue = scenario.queue(Quota(scenario.flavor(), also={"memory": unlimited}))
    reported = scenario.track(CLUSTER_QUEUE, queue.cluster_queue.name)
    scenario.submit(queue=queue).wait_running()
    before = reported.wait_until("the queue counts the job", lambda now: now.get("status.admittedWorkloads") == 1)
    job = scenario.submit(queue=queue, size=1, requests={"memory": unlimited}, pods="pending")
    job.workload.wait_until(
        "Kueue has decided about it", lambda now: now.has("QuotaReserved") or now.has("QuotaReserved", False)
    )
    scenario.outwait_retries()
    job.delete()
    job.workload.wait_gone("its Workload is gone")
    scenario.outwait_retries()
    reported.wait_until(
        "[workload.queue-usage] the queue's usage is that of the first job",
        lambda now: now.get("status.flavorsReservation") == before.get("status.flavorsReservation"),
    )


@requirement(
    "quota.cohort-cycle",
    "A cycle of Cohorts stops admission only in its own tree.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/cohort_types.go#L31-L34"],
    jobs=["job"],
    needs=[Capability.RESTARTS],
    exclusive=True,
)
def test_job_that_ends_in_a_cycle_does_not_stop_other_queues(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor, cohort = scenario.flavor(), scenario.cohort()
    elsewhere = scenario.queue(Quota(flavor), held=True)
    bystander = scenario.submit(queue=elsewhere)
    job = scenario.submit(queue=scenario.queue(Quota(flavor), cohortName=cohort.name))
    job.wait_running()
    try:
        scenario.edit(cohort, {"spec.parentName": cohort.name}, harmless=True)
        job.finish()
        job.workload.wait("Finished")
        elsewhere.release()
        bystander.workload.wait_until(
            "[workload.outside-cycle] a job of another tree is admitted", lambda now: now.has("Admitted")
        )
    finally:  # a Kueue that hangs would fail every later test
        scenario.delete(cohort)
        scenario.restart("kueue")


@requirement(
    "quota.cycle-and-namespace",
    "An edit of a namespace does Kueue no harm while a ClusterQueue is in a cycle of Cohorts.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/cohort_types.go#L31-L34", f"{ISSUES}/13553"],
    jobs=["job"],
    needs=[Capability.RESTARTS],
    exclusive=True,
)
def test_namespace_is_labelled_beside_a_cycle(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor, name = scenario.flavor(), scenario.name("cohort")
    elsewhere = scenario.queue(Quota(flavor))
    elsewhere.wait_active()
    cycle = scenario.create(COHORT.new(name, spec={"parentName": name}))
    try:
        scenario.outwait_retries()
        scenario.queue(Quota(flavor), cohortName=name)
        scenario.edit(scenario.namespace, {"metadata.labels.edited": "yes"}, harmless=True)
        scenario.submit(queue=elsewhere).wait_running()
    finally:  # a Kueue that panics on this cycle would do so again in every later test
        scenario.delete(cycle)
        scenario.restart("kueue")


@requirement(
    "quota.fair-one-victim",
    "Under fair sharing, no second job is preempted while a victim that frees enough is still stopping.",
    level=SHOULD,
    sources=[f"{KUEUE}/site/content/en/docs/concepts/preemption.md?plain=1#L185-L200", f"{ISSUES}/10131"],
    jobs=["job"],
    variant=FAIR_SHARING,
    needs=[Capability.PINNED_PODS],
)
def test_one_of_two_teams_that_borrow_alike_gives_way(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    flavor, root = scenario.flavor(), scenario.cohort()
    owner = scenario.queue(
        Quota(flavor, 2 * scenario.job_size()), cohortName=root.name, preemption={"reclaimWithinCohort": "Any"}
    )
    owner.wait_active()
    teams = [scenario.queue(Quota(flavor, 0), cohortName=scenario.cohort(parent=root).name) for _ in range(2)]
    borrowers = [scenario.submit(queue=team) for team in teams]
    for borrower in borrowers:
        borrower.wait_running()
        borrower.pin_pods()
    preemptor = scenario.submit(queue=owner)
    outwait_all_retries(scenario)
    victims = [each for each in borrowers if any(version.has("Evicted") for version in each.workload.versions())]
    for borrower in borrowers:
        borrower.pin_pods(False)
    assert len(victims) == 1, f"[workload.one-victim] one job must be preempted\n{len(victims)} were"
    preemptor.wait_running()


@requirement(
    "quota.late-retry",
    "A job is queued again although its admission check says Retry once more during the eviction.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/workload_types.go#L815-L822", f"{ISSUES}/3543"],
    jobs=["job"],
    needs=[Capability.PINNED_PODS],
)
def test_job_whose_check_says_retry_twice_gets_quota_again(scenario: Scenario) -> None:
    check = scenario.admission_check()
    job = scenario.submit(queue=scenario.queue(checks=[check.name]))
    check.answer(job, "Ready")
    job.wait_running()
    job.pin_pods()
    check.answer(job, "Retry")
    check.answer_late(job, "Retry")
    job.pin_pods(False)
    job.workload.wait("QuotaReserved", False)
    job.workload.wait_until(
        "[workload.retried] the Workload gets quota again",
        lambda now: now.has("QuotaReserved") and not now.has("Evicted"),
    )


@requirement(
    "quota.check-without-requests",
    "An admission check that names no flavors holds back even a job that requests no resources.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L164-L165"],
    jobs=["job"],
)
def test_job_that_requests_nothing_waits_for_its_check(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    queue = scenario.queue(checks=[scenario.admission_check().name])
    job = scenario.submit(queue=queue, fields={"spec.template.spec.containers[0].resources": None})
    job.workload.wait("QuotaReserved")
    job.workload.never(
        "[workload.unchecked] the job is not admitted while its check is pending",
        lambda now: now.has("Admitted"),
        until=scenario.outwait_retries,
    )


@requirement(
    "quota.check-outlasts-flavor",
    "An admission check that names no flavors holds back a job whose flavor is then taken out of its queue.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L164-L165"],
    jobs=["job"],
)
def test_job_on_a_removed_flavor_still_waits_for_its_check(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    check = scenario.admission_check()
    queue = scenario.queue(checks=[check.name])
    job = scenario.submit(queue=queue)
    check.answer(job, "Pending")

    def replace_flavor() -> None:
        queue.set_quotas(Quota(scenario.flavor()))
        scenario.outwait_retries()
        check.answer(job, "Pending")  # Kueue looks at a Workload's checks again when the Workload changes
        scenario.outwait_retries()

    step = "[workload.unchecked] the job is not admitted while its check is pending"
    job.workload.never(step, lambda now: now.has("Admitted"), until=replace_flavor)


@requirement(
    "quota.preempt-for-pods",
    "A job preempts as many others as it takes to fit its queue's quota of Pods.",
    level=SHOULD,
    sources=[f"{QUEUE_DOCS}#L74-L77", f"{KUEUE}/site/content/en/docs/concepts/preemption.md?plain=1#L90-L117"],
    jobs=["job"],
)
def test_job_that_needs_the_pods_of_two_others_preempts_both(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    quota = Quota(scenario.flavor(), also={"pods": str(2 * scenario.job_size())})
    queue = scenario.queue(quota, preemption={"withinClusterQueue": "LowerPriority"})
    victims = [scenario.submit(queue=queue) for _ in range(2)]
    for victim in victims:
        victim.wait_running()
    preemptor = scenario.submit(queue=queue, size=4, labels=scenario.ranked(5))
    for victim in victims:
        victim.wait_evicted("Preempted")
    preemptor.wait_running()


@requirement(
    "quota.negative-request",
    "A Workload that asks for less than nothing is refused.",
    level=SHOULD,
    sources=["https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/webhooks/workload_webhook.go#L213-L225"],
    jobs=["job"],
)
def test_workload_with_a_negative_request_is_refused(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    container = {"name": "main", "image": scenario.nodes.image("workload"), "resources": {"requests": {"cpu": "-1"}}}
    pod_set = {"name": "main", "template": {"spec": {"containers": [container]}}}
    denied(
        "[webhook.negative] a Workload that asks for -1 CPU is refused",
        lambda: scenario.workload(queue, podSets=[pod_set]),
        naming="requests",
    )


@requirement(
    "quota.share-rises",
    "Under fair sharing, a waiting job preempts once another queue's admission has raised that queue's share enough.",
    level=SHOULD,
    sources=[f"{KUEUE}/keps/1714-fair-sharing/README.md?plain=1#L218-L317"],
    jobs=["job"],
    variant=FAIR_SHARING,
    exclusive=True,
)
def test_waiting_job_preempts_in_a_queue_that_has_come_to_borrow_more(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    contested, other = scenario.flavor(), scenario.flavor()
    cohort = scenario.cohort(Quota(contested, scenario.job_size()), Quota(other, scenario.job_size())).name
    borrower = scenario.queue(Quota(contested, 0), Quota(other, 0), cohortName=cohort)
    claimant = scenario.queue(Quota(contested, 0), cohortName=cohort, preemption={"reclaimWithinCohort": "Any"})
    victim = scenario.submit(queue=borrower)
    victim.wait_running()
    scenario.submit(queue=claimant).wait_unadmitted("quota")
    outwait_all_retries(scenario)
    scenario.submit(queue=borrower).wait_running()
    scenario.outwait_retries()
    victim.wait_evicted("Preempted")


@requirement(
    "quota.drain-without-local-queue",
    "A ClusterQueue's HoldAndDrain also evicts a job whose LocalQueue is stopped or gone.",
    level=SHOULD,
    sources=[f"{KUEUE}/apis/kueue/v1beta2/clusterqueue_types.go#L122-L129"],
    jobs=["job"],
    cases={"deleted": True, "stopped": False},
)
def test_job_that_outlives_its_local_queue_is_drained(scenario: Scenario, case: bool) -> None:
    scenario.watch(CLUSTER_QUEUE, LOCAL_QUEUE)
    queue = scenario.queue()
    doomed = scenario.create(LOCAL_QUEUE.new(scenario.name("queue"), spec={"clusterQueue": queue.cluster_queue.name}))
    job = scenario.submit(queue=doomed.name)
    job.wait_running()
    delete_or_stop(scenario, doomed, is_deleted=case)
    scenario.outwait_retries()
    scenario.edit(queue.cluster_queue, {"spec.stopPolicy": "HoldAndDrain"})
    job.wait_evicted("ClusterQueueStopped")
