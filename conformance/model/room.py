"""Whether the nodes have room for a waiting Workload, where its queue's flavors have a topology."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from conformance.model.domains import Counts, Layout
from conformance.model.state import State
from conformance.model.tree import Node
from conformance.model.workload import PodSet, Workload


def may_have_room(state: State, workload: Workload, flavors: Collection[str], gone: Collection[Workload]) -> bool:
    """Once the `gone` have left, each of its pod sets has room by itself on one of these flavors."""
    if not any(map(state.tree.levels_of, flavors)):
        return True
    holders = [each for each in state.on_nodes(surely=True) if each not in gone]
    layouts = [Layout.of(state.tree, flavor, holders) for flavor in flavors]
    for pod_set in (each for each in workload.pod_sets if each.count and not each.min_count):
        suitable = [layout for layout in layouts if layout.knows_levels_of(pod_set)]
        if not any(_fits(layout, pod_set, layout.room_for(pod_set, surely=False)) for layout in suitable):
            return bool(workload.reclaimable)
    return True


def surely_has_room(state: State, workload: Workload, queue: Node, gone: Collection[Workload] = ()) -> bool:
    """On whichever flavors it gets: Kueue chooses those by quota, and only then looks at their nodes."""
    if not state.tree.has_topology(queue):
        return True
    holders = [each for each in state.on_nodes(surely=False) if each not in gone]
    layouts = (Layout.of(state.tree, flavor, holders) for flavor in queue.flavors)
    return len(queue.groups) == 1 and all(_has_room_for_all(layout, workload.pod_sets) for layout in layouts)


def _has_room_for_all(layout: Layout, pod_sets: Sequence[PodSet]) -> bool:
    if not all(map(layout.knows_levels_of, pod_sets)):
        return False
    if any(each.topology.group for each in pod_sets):
        return _has_room_for_group(layout, pod_sets)
    # Kueue places one pod set after the other, and does not go back on a choice.
    for pod_set in pod_sets:
        displaced = sum(_most_displaced(layout, pod_set, other) for other in pod_sets if other is not pod_set)
        if not _fits(layout, pod_set, layout.room_for(pod_set, surely=True), displaced * pod_set.topology.slice_size):
            return False
    return True


def _most_displaced(layout: Layout, pod_set: PodSet, other: PodSet) -> int:
    """How many Pods of the pod set the other's Pods can take the room of."""
    own, others = layout.requests_of(pod_set), layout.requests_of(other)
    return other.count * max(math.ceil(others[name] / count) for name, count in own.items() if count > 0)


def _fits(layout: Layout, pod_set: PodSet, room: Counts, spare: int = 0) -> bool:
    capacities = layout.capacities(pod_set, room, layout.depth(pod_set.topology.required))
    return max(capacities.values(), default=0) >= pod_set.count + spare


def _has_room_for_group(layout: Layout, pod_sets: Sequence[PodSet]) -> bool:
    """For one leader and its workers, wherever in their domain the leader goes."""
    leader, workers = min(pod_sets, key=lambda each: each.count), max(reversed(pod_sets), key=lambda each: each.count)
    if len(pod_sets) != 2 or leader.count != 1 or leader.topology != workers.topology or leader.topology.slice_level:
        return False
    depth = layout.depth(workers.topology.required)
    room = layout.room_for(workers, surely=True)
    displaced = _most_displaced(layout, workers, leader)
    for place in +layout.room_for(leader, surely=True):
        left = Counter({domain: count for domain, count in room.items() if domain[:depth] == place[:depth]})
        left[place] = max(0, left[place] - displaced)
        if left.total() >= workers.count:
            return True
    return False
