"""Kueue's provisioning controller, which asks the cluster autoscaler for nodes before a job is admitted."""

from typing import Any

from conformance import SHOULD, Autoscaler, Job, Object, Queue, Quota, Scenario, Track, requirement

KUEUE = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8"
DOCS = f"{KUEUE}/site/content/en/docs/concepts/admission_check/provisioning_request.md?plain=1"
KEP = f"{KUEUE}/keps/1136-provisioning-request-support/README.md?plain=1"
JOBS = ["job", "mpijob"]


def submit(scenario: Scenario, autoscaler: Autoscaler, **choices: Any) -> tuple[Queue, Job]:
    queue = scenario.queue(checks=[autoscaler.name])
    return queue, scenario.submit(queue=queue, **choices)


def is_inactive(workload: Object) -> bool:
    return workload.get("spec.active") is False


request = requirement(
    "provisioning.request",
    "A job with quota gets a ProvisioningRequest for its Pods on their flavor, with the configured class and "
    "parameters. It starts only once that is met, and its Pods then name the request.",
    sources=[f"{DOCS}#L13-L23", f"{DOCS}#L61-L65", f"{DOCS}#L133-L151", f"{KEP}#L101-L113"],
    jobs=JOBS,
)


@request.case("contents")
def test_request_is_for_the_jobs_pods(scenario: Scenario) -> None:
    autoscaler = scenario.autoscaler(parameters={"zone": "of-config", "tier": "of-config"})
    queue, job = submit(scenario, autoscaler, annotations={"provreq.kueue.x-k8s.io/zone": "of-job"})
    made = autoscaler.wait_request(job.workload)
    assert made.get("spec.parameters") == {"zone": "of-job", "tier": "of-config"}, (
        f"[workload.request-parameters] the job's parameters must go before the configured ones\n{made.get('spec')}"
    )
    counts = sorted(each["count"] for each in made.get("spec.podSets"))
    assert counts == sorted(job.counts.values()), f"[workload.request-pods] it must be for all Pods\nit has {counts}"
    for template in autoscaler.templates_of(made):
        assert queue.flavor.node_labels.items() <= template.get("template.spec.nodeSelector", {}).items(), (
            "[workload.request-flavor] each of its templates must select the flavor's nodes"
        )


@request.case("met")
def test_job_starts_on_the_provisioned_nodes(scenario: Scenario) -> None:
    selector = [{"key": "kubernetes.io/os", "valueFromProvisioningClassDetail": "System"}]
    autoscaler = scenario.autoscaler(podSetUpdates={"nodeSelector": selector})
    _, job = submit(scenario, autoscaler)
    made = autoscaler.wait_request(job.workload)
    job.workload.never(
        "[workload.awaits-request] the Workload is not admitted while its request is only accepted",
        lambda now: now.has("Admitted"),
        until=lambda: (autoscaler.answer(made, "Accepted"), scenario.outwait_retries()),
    )
    autoscaler.answer(made, "Provisioned", {"System": "linux"})
    for pod in job.wait_running():
        names = [name for key, name in pod.annotations.items() if key.endswith("/consume-provisioning-request")]
        assert (set(names), pod.node_selector.get("kubernetes.io/os")) == ({made.name}, "linux"), (
            "[injected.request] each Pod must name its request, and have the selector from its details"
        )


@requirement(
    "provisioning.managed-resources",
    "A job that asks for none of the managed resources is admitted without a ProvisioningRequest.",
    sources=[f"{KUEUE}/apis/kueue/v1beta2/provisioningrequestconfig_types.go#L52-L60"],
    jobs=JOBS,
)
def test_job_without_managed_resources_needs_no_request(scenario: Scenario) -> None:
    autoscaler = scenario.autoscaler(managedResources=["example.com/other"])
    _, job = submit(scenario, autoscaler)
    autoscaler.requests_of(job.workload).never(
        "[workload.no-request] it gets no ProvisioningRequest", lambda now: True, until=job.wait_admitted
    )


@requirement(
    "provisioning.retry",
    "After a failed request a job gives up its quota and gets another, until its retries are used up and it is "
    "deactivated.",
    sources=[f"{DOCS}#L121-L131", f"{KUEUE}/apis/kueue/v1beta2/provisioningrequestconfig_types.go#L127-L142"],
    jobs=JOBS,
)
def test_failed_request_is_made_again_once(scenario: Scenario) -> None:
    autoscaler = scenario.autoscaler(retryStrategy={"backoffLimitCount": 1, "backoffBaseSeconds": 1})
    _, job = submit(scenario, autoscaler)
    autoscaler.answer(autoscaler.wait_request(job.workload), "Failed")
    job.wait_evicted("AdmissionCheck")
    autoscaler.answer(autoscaler.wait_request(job.workload, extra_seconds=2), "Failed")
    job.workload.wait_until("[workload.deactivated] the Workload is deactivated", is_inactive)


@requirement(
    "provisioning.revoked",
    "A running job outlasts the expiry of its booking, and is stopped when its capacity is revoked.",
    sources=[f"{DOCS}#L20-L23", f"{KEP}#L115-L116"],
    jobs=JOBS,
)
def test_only_revoked_capacity_stops_a_running_job(scenario: Scenario) -> None:
    autoscaler = scenario.autoscaler()
    _, job = submit(scenario, autoscaler)
    made = autoscaler.answer(autoscaler.wait_request(job.workload), "Provisioned")
    job.wait_running()
    job.workload.never(
        "[workload.outlasts-booking] the Workload is not evicted when its booking expires",
        lambda now: now.has("Evicted"),
        until=lambda: (autoscaler.answer(made, "BookingExpired"), scenario.outwait_retries()),
    )
    autoscaler.answer(made, "CapacityRevoked")
    job.workload.wait_until("[workload.deactivated] the Workload is deactivated", is_inactive)
    job.wait_stopped()


@requirement(
    "provisioning.clean-up",
    "A job's ProvisioningRequest is deleted when the job loses its quota.",
    level=SHOULD,
    sources=[f"{KEP}#L121-L123", "https://github.com/kubernetes-sigs/kueue/pull/12654"],
    jobs=["job"],
    cases={name: name for name in ("finished", "deactivated", "held")},
)
def test_request_goes_with_the_quota(scenario: Scenario, case: str) -> None:
    autoscaler = scenario.autoscaler()
    queue, job = submit(scenario, autoscaler)
    made = autoscaler.wait_request(job.workload)
    if case == "finished":
        autoscaler.answer(made, "Provisioned")
        job.wait_running()
        job.finish()
    else:
        queue.hold() if case == "held" else job.set_active(False)
        job.workload.wait("QuotaReserved", False)
    autoscaler.requests_of(job.workload).wait_gone("[workload.request-goes] its ProvisioningRequest is deleted")


@requirement(
    "provisioning.config-edit",
    "A request that is made anew after an edit of its ProvisioningRequestConfig has its PodTemplates.",
    level=SHOULD,
    sources=[f"{DOCS}#L15", "https://github.com/kubernetes-sigs/kueue/issues/3957"],
    jobs=["job"],
)
def test_new_request_has_its_templates(scenario: Scenario) -> None:
    autoscaler = scenario.autoscaler(parameters={"zone": "a"})
    queue = scenario.queue(checks=[autoscaler.name])
    # Kubernetes collects the old templates at its own pace, so several Workloads try their luck.
    workloads = [scenario.submit(queue=queue).workload for _ in range(8)]
    for workload in workloads:
        autoscaler.wait_request(workload)
    autoscaler.configure(parameters={"zone": "b"})
    step = "[workload.request-follows] the Workload has a request with the new parameters"
    made = [
        autoscaler.requests_of(each).wait_until(step, lambda now: now.get("spec.parameters.zone") == "b")
        for each in workloads
    ]
    scenario.outwait_retries()
    lacking = [each.name for each in made if not all(template.name for template in autoscaler.templates_of(each))]
    assert not lacking, f"[workload.request-templates] each request must have its templates\nthese lack one: {lacking}"


merge = requirement(
    "provisioning.merge",
    "Identical pod sets share one template of their request, unless they have been given different flavors. Each is "
    "sent to the provisioned nodes.",
    level=SHOULD,
    sources=[f"{DOCS}#L15", f"{DOCS}#L96-L115", f"{KEP}#L101-L113"],
    jobs=["job"],
)


def submit_twins(scenario: Scenario, room_on_first_flavor: int) -> tuple[Autoscaler, Track, Object]:
    autoscaler = scenario.autoscaler(podSetMergePolicy="IdenticalPodTemplates")
    quotas = Quota(scenario.flavor(), room_on_first_flavor), Quota(scenario.flavor())
    queue = scenario.queue(*quotas, checks=[autoscaler.name])
    pod_set = {"count": 1, "template": scenario.adapter.template(scenario.draft(), scenario.adapter.resizable)}
    workload = scenario.workload(queue, podSets=[pod_set | {"name": name} for name in ("first", "second")])
    return autoscaler, workload, autoscaler.wait_request(workload)


def assert_counts(request: Object, expected: list[int]) -> None:
    counts = [each["count"] for each in request.get("spec.podSets")]
    assert counts == expected, f"[workload.request-merged] it must have a template for each flavor\nit has {counts}"


@merge.case("one-flavor")
def test_twins_share_a_template(scenario: Scenario) -> None:
    assert_counts(submit_twins(scenario, 2)[-1], [2])


@merge.case("two-flavors")
def test_twins_are_provisioned_on_their_own_flavors(scenario: Scenario) -> None:
    assert_counts(submit_twins(scenario, 1)[-1], [1, 1])


@merge.case("met")
def test_both_twins_name_the_request(scenario: Scenario) -> None:
    autoscaler, workload, made = submit_twins(scenario, 2)
    autoscaler.answer(made, "Provisioned")
    updates = workload.wait("Admitted").get("status.admissionChecks[0].podSetUpdates")
    linked = [each["name"] for each in updates if made.name in each.get("annotations", {}).values()]
    assert linked == ["first", "second"], f"[workload.request-linked] each pod set must name the request\n{linked} do"
