"""Kueue's Prometheus metrics agree with its objects. `conformance explore --queues` has seen each of these go wrong."""

import math
from functools import partial

from conformance import (
    CLUSTER_QUEUE,
    COHORT,
    LOCAL_QUEUE,
    SHOULD,
    WITH_METRICS,
    Capability,
    Quota,
    Scenario,
    Violation,
    amount,
    cpu,
    requirement,
)

DOCS = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/reference/metrics.md?plain=1"
ADMITTED = "kueue_cohort_subtree_admitted_active_workloads"
QUOTA = "kueue_cohort_subtree_quota"
# The scheduler tries a blocked head ten times a second, for some milliseconds.
SCRAPES = 200
of_metrics = partial(requirement, level=SHOULD, jobs=["job"], variant=WITH_METRICS, needs=[Capability.METRICS])


def cores(pods: int) -> float:
    return float(amount(cpu(pods)) or 0)


limits = of_metrics(
    "metrics.limits",
    "A ClusterQueue's gauges give its quota and its limits, and +Inf for a limit that is unset.",
    sources=[f"{DOCS}#L99-L101"],
)


@limits.case("set")
def test_gauges_give_the_quota_and_the_limits(scenario: Scenario) -> None:
    queue = scenario.queue(Quota(scenario.flavor(), 3, 2, lending_limit=1), cohortName=scenario.name("cohort"))
    for name, pods in (("nominal_quota", 3), ("borrowing_limit", 2), ("lending_limit", 1)):
        scenario.metrics.wait(
            f"kueue_cluster_queue_{name}", cores(pods), cluster_queue=queue.cluster_queue.name, resource="cpu"
        )


@limits.case("huge")
def test_gauge_gives_a_quota_that_stands_for_no_limit(scenario: Scenario) -> None:
    queue = scenario.queue(Quota(scenario.flavor(), also={"memory": str(2**62)}))
    queue.wait_active()
    name = queue.cluster_queue.name
    scenario.metrics.wait("kueue_cluster_queue_nominal_quota", float(2**62), cluster_queue=name, resource="memory")


@limits.case("unset")
def test_gauge_of_an_unset_limit_is_infinite(scenario: Scenario) -> None:
    queue = scenario.queue(pods=3, cohortName=scenario.name("cohort"))
    queue.wait_active()
    for name in ("lending_limit", "borrowing_limit"):
        scenario.metrics.wait(
            f"kueue_cluster_queue_{name}", math.inf, cluster_queue=queue.cluster_queue.name, resource="cpu"
        )


cohort_sums = of_metrics(
    "metrics.cohort-sums",
    "A Cohort's gauges are the sums over its subtree, also after that has changed.",
    sources=[f"{DOCS}#L85-L88"],
)


@cohort_sums.case("queue-moves")
def test_admitted_workloads_move_with_their_queue(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    old, new = scenario.cohort(), scenario.cohort()
    queue = scenario.queue(pods=1, cohortName=old.name)
    scenario.outwait_retries()
    scenario.workload(queue).wait_admitted()
    scenario.metrics.wait(ADMITTED, 1, cohort=old.name)
    scenario.edit(queue.cluster_queue, {"spec.cohortName": new.name}, harmless=True)
    scenario.outwait_retries()
    scenario.metrics.wait(ADMITTED, 0, cohort=old.name)
    scenario.metrics.wait(ADMITTED, 1, cohort=new.name)


@cohort_sums.case("cohort-leaves")
def test_quota_of_a_cohort_that_leaves_is_no_longer_counted(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor = scenario.flavor()
    root = scenario.cohort(Quota(flavor, 1))
    child = scenario.cohort(Quota(flavor, 2), parent=root)
    scenario.metrics.wait(QUOTA, cores(3), cohort=root.name, resource="cpu")
    scenario.edit(child, {"spec.parentName": None}, harmless=True)
    scenario.outwait_retries()
    scenario.metrics.wait(QUOTA, cores(1), cohort=root.name, resource="cpu")


@cohort_sums.case("queue-deleted")
def test_quota_of_the_rest_is_still_counted_when_a_queue_is_deleted(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    flavor = scenario.flavor()
    root = scenario.cohort(Quota(flavor, 1))
    queue = scenario.queue(Quota(flavor, 2), cohortName=root.name)
    scenario.metrics.wait(QUOTA, cores(3), cohort=root.name, resource="cpu")
    scenario.delete(queue.cluster_queue)
    scenario.outwait_retries()
    scenario.metrics.wait(QUOTA, cores(1), cohort=root.name, resource="cpu")


nothing_left = of_metrics(
    "metrics.nothing-left", "No gauge is left of a queue that has gone.", sources=[f"{DOCS}#L30-L104"]
)


@nothing_left.case("share")
def test_deleted_cluster_queue_has_no_share(scenario: Scenario) -> None:
    scenario.watch(CLUSTER_QUEUE)
    queue = scenario.queue(pods=1, cohortName=scenario.name("cohort")).cluster_queue
    scenario.metrics.wait("kueue_cluster_queue_status", 1, cluster_queue=queue.name, status="active")
    scenario.outwait_retries()
    scenario.delete(queue)
    scenario.metrics.wait("kueue_cluster_queue_status", None, cluster_queue=queue.name)
    scenario.outwait_retries()
    scenario.metrics.wait("kueue_cluster_queue_weighted_share", None, cluster_queue=queue.name)


@nothing_left.case("local-queue")
def test_deleted_local_queue_without_a_cluster_queue_has_no_status(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueMetrics")
    scenario.watch(LOCAL_QUEUE)
    local_queue = scenario.create(LOCAL_QUEUE.new("orphan", spec={"clusterQueue": scenario.name("absent")}))
    scenario.metrics.wait("kueue_local_queue_status", 1, name="orphan", active="False")
    scenario.outwait_retries()
    scenario.delete(local_queue)
    scenario.outwait_retries()
    scenario.metrics.wait("kueue_local_queue_status", None, name="orphan")


@of_metrics(
    "metrics.pending-count",
    "A queue's gauge of pending Workloads counts the one that is being tried.",
    sources=[f"{DOCS}#L48-L71"],
)
def test_workload_that_is_tried_again_and_again_stays_counted(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueMetrics")
    queue = scenario.queue(pods=0, queueingStrategy="StrictFIFO")
    scenario.workload(queue).wait_unadmitted("quota")
    scenario.metrics.wait("kueue_local_queue_pending_workloads", 1, name=queue.name)
    for _ in range(SCRAPES):
        if scenario.metrics.value("kueue_local_queue_pending_workloads", name=queue.name) == 0:
            raise Violation("[workload.stays-counted] the LocalQueue's gauge goes on counting the Workload", "it is 0")


@of_metrics("metrics.share", "A Cohort's weighted share is zero once it borrows nothing.", sources=[f"{DOCS}#L89"])
def test_share_of_a_cohort_falls_when_its_child_gets_quota(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor = scenario.flavor()
    middle = scenario.cohort(parent=scenario.cohort(Quota(flavor, 1)))
    child = scenario.cohort(Quota(flavor, 0), parent=middle)
    queue = scenario.queue(Quota(flavor, 0), cohortName=child.name)
    scenario.workload(queue).wait_admitted()
    scenario.track(COHORT, middle.name).wait_until(
        "the Cohort has a share", lambda now: now.get("status.fairSharing.weightedShare")
    )
    scenario.outwait_retries()
    scenario.edit(child, {"spec.resourceGroups[0].flavors[0].resources[0].nominalQuota": cpu(1)}, harmless=True)
    scenario.outwait_retries()
    scenario.metrics.wait("kueue_cohort_weighted_share", 0, cohort=middle.name)


@of_metrics(
    "metrics.listing",
    "The visibility API lists a waiting Workload that has no priority.",
    sources=["https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/apis/kueue/v1beta2/workload_types.go#L51-L57"],
)
def test_workload_without_a_priority_is_listed(scenario: Scenario) -> None:
    queue = scenario.queue(pods=0)
    assert not scenario.metrics.pending(queue).items, "[workload.listed] an empty queue must list nothing"
    workload = scenario.workload(queue)
    workload.wait_unadmitted("quota")
    listed = [each.name for each in scenario.metrics.pending(queue).items]
    assert listed == [workload.stored.name], f"[workload.listed] the Workload must be listed\nthe list is {listed}"


@of_metrics(
    "metrics.after-restart",
    "A restarted Kueue reports what a LocalQueue has reserved, though nothing has changed.",
    sources=[f"{DOCS}#L57-L77"],
    needs=[Capability.METRICS, Capability.RESTARTS],
    exclusive=True,
)
def test_reservation_of_a_local_queue_is_reported_after_restarts(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueMetrics")
    scenario.watch(LOCAL_QUEUE)
    queues = [scenario.queue() for _ in range(5)]
    for queue in queues:
        scenario.workload(queue).wait_admitted()
        queue.wait_usage(cpu(1))
    for _ in range(3):  # a starting Kueue reads ClusterQueues and LocalQueues in any order
        scenario.restart("kueue")
        for queue in queues:
            scenario.metrics.wait("kueue_local_queue_resource_reservation", cores(1), name=queue.name, resource="cpu")


@of_metrics(
    "metrics.local-queue-again",
    "A LocalQueue that is deleted and made again counts its admitted Workloads.",
    sources=[f"{DOCS}#L57-L77"],
)
def test_new_local_queue_counts_the_workloads_of_its_name(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueMetrics")
    queue, gauge = scenario.queue(), "kueue_local_queue_admitted_active_workloads"
    local = scenario.track(LOCAL_QUEUE, queue.name)
    scenario.workload(queue).wait_admitted()
    scenario.metrics.wait(gauge, 1, name=queue.name)
    scenario.delete(queue.local_queue)
    local.wait_gone("the LocalQueue goes")
    scenario.create(LOCAL_QUEUE.new(queue.name, spec={"clusterQueue": queue.cluster_queue.name}))
    local.wait_until("its status counts the Workload", lambda now: now.get("status.admittedWorkloads") == 1)
    scenario.metrics.wait(gauge, 1, name=queue.name)
