"""Faults for `multikueue.`."""

from conformance import Scenario
from mutants.fault import Fault, alter, on_write, once, reject
from mutants.faults.common import ADMITTED, KUEUE, LONG_AGO, NO_RETURN, drop_last_check
from mutants.webhook import Write

MANAGED_BY = "spec.runPolicy.managedBy"
MANAGED_BY_OPERATOR = alter("CREATE JOB", {MANAGED_BY: "kubeflow.org/mpi-operator"})
NO_RETRY = reject("workloads/status", lambda write: write.new.get("status.admissionChecks[0].state") == "Retry")


def adopt_service(scenario: Scenario, write: Write) -> None:
    """The Service of the job that runs beside it becomes the managed job's."""
    write.put({"metadata.ownerReferences[0].uid": scenario.jobs[0].stored.uid, "metadata.generateName": "stray-"})
    write.put({"metadata.name": None, "metadata.ownerReferences[0].name": scenario.jobs[0].name})


def write_status(scenario: Scenario) -> None:
    scenario.workspace.client.patch(scenario.jobs[0].stored, {"status": {"startTime": LONG_AGO}}, "status")


FAULTS = [
    Fault("multikueue.default", "managedBy stays the operator", "kueue", "managed by MultiKueue", MANAGED_BY_OPERATOR),
    Fault(
        "multikueue.inert",
        "the operator takes the job for its own",
        "mpi-operator",
        "has no Pod here",
        MANAGED_BY_OPERATOR,
    ),
    Fault(
        "multikueue.inert",
        "the operator makes a Service for the job",
        "mpi-operator",
        "it controls no Service here",
        on_write("CREATE services", adopt_service),
    ),
    Fault(
        "multikueue.inert",
        "the operator writes the job's status",
        "mpi-operator",
        "must write no status",
        once("CREATE services", write_status),
    ),
    Fault(
        "multikueue.remote",
        "the copy loses its origin",
        "kueue",
        "labelled with its origin",
        alter("CREATE JOB", {f'metadata.labels."{KUEUE}/multikueue-origin"': None}, on_worker=True),
    ),
    Fault(
        "multikueue.remote",
        "the copy keeps managedBy",
        "kueue",
        "must not be managed by MultiKueue",
        alter("CREATE JOB", {MANAGED_BY: f"{KUEUE}/multikueue"}, on_worker=True),
    ),
    Fault(
        "multikueue.sync/finished",
        "the copy's status does not come back",
        "kueue",
        "status says running",
        reject("JOB/status", lambda write: write.new.has("Running")),
    ),
    *(
        Fault(
            f"multikueue.sync/{case}",
            f"the copy of a job that is {case} stays",
            "kueue",
            "gone from the worker cluster",
            on_write("DELETE JOB", lambda _, write: write.deny(), on_worker=True),
        )
        for case in ("finished", "evicted", "deleted")
    ),
    Fault(
        "multikueue.foreign",
        "the check cannot be rejected",
        "kueue",
        "check is Rejected",
        reject("workloads/status", lambda write: write.new.get("status.admissionChecks[0].state") == "Rejected"),
    ),
    Fault("multikueue.lost", "a lost worker goes unnoticed", "kueue", "check is Retry", NO_RETRY),
    Fault("multikueue.lost/moves", "the job goes to no other worker", "kueue", "gives up its quota", defect="D69"),
    Fault("multikueue.lost/returns", "the job does not return with its worker", "kueue", ADMITTED, NO_RETURN),
    Fault(
        "multikueue.other-checks",
        "the other check is left out",
        "kueue",
        "no copy of a job whose check is pending|waits for its admission check",
        on_write("CREATE clusterqueues", drop_last_check),
    ),
    Fault(
        "multikueue.namesake",
        "the worker's own job passes for a copy",
        "kueue",
        "the worker's own job",
        alter("CREATE JOB", {f'metadata.labels."{KUEUE}/multikueue-origin"': "multikueue"}, on_worker=True),
    ),
    Fault(
        "multikueue.dispatch-again/evicted",
        "an eviction on the worker goes unnoticed",
        "kueue",
        "the manager's Workload is not admitted",
        reject("workloads/status", lambda write: write.new.get("status.admissionChecks[0].state") == "Retry"),
    ),
    Fault(
        "multikueue.dispatch-again/out-of-sync",
        "an edit of the copy goes unnoticed",
        "kueue",
        "check is Retry",
        NO_RETRY,
    ),
    Fault(
        "multikueue.choice/second",
        "the Workload names no cluster",
        "kueue",
        "clusterName is|has a copy",
        reject("workloads/status", lambda write: write.new.get("status.clusterName")),
    ),
    Fault(
        "multikueue.choice/second",
        "the other worker keeps its Workload",
        "kueue",
        "the other worker's Workload is deleted",
        alter("CREATE workloads", {"metadata.finalizers": ["example.com/stay"]}, on_worker=True),
    ),
]
