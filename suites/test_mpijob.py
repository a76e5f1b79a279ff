"""The life of an MPIJob."""

from conformance import CONFIG_MAP, EVENT, SECRET, SERVICE, SHOULD, Job, Object, Scenario, requirement

MPI = ["mpi"]
INDEX = "training.kubeflow.org/replica-index"
WORKERS_ACTIVE = "status.replicaStatuses.Worker.active"


def host(job: Job, index: int) -> str:
    return f"{job.name}-worker-{index}.{job.name}.{job.stored.namespace}.svc"


def wait_config(scenario: Scenario, job: Job, key: str, lines: list[str]) -> None:
    def has_lines(config: Object) -> bool:
        found = [line for line in config.get(f'data."{key}"', "").splitlines() if not line.startswith("#")]
        return config.name == f"{job.name}-config" and found == lines

    history = scenario.history
    history.eventually(
        f"{key} holds {lines}",
        lambda: any(map(has_lines, history.current(CONFIG_MAP))),
        lambda: str([config.get(f'data."{key}"') for config in history.current(CONFIG_MAP)]),
    )


@requirement("mpijob.children", "The Service, ConfigMap and SSH Secret exist even while suspended.", features=MPI)
def test_children_exist_while_suspended(scenario: Scenario) -> None:
    scenario.watch(SERVICE, CONFIG_MAP, SECRET)
    job = scenario.submit(suspend=True)
    job.wait_reconciled()
    for kind, name in ((SERVICE, job.name), (CONFIG_MAP, f"{job.name}-config"), (SECRET, f"{job.name}-ssh")):
        child = scenario.track(kind, name).wait_until(f"the {kind.kind} {name} exists")
        assert child.controller_uid == job.stored.uid, f"the job must control {child}"


@requirement(
    "mpijob.workers",
    "Worker i is named <name>-worker-<i> and has replica index i, or i+1 with runLauncherAsWorker.",
    features=MPI,
    cases={"plain": 0, "launcher-as-worker": 1},
)
def test_workers_are_named_and_indexed(scenario: Scenario, case: int) -> None:
    job = scenario.submit(size=3, fields={"spec.runLauncherAsWorker": bool(case)})
    job.wait_created()
    indexes = {pod.name: pod.labels.get(INDEX) for pod in job.pods("worker")}
    assert indexes == {f"{job.name}-worker-{i}": str(i + case) for i in range(3)}, "each worker must have its index"


@requirement(
    "mpijob.hostfile",
    "The hostfile lists every worker with its slots; discover_hosts.sh only running ones.",
    features=MPI,
)
def test_hostfile_lists_workers(scenario: Scenario) -> None:
    scenario.watch(CONFIG_MAP)
    job = scenario.submit(pods={"worker": "pending"}, fields={"spec.slotsPerWorker": 3})
    job.wait_created()
    wait_config(scenario, job, "hostfile", [f"{host(job, index)} slots=3" for index in (0, 1)])
    job.set_pods("ready", job.pods("worker")[1:])
    wait_config(scenario, job, "discover_hosts.sh", [f"echo {host(job, 1)}"])
    job.set_pods("ready", job.pods("worker")[:1])
    wait_config(scenario, job, "discover_hosts.sh", [f"echo {host(job, index)}" for index in (0, 1)])


@requirement(
    "mpijob.scale",
    "Without Kueue, a new worker count adds Pods, or deletes only the highest indexes.",
    level=SHOULD,
    features=MPI,
)
def test_scaling_keeps_the_lower_workers(scenario: Scenario) -> None:
    job = scenario.submit(size=2)
    job.wait_running()
    original = [pod.uid for pod in job.pods("worker")]
    job.resize(3)
    job.wait_running()
    assert [pod.uid for pod in job.pods("worker")[:2]] == original, "growing must keep the workers that run"
    job.resize(1)
    job.wait_running()
    assert [pod.uid for pod in job.pods("worker") if pod.live] == original[:1], "shrinking must keep worker 0"


@requirement(
    "mpijob.scale-launcher-as-worker",
    "With runLauncherAsWorker too, a lower worker count deletes only the highest indexes.",
    level=SHOULD,
    features=MPI,
)
def test_shrinking_beside_a_working_launcher(scenario: Scenario) -> None:
    job = scenario.submit(size=2, fields={"spec.runLauncherAsWorker": True})
    job.wait_running()
    kept = job.pods("worker")[0]

    def shrinks() -> None:
        job.resize(1)
        job.wait_running()

    job.assert_no_pods("shrinking keeps worker 0", "worker", lambda p: p.uid == kept.uid and p.deleting, until=shrinks)


@requirement(
    "mpijob.run-policy",
    "backoffLimit, activeDeadlineSeconds and ttlSecondsAfterFinished are copied to the launcher Job.",
    features=MPI,
)
def test_run_policy_reaches_the_launcher(scenario: Scenario) -> None:
    policy = {"backoffLimit": 4, "activeDeadlineSeconds": 3600, "ttlSecondsAfterFinished": 1800}
    job = scenario.submit(fields={f"spec.runPolicy.{key}": value for key, value in policy.items()})
    launcher = job.child_jobs.wait_until("the launcher Job exists")
    assert {key: launcher.get(f"spec.{key}") for key in policy} == policy, "the launcher Job must have the run policy"


@requirement(
    "mpijob.wait-workers",
    "WaitForWorkersReady holds the launcher back until all workers are Ready, and the job then starts.",
    features=MPI,
    cases={"default-gang": {}, "gang-of-workers": {"minAvailable": 2}},
)
def test_launcher_waits_for_workers(scenario: Scenario, case: dict[str, int]) -> None:
    policy = {"spec.launcherCreationPolicy": "WaitForWorkersReady"}
    job = scenario.submit(pods={"worker": "pending"}, fields=policy, options=case)

    def one_worker_is_ready() -> None:
        first, second = job.wait_pods("both workers are placed", lambda pod: pod.node, {"worker": 2})
        job.set_pods("ready", [first])
        job.wait_counted("the operator sees the first worker run", WORKERS_ACTIVE, 1)
        job.set_pods("unready", [second])
        job.wait_counted("the operator sees the second worker run", WORKERS_ACTIVE, 2)

    job.assert_no_pods("no launcher Pod exists until the workers are ready", "launcher", until=one_worker_is_ready)
    job.set_pods("ready")
    job.wait_running()


@requirement(
    "mpijob.running",
    "Running first becomes True only when the launcher and every worker run.",
    features=MPI,
    cases={"launcher-last": "launcher", "worker-last": "worker"},
)
def test_running_needs_every_pod(scenario: Scenario, case: str) -> None:
    job = scenario.submit(pods="pending")
    job.wait_created()
    last = job.pods(case)[-1]

    def the_others_run() -> None:
        job.set_pods("ready", [pod for pod in job.pods() if pod.uid != last.uid])
        job.wait_until(
            "the operator sees all Pods but one run", lambda now: scenario.adapter.active(now) == job.size - 1
        )

    job.never(f"Running is not True while {last} is pending", lambda now: now.has("Running"), until=the_others_run)
    job.set_pods("ready")
    job.wait("Running")


@requirement(
    "mpijob.outcome",
    "The launcher's result sets Succeeded or Failed, completionTime and Running=False.",
    features=MPI,
    cases={"succeeded": True, "failed": False},
)
def test_launcher_decides_the_outcome(scenario: Scenario, case: bool) -> None:
    job = scenario.submit()
    job.wait_running()
    job.wait("Running")
    ended = job.finish(succeed=case)
    assert not ended.has("Failed" if case else "Succeeded"), "the job must not have both outcomes"
    assert ended.get("status.completionTime"), "the finished job must have a completionTime"
    assert ended.has("Running", False), "the finished job must have Running=False"


clean_pods = requirement(
    "mpijob.clean-pods",
    "cleanPodPolicy All or Running deletes a finished job's workers; None keeps them.",
    features=MPI,
)


@clean_pods.case("", cases={"all": "All", "running": "Running"})
def test_policy_deletes_workers(scenario: Scenario, case: str) -> None:
    job = scenario.submit(options={"cleanPodPolicy": case})
    job.wait_running()
    job.finish()
    job.wait_no_pods("the finished job's workers are deleted")


@clean_pods.case("none")
def test_no_policy_keeps_workers(scenario: Scenario) -> None:
    job = scenario.submit(options={"cleanPodPolicy": "None"})
    # A finished job that is left alone shows no sign of that, so one that is cleaned up goes through the same queue.
    control = scenario.submit(options={"cleanPodPolicy": "All"})

    def both_finish() -> None:
        for each in (job, control):
            each.wait_running()
            each.finish()
        control.wait_no_pods("the workers of the job with cleanPodPolicy All are deleted")

    job.assert_no_pods(
        "no worker is deleted under cleanPodPolicy None", "worker", lambda pod: pod.deleting, until=both_finish
    )


@requirement("mpijob.evicted-worker", "An evicted worker gives Failed=True (MPIJobEvicted).", features=MPI)
def test_evicted_worker_fails_the_job(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    job.evict_pod(job.pods("worker")[0])
    job.wait("Failed", reason="MPIJobEvicted")


@requirement(
    "mpijob.evicted-clean-up",
    "cleanPodPolicy also applies to a job that has failed because a worker was evicted.",
    level=SHOULD,
    features=MPI,
)
def test_evicted_job_is_cleaned_up(scenario: Scenario) -> None:
    job = scenario.submit(options={"cleanPodPolicy": "All"})
    job.wait_running()
    job.evict_pod(job.pods("worker")[0])
    job.wait("Failed", reason="MPIJobEvicted")
    job.wait_no_pods("no Pod of the failed job runs")


@requirement(
    "mpijob.invalid",
    "An invalid spec is stored, but yields only a ValidationError event.",
    level=SHOULD,
    features=MPI,
    exclusive=True,  # the operator writes events one at a time, and other tests' jobs can keep it far behind
)
def test_invalid_job_yields_only_an_event(scenario: Scenario) -> None:
    scenario.watch(EVENT)
    job = scenario.submit(fields={"spec.mpiReplicaSpecs.Launcher.replicas": 2}, inert=True)

    def is_the_event(event: Object) -> bool:
        return bool(event.get("reason") == "ValidationError" and event.get("involvedObject.uid") == job.stored.uid)

    job.assert_no_pods(
        "an invalid job has no Pod", until=lambda: scenario.history.ever("a ValidationError event", EVENT, is_the_event)
    )
    job.child_jobs.never("an invalid job has no launcher Job", lambda child: True, until=lambda: None)
