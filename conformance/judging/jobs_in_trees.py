"""What holds of a real job in a queue script, where nobody else writes its Workload, and nothing holds a Pod back."""

from collections import Counter
from typing import cast

from conformance import labels
from conformance.history.describe import summaries
from conformance.judging.job_state import JobState, Symptom, Symptoms
from conformance.judging.recording import Party
from conformance.kube.objects import Pod
from conformance.model.placement import spelt
from conformance.model.topology_request import placement_in

_FINALIZER = f"{labels.KUEUE}/managed"


def is_in_a_tree(state: JobState) -> bool:
    return state.recording.is_of_a_tree


def has_its_workload(state: JobState) -> Symptoms:
    """A job whose Workload is missing, or is of an earlier spec, waits for what it does not need."""
    if not is_in_a_tree(state) or not state.queued or state.finished or not (state.suspended or state.held):
        return
    workloads = [each for each in state.job.workload.all() if not each.has("Finished")]
    is_whole = state.adapter.claims("controller") or len(state.held) == state.job.size
    if not workloads and is_whole:
        wording = "[no-workload] a queued job has no Workload"
        yield Symptom(wording, state.job.describe_all(), party=Party.INTEGRATION)
    for workload in workloads if state.suspended and len(workloads) == 1 else ():
        asked = {name: each["count"] for name, each in state.job.by_pod_set(workload.get("spec.podSets")).items()}
        found = workload.get("spec.queueName"), {name: asked.get(name) for name in state.counts}
        wanted = state.now.labels[labels.QUEUE_NAME], state.counts
        if found != wanted and not workload.has("QuotaReserved"):
            wording = "[stale-workload] a waiting job's Workload does not have its queue or its size"
            evicted = "; it has been evicted" if workload.has("Evicted") else ""
            yield Symptom(wording, f"{workload} has {found}, and the job {wanted}{evicted}", party=Party.INTEGRATION)


def leaves_nothing(state: JobState) -> Symptoms:
    if not is_in_a_tree(state):
        return
    job, workloads = state.job, state.job.workload.all()
    pods = [
        each.object
        for each in {change.object.uid: change for change in job.pod_changes()}.values()
        if each.type != "DELETED"
    ]
    kept = [pod for pod in pods if pod.deleting and _FINALIZER in pod.get("metadata.finalizers", [])]
    has_gone = state.deleted and state.adapter.claims("controller")
    if kept and (has_gone or not workloads):
        facts = f"{job.name}: {summaries(kept, 'Pod')}"
        yield Symptom("[pod] a deleted Pod keeps Kueue's finalizer", facts, party=Party.INTEGRATION)
    elif workloads and not pods and (has_gone or not job.all()):
        facts = f"{job.name}: {job.workload.describe()}"
        yield Symptom("[workload] the Workload of a deleted job stays", facts, party=Party.INTEGRATION)


def keeps_quota_while_pods_run(state: JobState) -> Symptoms:
    """Of a job that Kueue holds by a gate. By upstream's design, only a Pod group keeps quota for terminating Pods."""
    if not is_in_a_tree(state) or not state.adapter.claims("scheduling-gate"):
        return
    waits_for_groups = not state.recording.queue_rules.gates.get("FastQuotaReleaseInPodIntegration")
    released, held = [], set[str]()
    for workload in state.job.workload.versions():
        if workload.has("QuotaReserved"):
            held.add(workload.uid)
        elif workload.uid in held and not workload.deleting and not workload.has("Finished"):
            held.remove(workload.uid)
            released.append(workload)
    for workload in released:
        before = {each.object.uid: each for each in state.job.pod_changes() if each.object.version < workload.version}
        pods = [
            each.object
            for each in before.values()
            if each.type != "DELETED" and each.object.get("status.phase") == "Running"
        ]
        pods = [pod for pod in pods if not pod.deleting or (waits_for_groups and cast(Pod, pod).group)]
        if pods := [pod for pod in pods if state.job.is_workload_of(workload, pod)]:
            facts = f"{workload}, for {workload.condition('QuotaReserved').get('reason')}: {summaries(pods, 'Pod')}"
            yield Symptom("[freed-early] a job's quota is freed while its Pods run", facts, party=Party.INTEGRATION)


def runs_where_assigned(state: JobState) -> Symptoms:
    for admission in (each for each in state.admissions if is_in_a_tree(state) and each.may_run):
        for name, assignment in admission.assignments.items():
            if assignment.get("topologyAssignment", {}).get("levels", [])[-1:] != [labels.HOSTNAME]:
                continue
            places = Counter({domain[-1:]: count for domain, count in placement_in(assignment).items()})
            pods = [pod for pod in state.of_set(name, admission.live) if not pod.gates]
            sent = Counter[tuple[str, ...]]((pod.node_selector.get(labels.HOSTNAME, "any node"),) for pod in pods)
            if not sent <= places:
                facts = f"{admission.workload} has {spelt(places)}, and its {name} Pods are {spelt(sent)}"
                wording = "[pods-elsewhere] Pods are sent to other nodes than they were assigned"
                yield Symptom(wording, facts, name, pods, Party.KUEUE)
