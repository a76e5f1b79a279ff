"""Whether a reservation went to the Workload whose turn it was, on the flavor whose turn it was."""

from collections.abc import Collection

from conformance.model import admission, room
from conformance.model.ledger import READINGS_OF_SHARE
from conformance.model.state import Objection, State, choices
from conformance.model.tree import Node
from conformance.model.units import Usage, summed
from conformance.model.workload import Workload


def to_order_in_queue(state: State, reserved: Workload, long_waiting: Collection[str]) -> Objection | None:
    """sources.QUEUEING_STRATEGY. `long_waiting` has the UIDs of those that Kueue must have known of for some time."""
    queue, before = state.queue_of(reserved), state.workload(reserved.uid)
    if not queue or not before or queue.is_in_cycle:
        return None
    for other in state.waiting_in(queue):
        if other.uid not in long_waiting or not state.is_ahead(other, before) or not state.surely_competes(other):
            continue
        passed_over = f"{state.describe(other)}, of priority {other.priority}"
        facts = f"{reserved}, of priority {before.priority}, before {passed_over}, in {queue}"
        if queue.is_strict:
            return Objection("[strict] a Workload overtakes another in a StrictFIFO queue", facts)
        # A newcomer may take quota before those that wait are tried again.
        if reserved.uid in long_waiting and loses_its_place(state, other, queue, reserved):
            return Objection("[best-effort] a Workload takes the quota of one that is ahead of it and fits", facts)
    return None


def loses_its_place(state: State, other: Workload, queue: Node, reserved: Workload) -> bool:
    """It fits, in the only way that it can, and no longer does once the reservation is made."""
    ways, winners_queue = list(state.assignments(other, queue)), state.queue_of(reserved)
    assert winners_queue
    if len(ways) != 1 or not state.most.surely_fits(queue, ways[0]) or not admission.is_its_turn(state, other, queue):
        return False
    if not room.surely_has_room(state, other, queue):
        return False
    return not state.least.plus(winners_queue, reserved.usage).fits(queue, ways[0])


def to_order_in_cohort(state: State, reserved: Workload, long_waiting: Collection[str]) -> Objection | None:
    """sources.ORDER_IN_COHORT and FAIR_ORDER, between the only waiting Workloads of two queues of one Cohort."""
    queue = state.queue_of(reserved)
    if not queue or not queue.parent or queue.is_in_cycle or reserved.uid not in long_waiting:
        return None
    if reserved.replaces or not state.least.would_borrow(queue, reserved.usage):
        return None
    for sibling in queue.parent.children:
        waiting = state.waiting_in(sibling)
        if sibling is queue or len(waiting) != 1 or waiting[0].uid not in long_waiting:
            continue
        if not state.surely_competes(waiting[0]) or not loses_its_place(state, waiting[0], sibling, reserved):
            continue
        if why := _why_first(state, waiting[0], sibling, reserved, queue):
            facts = f"{reserved} borrows what {state.describe(waiting[0])} needs, {why}"
            return Objection("[cohort] a Workload borrows ahead of one that has the better claim", facts)
    return None


def _why_first(state: State, other: Workload, sibling: Node, reserved: Workload, queue: Node) -> str | None:
    usage, ledger = next(state.assignments(other, sibling)), state.most
    if state.rules.fair_strategies is None:
        if not ledger.would_borrow(sibling, usage):
            return "which is within its nominal quota"
        is_flat = queue.parent is queue.root
        return "which has the higher priority" if is_flat and other.priority > reserved.priority else None
    # The docs do not say whether shares are compared with the Workloads or without them.
    both = ledger.plus(sibling, usage).plus(queue, reserved.usage)
    comparisons = [
        each.share(sibling, reading) < each.share(queue, reading)
        for each in (ledger, both)
        for reading in READINGS_OF_SHARE
    ]
    return "whose queue has the lower share" if all(comparisons) else None


def to_size(state: State, reserved: Workload) -> Objection | None:
    """sources.PARTIAL_ADMISSION, where there is one pod set to shrink and one choice of flavors."""
    queue, before = state.queue_of(reserved), state.workload(reserved.uid)
    shrinkable = [each for each in reserved.pod_sets if each.min_count]
    if not queue or not before or len(shrinkable) != 1 or before.reclaimable or not state.surely_competes(before):
        return None
    pod_set = shrinkable[0]
    count = reserved.assignments.get(pod_set.name, {}).get("count", pod_set.count)
    needs = state.needs(before, queue, fewer=pod_set.count - count - 1)
    if count >= pod_set.count or state.tree.has_topology(queue) or not needs or before.spec != reserved.spec:
        return None
    ways = list(choices(needs))
    if len(ways) == 1 and state.most.surely_fits(queue, ways[0]):
        facts = f"the pod set {pod_set.name} of {state.describe(reserved)} has {count} Pods, and {count + 1} fit"
        return Objection("[size] a Workload is admitted with fewer Pods than fit", facts)
    return None


def to_choice_of_flavor(state: State, reserved: Workload) -> Objection | None:
    """sources.FLAVOR_ORDER, for a Workload's first attempt. A later attempt may go on from the flavor last tried."""
    queue, before = state.queue_of(reserved), state.workload(reserved.uid)
    if not queue or not before or before.condition("QuotaReserved") or not state.surely_competes(before):
        return None
    needs = state.needs(before, queue)
    if not needs or state.tree.has_topology(queue) or any(each.min_count for each in before.pod_sets):
        return None
    chosen_so_far: Usage = {}
    for need in needs:
        charge = reserved.charge_of(need.pod_set.name)
        chosen = next((slot.flavor for slot in charge if slot.resource in need.amounts), None)
        if chosen not in need.flavors or not all(need.amounts.values()):
            return None  # the docs do not say whether a request of zero borrows
        most, least = state.most.plus(queue, chosen_so_far), state.least.plus(queue, chosen_so_far)
        settles_for_borrowing = queue.setting("flavorFungibility", "whenCanBorrow") != "TryNextFlavor"
        stops_to_preempt = queue.setting("flavorFungibility", "whenCanPreempt") == "MayStopSearch"
        for flavor in need.flavors:
            usage = need.on(flavor)
            if flavor == chosen or not most.surely_fits(queue, usage):
                continue
            is_free = not most.would_borrow(queue, usage)
            if need.flavors.index(flavor) < need.flavors.index(chosen):
                is_better = is_free or settles_for_borrowing
            else:
                is_better = is_free and not settles_for_borrowing and not stops_to_preempt
                is_better = is_better and least.would_borrow(queue, need.on(chosen))
            if is_better:
                facts = f"the pod set {need.pod_set.name} of {state.describe(reserved)} has {chosen}, and fits {flavor}"
                return Objection("[flavor] a pod set is given a flavor though a preferred one fits", facts)
        chosen_so_far = summed([chosen_so_far, need.on(chosen)])
    return None
