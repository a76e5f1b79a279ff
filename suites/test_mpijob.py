"""The life of an MPIJob."""

from collections.abc import Callable

from conformance import (
    CONFIG_MAP,
    EVENT,
    SECRET,
    SERVICE,
    SHOULD,
    Capability,
    Job,
    Object,
    Pod,
    PodState,
    Scenario,
    accepts,
    requirement,
)

MPI = ["mpi"]
INDEX = "training.kubeflow.org/replica-index"
# For a test whose workers are not ready at first, whatever the adapter sets.
AT_STARTUP = {"spec.launcherCreationPolicy": "AtStartup"}
WORKERS_ACTIVE = "status.replicaStatuses.Worker.active"


def leads_to(host: str, pod: Pod) -> bool:
    """Whether it is the Pod's name in the cluster's DNS, in a short or a long form."""
    full = [pod.get("spec.hostname"), pod.get("spec.subdomain"), pod.namespace, "svc"]
    is_cut_short = host.endswith(".svc.")  # a final dot says that no cluster's domain follows
    return not is_cut_short and all(label == wanted for label, wanted in zip(host.split("."), full, strict=False))


def wait_listed(scenario: Scenario, job: Job, key: str, workers: list[Pod], line_of: Callable[[str], str]) -> None:
    """Until that file of the job's ConfigMap has one line for each of these workers, and no other."""

    def texts() -> list[str]:
        own = (config for config in scenario.history.current(CONFIG_MAP) if config.controller_uid == job.stored.uid)
        return [text for config in own if (text := config.get(f'data."{key}"')) is not None]

    def lists_them(text: str) -> bool:
        lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]
        hosts = [[word for word in text.split() if leads_to(word, pod)] for pod in workers]
        return all(hosts) and sorted(lines) == sorted(line_of(found[0]) for found in hosts)

    step = f"[child.hosts] {key} holds {[line_of(pod.name) for pod in workers]}"
    scenario.history.eventually(step, lambda: any(map(lists_them, texts())), lambda: str(texts()))


@requirement(
    "mpijob.children",
    "A job that has Pods controls a Service, a ConfigMap and an SSH Secret.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L961-L984",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L650-L665",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L120-L136",
    ],
    level=SHOULD,
    features=MPI,
)
def test_job_controls_its_children(scenario: Scenario) -> None:
    scenario.watch(SERVICE, CONFIG_MAP, SECRET)
    job = scenario.submit(suspend=True)
    job.wait_reconciled()
    job.resume()
    job.wait_created()
    for kind in (SERVICE, CONFIG_MAP, SECRET):
        job.child(kind).wait_until(f"[child.owned] the job must control a {kind.kind}")


@requirement(
    "mpijob.workers",
    "The workers' replica indexes count up from 0. With runLauncherAsWorker they count from 1, and the launcher has 0.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L227-L230",
        "https://github.com/kubeflow/mpi-operator/pull/690",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/0-legacy-keps/139-mpi-operator/README.md?plain=1#L241-L243",
    ],
    features=MPI,
    cases={"plain": 0, "launcher-as-worker": 1},
)
def test_workers_are_indexed(scenario: Scenario, case: int) -> None:
    job = scenario.submit(size=3, fields={"spec.runLauncherAsWorker": bool(case)})
    job.wait_created()
    indexes = sorted(pod.labels.get(INDEX, "") for pod in job.pods("worker"))
    assert indexes == [str(case + number) for number in range(3)], "[pod.indexes] each worker must have its index"
    (launcher,) = job.pods("launcher")
    assert not case or launcher.labels.get(INDEX) == "0", "[pod.indexes] the launcher must have the index 0"


hostfile = requirement(
    "mpijob.hostfile",
    "The hostfile lists every worker with its slots, and discover_hosts.sh only running ones, as they come and go, and "
    "always in one order.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/elastic-horovod.md?plain=1#L20-L23",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L54-L56",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L170-L174",
    ],
    features=MPI,
)


@hostfile
def test_hostfile_lists_workers(scenario: Scenario) -> None:
    scenario.watch(CONFIG_MAP)
    job = scenario.submit(pods={"worker": "pending"}, fields={"spec.slotsPerWorker": 3, **AT_STARTUP})
    job.wait_created()
    first, second = workers = job.pods("worker")
    wait_listed(scenario, job, "hostfile", workers, lambda host: f"{host} slots=3")
    job.set_pods("ready", [second])
    wait_listed(scenario, job, "discover_hosts.sh", [second], lambda host: f"echo {host}")
    job.set_pods("ready", [first])
    wait_listed(scenario, job, "discover_hosts.sh", workers, lambda host: f"echo {host}")
    job.set_pods("succeeded", [second])
    wait_listed(scenario, job, "discover_hosts.sh", [first], lambda host: f"echo {host}")
    job.resize(1)
    wait_listed(scenario, job, "hostfile", [first], lambda host: f"{host} slots=3")
    scripts = filter(None, (config.get('data."discover_hosts.sh"') for config in scenario.history.current(CONFIG_MAP)))
    assert all(script.startswith("#!") for script in scripts), "[child.script] discover_hosts.sh must be executable"


@hostfile.case("order", level=SHOULD)
def test_hosts_keep_their_order(scenario: Scenario) -> None:
    scenario.watch(CONFIG_MAP)
    job = scenario.submit(size=6)
    job.wait_running()
    workers = job.pods("worker")
    wait_listed(scenario, job, "discover_hosts.sh", workers, lambda host: f"echo {host}")
    job.set_pods("succeeded", workers[:1])
    wait_listed(scenario, job, "discover_hosts.sh", workers[1:], lambda host: f"echo {host}")
    scenario.catch_up()
    *earlier, last = (
        each.get('data."discover_hosts.sh"', "").splitlines() for each in job.child(CONFIG_MAP).versions()
    )
    for lines in earlier:
        assert [line for line in lines if line in last] == [line for line in last if line in lines], (
            "[child.host-order] discover_hosts.sh must keep its hosts in one order"
        )


scale = requirement(
    "mpijob.scale",
    "Without Kueue, a new worker count adds Pods, or deletes only the highest indexes.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/elastic-horovod.md?plain=1#L31",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/elastic-horovod.md?plain=1#L13",
    ],
    level=SHOULD,
    features=MPI,
)


@scale
def test_scaling_keeps_the_lower_workers(scenario: Scenario) -> None:
    job = scenario.submit(size=2)
    job.wait_running()
    original = [pod.uid for pod in job.pods("worker")]
    job.resize(3)
    job.wait_running()
    assert [pod.uid for pod in job.pods("worker")[:2]] == original, (
        "[pod.kept-on-growth] growing must keep the workers that run"
    )
    job.resize(1)
    job.wait_running()
    assert [pod.uid for pod in job.pods("worker") if pod.live] == original[:1], (
        "[pod.kept-on-shrink] shrinking must keep worker 0"
    )


@scale.case("pending")
def test_shrinking_deletes_a_worker_that_has_not_started(scenario: Scenario) -> None:
    job = scenario.submit(size=3, pods={"worker": "pending"}, fields=AT_STARTUP)
    job.wait_placed()
    kept = [pod.uid for pod in job.pods("worker")[:2]]
    job.resize(2)
    job.wait_placed()
    assert [pod.uid for pod in job.pods("worker") if pod.live] == kept, (
        "[pod.kept-on-shrink] shrinking must keep the lower workers"
    )


@requirement(
    "mpijob.scale-launcher-as-worker",
    "With runLauncherAsWorker too, a lower worker count deletes only the highest indexes.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/elastic-horovod.md?plain=1#L31",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L176-L180",
    ],
    level=SHOULD,
    features=MPI,
)
def test_shrinking_beside_a_working_launcher(scenario: Scenario) -> None:
    job = scenario.submit(size=2, fields={"spec.runLauncherAsWorker": True})
    job.wait_running()
    kept, stored = job.pods("worker")[0], scenario.track(scenario.adapter.kind, job.stored.name)
    stored.wait_until(
        "[status.active] the job counts both workers", lambda now: now.get("status.replicaStatuses.Worker.active") == 2
    )

    def shrinks() -> None:
        job.resize(1)
        # The operator deletes workers one by one, so one is left for a moment. It writes the status after the last.
        stored.wait_until(
            "[status.active] the job counts at most one worker",
            lambda now: now.get("status.replicaStatuses.Worker.active", 0) <= 1,
        )
        job.wait_running()

    job.assert_no_pods(
        "[pod.kept-on-shrink] shrinking keeps worker 0",
        "worker",
        lambda p: p.uid == kept.uid and p.deleting,
        until=shrinks,
    )


run_policy = requirement(
    "mpijob.run-policy",
    "A failed launcher is tried again backoffLimit times, a job fails at activeDeadlineSeconds, and its launcher is "
    "removed for good ttlSecondsAfterFinished after its end.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L112-L125",
    ],
    features=MPI,
)
# How long Kubernetes' Job controller waits before it first replaces a failed Pod.
FIRST_BACK_OFF_SECONDS = 10


@run_policy
def test_launcher_is_tried_again_up_to_the_limit(scenario: Scenario) -> None:
    job = scenario.submit(fields={"spec.runPolicy.backoffLimit": 1})
    job.wait_running()
    (first,) = job.pods("launcher")

    def launcher_is_replaced() -> None:
        job.set_pods("failed", [first])
        scenario.history.eventually(
            "the failed launcher is tried again",
            lambda: any(pod.ready and pod.uid != first.uid for pod in job.pods("launcher")),
            job.describe_all,
            FIRST_BACK_OFF_SECONDS,
        )

    job.never("a job within its backoffLimit does not fail", lambda now: now.has("Failed"), until=launcher_is_replaced)
    job.finish(succeed=False)


@run_policy.case("deadline")
def test_job_fails_at_its_deadline(scenario: Scenario) -> None:
    job = scenario.submit(fields={"spec.runPolicy.activeDeadlineSeconds": 2})
    job.wait_until("the job fails at its deadline", lambda now: now.has("Failed"), extra_seconds=2)


@run_policy.case("ttl")
def test_launcher_is_removed_after_the_ttl(scenario: Scenario) -> None:
    """Whether with the MPIJob or alone. A shorter time could remove it before the operator has seen it end."""
    job = scenario.submit(fields={"spec.runPolicy.ttlSecondsAfterFinished": 5})
    job.wait_running()
    (launcher,) = job.pods("launcher")
    job.finish()

    def removal_is_noticed() -> None:
        scenario.history.eventually(
            "the finished job's launcher is removed",
            lambda: all(pod.uid != launcher.uid for pod in job.pods()),
            job.describe_all,
            extra_seconds=5,
        )
        scenario.submit().wait_running()  # it goes through the same queue, later

    job.assert_no_pods(
        "[pod.not-again] a finished job gets no second launcher",
        "launcher",
        lambda pod: pod.uid != launcher.uid,
        until=removal_is_noticed,
    )


@requirement(
    "mpijob.wait-workers",
    "WaitForWorkersReady holds the launcher back until all workers are Ready, and the job then starts.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L194-L197",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L162-L165",
    ],
    features=MPI,
    cases={"default-gang": {}, "gang-of-workers": {"minAvailable": 2}},
)
def test_launcher_waits_for_workers(scenario: Scenario, case: dict[str, int]) -> None:
    policy = {"spec.launcherCreationPolicy": "WaitForWorkersReady"}
    job = scenario.submit(pods={"worker": "pending"}, fields=policy, options=case)

    def one_worker_is_ready() -> None:
        first, second = job.wait_pods(
            "[pods.workers-bound] both workers are placed", lambda pod: pod.node, {"worker": 2}
        )
        job.set_pods("ready", [first])
        job.wait_counted("the operator sees the first worker run", WORKERS_ACTIVE, 1)
        job.set_pods("unready", [second])
        job.wait_counted("the operator sees the second worker run", WORKERS_ACTIVE, 2)

    job.assert_no_pods(
        "[pod.launcher-waits] no launcher Pod exists until the workers are ready", "launcher", until=one_worker_is_ready
    )
    job.set_pods("ready")
    job.wait_running()


@requirement(
    "mpijob.running",
    "Running first becomes True only when the launcher and every worker run.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L317-L320",
        "https://github.com/kubeflow/mpi-operator/pull/146",
    ],
    features=MPI,
    cases={"launcher-last": "launcher", "worker-last": "worker"},
)
def test_running_needs_every_pod(scenario: Scenario, case: str) -> None:
    job = scenario.submit(pods="pending", fields=AT_STARTUP)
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


outcome = requirement(
    "mpijob.outcome",
    "The launcher's result sets Succeeded or Failed, completionTime and Running=False.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/proposals/scalable-robust-operator.md?plain=1#L85-L88",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L244-L248",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L317-L320",
    ],
    features=MPI,
)


def assert_ended(job: Object, succeeded: bool) -> None:
    assert not job.has("Failed" if succeeded else "Succeeded"), (
        "[status.one-outcome] the job must not have both outcomes"
    )
    assert job.get("status.completionTime"), "[status.completion-time] the finished job must have a completionTime"
    running = [each for each in job.get("status.conditions") if each["type"] == "Running"]
    assert [each["status"] for each in running] == ["False"], (
        "[status.not-running] the finished job must have Running=False, once"
    )
    assert running[0].get("lastTransitionTime"), "[status.not-running] Running=False must say since when"
    assert running[0].get("lastUpdateTime"), "[status.not-running] Running=False must say when it was written"


@outcome.case("", cases={"succeeded": True, "failed": False})
def test_launcher_decides_the_outcome(scenario: Scenario, case: bool) -> None:
    job = scenario.submit()
    job.wait_running()
    job.wait("Running")
    assert_ended(job.finish(succeed=case), case)


@outcome.case("", level=SHOULD, cases={"half-started": "succeeded", "half-started-failed": "failed"})
def test_launcher_ends_a_job_that_never_ran_whole(scenario: Scenario, case: PodState) -> None:
    job = scenario.submit(pods={"worker": "pending"}, fields=AT_STARTUP, options={"cleanPodPolicy": "All"})
    job.wait_placed()
    job.set_pods(case, job.pods("launcher"))
    assert_ended(job.wait_reports(case), case == "succeeded")


clean_pods = requirement(
    "mpijob.clean-pods",
    "cleanPodPolicy All or Running deletes a finished job's workers, and none then counts as active; None keeps them.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L108-L110",
        "https://github.com/kubeflow/mpi-operator/pull/313",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/tensorflow.md?plain=1#L386-L390",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L259-L261",
    ],
    features=MPI,
)


@clean_pods.case("", cases={"all": "All", "running": "Running"})
def test_policy_deletes_workers(scenario: Scenario, case: str) -> None:
    job = scenario.submit(options={"cleanPodPolicy": case})
    job.wait_running()
    job.finish()
    job.wait_no_pods("the finished job's workers are deleted")
    job.wait_until("[status.replicas] no deleted worker counts as active", lambda now: not now.get(WORKERS_ACTIVE))


@clean_pods.case("failed", cases={"all": "All", "running": "Running"})
def test_policy_deletes_the_workers_of_a_failed_job(scenario: Scenario, case: str) -> None:
    job = scenario.submit(options={"cleanPodPolicy": case})
    job.wait_running()
    job.finish(succeed=False)
    job.wait_no_pods("[pod.none-after-failure] the failed job's workers are deleted")
    job.wait_until("[status.replicas] no deleted worker counts as active", lambda now: not now.get(WORKERS_ACTIVE))


@clean_pods.case("deadline")
def test_policy_deletes_the_workers_of_a_job_that_is_out_of_time(scenario: Scenario) -> None:
    job = scenario.submit(options={"cleanPodPolicy": "Running"}, fields={"spec.runPolicy.activeDeadlineSeconds": 2})
    job.wait_until("the job fails at its deadline", lambda now: now.has("Failed"), extra_seconds=2)
    scenario.catch_up()
    assert job.first_pods(), "[pod.created] the job must have had Pods"
    job.wait_no_pods("[pod.none-after-failure] the failed job's workers are deleted")


@clean_pods.case("ended", level=SHOULD, cases={"all": "All", "running": "Running"})
def test_only_all_deletes_workers_that_have_ended(scenario: Scenario, case: str) -> None:
    job = scenario.submit(size=3, options={"cleanPodPolicy": case}, pods={"worker": "pending"}, fields=AT_STARTUP)
    job.wait_placed()
    ended, running, _ = job.pods("worker")
    job.set_pods("ready", [running])
    job.set_pods("succeeded", [ended])
    job.wait_counted("the operator sees a worker succeed", "status.replicaStatuses.Worker.succeeded", 1)
    job.set_pods("succeeded", job.pods("launcher"))
    job.wait_no_pods("the finished job's running and pending workers are deleted")
    kept = [ended.uid] if case == "Running" else []
    scenario.history.eventually(
        f"[pod.ended-worker] {'only Running keeps' if kept else 'All deletes'} a worker that has ended",
        lambda: [pod.uid for pod in job.pods("worker")] == kept,
        job.describe_all,
    )


@clean_pods.case("", cases={"none": True, "failed-none": False})
def test_no_policy_keeps_workers(scenario: Scenario, case: bool) -> None:
    job = scenario.submit(options={"cleanPodPolicy": "None"})
    # A finished job that is left alone shows no sign of that, so one that is cleaned up goes through the same queue.
    control = scenario.submit(options={"cleanPodPolicy": "All"})

    def both_finish() -> None:
        for each in (job, control):
            each.wait_running()
            each.finish(succeed=case)
        control.wait_no_pods("the workers of the job with cleanPodPolicy All are deleted")

    job.assert_no_pods(
        "no worker is deleted under cleanPodPolicy None", "worker", lambda pod: pod.deleting, until=both_finish
    )


@requirement(
    "mpijob.evicted-worker",
    "An evicted worker fails the job.",
    sources=["https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L1145-L1164"],
    level=SHOULD,
    features=MPI,
    needs=[Capability.SIMULATED_NODES],
)
def test_evicted_worker_fails_the_job(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    job.evict_pod(job.pods("worker")[0])
    job.wait("Failed")


@requirement(
    "mpijob.evicted-clean-up",
    "cleanPodPolicy also applies to a job that has failed because a worker was evicted.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L43-L44",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L108-L110",
        "https://github.com/kubeflow/mpi-operator/issues/647",
    ],
    level=SHOULD,
    features=MPI,
    needs=[Capability.SIMULATED_NODES],
)
def test_evicted_job_is_cleaned_up(scenario: Scenario) -> None:
    job = scenario.submit(options={"cleanPodPolicy": "All"})
    job.wait_running()
    job.evict_pod(job.pods("worker")[0])
    job.wait("Failed")
    job.wait_no_pods("[pod.none-after-failure] no Pod of the failed job runs")


@requirement(
    "mpijob.invalid",
    "An invalid spec is refused, or else yields only a warning Event.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L608-L613",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L544-L555",
    ],
    level=SHOULD,
    features=MPI,
    exclusive=True,  # the operator writes events one at a time, and other tests' jobs can keep it far behind
)
def test_invalid_job_yields_only_an_event(scenario: Scenario) -> None:
    scenario.watch(EVENT)
    if not accepts(lambda: scenario.submit(fields={"spec.mpiReplicaSpecs.Launcher.replicas": 2}, inert=True)):
        scenario.submit().wait_created()  # it was the second launcher that was refused, and not every job
        return
    (job,) = scenario.jobs

    def is_the_event(event: Object) -> bool:
        return bool(event.get("type") == "Warning" and event.get("involvedObject.uid") == job.stored.uid)

    job.assert_no_pods(
        "an invalid job has no Pod", until=lambda: scenario.history.ever("a warning Event", EVENT, is_the_event)
    )
    job.child_jobs.never("an invalid job has no launcher Job", lambda child: True, until=lambda: None)
