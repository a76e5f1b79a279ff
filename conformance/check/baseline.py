"""What has changed for each queue and job since an earlier check."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal, TypeVar

from conformance.check.report import (
    CheckReport,
    Difference,
    JobResult,
    ObjectResult,
    QueueResult,
    Quota,
    Reclaim,
    Stage,
    Standing,
)
from conformance.errors import UsageError
from conformance.judging.results import Outcome
from conformance.quantities import amount
from conformance.report.reading import read_json

ResultT = TypeVar("ResultT", bound=ObjectResult)
Effect = Literal["worse", "better", "changed"]
_RANKS = {Standing.PASSED: 0, Standing.WARNING: 0, Standing.WAITING: 1, Standing.ERROR: 2, Standing.FAILED: 2}
_RECLAIM_RANKS = {Reclaim.NOT_LENT: 0, Reclaim.ALWAYS: 0, Reclaim.BY_PRIORITY: 1, Reclaim.NEVER: 2}


def read_baseline(name: str, has_jobs: bool) -> CheckReport:
    """A folder stands for the check.json in it."""
    path = Path(name).expanduser()
    path = path / "check.json" if path.is_dir() else path
    with read_json(path, "report of check") as data:
        report = CheckReport.model_validate(data)
        for quota in (quota for queue in report.queues for quota in queue.quotas):
            _reach(quota)  # so that a wrong quantity is refused now
    if bool(report.job) != has_jobs:
        was, now = (f"of {report.job}", "none") if report.job else ("of the queues alone", "one")
        raise UsageError(f"--baseline: {path} is a check {was}, and this one has {now}; give both the same jobs")
    if any(each.outcome == Outcome.ERROR for each in report.stages):
        raise UsageError(f"--baseline: the check in {path} broke off, so it tells nothing; run it again")
    return report


def differences(old: CheckReport, new: CheckReport) -> list[Difference]:
    found = list(_of_stages(old, new))
    # A report of the first releases has only stages.
    if old.queues or not old.stages:
        found += _of_queues(old.queues, new.queues)
        for title, before, now in _pairs(old.objects, new.objects):
            found += _of_outcomes(title, before, now)
    if not (old.stages and new.stages):
        found += _of_jobs(old, new)
    return found


def _pairs(old: Iterable[ResultT], new: Iterable[ResultT]) -> Iterator[tuple[str, ResultT | None, ResultT | None]]:
    before, now = _by_title(old), _by_title(new)
    for title in before | now:
        yield title, before.get(title), now.get(title)


def _by_title(results: Iterable[ResultT]) -> dict[str, ResultT]:
    """Jobs with a generateName may share a title."""
    found: dict[str, ResultT] = {}
    for each in results:
        title = each.title
        while title in found:
            title += "'"
        found[title] = each
    return found


def _of_outcomes(title: str, before: ObjectResult | None, now: ObjectResult | None) -> Iterator[Difference]:
    """What a report does not list has passed."""
    was, stands = (each.outcome if each else Standing.PASSED for each in (before, now))
    if was != stands:
        why = f": {'; '.join(now.message.splitlines())}" if now else ""
        effect = _effect(_RANKS[was], _RANKS[stands])
        yield Difference(subject=title, effect=effect, message=f"{f'{was} before, ' * bool(before)}{stands} now{why}")
    elif before and now and was == Standing.FAILED and not isinstance(now, JobResult):
        new = [line for line in now.message.splitlines() if line not in before.message.splitlines()]
        if new:
            yield Difference(subject=title, effect="changed", message=f"it still fails: {'; '.join(new)}")


def _effect(old_rank: Decimal | int, new_rank: Decimal | int) -> Effect:
    return "worse" if new_rank > old_rank else "better" if new_rank < old_rank else "changed"


def _of_stages(old: CheckReport, new: CheckReport) -> Iterator[Difference]:
    """A stage that is no longer reached follows one that now fails."""
    before: dict[str, Stage] = {each.name: each for each in old.stages} if old.job == new.job else {}
    for stage in new.stages if old.stages else ():
        was = before[stage.name].outcome if stage.name in before else None
        if was == stage.outcome or Outcome.FAILED not in (was, stage.outcome):
            continue
        effect: Effect = "better" if stage.outcome == Outcome.PASSED else "changed"
        if stage.outcome == Outcome.FAILED and was != Outcome.SKIPPED:
            effect = "worse"
        message = f"`{stage.name}` {was or 'was not run'} before, {stage.outcome} now: {stage.message.splitlines()[0]}"
        yield Difference(subject=new.job, effect=effect, message=message)


def _of_queues(old: Sequence[QueueResult], new: Sequence[QueueResult]) -> Iterator[Difference]:
    listed = {name for each in new for name in each.local_queues} | {f"{each.namespace}/{each.name}" for each in new}
    for title, before, now in _pairs(old, new):
        if before and before.kind == "ClusterQueue" and before.outcome != Standing.FAILED:
            for name in sorted(set(before.local_queues) - listed):
                yield Difference(subject=f"LocalQueue {name}", effect="worse", message="it is gone")
        if before and not now and before.kind == "ClusterQueue":
            yield Difference(
                subject=title, effect="changed" if before.outcome == Standing.FAILED else "worse", message="it is gone"
            )
        elif now and not before and now.outcome == Standing.PASSED:
            yield Difference(subject=title, effect="changed", message="it is new")
        else:
            yield from _of_outcomes(title, before, now)
        if before and now and Standing.FAILED not in (before.outcome, now.outcome):
            yield from _of_quotas(title, before, now)


def _reach(quota: Quota) -> Decimal | None:
    """The most that it can get and place. None if that was not tried."""
    try:
        bounds = [each for each in map(amount, (quota.most, quota.on_nodes, quota.nominal)) if each is not None]
    except ArithmeticError:
        raise ValueError(f"the quota for {quota.resource} of {quota.flavor} has no quantity") from None
    return None if quota.most is None else min(bounds[:-1])


def _of_quotas(title: str, before: QueueResult, now: QueueResult) -> Iterator[Difference]:
    old, new = ({(each.resource, each.flavor): each for each in result.quotas} for result in (before, now))
    for resource, flavor in old | new:
        none = Quota(flavor=flavor, resource=resource, nominal="0", most="0")
        was, stands = old.get((resource, flavor), none), new.get((resource, flavor), none)
        slot, reaches = f"{resource} of {flavor}", (_reach(was), _reach(stands))
        if reaches[0] is not None and reaches[1] is not None and reaches[0] != reaches[1]:
            shown = [
                each.most if amount(each.most) == _reach(each) else f"{each.on_nodes} (its Nodes')"
                for each in (was, stands)
            ]
            message = f"the most {slot} that it can get was {shown[0]}, and is {shown[1]}"
            yield Difference(subject=title, effect=_effect(-reaches[0], -reaches[1]), message=message)
        nominals = amount(was.nominal) or 0, amount(stands.nominal) or 0
        if nominals[0] != nominals[1]:
            message = f"its nominal quota for {slot} was {was.nominal}, and is {stands.nominal}"
            yield Difference(subject=title, effect=_effect(-nominals[0], -nominals[1]), message=message)
    # A queue that has no Cohort lends nothing.
    reclaims = [each.reclaim or Reclaim.NOT_LENT for each in (before, now)]
    if reclaims[0] != reclaims[1]:
        effect = _effect(_RECLAIM_RANKS[reclaims[0]], _RECLAIM_RANKS[reclaims[1]])
        message = f"getting its nominal quota back from borrowers was `{reclaims[0]}`, and is `{reclaims[1]}`"
        yield Difference(subject=title, effect=effect, message=message)


def _of_jobs(old: CheckReport, new: CheckReport) -> Iterator[Difference]:
    """A later snapshot has other Workloads, so only those in both are compared, and any that Kueue evicts at once."""
    for title, before, now in _pairs(old.jobs, new.jobs):
        if not now:
            if before and not before.is_saved:
                yield Difference(subject=title, effect="changed", message="it is no longer given")
        elif before and before.outcome == now.outcome and before.state and now.state and before.flavors != now.flavors:
            flavors = f"it had {', '.join(before.flavors) or 'no flavor'}, and has {', '.join(now.flavors) or 'none'}"
            yield Difference(subject=title, effect="changed", message=flavors)
        elif before or not now.is_saved or now.was_running:
            yield from _of_outcomes(title, before, now)
