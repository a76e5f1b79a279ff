"""Whether a topology assignment fits its nodes and its levels, and whether a node's failure is dealt with."""

from collections import Counter
from collections.abc import Iterator, Set

from conformance.labels import HOSTNAME
from conformance.model.domains import Counts, Layout, by_domain, is_schedulable
from conformance.model.state import Objection, State
from conformance.model.tree import labels_of
from conformance.model.workload import PodSet, Workload

_LEVEL = "[level] Pods are assigned across the topology domain that they require"


def to_assignment(state: State, before: Workload, placed: Workload, failed: Set[str]) -> Objection | None:
    """Of a reservation, or of the replacement of a failed node.

    `before` is the version just before, and `failed` has the nodes that Kueue has taken for failed since it got quota.
    """
    others = [each for each in state.on_nodes(surely=True) if each.uid != placed.uid]
    layouts: dict[str, Layout] = {}
    groups: dict[str, Counts] = {}
    for flavor, pod_set in _with_topology(state, placed):
        if flavor not in layouts:
            layouts[flavor] = Layout.of(state.tree, flavor, others)
        layouts[flavor].add(pod_set, before.placement_of(pod_set) & placed.placement_of(pod_set))
    for flavor, pod_set in _with_topology(state, placed):
        layout, old, new = layouts[flavor], before.placement_of(pod_set), placed.placement_of(pod_set)
        where = f"the pod set {pod_set.name} of {state.describe(placed)}, {pod_set.topology}, has {spelt(new)}"
        where += f" in place of {spelt(old)}" if old else ""
        if symptom := _to_count(layout, placed, pod_set) or _to_nodes(layout, pod_set, new - old):
            room = spelt(layout.room_for(pod_set, surely=False))
            return Objection(symptom, f"{where}; the room is {room}{''.join(_exactly_full(layout, new - old))}")
        if any(values[-1] not in failed for values in old - new):
            return Objection("[moved] Pods are moved off a node that has not failed", where)
        layout.add(pod_set, new - old)
        together = groups.setdefault(pod_set.topology.group or f"/{pod_set.name}", Counter())
        together += layout.counts_of(new)
        if _breaks_level(layout, pod_set, together, layout.counts_of(new - old)):
            return Objection(_LEVEL, where)
        if _breaks_slices(layout, pod_set, old, new):
            return Objection("[slices] a slice is split over several topology domains", where)
    return _to_flavors_of_groups(state, placed)


def _with_topology(state: State, placed: Workload) -> Iterator[tuple[str, PodSet]]:
    for pod_set in placed.pod_sets:
        is_delayed = placed.assignments.get(pod_set.name, {}).get("delayedTopologyRequest") == "Pending"
        for flavor in sorted(placed.flavors_of(pod_set))[:1]:
            if state.tree.levels_of(flavor) and not is_delayed:
                yield flavor, pod_set


def spelt(counts: Counts) -> str:
    return ", ".join(f"{count} on {'/'.join(domain)}" for domain, count in sorted((+counts).items())) or "none"


def _to_count(layout: Layout, placed: Workload, pod_set: PodSet) -> str | None:
    new = placed.placement_of(pod_set)
    if new.total() != placed.assignments[pod_set.name].get("count", pod_set.count) and not placed.reclaimable:
        return "[count] a topology assignment does not have a place for each Pod"
    if new and not layout.knows_levels_of(pod_set):
        return "[no-such-level] Pods are assigned by a level that their topology does not have"
    return None


def _to_nodes(layout: Layout, pod_set: PodSet, added: Counts) -> str | None:
    room = layout.room_for(pod_set, surely=False)
    for values, count in added.items():
        domain = layout.domain_named(values)
        if not domain or (layout.has_hosts and pod_set.why_not_on_node(layout.nodes[domain][0], layout.flavor)):
            return "[unfit-node] Pods are assigned to a node that cannot run them"
        if count > room[domain]:
            return "[overfull] Pods are assigned to a node that has no room for them"
    return None


def _exactly_full(layout: Layout, added: Counts) -> Iterator[str]:
    for domain in layout.counts_of(added):
        if layout.is_exactly_full(domain):
            yield f"; {'/'.join(domain)} has nothing at all left"


def _breaks_level(layout: Layout, pod_set: PodSet, together: Counts, added: Counts) -> bool:
    """Pods that stay in place may lie apart since a node was given other labels. New ones must then join some."""
    depth = layout.depth(pod_set.topology.required)
    kept, new = by_domain(together - added, depth), by_domain(added, depth)
    return len(new) > 1 or bool(kept and new.keys() - kept.keys())


def _breaks_slices(layout: Layout, pod_set: PodSet, old: Counts, new: Counts) -> bool:
    def split(placement: Counts) -> int:
        counts = by_domain(layout.counts_of(placement), layout.depth(pod_set.topology.slice_level))
        return sum(bool(count % pod_set.topology.slice_size) for count in counts.values())

    is_all_known = layout.counts_of(new).total() == new.total()
    return is_all_known and split(old & new) <= 1 and split(new) > 0


def _to_flavors_of_groups(state: State, placed: Workload) -> Objection | None:
    flavors: dict[str, set[str]] = {}
    for flavor, pod_set in _with_topology(state, placed):
        if pod_set.topology.group:
            flavors.setdefault(pod_set.topology.group, set()).add(flavor)
    for group, names in flavors.items():
        if len(names) > 1:
            facts = f"the group {group} of {placed} has {' and '.join(sorted(names))}"
            return Objection("[group] the pod sets of a group are given different flavors", facts)
    return None


def to_compactness(state: State, placed: Workload) -> Objection | None:
    """sources.PREFERRED_LEVEL and BEST_FIT, for the reservation of a Workload that has one pod set."""
    others = [each for each in state.on_nodes(surely=False) if each.uid != placed.uid]
    for flavor, pod_set in _with_topology(state, placed) if len(placed.pod_sets) == 1 else ():
        layout = Layout.of(state.tree, flavor, others)
        room, counts = layout.room_for(pod_set, surely=True), layout.counts_of(placed.placement_of(pod_set))
        if not pod_set.topology.level or not layout.knows_levels_of(pod_set) or not counts or not counts <= room:
            return None
        facts = f"{placed} ({pod_set.topology}) has {spelt(counts)}; the room is {spelt(room)}"
        # The lowest level, from the named one up, at which one domain has room for all.
        depth = layout.depth(pod_set.topology.level)
        while depth and max(layout.capacities(pod_set, room, depth).values()) < counts.total():
            depth -= 1
        if len(by_domain(counts, depth)) > 1:
            return Objection("[preferred] Pods are spread though one domain of their level has room", facts)
        # The KEP does not say how a slice is spread within its domain.
        lowest = layout.depth(pod_set.topology.slice_level) or len(layout.levels)
        if depth < lowest and _could_use_fewer(layout, pod_set, room, counts, depth + 1):
            return Objection("[scattered] Pods are spread over more domains than they need", facts)
    return None


def _could_use_fewer(layout: Layout, pod_set: PodSet, room: Counts, counts: Counts, depth: int) -> bool:
    """Of the domains at that depth, within the one domain above that has all the Pods."""
    (parent,) = by_domain(counts, depth - 1)
    capacities = [count for at, count in layout.capacities(pod_set, room, depth).items() if at[:-1] == parent]
    return sum(sorted(capacities, reverse=True)[: len(by_domain(counts, depth)) - 1]) >= counts.total()


def to_failure(state: State, before: Workload, marked: Workload) -> Objection | None:
    """sources.NODE_FAILURES and TAINTED_NODES, of a version that names another failed node or is evicted for one."""
    assigned = {values[-1] for pod_set in before.pod_sets for values in before.placement_of(pod_set)}
    named = marked.unhealthy_nodes - before.unhealthy_nodes
    if not named and before.unhealthy_nodes:
        return None  # no replacement has been found
    healthy = {name for name in named or assigned if _is_healthy(state, name, before)}
    if healthy and (named or healthy == assigned):
        return Objection("[healthy] a healthy node is taken for failed", f"{marked}: {', '.join(sorted(healthy))}")
    return None


def _is_healthy(state: State, host: str, holder: Workload) -> bool:
    node = state.tree.nodes.get(host)
    if not node or not is_schedulable(node):
        return False
    return not any(
        pod_set.why_not_on_node(node, state.tree.flavors[flavor]) for flavor, pod_set in _with_topology(state, holder)
    )


def to_lost_nodes(state: State) -> Iterator[Objection]:
    """sources.NODE_FAILURES, of a state in which Kueue has done all that it is going to."""
    hosts = {labels_of(node).get(HOSTNAME) for node in state.tree.nodes.values()}
    for holder in state.holders:
        queue = state.queue_of(holder)
        if not (queue and state.tree.is_surely_active(queue) and state.rules.is_plain):
            continue
        if not (holder.surely_holds and holder.is_admitted) or holder.is_evicted:
            continue
        for flavor, pod_set in _with_topology(state, holder):
            lost = sorted({values[-1] for values in holder.placement_of(pod_set)} - hosts)
            if lost and state.tree.levels_of(flavor)[-1] == HOSTNAME:
                noticed = "noticed" if holder.unhealthy_nodes else "not noticed"
                facts = f"{holder} has Pods on {', '.join(lost)}, which Kueue has {noticed}"
                yield Objection("[lost-node] a Workload stays on a node that has been deleted", facts)
                break
