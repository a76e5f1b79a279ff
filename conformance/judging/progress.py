"""The laws that a job starts and stops when it should."""

from conformance import labels
from conformance.history.describe import summaries
from conformance.judging.job_state import JobState, Symptom, Symptoms
from conformance.judging.recording import Party
from conformance.kube.objects import Pod


def suspended_means_no_pods(state: JobState) -> Symptoms:
    if state.suspended and state.live and not state.finished:
        yield Symptom("[pod-outlives] a Pod outlives the suspension", summaries(state.live, "Pod"), pods=state.live)
    for admission in state.admissions if state.adapter.claims("scheduling-gate") else []:
        if admission.live and admission.workload.has("Evicted"):
            facts = summaries(admission.live, "Pod")
            yield Symptom("[pod-outlives] a Pod outlives the eviction", facts, pods=admission.live)


def makes_progress(state: JobState) -> Symptoms:
    admissible = state.expectation and state.expectation.admissible
    if state.finished:
        if awaits_clean_up(state):
            wording = "[not-cleaned-up] the finished job's Pods are not cleaned up"
            yield Symptom(wording, summaries(state.live, "Pod"), pods=state.live)
    elif state.suspended:
        if not state.live and (admissible or state.admissions[0].may_run):
            yield Symptom("[not-started] the job is not started", state.job.workload.describe())
    elif state.held:
        if admissible or held_though_admitted(state):
            yield Symptom("[not-started] the job is not started", state.job.describe_all())
    elif any(labels.ELASTIC in pod.gates for pod in state.live):
        yield from _kept_behind_elastic_gate(state)
    elif _fits(state) and (state.adapter.claims("controller") or len(state.live) == sum(state.counts.values())):
        yield from _shortfalls(state)


def _kept_behind_elastic_gate(state: JobState) -> Symptoms:
    """A Pod may wait there only for a slice that has yet to get quota."""
    admission = state.admissions[0]
    for name in admission.assignments if admission.may_run else ():
        pods = state.of_set(name, state.live)
        waiting = [pod for pod in pods if labels.ELASTIC in pod.gates]
        if waiting and len(pods) - len(waiting) < admission.places(name):
            wording = "[stays-gated] a Pod of an elastic job stays gated though it has quota"
            yield Symptom(wording, state.job.describe_all(), name, waiting, Party.KUEUE)


def is_due_to_move(state: JobState) -> bool:
    """Whether the job has finished, may start, or has started and should run whole."""
    if state.finished:
        return state.option("cleanPodPolicy") in ("All", "Running")
    if state.suspended or state.held:
        return any(admission.may_run for admission in state.admissions)
    return _fits(state)


def awaits_clean_up(state: JobState) -> bool:
    return bool(state.finished and state.live and state.option("cleanPodPolicy") in ("All", "Running"))


def held_though_admitted(state: JobState) -> list[Pod]:
    workloads = [admission.workload for admission in state.admissions if admission.may_run]
    return [pod for pod in state.held if any(state.job.is_workload_of(workload, pod) for workload in workloads)]


def standing_pods(state: JobState) -> list[Pod]:
    """A Pod that the test has ended keeps its place: replacing it is a matter of the kind's own policy."""
    return state.live + [pod for pod in state.pods if not pod.live and was_ended(pod)]


def _shortfalls(state: JobState) -> Symptoms:
    standing = standing_pods(state)
    wrong: dict[str, str | None] = {}
    for name, count in state.counts.items():
        if len(state.of_set(name, standing)) < count:
            wrong[f"[missing-{name}] the job lacks a {name} Pod"] = name
        elif len(state.of_set(name, state.live)) > count:
            wrong[f"[surplus-{name}] a surplus {name} Pod lives"] = name
    # With an ended member, a gang that has grown can no longer be whole.
    if not wrong and len(standing) == len(state.live) and not all(pod.ready for pod in state.live):
        wrong["[pod-not-started] a Pod of the whole job does not start"] = None  # one Pod can hold back its whole gang
    for wording, pod_set in wrong.items():
        yield Symptom(wording, state.job.describe_all(), pod_set)


def wanted_state(pod: Pod) -> str:
    return pod.annotations.get(labels.POD_STATE, "ready")


def was_ended(pod: Pod) -> bool:
    return wanted_state(pod) in ("succeeded", "failed") or pod.get("status.reason") == "Evicted"


def _fits(state: JobState) -> bool:
    """Whether nothing that the test has asked for keeps a Pod from running."""
    if not state.gang.places_pods or (state.option("minAvailable") or 0) > sum(state.counts.values()):
        return False
    if any(wanted_state(pod) != "ready" for pod in state.live):
        return False
    for name in state.counts:
        spec = state.adapter.template(state.job.intent, name)["spec"]
        limited = {key for container in spec["containers"] for key in container.get("resources", {}).get("limits", {})}
        scarce = any("/" in key for key in limited - {labels.ACCELERATOR})
        foreign = spec.get("schedulerName") not in (None, state.gang.scheduler.scheduler_name)
        selective = set(spec.get("nodeSelector") or {}) - {"kubernetes.io/os"}
        if scarce or foreign or selective or spec.get("schedulingGates"):
            return False
    return True
