"""Faults for `adapter.`, as to a job's queue, priority and edits."""

from conformance import WORKLOAD, Scenario
from mutants.fault import Fault, alter, keep, on_write, once, reject, reword
from mutants.faults.common import (
    ACCEPTED,
    ADMITTED,
    KUEUE,
    NO_RETURN,
    QUEUE_LABEL,
    RUNS,
    SUSPEND,
    delete_first_pod,
    refuse_second_workload,
    suspends,
)
from mutants.webhook import Write

PRIORITY_LABEL = f'metadata.labels."{KUEUE}/priority-class"'


def shrinks(write: Write) -> bool:
    return bool(write.new.get("spec.podSets[1].count") < write.old.get("spec.podSets[1].count"))


def leave_old_workload(scenario: Scenario, write: Write) -> None:
    """With a finalizer, or Kueue would remove it."""
    if write.changes("spec.podSets"):
        metadata = {"ownerReferences": write.old.get("metadata.ownerReferences"), "finalizers": ["example.com/stay"]}
        scenario.workspace.create(WORKLOAD.new(scenario.name("old"), metadata=metadata, spec=write.old.get("spec")))


FAULTS = [
    Fault(
        "adapter.queue-name",
        "the Workload stays in its first queue",
        "kueue",
        "the Workload follows the label",
        reject("workloads", lambda write: write.changes("spec.queueName")),
    ),
    Fault(
        "adapter.queue-name",
        "a running job's queue label can change",
        "kueue",
        ACCEPTED,
        keep("JOB", QUEUE_LABEL, lambda write: not write.old.get(SUSPEND)),
    ),
    Fault(
        "adapter.priority/label",
        "the Workload gets the priority of a weaker source",
        "kueue",
        "priority of the strongest source",
        alter("workloads", {"spec.priority": 2}),
    ),
    *(
        Fault(
            f"adapter.priority/{case}",
            f"the priority of the {case.replace('-', ' ')} is passed over",
            "kueue",
            "priority of the strongest source",
            alter("workloads", {"spec.priority": weaker}),
        )
        for case, weaker in {"job-option": 2, "first-pod-set": 1, "last-pod-set": 0}.items()
    ),
    Fault(
        "adapter.priority-edit/change-and-remove",
        "the Workload keeps its first priority",
        "kueue",
        "the Workload has priority 2",
        reject("workloads", lambda write: write.changes("spec.priority")),
    ),
    Fault(
        "adapter.priority-edit/change-and-remove",
        "the label's removal is accepted and ignored",
        "kueue",
        "loses the label's priority",
        keep("JOB", PRIORITY_LABEL, lambda write: not write.new.get(PRIORITY_LABEL)),
    ),
    Fault(
        "adapter.priority-edit/add-while-running",
        "a late label is accepted and ignored",
        "kueue",
        "the Workload has priority 1",
        keep("JOB", PRIORITY_LABEL),
    ),
    Fault(
        "adapter.edit/pending-count",
        "a pending Workload keeps its first counts",
        "kueue",
        "the Workload follows the edit",
        reject("workloads", lambda write: write.changes("spec.podSets")),
    ),
    Fault(
        "adapter.edit/pending-count",
        "a pending Workload never shrinks",
        "kueue",
        "the Workload follows the edit",
        reject("UPDATE workloads", shrinks),
    ),
    Fault(
        "adapter.edit/pending-container",
        "a pending Workload keeps its first requests",
        "kueue",
        "the Workload follows the edit",
        reject("workloads", lambda write: write.changes("spec.podSets")),
    ),
    Fault(
        "adapter.edit/pending-count",
        "the old Workload stays beside the new",
        "kueue",
        "the old Workload must be gone",
        on_write("UPDATE workloads", leave_old_workload),
    ),
    Fault(
        "adapter.edit/running-count",
        "an edited job is not stopped",
        "kueue",
        "a Workload follows the edit",
        reject("JOB", suspends),
    ),
    Fault(
        "adapter.edit/running-grown-and-shrunk",
        "an edited job is not admitted again",
        "kueue",
        ADMITTED,
        reject(
            "workloads/status", lambda write: write.new.has("Admitted") and write.new.get("spec.podSets[1].count") == 3
        ),
    ),
    Fault(
        "adapter.elastic/over-quota",
        "an elastic job's new Pods are not gated",
        "kubernetes",
        "no new Pod is bound",
        alter("CREATE pods", {"spec.schedulingGates": None}),
        job="job",
    ),
    Fault(
        "adapter.elastic/grow-and-shrink",
        "a resize restarts a Pod",
        "kueue",
        "the first Pod runs on",
        once("UPDATE jobs", delete_first_pod, lambda write: write.changes("spec.parallelism")),
        job="job",
    ),
    Fault(
        "adapter.elastic/grow-and-shrink",
        "the queue is charged the first size",
        "kueue",
        "the ClusterQueue is charged",
        reword("clusterqueues/status", '"40m"', '"20m"'),
        job="job",
    ),
    Fault("adapter.elastic/evicted", "an elastic job does not return", "kueue", RUNS, NO_RETURN, job="job"),
    Fault(
        "adapter.remove-pod-set",
        "a job that has lost a pod set is not stopped",
        "kueue",
        "admitted with one pod set",
        reject("JOB", suspends),
    ),
    Fault(
        "adapter.remove-pod-set",
        "a job that has lost a pod set gets no new Workload",
        "kueue",
        "admitted with one pod set",
        on_write("CREATE workloads", refuse_second_workload),
    ),
]
