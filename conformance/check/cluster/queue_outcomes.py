"""What the report says of each queue, Cohort and flavor."""

from collections import Counter
from collections.abc import Iterator, Mapping

from conformance.check.cluster.capacity import Capacity
from conformance.check.cluster.diagnosis import Diagnoser
from conformance.check.cluster.queues import Queues
from conformance.check.cluster.soundness import AllRemarks, Remarks, Subject
from conformance.check.report import CohortResult, ObjectResult, QueueResult, Quota, Reclaim, Standing
from conformance.inputs.fieldpaths import get
from conformance.model.tree import Node
from conformance.model.units import Slot, readable, summed, units

_RECLAIM = {
    Reclaim.NOT_LENT: "no other queue can borrow its nominal quota",
    Reclaim.ALWAYS: "it gets its nominal quota back once others have borrowed it",
    Reclaim.BY_PRIORITY: "it gets its nominal quota back only from borrowers of a lower priority",
    Reclaim.NEVER: "once others have borrowed its nominal quota, it does not get it back until they end",
}


class QueueOutcomes:
    def __init__(
        self, queues: Queues, remarks: AllRemarks, capacities: Mapping[Node, Capacity] | None, has_nodes: bool
    ) -> None:
        """`capacities` is None if the queues were not tried."""
        self._queues = queues
        self._remarks = remarks
        self._capacities = {node.name: each for node, each in (capacities or {}).items()}
        self._has_nodes = has_nodes
        self._on_nodes: dict[Slot, int] = {}
        resources = queues.kueue_config.get("resources") or {}
        self._virtual = {each["name"] for each in get(resources, "deviceClassMappings", [])}
        self._virtual |= {name for each in get(resources, "transformations", []) for name in each.get("outputs", {})}
        if capacities is not None:
            self._remark_on_flavors()

    def _remark_on_flavors(self) -> None:
        tree = self._queues.tree
        listed = {flavor for queue in tree.queues.values() for flavor in queue.flavors}
        got = {slot.flavor for each in self._capacities.values() for slot, count in each.most.items() if count}
        for flavor in sorted(listed & tree.flavors.keys() - got):
            why = "no job can get it: no ClusterQueue that lists it gave any of it to a probe"
            self._remarks[Subject("ResourceFlavor", flavor)].warnings.append(why)

    def of_queues(self, now: Diagnoser) -> Iterator[QueueResult]:
        """Every ClusterQueue, and each LocalQueue that has a fault of its own."""
        running = Counter(queue.name for uid, queue in now.queue_of.items() if queue and now.workloads[uid].holds_quota)
        waiting = Counter(queue.name for uid, queue in now.queue_of.items() if queue and now.workloads[uid].is_waiting)
        usage = {queue.name: each for queue, each in now.ledger.usage.items()}
        for name, queue in self._queues.tree.queues.items():
            capacity = self._capacities.get(name)
            quotas = [self._quota(queue, slot, usage.get(name, {}).get(slot, 0), capacity) for slot in queue.quotas]
            outcome, lines = self._judge(queue, capacity)
            yield QueueResult(
                name=name,
                kind=queue.kind,
                outcome=outcome,
                message="\n".join(lines),
                parent=queue.parent.name if queue.parent else None,
                local_queues=[f"{each.namespace}/{each.name}" for each in self._queues.local_queues_of[name]],
                quotas=quotas,
                reclaim=capacity.reclaim if capacity else None,
                running=running[name],
                waiting=waiting[name],
            )
        for each in self._queues.local_queues:
            remarks = self._remarks[Subject("LocalQueue", each.name, each.namespace)]
            if remarks.faults or remarks.warnings:
                outcome, message = _judged(remarks)
                parent = each.get("spec.clusterQueue")
                yield QueueResult(
                    name=each.name,
                    kind="LocalQueue",
                    namespace=each.namespace,
                    outcome=outcome,
                    message=message,
                    parent=parent,
                )

    def _judge(self, queue: Node, capacity: Capacity | None) -> tuple[Standing, list[str]]:
        remarks = self._remarks[Subject(queue.kind, queue.name)]
        refusals = [capacity.refusal] if capacity and capacity.refusal else []
        if remarks.faults:
            return Standing.FAILED, [*remarks.faults, *refusals, *remarks.warnings]
        if remarks.only_lends:
            return Standing.WARNING, [*remarks.warnings, *refusals]
        if refusals:
            return Standing.FAILED, [f"it can admit nothing. {refusals[0]}", *remarks.warnings]
        if self._has_no_nodes(queue):
            return Standing.FAILED, ["no job of it can run: none of your Nodes is ready and of one of its flavors"]
        return Standing.PASSED, [*(self._facts(queue, capacity) if capacity else ["it is active"]), *remarks.warnings]

    def _has_no_nodes(self, queue: Node) -> bool:
        queues = self._queues
        usable = (queues.usable_nodes_of(flavor) or queues.is_provisioned(queue, flavor) for flavor in queue.flavors)
        return self._has_nodes and bool(queue.flavors) and not any(usable)

    def _facts(self, queue: Node, capacity: Capacity) -> list[str]:
        lines = []
        for flavor in queue.flavors:
            most = {slot.resource: count for slot, count in capacity.most.items() if slot.flavor == flavor}
            amounts = ", ".join(f"{readable(name, count)} {name}" for name, count in most.items())
            lines.append(f"of {flavor} it can get " + (f"at most {amounts}" if any(most.values()) else "nothing"))
            on_nodes = {name: self._room_on_nodes(queue, Slot(flavor, name)) for name in most}
            fewer = {name: count for name, count in on_nodes.items() if count is not None and count < most[name]}
            if fewer:
                lines[-1] += f"; its Nodes have only {', '.join(f'{readable(k, v)} {k}' for k, v in fewer.items())}"
        lines += [
            f"its quota of {name} never applies: Kueue's configuration leaves that out"
            for name in sorted(capacity.uncharged)
        ]
        if capacity.reclaim:
            policy = queue.setting("preemption", "reclaimWithinCohort", "Never")
            lines.append(_RECLAIM[capacity.reclaim])
            if capacity.reclaim_refusal:
                lines[-1] += f": reclaimWithinCohort is {policy}"
                lines += [capacity.reclaim_refusal] if policy == "Any" else []
        return lines

    def _room_on_nodes(self, queue: Node, slot: Slot) -> int | None:
        """None where the user's Nodes do not bound it."""
        if not self._has_nodes or slot.resource in self._virtual or self._queues.is_provisioned(queue, slot.flavor):
            return None
        if slot not in self._on_nodes:
            rooms = (node["status"]["allocatable"] for node in self._queues.usable_nodes_of(slot.flavor))
            self._on_nodes[slot] = sum(units(slot.resource, each.get(slot.resource, 0)) for each in rooms)
        return self._on_nodes[slot]

    def _quota(self, queue: Node, slot: Slot, used: int, capacity: Capacity | None) -> Quota:
        quota = _quota_of(queue, slot, queue.quota(slot).nominal, used)
        on_nodes = self._room_on_nodes(queue, slot)
        quota.on_nodes = None if on_nodes is None else readable(slot.resource, on_nodes)
        quota.most = readable(slot.resource, capacity.most.get(slot, 0)) if capacity else None
        return quota

    def of_cohorts(self, now: Diagnoser) -> Iterator[CohortResult]:
        usage = {queue.name: each for queue, each in now.ledger.usage.items()}
        for name, cohort in self._queues.tree.cohorts.items():
            below = [cohort] if cohort.is_in_cycle else list(cohort.subtree())
            nominal = summed({slot: quota.nominal for slot, quota in each.quotas.items()} for each in below)
            used = summed(usage.get(each.name, {}) for each in below if each.kind == "ClusterQueue")
            quotas = [_quota_of(cohort, slot, count, used.get(slot, 0)) for slot, count in nominal.items()]
            yield CohortResult(name=name, parent=cohort.parent.name if cohort.parent else None, quotas=quotas)

    def of_other_objects(self) -> Iterator[ObjectResult]:
        for subject, remarks in self._remarks.items():
            if not subject.kind.endswith("Queue") and (remarks.faults or remarks.warnings):
                outcome, message = _judged(remarks)
                yield ObjectResult(name=subject.name, kind=subject.kind, outcome=outcome, message=message)


def _judged(remarks: Remarks) -> tuple[Standing, str]:
    return Standing.FAILED if remarks.faults else Standing.WARNING, "\n".join([*remarks.faults, *remarks.warnings])


def _quota_of(node: Node, slot: Slot, nominal: int, used: int) -> Quota:
    def shown(count: int | None) -> str | None:
        return None if count is None else readable(slot.resource, count)

    limits = node.quota(slot)
    return Quota(
        flavor=slot.flavor,
        resource=slot.resource,
        nominal=readable(slot.resource, nominal),
        borrowing_limit=shown(limits.borrowing_limit),
        lending_limit=shown(limits.lending_limit),
        used=readable(slot.resource, used),
        borrowed=readable(slot.resource, max(0, used - nominal)),
    )
