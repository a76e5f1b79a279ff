"""What becomes of a user's edits."""

from conformance import SHOULD, Capability, Scenario, accepts, amount, cpu, requirement


@requirement(
    "adapter.restore-keeps-edits",
    "An edit of a running job's template labels is either refused, or survives the next stop.",
    sources=["https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L51-L54"],
    level=SHOULD,
    method="RestorePodSetsInfo",
    features=["edit-containers"],
)
def test_stop_keeps_a_label_added_while_running(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    label = f"{scenario.adapter.pod_sets[scenario.adapter.resizable].template}.metadata.labels.mine"
    accepted = accepts(lambda: job.set({label: "added"}))
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    assert ("added" if accepted else None) == job.refresh().get(label), (
        "[template.keeps-edit] the stopped job must keep the label that the user added"
    )


@requirement(
    "adapter.restore-keeps-early-edits",
    "An edit of a waiting job's template labels is either refused, or survives the next stop.",
    sources=["https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L51-L54"],
    level=SHOULD,
    method="RestorePodSetsInfo",
    jobs=["job"],
)
def test_stop_keeps_a_label_added_while_waiting(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue)
    job.assert_held()
    label = f"{scenario.adapter.pod_sets[scenario.adapter.resizable].template}.metadata.labels.mine"
    accepted = accepts(lambda: job.set({label: "added"}))
    scenario.outwait_retries()
    queue.release()
    job.wait_running()
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    assert ("added" if accepted else None) == job.refresh().get(label), (
        "[template.keeps-early-edit] the stopped job must keep the label that the user added"
    )


resume_requests = requirement(
    "suspend.resume-requests",
    "Requests that are edited while a job is suspended reach every Pod, so that it runs what Kueue charges for.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/issues/770",
        "https://github.com/kubeflow/mpi-operator/issues/687",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller.go#L1683-L1692",
    ],
    level=SHOULD,
    features=["edit-containers", "suspend-field"],
)


@resume_requests
@resume_requests.case("", cases={"after-running": True})
def test_pods_have_the_edited_requests(scenario: Scenario, case: bool | None) -> None:
    request = "spec.containers[0].resources.requests.cpu"
    job = scenario.submit(suspend=not case, requests={"cpu": cpu(2)})
    if case:
        job.wait_running()
        job.suspend()
        job.wait_stopped()
    else:
        job.assert_held()
    job.set({f"{pod_set.template}.{request}": cpu(1) for pod_set in scenario.adapter.pod_sets.values()})
    job.resume()
    for pod in job.wait_created():
        assert amount(pod.get(request)) == amount(cpu(1)), (
            f"[pod.edited-request] {job.title_of(pod)} must have the edited request"
        )


@requirement(
    "lifecycle.template",
    "Each Pod has all that the user wrote in its template, also after Kueue has rewritten the job.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L353-L356",
        "https://github.com/kubernetes-sigs/kueue/pull/3132",
    ],
    level=SHOULD,
    profile="operator",
    needs=[Capability.SIMULATED_NODES],
)
def test_pods_have_their_whole_template(scenario: Scenario) -> None:
    written: dict[str, list[object]] = {
        "spec.containers[0].env": [{"name": "MINE", "value": "yes"}],
        "spec.containers[0].volumeMounts": [{"name": "mine", "mountPath": "/mine"}],
        "spec.volumes": [{"name": "mine", "emptyDir": {}}],
        "spec.imagePullSecrets": [{"name": "mine"}],
        "spec.hostAliases": [{"ip": "192.0.2.1", "hostnames": ["mine"]}],
    }
    templates = [pod_set.template for pod_set in scenario.adapter.pod_sets.values()]
    fields = {f"{template}.{path}": value for template in templates for path, value in written.items()}
    fields |= {f"{template}.spec.containers[0].command": ["my-command"] for template in templates}
    job = scenario.submit(
        queue=scenario.queue(), fields=fields, template={"metadata": {"annotations": {"mine": "yes"}}}
    )
    for pod in job.wait_running():
        lost = [path for path, (item,) in written.items() if item not in pod.get(path, [])]
        container = pod.get("spec.containers[0]")  # an operator may wrap the command in a shell of its own
        if "my-command" not in " ".join([*container.get("command", []), *container.get("args", [])]):
            lost.append("command")
        assert not lost, f"[pod.template] {job.title_of(pod)} must have the user's {', '.join(lost) or 'fields'}"


@requirement(
    "lifecycle.bare-template",
    "A job whose templates have neither labels nor annotations runs.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/examples/v2beta1/pi/pi.yaml",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/jobs.md",
    ],
    level=SHOULD,
    profile="operator",
    needs=[Capability.SIMULATED_NODES],
    features=["suspend-field"],
)
def test_job_with_bare_templates_runs(scenario: Scenario) -> None:
    scenario.waive("always.*", "the laws know a job's Pods by their labels")
    draft = scenario.draft()
    for pod_set in scenario.adapter.pod_sets:
        scenario.adapter.template(draft, pod_set)["metadata"].clear()
    job = scenario.submit(draft)
    scenario.history.eventually(
        f"[pods.running] all {job.size} Pods of the job run",
        lambda: sum(pod.ready for pod in job.pods()) == job.size,
        job.describe_all,
    )
