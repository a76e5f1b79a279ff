"""The timers of Kueue's configuration: for Pods to become ready, and for keeping a finished Workload."""

from conformance.model.rules import Readiness, Rules
from conformance.model.state import Objection
from conformance.model.tree import is_true
from conformance.model.workload import Workload

# Kueue counts from timestamps, which have whole seconds.
_ROUNDING_SECONDS = 1


def _time_allowed(workload: Workload, readiness: Readiness) -> float:
    is_recovering = workload.condition("PodsReady").get("reason") == "WaitForRecovery"
    return readiness.recovery_timeout if is_recovering else readiness.timeout


def is_unready(workload: Workload) -> bool:
    return workload.is_admitted and workload.holds_quota and not is_true(workload.manifest, "PodsReady")


def to_unready(workload: Workload, seconds: float, readiness: Readiness) -> Objection | None:
    """sources.PODS_READY, of one that has been admitted and not ready for so long."""
    allowed = _time_allowed(workload, readiness)
    if allowed and workload.surely_holds and not workload.is_evicted and seconds > allowed + _ROUNDING_SECONDS:
        facts = f"{workload}, which has had {allowed:g} s"
        return Objection("[never-ready] a Workload whose Pods are not ready outlasts its timeout", facts)
    return None


def to_timeout(before: Workload, after: Workload, seconds: float, readiness: Readiness) -> Objection | None:
    """sources.PODS_READY and REQUEUING, of an eviction. Its Pods have not been ready for at most so many seconds."""
    allowed = _time_allowed(before, readiness)
    if not allowed or seconds < allowed - _ROUNDING_SECONDS:
        facts = f"{after}, after {seconds:.1f} of {allowed:g} s"
        return Objection("[early-timeout] a Workload is evicted before its Pods have had their time", facts)
    requeues = (after.status.get("requeueState") or {}).get("count", 0)
    if readiness.most_requeues is not None and requeues > readiness.most_requeues:
        facts = f"{after}, {requeues} times under a backoffLimitCount of {readiness.most_requeues}"
        return Objection("[requeued-too-often] a Workload is queued again beyond its limit", facts)
    return None


def to_finished(workload: Workload, seconds: float, rules: Rules) -> Objection | None:
    """sources.RETENTION, of one that has been finished for so long."""
    if rules.keeps_finished_for is not None and seconds > rules.keeps_finished_for + _ROUNDING_SECONDS:
        facts = f"{workload}, which is to be kept for {rules.keeps_finished_for:g} s"
        return Objection("[retained] a finished Workload outlasts its retention", facts)
    return None


def to_removal(workload: Workload, seconds_finished: float, rules: Rules) -> Objection | None:
    """sources.RETENTION, of Kueue's deletion of a Workload that has no owner."""
    kept_for = rules.keeps_finished_for
    if workload.is_finished and kept_for is not None and seconds_finished >= kept_for - _ROUNDING_SECONDS:
        return None
    if not workload.is_finished and not workload.is_active:
        return None  # sources.RETENTION has a period for these too
    facts = f"{workload}, {f'finished for {seconds_finished:.1f} s' if workload.is_finished else 'not finished'}"
    return Objection("[deleted-early] Kueue deletes a Workload before its retention is over", facts)
