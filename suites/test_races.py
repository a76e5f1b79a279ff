"""Controllers whose requests fail or come late, or whose caches lag."""

from conformance import BATCH_JOB, BEHIND_PROXY, POD, SHOULD, Fault, Scenario, Write, requirement

_GUIDELINES = "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285/contributors/devel/sig-api-machinery/controllers.md"
LEVEL_DRIVEN = f"{_GUIDELINES}?plain=1#L29-L31"
MPI = ["mpi"]
AT_STARTUP = {"spec.launcherCreationPolicy": "AtStartup"}


def outwait_retry(scenario: Scenario, fault: Fault) -> None:
    """A whole further job takes far longer than a back-off of some milliseconds."""
    fault.wait_struck()
    scenario.submit().wait_running()


failed_write = requirement(
    "recovery.failed-write",
    "If the operator's update of the launcher Job fails once, it is made again: the job still starts, or stops.",
    sources=[_GUIDELINES, "https://github.com/kubeflow/mpi-operator/pull/819"],
    level=SHOULD,
    profile="mpijob",
    features=MPI,
    variant=BEHIND_PROXY,
)


@failed_write.case("start")
def test_launcher_starts_after_a_failed_update(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, fields=AT_STARTUP)
    job.assert_held()
    fault = scenario.faults.fail(Write("operator", "update", BATCH_JOB))
    queue.release()
    outwait_retry(scenario, fault)
    job.wait_running()


@failed_write.case("stop")
def test_launcher_stops_after_a_failed_update(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    fault = scenario.faults.fail(Write("operator", "update", BATCH_JOB))
    job.suspend()
    outwait_retry(scenario, fault)
    job.wait_stopped()


@requirement(
    "recovery.burst",
    "Changes that reach the operator in a burst do not put off its next attempt at a write that met a conflict.",
    sources=[_GUIDELINES, "https://github.com/kubernetes/sample-controller/blob/v0.34.3/controller.go"],
    level=SHOULD,
    profile="mpijob",
    features=MPI,
    variant=BEHIND_PROXY,
    exclusive=True,
)
def test_conflict_after_a_burst_is_soon_tried_again(scenario: Scenario) -> None:
    """By themselves, four conflicts in a row call for a back-off of 40 ms."""
    job = scenario.submit(pods={"launcher": "pending"}, fields=AT_STARTUP)
    job.wait_placed()
    job.wait_until("the status counts the workers", lambda now: now.get("status.replicaStatuses.Worker.active") == 2)
    (launcher,) = job.pods("launcher")
    lag = scenario.faults.lag("operator", POD)
    job.set_pods("ready", [launcher])
    job.wait_running()
    for number in range(24):
        scenario.edit(launcher, {"metadata.annotations.edit": str(number)}, harmless=True)
    conflicts = scenario.faults.fail(Write("operator", "update", scenario.adapter.kind, "status"), 409, times=4)
    lag.lift()
    outwait_retry(scenario, conflicts)
    job.wait_reports("running")
