"""A job that is queued on a manager cluster and runs on a worker cluster."""

from conformance import SHOULD, Job, Object, Scenario, Variant, requirement

KUEUE = "kueue.x-k8s.io"
MULTIKUEUE = f"{KUEUE}/multikueue"
TWO_CLUSTERS = Variant("multikueue", {"kueue": {"multiKueue": {"workerLostTimeout": "1s"}}}, worker_cluster=True)
FEATURES = ["multikueue", "managedBy"]


def managed_by(scenario: Scenario, job: Object) -> object:
    return job.get(scenario.adapter.file.options["managedBy"])


def wait_check(job: Job, state: str, extra_seconds: float = 0) -> None:
    step = f"[check.state] the MultiKueue check is {state}"
    job.workload.wait_until(step, lambda now: now.get("status.admissionChecks[0].state") == state, extra_seconds)


@requirement(
    "multikueue.default",
    "On a MultiKueue queue, managedBy defaults to MultiKueue.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/multikueue/mpijob.md?plain=1#L29-L36",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/multikueue/jobsets.md?plain=1#L20-L22",
    ],
    method="ManagedBy",
    features=FEATURES,
    variant=TWO_CLUSTERS,
)
def test_managed_by_defaults_to_multikueue(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.multikueue().queue)
    assert managed_by(scenario, job.stored) == MULTIKUEUE, (
        "[webhook.managed-by] the job must be stored as managed by MultiKueue"
    )


@requirement(
    "multikueue.inert",
    "The operator creates nothing, and writes no status, for a job that MultiKueue manages.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/693-multikueue/README.md?plain=1#L98-L108",
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L143-L152",
        "https://github.com/kubeflow/trainer/blob/v2.3.0/pkg/apis/trainer/v1alpha1/trainjob_types.go#L141-L152",
    ],
    profile="operator",
    features=["managedBy"],
)
def test_operator_leaves_a_multikueue_job_alone(scenario: Scenario) -> None:
    job = scenario.submit(options={"managedBy": MULTIKUEUE}, inert=True)
    job.assert_no_pods(
        "[pod.none-on-manager] a job that MultiKueue manages has no Pod here",
        until=lambda: scenario.submit().wait_running(),
    )
    job.child_jobs.never("it has no batch Job here", lambda child: True, until=lambda: None)
    assert job.refresh().get("status", {}) == job.stored.get("status", {}), (
        "[status.untouched] its operator must write no status"
    )


@requirement(
    "multikueue.remote",
    "One worker cluster gets a copy of the job, without managedBy and labelled with its origin.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/multikueue.md?plain=1#L62-L65",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/multikueue/mpijob.md?plain=1#L34-L35",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L139-L145",
    ],
    features=FEATURES,
    variant=TWO_CLUSTERS,
)
def test_worker_runs_a_copy(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    job = scenario.submit(queue=multikueue.queue)
    copy = multikueue.remote(job)
    assert managed_by(scenario, copy.stored) != MULTIKUEUE, "the copy must not be managed by MultiKueue"
    assert copy.stored.labels.get(f"{KUEUE}/multikueue-origin"), "the copy must be labelled with its origin"
    job.assert_no_pods("no Pod runs on the manager", until=copy.wait_running)
    name = multikueue.cluster_name
    job.workload.wait_until(f"status.clusterName is {name}", lambda now: now.get("status.clusterName") == name)


@requirement(
    "multikueue.sync",
    "The copy's status is mirrored back, and finishing or losing quota removes the copy.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/multikueue.md?plain=1#L66-L70",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/693-multikueue/README.md?plain=1#L104-L114",
    ],
    features=FEATURES,
    variant=TWO_CLUSTERS,
    cases={"finished": True, "evicted": False},
)
def test_status_comes_back_and_the_copy_goes(scenario: Scenario, case: bool) -> None:
    multikueue = scenario.multikueue()
    job = scenario.submit(queue=multikueue.queue)
    copy = multikueue.remote(job)
    copy.wait_running()
    job.wait_reports("running")
    if case:
        copy.finish()
        job.wait_reports("succeeded")
        job.workload.wait("Finished", reason="Succeeded")
    else:
        multikueue.queue.drain()
    multikueue.wait_worker_is_empty()


@requirement(
    "multikueue.foreign",
    "A job that something else manages gets the MultiKueue check Rejected.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/admissionchecks/multikueue/workload.go#L241-L248",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/693-multikueue/README.md?plain=1#L389",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run/multikueue/external-frameworks.md?plain=1#L46",
    ],
    level=SHOULD,
    method="ManagedBy",
    features=FEATURES,
    variant=TWO_CLUSTERS,
)
def test_job_of_another_manager_is_rejected(scenario: Scenario) -> None:
    # On a MultiKueue queue the operator's own name would be replaced, so the job moves there after its creation.
    job = scenario.submit(queue="elsewhere")
    job.wait_unadmitted("missing-queue")
    job.label(f"{KUEUE}/queue-name", scenario.multikueue().queue.name)
    wait_check(job, "Rejected")


@requirement(
    "multikueue.lost",
    "A worker that is unreachable for longer than workerLostTimeout puts the check in Retry.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/config/v1beta2/configuration_types.go#L345-L350",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/693-multikueue/README.md?plain=1#L351-L353",
    ],
    level=SHOULD,
    features=FEATURES,
    variant=TWO_CLUSTERS,
)
def test_lost_worker_puts_the_check_in_retry(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    job = scenario.submit(queue=multikueue.queue)
    multikueue.remote(job).wait_running()
    wait_check(job, "Ready")
    job.wait_acknowledged()
    multikueue.cut()
    wait_check(job, "Retry", extra_seconds=1)
