"""Waiting jobs, once what kept them out has changed.

Each test runs alone. Kueue answers some changes by retrying every queue, so a neighbour's could wake the job.
"""

from typing import Any

from conformance import LIMIT_RANGE, RESOURCE_FLAVOR, SHOULD, Job, Object, Queue, Quota, Scenario, cpu, requirement

TAINT = {"key": "example.com/closed", "effect": "NoSchedule"}


def assert_kept_out(scenario: Scenario, job: Job, obstacle: Any) -> None:
    def kueue_is_done_with_it() -> None:
        job.wait_unadmitted(obstacle)
        # Twice: Kueue also gathers the news of the test's node for a second, and then has every queue retried.
        scenario.outwait_retries()
        scenario.outwait_retries()

    job.workload.never(
        "[workload.kept-out] the job gets no quota", lambda now: now.has("QuotaReserved"), until=kueue_is_done_with_it
    )


def assert_let_in(scenario: Scenario, job: Job) -> None:
    scenario.outwait_retries()
    job.wait_admitted()
    job.wait_running()


@requirement(
    "quota.flavor-edit",
    "A job that a flavor's taint keeps out is admitted once the taint is removed.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/pull/13670",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L66-L74",
    ],
    exclusive=True,
)
def test_untainted_flavor_admits_the_job(scenario: Scenario) -> None:
    scenario.watch(RESOURCE_FLAVOR)
    flavor = scenario.flavor(nodeTaints=[TAINT])
    queue = scenario.queue(Quota(flavor))
    queue.wait_active()
    job = scenario.submit(queue=queue)
    assert_kept_out(scenario, job, "flavor")
    scenario.edit(flavor.stored, {"spec.nodeTaints": None}, harmless=True)
    assert_let_in(scenario, job)


@requirement(
    "quota.queue-edit",
    "A job that its queue has no room for is admitted once the queue gets a flavor, or a lender joins its cohort.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L227-L242"
    ],
    exclusive=True,
    cases={"new-flavor": False, "new-lender": True},
)
def test_new_room_admits_the_job(scenario: Scenario, case: bool) -> None:
    full, roomy, cohort = scenario.flavor(), scenario.flavor(), scenario.name("cohort")
    queue = scenario.queue(Quota(full, 0), cohortName=cohort)
    job = scenario.submit(queue=queue)
    assert_kept_out(scenario, job, "quota")
    if case:
        scenario.queue(Quota(full), cohortName=cohort)
    else:
        queue.set_quotas(Quota(full, 0), Quota(roomy))
    job.wait_running()


@requirement(
    "quota.namespace-selector",
    "A queue admits jobs only of the namespaces that it selects, from the moment that they have the labels.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L143-L150"
    ],
    exclusive=True,
)
def test_labelled_namespace_admits_the_job(scenario: Scenario) -> None:
    selector = {"matchLabels": {"team": scenario.id}}
    job = scenario.submit(queue=scenario.queue(namespaceSelector=selector))
    assert_kept_out(scenario, job, "namespace")
    scenario.edit(scenario.namespace, {"metadata.labels.team": scenario.id}, harmless=True)
    job.wait_running()


limit_range = requirement(
    "quota.limit-range",
    "A job whose Pods are outside the namespace's LimitRange gets no quota until they are within it.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L96-L99"
    ],
    exclusive=True,
    features=["suspend-field"],
)


def kept_out_by_a_range(scenario: Scenario) -> tuple[Job, Queue, Object]:
    scenario.watch(LIMIT_RANGE)
    queue = scenario.queue(held=True)
    limits = scenario.create(LIMIT_RANGE.new("least", spec={"limits": [{"type": "Container", "min": {"cpu": cpu(2)}}]}))
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("stopped-queue")
    queue.release()
    assert_kept_out(scenario, job, "namespace")
    return job, queue, limits


@limit_range.case("outside")
def test_only_a_job_within_the_range_is_admitted(scenario: Scenario) -> None:
    _, queue, _ = kept_out_by_a_range(scenario)
    scenario.submit(queue=queue, requests={"cpu": cpu(2)}).wait_admitted()


@limit_range.case("widened", level=SHOULD)
def test_wider_range_admits_the_job(scenario: Scenario) -> None:
    job, _, limits = kept_out_by_a_range(scenario)
    scenario.edit(limits, {"spec.limits[0].min.cpu": cpu(1)}, harmless=True)
    assert_let_in(scenario, job)
