"""A tree with its Workloads, as Kueue may have seen them at one moment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from conformance.caching import cached_property
from conformance.model import charging
from conformance.model.ledger import Ledger
from conformance.model.rules import Rules
from conformance.model.tree import Node, Tree, is_deleting, is_stopped
from conformance.model.units import Slot, Usage, summed
from conformance.model.workload import PodSet, Workload


@dataclass(frozen=True)
class Objection:
    """Why the model rejects a decision or a state."""

    symptom: str
    """With its ID in front, and worded alike every time."""
    facts: str
    workload: Workload | None = None
    """The Workload that is left waiting, if the objection is to that."""


@dataclass(frozen=True)
class Need:
    """What one pod set needs of one resource group. It gets all of that from one flavor."""

    pod_set: PodSet
    amounts: dict[str, int]
    flavors: tuple[str, ...]
    """Those that it may be assigned, in the queue's order."""

    def on(self, flavor: str) -> Usage:
        return {Slot(flavor, name): count for name, count in self.amounts.items()}


@dataclass(frozen=True)
class State:
    tree: Tree
    workloads: Sequence[Workload]
    rules: Rules = field(default_factory=Rules)

    def workload(self, uid: str) -> Workload | None:
        return next((each for each in self.workloads if each.uid == uid), None)

    def queue_of(self, workload: Workload) -> Node | None:
        if workload.admission:
            return self.tree.queues.get(workload.admission["clusterQueue"])
        return self.tree.queue_behind(workload.local_queue)

    @cached_property
    def holders(self) -> list[Workload]:
        """Those that have quota in a queue that exists."""
        return [each for each in self.workloads if each.holds_quota and self.queue_of(each)]

    def surely_holds(self, workload: Workload) -> bool:
        """A slice of an elastic job hands its quota to the slice that replaces it."""
        return workload.surely_holds and not any(each.replaces == workload.name for each in self.holders)

    def replaced_by(self, workload: Workload) -> Workload | None:
        """The slice whose quota it is to take over (sources.ELASTIC)."""
        return next((each for each in self.holders if each.name == workload.replaces), None)

    @cached_property
    def least(self) -> Ledger:
        """The least that may count as used."""
        return self.ledger_of(each for each in self.holders if self.surely_holds(each))

    @cached_property
    def most(self) -> Ledger:
        """The most that may count as used. The docs promise only that an active queue lends."""
        inactive = {queue for queue in self.tree.queues.values() if not self.tree.is_surely_active(queue)}
        return Ledger(self.ledger_of(self.holders).usage, inactive)

    def ledger_of(self, holders: Iterable[Workload]) -> Ledger:
        by_queue: dict[Node, list[Usage]] = {}
        for holder in holders:
            by_queue.setdefault(self.tree.queues[holder.admission["clusterQueue"]], []).append(holder.usage)
        return Ledger({queue: summed(parts) for queue, parts in by_queue.items()})

    def on_nodes(self, surely: bool) -> list[Workload]:
        """Those whose Pods take room. The docs do not say which room a Workload frees when it gives back Pods."""
        return [each for each in self.holders if not surely or (self.surely_holds(each) and not each.reclaimable)]

    def understands(self, workload: Workload) -> bool:
        """The model has rules for all that it uses, and knows the nodes if it asks for a topology."""
        if not workload.is_understood or (workload.asks_for_topology and not self.tree.topologies):
            return False
        return workload.holds_quota or not workload.has_claims or self.knows_charge(workload)

    def charge_for(self, pod_set: PodSet) -> dict[str, int] | None:
        """For each of its Pods. None where the docs leave that open."""
        return charging.charge_for(pod_set, self.tree, self.rules)

    def knows_charge(self, workload: Workload) -> bool:
        return all(self.charge_for(each) is not None for each in workload.pod_sets)

    def is_ahead(self, workload: Workload, other: Workload) -> bool:
        """In one queue, beyond doubt. Under admission fair sharing, the usage of their LocalQueues comes first."""
        queue = self.queue_of(workload)
        is_by_usage = queue and queue.is_by_usage and workload.local_queue != other.local_queue
        return not is_by_usage and workload.is_ahead_of(other)

    def why_shut_out(self, workload: Workload, queue: Node) -> str | None:
        """Why the queue must give it no quota, however much there is."""
        local_queue = self.tree.local_queues.get(workload.local_queue)
        if not workload.is_active:
            return "it is not active"
        if not local_queue or self.tree.queue_behind(workload.local_queue) is not queue:
            return f"no LocalQueue {workload.local_queue} leads to {queue}"
        if is_stopped(local_queue):
            return f"its LocalQueue {workload.local_queue} is stopped"
        if why := self.tree.why_inactive(queue):
            return f"{queue} is inactive: {why}"
        if queue.is_in_cycle:
            return f"{queue} is in a cycle of Cohorts"
        if self.tree.selects_namespace(queue) is False:
            return f"{queue} does not select its namespace"
        if self.tree.limits and any(each.is_within(self.tree.limits) is False for each in workload.pod_sets):
            return "its Pods are outside a LimitRange"
        refusals = (charging.why_claims_are_refused(each, self.tree, self.rules) for each in workload.pod_sets)
        return next(filter(None, refusals), None)

    def surely_competes(self, workload: Workload) -> bool:
        """It waits in an active queue, and lacks nothing but quota for all its Pods."""
        return not workload.replaces and self.surely_waits(workload)

    def surely_waits(self, workload: Workload) -> bool:
        """The same, or it is a slice that lacks only the quota by which its job has grown."""
        queue = self.queue_of(workload)
        if not (queue and workload.is_surely_queued and self.understands(workload) and self.rules.is_plain):
            return False
        if (
            self.why_shut_out(workload, queue)
            or not self.tree.is_surely_active(queue)
            or not self.knows_charge(workload)
        ):
            return False
        is_valid = all(each.is_within(self.tree.limits) for each in workload.pod_sets)
        is_selected = self.tree.selects_namespace(queue)
        return bool(is_valid and is_selected) and not is_deleting(self.tree.local_queues[workload.local_queue])

    def describe(self, workload: Workload) -> str:
        """Its name, and what makes its requests hard to see."""
        has_default = any("defaultRequest" in item for item in self.tree.limits)
        if has_default and any(pod_set.has_limit_alone for pod_set in workload.pod_sets):
            return f"{workload} (with a limit and no request, under a LimitRange's default)"
        if self.tree.topologies and workload.has_unlike_group:
            return f"{workload} (with a group whose pod sets suit different nodes)"
        return str(workload)

    @property
    def oddities(self) -> list[str]:
        """What a reader of any objection to this state should know."""
        pod_sets = [each for workload in self.workloads for each in workload.pod_sets if self.rules.resources]
        has_sum = any(charging.requests_an_output(each, self.rules) for each in pod_sets)
        return [*self.overflows, *(["a Pod requests the output of one of its transformations"] if has_sum else [])]

    @cached_property
    def overflows(self) -> list[str]:
        found = []
        pod_sets = [each for workload in self.workloads for each in workload.pod_sets]
        requests = [(each.requests([]) | ((each.claims and self.charge_for(each)) or {})).values() for each in pod_sets]
        counts = [each.count for each in pod_sets]
        if sum(max(each, default=0) * max(count, 1) for each, count in zip(requests, counts, strict=True)) > INT64:
            found.append(_HUGE_REQUEST)
        quotas = [
            quota
            for node in (*self.tree.queues.values(), *self.tree.cohorts.values())
            for quota in node.quotas.values()
        ]
        if sum(each.nominal + (each.borrowing_limit or 0) for each in quotas) > INT64:
            found.append(_HUGE_QUOTA)
        return found

    @property
    def is_beyond_counting(self) -> bool:
        """Both requests and quotas overflow. Kueue may take each for unlimited."""
        return {_HUGE_REQUEST, _HUGE_QUOTA} <= set(self.overflows)

    @property
    def has_negative_charge(self) -> bool:
        return any(count < 0 for each in self.holders for count in each.usage.values())

    def waiting_in(self, queue: Node) -> list[Workload]:
        return [each for each in self.workloads if each.is_waiting and self.queue_of(each) is queue]

    def needs(self, workload: Workload, queue: Node, fewer: int = 0) -> list[Need] | None:
        """None if it asks for a resource that the queue lacks. A pod set that has a minimum runs `fewer` Pods."""
        found = []
        for pod_set in workload.pod_sets:
            count = max(0, pod_set.count - workload.reclaimable.get(pod_set.name, 0))
            count = max(min(pod_set.min_count, count), count - fewer) if pod_set.min_count else count
            wanted = {name: each * count for name, each in (self.charge_for(pod_set) or {}).items()}
            for group in queue.groups:
                amounts = {name: wanted.pop(name) for name in group.resources if name in wanted}
                amounts |= {"pods": count} if "pods" in group.resources else {}
                usable = [name for name in group.flavors if name in self.tree.flavors]
                usable = [name for name in usable if not pod_set.why_not_on(self.tree.flavors[name])]
                usable = [name for name in usable if self.tree.levels_of(name) or not pod_set.topology.is_explicit]
                if amounts:
                    found.append(Need(pod_set, amounts, tuple(usable)))
            if any(wanted.values()):
                return None
        return found

    def assignments(self, workload: Workload, queue: Node) -> Iterator[Usage]:
        """What it would use under each choice of flavors, and of size if it can be admitted in part."""
        spare = sum(each.count - each.min_count for each in workload.pod_sets if each.min_count)
        for fewer in range(min(spare, _MOST_SIZES) + 1):
            needs = self.needs(workload, queue, spare if fewer == _MOST_SIZES else fewer)
            if needs is not None:
                yield from choices(needs)


_MOST_SIZES = 16
_HUGE_REQUEST, _HUGE_QUOTA = "a request overflows 64 bits", "a quota overflows 64 bits"
INT64 = 2**63 - 1


def choices(needs: Sequence[Need]) -> Iterator[Usage]:
    if not needs:
        yield {}
        return
    for flavor in needs[0].flavors:
        for rest in choices(needs[1:]):
            yield summed([needs[0].on(flavor), rest])
