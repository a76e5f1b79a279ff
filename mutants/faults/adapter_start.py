"""Faults for `adapter.`, from submission to the first Pods."""

from conformance import WORKLOAD, Scenario
from conformance.scenario.pods import bare_pod_set
from mutants.fault import Fault, alter, on_write, once, reject, reword
from mutants.faults.common import ACCEPTED, KUEUE, QUEUE_LABEL, SUSPEND, suspends


def stray_workload(scenario: Scenario) -> None:
    scenario.workspace.create(WORKLOAD.new("second", spec={"active": False, "podSets": [bare_pod_set(1)]}))


FAULTS = [
    Fault(
        "adapter.default-suspend",
        "a queued job is stored unsuspended",
        "kueue",
        "suspended as it is stored",
        alter("CREATE JOB", {SUSPEND: False}),
    ),
    Fault(
        "adapter.one-workload",
        "the Workload has another job's UID",
        "kueue",
        "labelled with the job's UID",
        alter("workloads", {f'metadata.labels."{KUEUE}/job-uid"': "another"}),
    ),
    Fault(
        "adapter.one-workload",
        "the launcher Job gets a Workload",
        "kueue",
        "no second Workload exists",
        once("CREATE jobs", stray_workload),
    ),
    Fault(
        "adapter.podsets",
        "the Workload counts one worker too few",
        "kueue",
        "must have the job's pod sets",
        alter("workloads", {"spec.podSets[1].count": 2}),
    ),
    Fault(
        "adapter.podsets/order",
        "the pod sets are in the wrong order",
        "kueue",
        "must be in the job's order",
        on_write("CREATE workloads", lambda _, write: write.put({"spec.podSets": write.new.get("spec.podSets")[::-1]})),
    ),
    Fault(
        "adapter.podsets",
        "the workers have the launcher's requests",
        "kueue",
        "must have its template's requests",
        reword("workloads", '"24Mi"', '"16Mi"'),
    ),
    Fault(
        "adapter.podsets",
        "the workers have the launcher's tolerations",
        "kueue",
        "must have its template's tolerations",
        reword("workloads", '.test/worker"', '.test/launcher"'),
    ),
    Fault(
        "adapter.no-bypass/check-pending",
        "Kueue cannot suspend a job again that has quota",
        "kueue",
        "Kueue suspends the job again",
        reject("JOB", suspends),
    ),
    Fault(
        "adapter.no-bypass",
        "Kueue cannot suspend a job again",
        "kueue",
        "Kueue suspends the job again",
        reject("JOB", suspends),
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
        defect="D1",
    ),
    Fault(
        "adapter.inject/node-labels",
        "Pods lose the user's selector",
        "mpi-operator",
        "keep the user's nodeSelector",
        alter("CREATE pods", {'spec.nodeSelector."kubernetes.io/os"': None}),
    ),
    Fault(
        "adapter.inject/tolerations",
        "Pods lose the flavor's toleration",
        "mpi-operator",
        "must have the flavor's tolerations",
        reword("CREATE pods", "example.com/theirs", "unseen"),
    ),
    Fault(
        "adapter.inject/at-once",
        "Pods lose the user's toleration",
        "mpi-operator",
        "keep the user's tolerations",
        reword("CREATE pods", "example.com/mine", "unseen"),
    ),
    Fault(
        "adapter.inject/own-flavor-tolerations",
        "every pod set gets the first one's tolerations",
        "kueue",
        "of its own flavor alone",
        reword("UPDATE JOB", "example.com/1st", "example.com/2nd"),
    ),
    Fault(
        "adapter.inject-labels",
        "Pods lose their queue's label",
        "mpi-operator",
        "must have Kueue's labels",
        alter("CREATE pods", {f'metadata.labels."{KUEUE}/local-queue-name"': None}),
    ),
    Fault(
        "adapter.inject-labels",
        "Pods lose their pod set's label",
        "mpi-operator",
        "must have Kueue's labels",
        alter("CREATE pods", {f'metadata.labels."{KUEUE}/podset"': None}),
    ),
    Fault(
        "adapter.inject-labels",
        "Pods lose their Workload's name",
        "mpi-operator",
        "must name its Workload",
        alter("CREATE pods", {f'metadata.annotations."{KUEUE}/workload"': None}),
    ),
    Fault(
        "adapter.check-updates/applied",
        "Pods lose the check's annotation",
        "mpi-operator",
        "must have the check's label",
        alter("CREATE pods", {"metadata.annotations.checked": None}),
    ),
    Fault(
        "adapter.check-updates/conflict",
        "an update that conflicts is passed over",
        "kueue",
        "no Pod starts with an update",
        alter(
            "workloads/status",
            {"status.admissionChecks[0].podSetUpdates": None},
            lambda write: write.new.get("status.admissionChecks"),
        ),
    ),
    Fault(
        "adapter.unmanaged/left-alone",
        "an unlabelled job is stored suspended",
        "kueue",
        "must not be stored suspended",
        alter("CREATE JOB", {SUSPEND: True}),
    ),
    Fault(
        "adapter.unmanaged/default-queue",
        "the default queue is not applied",
        "kueue",
        "labelled with the default queue",
        alter("CREATE JOB", {QUEUE_LABEL: None}),
    ),
    Fault(
        "adapter.unmanaged/manage-all",
        "manageJobsWithoutQueueName is ignored",
        "kueue",
        "must be stored suspended",
        alter("CREATE JOB", {SUSPEND: False}),
    ),
    Fault(
        "adapter.prebuilt/adopted",
        "a prebuilt Workload is ignored",
        "kueue",
        "no Workload of its own",
        reword("CREATE JOB", "prebuilt-workload-name", "unseen"),
    ),
    Fault(
        "adapter.prebuilt/mismatch",
        "a mismatch is taken for a failure",
        "kueue",
        r"Finished=True \(OutOfSync\)",
        reword("workloads/status", '"OutOfSync"', '"Failed"'),
    ),
    Fault(
        "adapter.validate-create/no-time",
        "a time limit is not validated",
        "kueue",
        "the API server accepted it",
        reword("CREATE JOB", "max-exec-time-seconds", "unseen"),
    ),
    *(
        Fault(
            f"adapter.validate-create/{case}",
            f"the {case.replace('-', ' ')} is not validated",
            "kueue",
            ACCEPTED,
            reword("CREATE JOB", "Not_A_Name", "a-name"),
        )
        for case in ("queue-name", "workload-name")
    ),
    Fault(
        "adapter.validate-create/least-size-above-size",
        "a least size is not validated",
        "kueue",
        ACCEPTED,
        reword("CREATE jobs", "job-min-parallelism", "unseen"),
        job="job",
    ),
    Fault(
        "adapter.validate-update/running",
        "a time limit can change while the job runs",
        "kueue",
        "the API server accepted it",
        reword("UPDATE JOB", '"9000"', '"7200"'),
    ),
    Fault(
        "adapter.validate-update/running",
        "a running job can name another Workload",
        "kueue",
        "the Workload is fixed",
        reword("UPDATE JOB", "prebuilt-workload-name", "unseen"),
    ),
    Fault(
        "adapter.validate-update/default-queue",
        "a job that drops its queue label leaves the queue",
        "kueue",
        "the queue label must stay",
        alter("UPDATE JOB", {QUEUE_LABEL: "none"}, lambda write: not write.new.get(QUEUE_LABEL)),
    ),
    Fault(
        "adapter.integration-off",
        "a batch Job is suspended all the same",
        "kueue",
        "must not be stored suspended",
        alter("CREATE jobs", {"spec.suspend": True}),
    ),
]
