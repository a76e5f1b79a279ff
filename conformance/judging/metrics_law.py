"""The law that Kueue's metrics and its visibility API agree with its objects."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from conformance.history.record import Action, Change
from conformance.judging import queue_decisions
from conformance.judging.job_state import Symptom, Symptoms
from conformance.judging.law import Check, Law
from conformance.judging.queue_views import Moment, moments, present, queues_behind, trees_so_far
from conformance.judging.recording import Party, Recording, once
from conformance.kube.objects import CLUSTER_QUEUE, COHORT, LOCAL_QUEUE
from conformance.model import gauges, sources, tree_changes, visibility
from conformance.model.gauges import Owner
from conformance.model.readings import Reading
from conformance.model.state import Objection
from conformance.model.tree import Node, is_stopped
from conformance.requirements import SHOULD
from conformance.scenario.faults import LOST_REPLY

_COUNTED_BY_QUEUE = ("quota_reserved_workloads_total", "admitted_workloads_total", "evicted_workloads_total")


def _current(recording: Recording) -> Reading | None:
    """A reading says nothing of what has happened since."""
    last = recording.readings[-1] if recording.readings else None
    return last if last and last.at == recording.history.mark() else None


def _symptoms(recording: Recording) -> Symptoms:
    reading = _current(recording)
    for objection in _objections(recording, reading) if reading else ():
        yield Symptom(objection.symptom, objection.facts, party=Party.KUEUE)


def _objections(recording: Recording, reading: Reading) -> Iterator[Objection]:
    state = present(recording)
    yield from visibility.to_listings(state, reading.listings)
    if reading.error:
        yield Objection("[unanswered] Kueue does not serve its metrics", reading.error)
        return
    yield from _to_counters(recording, reading)
    if gauges.has_no_sums(state):
        return
    yield from _with_pasts(gauges.to_gauges(state, reading), _pasts(recording))
    if before := _before_restart(recording):
        yield from _with_pasts(gauges.to_restart(state, before, reading), _pasts(recording.up_to(before.at or 0)))


def _with_pasts(found: Iterable[tuple[Owner, Objection]], pasts: dict[Owner, set[str]]) -> Iterator[Objection]:
    for owner, objection in found:
        yield Objection(objection.symptom, "; ".join([objection.facts, *sorted(pasts.get(owner, ()))]))


def _before_restart(recording: Recording) -> Reading | None:
    """The reading that a restart has followed at once, if no object has changed since."""
    last = recording.history.entries[-1]
    if not isinstance(last, Action) or last.operation.do != "restart":
        return None
    return next((each for each in recording.readings if each.at == last.index and not each.error), None)


@once
def _pasts(recording: Recording) -> dict[Owner, set[str]]:
    """What may have left each object's series out of date, since this Kueue began. Defects are told apart by these."""
    actions = (each for each in reversed(recording.history.entries) if isinstance(each, Action))
    restart = next((each for each in actions if each.operation.do == "restart"), None)
    trees = list(trees_so_far(recording, restart.seconds if restart else -math.inf))
    # The making of a tree is no change to its quotas.
    first = next((each.change.seconds for each in moments(recording)), math.inf)
    in_use = list(trees_so_far(recording, max(first, restart.seconds if restart else first)))
    found: dict[Owner, set[str]] = defaultdict(set)
    for cohort in trees[0].cohorts.values() if restart and trees else ():
        if any(child.kind == "Cohort" for child in cohort.children):
            found["Cohort", cohort.name].add("it had a child Cohort when Kueue was restarted")
        elif len(cohort.children) == 1:  # until Kueue has reconciled it, a Cohort is implicit
            found["Cohort", cohort.name].add("Kueue was restarted, and found it with a single member")
    for before, after in itertools.pairwise([*trees[:1], *trees]):
        for node, remark in tree_changes.between(before, after):
            found[node.kind, node.name].add(remark)
    for before, after in itertools.pairwise(in_use):
        for node in tree_changes.with_other_quotas(before, after):
            found[node.kind, node.name].add("the quotas of its tree have changed")
    for cohort in _linked_late(recording):
        for ancestor in cohort.path()[0 if len(cohort.children) == 1 else 1 :]:
            found["Cohort", ancestor.name].add("a Workload was admitted before Kueue had reconciled its Cohorts")
    of_local_queues = recording.history.changes(LOCAL_QUEUE) if LOCAL_QUEUE in recording.history.kinds else []
    for name, last in {change.object.name: change for change in of_local_queues}.items():
        if restart and last.index < restart.index:
            found["LocalQueue", name].add("its status has not changed since Kueue was restarted")
    for change in of_local_queues:
        if change.type == "ADDED" and _has_admitted_workloads(change, recording):
            found["LocalQueue", change.object.name].add("it was made while Workloads of its name were admitted")
        if change.type == "DELETED" and _is_without_cluster_queue(change, recording):
            found["LocalQueue", change.object.name].add("it was deleted without its ClusterQueue")
    return found


def _linked_late(recording: Recording) -> Iterator[Node]:
    """The Cohorts of which Kueue had written no status by the time of an admission below them."""
    changes = recording.history.changes(COHORT) if COHORT in recording.history.kinds else []
    admissions = [
        each for each in moments(recording) if each.before and queue_decisions.admits(each.before, each.after)
    ]
    for name, cohort in present(recording).tree.cohorts.items():
        written = (each.seconds for each in changes if each.object.name == name and "status" in each.object.data)
        first = next(written, math.inf)
        below = set() if cohort.is_in_cycle else {each.name for each in cohort.subtree() if each.kind == "ClusterQueue"}
        if any(each.change.seconds < first and each.after.admission["clusterQueue"] in below for each in admissions):
            yield cohort


def _has_admitted_workloads(change: Change, recording: Recording) -> bool:
    earlier = [each for each in moments(recording) if each.change.index < change.index]
    workloads = earlier[-1].workloads.values() if earlier else ()
    return any(each.local_queue == change.object.name and each.is_admitted for each in workloads)


def _is_without_cluster_queue(change: Change, recording: Recording) -> bool:
    """As Kueue may have seen it."""
    name, lag = change.object.get("spec.clusterQueue"), recording.max_lag or 0
    own = [each for each in recording.history.changes(CLUSTER_QUEUE) if each.object.name == name]
    earlier = [each for each in own if each.seconds < change.seconds - lag]
    near = [each for each in own if abs(each.seconds - change.seconds) <= lag]
    return not earlier or any(each.type == "DELETED" for each in (earlier[-1], *near))


def _start_of_process(recording: Recording) -> int:
    """From where in the history the Kueue that runs now has surely made every write.

    A restart is recorded before it happens, and the next action only after it.
    """
    start, is_restarting = 0, False
    for entry in recording.history.entries:
        if isinstance(entry, Action):
            start = entry.index if is_restarting else start
            is_restarting = entry.operation.do == "restart"
    return recording.history.mark() if is_restarting else start


def _to_counters(recording: Recording, reading: Reading) -> Iterator[Objection]:
    """sources.CLUSTER_QUEUE_METRICS and LOCAL_QUEUE_METRICS. The docs do not say how long a counter lives.

    So it may begin anew with Kueue, with its queue, and when a stopped LocalQueue opens again.
    """
    start, created = _start_of_process(recording), dict[Owner, int]()
    for entry in recording.history.entries:
        if isinstance(entry, Change) and entry.object.kind in (CLUSTER_QUEUE, LOCAL_QUEUE):
            owner = entry.object.kind.kind, entry.object.name
            if entry.type == "DELETED" or (owner[0] == "LocalQueue" and is_stopped(entry.object.data)):
                created.pop(owner, None)
            else:
                created.setdefault(owner, entry.index)
    seen = Counter[tuple[str, Owner]]()
    for moment in moments(recording):
        for counter, owner in _counted_in(recording, moment):
            if owner in created and moment.change.index > max(start, created[owner]):
                seen[counter, owner] += 1
    # Kueue counts a write when it learns that the write was made.
    faults = (each for each in recording.history.entries if isinstance(each, Action) and each.operation.do == "fault")
    lost_replies = sum(LOST_REPLY in each.text for each in faults)
    for (counter, owner), least in seen.items():
        own = [each for each in reading.samples if each.name == counter and gauges.owner_of(each) == owner]
        total = sum(float(each.value) for each in own)
        if total < least - lost_replies and (owner[0] == "ClusterQueue" or counter in reading.served):
            symptom = f"[{gauges.symptom_id(counter)}] {counter} is lower than the record shows"
            yield Objection(symptom, f"{' '.join(owner)}: it is {total:g}, and not {least}")


def _counted_in(recording: Recording, moment: Moment) -> Iterator[tuple[str, Owner]]:
    """A LocalQueue that has been made again for another ClusterQueue need not count the Workloads of its namesake."""
    before, after = moment.before, moment.after
    if not before or not moment.is_kueues or not after.admission:
        return
    is_evicted = before.holds_quota and after.is_evicted and not before.is_evicted
    happened = (queue_decisions.reserves(before, after), queue_decisions.admits(before, after), is_evicted)
    for counter, has_happened in zip(_COUNTED_BY_QUEUE, happened, strict=True):
        if has_happened:
            yield f"kueue_{counter}", ("ClusterQueue", after.admission["clusterQueue"])
        if has_happened and queues_behind(recording, after, moment.change.seconds) == {after.admission["clusterQueue"]}:
            yield f"kueue_local_queue_{counter}", ("LocalQueue", after.local_queue)


LAW = Law(
    "always.metrics-agree",
    "Kueue's gauges, its counters and its visibility API agree with its objects.",
    (
        *(sources.CLUSTER_QUEUE_METRICS, sources.LOCAL_QUEUE_METRICS, sources.COHORT_METRICS, sources.RESOURCE_METRICS),
        *(sources.VISIBILITY, sources.PAGING, sources.QUEUEING_STRATEGY),
    ),
    "queueing",
    "workload",
    [Check(_symptoms, _current)],
    SHOULD,
)
