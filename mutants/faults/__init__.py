"""The library. Every MUST has a fault here, or an exception."""

from mutants.faults import adapter, charges, gang, lifecycle, placement, quota, recovery

FAULTS = [fault for area in (adapter, charges, gang, lifecycle, placement, quota, recovery) for fault in area.FAULTS]
EXCEPTIONS = {
    "mpijob.runs-mpi": "it needs real containers, and kind's API server cannot reach a webhook on loopback",
}
