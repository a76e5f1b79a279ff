"""The requirements of suites/test_metrics.py. No webhook sees a metric, so real defects stand in for injections."""

from mutants.fault import Fault


def _real(test: str, defect: str, does: str, caught_at: str) -> Fault:
    return Fault(test, does, "kueue", caught_at, job="job", defect=defect)


FAULTS = [
    _real("metrics.limits/unset", "D170", "an unset limit is reported as 0", "borrowing_limit is inf"),
    _real("metrics.limits/huge", "D193", "the quota overflows", "nominal_quota is"),
    _real("metrics.cohort-sums/queue-moves", "D171", "the old Cohort goes on counting", "active_workloads is 0"),
    _real("metrics.cohort-sums/cohort-leaves", "D172", "the old parent keeps the quota", "subtree_quota is"),
    _real("metrics.cohort-sums/queue-deleted", "D173", "the Cohort's series are removed", "subtree_quota is"),
    _real("metrics.nothing-left/share", "D174", "the share stays", "weighted_share is absent"),
    _real("metrics.nothing-left/local-queue", "D175", "the status stays", "local_queue_status is absent"),
    _real("metrics.pending-count", "D176", "the head is not counted while it is tried", "goes on counting"),
    _real("metrics.listing", "D178", "it panics", "visibility API answers"),
    _real("metrics.share", "D177", "the share stays as it was", "weighted_share is 0"),
]
