"""Faults for `adapter.`."""

from conformance import Scenario
from mutants.fault import Fault, alter, on_write, reject, reword
from mutants.faults.common import KUEUE, SUSPEND, WORKER, suspends
from mutants.webhook import Write

LONG_AGO = "2020-01-01T00:00:00Z"


def put_start_time_back(scenario: Scenario, write: Write) -> None:
    """Kueue goes on only once its own write has cleared it, so this waits until the quota is being released."""
    if write.new.has("Evicted") and write.new.has("QuotaReserved", False):
        job = scenario.jobs[0].stored
        scenario.workspace.client.patch(job, {"status": {"startTime": LONG_AGO}}, "status")
    elif write.old.get("status.startTime") == LONG_AGO and write.changes("status.startTime"):
        write.deny()


def keep_selector(scenario: Scenario, write: Write) -> None:
    if suspends(write):
        write.put({f"{WORKER}.spec.nodeSelector": write.old.get(f"{WORKER}.spec.nodeSelector")})


def keep_gates(scenario: Scenario, write: Write) -> None:
    if suspends(write):
        write.put({f"{WORKER}.spec.schedulingGates": write.old.get(f"{WORKER}.spec.schedulingGates")})


def shrinks(write: Write) -> bool:
    return bool(write.new.get("spec.podSets[1].count") < write.old.get("spec.podSets[1].count"))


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
        "kueue",
        "suspended as it is stored",
        alter("CREATE mpijobs", {SUSPEND: False}),
    ),
    Fault(
        "adapter.one-workload",
        "the Workload has another job's UID",
        "kueue",
        "labelled with the job's UID",
        alter("workloads", {f'metadata.labels."{KUEUE}/job-uid"': "another"}),
    ),
    Fault(
        "adapter.podsets",
        "the Workload counts one worker too few",
        "kueue",
        "must have the job's pod sets",
        alter("workloads", {"spec.podSets[1].count": 2}),
    ),
    Fault(
        "adapter.no-bypass",
        "Kueue cannot suspend a job again",
        "kueue",
        "Kueue suspends the job again",
        reject("mpijobs", suspends),
    ),
    Fault(
        "adapter.inject/node-labels",
        "the launcher Pod loses its nodeSelector",
        "mpi-operator",
        "launcher Pod .* lacks",
        alter("CREATE pods", {"spec.nodeSelector": None}, lambda write: write.new.get("metadata.generateName")),
    ),
    Fault(
        "adapter.inject/node-labels",
        "the operator is v0.6.0, which has D1",
        "mpi-operator",
        "launcher Pod .* lacks",
        options=("--use=mpi-operator=v0.6.0",),
    ),
    Fault(
        "adapter.inject-labels",
        "Pods lose their queue's label",
        "mpi-operator",
        "must have Kueue's labels",
        alter("CREATE pods", {f'metadata.labels."{KUEUE}/local-queue-name"': None}),
    ),
    Fault(
        "adapter.check-updates/applied",
        "Pods lose the check's annotation",
        "mpi-operator",
        "must have the check's label",
        alter("CREATE pods", {"metadata.annotations.checked": None}),
    ),
    Fault(
        "adapter.unmanaged/left-alone",
        "an unlabelled job is stored suspended",
        "kueue",
        "must not be stored suspended",
        alter("CREATE mpijobs", {SUSPEND: True}),
    ),
    Fault(
        "adapter.restore",
        "a stop leaves the flavor's selector on the workers",
        "kueue",
        "the templates that the user wrote",
        on_write("UPDATE mpijobs", keep_selector),
    ),
    Fault(
        "adapter.finish/failed",
        "a failed job's Workload is finished as Succeeded",
        "kueue",
        "finished as Failed",
        reword("workloads/status", '"reason": "Failed"', '"reason": "Succeeded"'),
    ),
    Fault(
        "adapter.active",
        "an eviction frees the quota at once",
        "kueue",
        "the quota must be kept",
        on_write("workloads/status", free_quota_at_once),
    ),
    Fault(
        "adapter.custom-stop",
        "a stop leaves the start time",
        "kueue",
        "must have no start time",
        on_write("*/status", put_start_time_back),
        job="job",
    ),
    Fault(
        "adapter.delete-job",
        "the Workload's finalizer cannot be removed",
        "kueue",
        "the deleted job's Workload goes",
        reject("UPDATE workloads", lambda write: not write.new.get("metadata.finalizers")),
    ),
    Fault(
        "adapter.delete-workload",
        "a job that has lost its Workload is not suspended",
        "kueue",
        "the job is suspended",
        reject("mpijobs", suspends),
    ),
    Fault(
        "adapter.queue-name",
        "the Workload stays in its first queue",
        "kueue",
        "the Workload follows the label",
        reject("workloads", lambda write: write.changes("spec.queueName")),
    ),
    Fault(
        "adapter.priority/label",
        "the Workload gets the priority of a weaker source",
        "kueue",
        "priority of the strongest source",
        alter("workloads", {"spec.priority": 2}),
    ),
    Fault(
        "adapter.priority-edit/change-and-remove",
        "the Workload keeps its first priority",
        "kueue",
        "the Workload has priority 2",
        reject("workloads", lambda write: write.changes("spec.priority")),
    ),
    Fault(
        "adapter.edit/pending-count",
        "a pending Workload keeps its first counts",
        "kueue",
        "the Workload follows the edit",
        reject("workloads", lambda write: write.changes("spec.podSets")),
    ),
    Fault(
        "adapter.restore/topology-gate",
        "a stop leaves the topology gate on the workers",
        "kueue",
        "the templates that the user wrote",
        on_write("UPDATE mpijobs", keep_gates),
    ),
    Fault(
        "adapter.active/only-last-pod-set",
        "only the launcher counts as active",
        "kueue",
        "the quota must be kept",
        on_write("workloads/status", free_quota_at_once),
    ),
    Fault(
        "adapter.edit/pending-count",
        "a pending Workload never shrinks",
        "kueue",
        "the Workload follows the edit",
        reject("UPDATE workloads", shrinks),
        gang_scheduler="none",
    ),
    Fault(
        "adapter.remove-pod-set",
        "a job that has lost a pod set is not stopped",
        "kueue",
        "admitted with one pod set",
        reject("mpijobs", suspends),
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
        "adapter.validate-create/no-time",
        "a time limit is not validated",
        "kueue",
        "the API server accepted it",
        reword("CREATE mpijobs", "max-exec-time-seconds", "unseen"),
    ),
    Fault(
        "adapter.validate-update/running",
        "a time limit can change while the job runs",
        "kueue",
        "the API server accepted it",
        reword("UPDATE mpijobs", '"9000"', '"7200"'),
    ),
    Fault(
        "adapter.integration-off",
        "a batch Job is suspended all the same",
        "kueue",
        "must not be stored suspended",
        alter("CREATE jobs", {"spec.suspend": True}),
    ),
    Fault(
        "adapter.prebuilt/adopted",
        "a prebuilt Workload is ignored",
        "kueue",
        "no Workload of its own",
        reword("CREATE mpijobs", "prebuilt-workload-name", "unseen"),
    ),
    Fault(
        "adapter.reclaim",
        "no Pod becomes reclaimable",
        "kueue",
        "reclaimablePods is",
        reject("workloads/status", lambda write: write.new.get("status.reclaimablePods")),
        job="job",
    ),
    Fault(
        "adapter.partial",
        "the job's minimum is misread",
        "kueue",
        "must have the job's minimum",
        alter("workloads", {"spec.podSets[0].minCount": 1}),
        job="job",
    ),
]
