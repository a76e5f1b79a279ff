"""The one law that asks for something to happen."""

from collections.abc import Iterator

from conformance import labels
from conformance.history.describe import summaries
from conformance.judging.job_state import JobState
from conformance.kube.objects import Pod


def makes_progress(s: JobState) -> Iterator[tuple[str, str]]:
    if s.finished:
        if s.live and s.option("cleanPodPolicy") in ("All", "Running"):
            yield "[not-cleaned-up] the finished job's Pods are not cleaned up", summaries(s.live, "Pod")
    elif s.suspended:
        if s.expectation and s.expectation.admissible:
            yield "[not-started] the job is not started", s.job.workload.describe()
    elif _fits(s):
        yield from _shortfalls(s)


def standing_pods(s: JobState) -> list[Pod]:
    """A Pod that the test has ended keeps its place: replacing it is a matter of the kind's own policy."""
    return s.live + [pod for pod in s.pods if not pod.live and was_ended(pod)]


def _shortfalls(s: JobState) -> Iterator[tuple[str, str]]:
    standing = standing_pods(s)
    wrong = [
        f"[missing-{name}] the job lacks a {name} Pod"
        if len(s.of_set(name, standing)) < count
        else f"[surplus-{name}] a surplus {name} Pod lives"
        for name, count in s.counts.items()
        if len(s.of_set(name, standing)) < count or len(s.of_set(name, s.live)) > count
    ]
    # With an ended member, a gang that has grown can no longer be whole.
    if not wrong and len(standing) == len(s.live) and not all(pod.ready for pod in s.live):
        wrong = ["[pod-not-started] a Pod of the whole job does not start"]
    yield from ((symptom, s.job.describe_all()) for symptom in wrong)


def wanted_state(pod: Pod) -> str:
    return pod.annotations.get(labels.POD_STATE, "ready")


def was_ended(pod: Pod) -> bool:
    return wanted_state(pod) in ("succeeded", "failed") or pod.get("status.reason") == "Evicted"


def _fits(s: JobState) -> bool:
    """Whether nothing that the test has asked for keeps a Pod from running."""
    if not s.recording.gang.places_pods or (s.option("minAvailable") or 0) > sum(s.counts.values()):
        return False
    if any(wanted_state(pod) != "ready" for pod in s.live):
        return False
    for name in s.counts:
        spec = s.adapter.template(s.job.intent, name)["spec"]
        scarce = any("/" in key for c in spec["containers"] for key in c.get("resources", {}).get("limits", {}))
        foreign = spec.get("schedulerName") not in (None, s.recording.gang.scheduler.scheduler_name)
        picky = set(spec.get("nodeSelector") or {}) - {"kubernetes.io/os"}
        if scarce or foreign or picky or spec.get("schedulingGates"):
            return False
    return True
