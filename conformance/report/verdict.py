"""The rules by which results become a verdict and an exit status."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from conformance.report.compare import got_worse
from conformance.report.model import (
    Comparison,
    Key,
    MethodRow,
    Outcome,
    ProfileVerdict,
    RequirementInfo,
    Result,
    Verdict,
)
from conformance.requirements import MUST

BROKEN = (Outcome.FAILED, Outcome.KNOWN_FAILURE)


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=list(Outcome).index)


def unstable(results: Sequence[Result]) -> list[str]:
    return [
        f"the outcome of {result.name} changed: {', '.join(f'{n} {outcome}' for outcome, n in executions.items())}"
        for result in results
        if len(executions := result.executions or {}) > 1
    ]


def is_complete(results: Sequence[Result], deselected: Sequence[Key], errors: Sequence[str]) -> bool:
    unjudged = [result for result in results if result.outcome in (Outcome.SKIPPED, Outcome.ERROR)]
    return not errors and not any(key.level == MUST for key in (*unjudged, *deselected))


def verdict(results: Sequence[Result], complete: bool) -> Verdict:
    if any(result.level == MUST and result.outcome in BROKEN for result in results):
        return Verdict.NONCONFORMANT
    return Verdict.CONFORMANT if complete else Verdict.INCOMPLETE


def by_profile(
    results: Sequence[Result], deselected: Sequence[Key], errors: Sequence[str], profile_of: Mapping[str, str]
) -> list[ProfileVerdict]:
    """`profile_of` is by requirement ID. A profile of which no test applies has no evidence, and so no verdict."""
    found = []
    for name in sorted({profile_of[result.id] for result in results if result.outcome != Outcome.UNSUPPORTED}):
        own = [result for result in results if profile_of[result.id] == name]
        left_out = [key for key in deselected if profile_of[key.id] == name]
        found.append(ProfileVerdict(name=name, verdict=verdict(own, is_complete(own, left_out, errors))))
    return found


def exit_status(results: Sequence[Result], errors: Sequence[str], strict: bool, allow_skips: bool) -> int:
    outcomes = {result.outcome for result in results}
    if Outcome.FAILED in outcomes or (strict and Outcome.KNOWN_FAILURE in outcomes):
        return 1
    skipped = any(result.outcome == Outcome.SKIPPED and result.level == MUST for result in results)
    return 3 if errors or Outcome.ERROR in outcomes or (skipped and not allow_skips) else 0


def exit_status_against(baseline: Comparison, results: Sequence[Result], errors: Sequence[str]) -> int:
    """In a run that broke off, the tests that it never reached are no evidence against the subject."""
    if baseline.regressions or (not errors and got_worse(baseline)):
        return 1
    return 3 if errors or any(result.outcome == Outcome.ERROR for result in results) else 0


def by_method(results: Sequence[Result], requirements: Sequence[RequirementInfo]) -> list[MethodRow]:
    methods = {info.id: info.method.split(", ") for info in requirements if info.method}
    groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        for method in methods.get(result.id, []):
            groups[method, result.job].append(result)
    return [
        MethodRow(
            method=method,
            job=job,
            outcome=worst(result.outcome for result in group),
            requirements=sorted({result.id for result in group}),
        )
        for (method, job), group in sorted(groups.items())
    ]
