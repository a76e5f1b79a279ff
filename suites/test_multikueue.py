"""A job that is queued on a manager cluster and runs on a worker cluster."""

from conformance import (
    CONFIG_MAP,
    SECRET,
    SERVICE,
    SHOULD,
    TWO_CLUSTERS,
    WORKLOAD,
    Job,
    MultiKueue,
    Object,
    Quota,
    Scenario,
    Variant,
    requirement,
)

KUEUE = "kueue.x-k8s.io"
MULTIKUEUE = f"{KUEUE}/multikueue"
THREE_CLUSTERS = Variant("multikueue-two-workers", TWO_CLUSTERS.config, second_worker=True)
FEATURES = ["multikueue", "managedBy"]


def managed_by(scenario: Scenario, job: Object) -> object:
    return job.get(scenario.adapter.file.options["managedBy"])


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
    scenario.watch(SERVICE, SECRET, CONFIG_MAP)
    job = scenario.submit(options={"managedBy": MULTIKUEUE}, inert=True)
    job.assert_no_pods(
        "[pod.none-on-manager] a job that MultiKueue manages has no Pod here",
        until=lambda: scenario.submit().wait_running(),
    )
    job.child_jobs.never("[child.none-on-manager] it has no batch Job here", lambda child: True, until=lambda: None)
    for kind in scenario.history.kinds:
        scenario.history.never(
            f"[child.none-on-manager] it controls no {kind.kind} here",
            kind,
            lambda child: child.controller_uid == job.stored.uid,
            until=scenario.catch_up,
        )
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


sync = requirement(
    "multikueue.sync",
    "The copy's status is mirrored back, and the job's end, eviction or deletion removes the copy.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/multikueue.md?plain=1#L66-L70",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/693-multikueue/README.md?plain=1#L104-L114",
    ],
    features=FEATURES,
    variant=TWO_CLUSTERS,
)


@sync.case("", features=["finishes"], cases={"finished": "Succeeded", "failed": "Failed"})
@sync.case("", cases={"evicted": "evicted", "deleted": "deleted"})
def test_status_comes_back_and_the_copy_goes(scenario: Scenario, case: str) -> None:
    multikueue = scenario.multikueue()
    job = scenario.submit(queue=multikueue.queue)
    copy = multikueue.remote(job)
    copy.wait_running()
    job.wait_reports("running")
    if case == "evicted":
        multikueue.queue.drain()
    elif case == "deleted":
        job.delete()
    else:
        copy.finish(succeed=case == "Succeeded")
        job.wait_reports(case.lower())
        job.workload.wait("Finished", reason=case)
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
    multikueue = scenario.multikueue()
    job.label(f"{KUEUE}/queue-name", multikueue.queue.name)
    multikueue.wait_check(job, "Rejected")


lost = requirement(
    "multikueue.lost",
    "A worker that is unreachable for longer than workerLostTimeout puts the check in Retry. The job is queued again, "
    "and runs on another worker or on that one once it is back.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/693-multikueue/README.md?plain=1#L351-L356",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/config/v1beta2/configuration_types.go#L345-L350",
    ],
    features=FEATURES,
)
# How long Kueue waits before it first tries a lost connection again, and before it tries once more.
RECONNECT_SECONDS = 5 + 10


def lose_first_worker(scenario: Scenario, multikueue: MultiKueue, started: bool = True) -> Job:
    """Under a job whose Pods have `started`, or are still pending."""
    job = scenario.submit(queue=multikueue.queue, pods="ready" if started else "pending")
    copy = multikueue.remote(job)
    if started:
        copy.wait_running()
        job.wait_until("the job reports its copy's Pods", scenario.adapter.active)
        job.wait_reports("running")  # until then, Kueue takes a RayCluster for one that has no Pods
    else:
        copy.wait_placed()
    multikueue.wait_check(job, "Ready")
    job.wait_until("the job is started", lambda now: not scenario.adapter.is_suspended(now))
    multikueue.cut()
    multikueue.wait_check(job, "Retry", extra_seconds=1)
    return job


def with_a_full_second_worker(scenario: Scenario) -> MultiKueue:
    multikueue = scenario.multikueue()
    full = multikueue.workers[1]
    full.queue.set_quotas(Quota(full.queue.flavor, 0))
    full.scenario.outwait_retries()
    return multikueue


@lost.case("", variant=TWO_CLUSTERS)
def test_lost_worker_puts_the_check_in_retry(scenario: Scenario) -> None:
    lose_first_worker(scenario, scenario.multikueue())


@lost.case("returns", variant=TWO_CLUSTERS)
def test_job_runs_again_once_its_worker_is_back(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    (worker,), job = multikueue.workers, lose_first_worker(scenario, multikueue)
    multikueue.queue.hold()
    worker.reconnect()
    worker.wait_connected(RECONNECT_SECONDS)
    worker.wait_empty()
    multikueue.queue.release()
    job.wait_admitted()
    worker.remote(job).wait_running()


@lost.case("moves", variant=THREE_CLUSTERS)
def test_job_moves_to_another_worker(scenario: Scenario) -> None:
    multikueue = with_a_full_second_worker(scenario)
    job, other = lose_first_worker(scenario, multikueue), multikueue.workers[1]
    job.workload.wait("Evicted")
    scenario.outwait_retries()
    job.workload.wait_until("[workload.requeued] the Workload gives up its quota", lambda now: not now.has("Admitted"))
    other.queue.set_quotas(Quota(other.queue.flavor))
    other.remote(job).wait_running()


@lost.case("returns-late", jobs=["mpijob"], variant=THREE_CLUSTERS)
def test_job_that_has_quota_again_is_admitted_once_its_worker_is_back(scenario: Scenario) -> None:
    """An MPIJob does not count pending Pods as active, so it gives up its quota at once."""
    multikueue = with_a_full_second_worker(scenario)
    job, worker = lose_first_worker(scenario, multikueue, started=False), multikueue.workers[0]
    job.wait_evicted("AdmissionCheck")
    job.workload.wait("QuotaReserved")
    worker.reconnect()
    worker.wait_connected(RECONNECT_SECONDS)
    job.wait_admitted()


@lost.case("returns-after-a-move", level=SHOULD, jobs=["mpijob"], variant=THREE_CLUSTERS)
def test_job_that_has_moved_stays_where_it_runs_once_its_first_worker_is_back(scenario: Scenario) -> None:
    multikueue = with_a_full_second_worker(scenario)
    job, (first, second) = lose_first_worker(scenario, multikueue, started=False), multikueue.workers
    second.queue.set_quotas(Quota(second.queue.flavor))
    copy = second.remote(job)
    copy.wait_placed()
    job.wait_admitted()
    first.reconnect()
    first.wait_connected(RECONNECT_SECONDS)
    scenario.history.eventually(
        "one of the two copies is removed",
        lambda: not copy.present() or not first.scenario.history.current(scenario.adapter.kind),
        job.describe_all,
    )
    assert copy.present(), "[worker.keeps-copy] the copy on the worker that the manager names must stay"


@lost.case("returns-to-a-waiting-job", level=SHOULD, jobs=["job"], variant=THREE_CLUSTERS)
def test_job_that_came_while_a_worker_was_lost_runs_there_once_it_is_back(scenario: Scenario) -> None:
    multikueue = with_a_full_second_worker(scenario)
    worker = multikueue.workers[0]
    worker.cut()
    worker.wait_lost()
    job = scenario.submit(queue=multikueue.queue)
    job.workload.wait_until("the other worker is nominated", lambda now: now.get("status.nominatedClusterNames"))
    worker.reconnect()
    worker.wait_connected(RECONNECT_SECONDS)
    job.wait_admitted()


@requirement(
    "multikueue.reclaimed",
    "A job that is dispatched again after some of its Pods have succeeded runs no more Pods than it has quota for.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/concepts/multikueue.md?plain=1#L33-L34",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/concepts/workload.md?plain=1#L118-L134",
    ],
    features=FEATURES,
    jobs=["job"],
    variant=TWO_CLUSTERS,
)
def test_job_with_a_succeeded_pod_is_charged_for_what_its_new_copy_runs(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    job = scenario.submit(queue=multikueue.queue, size=3)
    copy = multikueue.remote(job)
    copy.set_pods("succeeded", copy.wait_running()[:1])
    job.workload.wait_until("the Workload gives back a Pod's quota", lambda now: now.get("status.reclaimablePods"))
    multikueue.queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    multikueue.wait_worker_is_empty()
    multikueue.queue.release()
    admitted = job.wait_admitted().get("status.admission.podSetAssignments[0].count")
    active = job.wait_until("[job.reports-copy] the job reports its copy's Pods", scenario.adapter.active).get(
        "status.active"
    )
    assert active <= admitted, f"[workload.charged-for-copy] no more Pods must run than have quota\n{active} do"


@requirement(
    "multikueue.other-checks",
    "No worker gets a job while another of the manager's admission checks is pending.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/10398",
        "https://github.com/kubernetes-sigs/kueue/issues/9622",
    ],
    features=FEATURES,
    variant=TWO_CLUSTERS,
)
def test_dispatch_waits_for_other_checks(scenario: Scenario) -> None:
    check = scenario.admission_check()
    multikueue = scenario.multikueue([check.name])
    job = scenario.submit(queue=multikueue.queue)

    def a_later_job_runs() -> None:
        job.workload.wait("QuotaReserved")
        control = scenario.submit(queue=multikueue.queue)
        check.answer(control, "Ready")
        multikueue.remote(control).wait_running()

    multikueue.worker.history.never(
        "[worker.no-early-copy] the worker has no copy of a job whose check is pending",
        scenario.adapter.kind,
        lambda copy: copy.name == job.name,
        until=a_later_job_runs,
    )
    check.answer(job, "Ready")
    multikueue.remote(job).wait_running()


@requirement(
    "multikueue.namesake",
    "A job of the same name that a worker already has is left alone.",
    sources=["https://github.com/kubernetes-sigs/kueue/pull/12383"],
    features=FEATURES,
    variant=TWO_CLUSTERS,
)
def test_workers_own_job_is_not_deleted(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    worker = multikueue.worker
    draft = scenario.draft(queue=multikueue.queue)
    own_draft = worker.draft(suspend=True)
    own_draft.job["metadata"]["name"] = draft.job["metadata"]["name"]
    own = worker.submit(own_draft)

    def namesake_has_come_and_gone() -> None:
        multikueue.queue.hold()
        multikueue.queue.wait_held()
        job = scenario.submit(draft, inert=True)
        job.wait_unadmitted("stopped-queue")
        multikueue.queue.release()
        job.workload.wait("QuotaReserved")
        job.delete()
        job.workload.wait_gone("the deleted job's Workload goes")
        multikueue.remote(scenario.submit(queue=multikueue.queue)).wait_running()

    own.never("the worker's own job is not being deleted", lambda now: now.deleting, until=namesake_has_come_and_gone)
    worker.catch_up()
    assert own.all(), "[worker.namesake] the worker's own job must still exist"


moves = requirement(
    "multikueue.dispatch-again",
    "A job whose copy is evicted on its worker, or falls out of step with its Workload there, is dispatched again.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/10340",
        "https://github.com/kubernetes-sigs/kueue/pull/13087",
    ],
    features=FEATURES,
    variant=TWO_CLUSTERS,
)


@moves.case("evicted")
def test_job_that_its_worker_evicts_is_dispatched_again(scenario: Scenario) -> None:
    multikueue = scenario.multikueue()
    (worker,) = multikueue.workers
    job = scenario.submit(queue=multikueue.queue)
    worker.remote(job).wait_running()
    job.wait_reports("running")
    scenario.history.note("drains the worker's queue")
    worker.queue.drain()
    job.workload.wait_until(
        "[workload.follows-worker] the manager's Workload is not admitted", lambda now: not now.has("Admitted")
    )
    worker.queue.release()
    job.wait_admitted()


def retried_after_an_edit_of_its_copy(scenario: Scenario) -> Job:
    multikueue = scenario.multikueue()
    job = scenario.submit(queue=multikueue.queue)
    copy = multikueue.remote(job)
    copy.wait_running()
    job.wait_reports("running")
    scenario.history.note("resizes the copy")
    job.workload.never(
        "[workload.not-finished] the Workload of a job that has not ended is not finished",
        lambda now: now.has("Finished"),
        until=lambda: (copy.resize(3), multikueue.wait_check(job, "Retry")),
    )
    return job


@moves.case("out-of-sync", features=["resize-running"])
def test_edited_copy_does_not_end_the_job(scenario: Scenario) -> None:
    job = retried_after_an_edit_of_its_copy(scenario)
    job.workload.wait("Evicted")
    job.delete()
    job.workload.wait_gone("the deleted job's Workload goes")


@moves.case("out-of-sync-returns", features=["resize-running"])
def test_job_whose_copy_is_edited_is_dispatched_again(scenario: Scenario) -> None:
    job = retried_after_an_edit_of_its_copy(scenario)
    job.workload.wait("Evicted")
    scenario.outwait_retries()
    job.wait_admitted(extra_seconds=2)  # for two clusters' turns


choice = requirement(
    "multikueue.choice",
    "Of two workers, the one that admits a job runs it, and the other keeps nothing of it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/multikueue.md?plain=1#L58-L65"
    ],
    features=FEATURES,
    variant=THREE_CLUSTERS,
)


@choice.case("", cases={"first": 0, "second": 1})
def test_job_runs_where_there_is_room(scenario: Scenario, case: int) -> None:
    multikueue = scenario.multikueue()
    chosen, full = multikueue.workers[case], multikueue.workers[1 - case]
    full.queue.set_quotas(Quota(full.queue.flavor, 0))
    full.scenario.outwait_retries()
    job = scenario.submit(queue=multikueue.queue)
    full.scenario.history.never(
        "[worker.no-copy] a worker without room gets no copy of the job",
        scenario.adapter.kind,
        lambda copy: True,
        until=lambda: chosen.remote(job).wait_running(),
    )
    workload = job.workload.wait_until(
        f"[workload.cluster-name] status.clusterName is {chosen.name}",
        lambda now: now.get("status.clusterName") == chosen.name,
    )
    full.scenario.catch_up()
    full.scenario.track(WORKLOAD, workload.name).wait_gone("[worker.empty] the other worker's Workload is deleted")
