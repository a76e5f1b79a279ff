"""Jobs whose Pods Kueue holds by a gate, as they scale, roll out a new template, and lose Pods."""

from conformance import POD, SHOULD, WORKLOAD, Job, Pod, Queue, Quota, Scenario, accepts, cpu, requirement

TASKS = "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/run"
PLAIN_PODS = "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/976-plain-pods/README.md?plain=1"

replicas = requirement(
    "adapter.replicas",
    "Each replica has a Workload of its own. Those that fit run while the others wait, and a job is charged for the "
    "replicas that it is scaled to.",
    sources=[f"{TASKS}/deployment.md?plain=1#L69-L73", f"{TASKS}/leaderworkerset.md?plain=1#L79-L87"],
    method="PodSets",
    features=["replicas"],
)


def wait_workloads(scenario: Scenario, job: Job, count: int) -> None:
    scenario.history.eventually(
        f"[workload.per-replica] the job has {count} Workloads",
        lambda: len(job.workload.all()) == count,
        job.workload.describe,
        about=WORKLOAD,
    )


@replicas.case("over-quota")
def test_replicas_are_admitted_one_by_one(scenario: Scenario) -> None:
    each = scenario.job_size()
    queue = scenario.queue(pods=3 * each - 1)
    job = scenario.submit(queue=queue, replicas=3)
    wait_workloads(scenario, job, 3)
    two = {name: count // 3 * 2 for name, count in job.counts.items()}
    job.wait_pods("[pods.that-fit] the two replicas that fit run", lambda pod: pod.ready, two)
    job.wait_unadmitted("quota")
    queue.wait_usage(cpu(2 * each))
    assert len(job.first_pods()) == 2 * each, "[injected.gate] no Pod of the third replica must pass the gate"
    queue.set_quotas(Quota(queue.flavor, 3 * each))
    job.wait_running()


@replicas.case("scaled")
def test_charge_follows_the_replicas(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    for count in (3, 1):
        job.scale(count)
        job.wait_running()
        wait_workloads(scenario, job, count)
        queue.wait_usage(cpu(job.size))


scale_to_zero = requirement(
    "adapter.scale-to-zero",
    "A job that is scaled to zero frees its quota, and needs it again to scale back.",
    sources=[
        f"{TASKS}/deployment.md?plain=1#L69-L73",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/pkg/controller/jobs/statefulset/statefulset_webhook.go",
    ],
    level=SHOULD,
    method="IsActive",
    features=["scale-to-zero"],
)


@scale_to_zero
@scale_to_zero.case("", cases={"queue-stopped": True})
def test_job_without_pods_holds_no_quota(scenario: Scenario, case: bool | None) -> None:
    """While the job has no Pods, its queue loses its quota or, with a `case`, is stopped."""
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    queue.wait_usage(cpu(job.size))
    scale, before = (job.scale, 1) if scenario.adapter.claims("replicas") else (job.resize, job.size)
    scale(0)
    job.wait_no_pods("[pod.none-at-zero] no Pod is left")
    queue.wait_usage("0")
    job.wait_until("the job's status has no Pods", lambda now: not now.get("status.replicas"))
    if case:
        queue.hold()
        queue.wait_held()
    else:
        queue.set_quotas(Quota(queue.flavor, 0))
    scenario.outwait_retries()  # by now Kueue has acted on that
    scale(before)
    job.wait_reconciled()
    queue.set_quotas(Quota(queue.flavor), release=True)
    job.wait_running()
    queue.wait_usage(cpu(job.size))


@requirement(
    "adapter.resize-charged",
    "A change to the number of Pods that share a Workload is refused, or else charged.",
    sources=[f"{TASKS}/statefulset.md?plain=1#L70-L73", f"{TASKS}/leaderworkerset.md?plain=1#L79-L87"],
    level=SHOULD,
    method="PodSets",
    features=["scheduling-gate", "controller", "resizable"],
)
def test_grown_group_is_refused_or_charged(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    accepts(lambda: job.resize(3))
    job.wait_running()
    queue.wait_usage(cpu(job.size))


rolling_update = requirement(
    "adapter.rolling-update",
    "A new template replaces a running job's Pods within its quota, and lets no Pod of a waiting job through the gate.",
    sources=[
        f"{PLAIN_PODS}#L562-L567",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
        "https://github.com/kubernetes-sigs/kueue/pull/3684",
    ],
    method="Run",
    features=["rolling-update"],
)


def roll_out(scenario: Scenario, job: Job) -> None:
    """As `kubectl rollout restart` does."""
    job.set({f"{each.template}.metadata.annotations.revision": "new" for each in scenario.adapter.pod_sets.values()})


def is_new(pod: Pod) -> bool:
    return pod.annotations.get("revision") == "new"


def wait_rolled_out(job: Job, queue: Queue) -> None:
    job.wait_pods("[pods.rolled-out] every Pod runs from the new template", lambda pod: pod.ready and is_new(pod))
    job.assert_on_flavor(queue.flavor)
    queue.wait_usage(cpu(job.size))


@rolling_update.case("running")
def test_running_job_is_rolled_out(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    roll_out(scenario, job)
    wait_rolled_out(job, queue)


@rolling_update.case("waiting", level=SHOULD)
def test_update_does_not_start_a_waiting_job(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    # A rollout may delete one old Pod before Kueue has looked at it. The second stays, since no new one gets ready.
    job = scenario.submit(queue=queue, replicas=2 if scenario.adapter.claims("replicas") else 1)
    job.assert_held()

    def everyone_has_seen_the_update() -> None:
        roll_out(scenario, job)
        generation = job.now.get("metadata.generation")
        job.wait_until(
            "the job's controller sees the new template",
            lambda now: now.get("status.observedGeneration", generation) >= generation,
        )
        scenario.submit(queue=scenario.queue(Quota(queue.flavor))).wait_running()
        scenario.outwait_retries()

    job.assert_no_pods("[injected.gate] no Pod passes the gate without quota", until=everyone_has_seen_the_update)
    queue.release()
    wait_rolled_out(job, queue)


replacement = requirement(
    "adapter.replacement",
    "A Pod that takes a lost one's place in a group runs on the group's admission. A surplus Pod is deleted, and does "
    "not run.",
    sources=[f"{TASKS}/plain_pods.md?plain=1#L128-L133", f"{PLAIN_PODS}#L605-L610", f"{PLAIN_PODS}#L680-L681"],
    method="Run",
    features=["scheduling-gate", "requeues"],
)


@replacement.case("", cases={"deleted": False})
@replacement.case("", features=["plain-pods"], cases={"failed": True})
def test_replacement_needs_no_new_admission(scenario: Scenario, case: bool) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    lost = [pod for pod in job.wait_running() if job.pod_set_of(pod) == scenario.adapter.resizable][-1]
    queue.hold()
    queue.wait_held()
    since = scenario.history.mark()
    if case:
        job.set_pods("failed", [lost])
    else:
        scenario.delete(lost)
    job.workload.never(
        "[workload.keeps-quota] the group keeps its admission",
        lambda now: not now.has("Admitted") or now.has("Evicted") or now.has("Finished"),
        since=since,
        until=lambda: job.wait_replaced([lost]),
    )
    job.assert_on_flavor(queue.flavor)
    queue.wait_usage(cpu(job.size))


@replacement.case("surplus", features=["plain-pods"])
def test_surplus_pod_is_deleted(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    job.wait_running()
    manifest = scenario.manifests_of(job.intent)[-1]
    manifest["metadata"]["name"] += "-surplus"
    surplus = scenario.create(manifest)
    job.assert_no_pods(
        "[injected.gate] the surplus Pod does not pass the gate",
        predicate=lambda pod: pod.uid == surplus.uid,
        until=lambda: scenario.track(POD, surplus.name).wait_gone("[stop.surplus] Kueue deletes the surplus Pod"),
    )
    job.wait_running()
