"""Whether a reservation of quota is allowed, and whether a waiting Workload is owed one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.model import owed_preemption, room
from conformance.model.ledger import Ledger
from conformance.model.state import Need, Objection, State, choices
from conformance.model.tree import Node
from conformance.model.units import spelt
from conformance.model.workload import PodSet, Workload


def to_reservation(state: State, reserved: Workload) -> Objection | None:
    """`state` is as it was before. `reserved` is the version that has the quota."""
    queue = state.queue_of(reserved)
    if not queue:
        return Objection(_SHUT_OUT, f"{reserved}: the ClusterQueue {reserved.admission['clusterQueue']} does not exist")
    if why := state.why_shut_out(state.workload(reserved.uid) or reserved, queue):
        return Objection(_SHUT_OUT, f"{state.describe(reserved)}: {why}")
    for pod_set in reserved.pod_sets:
        if objection := _to_flavors(state, queue, reserved, pod_set) or _to_charge(state, queue, reserved, pod_set):
            return objection
    replaced = state.replaced_by(reserved)
    others = state.ledger_of(each for each in state.holders if state.surely_holds(each) and each is not replaced)
    if over := others.overdraft(queue, reserved.usage):
        excess = f"{spelt(over.slot.resource, over.excess)} {over.slot}"
        return Objection(
            "[over-quota] a Workload is given more than is free", f"{reserved} leaves {over.node} {excess} short"
        )
    return None


WRONG_CHARGE = "[wrong-charge] a pod set is not charged what its Pods ask for"
_FITS = "[fits] a Workload waits though it fits"
_SHUT_OUT = "[shut-out] a Workload is given quota by a queue that is closed to it"


def _to_flavors(state: State, queue: Node, reserved: Workload, pod_set: PodSet) -> Objection | None:
    symptom = "[wrong-flavor] a pod set is assigned a flavor that it must not have"
    charge = reserved.charge_of(pod_set.name)
    where = f"the pod set {pod_set.name} of {reserved}"
    for slot in charge:
        if slot not in queue.quotas:
            if charge[slot]:
                return Objection(symptom, f"{where} has {slot}, which {queue} does not list")
        elif why := pod_set.why_not_on(state.tree.flavors[slot.flavor]):
            return Objection(symptom, f"{where} has {slot.flavor}, though {why}")
    for group in queue.groups:
        flavors = sorted({slot.flavor for slot in charge if slot.resource in group.resources})
        if len(flavors) > 1:
            return Objection(symptom, f"{where} has {' and '.join(flavors)} for one resource group")
    return None


def _to_charge(state: State, queue: Node, reserved: Workload, pod_set: PodSet) -> Objection | None:
    where = f"the pod set {pod_set.name} of {state.describe(reserved)}"
    charged = {slot.resource: amount for slot, amount in reserved.charge_of(pod_set.name).items()}
    charge = state.charge_for(pod_set) if state.rules.is_plain and state.understands(reserved) else None
    if charge is None:
        for name, pays in charged.items():
            if pays < 0:  # that is wrong under any rules
                asks = pod_set.requests(state.tree.limits).get(name, 0) * pod_set.count
                return _wrong_charge(where, name, asks, pays)
        return _to_lost_template(state, pod_set, charged, where)
    count = reserved.assignments.get(pod_set.name, {}).get("count", pod_set.count)
    needed = pod_set.count - reserved.reclaimable.get(pod_set.name, 0)
    if not min(needed, pod_set.min_count or needed) <= count <= pod_set.count:
        return Objection(
            "[wrong-count] a pod set is admitted at a size that it does not allow", f"{where} has {count} Pods"
        )
    wanted = {name: each * count for name, each in charge.items()}
    if any("pods" in group.resources for group in queue.groups):
        wanted["pods"] = count
    for name in sorted(wanted.keys() | charged.keys()):
        asks, pays = wanted.get(name, 0), charged.get(name, 0)
        if asks != pays or pays < 0:  # a request below zero must be refused, or it would make quota
            return _wrong_charge(where, name, asks, pays)
    return None


def _to_lost_template(state: State, pod_set: PodSet, charged: dict[str, int], where: str) -> Objection | None:
    """Kueue may have read a claim's template before it was deleted. Then it has charged some device."""
    lost = {each.get("resourceClaimTemplateName") for each in pod_set.claims} - {None, *state.tree.claim_templates}
    devices = {each["name"] for each in state.rules.resources.get("deviceClassMappings") or ()}
    if lost and state.rules.counts_devices and pod_set.count and not devices & charged.keys():
        return Objection(WRONG_CHARGE, f"{where} claims devices by a template that is missing, and is charged none")
    return None


def _wrong_charge(where: str, name: str, asks: int, pays: int) -> Objection:
    return Objection(WRONG_CHARGE, f"{where} asks for {spelt(name, asks)} {name}, and is charged {spelt(name, pays)}")


def to_waiting(state: State) -> Iterator[Objection]:
    """Of a state in which Kueue has done all that it is going to."""
    for workload in state.workloads:
        queue = state.queue_of(workload)
        if not queue or not state.surely_waits(workload) or not is_its_turn(state, workload, queue):
            continue
        if workload.replaces:
            yield from _to_growth(state, workload, queue)
            continue
        fits = surely_fits(state, workload, queue) and room.surely_has_room(state, workload, queue)
        victims = [] if fits else owed_preemption.victims_for(state, workload, queue)
        if not fits and not victims:
            continue
        says = workload.condition("QuotaReserved").get("message", "nothing")
        where = f"{queue} under {queue.root}" if queue.parent else str(queue)
        facts = f"{state.describe(workload)}, in {where}; Kueue says: {says}"
        if any(
            len(each.pod_sets) > 1 and not state.is_ahead(workload, each)
            for each in state.waiting_in(queue)
            if each is not workload
        ):
            facts += "; it is behind one with several pod sets"
        if queue.setting("flavorFungibility", "whenCanBorrow") == "TryNextFlavor":
            fungibility = ", ".join(f"{key} {value}" for key, value in sorted(queue.spec["flavorFungibility"].items()))
            facts += f"; its queue has {fungibility}"
        if state.tree.has_topology(queue):
            facts += "".join(f"; {each}" for each in _about_nodes(state, workload, queue))
        if fits:
            yield Objection(_FITS, facts, workload)
        else:
            symptom = "[could-preempt] a Workload waits though its policy lets it preempt"
            if any(slot not in own.quotas for each in victims if (own := state.queue_of(each)) for slot in each.usage):
                facts += "; a victim holds what its queue no longer has quota for"
            yield Objection(symptom, f"{facts}; it could preempt {', '.join(each.name for each in victims)}", workload)


def _to_growth(state: State, workload: Workload, queue: Node) -> Iterator[Objection]:
    """sources.ELASTIC. A slice keeps the flavors of the one that it replaces."""
    old, needs = state.replaced_by(workload), state.needs(workload, queue)
    if not old or not old.surely_holds or state.queue_of(old) is not queue or state.tree.has_topology(queue):
        return
    kept = [replace(need, flavors=tuple(old.flavors_of(need.pod_set) & {*need.flavors})) for need in needs or ()]
    ways = list(choices(kept))
    if needs and len(ways) == 1 and state.most.minus(queue, old.usage).surely_fits(queue, ways[0]):
        says = workload.condition("QuotaReserved").get("message", "nothing")
        facts = f"{workload} (a slice that is to replace {old.name}), in {queue}; Kueue says: {says}"
        yield Objection(_FITS, facts, workload)


def _about_nodes(state: State, workload: Workload, queue: Node) -> Iterator[str]:
    yield f"it has {' and '.join(f'{each.count} Pods ({each.topology})' for each in workload.pod_sets)}"
    for other in state.tree.queues.values():
        # A queue that can take back what it has lent has no need to keep anything.
        may_keep = other is not queue and other.setting("preemption", "reclaimWithinCohort") != "Any"
        for waiter in state.waiting_in(other) if may_keep and set(other.flavors) & set(queue.flavors) else ():
            if room.may_have_room(state, waiter, queue.flavors, state.holders):
                yield f"{waiter}, which waits in {other}, may keep its room from it"
                return


def is_its_turn(state: State, workload: Workload, queue: Node) -> bool:
    """Nothing that Kueue documents or intends can be keeping it waiting."""
    members = [node for node in queue.root.subtree() if node.kind == "ClusterQueue"]
    if state.tree.has_topology(queue):  # nodes are shared beyond a Cohort
        members = list(state.tree.queues.values())
    # Quota that is on its way back may be meant for a preemptor.
    if any(each.is_evicted and state.queue_of(each) in members for each in state.holders):
        return False
    for member in members:
        waiting = [each for each in state.waiting_in(member) if each is not workload]
        if not member.is_strict or not waiting:
            continue
        if member is queue and not all(state.is_ahead(workload, each) for each in waiting):
            return False
        # The head of a StrictFIFO queue holds back quota from the rest of its cohort, which upstream calls its design.
        if member is not queue and member.quotas.keys() & queue.quotas.keys():
            return False
    return True


def surely_fits(state: State, workload: Workload, queue: Node) -> bool:
    """Whole, or at its smallest size."""
    if len(queue.flavors) > 1 and any(each.topology.group for each in workload.pod_sets):
        return False  # a group must fit one flavor as a whole
    for fewer in (0, max(each.count for each in workload.pod_sets)):
        needs = state.needs(workload, queue, fewer)
        if needs is not None and _fits_whatever_is_chosen(state.most, state.least, queue, needs):
            return True
    return False


def _fits_whatever_is_chosen(most: Ledger, least: Ledger, queue: Node, needs: Sequence[Need]) -> bool:
    """Kueue chooses a flavor for one pod set after the other, and does not go back on a choice."""
    if not needs:
        return True
    options = [needs[0].on(flavor) for flavor in needs[0].flavors]
    if not any(most.surely_fits(queue, usage) for usage in options):
        return False
    for usage in (each for each in options if least.fits(queue, each)):
        if not _fits_whatever_is_chosen(most.plus(queue, usage), least.plus(queue, usage), queue, needs[1:]):
            return False
    return True
