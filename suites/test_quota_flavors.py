"""Which flavor a job gets."""

from conformance import CLUSTER_QUEUE, Flavor, Job, Quota, Scenario, cpu, requirement

LINUX = {"kubernetes.io/os": "linux"}


def assert_given(job: Job, flavor: Flavor, resource: str = "cpu") -> None:
    given = {each["flavors"].get(resource) for each in job.wait_admitted().get("status.admission.podSetAssignments")}
    assert given == {flavor.name}, f"[workload.flavor] every pod set must get {resource} of {flavor.name}, not {given}"


@requirement(
    "quota.flavor-order",
    "A job gets the first of its queue's flavors that has room.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L227-L232"
    ],
)
def test_full_flavor_is_passed_over(scenario: Scenario) -> None:
    first, second = scenario.flavor(), scenario.flavor()
    queue = scenario.queue(Quota(first, scenario.job_size()), Quota(second))
    early = scenario.submit(queue=queue)
    assert_given(early, first)
    late = scenario.submit(queue=queue)
    assert_given(late, second)
    late.wait_running()
    early.wait_running()
    early.end()
    queue.wait_usage(cpu(late.size))
    assert_given(scenario.submit(queue=queue), first)


selector = requirement(
    "quota.flavor-selector",
    "A template's nodeSelector and node affinity rule out the flavors whose labels contradict them, and no others.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L32-L43",
        "https://github.com/kubernetes-sigs/kueue/pull/12449",
    ],
)


@selector.case("selector")
def test_selector_rules_out_a_flavor(scenario: Scenario) -> None:
    first, second = scenario.flavor(), scenario.flavor()
    template = {"spec": {"nodeSelector": dict(second.node_labels)}}
    job = scenario.submit(queue=scenario.queue(Quota(first), Quota(second)), template=template)
    assert_given(job, second)
    job.wait_running()


@selector.case("affinity")
def test_affinity_rules_out_a_flavor(scenario: Scenario) -> None:
    first, second = scenario.flavor(), scenario.flavor()
    draft = scenario.draft(queue=scenario.queue(Quota(first), Quota(second)))
    for pod_set in scenario.adapter.pod_sets:
        affinity = scenario.adapter.template(draft, pod_set)["spec"]["affinity"]["nodeAffinity"]
        (term,) = affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
        term["matchExpressions"] += [
            {"key": key, "operator": "NotIn", "values": [value]} for key, value in first.node_labels.items()
        ]
    job = scenario.submit(draft)
    assert_given(job, second)
    job.wait_running()


@selector.case("key-of-another-flavor")
def test_flavor_is_judged_by_its_own_labels(scenario: Scenario) -> None:
    silent, labelled = scenario.flavor(), scenario.flavor(also=LINUX)
    queue = scenario.queue(Quota(silent), Quota(labelled, 0))
    job = scenario.submit(queue=queue, template={"spec": {"nodeSelector": LINUX}})
    assert_given(job, silent)
    job.wait_running()


@requirement(
    "quota.resource-groups",
    "Resources in different groups get flavors of their own, and a Pod gets the labels and tolerations of both.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L87-L96",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L38-L48",
    ],
)
def test_pod_gets_the_flavors_of_all_its_resources(scenario: Scenario) -> None:
    toleration = {"key": "example.com/memory", "operator": "Exists"}
    of_cpu, of_memory = scenario.flavor(), scenario.flavor(nodeLabels=LINUX, tolerations=[toleration])
    job = scenario.submit(queue=scenario.queue(Quota(of_cpu), Quota(of_memory, 2**40, resource="memory")))
    assert_given(job, of_cpu)
    assert_given(job, of_memory, "memory")
    job.wait_created()
    for flavor in (of_cpu, of_memory):
        job.assert_on_flavor(flavor)
    for pod in job.wait_running():
        assert toleration in pod.tolerations, (
            f"[injected.flavor-tolerations] {job.title_of(pod)} must have the tolerations of each of its flavors"
        )


fungibility = requirement(
    "quota.fungibility",
    "flavorFungibility decides whether a job borrows or preempts in one flavor, or goes on to the next.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/cluster_queue.md?plain=1#L504-L522"
    ],
)
POLICIES = {"stop": "MayStopSearch", "next": "TryNextFlavor"}


@fungibility.case("borrow", cases=POLICIES)
def test_job_borrows_or_goes_on(scenario: Scenario, case: str) -> None:
    first, second, cohort = scenario.flavor(), scenario.flavor(), scenario.name("cohort")
    scenario.queue(Quota(first), cohortName=cohort).wait_active()
    policy = {"whenCanBorrow": case, "whenCanPreempt": "TryNextFlavor"}
    queue = scenario.queue(Quota(first, 0), Quota(second), cohortName=cohort, flavorFungibility=policy)
    assert_given(scenario.submit(queue=queue), first if case == "MayStopSearch" else second)


@fungibility.case("preempt", cases=POLICIES)
def test_job_preempts_or_goes_on(scenario: Scenario, case: str) -> None:
    first, second = scenario.flavor(), scenario.flavor()
    queue = scenario.queue(
        Quota(first, scenario.job_size()),
        Quota(second),
        preemption={"withinClusterQueue": "LowerPriority"},
        flavorFungibility={"whenCanBorrow": "MayStopSearch", "whenCanPreempt": case},
    )
    victim = scenario.submit(queue=queue)
    victim.wait_running()
    high = scenario.ranked(1)
    job = scenario.submit(queue=queue, labels=high)
    if case == "MayStopSearch":
        victim.workload.wait("Evicted", reason="Preempted")
    else:
        victim.workload.never("nothing is preempted", lambda now: now.has("Evicted"), until=job.wait_admitted)
        assert_given(job, second)


@requirement(
    "quota.flavor-checks",
    "An admission check with onFlavors is only for the Workloads that get those flavors. One without is for all, even "
    "while they wait for quota.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/admission_check/_index.md?plain=1#L75-L79",
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/admission_check/_index.md?plain=1#L111-L117",
        "https://github.com/kubernetes-sigs/kueue/pull/9359",
    ],
    cases={"other-flavor": False, "its-flavor": True},
)
def test_check_follows_the_flavor(scenario: Scenario, case: bool) -> None:
    scenario.watch(CLUSTER_QUEUE)
    plain, guarded = scenario.flavor(), scenario.flavor()
    general, special = scenario.admission_check(), scenario.admission_check()
    strategy = {"admissionChecks": [{"name": general.name}, {"name": special.name, "onFlavors": [guarded.name]}]}
    queue = scenario.queue(Quota(plain, 0), Quota(guarded, 0), admissionChecksStrategy=strategy)
    queue.wait_active()
    job = scenario.submit(queue=queue)
    job.wait_unadmitted("quota")
    if not case:
        scenario.outwait_retries()
        job.workload.wait_until("[workload.general-check] the waiting Workload lists the check", general.state_in)
    queue.set_quotas(Quota(plain, 0 if case else job.size), Quota(guarded, job.size if case else 0))
    general.answer(job, "Ready")
    if case:
        job.workload.never(
            "the job is not admitted while its flavor's check is pending",
            lambda now: now.has("Admitted"),
            until=scenario.outwait_retries,
        )
        special.answer(job, "Ready")
    job.wait_running()
