"""Faults for what a job is charged, which flavor it gets, and what wakes it."""

from conformance import Scenario
from mutants.fault import Fault, Injection, alter, on_write, reject, reword
from mutants.faults.common import CPU, KUEUE, drop_last_check
from mutants.webhook import Write

CHARGE = "status.admission.podSetAssignments[0].resourceUsage"
GETS_QUOTA = "gets no quota"


def misstate_charge(resource: str, quantity: str) -> Injection:
    return alter("workloads/status", {f'{CHARGE}."{resource}"': quantity}, lambda write: write.new.get(CHARGE))


def swap_flavors(scenario: Scenario, write: Write) -> None:
    flavors = "spec.resourceGroups[0].flavors"
    write.put({flavors: write.new.get(flavors)[::-1]})


def keep(resource: str, path: str) -> Injection:
    """An edit of that field has no effect, as if the controller had not seen it."""
    return on_write(f"UPDATE {resource}", lambda _, write: write.put({path: write.old.get(path)}))


FAULTS = [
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
        "quota.every-resource/memory",
        "memory is not limited",
        "kueue",
        "lacks one unit of memory",
        alter("clusterqueues", {"spec.resourceGroups[0].flavors[0].resources[1].nominalQuota": "1Pi"}),
    ),
    Fault(
        "quota.reclaimed/next-job",
        "nothing is reclaimed",
        "kueue",
        "the ClusterQueue is charged",
        reject("workloads/status", lambda write: write.new.get("status.reclaimablePods")),
        job="job",
    ),
    Fault(
        "quota.transformations",
        "the output is rounded up",
        "kueue",
        "must be charged 20.00 credits",
        misstate_charge("example.com/credits", "21"),
    ),
    Fault(
        "quota.excluded/quota",
        "an excluded resource is charged",
        "kueue",
        "must not be charged",
        misstate_charge("excluded.example.com/device", "1"),
    ),
    Fault(
        "quota.flavor-order",
        "the last flavor is tried first",
        "kueue",
        "every pod set must get cpu",
        on_write("CREATE clusterqueues", swap_flavors),
    ),
    Fault(
        "quota.flavor-selector/selector",
        "a selector rules out every flavor",
        "kueue",
        "its Workload is admitted",
        alter("resourceflavors", {'spec.nodeLabels."batch-conformance.test/flavor"': "another"}),
    ),
    Fault(
        "quota.resource-groups",
        "only the first flavor's tolerations are added",
        "kueue",
        "the tolerations of each of its flavors",
        alter("resourceflavors", {"spec.tolerations": None}),
    ),
    Fault(
        "quota.fungibility/borrow-next",
        "whenCanBorrow is ignored",
        "kueue",
        "every pod set must get cpu",
        alter("clusterqueues", {"spec.flavorFungibility": None}),
    ),
    Fault(
        "quota.fungibility/preempt-stop",
        "whenCanPreempt is ignored",
        "kueue",
        r"Evicted=True \(Preempted\)",
        alter("clusterqueues", {"spec.flavorFungibility": None}),
    ),
    Fault(
        "quota.flavor-checks/its-flavor",
        "a check for one flavor is left out",
        "kueue",
        "not admitted while its flavor's check is pending",
        on_write("CREATE clusterqueues", drop_last_check),
    ),
    Fault(
        "quota.priority-order",
        "priority does not order a queue",
        "kueue",
        "Pods of the job run",
        alter("CREATE mpijobs", {f'metadata.labels."{KUEUE}/priority-class"': None}),
    ),
    Fault(
        "quota.lend",
        "lendingLimit is ignored",
        "kueue",
        "one Pod more than is lent",
        alter("clusterqueues", {f"{CPU}.lendingLimit": None}),
    ),
    Fault(
        "quota.cohort-tree/limit",
        "a Cohort's borrowingLimit is ignored",
        "kueue",
        "one Pod more than the limit",
        alter("cohorts", {f"{CPU}.borrowingLimit": None}),
    ),
    Fault(
        "quota.fair-sharing",
        "no queue preempts for its share",
        "kueue",
        "Pods of the job run",
        alter("CREATE clusterqueues", {"spec.preemption": None}),
    ),
    Fault(
        "quota.flavor-edit",
        "a flavor keeps its taint",
        "kueue",
        "its Workload is admitted",
        keep("resourceflavors", "spec.nodeTaints"),
    ),
    Fault(
        "quota.queue-edit/new-lender",
        "a queue is in no cohort",
        "kueue",
        "Pods of the job run",
        alter("CREATE clusterqueues", {"spec.cohortName": None}),
    ),
    Fault(
        "quota.namespace-selector",
        "a queue selects every namespace",
        "kueue",
        GETS_QUOTA,
        on_write("CREATE clusterqueues", lambda _, write: write.put({"spec.namespaceSelector.matchLabels": None})),
    ),
    Fault(
        "quota.limit-range/outside",
        "a LimitRange's minimum is ignored",
        "kueue",
        GETS_QUOTA,
        reword("limitranges", '"20m"', '"10m"'),
    ),
    Fault(
        "quota.reactivate/rejected-check",
        "a Workload cannot be reactivated",
        "kueue",
        "gets quota again",
        alter("UPDATE workloads", {"spec.active": False}, lambda write: write.changes("spec.active")),
    ),
]
