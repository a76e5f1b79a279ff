"""Kueue's timers. Each is timed by the record, from when that shows its start, and so has run for at least as long."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from conformance.history.record import Action, Change
from conformance.judging.queue_checks import Objections
from conformance.judging.queue_views import Moment, moments, present
from conformance.judging.recording import Recording
from conformance.kube.objects import LOCAL_QUEUE, POD
from conformance.model import lifecycle, timers
from conformance.model.state import Objection
from conformance.model.tree import is_deleting
from conformance.model.workload import Workload


def _now(recording: Recording) -> float:
    """At the earliest. Some changes to LocalQueues and Pods do not end the quiet."""
    for entry in reversed(recording.history.entries):
        if not isinstance(entry, Change) or entry.object.kind not in (LOCAL_QUEUE, POD):
            return entry.seconds + recording.quiet_seconds
    return 0


def _versions(workload: Workload, among: Sequence[Moment]) -> list[Moment]:
    return [each for each in among if each.after.uid == workload.uid]


def _seconds_for_which(holds: Callable[[Workload], object], versions: Sequence[Moment], now: float) -> float:
    lasting = list(itertools.takewhile(lambda each: holds(each.after), reversed(versions)))
    return now - lasting[-1].change.seconds if lasting else 0


def queued(recording: Recording) -> list[Workload]:
    state = present(recording)
    return [
        each for each in state.workloads if state.queue_of(each) and state.understands(each) and not each.is_finished
    ]


def to_overdue(recording: Recording) -> Objections:
    """A test may move the times in a Workload's conditions, so only in a script does readiness count."""
    now, readiness = _now(recording), recording.queue_rules.readiness
    for workload in queued(recording):
        versions = _versions(workload, moments(recording))
        admitted_for = _seconds_for_which(lambda each: each.is_admitted, versions, now)
        yield lifecycle.to_timers(workload, admitted_for, now - versions[-1].change.seconds)
        if readiness and recording.is_of_a_tree and timers.is_unready(workload):
            yield timers.to_unready(workload, _seconds_for_which(timers.is_unready, versions, now), readiness)


def times_out(before: Workload, after: Workload) -> bool:
    return after.is_evicted and not before.is_evicted and after.condition("Evicted")["reason"] == "PodsReadyTimeout"


def to_timeout(recording: Recording, position: int) -> Objection | None:
    """Kueue may not have seen the Pods become ready at the last moment."""
    moment, lag, readiness = moments(recording)[position], recording.max_lag, recording.queue_rules.readiness
    if lag is None or not readiness:
        return None
    versions, time = _versions(moment.after, moments(recording)[:position]), moment.change.seconds
    while len(versions) > 1 and versions[-1].change.seconds > time - lag and not timers.is_unready(versions[-1].after):
        versions.pop()
    seconds = _seconds_for_which(timers.is_unready, versions, time) + lag
    return timers.to_timeout(versions[-1].after, moment.after, seconds, readiness)


def may_run_out(recording: Recording) -> bool:
    """Whether some Workload's timer is running, or has just run out."""
    has_short_timeout = recording.queue_rules.readiness and recording.queue_rules.readiness.timeout < 60
    for workload in present(recording).workloads:
        if "maximumExecutionTimeSeconds" in workload.spec or workload.status.get("requeueState"):
            return True
        if has_short_timeout and workload.condition("PodsReady").get("status") != "True" and not workload.is_finished:
            return True
    return False


def to_retained(recording: Recording) -> Objections:
    finished = [each for each in present(recording).workloads if each.is_finished] if recording.is_of_a_tree else []
    for workload in finished if recording.queue_rules.keeps_finished_for is not None else ():
        versions = _versions(workload, moments(recording))
        seconds = _seconds_for_which(lambda each: each.is_finished, versions, _now(recording))
        yield timers.to_finished(workload, seconds, recording.queue_rules)


def to_removals(recording: Recording) -> Iterator[Objection | None]:
    """Of the Workloads that have no owner, and so no garbage collector."""
    if recording.max_lag is None:
        return
    by_script = {
        each.operation.target
        for each in recording.history.entries
        if isinstance(each, Action) and each.operation.do == "delete-workload"
    }
    for moment in moments(recording):
        workload = moment.after
        is_removal = moment.change.type == "DELETED" or is_deleting(workload.manifest)
        if is_removal and workload.uid not in by_script and not workload.manifest["metadata"].get("ownerReferences"):
            versions = _versions(workload, moments(recording))
            seconds = _seconds_for_which(lambda each: each.is_finished, versions, moment.change.seconds)
            yield timers.to_removal(workload, seconds + recording.max_lag, recording.queue_rules)
