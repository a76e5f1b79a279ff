"""Parts of Kueue that its configuration turns on or off."""

from conformance import (
    BATCH_JOB,
    NEVER_SCHEDULED,
    SHOULD,
    Capability,
    Quota,
    Scenario,
    Variant,
    amount,
    cpu,
    requirement,
)

KUEUE = "kueue.x-k8s.io"
EXCLUDED, SHARES, CREDITS = "excluded.example.com/device", "example.com/shares", "example.com/credits"
SLOTS, UNMANAGED = "example.com/slots", "example.com/unmanaged"
NOT_THE_SYSTEMS = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", "kueue-system"]}
# One variant for all, so that Kueue restarts once.
CONFIGURED = Variant(
    "configured-kueue",
    {
        "kueue": {
            "resources": {
                "excludeResourcePrefixes": ["excluded.example.com"],
                "transformations": [
                    {"input": SHARES, "strategy": "Replace", "multiplyBy": "cpu", "outputs": {CREDITS: "2"}},
                    {"input": SLOTS, "strategy": "Replace", "outputs": {"cpu": cpu(1)}},
                ],
            },
            "fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]},
            "featureGates": {"TASFailedNodeReplacementFailFast": False},
            "managedJobsNamespaceSelector": {
                "matchExpressions": [NOT_THE_SYSTEMS, {"key": UNMANAGED, "operator": "DoesNotExist"}]
            },
        }
    },
)
OWN_NODES = [Capability.SIMULATED_NODES]


@requirement(
    "quota.transformations",
    "A resource transformation charges its outputs in place of its input, and rounds nothing on the way.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/administer_cluster_quotas.md?plain=1#L404-L419",
        "https://github.com/kubernetes-sigs/kueue/pull/12962",
    ],
    variant=CONFIGURED,
)
def test_transformed_resource_is_charged_as_its_output(scenario: Scenario) -> None:
    queue = scenario.queue(Quota(scenario.flavor(), also={CREDITS: "1M"}))
    job = scenario.submit(queue=queue, requests={SHARES: "1000"}, template=NEVER_SCHEDULED)
    for assignment in job.wait_admitted().get("status.admission.podSetAssignments"):
        charged, wanted = assignment["resourceUsage"], 2 * 1000 * (amount(cpu(assignment["count"])) or 0)
        assert (amount(charged.get(CREDITS)), charged.get(SHARES)) == (wanted, None), (
            f"[workload.transformed] the pod set {assignment['name']} must be charged {wanted} credits, not {charged}"
        )


@requirement(
    "quota.transformations-add-up",
    "The output of a transformation is added to what a Pod requests of that resource itself.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/tasks/manage/administer_cluster_quotas.md?plain=1#L417-L419"
    ],
    jobs=["job"],
    variant=CONFIGURED,
)
def test_output_and_request_of_one_resource_are_both_charged(scenario: Scenario) -> None:
    queue = scenario.queue()
    for _ in range(20):  # a Go map has a new order each time
        job = scenario.submit(queue=queue, size=1, requests={SLOTS: "2"}, template=NEVER_SCHEDULED)
        charged = job.wait_admitted().get("status.admission.podSetAssignments[0].resourceUsage.cpu")
        assert charged == cpu(3), f"[workload.transformed] the Pod must be charged {cpu(3)} of CPU\nit is {charged}"


@requirement(
    "quota.without-fungibility",
    "With the feature gate FlavorFungibility off, a job that fits no flavor waits, and does not hold up one that fits.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/concepts/cluster_queue.md?plain=1#L186-L203"
    ],
    jobs=["job"],
    # Kueue refuses to start if a gate is on that depends on one that is off.
    variant=Variant(
        "without-fungibility",
        {"kueue": {"featureGates": {"FlavorFungibility": False, "FlavorFungibilityPreserveScanProgress": False}}},
    ),
)
def test_small_job_passes_one_that_fits_no_flavor(scenario: Scenario) -> None:
    queue = scenario.queue(Quota(scenario.flavor(), 3), Quota(scenario.flavor(), 3))
    for _ in range(2):
        scenario.submit(queue=queue, size=2).wait_admitted()
    urgent = scenario.ranked(10)
    scenario.submit(queue=queue, size=2, labels=urgent).wait_unadmitted("quota")
    scenario.submit(queue=queue, size=1).wait_admitted()


@requirement(
    "quota.unmanaged-namespace",
    "A job in a namespace that Kueue does not manage runs, though the namespace has a LocalQueue named default.",
    level=SHOULD,
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/tasks/manage/enforce_job_management/opt_in_namespace_management.md?plain=1#L63"
    ],
    jobs=["job", "mpijob"],
    variant=CONFIGURED,
)
def test_default_queue_takes_no_job_of_an_unmanaged_namespace(scenario: Scenario) -> None:
    scenario.require_feature_gate("LocalQueueDefaulting")
    scenario.edit(scenario.namespace, {f'metadata.labels."{UNMANAGED}"': "true"})
    scenario.queue(name="default", held=True).wait_held()
    job = scenario.submit()
    assert not job.was_held_from_the_start(), "[webhook.left-alone] the job must not be stored suspended"
    job.wait_running()


excluded = requirement(
    "quota.excluded",
    "An excluded resource needs no quota. It still takes room on a node that topology-aware scheduling assigns.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/manage/administer_cluster_quotas.md?plain=1#L388-L402",
        "https://github.com/kubernetes-sigs/kueue/pull/12035",
    ],
    variant=CONFIGURED,
)


@excluded.case("quota")
def test_excluded_resource_needs_no_quota(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), requests={EXCLUDED: "1"}, template=NEVER_SCHEDULED)
    for assignment in job.wait_admitted().get("status.admission.podSetAssignments"):
        assert EXCLUDED not in assignment["resourceUsage"], "[workload.excluded] the resource must not be charged"


@excluded.case("topology", features=["topology"], needs=OWN_NODES)
def test_excluded_resource_takes_room(scenario: Scenario) -> None:
    racks = scenario.racks({"a": [{EXCLUDED: str(scenario.job_size())}]})
    queue = scenario.queue(Quota(racks.flavor))
    scenario.submit(queue=queue, requests={EXCLUDED: "1"}, template=racks.required).wait_running()
    job = scenario.submit(queue=queue, requests={EXCLUDED: "1"}, template=racks.required)
    job.assert_unadmitted("[workload.no-room] a job gets no node whose devices are all taken", "topology")


@requirement(
    "quota.fair-sharing",
    "With fair sharing, a queue preempts in its cohort until it borrows as much as the other, and no further.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/preemption.md?plain=1#L119-L148"
    ],
    variant=CONFIGURED,
)
def test_borrowers_end_with_equal_shares(scenario: Scenario) -> None:
    flavor = scenario.flavor()
    pool = scenario.cohort(Quota(flavor, 2 * scenario.job_size()))
    early, late = (
        scenario.queue(Quota(flavor, 0), cohortName=pool.name, preemption={"reclaimWithinCohort": "Any"})
        for _ in range(2)
    )
    borrowers = [scenario.submit(queue=early) for _ in range(2)]
    for borrower in borrowers:
        borrower.wait_running()
    scenario.submit(queue=late).wait_running()
    greedy = scenario.submit(queue=late)
    greedy.workload.never(
        "[workload.fair-share] a job that would make the shares unequal gets no quota",
        lambda now: now.has("QuotaReserved"),
        until=lambda: (greedy.wait_unadmitted("quota"), scenario.outwait_retries()),
    )
    victims = [job for job in borrowers if any(version.has("Evicted") for version in job.workload.versions())]
    assert len(victims) == 1, f"[workload.fair-share] one job must be preempted, not {len(victims)}"


@requirement(
    "topology.evict-while-replacing",
    "A Workload that waits for a node's replacement can still be evicted.",
    sources=[
        "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/topology_aware_scheduling.md?plain=1#L192-L208",
        "https://github.com/kubernetes-sigs/kueue/pull/10692",
    ],
    features=["topology"],
    needs=OWN_NODES,
    variant=CONFIGURED,
)
def test_check_evicts_a_job_with_a_failed_node(scenario: Scenario) -> None:
    racks, check = scenario.racks({"a": [scenario.job_size()]}), scenario.admission_check()
    queue = scenario.queue(Quota(racks.flavor), checks=[check.name])
    job = scenario.submit(queue=queue, template=racks.required | NEVER_SCHEDULED)
    check.answer(job, "Ready")
    job.wait_admitted()
    job.wait_created()
    scenario.delete(next(iter(racks.nodes.values())))
    job.workload.wait_until("the Workload names its failed node", lambda now: now.get("status.unhealthyNodes"))
    check.answer(job, "Retry")
    job.wait_evicted("AdmissionCheck")


@requirement(
    "adapter.integration-off",
    "Kueue does not suspend a job of a kind that is not among its frameworks.",
    sources=["https://github.com/kubernetes-sigs/kueue/pull/10328"],
    level=SHOULD,
    method="Suspend",
    jobs=["mpijob"],
    variant=Variant("without-batch-job", {"kueue": {"integrations": {"frameworks": ["kubeflow.org/mpijob"]}}}),
)
def test_batch_job_is_left_alone(scenario: Scenario) -> None:
    queue = scenario.queue()
    template = scenario.adapter.template(scenario.draft(template=NEVER_SCHEDULED), "worker")
    spec = {"parallelism": 0, "template": {"spec": template["spec"] | {"restartPolicy": "Never"}}}
    metadata = {"labels": {f"{KUEUE}/queue-name": queue.name}}
    stored = scenario.create(BATCH_JOB.new("unmanaged", metadata=metadata, spec=spec))
    assert not stored.get("spec.suspend"), "[webhook.left-alone] the batch Job must not be stored suspended"
    scenario.delete(stored)
    scenario.submit(queue=queue).wait_running()
