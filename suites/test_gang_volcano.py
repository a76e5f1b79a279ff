"""Volcano's queues and priorities."""

from functools import partial

from conformance import POD, SHOULD, VOLCANO_QUEUE, Capability, Job, Kind, Object, Scenario, requirement

VOLCANO = ["gang", "queues"]


def wait_spec(job: Job, field: str) -> object:
    return job.pod_group.wait_until("the job has a PodGroup").get(f"spec.{field}")


def new_queue(scenario: Scenario, **spec: object) -> Object:
    """Volcano's admission server refuses a PodGroup in a queue that is not open."""
    scenario.watch(VOLCANO_QUEUE)
    queue = scenario.create(VOLCANO_QUEUE.new(scenario.name("queue"), spec={"weight": 1, "parent": "root", **spec}))
    if scenario.gang_setup.places_pods:
        wait_state(scenario, queue, "Open")
    return queue


def wait_state(scenario: Scenario, queue: Object, *states: str) -> None:
    scenario.track(VOLCANO_QUEUE, queue.name).wait_until(
        f"the queue is {' or '.join(states)}", lambda now: now.get("status.state") in states
    )


def operate(scenario: Scenario, queue: Object, action: str) -> None:
    """The way `vcctl queue operate` does it: through a Command that Volcano's controller carries out."""
    target = {"apiVersion": queue.kind.api_version, "kind": "Queue", "name": queue.name, "uid": queue.uid}
    scenario.create(
        Kind("bus.volcano.sh/v1alpha1", "Command").new(scenario.name("command"), action=action, target=target)
    )


def full_queue(scenario: Scenario) -> Object:
    """It is open, and has room for less than one Pod."""
    scenario.require_scheduler()
    return new_queue(scenario, capability={"cpu": "1m"})


def make_room(scenario: Scenario, queue: Object) -> None:
    scenario.edit(queue, {"spec.capability": None}, harmless=True)


def let_a_later_gang_run(scenario: Scenario, job: Job) -> None:
    """Volcano says nothing about a gang that its queue keeps out, but each of its cycles looks at every gang."""
    job.pod_group.wait_until("the job has a PodGroup")
    if not scenario.adapter.claims("waits-for-inqueue"):
        job.wait_created()
    scenario.submit().wait_running()


volcano_queue = requirement(
    "gang.volcano-queue",
    "The PodGroup's queue is the job's, else that of an MPIJob's queue-name annotation, else default; a closed queue "
    "holds the gang back.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L66-L72",
        "https://github.com/volcano-sh/apis/blob/062ae57e5e0c22fd1d091af08833e7c4d3a40390/pkg/apis/scheduling/v1beta1/types.go#L185-L188",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/podgroup.go#L99-L108",
    ],
    features=VOLCANO,
)
ANNOTATION = "scheduling.volcano.sh/queue-name"


@volcano_queue.case("default")
def test_queue_defaults(scenario: Scenario) -> None:
    assert wait_spec(scenario.submit(), "queue") == "default", (
        "[podgroup.queue] the PodGroup must be in the default queue"
    )


@volcano_queue.case("policy", features=["gangQueue"])
def test_queue_is_the_policys(scenario: Scenario) -> None:
    queue = new_queue(scenario)
    job = scenario.submit(options={"gangQueue": queue.name}, annotations={ANNOTATION: "default"})
    assert wait_spec(job, "queue") == queue.name, "[podgroup.queue] the PodGroup must be in the job's queue"


@volcano_queue.case("annotation", level=SHOULD, features=["mpi"])
def test_queue_is_the_annotations(scenario: Scenario) -> None:
    queue = new_queue(scenario)
    job = scenario.submit(annotations={ANNOTATION: queue.name})
    assert wait_spec(job, "queue") == queue.name, "[podgroup.queue] the PodGroup must be in the annotation's queue"


@volcano_queue.case("closed", level=SHOULD, features=["gangQueue"])
def test_closed_queue_holds_the_gang(scenario: Scenario) -> None:
    """Volcano takes no new gang into a closed queue, and no edit of one that is closing. So another job makes room."""
    scenario.require_scheduler()
    # Of memory, and more than any container requests that an operator adds.
    queue = new_queue(scenario, capability={"memory": f"{scenario.job_size()}Gi"})
    submit = partial(scenario.submit, options={"gangQueue": queue.name}, requests={"memory": "1Gi"})
    first = submit()
    first.wait_running()
    job = submit()
    job.pod_group.wait_until("the job has a PodGroup")
    operate(scenario, queue, "CloseQueue")
    wait_state(scenario, queue, "Closing", "Closed")
    first.delete()
    first.wait_no_pods("[pod.none-after-delete] the Pods of the deleted job go")
    job.assert_no_pods(
        "[binding.none-in-closed-queue] no Pod is bound while its queue is closed",
        predicate=lambda pod: pod.get("spec.nodeName"),
        until=lambda: let_a_later_gang_run(scenario, job),
    )
    operate(scenario, queue, "OpenQueue")
    job.wait_running()


volcano_priority = requirement(
    "gang.volcano-priority",
    "The PodGroup's priority class is the job's, else an MPIJob's launcher's or workers'; the higher goes first.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L80-L86",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L115",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L186",
    ],
    features=VOLCANO,
)


@volcano_priority.case("policy", features=["priorityClass"])
def test_priority_is_the_policys(scenario: Scenario) -> None:
    name, other = scenario.priority_class(2), scenario.priority_class(1)
    job = scenario.submit(options={"priorityClass": name}, template={"spec": {"priorityClassName": other}})
    assert wait_spec(job, "priorityClassName") == name, (
        "[podgroup.priority] the PodGroup must have the job's priority class"
    )


@volcano_priority.case("", features=["mpi"], cases={"launcher": ["launcher", "worker"], "worker": ["worker"]})
def test_priority_is_a_templates(scenario: Scenario, case: list[str]) -> None:
    names = {pod_set: scenario.priority_class(1) for pod_set in case}
    job = scenario.submit(templates={pod_set: {"spec": {"priorityClassName": name}} for pod_set, name in names.items()})
    assert wait_spec(job, "priorityClassName") == names[case[0]], (
        f"[podgroup.priority] the PodGroup must have the {case[0]}'s priority class"
    )


@volcano_priority.case(
    "goes-first", level=SHOULD, features=["priorityClass", "gangQueue"], needs=[Capability.SIMULATED_NODES]
)
def test_higher_priority_goes_first(scenario: Scenario) -> None:
    queue = full_queue(scenario)
    room_for_one = {scenario.scarce_resource(2 * scenario.job_size() - 1): "1"}
    low, high = (
        scenario.submit(options={"gangQueue": queue.name, "priorityClass": name}, requests=room_for_one)
        for name in [scenario.priority_class(1), scenario.priority_class(2)]
    )

    def the_later_job_runs() -> None:
        low.pod_group.wait_until("the job has a PodGroup")
        let_a_later_gang_run(scenario, high)
        make_room(scenario, queue)
        high.wait_running()

    scenario.history.never(
        "[binding.by-priority] no Pod of the less important gang is bound",
        POD,
        lambda pod: low.owns(pod) and pod.get("spec.nodeName"),
        until=the_later_job_runs,
    )


@requirement(
    "gang.volcano-inqueue",
    "A kind that says so creates no Pods while its PodGroup is Pending; any other does not wait.",
    sources=[
        "https://github.com/volcano-sh/apis/blob/062ae57e5e0c22fd1d091af08833e7c4d3a40390/pkg/apis/scheduling/v1beta1/types.go#L54-L56",
        "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/controller.v1/common/job.go#L322-L326",
    ],
    level=SHOULD,
    features=[*VOLCANO, "gangQueue"],
)
def test_pods_and_a_pending_pod_group(scenario: Scenario) -> None:
    queue = full_queue(scenario)
    job = scenario.submit(options={"gangQueue": queue.name})
    if scenario.adapter.claims("waits-for-inqueue"):
        job.assert_no_pods(
            "no Pod exists while the PodGroup is Pending", until=lambda: let_a_later_gang_run(scenario, job)
        )
    else:
        job.wait_created()
    assert job.pod_group.now.get("status.phase", "Pending") == "Pending", "a PodGroup in a full queue must be Pending"
    make_room(scenario, queue)
    job.wait_running()
