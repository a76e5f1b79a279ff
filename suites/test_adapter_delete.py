"""The ways in which a job, a Workload or a Pod can be deleted."""

from conformance import NEWER_GATES, SHOULD, Scenario, requirement

delete_job = requirement(
    "adapter.delete-job",
    "Deleting a job lets its Workload go, and frees its quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/1523",
        "https://github.com/kubernetes-sigs/kueue/pull/11596",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1172-L1174",
    ],
    method="Object, GVK",
)


@delete_job
@delete_job.case("", cases={"foreground": "Foreground"})
def test_deleted_job_frees_its_quota(scenario: Scenario, case: str | None) -> None:
    queue = scenario.queue(pods=scenario.job_size())
    job = scenario.submit(queue=queue)
    job.wait_created()
    job.wait_admitted()
    waiting = scenario.submit(queue=queue)
    waiting.wait_unadmitted("quota")
    job.delete("Foreground" if case else "Background")
    job.workload.wait_gone("the deleted job's Workload goes")
    job.wait_gone("the deleted job goes")
    waiting.wait_admitted()


@delete_job.case("waiting")
def test_deleted_job_leaves_its_queue(scenario: Scenario) -> None:
    queue = scenario.queue(pods=0)
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("quota")
    job.wait_acknowledged()
    queue.wait_pending(1)
    job.delete()
    job.workload.wait_gone("the deleted job's Workload goes")
    queue.wait_pending(0)


@delete_job.case("orphan", features=["suspend-field"], variant=NEWER_GATES)
def test_orphaned_workload_frees_its_quota(scenario: Scenario) -> None:
    """The job awaits a check. Pods of its own would be orphans too, and run on."""
    queue = scenario.queue(pods=scenario.job_size(), checks=[scenario.admission_check().name])
    job = scenario.submit(queue=queue)
    job.workload.wait("QuotaReserved")
    job.assert_held()
    waiting = scenario.submit(queue=queue)
    waiting.wait_unadmitted("quota")
    job.delete("Orphan")
    job.wait_gone("the deleted job goes")
    waiting.workload.wait_until(
        "[workload.orphan-frees] the next job gets the quota", lambda now: now.has("QuotaReserved")
    )


delete_workload = requirement(
    "adapter.delete-workload",
    "Deleting a live Workload suspends the job, and a new Workload appears.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L264-L276",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L18-L21",
    ],
    method="Suspend",
)


@delete_workload
def test_deleted_workload_is_replaced(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    queue.hold()
    queue.wait_held()
    old = job.workload.now
    scenario.delete(old)
    job.wait_stopped()
    job.workload.wait_until("the job has a new Workload", lambda now: now.uid != old.uid)
    queue.release()
    job.wait_running()


@delete_workload.case("waiting", features=["suspend-field"])
def test_deleted_workload_of_a_waiting_job_is_replaced(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue)
    old = job.wait_unadmitted("stopped-queue")
    scenario.delete(old)
    job.workload.wait_until("the job has a new Workload", lambda now: now.uid != old.uid)
    job.assert_held()
    queue.release()
    job.wait_running()


@delete_workload.case("waiting-without-finalizer", level=SHOULD, jobs=["statefulset"])
def test_workload_that_goes_at_once_is_replaced(scenario: Scenario) -> None:
    """Kueue itself takes the finalizer off a StatefulSet's Workload if it sees that before the first Pod."""
    job = scenario.submit(queue=scenario.queue(held=True))
    old = job.wait_unadmitted("stopped-queue")
    job.assert_held()
    for finalizers in (["example.com/own"], None):  # the same two writes, whether or not Kueue has done so
        scenario.edit(old, {"metadata.finalizers": finalizers})
    scenario.outwait_retries()
    scenario.delete(old)
    job.workload.wait_until("[workload.replaced] the job has a new Workload", lambda now: now.uid != old.uid)


@requirement(
    "lifecycle.delete",
    "The Pods of a deleted job go with it.",
    sources=[
        "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/controller/mpi_job_controller_test.go#L961-L984"
    ],
    level=SHOULD,
    profile="operator",
    features=["controller"],
)
def test_pods_go_with_their_job(scenario: Scenario) -> None:
    job = scenario.submit()
    job.wait_running()
    job.delete()
    job.wait_no_pods("[pod.none-after-delete] no Pod of the deleted job is left")


@requirement(
    "lifecycle.lost-pod",
    "A Pod that is deleted is replaced, or its job fails.",
    sources=[
        "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285/contributors/devel/sig-api-machinery/controllers.md?plain=1#L29-L31"
    ],
    level=SHOULD,
    profile="operator",
    features=["controller"],
)
def test_lost_pod_is_replaced_or_fails_the_job(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    job.wait_running()
    lost = job.pods(scenario.adapter.resizable)[-1]
    scenario.delete(lost)
    job.wait_replaced([lost])
