"""Faults for which flavor a job gets. To take a field out of a queue is to have Kueue ignore it."""

from conformance import Scenario
from mutants.fault import Fault, alter, keep, on_write, reword
from mutants.faults.common import ADMITTED, CPU, RUNS, SUSPEND, WORKER, drop_last_check
from mutants.webhook import Write


def swap_flavors(scenario: Scenario, write: Write) -> None:
    flavors = "spec.resourceGroups[0].flavors"
    write.put({flavors: write.new.get(flavors)[::-1]})


def keep_tolerations(scenario: Scenario, write: Write) -> None:
    if write.old.get(SUSPEND) or write.new.get(SUSPEND):
        before, now = (each.get(f"{WORKER}.spec.tolerations", []) for each in (write.old, write.new))
        write.put({f"{WORKER}.spec.tolerations": [*now, *(each for each in before if each not in now)]})


def drop_first_check(scenario: Scenario, write: Write) -> None:
    path = "spec.admissionChecksStrategy.admissionChecks"
    if checks := write.new.get(path):
        write.put({path: checks[1:]})


FAULTS = [
    Fault(
        "quota.other-flavor",
        "Pods keep the first flavor's toleration",
        "mpi-operator",
        "must not keep the first flavor's toleration",
        alter("CREATE pods", {"spec.tolerations": [{"key": "example.com/first", "operator": "Exists"}]}),
    ),
    Fault(
        "quota.other-flavor",
        "a stop leaves the first flavor's toleration in the job",
        "kueue",
        "must not keep the first flavor's toleration",
        on_write("UPDATE JOB", keep_tolerations),
    ),
    Fault(
        "quota.other-flavor",
        "Pods keep the first flavor's selector",
        "mpi-operator",
        "must not keep the first flavor's selector",
        alter("CREATE pods", {'spec.nodeSelector."kubernetes.io/os"': "linux"}),
    ),
    Fault(
        "quota.flavor-taints/not-tolerated",
        "a flavor's taints are ignored",
        "kueue",
        "the first flavor that it tolerates",
        alter("resourceflavors", {"spec.nodeTaints": None}),
    ),
    Fault(
        "quota.flavor-taints/by-the-job",
        "the job's toleration does not count",
        "kueue",
        "the first flavor that it tolerates",
        reword("resourceflavors", "example.com/reserved", "unseen"),
    ),
    Fault(
        "quota.flavor-taints/by-the-flavor",
        "the flavor's toleration does not count",
        "kueue",
        "the first flavor that it tolerates",
        alter("resourceflavors", {"spec.tolerations": None}),
    ),
    Fault(
        "quota.flavor-order",
        "the last flavor is tried first",
        "kueue",
        "every pod set must get cpu",
        on_write("CREATE clusterqueues", swap_flavors),
    ),
    Fault(
        "quota.flavor-order",
        "a full flavor is not passed over",
        "kueue",
        "every pod set must get cpu",
        alter("CREATE clusterqueues", {f"{CPU}.nominalQuota": "1"}),
    ),
    Fault(
        "quota.flavor-selector/selector",
        "a selector rules out every flavor",
        "kueue",
        "its Workload is admitted",
        alter("resourceflavors", {'spec.nodeLabels."batch-conformance.test/flavor"': "another"}),
    ),
    Fault(
        "quota.flavor-selector/affinity",
        "node affinity rules out no flavor",
        "kueue",
        "every pod set must get cpu",
        reword("CREATE JOB", '"NotIn"', '"In"'),
    ),
    Fault(
        "quota.flavor-selector/key-of-another-flavor",
        "a selector rules out a flavor that lacks its key",
        "kueue",
        ADMITTED,
        alter("resourceflavors", {'spec.nodeLabels."kubernetes.io/os"': "another"}),
    ),
    Fault(
        "quota.resource-groups",
        "only the first flavor's tolerations are added",
        "kueue",
        "the tolerations of each of its flavors",
        alter("resourceflavors", {"spec.tolerations": None}),
    ),
    Fault(
        "quota.resource-groups",
        "only the first flavor's labels are added",
        "kueue",
        "flavor's node labels",
        alter("resourceflavors", {'spec.nodeLabels."kubernetes.io/os"': None}),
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
    *(
        Fault(
            f"quota.fungibility/{case}",
            f"{policy} is taken as {other}",
            "kueue",
            step,
            reword("clusterqueues", policy, other),
        )
        for case, policy, other, step in (
            ("borrow-stop", "MayStopSearch", "TryNextFlavor", "every pod set must get cpu"),
            ("preempt-next", "TryNextFlavor", "MayStopSearch", "nothing is preempted"),
        )
    ),
    Fault(
        "quota.flavor-checks/its-flavor",
        "a check for one flavor is left out",
        "kueue",
        "not admitted while its flavor's check is pending",
        on_write("CREATE clusterqueues", drop_last_check),
    ),
    Fault(
        "quota.flavor-checks/other-flavor",
        "a check for one flavor is for all",
        "kueue",
        RUNS,
        reword("clusterqueues", '"onFlavors"', '"unseen"'),
    ),
    Fault(
        "quota.flavor-checks/other-flavor",
        "a check for all flavors is left out",
        "kueue",
        "the waiting Workload lists the check",
        on_write("CREATE clusterqueues", drop_first_check),
    ),
    Fault(
        "quota.flavor-edit",
        "a flavor keeps its taint",
        "kueue",
        "its Workload is admitted",
        keep("resourceflavors", "spec.nodeTaints"),
    ),
]
