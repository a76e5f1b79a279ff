"""The laws: what holds of every recording, whatever was done in it.

Each yields symptoms, which have stable IDs and are always worded alike, with the facts of this one.
"""

import fnmatch

from conformance.errors import HarnessError
from conformance.history.describe import summary
from conformance.history.record import Change
from conformance.judging import (
    dispatch_law,
    fidelity,
    jobs_in_trees,
    ledger,
    metrics_law,
    progress,
    provisioning_law,
    queue_laws,
    safety,
    topology_laws,
)
from conformance.judging.end_state import SAME_END_STATE
from conformance.judging.job_state import JobState, Symptom, Symptoms
from conformance.judging.law import Check, Law, LawViolation, of_each_job
from conformance.judging.recording import Party, Recording, once, once_for_readings
from conformance.judging.results import WAIVED
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import CLUSTER_QUEUE, LOCAL_QUEUE, WORKLOAD, Object
from conformance.requirements import SHOULD


def _is_held(state: JobState) -> bool:
    return (state.suspended and not state.finished) or bool(state.held)


def _runs_on_quota(state: JobState) -> bool:
    return any(admission.assignments and admission.live for admission in state.admissions)


def _ran_on_quota(state: JobState) -> bool:
    was_admitted = any(workload.has("Admitted") for workload in state.job.workload.versions())
    return was_admitted and bool(fidelity.former_pods(state))


def _has_no_use_for_quota(state: JobState) -> bool:
    versions = state.job.workload.versions()
    was_evicted = any(workload.has("Evicted") for workload in versions)
    return (state.finished and bool(versions)) or (was_evicted and not state.live)


def _has_run(state: JobState) -> bool:
    return any(change.object.get("status.phase") == "Running" for change in state.job.pod_changes())


def _workload_changes(recording: Recording) -> list[Change]:
    """A scenario in which a controller crashes may end before it has watched anything."""
    return recording.history.changes(WORKLOAD) if WORKLOAD in recording.history.kinds else []


def _reserving(recording: Recording) -> list[Change]:
    return [change for change in _workload_changes(recording) if change.object.has("QuotaReserved")]


def _quota_lost_without_cause(recording: Recording) -> Symptoms:
    latest: dict[str, Object] = {}
    for change in _workload_changes(recording):
        before, after = latest.get(change.object.uid), change.object
        latest[after.uid] = after
        is_kept_or_edited = after.has("QuotaReserved") or change.writer == FIELD_MANAGER
        if not before or not before.has("QuotaReserved") or is_kept_or_edited:
            continue
        is_evicted = before.has("Evicted") or after.has("Evicted")
        has_ended = after.has("Finished") or after.deleting
        is_scaled_to_zero = after.has("QuotaReserved", False, "OnHold")
        is_cancelled = not before.has("Admitted") and _may_have_been_stopped(before, recording)
        if not (is_evicted or has_ended or is_scaled_to_zero or is_cancelled):
            party = Party.KUEUE if (change.writer or "").startswith("kueue") else None
            yield Symptom("[lost] a Workload loses its quota, and is not evicted", summary(after), party=party)


def _may_have_been_stopped(workload: Object, recording: Recording) -> bool:
    """A queue that is stopped or deleted cancels the reservations of Workloads that are not yet admitted."""
    for kind, path in ((LOCAL_QUEUE, "spec.queueName"), (CLUSTER_QUEUE, "status.admission.clusterQueue")):
        specs = [change for change in recording.specs_of(kind) if change.object.name == workload.get(path)]
        policies = {change.object.get("spec.stopPolicy", "None") for change in specs}
        if policies != {"None"} or any(change.type == "DELETED" for change in specs):
            return True
    return False


_ALL = (
    Law(
        "always.suspended-means-no-pods",
        "A suspended job has no live Pod.",
        (
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L131-L136",
            "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go#L218-L223",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
        ),
        "operator",
        "pods",
        [of_each_job(progress.suspended_means_no_pods, _is_held)],
    ),
    Law(
        "always.pods-have-quota",
        "A queued job has live Pods only while its Workload is admitted.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/troubleshooting/troubleshooting_jobs.md?plain=1#L116-L120",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L291-L297",
        ),
        "job-contract",
        "pods",
        [of_each_job(ledger.pods_have_quota, lambda state: state.queued and not state.finished)],
    ),
    Law(
        "always.charged-for-what-runs",
        "Of every resource, each live Pod is charged what it requests.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L299-L305",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/workload.md?plain=1#L80-L82",
            "https://github.com/kubernetes-sigs/kueue/pull/13809",
        ),
        "job-contract",
        "pods",
        [
            of_each_job(ledger.charged_for_what_runs, _runs_on_quota),
            of_each_job(fidelity.of_former_pods(ledger.mischarged_pods), _ran_on_quota, is_safety=True),
        ],
    ),
    Law(
        "always.pods-on-their-flavor",
        "Each Pod is on a node of its assigned flavor.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L32-L43",
            "https://github.com/kubeflow/mpi-operator/pull/772",
        ),
        "job-contract",
        "injected",
        [
            of_each_job(fidelity.pods_on_their_flavor, _runs_on_quota, is_final=True),
            of_each_job(fidelity.of_former_pods(fidelity.misplaced_pods), _ran_on_quota, is_safety=True),
        ],
    ),
    Law(
        "always.user-spec-survives",
        "What the user last wrote in the job is still there, apart from what Kueue injects.",
        (
            "https://github.com/kubernetes-sigs/kueue/pull/3132",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L47-L54",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L841-L844",
        ),
        "job-contract",
        "template",
        [of_each_job(fidelity.user_spec_survives, lambda state: True, is_safety=True)],
    ),
    Law(
        "always.no-needless-restart",
        "A running Pod is replaced only if an action called for it.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/elastic_workload.md?plain=1#L13-L21",
            "https://github.com/kubernetes-sigs/kueue/pull/13813",
        ),
        "operator",
        None,  # the record does not say who deleted a Pod
        [of_each_job(safety.no_needless_restart, _has_run, is_safety=True)],
        SHOULD,
    ),
    Law(
        "always.gang-matches-job",
        "The PodGroup's size and resources are those of the Pods that it stands for.",
        (
            "https://github.com/kubeflow/trainer/blob/v2.3.0/proposals/2437-volcano-scheduler/README.md?plain=1#L178-L181",
            "https://github.com/kubeflow/trainer/blob/v2.3.0/docs/legacy-v1/user-guides/mpi.md?plain=1#L109-L124",
            "https://github.com/kubeflow/mpi-operator/pull/542",
        ),
        "gang",
        "podgroup",
        [of_each_job(ledger.gang_matches_job, ledger.has_gang)],
    ),
    Law(
        "always.makes-progress",
        "An unsuspended job that fits ends up running whole, or finished with its clean-up policy applied.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/tasks/dev/integrate_a_custom_job.md?plain=1#L33-L38",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L278-L285",
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L108-L110",
        ),
        "operator",
        "pods",
        [
            of_each_job(progress.makes_progress, progress.is_due_to_move),
            of_each_job(jobs_in_trees.has_its_workload, jobs_in_trees.is_in_a_tree),
        ],
    ),
    Law(
        "always.quota-is-returned",
        "A job that has finished, or was evicted and has no Pod left, holds no quota.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L258-L262",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/6143-quota-release-strategy/README.md?plain=1#L69-L72",
        ),
        "job-contract",
        "pods",
        [of_each_job(ledger.quota_is_returned, _has_no_use_for_quota)],
    ),
    Law(
        "always.pods-match-template",
        "A Pod has all of its own template and flavor, and nothing of another pod set's or an earlier admission's.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/resource_flavor.md?plain=1#L38-L48",
            "https://github.com/kubeflow/mpi-operator/blob/v0.8.2/pkg/apis/kubeflow/v2beta1/types.go#L353-L355",
            "https://github.com/kubeflow/mpi-operator/pull/772",
        ),
        "job-contract",
        "injected",
        [
            of_each_job(fidelity.pods_match_template, fidelity.has_pods_to_compare, is_final=True),
            of_each_job(fidelity.of_former_pods(fidelity.mismatched_pods), fidelity.former_pods, is_safety=True),
        ],
    ),
    Law(
        "always.stop-restores-job",
        "A stopped job has nothing left of what its admission added.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobframework/interface.go#L51-L54",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/data/labels_and_annotations.yaml#L243-L251",
            "https://github.com/kubernetes-sigs/kueue/pull/2567",
        ),
        "job-contract",
        "template",
        [of_each_job(fidelity.stop_restores_job, fidelity.is_stopped)],
    ),
    Law(
        "always.starts-after-admission",
        "At no time is a queued job started, or given its first Pod, ahead of its admission.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/site/content/en/docs/concepts/_index.md?plain=1#L77-L84",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/keps/369-job-interface/README.md?plain=1#L278-L285",
        ),
        "job-contract",
        None,
        [of_each_job(safety.starts_after_admission, safety.was_queued_from_the_start, is_safety=True)],
    ),
    Law(
        "always.comes-to-rest",
        "With nothing new to act on, no controller goes on making the same write.",
        (
            "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285/contributors/devel/sig-api-machinery/controllers.md?plain=1#L29-L31",
            "https://github.com/kubernetes-sigs/kueue/pull/12643",
        ),
        "operator",
        None,
        [of_each_job(safety.comes_to_rest, lambda state: True, is_safety=True), queue_laws.COMES_TO_REST],
        SHOULD,
    ),
    Law(
        "always.quota-is-kept",
        "A Workload loses its quota only by an eviction or its end.",
        (
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L996-L1005",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/workload_types.go#L1057-L1061",
            "https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/apis/kueue/v1beta2/clusterqueue_types.go#L138-L139",
        ),
        "queueing",
        None,
        [
            Check(_quota_lost_without_cause, _reserving, is_safety=True),
            of_each_job(jobs_in_trees.keeps_quota_while_pods_run, jobs_in_trees.is_in_a_tree, is_safety=True),
        ],
        SHOULD,
    ),
)
LAWS = {
    law.id: law
    for law in (*_ALL, *queue_laws.LAWS, *topology_laws.LAWS, provisioning_law.LAW, dispatch_law.LAW, metrics_law.LAW)
}


def law_named(id: str) -> Law:
    return SAME_END_STATE if id == SAME_END_STATE.id else LAWS[id]


@once
def _violations_in_objects(recording: Recording) -> list[LawViolation]:
    laws = (law for law in _not_waived(recording) if law is not metrics_law.LAW)
    return [violation for law in laws for violation in law.violations(recording)]


@once_for_readings
def violations(recording: Recording) -> list[LawViolation]:
    """Of every law that the test has not waived."""
    found = list(_violations_in_objects(recording))
    if metrics_law.LAW in _not_waived(recording):
        found += metrics_law.LAW.violations(recording)
    found = [violation for violation in found if violation.step not in recording.reported]
    # A broken law says more than the different end that follows from it. A queue's status is itself part of that end.
    if all(violation.law == "always.status-adds-up" for violation in found):
        return list(SAME_END_STATE.violations(recording)) or found
    return found


def vacuous_laws(recording: Recording) -> list[str]:
    """Those that had nothing to look at. That they hold shows nothing."""
    return [law.id for law in _not_waived(recording) if not law.has_evidence(recording)]


def unchecked_laws(recording: Recording) -> dict[str, str]:
    """Those that were not checked, or only in part, with the reasons."""
    found = {}
    if not recording.has_one_etcd:
        found["always.starts-after-admission"] = (
            "this cluster's resourceVersions may not order a start and an admission, so only a job that was never "
            "admitted at all is noticed"
        )
    if recording.kueue_resources is None:
        found["always.charged-for-what-runs"] = "Kueue's configuration cannot be read, so only CPU is compared"
    for glob, reason in recording.waived.items():
        found |= dict.fromkeys(fnmatch.filter(LAWS, glob), WAIVED + reason)
    return found


def _not_waived(recording: Recording) -> list[Law]:
    waived: set[str] = set()
    for glob, reason in recording.waived.items():
        matched = fnmatch.filter(LAWS, glob)
        if not matched or not reason.strip():
            raise HarnessError(f"waive({glob!r}, ...) must name a law and give a reason")
        waived.update(matched)
    return [law for law in LAWS.values() if law.id not in waived]
