"""Why a Workload waits, in the terms of the model, and which changes may let it in."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from conformance.check.cluster import changes
from conformance.check.cluster.changes import Change
from conformance.check.cluster.node_room import NodeRoom
from conformance.check.cluster.queues import Queues
from conformance.kube.objects import Object
from conformance.model.ledger import Ledger
from conformance.model.rules import Rules
from conformance.model.state import Need, State, choices
from conformance.model.tree import Node, is_stopped, is_true
from conformance.model.units import Slot, Usage, readable
from conformance.model.workload import Workload
from conformance.quantities import amount
from conformance.stack import kueue_config

# The kinds of change, from the smallest to the largest. The first three take nothing from a job that runs.
OPENING, LIMITS, ORDER, RECLAIM, PREEMPTION, QUOTA, NODES = range(7)
_MOST_CHOICES = 256
_HOLDERS_SHOWN = 5


@dataclass
class Diagnosis:
    reasons: list[str] = field(default_factory=list)
    """Empty if the model sees none."""
    changes: dict[int, list[Change]] = field(default_factory=lambda: defaultdict(list))
    """Alternatives, by their kind."""
    is_hopeless: bool = False
    """It would wait on an empty cluster too."""


class Diagnoser:
    """For one moment of the cluster."""

    def __init__(
        self, queues: Queues, workloads: Iterable[Object], pods: Iterable[Object], name_of: Callable[[str], str]
    ) -> None:
        """`name_of` takes the UID of a Workload."""
        self.workloads = {each.uid: Workload(each.data) for each in workloads}
        self._queues = queues
        self._name_of = name_of
        self._rules = Rules.of(queues.kueue_config)
        self._state = State(queues.tree, list(self.workloads.values()), self._rules)
        self.ledger = self._state.ledger_of(self._state.holders)
        self.nodes = NodeRoom(queues, self._state.holders, pods, name_of)
        self._unused = Ledger({})
        self._holdings: dict[tuple[Node, Slot], list[tuple[Workload, Node]]] = {}

    def state_for(self, workload: Workload) -> State:
        return State(self._queues.seen_from(workload.manifest["metadata"]["namespace"]), [], self._rules)

    @cached_property
    def queue_of(self) -> dict[str, Node | None]:
        """By the UID of each Workload."""
        return {uid: self.state_for(each).queue_of(each) for uid, each in self.workloads.items()}

    @cached_property
    def heads(self) -> dict[Node, Workload]:
        """The first of the Workloads that wait in each queue."""
        found: dict[Node, Workload] = {}
        for each in sorted(self.workloads.values(), key=lambda each: (-each.priority, each.created)):
            queue = self.queue_of[each.uid]
            if not queue or queue in found or not each.is_surely_queued:
                continue
            if not self.state_for(each).why_shut_out(each, queue):
                found[queue] = each
        return found

    def of(self, workload: Workload) -> Diagnosis:
        state, queue, found = self.state_for(workload), self.queue_of[workload.uid], Diagnosis()
        if not queue:
            return Diagnosis([f"no LocalQueue {workload.local_queue} leads to a ClusterQueue"], is_hopeless=True)
        if why := state.why_shut_out(workload, queue):
            return Diagnosis([why], {OPENING: self._opening(state, workload, queue)}, is_hopeless=True)
        if not workload.is_surely_queued:
            at = (workload.status.get("requeueState") or {}).get("requeueAt")
            return Diagnosis(["it is in back-off after an eviction" if at else "its job has not queued it again"])
        asking = _as_charged(workload)
        plain = State(self._queues.tree, [], Rules()) if asking is not workload else state
        needs = plain.needs(asking, queue, fewer=max(each.count for each in asking.pod_sets))
        if needs is None:
            return self._uncovered(plain, asking, queue)
        if need := next((each for each in needs if not each.flavors), None):
            return Diagnosis(self._unsuitable(need, queue), is_hopeless=True)
        ways = list(itertools.islice(choices(needs), _MOST_CHOICES))
        usage = min(
            ways, key=lambda way: (self._lack(self._unused, queue, way) > 0, self._lack(self.ledger, queue, way))
        )
        found.is_hopeless = self._lack(self._unused, queue, usage) > 0
        self._explain_order(workload, queue, found)
        shares = {slot: self._lack(self.ledger, queue, {slot: count}) for slot, count in usage.items()}
        # The resource of which it lacks the largest share goes first. Among equals that is one such as a GPU.
        slots = sorted(filter(shares.get, usage), key=lambda slot: (-shares[slot], "/" not in slot.resource))
        lacking = {slot: usage[slot] for slot in slots}
        for slot, count in lacking.items():
            told = len(found.reasons)
            self._explain_quota(queue, slot, count, found)
            if slot != slots[0]:
                del found.reasons[told + 1 :]
        if lacking:
            self._explain_policy(workload, queue, usage, lacking, found)
            if len(ways) > 1:
                found.reasons.append("no other flavor that suits it has enough free")
        elif not found.reasons:
            self._explain_the_rest(workload, queue, usage, found)
        return found

    def _opening(self, state: State, workload: Workload, queue: Node) -> list[Change]:
        local_queue, found = state.tree.local_queues[workload.local_queue], list[Change]()
        if not workload.is_active:
            found.append(changes.setting(workload.manifest, "spec.active", True, "false"))
        found += [
            changes.setting(each, "spec.stopPolicy", "None")
            for each in (local_queue, queue.manifest)
            if is_stopped(each)
        ]
        selector = queue.spec.get("namespaceSelector")
        if selector is None:
            found.append(changes.setting(queue.manifest, "spec.namespaceSelector", {}))
        elif not state.tree.selects_namespace(queue):
            namespace = self._queues.namespaces[workload.manifest["metadata"]["namespace"]]
            for key, value in kueue_config.labels_selected_by(selector).items():
                if namespace.labels.get(key) != value and key != "kubernetes.io/metadata.name":
                    found.append(changes.setting(namespace.data, f'metadata.labels."{key}"', value))
        return found

    def _uncovered(self, state: State, workload: Workload, queue: Node) -> Diagnosis:
        asked = {name for each in workload.pod_sets for name, count in (state.charge_for(each) or {}).items() if count}
        names = sorted(asked - {slot.resource for slot in queue.quotas})
        edits: list[Change] = [changes.covering(queue, name) for name in names if queue.groups]
        return Diagnosis([f"it asks for {', '.join(names)}, which {queue} has no quota for"], {OPENING: edits}, True)

    def _unsuitable(self, need: Need, queue: Node) -> list[str]:
        flavors = self._queues.tree.flavors
        (group,) = (each for each in queue.groups if set(each.resources) & set(need.amounts))
        reasons = {name: need.pod_set.why_not_on(flavors[name]) or "it asks for a topology" for name in group.flavors}
        return [
            f"its pod set {need.pod_set.name} cannot have the flavor {name}: {why}" for name, why in reasons.items()
        ]

    @staticmethod
    def _lack(ledger: Ledger, queue: Node, usage: Usage) -> float:
        """The sum of the shares that are lacking."""
        return sum(max(0, count - max(0, ledger.room(queue, slot))) / count for slot, count in usage.items() if count)

    def _explain_order(self, workload: Workload, queue: Node, found: Diagnosis) -> None:
        head = self.heads.get(queue)
        if queue.is_strict and head and head is not workload:
            found.reasons.append(f"{queue} is StrictFIFO, and {self._name_of(head.uid)} is ahead of it")
            found.changes[ORDER].append(changes.setting(queue.manifest, "spec.queueingStrategy", "BestEffortFIFO"))

    # Quota

    def _explain_quota(self, queue: Node, slot: Slot, count: int, found: Diagnosis) -> None:
        def shown(count: int) -> str:
            return readable(slot.resource, count)

        ledger, own = self.ledger, queue.quota(slot)
        room, over = ledger.room(queue, slot), ledger.overdraft(queue, {slot: count})
        limiter = over.node if over else queue.root
        uses = f"{queue} has a nominalQuota of {shown(own.nominal)} and uses {shown(ledger.used(queue, slot))}"
        found.reasons.append(f"it needs {shown(count)} {slot}, and {shown(max(0, room))} is free for it: {uses}")
        if (most := self._unused.room(queue, slot)) < count:
            found.reasons.append(f"with no other Workload anywhere, {queue} could get only {shown(most)}")
        nodes = list(queue.root.subtree())
        unused = sum(each.quota(slot).nominal - ledger.used(each, slot) for each in nodes)
        limits = self._limits_in_the_way(queue, slot, count, nodes, found)
        if queue.parent and not limits:
            total = sum(each.quota(slot).nominal for each in nodes)
            found.reasons.append(f"{queue.root} has {shown(total)} in all, of which {shown(max(0, unused))} is unused")
        if limits and unused >= count:
            found.changes[LIMITS] += limits
        more, beyond_nominal = count - room, ledger.used(queue, slot) + count - own.nominal
        if queue.setting("preemption", "reclaimWithinCohort") == "Any" and 0 < beyond_nominal < more:
            more = beyond_nominal  # it then takes the rest back from the borrowers
        found.changes[QUOTA].append(changes.more_quota(queue, slot, "nominalQuota", own.nominal, more))
        holders = self._holders(limiter, slot)
        named = []
        for each, its in holders[:_HOLDERS_SHOWN]:
            borrowing = ", borrowing" if its.parent and self._borrows(its, slot) else ""
            named.append(f"{self._name_of(each.uid)} ({shown(each.usage[slot])} in {its.name}{borrowing})")
        rest = f", and {len(holders) - _HOLDERS_SHOWN} more" if len(holders) > _HOLDERS_SHOWN else ""
        if named:
            found.reasons.append(f"held by {', '.join(named)}{rest}")

    def _limits_in_the_way(
        self, queue: Node, slot: Slot, count: int, nodes: Sequence[Node], found: Diagnosis
    ) -> list[Change]:
        """The first borrowingLimit that it would pass or, without one, the lendingLimits that keep unused quota."""
        ledger = self.ledger
        over = ledger.overdraft(queue, {slot: count})
        if over and over.node.parent:
            limit = over.node.quota(slot).borrowing_limit or 0
            found.reasons.append(f"{over.node} has a borrowingLimit of {readable(slot.resource, limit)}")
            return [changes.more_quota(over.node, slot, "borrowingLimit", limit, over.excess)]
        edits, lacking, path = list[Change](), count - ledger.room(queue, slot), queue.path()
        for node in nodes:
            lends = node.quota(slot).lending_limit
            if (
                lacking > 0
                and lends is not None
                and node not in path
                and (kept := ledger.balance(node, slot) - lends) > 0
            ):
                keeps = f"{node} keeps {readable(slot.resource, kept)} unused"
                found.reasons.append(f"{keeps}, by its lendingLimit of {readable(slot.resource, lends)}")
                edits.append(changes.more_quota(node, slot, "lendingLimit", lends, min(kept, lacking)))
                lacking -= kept
        return edits

    def _borrows(self, queue: Node, slot: Slot) -> bool:
        return self.ledger.used(queue, slot) > queue.quota(slot).nominal

    @cached_property
    def _holders_in(self) -> dict[Node, list[Workload]]:
        found = defaultdict(list)
        for each in self._state.holders:
            found[self._queues.tree.queues[each.admission["clusterQueue"]]].append(each)
        return found

    def _holders(self, node: Node, slot: Slot) -> list[tuple[Workload, Node]]:
        """Those in its subtree, each with its queue. Borrowers come first, and then the largest."""
        if (node, slot) not in self._holdings:
            found = [(each, its) for its in node.subtree() for each in self._holders_in[its] if each.usage.get(slot)]
            found.sort(key=lambda pair: (not self._borrows(pair[1], slot), -pair[0].usage[slot], pair[0].name))
            self._holdings[node, slot] = found
        return self._holdings[node, slot]

    # Preemption

    def _explain_policy(self, workload: Workload, queue: Node, usage: Usage, lacking: Usage, found: Diagnosis) -> None:
        slot, ledger = next(iter(lacking)), self.ledger
        holders = self._holders(queue.root, slot)
        borrowers = list(itertools.takewhile(lambda pair: self._borrows(pair[1], slot), holders))
        others = [each for each, its in borrowers if its is not queue]
        is_within = all(ledger.used(queue, each) + count <= queue.quota(each).nominal for each, count in usage.items())
        policy = queue.setting("preemption", "reclaimWithinCohort", "Never")
        if others and is_within and policy != "Any":
            none_lower = ", and too few of the borrowers have a lower priority" * (policy == "LowerPriority")
            found.reasons.append(
                f"it is within its queue's nominal quota, but reclaimWithinCohort is {policy}{none_lower}"
            )
            are_lower = policy == "Never" and all(each.priority < workload.priority for each in others)
            path = "spec.preemption.reclaimWithinCohort"
            found.changes[RECLAIM].append(
                changes.setting(queue.manifest, path, "LowerPriority" if are_lower else "Any", policy)
            )
        elif others and not is_within and self._rules.fair_strategies and policy != "Never":
            found.reasons.append(
                "it would borrow too, and under fair sharing no borrower's share is enough above its own"
            )
        elif others and not is_within:
            within = (queue.setting("preemption", "borrowWithinCohort") or {}).get("policy", "Never")
            found.reasons.append(f"it would borrow too, so it cannot reclaim; borrowWithinCohort is {within}")
        own = [each for each in self._holders_in[queue] if each.usage.get(slot)]
        lower = sum(each.usage[slot] for each in own if each.priority < workload.priority)
        policy = queue.setting("preemption", "withinClusterQueue", "Never")
        if own and policy == "Never":
            found.reasons.append("it preempts nothing in its own queue: withinClusterQueue is Never")
            if lower + ledger.room(queue, slot) >= lacking[slot]:
                path = "spec.preemption.withinClusterQueue"
                found.changes[PREEMPTION].append(changes.setting(queue.manifest, path, "LowerPriority", policy))
        elif own and lower + ledger.room(queue, slot) < lacking[slot]:
            below = f"those below its priority of {workload.priority} hold only {readable(slot.resource, lower)}"
            found.reasons.append(f"withinClusterQueue is {policy}, and {below}")

    # With quota enough

    def _explain_the_rest(self, workload: Workload, queue: Node, usage: Usage, found: Diagnosis) -> None:
        for flavor in filter(self._queues.tree.levels_of, dict.fromkeys(slot.flavor for slot in usage)):
            for pod_set in workload.pod_sets:
                if shortage := self.nodes.in_topology(pod_set, flavor):
                    found.reasons += shortage.reasons
                    found.changes[NODES] += shortage.changes
                    found.is_hopeless |= shortage.is_hopeless
        if found.reasons:
            return
        for other, head in self.heads.items():
            if other is not queue and other.is_strict and other.root is queue.root and other.quotas.keys() & usage:
                keeps = (
                    f"{self._name_of(head.uid)}, the head of the StrictFIFO {other}, keeps the free quota for itself"
                )
                found.reasons.append(keeps)
                found.changes[ORDER].append(changes.setting(other.manifest, "spec.queueingStrategy", "BestEffortFIFO"))
        if kueue_config.blocks_admission(self._queues.kueue_config):
            for each in self._state.holders:
                if each.is_admitted and not is_true(each.manifest, "PodsReady"):
                    found.reasons.append(
                        f"blockAdmission is on, and the Pods of {self._name_of(each.uid)} are not ready"
                    )
                    break


def _as_charged(workload: Workload) -> Workload:
    """With Pods that ask for just what Kueue has written that it would charge, if it has."""
    totals = {each["name"]: each.get("resources") or {} for each in workload.status.get("resourceRequests") or []}
    if totals.keys() != {each.name for each in workload.pod_sets}:
        return workload
    pod_sets = []
    for given, pod_set in zip(workload.spec["podSets"], workload.pod_sets, strict=True):
        count = max(1, pod_set.count - workload.reclaimable.get(pod_set.name, 0))
        of_one = {name: f"{(amount(each) or Decimal()) / count:f}" for name, each in totals[pod_set.name].items()}
        of_one.pop("pods", None)
        kept = {key: pod_set.pod[key] for key in ("nodeSelector", "affinity", "tolerations") if key in pod_set.pod}
        pod_sets.append({**given, "template": {"spec": {**kept, "containers": [{"resources": {"requests": of_one}}]}}})
    return Workload({**workload.manifest, "spec": {**workload.spec, "podSets": pod_sets}})
