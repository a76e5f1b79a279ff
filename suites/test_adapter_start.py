"""Kueue's contract with a job kind, from submission to the first Pods."""

from typing import Any

from conformance import (
    NEVER_SCHEDULED,
    SHOULD,
    STRICT_KUEUE,
    WORKLOAD,
    Job,
    Kind,
    Object,
    Queue,
    Quota,
    Scenario,
    amount,
    requirement,
)

KUEUE = "kueue.x-k8s.io"


def pod_sets(job: Job) -> list[tuple[str, int]]:
    workload = job.workload.wait_until("the job has a Workload")
    return [(name, pod_set["count"]) for name, pod_set in job.by_pod_set(workload.get("spec.podSets")).items()]


def own_tolerations(template: dict[str, Any]) -> list[dict[str, Any]]:
    """Without those that the API server gives each Pod."""
    found = template["spec"].get("tolerations", [])
    return [each for each in found if not each.get("key", "").startswith("node.kubernetes.io/")]


def requests_in(template: dict[str, Any]) -> dict[str, object]:
    requests = template["spec"]["containers"][0].get("resources", {}).get("requests", {})
    return {name: amount(quantity) for name, quantity in requests.items()}


@requirement(
    "adapter.default-suspend",
    "A job labelled with a queue is stored suspended, or its Pods are stored behind Kueue's gate.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L82-L84",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L48-L49",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/plain_pods.md?plain=1#L84-L85",
    ],
    method="Suspend",
)
def test_queued_job_is_stored_suspended(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, suspend=False)
    assert job.was_held_from_the_start(), "[webhook.stored-suspended] the job must be suspended as it is stored"
    job.assert_held()
    queue.release()
    job.wait_running()


one_workload = requirement(
    "adapter.one-workload",
    "A job has one Workload, and its children and Pods get none of their own. A job with a suspend field controls it, "
    "and it is labelled with that job's UID.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L18-L21",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L98-L104",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/enforce_job_management/setup_job_admission_policy.md?plain=1#L97-L100",
    ],
    method="Object, GVK",
)


def assert_only_workload(scenario: Scenario, job: Job) -> Object:
    step = "no second Workload exists"
    workload = job.workload.wait_until("the job has a Workload")
    scenario.history.never(step, WORKLOAD, lambda other: other.uid != workload.uid, until=job.wait_running)
    known = {workload.uid, scenario.outwait_retries().uid}  # by now Kueue has seen every child
    scenario.history.never(step, WORKLOAD, lambda other: other.uid not in known, until=scenario.catch_up)
    return workload


@one_workload.case("default-queue", features=["controller"])
@one_workload.case("manage-all", features=["controller"], variant=STRICT_KUEUE)
def test_children_get_no_workload(scenario: Scenario) -> None:
    """A queue named default, and manageJobsWithoutQueueName, each take in what names no queue."""
    queue = scenario.queue(name="" if scenario.kueue_config.get("manageJobsWithoutQueueName") else "default")
    queue.wait_active()
    assert_only_workload(scenario, scenario.submit(queue=queue))


@one_workload
def test_job_has_one_workload(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    workload = assert_only_workload(scenario, job)
    if scenario.adapter.claims("scheduling-gate"):
        return
    owner = next(each for each in workload.get("metadata.ownerReferences") if each.get("controller"))
    kind = scenario.adapter.kind
    assert (owner["apiVersion"], owner["kind"]) == (kind.api_version, kind.kind), (
        "[workload.owner] the owner must be of the job's kind"
    )
    assert workload.labels.get(f"{KUEUE}/job-uid") == job.stored.uid, (
        "[workload.job-uid] the Workload must be labelled with the job's UID"
    )


podsets = requirement(
    "adapter.podsets",
    "The Workload has the job's pod sets, with their counts, requests and tolerations.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L61-L62",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L66-L82",
    ],
    method="PodSets",
)


@podsets
def test_workload_has_the_pod_sets(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, size=3 if scenario.adapter.claims("resizable") else 2)
    job.wait_reconciled()
    assert sorted(pod_sets(job)) == sorted(job.counts.items()), (
        "[workload.pod-sets] the Workload must have the job's pod sets"
    )
    for name, pod_set in job.by_pod_set(job.workload.now.get("spec.podSets")).items():
        written = scenario.adapter.template(job.draft, name)
        assert requests_in(pod_set["template"]) == requests_in(written), (
            f"[workload.requests] the pod set {name} must have its template's requests"
        )
        assert own_tolerations(pod_set["template"]) == own_tolerations(written), (
            f"[workload.tolerations] the pod set {name} must have its template's tolerations"
        )
    queue.release()
    job.wait_running()


@podsets.case("order", level=SHOULD, features=["controller"])
def test_pod_sets_are_in_the_adapters_order(scenario: Scenario) -> None:
    """No source promises an order, but Kueue compares two Workloads' pod sets by position."""
    job = scenario.submit(queue=scenario.queue(held=True))
    assert [name for name, _ in pod_sets(job)] == list(job.counts), (
        "[workload.pod-sets] the Workload's pod sets must be in the job's order"
    )


@podsets.case("shapes", features=["shapes"])
def test_workload_of_each_shape_has_its_pod_sets(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    for name, shape in scenario.adapter.file.shapes.items():
        shaped = scenario.submit(queue=queue, fields=shape.set)
        assert sorted(pod_sets(shaped)) == sorted(shape.counts.items()), (
            f"[workload.shape] the Workload of the shape {name} must have its pod sets"
        )


no_bypass = requirement(
    "adapter.no-bypass",
    "A job that is unsuspended without admission is suspended again. Pods whose gate is lifted should be deleted.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L291-L297",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
    ],
    method="IsSuspended",
)


@no_bypass.case("", features=["suspend-field"])
@no_bypass.case("gate-lifted", level=SHOULD, features=["scheduling-gate"])
@no_bypass.case("", features=["suspend-field"], cases={"check-pending": True})
def test_unsuspending_does_not_bypass_the_queue(scenario: Scenario, case: bool | None) -> None:
    """With a `case`, the job has quota and lacks only an admission check's answer."""
    queue = scenario.queue(checks=[scenario.admission_check().name]) if case else scenario.queue(held=True)
    # Its Pods stay unscheduled, so what it creates in the moment before Kueue acts is quick to remove.
    job = scenario.submit(queue=queue, template=NEVER_SCHEDULED)
    if case:
        job.workload.wait("QuotaReserved")
    else:
        job.wait_unadmitted("stopped-queue")
    job.assert_held()
    job.resume()
    if scenario.adapter.claims("suspend-field"):
        job.wait_until("[template.suspended-again] Kueue suspends the job again", scenario.adapter.is_suspended)
    job.wait_stopped()
    was_admitted = any(version.has("Admitted") for version in job.workload.versions())
    assert not was_admitted, "[workload.held] the Workload must not be admitted"


inject = requirement(
    "adapter.inject",
    "Each Pod gets the node labels and tolerations of its own pod set's flavor, and keeps the user's.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L38-L48",
        "https://github.com/kubernetes-sigs/kueue/pull/11147",
        "https://github.com/kubernetes-sigs/kueue/pull/12647",
    ],
    method="RunWithPodSetsInfo",
)


@inject.case("node-labels")
def test_flavor_labels_reach_every_pod(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, template={"spec": {"nodeSelector": {"kubernetes.io/os": "linux"}}})
    job.assert_held()  # by now any launcher Job exists, made from the template as it was before admission
    queue.release()
    job.wait_created()
    job.assert_on_flavor(queue.flavor)
    for pod in job.wait_running():
        assert pod.node_selector.get("kubernetes.io/os") == "linux", (
            f"[injected.own-selector] {pod} must keep the user's nodeSelector"
        )


@inject.case("own-flavor")
@inject.case("own-flavor", features=["two-pod-sets"], cases={"tolerations": True})
def test_each_pod_set_gets_its_own_flavor(scenario: Scenario, case: bool | None) -> None:
    # The first flavor has a taint that only the last pod set tolerates.
    *others, last = scenario.adapter.pod_sets
    taint = {"key": "example.com/reserved", "effect": "NoSchedule"}
    first, second = ([{"key": f"example.com/{name}", "operator": "Exists"}] if case else [] for name in ("1st", "2nd"))
    reserved, common = scenario.flavor(nodeTaints=[taint], tolerations=first), scenario.flavor(tolerations=second)
    queue = scenario.queue(Quota(reserved), Quota(common), held=True)
    job = scenario.submit(queue=queue, templates={last: {"spec": {"tolerations": [{**taint, "operator": "Exists"}]}}})
    job.assert_held()
    queue.release()
    job.wait_created()
    job.assert_on_flavor(reserved, last)
    for pod_set in others:
        job.assert_on_flavor(common, pod_set)
    for pod in job.wait_running():
        given = [each for each in (*first, *second) if each in pod.tolerations]
        assert given == (first if job.pod_set_of(pod) == last else second), (
            f"[injected.flavor-tolerations] {job.title_of(pod)} must have the tolerations of its own flavor alone"
        )


@inject.case("tolerations")
def test_flavor_tolerations_join_the_users(scenario: Scenario) -> None:
    mine = {"key": "example.com/mine", "operator": "Exists"}
    shared = {"key": "example.com/shared", "value": "yes", "effect": "NoSchedule"}  # an absent operator means Equal
    flavor = scenario.flavor(
        tolerations=[{"key": "example.com/theirs", "operator": "Exists"}, shared | {"operator": "Equal"}]
    )
    queue = scenario.queue(Quota(flavor), held=True)
    job = scenario.submit(queue=queue, template={"spec": {"tolerations": [mine, shared]}})
    job.assert_held()
    queue.release()
    for pod in job.wait_created():
        keys = [
            toleration["key"] for toleration in pod.tolerations if toleration.get("key", "").startswith("example.com/")
        ]
        assert {"example.com/mine", "example.com/shared"} <= set(keys), (
            f"[injected.own-tolerations] {pod} must keep the user's tolerations"
        )
        assert "example.com/theirs" in keys, (
            f"[injected.flavor-tolerations] {job.title_of(pod)} must have the flavor's tolerations"
        )
        assert len(keys) == len(set(keys)), f"[injected.tolerations-once] {pod} must have each toleration once"


@inject.case("at-once")
def test_tolerations_reach_a_job_that_never_waited(scenario: Scenario) -> None:
    mine, theirs = ({"key": f"example.com/{whose}", "operator": "Exists"} for whose in ("mine", "theirs"))
    queue = scenario.queue(Quota(scenario.flavor(tolerations=[theirs])))
    queue.wait_active()
    job = scenario.submit(queue=queue, template={"spec": {"tolerations": [mine]}})
    pods = job.wait_running()
    scenario.catch_up()
    # A controller in between may have kept what the job's integration lost, if it was quick enough.
    children = [each for kind in child_kinds(scenario) for each in scenario.history.current(kind)]
    for each in (*pods, *children):
        assert "example.com/mine" in str(each.get("spec")), (
            f"[injected.own-tolerations] {each} must keep the user's tolerations"
        )
    for pod in pods:
        assert theirs in pod.tolerations, (
            f"[injected.flavor-tolerations] {job.title_of(pod)} must have the flavor's tolerations"
        )


def child_kinds(scenario: Scenario) -> list[Kind]:
    return [Kind(child.api_version, child.kind) for child in scenario.adapter.file.children]


@requirement(
    "adapter.inject-labels",
    "Pods are labelled with their pod set and queues, and annotated with their Workload.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L243-L251",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L14-L29",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L448-L456",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L106-L119",
    ],
    method="RunWithPodSetsInfo",
)
def test_pods_name_their_workload_and_queues(scenario: Scenario) -> None:
    scenario.require_feature_gate("AssignQueueLabelsForPods")
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue)
    job.assert_held()
    queue.release()
    workload = job.wait_admitted()
    for pod in job.wait_created():
        wanted = {
            "podset": job.name_in_workload(job.pod_set_of(pod) or ""),
            "local-queue-name": queue.name,
            "cluster-queue-name": queue.cluster_queue.name,
        }
        assert {key: pod.labels.get(f"{KUEUE}/{key}") for key in wanted} == wanted, (
            f"[injected.labels] {job.title_of(pod)} must have Kueue's labels"
        )
        assert pod.annotations.get(f"{KUEUE}/workload") == workload.name, (
            f"[injected.workload-name] {job.title_of(pod)} must name its Workload"
        )


check_updates = requirement(
    "adapter.check-updates",
    "An admission check's podSetUpdates reach the Pods; one that conflicts with the template starts none.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L841-L844",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/1145-additional-labels/README.md?plain=1#L120-L124",
    ],
    method="RunWithPodSetsInfo",
)


@check_updates.case("applied")
def test_check_updates_reach_every_pod(scenario: Scenario) -> None:
    check = scenario.admission_check()
    job = scenario.submit(queue=scenario.queue(checks=[check.name]))
    job.assert_held()
    marks, selector, toleration = (
        {"checked": "yes"},
        {"kubernetes.io/os": "linux"},
        {"key": "checked", "operator": "Exists"},
    )
    check.answer(
        job, "Ready", {"labels": marks, "annotations": marks, "nodeSelector": selector, "tolerations": [toleration]}
    )
    for pod in job.wait_created():
        found = (pod.labels.get("checked"), pod.annotations.get("checked"), pod.node_selector.get("kubernetes.io/os"))
        assert found == ("yes", "yes", "linux"), (
            f"[injected.check-updates] {job.title_of(pod)} must have the check's label, annotation and selector"
        )
        assert toleration in pod.tolerations, (
            f"[injected.check-toleration] {job.title_of(pod)} must have the check's toleration"
        )


@check_updates.case("conflict")
@check_updates.case("conflict", cases={"annotation": "annotations", "selector": "nodeSelector"})
def test_conflicting_update_fails_the_start(scenario: Scenario, case: str | None) -> None:
    check, field = scenario.admission_check(), case or "labels"
    template = {"spec" if field == "nodeSelector" else "metadata": {field: {"side": "user"}}}
    job = scenario.submit(queue=scenario.queue(checks=[check.name]), template=template)
    job.assert_held()
    check.answer(job, "Ready", {field: {"side": "check"}})
    job.assert_no_pods(
        "[injected.no-conflict] no Pod starts with an update that conflicts with the user's template",
        until=lambda: job.workload.wait_until(
            "Kueue gives up the admission", lambda now: now.has("Finished") or now.has("Evicted")
        ),
    )


unmanaged = requirement(
    "adapter.unmanaged",
    "A job with no queue label is untouched, unless a LocalQueue named default or manageJobsWithoutQueueName applies.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/config/v1beta2/configuration_types.go#L46-L53",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/enforce_job_management/setup_default_local_queue.md?plain=1#L16-L23",
    ],
    method="Suspend",
)


@unmanaged.case("left-alone")
def test_unlabelled_job_is_left_alone(scenario: Scenario) -> None:
    job = scenario.submit()
    assert not job.was_held_from_the_start(), (
        "[webhook.left-alone] a job with no queue label must not be stored suspended"
    )

    def kueue_has_passed_it() -> None:
        job.wait_running()
        scenario.submit(queue=scenario.queue(held=True)).workload.wait_until("a later, labelled job has a Workload")

    job.workload.never("a job with no queue label has no Workload", lambda workload: True, until=kueue_has_passed_it)


@unmanaged.case("default-queue")
def test_default_queue_takes_unlabelled_jobs(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueDefaulting")
    queue = scenario.queue(name="default", held=True)
    queue.wait_held()
    job = scenario.submit()
    assert job.stored.labels.get(f"{KUEUE}/queue-name") == "default", (
        "[webhook.default-queue] the job must be labelled with the default queue"
    )
    job.assert_held()
    queue.release()
    job.wait_running()


@unmanaged.case("manage-all", variant=STRICT_KUEUE)
def test_manage_all_holds_unlabelled_jobs(scenario: Scenario) -> None:
    job = scenario.submit()
    assert job.was_held_from_the_start(), (
        "[webhook.stored-suspended] under manageJobsWithoutQueueName the job must be stored suspended"
    )
    job.workload.wait_until("the job has a Workload")
    job.assert_held()
    if not scenario.adapter.claims("fixed-queue"):
        job.label(f"{KUEUE}/queue-name", scenario.queue().name)
        job.wait_running()


prebuilt = requirement(
    "adapter.prebuilt",
    "A job that names a prebuilt Workload adopts it; one that does not match it finishes it as OutOfSync.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L349-L357",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1169-L1170",
    ],
    level=SHOULD,
    method="PodSets",
    features=["prebuilt"],
)


def submit_with_prebuilt(scenario: Scenario, queue: Queue, size: int) -> tuple[Job, Object]:
    """The prebuilt Workload has the pod sets of a job of size 2."""
    model = scenario.submit(queue=scenario.queue(Quota(queue.flavor), held=True), size=2)
    spec = {"queueName": queue.name, "podSets": model.workload.wait_until("a job has a Workload").get("spec.podSets")}
    workload = scenario.create(WORKLOAD.new(scenario.name("prebuilt"), spec=spec))
    scenario.track(WORKLOAD, workload.name).wait("Admitted")
    return scenario.submit(queue=queue, size=size, labels={f"{KUEUE}/prebuilt-workload-name": workload.name}), workload


@prebuilt.case("adopted")
def test_prebuilt_workload_is_adopted(scenario: Scenario) -> None:
    job, workload = submit_with_prebuilt(scenario, scenario.queue(), size=2)
    job.workload.never("the job gets no Workload of its own", lambda w: w.uid != workload.uid, until=job.wait_running)


@prebuilt.case("mismatch")
def test_mismatched_prebuilt_workload_is_out_of_sync(scenario: Scenario) -> None:
    job, _ = submit_with_prebuilt(scenario, scenario.queue(), size=3)
    job.workload.wait("Finished", reason="OutOfSync")
    job.assert_held()
