"""Quota for the devices that Pods claim through Dynamic Resource Allocation."""

from conformance import NEVER_SCHEDULED, SHOULD, Job, Queue, Quota, Scenario, Variant, requirement

KEP = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/keps/2941-DRA/README.md?plain=1"
GPUS, LARGE, SMALL = "example.com/gpus", "large.example.com", "small.example.com"
# Kueue v0.18 has renamed the first gate to the second. One that a build does not know is left out.
WITH_DEVICES = Variant(
    "with-devices",
    {
        "kueue": {
            "featureGates": {"DynamicResourceAllocation": True, "KueueDRAIntegration": True},
            "resources": {"deviceClassMappings": [{"name": GPUS, "deviceClassNames": [LARGE, SMALL]}]},
        }
    },
)


def queue_with_gpus(scenario: Scenario, count: int) -> Queue:
    return scenario.queue(Quota(scenario.flavor(), also={GPUS: str(count)}))


def submit(scenario: Scenario, queue: Queue, claims: dict[str, dict[str, object]]) -> Job:
    """No driver would allocate the devices, so its Pods stay unbound."""
    return scenario.submit(queue=queue, size=2, template={"spec": claims["spec"] | NEVER_SCHEDULED["spec"]})


@requirement(
    "devices.charged",
    "Each Pod is charged the devices of its claims, under the resource that their classes map to. A job waits until "
    "that many are free.",
    sources=[f"{KEP}#L179-L184", f"{KEP}#L197-L207"],
    jobs=["job"],
    variant=WITH_DEVICES,
)
def test_devices_of_two_classes_take_one_quota(scenario: Scenario) -> None:
    queue, claims = queue_with_gpus(scenario, 7), scenario.claim_template({LARGE: 2, SMALL: 1})
    first = submit(scenario, queue, claims)
    charged = first.wait_admitted().get(f'status.admission.podSetAssignments[0].resourceUsage."{GPUS}"')
    assert charged == "6", f"[workload.devices] two Pods with three devices each must be charged 6\nit is {charged}"
    second = submit(scenario, queue, claims)
    second.assert_unadmitted("[quota.exceeded] a job gets no devices that another has", "quota")
    first.delete()
    second.wait_admitted()


refused = requirement(
    "devices.refused",
    "A job gets no quota if it claims a class that has no mapping, or names a ResourceClaim in place of a template.",
    sources=[f"{KEP}#L235-L239", f"{KEP}#L881"],
    jobs=["job"],
    variant=WITH_DEVICES,
)


@refused.case("", level=SHOULD, cases={"unmapped": "unmapped"})
@refused.case("", cases={"claim": "claim"})
def test_devices_that_cannot_be_counted_keep_a_job_out(scenario: Scenario, case: str) -> None:
    queue, claims = queue_with_gpus(scenario, 100), scenario.claim_template({"unmapped.example.com": 1})
    if case == "claim":
        claims = {"spec": {"resourceClaims": [{"name": "devices", "resourceClaimName": "shared"}]}}
    job = submit(scenario, queue, claims)
    job.workload.never(
        "[workload.devices-refused] the Workload gets no quota",
        lambda now: now.has("QuotaReserved"),
        until=lambda: (job.workload.wait("QuotaReserved", False), scenario.submit(queue=queue).wait_admitted()),
    )
