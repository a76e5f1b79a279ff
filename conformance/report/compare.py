"""What changed between two reports."""

from collections.abc import Mapping

from conformance.report.model import Change, Comparison, Outcome

_JUDGED = (Outcome.PASSED, Outcome.KNOWN_FAILURE, Outcome.FAILED)


def compare(old: Mapping[str, Outcome], new: Mapping[str, Outcome]) -> Comparison:
    """Both map the name of a test to its outcome."""
    found = Comparison()
    for test in dict.fromkeys([*new, *old]):
        before, after = old.get(test), new.get(test)
        change = Change(test=test, before=before, after=after)
        if before == after:
            continue
        if after == Outcome.FAILED or (before, after) == (Outcome.PASSED, Outcome.KNOWN_FAILURE):
            found.regressions.append(change)
        elif after == Outcome.PASSED and before in _JUDGED:
            found.fixes.append(change)
        elif before in _JUDGED and after not in _JUDGED:
            found.lost_coverage.append(change)
    return found


def got_worse(comparison: Comparison) -> list[Change]:
    """A test that passed and no longer runs counts. One that now ends in an error says nothing about the subject."""
    unproven = [c for c in comparison.lost_coverage if c.before == Outcome.PASSED and c.after != Outcome.ERROR]
    return comparison.regressions + unproven


def sections(comparison: Comparison) -> dict[str, list[str]]:
    groups = {
        "Regressions": comparison.regressions,
        "Fixes": comparison.fixes,
        "Lost coverage": comparison.lost_coverage,
    }
    return {
        title: [f"{change.test}: {change.before or 'absent'} -> {change.after or 'absent'}" for change in changes]
        for title, changes in groups.items()
    }
