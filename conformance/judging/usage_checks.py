"""Admission fair sharing, judged by the samples that Kueue writes into each LocalQueue's status."""

from collections.abc import Collection, Iterator

from conformance.history.record import Change
from conformance.judging.queue_views import moments, present
from conformance.judging.recording import Recording
from conformance.kube.objects import LOCAL_QUEUE
from conformance.model import ordering, usage_sharing
from conformance.model.rules import UsageSharing
from conformance.model.state import Objection, State
from conformance.model.tree import is_stopped
from conformance.model.workload import Workload


def _rules(recording: Recording) -> UsageSharing | None:
    is_judged = recording.is_of_a_tree and recording.queue_rules.is_plain and LOCAL_QUEUE in recording.history.kinds
    return recording.queue_rules.usage_sharing if is_judged else None


def _versions(recording: Recording, local_queue: str) -> list[Change]:
    return [each for each in recording.history.changes(LOCAL_QUEUE) if each.object.name == local_queue]


def to_consumption(recording: Recording) -> Iterator[Objection | None]:
    state, rules = present(recording), _rules(recording)
    for name, local_queue in state.tree.local_queues.items() if rules else ():
        queue = state.tree.queue_behind(name)
        if not queue or not queue.is_by_usage or not state.tree.is_surely_active(queue) or is_stopped(local_queue):
            continue
        firsts: dict[str, Change] = {}
        for change in _versions(recording, name):
            if change.object.uid == local_queue["metadata"]["uid"]:
                firsts.setdefault(usage_sharing.report_of(change.object.data).get("lastUpdate", ""), change)
        samples = [change for time, change in firsts.items() if time][-usage_sharing.SAMPLES :]
        own = [each for each in state.workloads if each.local_queue == name and each.holds_quota]
        is_clear = all(each.is_admitted and each.surely_holds and each.usage == each.most_usage for each in own)
        if (
            len(samples) < usage_sharing.SAMPLES
            or not is_clear
            or any(state.queue_of(each) is not queue for each in own)
        ):
            continue
        if not _holders_of(recording, name, samples[0].seconds, changed=True):
            assert rules
            yield usage_sharing.to_samples([each.object.data for each in samples], usage_sharing.held_by(own), rules)


def _holders_of(recording: Recording, local_queue: str, since: float, changed: bool = False) -> list[Workload]:
    """Each version with quota that has come or gone since then or, unless only those that have `changed`, has stood."""
    found, standing = [], {}
    for moment in moments(recording):
        if moment.change.seconds < since:
            standing = {} if changed else dict(moment.workloads)
        else:
            found += [moment.after, *([moment.before] if moment.before else [])]
    return [each for each in (*standing.values(), *found) if each.local_queue == local_queue and each.holds_quota]


def to_order(recording: Recording, position: int, state: State, long_waiting: Collection[str]) -> Objection | None:
    """sources.USAGE_SHARING. A newcomer may take quota before those that wait are tried again."""
    moment, rules = moments(recording)[position], _rules(recording)
    reserved, queue = moment.after, state.queue_of(moment.after)
    if not rules or not queue or not queue.is_by_usage or queue.is_in_cycle:
        return None
    for other in state.waiting_in(queue):
        if other.uid not in long_waiting or other.local_queue == reserved.local_queue:
            continue
        if not state.surely_competes(other):
            continue
        if not queue.is_strict and not (
            reserved.uid in long_waiting and ordering.loses_its_place(state, other, queue, reserved)
        ):
            continue
        own, others = (_bounds(recording, each.local_queue, moment.change.seconds, rules) for each in (reserved, other))
        if own and others and others[1] < own[0]:
            facts = f"{reserved}, with a usage of at least {own[0]:.3g}, before {other}, with at most {others[1]:.3g}"
            return Objection("[by-usage] a Workload goes before one whose LocalQueue has consumed less", facts)
    return None


def _bounds(recording: Recording, local_queue: str, time: float, rules: UsageSharing) -> tuple[float, float] | None:
    """Of its weighted usage as Kueue had it. That may be a sample ahead of the status, and have entry penalties."""
    lag = recording.max_lag or 0
    since = time - 2 * rules.interval - lag
    versions = [each for each in _versions(recording, local_queue) if each.seconds <= time + lag]
    earlier = [each for each in versions if each.seconds < since]
    if not earlier:
        return None
    admitted = usage_sharing.held_by(_holders_of(recording, local_queue, since))
    least, most = [], []
    for each in (change.object.data for change in versions[len(earlier) - 1 :]):
        reported = usage_sharing.weighted(usage_sharing.consumed_by(each), each, rules)
        if reported is None:
            return None
        least.append(reported * 0.5 ** (rules.interval / rules.half_life) if rules.half_life else 0)
        most.append(reported + 2 * (usage_sharing.weighted(admitted, each, rules) or 0))
    return min(least), max(most)
