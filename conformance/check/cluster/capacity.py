"""The most that each queue can get, and whether it gets its nominal quota back. Both are found by trying."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from conformance import labels
from conformance.check.cluster.live import Live
from conformance.check.cluster.probes import Entrances, Probes
from conformance.check.cluster.queues import Queues
from conformance.check.report import Reclaim
from conformance.check.stand_ins import ready_node
from conformance.kube.objects import Object
from conformance.model.state import INT64
from conformance.model.tree import Node, ResourceGroup, is_true, spec_of
from conformance.model.units import Slot, Usage, spelt

_TREES_AT_ONCE = 8
_OF_OWNER, _OF_BORROWER, _OF_URGENT_OWNER = 0, 1, 2
_WORST_LAST = list(Reclaim)


@dataclass
class Capacity:
    """What the probes of one ClusterQueue got."""

    most: Usage = field(default_factory=dict)
    refusal: str = ""
    """Kueue's reason, if it gave none of them anything."""
    uncharged: set[str] = field(default_factory=set)
    """The resources that it has quota for, and that Kueue charges no Pod for."""
    reclaim: Reclaim | None = None
    reclaim_refusal: str = ""
    groups: list[ResourceGroup] = field(default_factory=list)
    """The resources that one probe can ask for together."""


def try_queues(live: Live, queues: Queues) -> dict[Node, Capacity]:
    """For each active ClusterQueue, on a cluster with no other Workload. Trees share nothing, so they run at once."""
    trees = defaultdict(list)
    for queue in queues.tree.queues.values():
        if is_true(queue.manifest, "Active") and not queue.is_in_cycle:
            trees[queue.root].append(queue)
    nodes, entrances = _add_roomy_nodes(live, queues), Entrances(live, queues)
    for queue in (queue for members in trees.values() for queue in members):
        entrances.to(queue)  # so that Kueue has seen them all by their turn

    def try_tree(members: Sequence[Node]) -> dict[Node, Capacity]:
        return _TreeTrial(Probes(live, queues, entrances), members).run()

    with ThreadPoolExecutor(_TREES_AT_ONCE) as pool:
        largest_first = sorted(trees.values(), key=len, reverse=True)
        found = {queue: each for of_tree in pool.map(try_tree, largest_first) for queue, each in of_tree.items()}
    entrances.close()
    for node in nodes:
        live.client.delete(node)
    return found


def _add_roomy_nodes(live: Live, queues: Queues) -> list[Object]:
    """The probes measure quota. On a flavor that has a topology, they also need a node with room for all of it."""
    tree, total = queues.tree, Counter[str](pods=1000)
    for each in (*tree.queues.values(), *tree.cohorts.values()):
        for slot, quota in each.quotas.items():
            total[slot.resource] += quota.nominal + 1
    room = {name: spelt(name, min(2 * count, INT64 // 2)) for name, count in total.items()}
    made: list[Object] = []
    for name in filter(tree.levels_of, tree.flavors):
        node = ready_node(f"check-probe-{len(made)}", {}, room)
        # Without the usual labels, which a probe may have to keep away from.
        domains = dict.fromkeys(tree.levels_of(name), f"probed-{len(made)}") | {labels.HOSTNAME: Object(node).name}
        node["metadata"]["labels"] = domains | spec_of(tree.flavors[name])["nodeLabels"]
        made.append(live.client.create(node))
    return made


class _TreeTrial:
    def __init__(self, probes: Probes, members: Sequence[Node]) -> None:
        self._probes = probes
        self._found = {queue: Capacity() for queue in members}

    def run(self) -> dict[Node, Capacity]:
        for queue in self._found:
            self._find_most(queue)
        for queue, capacity in self._found.items():
            if queue.parent and not capacity.refusal:
                self._try_reclaim(queue)
        self._probes.release()
        return self._found

    def _room(self, queue: Node, flavor: str, resources: Iterable[str]) -> dict[str, int]:
        """By the model."""
        slots = (slot for name in resources if (slot := Slot(flavor, name)) in queue.quotas)
        return {
            slot.resource: room for slot in slots if (room := min(self._probes.ledger.room(queue, slot), INT64)) > 0
        }

    # The most

    def _find_most(self, queue: Node) -> None:
        """The model's figure stands if Kueue gives that much and no more. Otherwise each resource is searched for."""
        capacity = self._found[queue]
        if queue.spec.get("namespaceSelector") is None or not queue.groups:
            first = queue.groups[0].resources[0] if queue.groups else "cpu"
            capacity.refusal = self._probes.ask(queue, None, {first: 1}).refusal or "it has no resourceGroups"
            self._probes.release(queue)
            return
        refusals: list[str] = []
        for group in _groups_of(queue):
            if self._is_as_modelled(queue, group, refusals):
                self._keep_most(queue, group)
                continue
            self._probes.release(queue)
            for flavor, name in itertools.product(group.flavors, group.resources):
                self._take_all(queue, Slot(flavor, name), refusals)
                self._keep_most(queue, ResourceGroup((name,), (flavor,)))
        of_others = [count for slot, count in capacity.most.items() if slot.resource != "pods"]
        if not any(of_others or capacity.most.values()):
            capacity.refusal = next(iter(refusals), "Kueue charges no Pod for any of its resources")

    def _keep_most(self, queue: Node, group: ResourceGroup) -> None:
        capacity = self._found[queue]
        capacity.groups.append(group)
        for slot in (Slot(flavor, name) for flavor in group.flavors for name in group.resources):
            capacity.most[slot] = self._probes.ledger.used(queue, slot)
        self._probes.release(queue)

    def _is_as_modelled(self, queue: Node, group: ResourceGroup, refusals: list[str]) -> bool:
        """A probe may land on another flavor than it was meant for, if nothing tells the two apart."""
        for flavor in group.flavors * 2:
            if amounts := self._room(queue, flavor, group.resources):
                usage = self._probes.ask(queue, flavor, amounts, is_owed=True).usage or {}
                charged = {slot.resource: count for slot, count in usage.items() if slot.flavor in group.flavors}
                if not amounts.items() <= charged.items():
                    return False
        if any(self._room(queue, flavor, group.resources) for flavor in group.flavors):
            return False
        for name in group.resources:
            reply = self._probes.ask(queue, None, {name: 1})
            if reply.usage is not None:
                return False
            refusals.append(reply.refusal)
        return True

    def _take_all(self, queue: Node, slot: Slot, refusals: list[str]) -> None:
        """Larger and larger probes until one is refused, and then smaller and smaller ones."""

        def takes(count: int) -> bool:
            reply = self._probes.ask(queue, slot.flavor, {slot.resource: count})
            charged = sum(each for its, each in (reply.usage or {}).items() if its.resource == slot.resource)
            if reply.usage is None:
                refusals.append(reply.refusal)
            elif not charged:
                self._found[queue].uncharged.add(slot.resource)
            return bool(charged)

        if not takes(1):
            return
        if room := self._room(queue, slot.flavor, [slot.resource]):
            takes(room[slot.resource])
        count = 1
        while count < INT64 // 2 and takes(count):
            count *= 2
        while count := count // 2:
            takes(count)

    # The nominal quota

    def _try_reclaim(self, queue: Node) -> None:
        capacity, results = self._found[queue], []
        groups = [each for each in capacity.groups if each.resources != ("pods",)] or capacity.groups
        for group in groups:
            slots = [Slot(flavor, name) for flavor in group.flavors for name in group.resources]
            wanted = {slot: count for slot in slots if (count := min(queue.quota(slot).nominal, capacity.most[slot]))}
            if not wanted:
                continue
            self._probes.release(queue)
            self._have_others_borrow(queue, wanted)
            if all(self._probes.ledger.room(queue, slot) >= count for slot, count in wanted.items()):
                results.append(Reclaim.NOT_LENT)
            elif not (refusal := self._claim(queue, wanted, _OF_OWNER)):
                results.append(Reclaim.ALWAYS)
            else:
                capacity.reclaim_refusal = refusal
                results.append(Reclaim.NEVER if self._claim(queue, wanted, _OF_URGENT_OWNER) else Reclaim.BY_PRIORITY)
        self._probes.release(queue)
        capacity.reclaim = max(results, key=_WORST_LAST.index, default=None)

    def _have_others_borrow(self, queue: Node, wanted: Usage) -> None:
        """They take all that they can, and the most distant go first."""
        probes, ancestors = self._probes, set(queue.path())
        others = [each for each, found in self._found.items() if each is not queue and not found.refusal]
        others.sort(key=lambda each: len(ancestors.intersection(each.path())))
        for other in others:
            left = [slot for slot in wanted if probes.ledger.room(queue.parent or queue, slot) > 0]
            if not left:
                return
            for group in self._found[other].groups:
                for flavor in (each for each in group.flavors * 2 if any(slot.flavor == each for slot in left)):
                    names = [name for name in group.resources if Slot(flavor, name) in left]
                    if amounts := self._room(other, flavor, names):
                        probes.ask(other, flavor, amounts, _OF_BORROWER)

    def _claim(self, queue: Node, wanted: Usage, priority: int) -> str | None:
        """Returns Kueue's refusal, if it gives one. A probe may get another flavor first, as any job may."""

        def lacking(flavor: str) -> dict[str, int]:
            short = {slot: count - self._probes.ledger.used(queue, slot) for slot, count in wanted.items()}
            return {slot.resource: count for slot, count in short.items() if slot.flavor == flavor and count > 0}

        flavors = list(dict.fromkeys(slot.flavor for slot in wanted))
        for flavor in flavors * 2:
            if lacking(flavor) and (refusal := self._probes.ask(queue, flavor, lacking(flavor), priority).refusal):
                return refusal
        return None


def _groups_of(queue: Node) -> list[ResourceGroup]:
    """Its resource groups. Every probe is charged a Pod, so the quota of `pods` is tried by itself."""
    found = []
    for group in queue.groups:
        if others := tuple(name for name in group.resources if name != "pods"):
            found.append(ResourceGroup(others, group.flavors))
        if "pods" in group.resources:
            found.append(ResourceGroup(("pods",), group.flavors))
    return found
