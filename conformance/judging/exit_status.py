"""The one rule for the exit status, and how each command puts its evidence to it."""

from collections.abc import Collection

from conformance.errors import UsageError
from conformance.judging.results import Outcome
from conformance.judging.verdict import BROKEN, JUDGED, Outcomes, compare, got_worse, has_evidence
from conformance.requirements import MUST

OK, BROKEN_PROMISE, BAD_INPUT, UNPROVEN = 0, 1, 2, 3


def _decide(*, new_failure: bool, any_failure: bool, unproven: bool, strict: bool) -> int:
    """A failure outranks a lack of evidence. One that is known or no worse counts only under `strict`."""
    if new_failure or (strict and any_failure):
        return BROKEN_PROMISE
    return UNPROVEN if unproven else OK


def of_run(
    run: Outcomes,
    baseline: Outcomes | None = None,
    *,
    strict: bool = False,
    allow_skips: bool = False,
    host_skips: Collection[str] = (),
) -> int:
    """A baseline decides which failures are new, and nothing else.

    The tests in `host_skips` may be skipped, unless `strict` or a baseline shows that the run is a gate.
    """
    excused = host_skips if baseline is None and not strict else ()
    results = [result for name, result in run.results.items() if name not in excused]
    failed = [name for name, result in run.results.items() if result.outcome == Outcome.FAILED]
    skipped = any(result.outcome == Outcome.SKIPPED and result.level == MUST for result in results)
    errors = any(result.outcome == Outcome.ERROR for result in results)
    unproven = run.broke_off or errors or (skipped and not allow_skips) or not has_evidence(results)
    if baseline is None:
        new_failure = bool(failed)
    else:
        new_failure = bool(got_worse(compare(baseline, run), run.broke_off))
        judged_before = {name for name, result in baseline.results.items() if result.outcome in JUDGED}
        unproven = unproven or not judged_before.issuperset(failed)
    any_failure = any(result.outcome in BROKEN for result in results)
    return _decide(new_failure=new_failure, any_failure=any_failure, unproven=unproven, strict=strict)


def of_matrix(cells: Collection[int]) -> int:
    """From the exit status of each cell that should have run, or of each part of a gate."""
    broken = BROKEN_PROMISE in cells
    return _decide(new_failure=broken, any_failure=broken, unproven=set(cells) != {OK}, strict=False)


def of_shards(shards: Collection[int], broke_off: bool) -> int:
    """From the exit status of each shard of a run. One that is missing has none, and makes the run break off."""
    return of_matrix([*shards, UNPROVEN] if broke_off else shards)


def of_search(known: Collection[bool], broke_off: bool, strict: bool) -> int:
    """`known` says of each finding whether it is a known failure."""
    return _decide(new_failure=not all(known), any_failure=bool(known), unproven=broke_off, strict=strict)


def of_comparison(has_new_finding: bool, has_difference: bool, broke_off: bool, strict: bool) -> int:
    """Of a search with a second build. What both builds do fails under no option."""
    return _decide(new_failure=has_new_finding, any_failure=has_difference, unproven=broke_off, strict=strict)


def of_check(stages: Collection[Outcome]) -> int:
    """A known defect fails a stage like any other."""
    failed, unproven = Outcome.FAILED in stages, Outcome.ERROR in stages or Outcome.SKIPPED in stages
    return _decide(new_failure=failed, any_failure=failed, unproven=unproven, strict=True)


def of_survey(has_failed: bool, unproven: bool) -> int:
    """Of a check of queues, of several jobs, or against a baseline."""
    return _decide(new_failure=has_failed, any_failure=has_failed, unproven=unproven, strict=False)


def of_error(error: BaseException) -> int:
    """For a command that ends before it has any result."""
    return BAD_INPUT if isinstance(error, UsageError) else UNPROVEN
