"""What an MPIJob's status says of its Pods, and MPIJobs of unusual shapes."""

from conformance import POD, SHOULD, Capability, Job, Scenario, accepts, requirement

MPI = ["mpi"]
AT_STARTUP = {"spec.launcherCreationPolicy": "AtStartup"}
WORKERS = "spec.mpiReplicaSpecs.Worker"


def wait_counts(job: Job, role: str, **counts: int) -> None:
    job.wait_until(
        f"[status.replicas] the status counts {counts} for {role}",
        lambda now: {k: n for k, n in now.get(f"status.replicaStatuses.{role}", {}).items() if n} == counts,
    )


replica_statuses = requirement(
    "mpijob.replica-statuses",
    "replicaStatuses counts the Pods of each role that run, have succeeded and have failed.",
    sources=["https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L257-L269"],
    features=MPI,
)


@replica_statuses.case("", cases={"succeeded": True, "failed": False})
def test_status_counts_pods_by_phase(scenario: Scenario, case: bool) -> None:
    job = scenario.submit(size=4, options={"cleanPodPolicy": "None"})
    job.wait_running()
    wait_counts(job, "Launcher", active=1)
    wait_counts(job, "Worker", active=4)
    workers = job.pods("worker")
    job.set_pods("succeeded", workers[:1])
    job.set_pods("failed", workers[1:3])
    wait_counts(job, "Worker", active=1, succeeded=1, failed=2)
    assert not job.refresh().has("Failed"), "[status.failed] only the launcher, or an eviction, must fail the job"
    job.finish(succeed=case)
    wait_counts(job, "Launcher", **{"succeeded" if case else "failed": 1})


@replica_statuses.case("unready")
def test_pod_counts_as_active_before_it_is_ready(scenario: Scenario) -> None:
    """The status of the launcher's Job does not change when its Pod starts, so nothing but the Pod tells of that."""
    job = scenario.submit(pods={"launcher": "pending"}, fields=AT_STARTUP)
    job.wait_placed()
    wait_counts(job, "Worker", active=2)
    scenario.submit().wait_running()  # by now the operator has worked off the job's earlier events
    job.set_pods("unready", job.pods("launcher"))
    wait_counts(job, "Launcher", active=1)


@requirement(
    "mpijob.failure-cause",
    "The Failed condition passes on why the launcher's Job gave up, and why its last Pod ended.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L748-L813",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L1202-L1233",
    ],
    level=SHOULD,
    features=MPI,
    needs=[Capability.SIMULATED_NODES],
)
def test_failed_job_says_why(scenario: Scenario) -> None:
    job = scenario.submit(fields={"spec.runPolicy.backoffLimit": 0})
    job.wait_running()
    (launcher,) = job.pods("launcher")
    job.evict_pod(launcher)
    ended = scenario.track(POD, launcher.name).now.get("status")
    gave_up = job.child_jobs.wait("Failed").condition("Failed")
    failed = job.wait("Failed").condition("Failed")
    said = f"{failed.get('reason')} {failed.get('message')}"
    left_out = [cause[key] for cause in (gave_up, ended) for key in ("reason", "message") if cause[key] not in said]
    assert not left_out, (
        f"[status.failure-cause] the Failed condition must mention {left_out or 'its cause'}, and says: {said}"
    )


created = requirement(
    "mpijob.created",
    "A job that the operator has accepted says Created. It has a start time that stays, and ends no earlier.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L238-L248",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L312-L315",
    ],
    level=SHOULD,
    features=MPI,
)


@created
@created.case("", cases={"resumed": True})
def test_job_has_its_dates(scenario: Scenario, case: bool | None) -> None:
    job = scenario.submit(suspend=bool(case))
    job.wait("Created")
    if case:
        job.assert_held()
        job.resume()
        job.wait_resumed()
    started = job.wait_until("[status.start-time] the job has a start time", scenario.adapter.start_time)
    first = started.get("status.startTime")
    job.wait_running()
    scenario.wait_past(first)
    job.never(
        "[status.start-time] the start time stays",
        lambda now: now.get("status.startTime", first) != first,
        until=job.finish,
    )
    assert job.now.get("status.completionTime", "") >= first, (
        "[status.completion-time] the job must end after its start"
    )
    assert case or not job.now.condition("Suspended"), (
        "[status.suspended] a job that was never suspended must not say so"
    )


@requirement(
    "mpijob.no-workers",
    "A job may be a launcher alone.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/validation/validation.go#L136-L140",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobs/mpijob/mpijob_controller.go#L231-L240",
    ],
    level=SHOULD,
    features=MPI,
    exclusive=True,  # it has crashed an operator, which would fail its neighbours too
)
def test_launcher_runs_alone(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), fields={WORKERS: None}, options={"cleanPodPolicy": "All"})
    del job.counts["worker"]
    job.wait_running()
    job.wait("Running")
    job.finish()
    job.workload.wait("Finished", reason="Succeeded")


@requirement(
    "adapter.remove-pod-set",
    "A running job that loses a pod set is stopped, and admitted again without it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/13111",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/77-dynamically-sized-jobs/README.md?plain=1#L62",
    ],
    method="RestorePodSetsInfo",
    features=MPI,
)
def test_job_that_loses_its_workers_is_admitted_again(scenario: Scenario) -> None:
    scenario.waive("always.*", "the laws know a job by its adapter's pod sets")
    # An operator may crash on working these out for a launcher alone, which is for mpijob.no-workers to show.
    min_resources = {"spec.runPolicy.schedulingPolicy.minResources": {"cpu": "1m"}}
    job = scenario.submit(queue=scenario.queue(), fields=min_resources)
    job.wait_running()
    job.set({WORKERS: None})
    job.workload.wait_until(
        "[workload.one-pod-set] the job is admitted with one pod set",
        lambda now: now.has("Admitted") and len(now.get("spec.podSets")) == 1,
    )


@requirement(
    "mpijob.impossible-workers",
    "A job whose workers can never be created is refused or fails, and does not keep its quota.",
    sources=["https://github.com/kubeflow/mpi-operator/issues/604"],
    level=SHOULD,
    features=MPI,
)
def test_job_with_impossible_workers_ends(scenario: Scenario) -> None:
    mounts = {f"{WORKERS}.template.spec.containers[0].volumeMounts": [{"name": "absent", "mountPath": "/data"}]}
    queue = scenario.queue(pods=scenario.job_size())
    if accepts(lambda: scenario.submit(queue=queue, fields=mounts)):
        (job,) = scenario.jobs
        job.wait_admitted()
        job.wait_reports("failed")
    scenario.submit(queue=queue).wait_running()
