"""Faults for `suspend.` and `mpijob.`."""

import time

from conformance import Scenario, labels
from mutants.fault import Fault, alter, on_write, reject, reword, rogue_pod
from mutants.faults.common import claim_running
from mutants.webhook import Write

UNSUSPENDED_LAUNCHER = alter("CREATE jobs", {"spec.suspend": False})
BLINK_SECONDS = 0.02


def blink(scenario: Scenario, write: Write) -> None:
    job, client = write.new.get(f'spec.template.metadata.labels."{labels.JOB}"'), scenario.workspace.client
    pod = client.create(rogue_pod(scenario, job, "launcher"))
    time.sleep(BLINK_SECONDS)
    client.delete(pod, gracePeriodSeconds=0)


FAULTS = [
    Fault(
        "suspend.no-pods",
        "the launcher Job is created unsuspended",
        "no Pod exists while the job is suspended",
        UNSUSPENDED_LAUNCHER,
    ),
    Fault(
        "suspend.no-pods",
        "a rogue client's launcher Pod lives for 20 ms",
        "no Pod exists while the job is suspended\n.*rogue",
        on_write("CREATE jobs", blink),
        options=("--repeat=50",),
    ),
    Fault(
        "suspend.launcher-held",
        "the launcher Job is created unsuspended",
        "every launcher Job has spec.suspend",
        UNSUSPENDED_LAUNCHER,
    ),
    Fault(
        "suspend.status",
        "a suspended job goes on saying that it runs",
        "no longer says running",
        on_write("mpijobs/status", claim_running),
    ),
    Fault(
        "suspend.start-time/first",
        "a job has a start time before it has run",
        "has no start time",
        alter("mpijobs/status", {"status.startTime": "2020-01-01T00:00:00Z"}),
    ),
    Fault(
        "suspend.deletes-pods/default",
        "Pods outlive the suspension",
        "no Pod of the suspended job is left",
        alter("CREATE pods", {"metadata.finalizers": ["example.com/stay"]}),
    ),
    Fault(
        "suspend.resume",
        "the launcher Job cannot be unsuspended",
        "Pods of the job run",
        reject("UPDATE jobs", lambda write: write.old.get("spec.suspend") and not write.new.get("spec.suspend")),
    ),
    Fault(
        "suspend.resume-directives",
        "the launcher keeps its old nodeSelector",
        "must have the new nodeSelector",
        alter("CREATE pods", {"spec.nodeSelector": {"example.com/old": "yes"}}),
    ),
    Fault(
        "mpijob.children",
        "the SSH Secret is not the job's",
        "must control a Secret",
        alter("CREATE secrets", {"metadata": {"generateName": "stray-"}}),
    ),
    Fault(
        "mpijob.workers/plain",
        "all workers have one index",
        "each worker must have its index",
        alter("CREATE pods", {'metadata.labels."training.kubeflow.org/replica-index"': "0"}),
    ),
    Fault(
        "mpijob.hostfile",
        "the hostfile has the wrong slots",
        "hostfile holds",
        reword("configmaps", "slots=3", "slots=1"),
    ),
    Fault(
        "mpijob.run-policy",
        "the launcher Job has the default backoffLimit",
        "status says failed",
        alter("CREATE jobs", {"spec.backoffLimit": 6}),
    ),
    Fault(
        "mpijob.run-policy/deadline",
        "the launcher Job has no deadline",
        "fails at its deadline",
        alter("CREATE jobs", {"spec.activeDeadlineSeconds": None}),
    ),
    Fault(
        "mpijob.run-policy/ttl",
        "the launcher Job has no time to live",
        "launcher is removed",
        alter("CREATE jobs", {"spec.ttlSecondsAfterFinished": None}),
    ),
    Fault(
        "mpijob.wait-workers/gang-of-workers",
        "the launcher's creation policy is ignored",
        "no launcher Pod exists until",
        alter("CREATE mpijobs", {"spec.launcherCreationPolicy": "AtStartup"}),
    ),
    Fault(
        "mpijob.running/launcher-last",
        "Running is True from the start",
        "Running is not True while",
        on_write("mpijobs/status", claim_running),
    ),
    Fault(
        "mpijob.outcome/succeeded",
        "a finished job has no completionTime",
        "must have a completionTime",
        alter("mpijobs/status", {"status.completionTime": None}),
    ),
    Fault("mpijob.clean-pods/all", "workers cannot be deleted", "workers are deleted", reject("DELETE pods")),
    Fault(
        "mpijob.evicted-worker",
        "an eviction cannot fail the job",
        "Failed=True",
        reject("mpijobs/status", lambda write: write.new.has("Failed")),
    ),
]
