"""Faults for `suspend.` and `mpijob.`."""

import time
from pathlib import Path

from conformance import Scenario, labels
from mutants.fault import Fault, alter, on_write, reject, reword, rogue_pod
from mutants.faults.common import claim_running
from mutants.webhook import Write

UNSUSPENDED_LAUNCHER = alter("CREATE jobs", {"spec.suspend": False})
# Tests that are about D2 do not get its workaround.
WITHOUT_D2 = Path(__file__).resolve().parents[2] / "examples/grant-jobs-status.yaml"
BLINK_SECONDS = 0.02


def blink(scenario: Scenario, write: Write) -> None:
    job, client = write.new.get(f'spec.template.metadata.labels."{labels.JOB}"'), scenario.workspace.client
    pod = client.create(rogue_pod(scenario, job, "launcher"))
    time.sleep(BLINK_SECONDS)
    client.delete(pod, gracePeriodSeconds=0)


def loses_a_host(write: Write) -> bool:
    script = 'data."discover_hosts.sh"'
    return len(write.new.get(script)) < len(write.old.get(script))


def refuse_replacement(scenario: Scenario, write: Write) -> None:
    if any(len(job.first_pods()) >= job.size for job in scenario.jobs):
        write.deny()


FAULTS = [
    Fault(
        "suspend.no-pods",
        "the launcher Job is created unsuspended",
        "mpi-operator",
        "no Pod exists while the job is suspended",
        UNSUSPENDED_LAUNCHER,
    ),
    Fault(
        "suspend.no-pods",
        "a rogue client's launcher Pod lives for 20 ms",
        "mpi-operator",
        "no Pod exists while the job is suspended\n.*rogue",
        on_write("CREATE jobs", blink),
        options=("--repeat=50",),
    ),
    Fault(
        "suspend.launcher-held",
        "the launcher Job is created unsuspended",
        "mpi-operator",
        "every launcher Job has spec.suspend",
        UNSUSPENDED_LAUNCHER,
    ),
    Fault(
        "suspend.status",
        "a suspended job goes on saying that it runs",
        "mpi-operator",
        "no longer says running",
        on_write("mpijobs/status", claim_running),
    ),
    Fault(
        "suspend.start-time/first",
        "a job has a start time before it has run",
        "mpi-operator",
        "has no start time",
        alter("mpijobs/status", {"status.startTime": "2020-01-01T00:00:00Z"}),
    ),
    Fault(
        "suspend.deletes-pods/default",
        "Pods outlive the suspension",
        "mpi-operator",
        "no Pod of the suspended job is left",
        alter("CREATE pods", {"metadata.finalizers": ["example.com/stay"]}),
    ),
    Fault(
        "suspend.resume",
        "the launcher Job cannot be unsuspended",
        "mpi-operator",
        "Pods of the job run",
        reject("UPDATE jobs", lambda write: write.old.get("spec.suspend") and not write.new.get("spec.suspend")),
        options=(f"--apply={WITHOUT_D2}",),
    ),
    Fault(
        "suspend.resume-directives",
        "the launcher keeps its old nodeSelector",
        "mpi-operator",
        "must have the new nodeSelector",
        alter("CREATE pods", {"spec.nodeSelector": {"example.com/old": "yes"}}),
    ),
    Fault(
        "mpijob.children",
        "the SSH Secret is not the job's",
        "mpi-operator",
        "must control a Secret",
        alter("CREATE secrets", {"metadata": {"generateName": "stray-"}}),
    ),
    Fault(
        "mpijob.workers/plain",
        "all workers have one index",
        "mpi-operator",
        "each worker must have its index",
        alter("CREATE pods", {'metadata.labels."training.kubeflow.org/replica-index"': "0"}),
    ),
    Fault(
        "mpijob.hostfile",
        "the hostfile has the wrong slots",
        "mpi-operator",
        "hostfile holds",
        reword("configmaps", "slots=3", "slots=1"),
    ),
    Fault(
        "mpijob.run-policy",
        "the launcher Job has the default backoffLimit",
        "mpi-operator",
        "status says failed",
        alter("CREATE jobs", {"spec.backoffLimit": 6}),
    ),
    Fault(
        "mpijob.run-policy/deadline",
        "the launcher Job has no deadline",
        "mpi-operator",
        "fails at its deadline",
        alter("CREATE jobs", {"spec.activeDeadlineSeconds": None}),
    ),
    Fault(
        "mpijob.run-policy/ttl",
        "the launcher Job has no time to live",
        "mpi-operator",
        "launcher is removed",
        alter("CREATE jobs", {"spec.ttlSecondsAfterFinished": None}),
    ),
    Fault(
        "mpijob.wait-workers/gang-of-workers",
        "the launcher's creation policy is ignored",
        "mpi-operator",
        "no launcher Pod exists until",
        alter("CREATE mpijobs", {"spec.launcherCreationPolicy": "AtStartup"}),
    ),
    Fault(
        "mpijob.running/launcher-last",
        "Running is True from the start",
        "mpi-operator",
        "Running is not True while",
        on_write("mpijobs/status", claim_running),
    ),
    Fault(
        "mpijob.outcome/succeeded",
        "a finished job has no completionTime",
        "mpi-operator",
        "must have a completionTime",
        alter("mpijobs/status", {"status.completionTime": None}),
    ),
    Fault(
        "mpijob.clean-pods/all",
        "workers cannot be deleted",
        "mpi-operator",
        "workers are deleted",
        reject("DELETE pods"),
    ),
    Fault(
        "mpijob.evicted-worker",
        "an eviction cannot fail the job",
        "mpi-operator",
        "Failed=True",
        reject("mpijobs/status", lambda write: write.new.has("Failed")),
    ),
    Fault(
        "mpijob.hostfile",
        "discover_hosts.sh never loses a host",
        "mpi-operator",
        "discover_hosts.sh holds",
        reject("UPDATE configmaps", loses_a_host),
        gang_scheduler="none",
    ),
    Fault(
        "mpijob.names/plain",
        "the Service has a selector of its own",
        "mpi-operator",
        "must select the job's Pods",
        alter("services", {"spec.selector.stray": "yes"}),
    ),
    Fault(
        "mpijob.short-names/plain",
        "workers have no search domain",
        "mpi-operator",
        "must search",
        alter("CREATE pods", {"spec.dnsConfig": None}),
    ),
    Fault(
        "mpijob.ssh/user",
        "the key is mounted for root",
        "mpi-operator",
        "must mount the key",
        reword("CREATE pods", "/home/mpiuser", "/root"),
    ),
    Fault(
        "mpijob.implementations/intel",
        "Intel MPI gets Open MPI's hostfile",
        "mpi-operator",
        "the hostfile and discover_hosts.sh list",
        reword("configmaps", ":3", " slots=3"),
    ),
    Fault(
        "mpijob.roles/plain",
        "the launcher sees the node's GPUs",
        "mpi-operator",
        "must see the node's GPUs",
        reword("CREATE jobs", "NVIDIA_VISIBLE_DEVICES", "UNSEEN"),
    ),
    Fault(
        "mpijob.restart-policy/workers-restart",
        "workers never restart",
        "mpi-operator",
        "must have the policy",
        alter("CREATE pods", {"spec.restartPolicy": "Never"}),
    ),
    Fault(
        "mpijob.repair/service",
        "a damaged Service stays so",
        "mpi-operator",
        "is put right",
        reject("UPDATE services", lambda write: write.old.get("spec.selector.another")),
    ),
    Fault(
        "mpijob.replica-statuses/succeeded",
        "failed workers are not counted",
        "mpi-operator",
        "the status counts",
        alter("mpijobs/status", {"status.replicaStatuses.Worker.failed": None}),
    ),
    Fault(
        "mpijob.created",
        "the job never says Created",
        "mpi-operator",
        "Created=True",
        reword("mpijobs/status", '"type": "Created"', '"type": "Restarting"'),
    ),
    Fault(
        "mpijob.no-workers",
        "a launcher alone never counts as running",
        "mpi-operator",
        "Running=True",
        reject("mpijobs/status", lambda write: write.new.has("Running")),
    ),
    Fault(
        "mpijob.scale", "a surplus worker is not deleted", "mpi-operator", "Pods of the job run", reject("DELETE pods")
    ),
    Fault(
        "mpijob.invalid",
        "an invalid job is run",
        "mpi-operator",
        "an invalid job has no Pod",
        alter("CREATE mpijobs", {"spec.mpiReplicaSpecs.Launcher.replicas": 1}),
    ),
    Fault(
        "lifecycle.template",
        "Pods lose the user's hostAliases",
        "mpi-operator",
        "must have the user's spec.hostAliases",
        alter("CREATE pods", {"spec.hostAliases": None}),
    ),
    Fault(
        "lifecycle.delete",
        "Pods outlive their job",
        "mpi-operator",
        "no Pod of the deleted job is left",
        alter("CREATE pods", {"metadata.finalizers": ["example.com/stay"]}),
    ),
    Fault(
        "lifecycle.lost-pod",
        "a lost worker is not replaced",
        "mpi-operator",
        "the lost Pod is replaced",
        on_write("CREATE pods", refuse_replacement),
    ),
]
