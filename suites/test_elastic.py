"""Jobs that change their size while they run."""

from conformance import NEWER_GATES, Job, Queue, Quota, Scenario, cpu, requirement

ELASTIC = {"kueue.x-k8s.io/elastic-job": "true"}

elastic = requirement(
    "adapter.elastic",
    "An elastic job grows and shrinks without a stop. It is charged for its new size, and its new Pods wait for quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L32-L38",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L53-L74",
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
