"""Faults for what a job is charged."""

from mutants.fault import Fault, Injection, alter, reject
from mutants.faults.common import RUNS, SAME_QUOTAS

CHARGE = "status.admission.podSetAssignments[0].resourceUsage"


def misstate_charge(resource: str, quantity: str) -> Injection:
    return alter("workloads/status", {f'{CHARGE}."{resource}"': quantity}, lambda write: write.new.get(CHARGE))


FAULTS = [
    Fault(
        "quota.transformations",
        "the output is rounded up",
        "kueue",
        r"must be charged \d0.00 credits",
        misstate_charge("example.com/credits", "42"),
    ),
    Fault(
        "quota.transformations",
        "the input is charged too",
        "kueue",
        "must be charged 20.00 credits",
        misstate_charge("example.com/shares", "1"),
    ),
    Fault(
        "quota.excluded/quota",
        "an excluded resource is charged",
        "kueue",
        "must not be charged",
        misstate_charge("excluded.example.com/device", "2"),
    ),
    Fault(
        "quota.excluded/topology",
        "an excluded resource takes no room",
        "kueue",
        "devices are all taken",
        alter(
            "CREATE nodes",
            {f'status.{field}."excluded.example.com/device"': "64" for field in ("capacity", "allocatable")},
        ),
    ),
    *(
        Fault(f"quota.requests/{case}", does, "kueue", "must be charged", misstate_charge("cpu", "10m"))
        for case, does in {
            "two-containers": "only the first container is charged",
            "init-container": "init containers are not charged",
            "sidecar": "sidecars are not charged",
            "overhead": "overhead is not charged",
            "limit": "a limit does not stand in for a request",
            "pod-level-request": "Pod-level resources are not charged",
            "default-request": "the namespace's default is not charged",
        }.items()
    ),
    Fault(
        "quota.requests/pod-level-limit",
        "Pod-level limits are not charged",
        "kueue",
        "must be charged",
        misstate_charge("cpu", "10m"),
    ),
    Fault(
        "quota.every-resource/memory",
        "memory is not limited",
        "kueue",
        "lacks one unit of memory",
        alter("clusterqueues", {"spec.resourceGroups[0].flavors[0].resources[1].nominalQuota": "1Pi"}),
    ),
    Fault("quota.every-resource/pods", "a job waits though every resource suffices", "kueue", RUNS, SAME_QUOTAS),
    Fault(
        "quota.reclaimed/next-job",
        "nothing is reclaimed",
        "kueue",
        "the ClusterQueue is charged",
        reject("workloads/status", lambda write: write.new.get("status.reclaimablePods")),
        job="job",
    ),
    Fault(
        "quota.reclaimed/restart",
        "a restarted job is charged in part",
        "kueue",
        "the ClusterQueue is charged",
        job="jobset",
        defect="D33",
    ),
]
