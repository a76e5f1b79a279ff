"""Which known failures a report lists, and whether each is stale."""

from collections.abc import Iterable, Sequence

from conformance.judging.results import Result
from conformance.report.model import KnownFailureInfo


def known_failures_met(entries: Iterable[KnownFailureInfo], results: Sequence[Result]) -> list[KnownFailureInfo]:
    """Those that a test met, worked around, or was expected to meet."""
    met, found = {(result.known_failure, result.job) for result in results}, []
    for entry in entries:
        passed = [result for result in results if entry.id in result.stale and (entry.id, result.job) not in met]
        if passed or any(entry.id in (result.known_failure, *result.workarounds) for result in results):
            causes = [(result.avoided_by or {}).get(entry.id, []) for result in passed]
            is_stale = not all(causes)
            avoided_by = [] if is_stale else list(dict.fromkeys(each for own in causes for each in own))
            found.append(entry.model_copy(update={"stale": is_stale, "avoided_by": avoided_by}))
    return found
