"""Whether a finding is new, or the other build has it too."""

from collections.abc import Callable
from typing import Any

from conformance.explore.findings import Finding

Replays = Callable[[], int]
"""Replays a finding CONFIRMATIONS times on one build, and counts how often it has come."""
# The other build gets twice the plays. So if both have a race, it comes so often here first in one case of 27.
_TIMES_TO_BE_NEW = 3
_ROUNDS = 3


def is_rare(finding: Finding[Any]) -> bool:
    """A crash or a known failure tells the builds apart by itself."""
    return not (finding.repeats or finding.observation.crash or finding.observation.known)


def settle(finding: Finding[Any], here: Replays, there: Replays) -> None:
    """Sets its `against`, or finds it too rare to tell."""
    if not is_rare(finding):
        finding.against = "both" if _comes_in_twice_the_plays(there) else "new"
        return
    times = finding.replays if finding.tries else here()
    for rounds_left in reversed(range(_ROUNDS if times else 0)):
        if _comes_in_twice_the_plays(there):
            finding.against = "both"
            return
        if times >= _TIMES_TO_BE_NEW:
            finding.against = "new"
            return
        times += here() if rounds_left else 0
    finding.is_too_rare = True


def _comes_in_twice_the_plays(there: Replays) -> bool:
    """A race that both builds have must not pass for new."""
    return bool(there() or there())
