"""Kueue's contract with a job kind, from submission to the first Pods."""

from conformance import WORKLOAD, Job, Quota, Scenario, amount, cpu, requirement

KUEUE = "kueue.x-k8s.io"


def pod_sets(job: Job) -> list[tuple[str, int]]:
    workload = job.workload.wait_until("the job has a Workload")
    return [(pod_set["name"], pod_set["count"]) for pod_set in workload.get("spec.podSets")]


@requirement("adapter.default-suspend", "A job labelled with a queue is stored suspended.", method="Suspend")
def test_queued_job_is_stored_suspended(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, suspend=False)
    assert scenario.adapter.is_suspended(job.stored), "the job must be suspended as it is stored"
    job.assert_held()
    queue.release()
    job.wait_running()


@requirement(
    "adapter.one-workload",
    "A job controls one Workload, labelled with its UID, and its child Jobs get none.",
    method="Object, GVK",
)
def test_job_has_one_workload(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    workload = job.workload.wait_until("the job has a Workload")
    scenario.history.never(
        "no second Workload exists", WORKLOAD, lambda w: w.uid != workload.uid, until=job.wait_running
    )
    owner = workload.get("metadata.ownerReferences[0]")
    kind = scenario.adapter.kind
    assert (owner["apiVersion"], owner["kind"]) == (kind.api_version, kind.kind), "the owner must be of the job's kind"
    assert workload.labels.get(f"{KUEUE}/job-uid") == job.stored.uid, "the Workload must be labelled with the job's UID"


@requirement(
    "adapter.podsets",
    "The Workload has the job's pod sets, in order, with their counts and requests.",
    method="PodSets",
)
def test_workload_has_the_pod_sets(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, size=3)
    assert pod_sets(job) == list(job.counts.items()), "the Workload must have the job's pod sets"
    for pod_set in job.workload.now.get("spec.podSets"):
        request = pod_set["template"]["spec"]["containers"][0].get("resources", {}).get("requests", {}).get("cpu")
        assert amount(request) == amount(cpu(1)), f"the pod set {pod_set['name']} must have its template's requests"
    for name, shape in scenario.adapter.file.shapes.items():
        shaped = scenario.submit(queue=queue, fields=shape.set)
        assert pod_sets(shaped) == list(shape.counts.items()), (
            f"the Workload of the shape {name} must have its pod sets"
        )
    queue.release()
    job.wait_running()


@requirement(
    "adapter.no-bypass", "A job that is unsuspended without admission is suspended again.", method="IsSuspended"
)
def test_unsuspending_does_not_bypass_the_queue(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    # Its Pods stay unscheduled, so what it creates in the moment before Kueue acts is quick to remove.
    job = scenario.submit(queue=queue, template={"spec": {"schedulingGates": [{"name": "example.com/never"}]}})
    job.workload.wait("QuotaReserved", False)
    job.assert_held()
    job.resume()
    job.wait_until("Kueue suspends the job again", scenario.adapter.is_suspended)
    job.wait_stopped()
    assert not job.workload.now.has("Admitted"), "the Workload must not be admitted"


inject = requirement(
    "adapter.inject",
    "Each Pod gets the node labels and tolerations of its own pod set's flavor, and keeps the user's.",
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
        assert pod.node_selector.get("kubernetes.io/os") == "linux", f"{pod} must keep the user's nodeSelector"


@inject.case("own-flavor")
def test_each_pod_set_gets_its_own_flavor(scenario: Scenario) -> None:
    # The first flavor has a taint that only the last pod set tolerates.
    *others, last = scenario.adapter.pod_sets
    taint = {"key": "example.com/reserved", "effect": "NoSchedule"}
    reserved, common = scenario.flavor(nodeTaints=[taint]), scenario.flavor()
    queue = scenario.queue(Quota(reserved), Quota(common), held=True)
    job = scenario.submit(queue=queue, templates={last: {"spec": {"tolerations": [{**taint, "operator": "Exists"}]}}})
    job.assert_held()
    queue.release()
    job.wait_created()
    job.assert_on_flavor(reserved, last)
    for pod_set in others:
        job.assert_on_flavor(common, pod_set)
    job.wait_running()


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
        assert {"example.com/mine", "example.com/shared"} <= set(keys), f"{pod} must keep the user's tolerations"
        assert "example.com/theirs" in keys, f"{job.title_of(pod)} must have the flavor's tolerations"
        assert len(keys) == len(set(keys)), f"{pod} must have each toleration once"
