"""Kueue's contract with a job kind, when a job stops or ends."""

from conformance import Quota, Scenario, requirement


@requirement(
    "adapter.restore",
    "A stop takes out of the job the labels, annotations, nodeSelector, tolerations and gates that admission put in.",
    method="RestorePodSetsInfo",
)
def test_stop_restores_the_templates(scenario: Scenario) -> None:
    flavor = scenario.flavor(tolerations=[{"key": "example.com/theirs", "operator": "Exists"}])
    queue = scenario.queue(Quota(flavor), held=True)
    mine = {
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"key": "example.com/mine", "operator": "Exists"}],
    }
    job = scenario.submit(queue=queue, template={"metadata": {"labels": {"mine": "yes"}}, "spec": mine})
    before = job.directives(job.assert_held())
    queue.release()
    job.wait_created()
    job.wait_until("admission changes the job's templates", lambda now: job.directives(now) != before)
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    assert job.directives(job.refresh()) == before, "the stopped job must have the templates that the user wrote"


@requirement(
    "adapter.finish",
    "The end of a job finishes its Workload as Succeeded or Failed, and frees its quota.",
    method="Finished",
    cases={"succeeded": "Succeeded", "failed": "Failed"},
)
def test_finished_job_frees_its_quota(scenario: Scenario, case: str) -> None:
    queue = scenario.queue(pods=scenario.job_size())
    job = scenario.submit(queue=queue)
    job.wait_running()
    waiting = scenario.submit(queue=queue)
    job.workload.never(
        "the Workload of a running job is not finished",
        lambda workload: workload.has("Finished"),
        until=lambda: waiting.workload.wait("QuotaReserved", False, "Pending"),
    )
    job.finish(succeed=case == "Succeeded")
    finished = job.workload.wait("Finished")
    assert finished.has("Finished", reason=case), f"the Workload must be finished as {case}"
    waiting.wait_admitted()
