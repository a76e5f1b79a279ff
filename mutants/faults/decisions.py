"""The requirements that the search of queues has led to. A real defect of the default Kueue breaks most."""

from conformance import locations
from mutants.fault import Fault, alter
from mutants.webhook import Write

CORPUS = locations.SUITES / "corpus"
THRESHOLD = "spec.preemption.borrowWithinCohort.maxPriorityThreshold"
CONSUMED = "status.fairSharing.admissionFairSharingStatus.consumedResources.cpu"
FIRST_TOTAL = "status.flavorsReservation[0].resources[0].total"


def has_had_two_workloads(write: Write) -> bool:
    """Or has been given the wrong total since."""
    count = write.old.get("status.pendingWorkloads", 0) + write.old.get("status.admittedWorkloads", 0)
    return bool(count > 1 or write.old.get(FIRST_TOTAL) == "7")


FAULTS = [
    Fault(
        "quota.pending-count/local-queue-deleted",
        "the job stays counted",
        "kueue",
        "counts no job",
        job="job",
        defect="D123",
    ),
    Fault(
        "quota.preempt-and-borrow",
        "no victim is chosen",
        "kueue",
        r"Evicted=True \(Preempted\)",
        job="job",
        defect="D124",
    ),
    Fault("quota.waits-quietly/two-resources", "the message changes", "kueue", "must be left alone", defect="D129"),
    Fault("quota.waits-quietly/group", "it names either pod set", "kueue", "must be left alone", defect="D153"),
    Fault("topology.room-after-restart", "it panics", "kueue", "keeps running", job="job", defect="D151"),
    Fault("topology.leader-selector", "the workers' nodes count", "kueue", "assigned to its node", defect="D152"),
    Fault("topology.replace-leader", "the group is split", "kueue", "stays in the rack", defect="D154"),
    Fault("topology.leader-placement", "it takes the workers' node", "kueue", "is admitted", defect="D156"),
    Fault("topology.room-beside-a-waiter", "the room is kept", "kueue", "is admitted", job="job", defect="D157"),
    Fault("topology.replace-beside-a-waiter", "it is passed over", "kueue", "spare node", job="job", defect="D158"),
    Fault("topology.full-node", "it seems empty", "kueue", "room of another", job="job", defect="D155"),
    Fault("quota.fair-reclaim-removed-flavor", "it has no share", "kueue", "Evicted=True", job="job", defect="D192"),
    Fault("adapter.restore-keeps-early-edits", "it is undone", "kueue", "keep the label", job="job", defect="D194"),
    Fault("adapter.move-after-eviction", "it stays", "kueue", "follows the label", job="job", defect="D198"),
    Fault("quota.fair-reclaim", "the victim goes first", "kueue", "again and again", job="job", defect="D130"),
    Fault("quota.waits-quietly/two-flavors", "the attempts go round", "kueue", "must be left alone", defect="D125"),
    Fault("quota.huge-amounts/request", "the request is free", "kueue", "gets none", job="job", defect="D126"),
    Fault("quota.huge-amounts/quota", "the quota is negative", "kueue", "is admitted", job="job", defect="D127"),
    Fault(
        "quota.huge-amounts/request-leaves",
        "the usage stays wrong",
        "kueue",
        "that of the first job",
        alter("clusterqueues/status", {FIRST_TOTAL: "7"}, has_had_two_workloads),
        job="job",
    ),
    Fault("quota.fair-lone-queue", "it panics", "kueue", "keeps running", job="job", defect="D131"),
    Fault("quota.borrow-before-preempting", "it preempts", "kueue", "not preempted", job="job", defect="D132"),
    Fault("quota.borrow-without-victims", "it waits", "kueue", "is admitted", job="job", defect="D145"),
    Fault("quota.negative-request", "it is accepted", "kueue", "is refused", job="job", defect="D147"),
    Fault("quota.share-rises", "nothing is retried", "kueue", "Evicted=True", job="job", defect="D148"),
    *(
        Fault(
            f"quota.drain-without-local-queue/{case}", "it runs on", "kueue", "Evicted=True", job="job", defect="D149"
        )
        for case in ("deleted", "stopped")
    ),
    Fault("quota.preemption-ends", "they go round", "kueue", "again and again", job="job", defect="D150"),
    Fault("quota.borrower-leaves", "nothing is retried", "kueue", "is admitted", job="job", defect="D133"),
    Fault("quota.priority-lowered", "nothing is retried", "kueue", "Evicted=True", job="job", defect="D134"),
    Fault("quota.cohort-cycle", "all queues stop", "kueue", "another tree", job="job", defect="D128"),
    Fault("quota.late-retry", "the answer stays", "kueue", "gets quota again", job="job", defect="D135"),
    Fault("quota.fair-one-victim", "it takes another", "kueue", "one job must be", job="job", defect="D136"),
    Fault("quota.cycle-and-namespace", "it panics", "kueue", "keeps running", job="job", defect="D137"),
    *(
        Fault(
            f"quota.freed-without-local-queue/{case}",
            "nothing is retried",
            "kueue",
            "is admitted",
            job="job",
            defect="D138",
        )
        for case in ("deleted", "stopped")
    ),
    Fault("quota.preempt-to-borrow", "the victim goes first", "kueue", "again and again", job="job", defect="D139"),
    Fault("quota.restart-in-a-tree", "a Cohort is missing", "kueue", "gets no quota", job="job", defect="D140"),
    Fault("quota.share-follows-lenders", "the share stays", "kueue", "share falls", job="job", defect="D144"),
    Fault("quota.elastic/beside-a-newcomer", "both get it", "kueue", "newcomer gets none", job="job", defect="D159"),
    Fault("quota.elastic/fails-while-growing", "a slice keeps it", "kueue", "is admitted", job="job", defect="D163"),
    Fault("quota.elastic/slice-deleted", "a slice keeps it", "kueue", "earlier slice", job="job", defect="D187"),
    Fault("multikueue.lost/returns-to-a-waiting-job", "it waits on", "kueue", "is admitted", job="job", defect="D201"),
    Fault(
        "adapter.delete-workload/waiting-without-finalizer",
        "it gets no new one",
        "kueue",
        "a new Workload",
        job="statefulset",
        defect="D202",
    ),
    Fault("adapter.elastic/shrunk-after-a-return", "undercharged", "kueue", "has shed", job="job", defect="D203"),
    Fault("adapter.priority-with-quota", "it never starts", "kueue", "is started", job="job", defect="D200"),
    Fault("quota.elastic/evicted-while-growing", "it runs on", "kueue", "is suspended", job="job", defect="D199"),
    Fault("topology.room-in-one-cycle", "each pod set fits by itself", "kueue", "room of another", defect="D160"),
    Fault("topology.rack-named-after-host", "the node is lost", "kueue", "is admitted", job="job", defect="D196"),
    Fault("quota.check-outlasts-flavor", "the check is dropped", "kueue", "is not admitted", job="job", defect="D197"),
    Fault("topology.other-pod-leaves", "nothing is retried", "kueue", "is admitted", job="job", defect="D188"),
    Fault("quota.unmanaged-namespace", "it is labelled", "kueue", "stored suspended", job="job", defect="D190"),
    Fault("training.deadline", "it runs on", "training-operator", "at its deadline", job="tfjob", defect="D191"),
    Fault("quota.transformations-add-up", "one is lost", "kueue", "must be charged", job="job", defect="D162"),
    Fault("quota.usage-sharing-preempts", "it goes first", "kueue", "again and again", job="job", defect="D164"),
    Fault("quota.without-fungibility", "it stays at the head", "kueue", "is admitted", job="job", defect="D165"),
    Fault("multikueue.reclaimed", "all Pods run again", "kueue", "than have quota", job="job", defect="D166"),
    Fault("multikueue.lost/returns-after-a-move", "the older copy stays", "kueue", "must stay", defect="D167"),
    Fault("adapter.serving-group", "the finalizer stays", "kueue", "Pods go", job="podgroup", defect="D185"),
    *(
        Fault(test, does, "kueue", caught_at, job="statefulset", defect=defect)
        for test, does, caught_at, defect in (
            ("adapter.joins-its-group", "the request is retried", "must come to rest", "D168"),
            ("adapter.through-zero/other-size", "it gets no Workload", "Pods of the job run", "D169"),
            ("adapter.through-zero/slow-pods", "the quota goes at once", "while its Pods run", "D183"),
            ("adapter.evicted-without-pods", "it keeps the quota", "QuotaReserved=False", "D184"),
        )
    ),
    *(
        Fault(test, does, "kueue", caught_at, alter("clusterqueues", fields), job="job")
        for test, does, caught_at, fields in (
            ("quota.fair-weights", "weights are ignored", "not get the freed quota", {"spec.fairSharing": None}),
            ("quota.usage-sharing/order", "priority decides", "not get the freed quota", {"spec.admissionScope": None}),
            ("quota.preempt-while-borrowing/at-threshold", "it is spared", "is admitted", {THRESHOLD: 4}),
            ("quota.preempt-while-borrowing/above-threshold", "it is taken", "is not preempted", {THRESHOLD: 6}),
        )
    ),
    Fault(
        "quota.usage-sharing/order",
        "it reports nothing",
        "kueue",
        "as consumed",
        alter("localqueues/status", {CONSUMED: "0"}, lambda write: write.new.get(CONSUMED)),
        job="job",
    ),
    Fault(
        "quota.usage-sharing/decay",
        "nothing decays",
        "kueue",
        "has consumed falls",
        alter("localqueues/status", {CONSUMED: "1"}, lambda write: write.new.get(CONSUMED)),
        job="job",
    ),
    *(
        Fault(
            f"{area}.corpus/{min(CORPUS.glob(f'{area}-*.yaml')).stem}",
            "a queue counts wrong",
            "kueue",
            "every law holds",
            alter("clusterqueues/status", {"status.pendingWorkloads": 99}),
            job="job",
        )
        for area in ("quota", "topology")
    ),
    Fault(
        "quota.check-without-requests",
        "the check is dropped",
        "kueue",
        "is not admitted",
        alter("clusterqueues", {"spec.admissionChecksStrategy": None}),
        job="job",
    ),
    Fault(
        "quota.preempt-for-pods",
        "the policy is ignored",
        "kueue",
        r"Evicted=True \(Preempted\)",
        alter("clusterqueues", {"spec.preemption.withinClusterQueue": "Never"}),
        job="job",
    ),
]
