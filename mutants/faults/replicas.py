"""Faults for jobs that scale, roll out a new template, and replace Pods."""

from mutants.fault import Fault, alter, keep, reject, reword
from mutants.faults.common import NO_GATE, RUNS, SAME_QUOTAS, lifts_gate
from mutants.webhook import Write


def is_new(write: Write) -> bool:
    return write.new.annotations.get("revision") == "new"


def is_replacement(write: Write) -> bool:
    return write.new.name.endswith("-3")


FAULTS = [
    Fault(
        "adapter.replicas/over-quota",
        "a replica that does not fit runs",
        "kueue",
        "two replicas that fit|QuotaReserved=False",
        reword("CREATE clusterqueues", '"20m"', '"30m"'),
        job="deployment",
    ),
    Fault(
        "adapter.replicas/over-quota", "the last replica waits for good", "kueue", RUNS, SAME_QUOTAS, job="deployment"
    ),
    Fault(
        "adapter.replicas/scaled",
        "a replica that is gone keeps its Workload",
        "kueue",
        "the job has 1 Workloads",
        reject("UPDATE workloads", lambda write: not write.new.get("metadata.finalizers")),
        job="deployment",
    ),
    Fault(
        "adapter.scale-to-zero",
        "a job without Pods keeps its quota",
        "kueue",
        "is charged 0",
        reject("workloads/status", lambda write: write.old.has("QuotaReserved") and not write.new.has("QuotaReserved")),
        job="statefulset",
    ),
    Fault(
        "adapter.resize-charged",
        "a new size is accepted and ignored",
        "kueue",
        RUNS,
        keep("JOB", "spec.replicas"),
        job="statefulset",
    ),
    Fault(
        "adapter.rolling-update/running",
        "the Pods of a new template stay behind the gate",
        "kueue",
        "runs from the new template",
        reject("UPDATE pods", lambda write: lifts_gate(write) and is_new(write)),
        job="statefulset",
    ),
    Fault(
        "adapter.rolling-update/waiting",
        "the Pods of a new template are not gated",
        "kueue",
        "no Pod passes the gate",
        alter("CREATE pods", {"spec.schedulingGates": None}, is_new),
        job="deployment",
    ),
    Fault(
        "adapter.replacement/failed",
        "a replacement stays behind the gate",
        "kueue",
        "the lost Pod is replaced",
        reject("UPDATE pods", lambda write: lifts_gate(write) and is_replacement(write)),
        job="podgroup",
    ),
    Fault(
        "adapter.replacement/surplus",
        "a surplus Pod runs",
        "kueue",
        "the surplus Pod does not pass",
        alter("CREATE pods", {"spec.schedulingGates": None}, lambda write: write.new.name.endswith("surplus")),
        job="podgroup",
    ),
    Fault("adapter.default-suspend", "a queued Pod is stored ungated", "kueue", "as it is stored", NO_GATE, job="pod"),
]
