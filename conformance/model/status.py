"""Whether what a settled Kueue reports of its queues is the sum over their Workloads, and whether it has let go."""

from collections.abc import Iterator, Sequence

from conformance.model.ledger import READINGS_OF_SHARE
from conformance.model.state import Objection, State
from conformance.model.tree import Manifest, Node, condition_of, is_deleting, is_stopped, is_true
from conformance.model.units import Slot, Usage, spelt, summed, units
from conformance.model.workload import Workload

_USAGE = "[usage] a queue's usage is not the sum over its Workloads"
_COUNT = "[count] a queue's count of Workloads is wrong"
_ACTIVE = "[active] a queue's Active condition is wrong"
_SHARE = "[share] a queue's weighted share is wrong"
_INFINITE_SHARE = 2**63 - 1


def to_cluster_queue(state: State, queue: Node) -> Iterator[Objection]:
    """sources.CLUSTER_QUEUE_STATUS."""
    if is_deleting(queue.manifest) or queue.is_in_cycle:
        return
    active = condition_of(queue.manifest, "Active")
    if active.get("observedGeneration") != queue.manifest["metadata"].get("generation"):
        yield Objection("[stale] a queue's status is not of its present spec", str(queue))
        return
    why_not = state.tree.why_inactive(queue)
    if active["status"] == "True" and why_not:
        yield Objection(_ACTIVE, f"{queue} is Active, though {why_not}")
    elif active["status"] != "True" and state.tree.is_surely_active(queue):
        yield Objection(_ACTIVE, f"{queue} is not Active; Kueue says: {active['message']}")
    members = [each for each in state.workloads if state.queue_of(each) is queue]
    yield from _to_sums(state, str(queue), queue.manifest, queue, members)
    yield from _to_share(state, queue)


def to_local_queue(state: State, local_queue: Manifest) -> Iterator[Objection]:
    """sources.LOCAL_QUEUE_STATUS."""
    name = local_queue["metadata"]["name"]
    queue, title = state.tree.queue_behind(name), f"LocalQueue {name}"
    if queue and (is_deleting(queue.manifest) or queue.is_in_cycle):
        return
    is_active = is_true(local_queue, "Active")
    if is_active and (not queue or is_stopped(local_queue) or state.tree.why_inactive(queue)):
        yield Objection(_ACTIVE, f"{title} is Active, though it is stopped or its ClusterQueue is not active")
    elif not is_active and queue and not is_stopped(local_queue) and state.tree.is_surely_active(queue):
        yield Objection(
            _ACTIVE, f"{title} is not Active; Kueue says: {condition_of(local_queue, 'Active').get('message')}"
        )
    elif queue:
        members = [each for each in state.workloads if each.local_queue == name and state.queue_of(each) is queue]
        yield from _to_sums(state, title, local_queue, queue, members)


def _to_sums(state: State, title: str, manifest: Manifest, queue: Node, members: list[Workload]) -> Iterator[Objection]:
    status = manifest.get("status") or {}
    holders = [each for each in members if each.holds_quota]
    admitted = [each for each in holders if each.is_admitted]
    for counted, usage, workloads in (
        ("reservingWorkloads", "flavorsReservation", holders),
        ("admittedWorkloads", "flavorsUsage", admitted),
    ):
        surely = [each for each in workloads if each.surely_holds]
        yield from _to_count(title, status, counted, len(surely), len(workloads))
        yield from _to_usage(f"{title}: {usage}", status.get(usage) or [], queue, surely, workloads)
    waiting = [each for each in members if not each.holds_quota and not each.is_finished and each.is_active]
    queued = [each for each in waiting if each.is_surely_queued and state.understands(each)]
    queued = [each for each in queued if not is_stopped(state.tree.local_queues[each.local_queue])]
    yield from _to_count(title, status, "pendingWorkloads", len(queued), len(waiting))


def _to_count(title: str, status: Manifest, key: str, least: int, most: int) -> Iterator[Objection]:
    reported = status.get(key, 0)
    if not least <= reported <= most:
        wrong_by = f"{least - reported} too few" if reported < least else f"{reported - most} too many"
        yield Objection(_COUNT, f"{title}: {key} is {reported}, which is {wrong_by}")


def _to_usage(
    title: str, flavors: Sequence[Manifest], queue: Node, surely: list[Workload], perhaps: list[Workload]
) -> Iterator[Objection]:
    least, most = summed(each.usage for each in surely), summed(each.usage for each in perhaps)
    reported: Usage = {}
    for flavor in flavors:
        for given in flavor["resources"]:
            slot = Slot(flavor["name"], given["name"])
            reported[slot] = total = units(slot.resource, given.get("total", 0))
            borrowed = max(0, total - queue.quota(slot).nominal)
            # A queue that is in no Cohort is above its quota only after a cut, and has nobody to borrow from.
            if "borrowed" in given and queue.parent and units(slot.resource, given["borrowed"]) != borrowed:
                yield Objection(
                    _USAGE, f"{title} has {given['borrowed']} {slot} borrowed, and not {spelt(slot.resource, borrowed)}"
                )
    for slot in queue.quotas:
        total = reported.get(slot, 0)
        if not least.get(slot, 0) <= total <= most.get(slot, 0):
            shown, expected = spelt(slot.resource, total), spelt(slot.resource, most.get(slot, 0))
            yield Objection(_USAGE, f"{title} has {shown} {slot}, and its Workloads hold {expected}")


def _to_share(state: State, queue: Node) -> Iterator[Objection]:
    """sources.SHARE_STATUS. It gives no scale, so only zero and infinity can be told."""
    reported = (queue.manifest["status"].get("fairSharing") or {}).get("weightedShare")
    if reported is None or state.rules.fair_strategies is None:
        return
    if reported and not state.most.borrowed(queue):
        yield Objection(_SHARE, f"{queue} has a share of {reported}, and borrows nothing")
        return
    surely_borrows = all(state.least.share(queue, reading) for reading in READINGS_OF_SHARE)
    if surely_borrows and (not reported or (not queue.weight and reported != _INFINITE_SHARE)):
        yield Objection(_SHARE, f"{queue} has a share of {reported}, and borrows with a weight of {queue.weight}")


def to_leftovers(state: State) -> Iterator[Objection]:
    """An object that is being deleted stays only while another uses it."""
    tree, symptom = state.tree, "[finalizer] a deleted object stays though nothing uses it"
    for queue in tree.queues.values():
        if is_deleting(queue.manifest) and not any(state.queue_of(each) is queue for each in state.holders):
            yield Objection(symptom, str(queue))
    flavors = {name for node in [*tree.queues.values(), *tree.cohorts.values()] for name in node.flavors}
    checks = {rule["name"] for queue in tree.queues.values() for rule in queue.check_rules}
    for in_use, objects in ((flavors, tree.flavors), (checks, tree.checks)):
        for name, manifest in objects.items():
            if is_deleting(manifest) and name not in in_use:
                yield Objection(symptom, f"{manifest['kind']} {name}")
