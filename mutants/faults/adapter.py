"""Faults for `adapter.`."""

from conformance import Scenario
from mutants.fault import Fault, alter, on_write, reject, reword
from mutants.faults.common import KUEUE, SUSPEND, WORKER, suspends
from mutants.webhook import Write


def keep_start_time(scenario: Scenario, write: Write) -> None:
    if started := write.old.get("status.startTime"):
        write.put({"status.startTime": started})


def keep_selector(scenario: Scenario, write: Write) -> None:
    if suspends(write):
        write.put({f"{WORKER}.spec.nodeSelector": write.old.get(f"{WORKER}.spec.nodeSelector")})


def free_quota_at_once(scenario: Scenario, write: Write) -> None:
    if write.new.has("Evicted"):
        conditions = [
            each | {"status": "False"} if each["type"] in ("QuotaReserved", "Admitted") else each
            for each in write.new.get("status.conditions")
        ]
        write.put({"status.conditions": conditions, "status.admission": None})


FAULTS = [
    Fault(
        "adapter.default-suspend",
        "a queued job is stored unsuspended",
        "suspended as it is stored",
        alter("CREATE mpijobs", {SUSPEND: False}),
    ),
    Fault(
        "adapter.one-workload",
        "the Workload has another job's UID",
        "labelled with the job's UID",
        alter("workloads", {f'metadata.labels."{KUEUE}/job-uid"': "another"}),
    ),
    Fault(
        "adapter.podsets",
        "the Workload counts one worker too few",
        "must have the job's pod sets",
        alter("workloads", {"spec.podSets[1].count": 2}),
    ),
    Fault(
        "adapter.no-bypass",
        "Kueue cannot suspend a job again",
        "Kueue suspends the job again",
        reject("mpijobs", suspends),
    ),
    Fault(
        "adapter.inject/node-labels",
        "the launcher Pod loses its nodeSelector",
        "launcher Pod .* lacks",
        alter("CREATE pods", {"spec.nodeSelector": None}, lambda write: write.new.get("metadata.generateName")),
    ),
    Fault(
        "adapter.inject/node-labels",
        "the operator is v0.6.0, which has D1",
        "launcher Pod .* lacks",
        options=("--use=mpi-operator=v0.6.0",),
    ),
    Fault(
        "adapter.inject-labels",
        "Pods lose their queue's label",
        "must have Kueue's labels",
        alter("CREATE pods", {f'metadata.labels."{KUEUE}/local-queue-name"': None}),
    ),
    Fault(
        "adapter.check-updates/applied",
        "Pods lose the check's annotation",
        "must have the check's label",
        alter("CREATE pods", {"metadata.annotations.checked": None}),
    ),
    Fault(
        "adapter.unmanaged/left-alone",
        "an unlabelled job is stored suspended",
        "must not be stored suspended",
        alter("CREATE mpijobs", {SUSPEND: True}),
    ),
    Fault(
        "adapter.restore",
        "a stop leaves the flavor's selector on the workers",
        "the templates that the user wrote",
        on_write("UPDATE mpijobs", keep_selector),
    ),
    Fault(
        "adapter.finish/failed",
        "a failed job's Workload is finished as Succeeded",
        "finished as Failed",
        reword("workloads/status", '"reason": "Failed"', '"reason": "Succeeded"'),
    ),
    Fault(
        "adapter.active",
        "an eviction frees the quota at once",
        "the quota must be kept",
        on_write("workloads/status", free_quota_at_once),
    ),
    Fault(
        "adapter.custom-stop",
        "a stop leaves the start time",
        "must have no start time",
        on_write("jobs/status", keep_start_time),
        job="job",
    ),
    Fault(
        "adapter.delete-job",
        "the Workload's finalizer cannot be removed",
        "the deleted job's Workload goes",
        reject("UPDATE workloads", lambda write: not write.new.get("metadata.finalizers")),
    ),
    Fault(
        "adapter.delete-workload",
        "a job that has lost its Workload is not suspended",
        "the job is suspended",
        reject("mpijobs", suspends),
    ),
    Fault(
        "adapter.queue-name",
        "the Workload stays in its first queue",
        "the Workload follows the label",
        reject("workloads", lambda write: write.changes("spec.queueName")),
    ),
    Fault(
        "adapter.priority/label",
        "the Workload gets the priority of a weaker source",
        "priority of the strongest source",
        alter("workloads", {"spec.priority": 2}),
    ),
    Fault(
        "adapter.priority-edit/change-and-remove",
        "the Workload keeps its first priority",
        "the Workload has priority 2",
        reject("workloads", lambda write: write.changes("spec.priority")),
    ),
    Fault(
        "adapter.edit/pending-count",
        "a pending Workload keeps its first counts",
        "the Workload follows the edit",
        reject("workloads", lambda write: write.changes("spec.podSets")),
    ),
]
