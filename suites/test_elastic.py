"""Jobs that change their size while they run."""

from conformance import NEWER_GATES, SHOULD, Job, Queue, Quota, Scenario, cpu, requirement

ELASTIC = {"kueue.x-k8s.io/elastic-job": "true"}

elastic = requirement(
    "adapter.elastic",
    "An elastic job grows and shrinks without a stop. It is charged for its new size, and its new Pods wait for quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L32-L38",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L53-L74",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/77-dynamically-sized-jobs/README.md?plain=1#L101-L105",
    ],
    method="PodSets",
    jobs=["job"],
    variant=NEWER_GATES,
)


def start(scenario: Scenario, queue: Queue) -> Job:
    job = scenario.submit(queue=queue, size=2, annotations=ELASTIC)
    job.wait_running()
    return job


@elastic.case("grow-and-shrink")
def test_job_is_resized_in_place(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = start(scenario, queue)
    kept = job.pods()[0]

    def resized() -> None:
        for size in (4, 1, 3):
            job.resize(size)
            job.wait_running()
            queue.wait_usage(cpu(size))

    job.assert_no_pods(
        "[pod.kept-on-resize] the first Pod runs on",
        predicate=lambda p: p.uid == kept.uid and p.deleting,
        until=resized,
    )
    assert len([each for each in job.workload.all() if not each.has("Finished")]) == 1, (
        "[workload.slices] each Workload but the last must be finished"
    )


@elastic.case("over-quota")
def test_new_pods_wait_for_quota(scenario: Scenario) -> None:
    queue = scenario.queue(pods=2)
    job = start(scenario, queue)
    firsts = {pod.uid for pod in job.pods()}

    def growth_is_refused() -> None:
        job.resize(3)
        job.wait_created()
        job.wait_unadmitted("quota")
        scenario.outwait_retries()

    job.assert_no_pods(
        "[injected.elastic-gate] no new Pod is bound while there is no quota for it",
        predicate=lambda pod: pod.uid not in firsts and pod.get("spec.nodeName"),
        until=growth_is_refused,
    )
    queue.set_quotas(Quota(queue.flavor, 3))
    job.wait_running()


@elastic.case("evicted")
def test_grown_job_returns_after_an_eviction(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = start(scenario, queue)
    job.resize(3)
    job.wait_running()
    queue.wait_usage(cpu(3))
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    job.wait_stopped()
    queue.release()
    job.wait_running()
    queue.wait_usage(cpu(3))


@elastic.case("shrunk-after-a-return", level=SHOULD)
def test_job_that_sheds_its_succeeded_pod_after_an_eviction_is_charged_for_the_rest(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue, size=3, annotations=ELASTIC)
    job.set_pods("succeeded", [max(job.wait_running(), key=lambda pod: pod.name)])
    queue.wait_usage(cpu(2))
    queue.drain()
    job.wait_evicted("ClusterQueueStopped")
    queue.release()
    job.wait_admitted()
    job.wait_until("the job has its other Pods again", lambda now: now.get("status.ready") == 2)
    job.resize(2)
    job.workload.wait_until(
        "[workload.reclaims-none] the Workload no longer gives back the quota of the Pod that the job has shed",
        lambda now: not any(each["count"] for each in now.get("status.reclaimablePods", [])),
    )
    queue.wait_usage(cpu(2))


slices = requirement(
    "quota.elastic",
    "An elastic job takes only free quota, stops when it is evicted, and keeps no quota once it has ended or stopped.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/concepts/elastic_workload.md?plain=1#L23-L38"
    ],
    jobs=["job"],
    variant=NEWER_GATES,
)


@slices.case("beside-a-newcomer")
def test_freed_quota_goes_to_the_growing_job_or_to_the_newcomer(scenario: Scenario) -> None:
    flavor = scenario.flavor()
    pool = scenario.cohort(Quota(flavor, 4))
    first, second = (scenario.queue(Quota(flavor, 0), cohortName=pool.name) for _ in range(2))
    urgent = scenario.ranked(10)
    growing = scenario.submit(queue=first, size=2, annotations=ELASTIC, labels=urgent)
    leaving = scenario.submit(queue=second, size=2)
    for job in (growing, leaving):
        job.wait_running()
    growing.resize(3)
    growing.wait_unadmitted("quota")
    newcomer = scenario.submit(queue=second, size=2)
    newcomer.wait_unadmitted("quota")
    leaving.delete()
    newcomer.workload.never(
        "[quota.exceeded] the newcomer gets none of the quota that the growing job takes",
        lambda now: now.has("QuotaReserved"),
        until=lambda: (growing.wait_running(), scenario.outwait_retries()),
    )


def start_and_outgrow_the_quota(scenario: Scenario) -> tuple[Queue, Job]:
    queue = scenario.queue(pods=2)
    job = start(scenario, queue)
    job.resize(3)
    job.wait_unadmitted("quota")
    return queue, job


@slices.case("fails-while-growing")
def test_job_that_fails_while_it_waits_to_grow_gives_back_its_quota(scenario: Scenario) -> None:
    queue, job = start_and_outgrow_the_quota(scenario)
    job.set_pods("failed", [pod for pod in job.pods() if pod.ready][:1])
    job.wait_reports("failed")
    scenario.submit(queue=queue).wait_admitted()


@slices.case("slice-deleted")
def test_job_whose_waiting_slice_is_deleted_runs_or_gives_back_its_quota(scenario: Scenario) -> None:
    _, job = start_and_outgrow_the_quota(scenario)
    waiting = job.workload.now
    scenario.delete(waiting)
    job.workload.wait_until("a new slice waits", lambda now: now.uid != waiting.uid and now.has("QuotaReserved", False))
    scenario.outwait_retries()
    holds_quota = any(each.has("Admitted") and not each.has("Finished") for each in job.workload.all())
    assert not (holds_quota and scenario.adapter.is_suspended(job.refresh())), (
        "[workload.idle-slice] a suspended job must not keep the quota of its earlier slice"
    )


@slices.case("evicted-while-growing")
def test_job_that_is_evicted_while_it_waits_to_grow_stops(scenario: Scenario) -> None:
    queue, job = start_and_outgrow_the_quota(scenario)
    queue.drain()
    job.wait_stopped()
