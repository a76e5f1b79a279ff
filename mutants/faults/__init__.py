"""The library. Every requirement has a fault here for each clause of its sentence, or an exception."""

from mutants.faults import (
    adapter_edit,
    adapter_start,
    adapter_stop,
    charges,
    decisions,
    flavors,
    gang,
    lifecycle,
    metrics,
    mpijob,
    mpijob_wiring,
    multikueue,
    native_gang,
    provisioning,
    quota,
    races,
    readiness,
    recovery,
    replicas,
    shapes,
    topology,
    upgrade,
)

_AREAS = (
    adapter_edit,
    adapter_start,
    adapter_stop,
    charges,
    decisions,
    flavors,
    gang,
    lifecycle,
    metrics,
    mpijob,
    mpijob_wiring,
    multikueue,
    native_gang,
    provisioning,
    quota,
    races,
    readiness,
    recovery,
    replicas,
    topology,
    upgrade,
)
_OF_AREAS = [fault for area in _AREAS for fault in area.FAULTS]
FAULTS = [*_OF_AREAS, *shapes.faults(_OF_AREAS)]
_NEEDS_VOLCANO = "it needs Volcano's scheduler, which the harness cannot build"
_NEEDS_MAIN = "no webhook sees a metric, and the default Kueue does not have its defect"
EXCEPTIONS = {
    "metrics.after-restart": _NEEDS_MAIN,
    "metrics.local-queue-again": _NEEDS_MAIN,
    "mpijob.runs-mpi": "it needs real containers, and kind's API server cannot reach a webhook on loopback",
    "gang.volcano-inqueue": _NEEDS_VOLCANO,
    "gang.volcano-queue/closed": _NEEDS_VOLCANO,
    "gang.volcano-priority/goes-first": _NEEDS_VOLCANO,
}
