"""The reasons that Kueue's API documents for a Workload's conditions, in every supported release's spelling."""

from typing import Literal

from conformance.kube.objects import Object

Obstacle = Literal["quota", "flavor", "topology", "namespace", "missing-queue", "stopped-queue", "unready-pods"]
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
