"""Paths and conditions that several areas use."""

from mutants.webhook import Write

KUEUE = "kueue.x-k8s.io"
SUSPEND = "spec.runPolicy.suspend"
WORKER = "spec.mpiReplicaSpecs.Worker.template"
RUNNING = {"type": "Running", "status": "True", "reason": "MPIJobRunning"}


def suspends(write: Write) -> bool:
    return write.changes(SUSPEND) and bool(write.new.get(SUSPEND))


def claim_running(scenario: object, write: Write) -> None:
    others = [each for each in write.new.get("status.conditions", []) if each["type"] != "Running"]
    write.put({"status.conditions": [*others, RUNNING]})
