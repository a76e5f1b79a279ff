"""Who gets quota."""

from conformance import Quota, Scenario, requirement


@requirement("quota.over-quota", "A job that does not fit whole is Pending, and has no Pods until there is quota.")
def test_job_over_quota_waits(scenario: Scenario) -> None:
    queue = scenario.queue(pods=scenario.job_size() - 1)
    job = scenario.submit(queue=queue)
    job.workload.wait("QuotaReserved", False, "Pending")
    job.assert_held()
    queue.set_quotas(Quota(queue.flavor, job.size))
    job.wait_running()


@requirement(
    "quota.other-flavor", "After re-admission on another flavor, no Pod keeps the first one's selector or tolerations."
)
def test_readmission_leaves_the_old_flavor(scenario: Scenario) -> None:
    first = scenario.flavor(tolerations=[{"key": "example.com/first", "operator": "Exists"}])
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
        assert first.tolerations[0] not in pod.tolerations, f"{pod} must not keep the first flavor's toleration"
