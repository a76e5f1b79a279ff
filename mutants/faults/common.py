"""Paths and conditions that several areas use."""

from mutants.webhook import Write

KUEUE = "kueue.x-k8s.io"
SUSPEND = "spec.runPolicy.suspend"
WORKER = "spec.mpiReplicaSpecs.Worker.template"
CPU = "spec.resourceGroups[0].flavors[0].resources[0]"
RUNNING = {"type": "Running", "status": "True", "reason": "MPIJobRunning"}


def suspends(write: Write) -> bool:
    return write.changes(SUSPEND) and bool(write.new.get(SUSPEND))


def claim_running(scenario: object, write: Write) -> None:
    others = [each for each in write.new.get("status.conditions", []) if each["type"] != "Running"]
    write.put({"status.conditions": [*others, RUNNING]})


def drop_last_check(scenario: object, write: Write) -> None:
    path = "spec.admissionChecksStrategy.admissionChecks"
    if checks := write.new.get(path):
        write.put({path: checks[:-1]})
