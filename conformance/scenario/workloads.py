"""Kueue's Workloads: the reasons that its API documents, in every supported release's spelling, and the waits."""

import time
from collections.abc import Callable
from typing import Any, Literal

from conformance.history.assertions import Predicate
from conformance.kube.objects import WORKLOAD, Object, time_text, timestamp
from conformance.scenario.track import Track
from conformance.scenario.workspace import Workspace

Obstacle = Literal["quota", "flavor", "topology", "namespace", "missing-queue", "stopped-queue", "unready-pods"]
PLAYED = "by the test"
"""The message of each condition that the harness writes."""
_PAST_SECONDS = "accumulatedPastExecutionTimeSeconds"
# Of QuotaReserved=False. The first is the spelling without the feature gate UnadmittedWorkloadsObservability.
# PendingEvaluation is in none of them: it says that the scheduler has yet to look at the Workload.
UNADMITTED: dict[Obstacle, tuple[str, ...]] = {
    "quota": ("Pending", "WaitingForQuota", "ExceedsMaxQuota"),
    "flavor": ("Pending", "NoMatchingFlavor"),
    "topology": ("Pending", "TopologyPlacementFailed", "WaitingForQuota"),
    # Its labels or its LimitRanges.
    "namespace": ("Pending", "Inadmissible", "Misconfigured"),
    "missing-queue": ("Inadmissible", "Misconfigured"),
    "stopped-queue": ("Inadmissible", "Suspended"),
    "unready-pods": ("Waiting", "WaitingForPodsReady"),
}


def is_held_back_by(workload: Object, obstacle: Obstacle) -> bool:
    return any(workload.has("QuotaReserved", False, reason) for reason in UNADMITTED[obstacle])


def is_evicted_for(workload: Object, reason: str) -> bool:
    """Kueue may append the underlying cause, as in DeactivatedDueToAdmissionCheck."""
    found = workload.condition("Evicted").get("reason", "")
    return workload.has("Evicted") and reason in (found, found.partition("DueTo")[0])


def wait_admitted(wait_until: Callable[[str, Predicate, float], Object], extra_seconds: float = 0) -> Object:
    """`wait_until` is a track's, or one that waits for all of a job's Workloads."""
    __tracebackhide__ = True
    step = "[workload.admitted] its Workload is admitted"
    return wait_until(step, lambda now: now.has("Admitted") and not now.has("Evicted"), extra_seconds)


def wait_unadmitted(workload: Track, obstacle: Obstacle) -> Object:
    __tracebackhide__ = True
    reasons = " or ".join(f"({reason})" for reason in UNADMITTED[obstacle])
    step = f"[workload.unadmitted] its Workload has QuotaReserved=False {reasons}"
    return workload.wait_until(step, lambda now: is_held_back_by(now, obstacle))


def wait_evicted(workload: Track, reason: str, extra_seconds: float = 0) -> Object:
    __tracebackhide__ = True
    step = f"[workload.evicted] its Workload has Evicted=True ({reason})"
    return workload.wait_until(step, lambda now: is_evicted_for(now, reason), extra_seconds)


class BareWorkload(Track):
    """A Workload that has no job, and so no Pods. The test does what a job's integration would."""

    def __init__(self, workspace: Workspace, stored: Object) -> None:
        super().__init__(workspace.history, WORKLOAD, lambda item: item.uid == stored.uid, "the Workload")
        self._workspace = workspace
        self.stored = stored
        """As the API server first stored it."""

    def wait_admitted(self) -> Object:
        """Until it is admitted and not evicted."""
        __tracebackhide__ = True
        return wait_admitted(self.wait_until)

    def wait_unadmitted(self, obstacle: Obstacle) -> Object:
        """Until Kueue has looked at it, and refused it quota because of that obstacle."""
        __tracebackhide__ = True
        return wait_unadmitted(self, obstacle)

    def wait_evicted(self, reason: str) -> Object:
        """Until it is evicted for `reason`. It keeps its quota until `give_up_quota`."""
        __tracebackhide__ = True
        return wait_evicted(self, reason)

    def give_up_quota(self) -> None:
        """As an integration does once an evicted job has stopped. A preempted Workload is then queued again."""
        self._workspace.update(
            f"has {self.stored} give up its quota", self.stored, without_quota, "status", do="give-up-quota"
        )

    def finish(self) -> None:
        """As an integration does when the job has succeeded."""
        self._workspace.update(f"finishes {self.stored}", self.stored, as_finished, "status", do="finish")

    def delete(self) -> None:
        """It does not wait."""
        self._workspace.delete(self.stored)


def without_quota(data: dict[str, Any]) -> None:
    """Unless it made way for a preemptor or lost a node, it is for Kueue to say when it may be queued again."""
    workload = Object(data)
    reason = workload.condition("Evicted").get("reason", "Preempted")
    if workload.has("Admitted"):
        ran = int(time.time() - timestamp(workload.condition("Admitted")["lastTransitionTime"]))
        data["status"][_PAST_SECONDS] = data["status"].get(_PAST_SECONDS, 0) + ran
        _set_condition(data, "Admitted", False, "NoReservation")
    if workload.has("PodsReady", False):
        as_ready(data, False, "WaitForStart")
    data["status"].pop("admission", None)
    _set_condition(data, "QuotaReserved", False, "Pending")
    _set_condition(data, "Requeued", reason in ("Preempted", "NodeFailures"), reason)


def as_finished(data: dict[str, Any]) -> None:
    _set_condition(data, "Finished", True, "Succeeded")


def as_ready(data: dict[str, Any], is_ready: bool, reason: str) -> None:
    _set_condition(data, "PodsReady", is_ready, reason)


def _set_condition(data: dict[str, Any], type: str, status: bool, reason: str) -> None:
    now = time_text()
    new = {"type": type, "status": str(status), "reason": reason, "message": PLAYED, "lastTransitionTime": now}
    others = [each for each in Object(data).get("status.conditions", []) if each["type"] != type]
    data.setdefault("status", {})["conditions"] = [*others, new]
