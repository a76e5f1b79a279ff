"""Whether the other build has a violation that comes in few of its replays."""

from collections.abc import Callable
from typing import Any

from conformance.explore.findings import Finding

# The other build gets twice the plays. So if both have a race, it comes so often here first in one case of 27.
_TIMES_TO_BE_NEW = 3
_ROUNDS = 3


def is_rare(finding: Finding[Any]) -> bool:
    """A crash or a known failure tells the builds apart by itself."""
    return not (finding.repeats or finding.observation.crash or finding.observation.known)


def settle(finding: Finding[Any], play_here: Callable[[], int], play_there: Callable[[], int]) -> None:
    """Each of the two replays it CONFIRMATIONS times on its build, and counts how often it has come."""
    times = finding.replays if finding.tries else play_here()
    for rounds_left in reversed(range(_ROUNDS if times else 0)):
        if play_there() or play_there():
            finding.against = "both"
            return
        if times >= _TIMES_TO_BE_NEW:
            finding.against = "new"
            return
        times += play_here() if rounds_left else 0
    finding.is_too_rare = True
