"""What mpi-operator looks after, and what it must keep its hands off."""

from typing import Any

from conformance import (
    BATCH_JOB,
    CONFIG_MAP,
    NEVER_SCHEDULED,
    POD,
    SECRET,
    SERVICE,
    SHOULD,
    Job,
    Kind,
    Object,
    Scenario,
    requirement,
)

MPI = ["mpi"]

repair = requirement(
    "mpijob.repair",
    "A running job's Service, ConfigMap, Secret and PodGroup are put right if they are deleted or damaged.",
    sources=[
        "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285/contributors/devel/sig-api-machinery/controllers.md?plain=1#L29-L31",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L650-L665",
    ],
    level=SHOULD,
    features=MPI,
)


def assert_put_right(scenario: Scenario, job: Job, kind: Kind, path: str, damage: object) -> None:
    job.wait_running()
    job.wait("Running")
    own = job.child(kind)
    first = own.wait_until(f"[child.owned] the job controls a {kind.kind}")
    own.skip_to(scenario.edit(first, {path: damage}, harmless=True))
    own.wait_until(f"[child.repaired] the {kind.kind} is put right", lambda now: now.get(path) == first.get(path))
    scenario.delete(first)
    own.wait_until(f"[child.repaired] the {kind.kind} is made again", lambda now: now.uid != first.uid)


@repair.case(
    "",
    cases={
        "service": (SERVICE, "spec.selector", {"another": "job"}),
        "config-map": (CONFIG_MAP, "data.hostfile", "another"),
        "secret": (SECRET, "data", {"ssh-privatekey": "bm9uZQ=="}),
    },
)
def test_children_are_put_right(scenario: Scenario, case: tuple[Kind, str, object]) -> None:
    assert_put_right(scenario, scenario.submit(), *case)


@repair.case("early-names")
def test_service_goes_on_publishing_a_working_launcher(scenario: Scenario) -> None:
    job = scenario.submit(fields={"spec.runLauncherAsWorker": True})
    assert_put_right(scenario, job, SERVICE, "spec.publishNotReadyAddresses", None)


@repair.case("pod-group", features=["gang", "gang-scheduler"])
def test_pod_group_is_put_right(scenario: Scenario) -> None:
    assert_put_right(scenario, scenario.submit(), scenario.pod_group_kind, "spec.minMember", 1)


namesakes = requirement(
    "mpijob.namesakes",
    "An object that has the name of one of a job's children, and another owner, is neither changed, deleted nor used.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L611-L627",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L815-L907",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L1384-L1413",
    ],
    level=SHOULD,
    features=MPI,
)


def contents(scenario: Scenario) -> dict[Kind, dict[str, Any]]:
    """For each kind of child, the body of an object that no controller has anything to do for."""
    container = {"name": "main", "image": scenario.nodes.image("workload")}
    pod = {**NEVER_SCHEDULED["spec"], "restartPolicy": "Never", "containers": [container]}
    return {
        SERVICE: {"spec": {"clusterIP": "None", "selector": {"another": "job"}}},
        CONFIG_MAP: {"data": {"another": "file"}},
        SECRET: {"data": {"another": "bm9uZQ=="}},
        BATCH_JOB: {"spec": {"suspend": True, "template": {"spec": pod}}},
        POD: {"spec": pod},
        **({scenario.pod_group_kind: {"spec": {"minMember": 99}}} if scenario.gang.scheduler_name else {}),
    }


@namesakes.case("", cases={"running": False, "suspended": True})
def test_namesakes_are_left_alone(scenario: Scenario, case: bool) -> None:
    """One job for each kind of child. A job that runs shows which names the operator would choose."""
    scenario.waive("always.*", "these jobs cannot start")
    bodies = contents(scenario)
    scenario.watch(*bodies)
    model = scenario.submit()
    model.wait_running()
    scenario.catch_up()
    owner = scenario.create(CONFIG_MAP.new("another-owner"))
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": owner.name, "uid": owner.uid, "controller": True}
    metadata = {"ownerReferences": [reference], "labels": {"batch-conformance.test/job": "another"}}
    blocked: dict[Job, Object] = {}
    for kind, body in bodies.items():
        draft = scenario.draft(suspend=case)
        for child in sorted(model.child(kind).all(), key=lambda child: child.name)[:1]:
            name = child.name.replace(model.name, draft.job["metadata"]["name"])
            if name != child.name:
                namesake = scenario.create(kind.new(name, metadata=metadata, **body))
                blocked[scenario.submit(draft, inert=True)] = namesake
    scenario.submit().wait_running()  # it goes through the same queue, later
    scenario.catch_up()
    for job, namesake in blocked.items():
        now = next(iter(scenario.track(namesake.kind, namesake.name).all()), None)
        assert now, f"[child.namesake-kept] {namesake} must not be deleted"
        assert (now.uid, now.deleting) == (namesake.uid, False), f"[child.namesake-kept] {namesake} must not be deleted"
        assert (now.get("spec"), list(now.get("data", {}))) == (namesake.get("spec"), list(namesake.get("data", {}))), (
            f"[child.namesake-unchanged] {namesake} must not be changed"
        )
        has_its_own = len(job.child(namesake.kind).all()) == len(model.child(namesake.kind).all())
        assert has_its_own or not job.pods(), f"[pod.namesake-unused] {job.stored} must not start with {namesake}"
        job.delete()


@requirement(
    "mpijob.terminating",
    "A job that is being deleted gets no new Pods.",
    sources=["https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L603-L606"],
    level=SHOULD,
    features=MPI,
)
def test_terminating_job_gets_no_pods(scenario: Scenario) -> None:
    job = scenario.submit(fields={"metadata.finalizers": ["example.com/stay"]})

    def loses_a_worker() -> None:
        job.delete()
        scenario.submit().wait_created()  # by now the operator's cache has the deletion
        worker = job.pods("worker")[0]
        scenario.delete(worker)
        scenario.history.eventually(
            "the deleted worker goes", lambda: all(pod.uid != worker.uid for pod in job.pods()), job.describe_all
        )
        scenario.submit().wait_running()

    try:
        firsts = {pod.uid for pod in job.wait_running()}
        job.assert_no_pods(
            "[pod.none-while-deleting] a job that is being deleted gets no new Pod",
            predicate=lambda pod: pod.uid not in firsts,
            until=loses_a_worker,
        )
    finally:
        job.set({"metadata.finalizers": None})
