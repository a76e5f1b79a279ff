"""Kueue's contract with a job kind, as to queue names, priorities and edits."""

from collections.abc import Callable

from conformance import WORKLOAD_PRIORITY_CLASS, Job, Object, Scenario, denied, requirement

QUEUE_NAME = "kueue.x-k8s.io/queue-name"
PRIORITY_CLASS = "kueue.x-k8s.io/priority-class"


@requirement(
    "adapter.queue-name",
    "The Workload follows the job's queue label, which cannot change while the job is unsuspended.",
    method="IsSuspended",
)
def test_queue_label_moves_only_a_suspended_job(scenario: Scenario) -> None:
    held, free = scenario.queue(held=True), scenario.queue()
    job = scenario.submit(queue=held)
    job.workload.wait_until("the Workload is in the job's queue", lambda now: now.get("spec.queueName") == held.name)
    job.label(QUEUE_NAME, free.name)
    job.workload.wait_until("the Workload follows the label", lambda now: now.get("spec.queueName") == free.name)
    job.wait_created()
    denied("a running job's queue label cannot change", lambda: job.label(QUEUE_NAME, held.name), naming="queue-name")


priority = requirement(
    "adapter.priority",
    "The Workload's priority comes from the priority-class label, else the job's own priorityClass, else the first "
    "pod set that has one.",
    method="PriorityClass",
)


@priority.case("", cases={"label": 4, "first-pod-set": 2, "last-pod-set": 1})
@priority.case("", features=["priorityClass"], cases={"job-option": 3})
def test_priority_comes_from_the_strongest_source(scenario: Scenario, case: int) -> None:
    """`case` is the strongest source given. All the weaker ones are given too, each with its rank as its priority."""
    names, adapter = list(scenario.adapter.pod_sets), scenario.adapter
    templates = {
        pod_set: {"spec": {"priorityClassName": scenario.priority_class(rank)}}
        for rank, pod_set in ((1, names[-1]), (2, names[0]))
        if rank <= case
    }
    options = {"priorityClass": scenario.priority_class(3)} if case >= 3 and adapter.claims("priorityClass") else {}
    labels = {PRIORITY_CLASS: scenario.priority_class(4, WORKLOAD_PRIORITY_CLASS)} if case == 4 else {}
    job = scenario.submit(queue=scenario.queue(held=True), templates=templates, options=options, labels=labels)
    workload = job.workload.wait_until("the job has a Workload")
    assert workload.get("spec.priority") == case, "the Workload must have the priority of the strongest source"


priority_edit = requirement(
    "adapter.priority-edit",
    "A new priority-class label updates the Workload; removing it, or adding it while unsuspended, is denied.",
    method="PriorityClass",
)


@priority_edit.case("change-and-remove")
def test_priority_label_can_change_but_not_go(scenario: Scenario) -> None:
    low, high = (scenario.priority_class(value, WORKLOAD_PRIORITY_CLASS) for value in (1, 2))
    job = scenario.submit(queue=scenario.queue(held=True), labels={PRIORITY_CLASS: low})
    job.workload.wait_until("the Workload has priority 1", lambda now: now.get("spec.priority") == 1)
    job.label(PRIORITY_CLASS, high)
    job.workload.wait_until("the Workload has priority 2", lambda now: now.get("spec.priority") == 2)
    denied("the priority label cannot be removed", lambda: job.label(PRIORITY_CLASS, None), naming="priority-class")


@priority_edit.case("add-while-running")
def test_priority_label_cannot_be_added_to_a_running_job(scenario: Scenario) -> None:
    name = scenario.priority_class(1, WORKLOAD_PRIORITY_CLASS)
    job = scenario.submit(queue=scenario.queue())
    job.wait_created()
    denied(
        "a running job cannot gain a priority label", lambda: job.label(PRIORITY_CLASS, name), naming="priority-class"
    )


edit = requirement(
    "adapter.edit",
    "An edit of a count or a container updates a pending Workload in place, but stops a running job and replaces it.",
    method="PodSets",
)
Edit = Callable[[Scenario, Job], Callable[[Object], object]]


def resize(scenario: Scenario, job: Job) -> Callable[[Object], object]:
    """Makes the edit, and returns how to tell a Workload that has it."""
    job.resize(3)
    return lambda workload: {each["name"]: each["count"] for each in workload.get("spec.podSets")} == job.counts


def edit_container(scenario: Scenario, job: Job) -> Callable[[Object], object]:
    template = next(iter(scenario.adapter.pod_sets.values())).template
    job.set({f"{template}.spec.containers[0].workingDir": "/tmp"})
    return lambda workload: workload.get("spec.podSets[0].template.spec.containers[0].workingDir") == "/tmp"


@edit.case("pending", features=["resize-held"], cases={"count": resize})
@edit.case("pending", features=["edit-containers"], cases={"container": edit_container})
def test_edit_updates_a_pending_workload(scenario: Scenario, case: Edit) -> None:
    job = scenario.submit(queue=scenario.queue(held=True))
    before = job.workload.wait_until("the job has a Workload")
    after = job.workload.wait_until("the Workload follows the edit", case(scenario, job))
    assert after.uid == before.uid, "a pending Workload must be updated in place"


@edit.case("running", features=["resize-running"], cases={"count": resize})
@edit.case("running", features=["edit-containers"], cases={"container": edit_container})
def test_edit_replaces_an_admitted_workload(scenario: Scenario, case: Edit) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    before = job.workload.now
    queue.hold()
    queue.wait_held()
    after = job.workload.wait_until("a Workload follows the edit", case(scenario, job))
    assert after.uid != before.uid, "an admitted Workload must be replaced"
    job.wait_stopped()
    assert [workload.uid for workload in job.workload.all()] == [after.uid], "the old Workload must be gone"
