"""Paths, steps and injections that several areas use."""

from collections.abc import Callable

from conformance import Scenario
from mutants.fault import alter, keep, on_write, reject, rogue_pod
from mutants.webhook import Write

KUEUE = "kueue.x-k8s.io"
SUSPEND = "spec.runPolicy.suspend"
WORKER = "spec.mpiReplicaSpecs.Worker.template"
CPU = "spec.resourceGroups[0].flavors[0].resources[0]"
RUNNING = {"type": "Running", "status": "True", "reason": "MPIJobRunning"}
LONG_AGO = "2020-01-01T00:00:00Z"
UNSUSPENDED_LAUNCHER = alter("CREATE jobs", {"spec.suspend": False})
NO_EVICTION = reject("workloads/status", lambda write: write.new.has("Evicted"))
NO_RETURN = reject("workloads/status", lambda write: write.old.has("Evicted") and not write.new.has("Evicted"))
SAME_QUOTAS = keep("clusterqueues", "spec.resourceGroups")
ACCEPTED = "the API server accepted it"
ADMITTED = "its Workload is admitted"
RUNS = "Pods of the job run"
QUEUE_LABEL = f'metadata.labels."{KUEUE}/queue-name"'
WORKERS_ACTIVE = "status.replicaStatuses.Worker.active"


def suspends(write: Write) -> bool:
    return write.changes(SUSPEND) and bool(write.new.get(SUSPEND))


def claim_running(scenario: object, write: Write) -> None:
    others = [each for each in write.new.get("status.conditions", []) if each["type"] != "Running"]
    write.put({"status.conditions": [*others, RUNNING]})


def drop_last_check(scenario: object, write: Write) -> None:
    path = "spec.admissionChecksStrategy.admissionChecks"
    if checks := write.new.get(path):
        write.put({path: checks[:-1]})


def second_pod_group(scenario: Scenario) -> None:
    scenario.workspace.create(scenario.pod_group_kind.new("second", spec={"minMember": 3}))


def is_of_first_job(scenario: Scenario, write: Write) -> bool:
    return not scenario.jobs or scenario.jobs[0].stored.uid in write.new.owner_uids


def starve_later_jobs(scenario: Scenario, write: Write) -> None:
    if write.new.has("QuotaReserved") and not is_of_first_job(scenario, write):
        write.deny()


def refuse_second_workload(scenario: Scenario, write: Write) -> None:
    if scenario.jobs and scenario.jobs[0].workload.versions():
        write.deny()


def delete_first_pod(scenario: Scenario) -> None:
    job = scenario.jobs[0]
    scenario.workspace.client.delete(job.pods(scenario.adapter.resizable)[0])


def lifts_gate(write: Write) -> bool:
    return write.changes("spec.schedulingGates")


def stray_pod(pod_set: str, job: int = 0) -> Callable[[Scenario], object]:
    return lambda scenario: scenario.workspace.create(rogue_pod(scenario, scenario.jobs[job].name, pod_set))


def is_launcher(write: Write) -> bool:
    return bool(write.new.get("metadata.generateName"))


NO_GATE = alter("CREATE pods", {"spec.schedulingGates": None})
STARVE_LATER_JOBS = on_write("workloads/status", starve_later_jobs)
