"""Jobs that never end, as they lose their Pods and get them back."""

from pathlib import Path

from conformance import (
    PODS_READY_SECONDS,
    SHOULD,
    STRICT_KUEUE,
    Capability,
    Kind,
    Scenario,
    cpu,
    requirement,
)

KUEUE = "https://github.com/kubernetes-sigs/kueue"
OWN_NODES = [Capability.SIMULATED_NODES]

through_zero = requirement(
    "adapter.through-zero",
    "A job that is scaled to zero keeps its quota until its Pods have ended, and may come back at another size.",
    level=SHOULD,
    sources=[f"{KUEUE}/issues/16043", f"{KUEUE}/pull/15279"],
    method="PodSets",
    jobs=["statefulset"],
)


@through_zero.case("other-size")
def test_job_comes_back_larger(scenario: Scenario) -> None:
    queue = scenario.queue()
    job = scenario.submit(queue=queue)
    job.wait_running()
    job.resize(0)
    job.workload.wait("QuotaReserved", False)
    job.wait_until("the job reports no Pods", lambda now: not now.get("status.replicas"))
    job.resize(4)
    job.wait_running()
    queue.wait_usage(cpu(4))


@through_zero.case("slow-pods", needs=OWN_NODES)
def test_quota_outlasts_the_pods(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue())
    job.slow_pods(3, job.wait_running())
    job.resize(0)
    job.workload.wait("QuotaReserved", False)
    scenario.catch_up()
    assert not any(pod.phase == "Running" for pod in job.pods()), (
        "[workload.kept-for-pods] the Workload must keep its quota while its Pods run"
    )


@requirement(
    "adapter.evicted-without-pods",
    "A job that has lost all its Pods still gives up its quota when it is evicted.",
    level=SHOULD,
    sources=[f"{KUEUE}/issues/14574"],
    method="Suspend",
    jobs=["statefulset"],
    variant=STRICT_KUEUE,
    needs=OWN_NODES,
)
def test_job_whose_pods_cannot_be_made_again_times_out(scenario: Scenario) -> None:
    scenario.waive("always.makes-progress", "the API server refuses the job's Pods")
    runtime = scenario.create(Kind("node.k8s.io/v1", "RuntimeClass").new(scenario.name("runtime"), handler="any"))
    job = scenario.submit(queue=scenario.queue(), template={"spec": {"runtimeClassName": runtime.name}}, pods="pending")
    job.wait_admitted()
    pods = job.wait_placed()
    scenario.delete(runtime)
    scenario.outwait_retries()  # for the API server's cache of RuntimeClasses too
    for pod in pods:
        job.delete_pod(pod)
    scenario.history.eventually("its Pods go", lambda: not job.pods() and not job.lost_pods(), job.describe_all)
    job.hasten("Admitted", PODS_READY_SECONDS)
    job.wait_evicted("PodsReadyTimeout")


@requirement(
    "adapter.serving-group",
    "The Pods of an evicted serving group go once they have ended, so that others of their names can be made.",
    level=SHOULD,
    sources=[f"{KUEUE}/issues/13830"],
    method="Suspend",
    jobs=["podgroup"],
)
def test_evicted_pods_lose_their_finalizer(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), annotations={"kueue.x-k8s.io/pod-group-serving": "true"})
    job.wait_running()
    job.set_active(False)
    job.wait_evicted("Deactivated")
    scenario.history.eventually(
        "[workload.lets-pods-go] the evicted Pods go",
        lambda: not job.pods() and not job.lost_pods(),
        lambda: f"{len(job.lost_pods())} are left",
    )


@requirement(
    "adapter.joins-its-group",
    "Kueue does not go on failing to reconcile a Pod that has joined its group.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285/contributors/devel/sig-api-machinery/controllers.md?plain=1#L29-L31"
    ],
    method="PodSets",
    jobs=["statefulset"],
    needs=OWN_NODES,
)
def test_kueue_comes_to_rest_over_many_new_pods(scenario: Scenario) -> None:
    broken = scenario.play(Path(__file__).parent / "scripts/many-statefulsets.yaml")
    assert "always.comes-to-rest" not in broken, "[workload.laws-hold] Kueue must come to rest"
