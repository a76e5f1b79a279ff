"""The requirements of suites/test_provisioning.py and test_devices.py."""

from mutants.fault import Fault, Injection, alter, reject, reword

CONFIG, REQUEST = "provisioningrequestconfigs", "provisioningrequests"
COUNT = "spec.spec.devices.requests[0].exactly.count"


def _fault(test: str, does: str, caught_at: str, injection: Injection) -> Fault:
    return Fault(test, does, "kueue", caught_at, injection, job="job")


FAULTS = [
    _fault(
        "provisioning.request/contents",
        "the job's parameter is lost",
        "job's parameters must go before",
        alter(f"CREATE {REQUEST}", {"spec.parameters.zone": "of-config"}),
    ),
    _fault(
        "provisioning.request/contents",
        "it is for one Pod",
        "must be for all Pods",
        alter(f"CREATE {REQUEST}", {"spec.podSets[0].count": 1}),
    ),
    _fault(
        "provisioning.request/contents",
        "the flavor's nodes are not selected",
        "must select the flavor's nodes",
        alter("podtemplates", {"template.spec.nodeSelector": None}),
    ),
    _fault(
        "provisioning.request/met",
        "an accepted request counts as met",
        "while its request is only accepted",
        reword(f"{REQUEST}/status", '"type": "Accepted"', '"type": "Provisioned"'),
    ),
    _fault(
        "provisioning.request/met",
        "the Pods do not name the request",
        "each Pod must name its request",
        reword("workloads/status", "/consume-provisioning-request", "/other"),
    ),
    _fault(
        "provisioning.managed-resources",
        "every resource is managed",
        "gets no ProvisioningRequest",
        alter(CONFIG, {"spec.managedResources": None}),
    ),
    _fault(
        "provisioning.retry",
        "it is never retried",
        r"Evicted=True \(AdmissionCheck\)",
        alter(CONFIG, {"spec.retryStrategy.backoffLimitCount": 0}),
    ),
    _fault(
        "provisioning.retry",
        "it is retried beyond its limit",
        "is deactivated",
        alter(CONFIG, {"spec.retryStrategy.backoffLimitCount": 5}),
    ),
    _fault(
        "provisioning.revoked",
        "an expired booking stops the job",
        "when its booking expires",
        reword(f"{REQUEST}/status", '"type": "BookingExpired"', '"type": "CapacityRevoked"'),
    ),
    _fault(
        "provisioning.revoked",
        "the job runs on",
        "is deactivated",
        reword(f"{REQUEST}/status", '"type": "CapacityRevoked"', '"type": "Unheeded"'),
    ),
    *(
        _fault(f"provisioning.clean-up/{case}", "the request stays", "is deleted", reject(f"DELETE {REQUEST}"))
        for case in ("finished", "deactivated")
    ),
    _fault("provisioning.config-edit", "the old request stays", "the new parameters", reject(f"DELETE {REQUEST}")),
    Fault("provisioning.clean-up/held", "the request stays", "kueue", "is deleted", job="job", defect="D161"),
    _fault(
        "provisioning.merge/one-flavor",
        "nothing is merged",
        "a template for each flavor",
        alter(CONFIG, {"spec.podSetMergePolicy": None}),
    ),
    Fault("provisioning.merge/two-flavors", "flavors are merged", "kueue", "for each flavor", job="job", defect="D186"),
    Fault(
        "provisioning.merge/met", "only the first is sent", "kueue", "must name the request", job="job", defect="D189"
    ),
    _fault("devices.charged", "a device is free", "must be charged 6", alter("resourceclaimtemplates", {COUNT: 1})),
    _fault(
        "devices.charged",
        "the quota does not count",
        "no devices that another has",
        reword("clusterqueues", '"nominalQuota": "7"', '"nominalQuota": "70"'),
    ),
    _fault(
        "devices.refused/unmapped",
        "the class counts as mapped",
        "gets no quota",
        reword("resourceclaimtemplates", "unmapped.example.com", "large.example.com"),
    ),
    _fault(
        "devices.refused/claim",
        "the claim is overlooked",
        "gets no quota",
        alter("CREATE jobs", {"spec.template.spec.resourceClaims": None}),
    ),
]
