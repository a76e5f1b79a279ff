"""Jobs that run or wait while a controller is upgraded in place."""

from functools import partial

from conformance import BEFORE_UPGRADE, POD, SHOULD, Job, Queue, Quota, Scenario, requirement

KUEUE_UPGRADE_TEST = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/test/e2e/upgrade/upgrade_validation_test.go"
upgrade_requirement = partial(
    requirement,
    sources=[KUEUE_UPGRADE_TEST],
    level=SHOULD,
    features=["upgrade"],
    variant=BEFORE_UPGRADE,
    exclusive=True,
)


def one_runs_and_one_waits(scenario: Scenario) -> tuple[Queue, Job, Job]:
    queue = scenario.queue(pods=scenario.job_size())
    running = scenario.submit(queue=queue)
    running.wait_running()
    waiting = scenario.submit(queue=queue)
    waiting.wait_unadmitted("quota")
    waiting.wait_reconciled()
    return queue, running, waiting


def upgrade(scenario: Scenario, queue: Queue) -> None:
    """Until the new controllers have run a job of their own, which comes after all that they found at their start."""
    scenario.upgrade()
    scenario.submit(queue=scenario.queue(Quota(queue.flavor))).wait_running()


@upgrade_requirement(
    "upgrade.keeps-running", "An upgrade restarts no Pod of a running job, which can then run to its end."
)
def test_running_job_is_left_alone(scenario: Scenario) -> None:
    queue, running, _ = one_runs_and_one_waits(scenario)
    pods = {pod.uid for pod in running.pods()}
    scenario.history.never(
        "[upgrade.same-pods] the upgrade stops no Pod",
        POD,
        lambda pod: pod.uid in pods and pod.deleting,
        until=lambda: upgrade(scenario, queue),
    )
    assert {pod.uid for pod in running.wait_running()} == pods, "[upgrade.same-pods] the job must have the same Pods"
    if scenario.adapter.claims("finishes"):
        running.finish()
        running.workload.wait("Finished")


@upgrade_requirement("upgrade.keeps-quota", "After an upgrade a running job has its quota, and is charged for it once.")
def test_quota_is_neither_lost_nor_doubled(scenario: Scenario) -> None:
    queue, running, waiting = one_runs_and_one_waits(scenario)
    admitted = running.workload.now

    def kueue_has_tried_again() -> None:
        upgrade(scenario, queue)
        scenario.outwait_retries()

    def no_overtaking() -> None:
        waiting.workload.never(
            "[upgrade.still-charged] the waiting job gets none of the running one's quota",
            lambda now: now.has("QuotaReserved"),
            until=kueue_has_tried_again,
        )

    running.workload.never(
        "[upgrade.same-admission] the running job keeps its Workload and its quota",
        lambda now: now.uid != admitted.uid or now.deleting or not now.has("QuotaReserved") or now.has("Evicted"),
        since=scenario.history.mark(),
        until=no_overtaking,
    )
    queue.set_quotas(Quota(queue.flavor, 2 * running.size))
    waiting.workload.wait_until(
        "[upgrade.charged-once] quota for two jobs admits the second", lambda w: w.has("Admitted")
    )
    waiting.wait_running()


@upgrade_requirement("upgrade.waiting-starts", "A job that has waited through an upgrade runs once its turn comes.")
def test_waiting_job_starts(scenario: Scenario) -> None:
    _, running, waiting = one_runs_and_one_waits(scenario)
    scenario.upgrade()
    running.end()
    waiting.wait_admitted()
    waiting.wait_running()
