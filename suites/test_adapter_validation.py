"""What a job kind's webhook refuses."""

from conformance import SHOULD, Scenario, accepts, denied, requirement

KUEUE = "kueue.x-k8s.io"
QUEUE_NAME, TIME_LIMIT = f"{KUEUE}/queue-name", f"{KUEUE}/max-exec-time-seconds"
PREBUILT = f"{KUEUE}/prebuilt-workload-name"

on_create = requirement(
    "adapter.validate-create",
    "A job is refused if it names its queue or Workload in a way that no object can be named, or if its time limit or "
    "least size is not a number that makes sense.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/validation.go#L82-L93",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/validation.go#L235-L247",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L71-L77",
    ],
    level=SHOULD,
    method="ValidateOnCreate",
)


@on_create.case("", cases={"queue-name": (QUEUE_NAME, "Not_A_Name")})
@on_create.case(
    "",
    features=["time-limit"],
    cases={
        "workload-name": (PREBUILT, "Not_A_Name"),
        "no-time": (TIME_LIMIT, "0"),
        "time-in-words": (TIME_LIMIT, "1h"),
    },
)
def test_job_with_a_bad_label_is_refused(scenario: Scenario, case: tuple[str, str]) -> None:
    key, value = case
    denied(
        f"[webhook.label] a job with {key}: {value} is refused",
        lambda: scenario.submit(queue="q", labels={key: value}),
        naming=key,
    )
    scenario.submit(queue="q", labels={TIME_LIMIT: "1"})


@on_create.case("least-size", features=["partial"], cases={"zero": "0", "above-size": "4"})
def test_job_with_a_bad_minimum_is_refused(scenario: Scenario, case: str) -> None:
    key = f"{KUEUE}/job-min-parallelism"
    denied(
        f"[webhook.minimum] a job of 3 Pods with {key}: {case} is refused",
        lambda: scenario.submit(queue="q", size=3, annotations={key: case}),
        naming=key,
    )
    scenario.submit(queue="q", size=3, annotations={key: "2"})


on_update = requirement(
    "adapter.validate-update",
    "A running job's time limit and prebuilt Workload cannot change, and no job can leave a namespace's default queue "
    "for none.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/validation.go#L180-L200",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/validation.go#L249-L258",
    ],
    level=SHOULD,
    method="ValidateOnUpdate",
)


@on_update.case("running", features=["time-limit"])
def test_labels_of_a_running_job_are_fixed(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue, labels={TIME_LIMIT: "3600"})
    job.wait_unadmitted("stopped-queue")
    job.label(TIME_LIMIT, "7200")
    job.workload.wait_until(
        "the Workload of the suspended job gets the new limit",
        lambda now: now.get("spec.maximumExecutionTimeSeconds") == 7200,
    )
    queue.release()
    job.wait_running()
    denied("[webhook.label] the time limit is fixed", lambda: job.label(TIME_LIMIT, "9000"), naming=TIME_LIMIT)
    denied("[webhook.label] the Workload is fixed", lambda: job.label(PREBUILT, "other"), naming=PREBUILT)


@on_update.case("default-queue")
def test_job_cannot_leave_the_default_queue(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueDefaulting")
    queue = scenario.queue(name="default", held=True)
    queue.wait_held()
    job = scenario.submit(queue=queue)
    accepts(lambda: job.label(QUEUE_NAME, None), naming=QUEUE_NAME)  # some webhooks refuse, others default it again
    assert job.refresh().labels.get(QUEUE_NAME) == queue.name, "[webhook.label] the queue label must stay"
