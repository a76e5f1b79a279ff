"""Faults for who gets quota, and who loses it. To take a field out of a queue is to have Kueue ignore it."""

from conformance import CLUSTER_QUEUE, Scenario
from mutants.fault import Fault, alter, keep, on_write, reject, reword
from mutants.faults.common import (
    ADMITTED,
    CPU,
    KUEUE,
    NO_RETURN,
    RUNS,
    SAME_QUOTAS,
    STARVE_LATER_JOBS,
    UNSUSPENDED_LAUNCHER,
    is_of_first_job,
)
from mutants.webhook import Write

GETS_QUOTA = "gets no quota"
NO_PREEMPTION = alter("CREATE clusterqueues", {"spec.preemption": None})


def favour_later_jobs(scenario: Scenario, write: Write) -> None:
    if not is_of_first_job(scenario, write):
        write.put({"spec.priority": 1})


def favour_later_queues(scenario: Scenario, write: Write) -> None:
    if any(item.kind == CLUSTER_QUEUE for item in scenario.workspace.created):
        write.put({"spec.fairSharing": {"weight": "100"}})


FAULTS = [
    Fault(
        "quota.fair-sharing",
        "no queue preempts for its share",
        "kueue",
        "Pods of the job run",
        alter("CREATE clusterqueues", {"spec.preemption": None}),
    ),
    Fault(
        "quota.fair-sharing",
        "a queue preempts past its share",
        "kueue",
        "would make the shares unequal",
        on_write("CREATE clusterqueues", favour_later_queues),
    ),
    Fault(
        "quota.over-quota",
        "the quota is one Pod larger than stated",
        "kueue",
        r"QuotaReserved=False \(Pending\)",
        alter("CREATE clusterqueues", {f"{CPU}.nominalQuota": "30m"}),
    ),
    Fault(
        "quota.over-quota",
        "a waiting job gets its launcher",
        "mpi-operator",
        "no Pod exists while the job is suspended",
        UNSUSPENDED_LAUNCHER,
    ),
    Fault("quota.over-quota", "more quota goes unnoticed", "kueue", RUNS, SAME_QUOTAS),
    Fault(
        "quota.no-queue",
        "a job without a queue is said to await the scheduler",
        "kueue",
        r"QuotaReserved=False \(Inadmissible\)",
        reword("workloads/status", '"Inadmissible"', '"PendingEvaluation"'),
    ),
    Fault(
        "quota.no-queue",
        "a new LocalQueue goes unnoticed",
        "kueue",
        RUNS,
        reject("workloads/status", lambda write: write.new.has("QuotaReserved")),
    ),
    Fault(
        "quota.strict-fifo/strict",
        "StrictFIFO is ignored",
        "kueue",
        "the newer job waits|counts 2 pending",
        reword("clusterqueues", "StrictFIFO", "BestEffortFIFO"),
    ),
    Fault(
        "quota.strict-fifo/best-effort",
        "BestEffortFIFO is strict too",
        "kueue",
        ADMITTED,
        reword("clusterqueues", "BestEffortFIFO", "StrictFIFO"),
    ),
    Fault(
        "quota.priority-order",
        "priority does not order a queue",
        "kueue",
        "Pods of the job run",
        alter("CREATE JOB", {f'metadata.labels."{KUEUE}/priority-class"': None}),
    ),
    Fault(
        "quota.priority-order",
        "of equals the newest goes first",
        "kueue",
        "the newest of the equal jobs waits",
        on_write("CREATE workloads", favour_later_jobs),
    ),
    Fault(
        "quota.borrow",
        "borrowingLimit is ignored",
        "kueue",
        "one Pod more than the limit",
        alter("clusterqueues", {f"{CPU}.borrowingLimit": None}),
    ),
    Fault(
        "quota.borrow",
        "a queue cannot borrow",
        "kueue",
        ADMITTED,
        alter("clusterqueues", {f"{CPU}.borrowingLimit": "0"}),
    ),
    Fault("quota.preempt", "withinClusterQueue is ignored", "kueue", r"Evicted=True \(Preempted\)", NO_PREEMPTION),
    Fault(
        "quota.preempt/choice",
        "the more important job is preempted",
        "kueue",
        "the more important job is spared",
        alter("workloads", {"spec.priority": 0}, lambda write: write.new.get("spec.priority") == 2),
    ),
    Fault("quota.preempt", "the victim does not return", "kueue", RUNS, NO_RETURN),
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
        "quota.deactivate",
        "an inactive Workload stays so",
        "kueue",
        r"Requeued=True",
        keep("workloads", "spec.active", lambda write: write.new.get("spec.active")),
    ),
    Fault(
        "quota.drain/cluster-queue",
        "Hold also drains",
        "kueue",
        "Hold evicts nothing",
        reword("clusterqueues", '"Hold"', '"HoldAndDrain"'),
    ),
    Fault(
        "quota.drain/local-queue",
        "HoldAndDrain only holds",
        "kueue",
        r"Evicted=True \(LocalQueueStopped\)",
        reword("localqueues", '"HoldAndDrain"', '"Hold"'),
    ),
    Fault(
        "quota.checks/rejected",
        "Rejected is taken as Retry",
        "kueue",
        r"Evicted=True \(Deactivated\)",
        reword("workloads/status", '"state": "Rejected"', '"state": "Retry"'),
    ),
    Fault(
        "quota.checks/retry",
        "Retry is taken as Ready",
        "kueue",
        r"Evicted=True \(AdmissionCheck\)",
        reword("workloads/status", '"state": "Retry"', '"state": "Ready"'),
    ),
    Fault(
        "quota.max-exec",
        "the time limit is ignored",
        "kueue",
        r"Evicted=True \(Deactivated\)",
        alter("CREATE JOB", {f'metadata.labels."{KUEUE}/max-exec-time-seconds"': None}),
    ),
    Fault(
        "quota.reactivate/rejected-check",
        "a Workload cannot be reactivated",
        "kueue",
        "gets quota again",
        alter("UPDATE workloads", {"spec.active": False}, lambda write: write.changes("spec.active")),
    ),
    Fault("quota.reactivate/time-limit", "the time limit is not renewed", "kueue", "gets quota again", defect="D62"),
    Fault(
        "quota.lend",
        "lendingLimit is ignored",
        "kueue",
        "one Pod more than is lent",
        alter("clusterqueues", {f"{CPU}.lendingLimit": None}),
    ),
    Fault("quota.lend", "the lender does not get what it has kept", "kueue", ADMITTED, STARVE_LATER_JOBS),
    Fault(
        "quota.cohort-tree/limit",
        "a Cohort's borrowingLimit is ignored",
        "kueue",
        "one Pod more than the limit",
        alter("cohorts", {f"{CPU}.borrowingLimit": None}),
    ),
    Fault(
        "quota.cohort-tree/limit",
        "a Cohort cannot use its parent's quota",
        "kueue",
        ADMITTED,
        alter(
            "cohorts",
            {"spec.parentName": None, "spec.resourceGroups": None},
            lambda write: write.new.get("spec.parentName"),
        ),
    ),
    Fault(
        "quota.cohort-tree/deleted",
        "a deleted Cohort goes unnoticed",
        "kueue",
        "a Cohort that is gone",
        alter("CREATE cohorts", {"metadata.finalizers": ["example.com/stay"]}),
    ),
    Fault(
        "quota.queue-edit/new-lender",
        "a queue is in no cohort",
        "kueue",
        "Pods of the job run",
        alter("CREATE clusterqueues", {"spec.cohortName": None}),
    ),
    Fault(
        "quota.queue-edit/new-flavor",
        "a new flavor goes unnoticed",
        "kueue",
        RUNS,
        keep(
            "clusterqueues",
            "spec.resourceGroups",
            lambda write: len(write.new.get("spec.resourceGroups[0].flavors")) > 1,
        ),
    ),
    Fault(
        "quota.namespace-selector",
        "a queue selects every namespace",
        "kueue",
        GETS_QUOTA,
        on_write("CREATE clusterqueues", lambda _, write: write.put({"spec.namespaceSelector.matchLabels": None})),
    ),
    Fault(
        "quota.namespace-selector",
        "a namespace's new label goes unnoticed",
        "kueue",
        RUNS,
        keep("namespaces", "metadata.labels"),
    ),
    Fault(
        "quota.limit-range/outside",
        "a LimitRange's minimum is ignored",
        "kueue",
        GETS_QUOTA,
        reword("limitranges", '"20m"', '"10m"'),
    ),
    Fault("quota.limit-range/widened", "a wider range goes unnoticed", "kueue", ADMITTED, defect="D36"),
]
