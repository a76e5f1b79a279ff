"""Faults for `quota.` and `readiness.`. To take a field out of a queue is to have Kueue ignore it."""

from mutants.fault import Fault, alter, on_write, reject, reword
from mutants.faults.common import KUEUE, claim_running

CPU = "spec.resourceGroups[0].flavors[0].resources[0]"
NO_PREEMPTION = alter("CREATE clusterqueues", {"spec.preemption": None})

FAULTS = [
    Fault(
        "quota.over-quota",
        "the quota is one Pod larger than stated",
        r"QuotaReserved=False \(Pending\)",
        alter("CREATE clusterqueues", {f"{CPU}.nominalQuota": "30m"}),
    ),
    Fault(
        "quota.other-flavor",
        "Pods keep the first flavor's toleration",
        "must not keep the first flavor's toleration",
        alter("CREATE pods", {"spec.tolerations": [{"key": "example.com/first", "operator": "Exists"}]}),
    ),
    Fault(
        "quota.no-queue",
        "a job without a queue is said to await the scheduler",
        r"QuotaReserved=False \(Inadmissible\)",
        reword("workloads/status", '"Inadmissible"', '"PendingEvaluation"'),
    ),
    Fault(
        "quota.flavor-taints/not-tolerated",
        "a flavor's taints are ignored",
        "the first flavor that it tolerates",
        alter("resourceflavors", {"spec.nodeTaints": None}),
    ),
    Fault(
        "quota.strict-fifo/strict",
        "StrictFIFO is ignored",
        "the newer job waits|counts 2 pending",
        reword("clusterqueues", "StrictFIFO", "BestEffortFIFO"),
    ),
    Fault(
        "quota.borrow",
        "borrowingLimit is ignored",
        "one Pod more than the limit",
        alter("clusterqueues", {f"{CPU}.borrowingLimit": None}),
    ),
    Fault("quota.preempt", "withinClusterQueue is ignored", r"Evicted=True \(Preempted\)", NO_PREEMPTION),
    Fault("quota.cohort-reclaim", "reclaimWithinCohort is ignored", r"Evicted=True \(Preempted\)", NO_PREEMPTION),
    Fault(
        "quota.deactivate",
        "spec.active is ignored",
        r"Evicted=True \(Deactivated\)",
        alter("UPDATE workloads", {"spec.active": True}),
    ),
    Fault(
        "quota.drain/cluster-queue",
        "Hold also drains",
        "Hold evicts nothing",
        reword("clusterqueues", '"Hold"', '"HoldAndDrain"'),
    ),
    Fault(
        "quota.checks/rejected",
        "Rejected is taken as Retry",
        r"Evicted=True \(Deactivated\)",
        reword("workloads/status", '"state": "Rejected"', '"state": "Retry"'),
    ),
    Fault(
        "quota.max-exec",
        "the time limit is ignored",
        r"Evicted=True \(Deactivated\)",
        alter("CREATE mpijobs", {f'metadata.labels."{KUEUE}/max-exec-time-seconds"': None}),
    ),
    Fault(
        "readiness.pods-ready",
        "PodsReady never becomes True",
        r"PodsReady=True \(Started\)",
        reject("workloads/status", lambda write: write.new.has("PodsReady")),
    ),
    Fault(
        "readiness.timeout",
        "the timeout evicts nothing",
        r"Evicted=True \(PodsReadyTimeout\)",
        reject("workloads/status", lambda write: write.new.has("Evicted")),
    ),
    Fault(
        "readiness.block",
        "a job whose Pods are pending counts as ready",
        "the next job gets no quota",
        on_write("mpijobs/status", claim_running),
    ),
]
