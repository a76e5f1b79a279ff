"""Kueue's contract with a job kind, as to queue names, priorities and edits."""

from collections.abc import Callable

from conformance import (
    SHOULD,
    WORKLOAD_PRIORITY_CLASS,
    Job,
    Object,
    Scenario,
    accepts,
    amount,
    cpu,
    denied,
    requirement,
)

QUEUE_NAME = "kueue.x-k8s.io/queue-name"
PRIORITY_CLASS = "kueue.x-k8s.io/priority-class"


@requirement(
    "adapter.queue-name",
    "The Workload follows the job's queue label, which cannot change while the job is unsuspended.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L82-L84",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L287-L288",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L41-L44",
    ],
    method="IsSuspended",
)
def test_queue_label_moves_only_a_suspended_job(scenario: Scenario) -> None:
    held, free = scenario.queue(held=True), scenario.queue()
    job = scenario.submit(queue=held)
    job.workload.wait_until("the Workload is in the job's queue", lambda now: now.get("spec.queueName") == held.name)
    if scenario.adapter.claims("fixed-queue"):
        denied("[webhook.queue-fixed] the label cannot change", lambda: job.label(QUEUE_NAME, free.name), "queue-name")
        return
    job.label(QUEUE_NAME, free.name)
    job.workload.wait_until("the Workload follows the label", lambda now: now.get("spec.queueName") == free.name)
    job.wait_created()
    if scenario.adapter.claims("scheduling-gate"):  # Kueue takes such a job for unsuspended once a Pod is ready
        job.wait_running()
        job.wait_reports("running")
    denied(
        "[webhook.queue-immutable] a running job's queue label cannot change",
        lambda: job.label(QUEUE_NAME, held.name),
        naming="queue-name",
    )


@requirement(
    "adapter.move-after-eviction",
    "A job that has been evicted can be moved to another queue, like any suspended job.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L287-L288",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L41-L44",
    ],
    method="IsSuspended",
    jobs=["job"],
)
def test_job_of_a_drained_queue_runs_in_another(scenario: Scenario) -> None:
    drained, other = scenario.queue(), scenario.queue()
    job = scenario.submit(queue=drained)
    job.wait_running()
    drained.drain()
    job.wait_evicted("ClusterQueueStopped")
    job.wait_stopped()
    job.label(QUEUE_NAME, other.name)
    step = "[workload.moved] the Workload follows the label"
    job.workload.wait_until(step, lambda now: now.get("spec.queueName") == other.name)
    job.wait_running()


priority = requirement(
    "adapter.priority",
    "The Workload's priority comes from the priority-class label, else the job's own priorityClass, else the first "
    "pod set that has one.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload_priority_class.md?plain=1#L82-L99",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L120-L125",
    ],
    method="PriorityClass",
)


@priority.case("", cases={"label": 4, "first-pod-set": 2, "last-pod-set": 1})
@priority.case("", level=SHOULD, features=["priorityClass"], cases={"job-option": 3})
def test_priority_comes_from_the_strongest_source(scenario: Scenario, case: int) -> None:
    """`case` is the strongest source given. All the weaker ones are given too, each with its rank as its priority."""
    adapter = scenario.adapter
    names = [adapter.resizable] if adapter.claims("plain-pods") else list(adapter.pod_sets)  # a group has no order
    templates = {
        pod_set: {"spec": {"priorityClassName": scenario.priority_class(rank)}}
        for rank, pod_set in ((1, names[-1]), (2, names[0]))
        if rank <= case
    }
    options = {"priorityClass": scenario.priority_class(3)} if case >= 3 and adapter.claims("priorityClass") else {}
    labels = {PRIORITY_CLASS: scenario.priority_class(4, WORKLOAD_PRIORITY_CLASS)} if case == 4 else {}
    job = scenario.submit(queue=scenario.queue(held=True), templates=templates, options=options, labels=labels)
    workload = job.workload.wait_until("the job has a Workload")
    assert workload.get("spec.priority") == case, (
        "[workload.priority] the Workload must have the priority of the strongest source"
    )


priority_edit = requirement(
    "adapter.priority-edit",
    "A new priority-class label updates the Workload. Removing it, or adding it later, does so too or is denied.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload_priority_class.md?plain=1#L113-L121",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/973-workload-priority/README.md?plain=1#L108-L109",
        "https://github.com/kubernetes-sigs/kueue/pull/8480",
    ],
    method="PriorityClass",
)


@priority_edit.case("change-and-remove")
def test_workload_follows_the_priority_label(scenario: Scenario) -> None:
    low, high = (scenario.priority_class(value, WORKLOAD_PRIORITY_CLASS) for value in (1, 2))
    job = scenario.submit(queue=scenario.queue(held=True), labels={PRIORITY_CLASS: low})
    job.workload.wait_until("the Workload has priority 1", lambda now: now.get("spec.priority") == 1)
    job.label(PRIORITY_CLASS, high)
    job.workload.wait_until("the Workload has priority 2", lambda now: now.get("spec.priority") == 2)
    job.label(PRIORITY_CLASS, low)
    job.workload.wait_until("the Workload has priority 1 again", lambda now: now.get("spec.priority") == 1)
    if accepts(lambda: job.label(PRIORITY_CLASS, None), naming="priority"):
        job.workload.wait_until("the Workload loses the label's priority", lambda now: now.get("spec.priority") != 1)


@priority_edit.case("add-while-running")
def test_priority_label_added_while_running_is_not_ignored(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    job.wait_running()
    job.wait_reports("running")
    add_priority_label(scenario, job)


@priority_edit.case("add-before-ready", features=["scheduling-gate"])
def test_priority_label_added_to_an_unready_job_is_not_ignored(scenario: Scenario) -> None:
    """With no suspend field to go by, a webhook may take a job that is not ready for one that has no quota."""
    job = scenario.submit(queue=scenario.queue(), pods="pending")
    job.wait_placed()
    add_priority_label(scenario, job)


@requirement(
    "adapter.priority-with-quota",
    "A job that is given a priority-class label while it has quota, and waits for an admission check, still starts.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/13780",
        "https://github.com/kubernetes-sigs/kueue/issues/14482",
    ],
    level=SHOULD,
    method="PriorityClass",
    features=["suspend-field"],
)
def test_job_that_gets_a_priority_label_while_it_has_quota_starts(scenario: Scenario) -> None:
    check = scenario.admission_check()
    job = scenario.submit(queue=scenario.queue(checks=[check.name]))
    job.workload.wait("QuotaReserved")
    name = scenario.priority_class(1, WORKLOAD_PRIORITY_CLASS)
    accepts(lambda: job.label(PRIORITY_CLASS, name), naming="priority")
    check.answer(job, "Ready")
    job.wait_until("[job.started] the job is started", lambda now: not scenario.adapter.is_suspended(now))


def add_priority_label(scenario: Scenario, job: Job) -> None:
    name = scenario.priority_class(1, WORKLOAD_PRIORITY_CLASS)
    if accepts(lambda: job.label(PRIORITY_CLASS, name), naming="priority"):
        job.workload.wait_until("the Workload has priority 1", lambda now: now.get("spec.priority") == 1)


edit = requirement(
    "adapter.edit",
    "After an edit of a count or of a container's requests, the job has one Workload, which has the edit. A running "
    "job stops until that is admitted.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/77-dynamically-sized-jobs/README.md?plain=1#L62",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L20-L21",
        "https://github.com/kubernetes-sigs/kueue/pull/1223",
    ],
    method="PodSets",
)
Edit = Callable[[Scenario, Job, int], Callable[[Object], object]]


def resize(scenario: Scenario, job: Job, size: int) -> Callable[[Object], object]:
    """Makes the edit, and returns how to tell a Workload that has it."""
    job.resize(size)
    return lambda workload: (
        {name: each["count"] for name, each in job.by_pod_set(workload.get("spec.podSets")).items()} == job.counts
    )


def edit_container(scenario: Scenario, job: Job, pods: int) -> Callable[[Object], object]:
    template = next(iter(scenario.adapter.pod_sets.values())).template
    request = "spec.containers[0].resources.requests.cpu"
    job.set({f"{template}.{request}": cpu(pods)})
    return lambda workload: amount(workload.get(f"spec.podSets[0].template.{request}")) == amount(cpu(pods))


def wait_only_workload(scenario: Scenario, job: Job, has_edit: Callable[[Object], object]) -> None:
    scenario.history.eventually(
        "the old Workload must be gone",
        lambda: [bool(has_edit(workload)) for workload in job.workload.all()] == [True],
        job.workload.describe,
    )


@edit.case("pending", features=["resize-held"], cases={"count": resize})
@edit.case("pending", level=SHOULD, features=["edit-containers"], cases={"container": edit_container})
def test_edit_updates_a_pending_workload(scenario: Scenario, case: Edit) -> None:
    job = scenario.submit(queue=scenario.queue(held=True))
    job.workload.wait_until("the job has a Workload")
    for up_then_down in (3, 1):
        has_edit = case(scenario, job, up_then_down)
        job.workload.wait_until("the Workload follows the edit", has_edit)
        wait_only_workload(scenario, job, has_edit)


@edit.case("running", features=["resize-running"], cases={"count": resize})
@edit.case("running", level=SHOULD, features=["edit-containers"], cases={"container": edit_container})
def test_edit_stops_a_running_job(scenario: Scenario, case: Edit) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    queue.hold()
    queue.wait_held()
    has_edit = case(scenario, job, 3)
    job.workload.wait_until("a Workload follows the edit", has_edit)
    job.wait_stopped()
    wait_only_workload(scenario, job, has_edit)
    assert not job.workload.now.has("QuotaReserved"), (
        "[workload.held] the edited job must get no quota while its queue is held"
    )


@edit.case("running-grown-and-shrunk", features=["resize-running"])
def test_resized_job_runs_again_at_its_new_size(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    for size in (3, 1):
        queue.hold()
        queue.wait_held()
        has_edit = resize(scenario, job, size)
        job.workload.wait_until("a Workload follows the edit", has_edit)
        job.wait_reconciled()
        wait_only_workload(scenario, job, has_edit)
        queue.release()
        job.wait_admitted()
        job.wait_running()
        queue.wait_usage(cpu(job.size))
