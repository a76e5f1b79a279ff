"""Faults for `quota.` and `readiness.`. To take a field out of a queue is to have Kueue ignore it."""

from conformance import Scenario
from mutants.fault import Fault, alter, on_write, reject, reword
from mutants.faults.common import CPU, KUEUE, SUSPEND, WORKER, claim_running
from mutants.webhook import Write

NO_PREEMPTION = alter("CREATE clusterqueues", {"spec.preemption": None})


def keep_tolerations(scenario: Scenario, write: Write) -> None:
    if write.old.get(SUSPEND) or write.new.get(SUSPEND):
        before, now = (each.get(f"{WORKER}.spec.tolerations", []) for each in (write.old, write.new))
        write.put({f"{WORKER}.spec.tolerations": [*now, *(each for each in before if each not in now)]})


FAULTS = [
    Fault(
        "quota.over-quota",
        "the quota is one Pod larger than stated",
        "kueue",
        r"QuotaReserved=False \(Pending\)",
        alter("CREATE clusterqueues", {f"{CPU}.nominalQuota": "30m"}),
    ),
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
        on_write("UPDATE mpijobs", keep_tolerations),
        gang_scheduler="none",
    ),
    Fault(
        "quota.no-queue",
        "a job without a queue is said to await the scheduler",
        "kueue",
        r"QuotaReserved=False \(Inadmissible\)",
        reword("workloads/status", '"Inadmissible"', '"PendingEvaluation"'),
    ),
    Fault(
        "quota.flavor-taints/not-tolerated",
        "a flavor's taints are ignored",
        "kueue",
        "the first flavor that it tolerates",
        alter("resourceflavors", {"spec.nodeTaints": None}),
    ),
    Fault(
        "quota.strict-fifo/strict",
        "StrictFIFO is ignored",
        "kueue",
        "the newer job waits|counts 2 pending",
        reword("clusterqueues", "StrictFIFO", "BestEffortFIFO"),
    ),
    Fault(
        "quota.borrow",
        "borrowingLimit is ignored",
        "kueue",
        "one Pod more than the limit",
        alter("clusterqueues", {f"{CPU}.borrowingLimit": None}),
    ),
    Fault("quota.preempt", "withinClusterQueue is ignored", "kueue", r"Evicted=True \(Preempted\)", NO_PREEMPTION),
    Fault(
        "quota.cohort-reclaim", "reclaimWithinCohort is ignored", "kueue", r"Evicted=True \(Preempted\)", NO_PREEMPTION
    ),
    Fault(
        "quota.deactivate",
        "spec.active is ignored",
        "kueue",
        r"Evicted=True \(Deactivated\)",
        alter("UPDATE workloads", {"spec.active": True}),
    ),
    Fault(
        "quota.drain/cluster-queue",
        "Hold also drains",
        "kueue",
        "Hold evicts nothing",
        reword("clusterqueues", '"Hold"', '"HoldAndDrain"'),
    ),
    Fault(
        "quota.checks/rejected",
        "Rejected is taken as Retry",
        "kueue",
        r"Evicted=True \(Deactivated\)",
        reword("workloads/status", '"state": "Rejected"', '"state": "Retry"'),
    ),
    Fault(
        "quota.max-exec",
        "the time limit is ignored",
        "kueue",
        r"Evicted=True \(Deactivated\)",
        alter("CREATE mpijobs", {f'metadata.labels."{KUEUE}/max-exec-time-seconds"': None}),
    ),
    Fault(
        "readiness.pods-ready",
        "PodsReady never becomes True",
        "kueue",
        r"PodsReady=True \(Started\)",
        reject("workloads/status", lambda write: write.new.has("PodsReady")),
    ),
    Fault(
        "readiness.timeout",
        "the timeout evicts nothing",
        "kueue",
        r"Evicted=True \(PodsReadyTimeout\)",
        reject("workloads/status", lambda write: write.new.has("Evicted")),
    ),
    Fault(
        "readiness.block",
        "a job whose Pods are pending counts as ready",
        "mpi-operator",
        "the next job gets no quota",
        on_write("mpijobs/status", claim_running),
    ),
    Fault(
        "readiness.pods-ready/all-but-last",
        "PodsReady is True as soon as a Pod runs",
        "mpi-operator",
        "not True while a Pod is pending",
        on_write("mpijobs/status", claim_running),
    ),
]
