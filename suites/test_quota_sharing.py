"""Quota that queues share in a cohort."""

from conformance import COHORT, Quota, Scenario, cpu, requirement


@requirement(
    "quota.lend",
    "A queue lends at most its lendingLimit, and keeps the rest for itself.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L361-L365"
    ],
)
def test_lending_stops_at_the_limit(scenario: Scenario) -> None:
    flavor, cohort, size = scenario.flavor(), scenario.name("cohort"), scenario.job_size()
    lender = scenario.queue(Quota(flavor, 2 * size, lending_limit=size - 1), cohortName=cohort)
    lender.wait_active()
    borrower = scenario.queue(Quota(flavor, 0), cohortName=cohort)
    job = scenario.submit(queue=borrower)
    job.assert_unadmitted("[workload.lent] a job that needs one Pod more than is lent gets no quota", "quota")
    lender.set_quotas(Quota(flavor, 2 * size, lending_limit=size))
    job.wait_admitted()
    scenario.submit(queue=lender).wait_admitted()


tree = requirement(
    "quota.cohort-tree",
    "A queue may use the quota of every Cohort in its tree, within their limits, for as long as they are in it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cohort.md?plain=1#L29-L38",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cohort.md?plain=1#L81-L86",
        "https://github.com/kubernetes-sigs/kueue/pull/10840",
    ],
)


@tree.case("limit")
def test_cohort_borrows_from_its_parent_up_to_its_limit(scenario: Scenario) -> None:
    flavor, size = scenario.flavor(), scenario.job_size()
    root = scenario.cohort(Quota(flavor))
    child = scenario.cohort(Quota(flavor, 1, borrowing_limit=2 * size - 2), parent=root)
    queue = scenario.queue(Quota(flavor, 0), cohortName=child.name)
    scenario.submit(queue=queue).wait_admitted()
    job = scenario.submit(queue=queue)
    job.assert_unadmitted("[workload.lent] a job that needs one Pod more than the limit gets no quota", "quota")
    scenario.edit(child, {"spec.resourceGroups[0].flavors[0].resources[0].borrowingLimit": None}, harmless=True)
    job.wait_admitted()


@tree.case("deleted")
def test_deleted_cohort_takes_its_quota_along(scenario: Scenario) -> None:
    scenario.watch(COHORT)
    flavor = scenario.flavor()
    root = scenario.cohort()
    child = scenario.cohort(Quota(flavor), parent=root)
    queue = scenario.queue(Quota(flavor, 0), cohortName=root.name)
    scenario.submit(queue=queue).wait_admitted()
    queue.wait_usage(cpu(scenario.job_size()))  # each change to a queue has its tree's quota summed again
    scenario.outwait_retries()
    scenario.delete(child)
    # Kueue takes Cohorts in turn: once it knows this later one, it has seen the deletion.
    control = scenario.queue(Quota(flavor, 0), cohortName=scenario.cohort(Quota(flavor)).name)
    scenario.submit(queue=control).wait_admitted()
    job = scenario.submit(queue=queue)
    job.assert_unadmitted("[workload.cohort-gone] no job gets the quota of a Cohort that is gone", "quota")
