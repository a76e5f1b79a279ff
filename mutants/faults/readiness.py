"""Faults for `readiness.`."""

from mutants.fault import Fault, keep, on_write, reject, reword
from mutants.faults.common import ADMITTED, NO_EVICTION, STARVE_LATER_JOBS, claim_running

FAULTS = [
    Fault(
        "readiness.pods-ready",
        "PodsReady never becomes True",
        "kueue",
        r"PodsReady=True \(Started\)",
        reject("workloads/status", lambda write: write.new.has("PodsReady")),
    ),
    Fault(
        "readiness.pods-ready/all-but-last",
        "PodsReady is True as soon as a Pod runs",
        "mpi-operator",
        "not True while a Pod is pending",
        on_write("JOB/status", claim_running),
    ),
    Fault(
        "readiness.pods-ready",
        "PodsReady=False has another reason",
        "kueue",
        r"PodsReady=False \(WaitForStart\)",
        reword("workloads/status", "WaitForStart", "Unseen"),
    ),
    Fault(
        "readiness.timeout",
        "the timeout evicts nothing",
        "kueue",
        r"Evicted=True \(PodsReadyTimeout\)",
        reject("workloads/status", lambda write: write.new.has("Evicted")),
    ),
    Fault(
        "readiness.timeout",
        "backoffLimitCount is ignored",
        "kueue",
        "the second timeout deactivates",
        keep("workloads", "spec.active"),
    ),
    Fault(
        "readiness.block",
        "a job whose Pods are pending counts as ready",
        "mpi-operator",
        "the next job gets no quota",
        on_write("JOB/status", claim_running),
    ),
    Fault("readiness.block", "the next job waits for good", "kueue", ADMITTED, STARVE_LATER_JOBS),
    *(
        Fault(
            "readiness.recovery/recovered",
            f"PodsReady never says {reason}",
            "kueue",
            rf"PodsReady=\w+ \({reason}\)",
            reword("workloads/status", f'"{reason}"', '"Unseen"'),
            job="job",
        )
        for reason in ("WaitForRecovery", "Recovered")
    ),
    Fault(
        "readiness.recovery/evicted",
        "recoveryTimeout evicts nothing",
        "kueue",
        r"Evicted=True \(PodsReadyTimeout\)",
        NO_EVICTION,
        job="job",
    ),
]
