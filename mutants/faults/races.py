"""Faults for the requirements that set faults of their own, with the proxy."""

from mutants.fault import Fault, keep
from mutants.faults.common import RUNS

NEW_FLAVOR = "on the flavor of its second admission"

FAULTS = [
    Fault(
        "recovery.failed-write/start",
        "the launcher stays suspended",
        "mpi-operator",
        RUNS,
        keep("jobs", "spec.suspend"),
    ),
    Fault(
        "recovery.failed-write/stop",
        "the launcher runs on",
        "mpi-operator",
        "each Job of the job has followed it",
        keep("jobs", "spec.suspend"),
    ),
    Fault("recovery.burst", "the next attempt is minutes away", "mpi-operator", "says running", defect="D100"),
    Fault("recovery.lost-reply", "the quota is given away again", "kueue", "none of the quota", defect="D101"),
    Fault("recovery.late-admission", "the larger job is admitted", "kueue", "QuotaReserved=False", defect="D106"),
    Fault("recovery.stale-job", "the job is never stopped", "kueue", NEW_FLAVOR, defect="D102"),
    Fault(
        "recovery.late-status/status-write", "the workers keep their flavor", "mpi-operator", NEW_FLAVOR, defect="D102"
    ),
    Fault(
        "recovery.late-status/child-job",
        "the Jobs keep their flavor",
        "jobset",
        NEW_FLAVOR,
        job="jobset",
        defect="D102",
    ),
    Fault("recovery.stale-pods", "the Pods keep their flavor", "kubernetes", NEW_FLAVOR, job="job", defect="D105"),
]
