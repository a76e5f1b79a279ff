"""Whether a preemption is allowed and needed.

The rules are those of sources.PREEMPTION_POLICIES, CLASSIC_PREEMPTION and FAIR_PREEMPTION.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from conformance.model import room
from conformance.model.ledger import READINGS_OF_SHARE, Ledger, Reading
from conformance.model.rules import FINAL_SHARE, INITIAL_SHARE
from conformance.model.state import Objection, State
from conformance.model.tree import Node
from conformance.model.units import Slot, Usage
from conformance.model.workload import Workload

# More than these have too many subsets to try. The model then has no objection.
_MOST_LEAVING = 8


@dataclass(frozen=True)
class Preemption:
    """The eviction of one victim. Each is a UID."""

    preemptor: str
    victim: str
    earlier: Collection[str] = ()
    """The preemptor's other victims that have yet to give up their quota."""
    leaving: Collection[str] = ()
    """Others that are evicted or end at about that time. Kueue may have counted on their quota."""
    is_first_attempt: bool = False
    """A later attempt may go on from the flavor that was last tried."""
    has_rival: bool = False
    """Another preemptor waits for victims at about that time. Quota that looks free may be kept for it."""


@dataclass(frozen=True)
class Claim:
    """A preemptor with one choice of flavors."""

    state: State
    workload: Workload
    queue: Node
    usage: Usage

    def home_of(self, holder: Workload) -> Node:
        return self.state.tree.queues[holder.admission["clusterQueue"]]

    def without(self, ledger: Ledger, holders: Collection[Workload]) -> Ledger:
        for holder in holders:
            ledger = ledger.minus(self.home_of(holder), holder.usage)
        return ledger

    @property
    def has_topology(self) -> bool:
        """A victim may then be needed for its nodes, and no two victims are alike."""
        return self.state.tree.has_topology(self.queue)

    def may_have_room(self, gone: Collection[Workload]) -> bool:
        return room.may_have_room(self.state, self.workload, {slot.flavor for slot in self.usage}, gone)

    def surely_has_room(self, gone: Collection[Workload]) -> bool:
        return room.surely_has_room(self.state, self.workload, self.queue, gone)

    def shares_with(self, holder: Workload) -> list[Slot]:
        return [slot for slot, count in holder.usage.items() if count and self.usage.get(slot)]

    def policy(self, name: str) -> str:
        return str(self.queue.setting("preemption", name, "Never"))

    def outranks(self, holder: Workload, surely: bool) -> bool:
        """By the priorities and ages that its queue's policy compares."""
        is_lower = holder.priority < self.workload.priority
        if self.home_of(holder) is not self.queue:
            policy = self.policy("reclaimWithinCohort")
            return policy == "Any" or (policy == "LowerPriority" and is_lower)
        policy = self.policy("withinClusterQueue")
        if policy == "LowerOrNewerEqualPriority":
            return self.workload.is_ahead_of(holder) if surely else not holder.is_ahead_of(self.workload)
        return policy == "LowerPriority" and is_lower

    def may_preempt_while_borrowing(self, holder: Workload) -> bool:
        policy = self.queue.setting("preemption", "borrowWithinCohort") or {}
        is_low_enough = holder.priority <= policy.get("maxPriorityThreshold", holder.priority)
        return policy.get("policy") == "LowerPriority" and holder.priority < self.workload.priority and is_low_enough

    def surely_is_fair(self, holder: Workload, now: Ledger, admitted: Ledger, strategy: str) -> bool:
        """On every reading of a share, and not by a tie, which rounding may break either way."""
        home = self.home_of(holder)
        own_side, other_side = self.queue.path_apart_from(home)[-1], home.path_apart_from(self.queue)[-1]
        compared = now if strategy == INITIAL_SHARE else now.minus(home, holder.usage)
        return strategy in (self.state.rules.fair_strategies or ()) and all(
            admitted.share(own_side, reading) < compared.share(other_side, reading) for reading in READINGS_OF_SHARE
        )

    def is_fair(self, holder: Workload, now: Ledger, admitted: Ledger, reading: Reading) -> bool:
        """Whether a strategy of fair sharing allows it. `admitted` has the preemptor's usage."""
        home, strategies = self.home_of(holder), self.state.rules.fair_strategies or ()
        own_side, other_side = self.queue.path_apart_from(home)[-1], home.path_apart_from(self.queue)[-1]
        own = admitted.share(own_side, reading)
        if INITIAL_SHARE in strategies and own < now.share(other_side, reading):
            return True
        final = now.minus(home, holder.usage).share(other_side, reading)
        return FINAL_SHARE in strategies and own <= final


_NOT_ALLOWED = "[not-allowed] a Workload is preempted against the policy"
_IN_VAIN = "[in-vain] a Workload is preempted, and that does not let the preemptor in"
_NEEDLESS = "[needless] a Workload is preempted though the preemptor fits without that"
_WRONG_VICTIM = "[wrong-victim] a Workload is preempted in place of a less important one"


def to_preemption(state: State, event: Preemption) -> Objection | None:
    """The state must have the preemptor waiting, and the victim holding quota."""
    preemptor, victim = state.workload(event.preemptor), state.workload(event.victim)
    assert preemptor
    assert victim
    queue, home, who = state.queue_of(preemptor), state.queue_of(victim), f"{victim} for {state.describe(preemptor)}"
    if not queue or not home:
        return Objection(_NOT_ALLOWED, f"{who}: a queue of theirs does not exist")
    if why := state.why_shut_out(preemptor, queue):
        return Objection(_IN_VAIN, f"{who}: {why}")
    if home.root is not queue.root:
        return Objection(_NOT_ALLOWED, f"{who}: {home} and {queue} are in different trees")
    if not Claim(state, preemptor, queue, {}).outranks(victim, surely=False):
        policy = queue.spec.get("preemption")
        return Objection(
            _NOT_ALLOWED, f"{who}: their priorities are {victim.priority} and {preemptor.priority}, under {policy}"
        )
    if not (state.rules.is_plain and state.understands(preemptor) and state.tree.is_surely_active(queue)):
        return None
    if preemptor.replaces or not state.knows_charge(preemptor):
        return None
    leaving = [
        each
        for each in state.holders
        if each is not victim
        and (each.is_evicted or not state.surely_holds(each) or each.uid in (*event.earlier, *event.leaving))
    ]
    if len(leaving) > _MOST_LEAVING:
        return None
    if event.is_first_attempt and (flavor := _flavor_without_victims(state, preemptor, queue, victim)):
        return Objection(_NEEDLESS, f"{who}: it fits the flavor {flavor}, which its queue prefers")
    # The later in this order, the nearer a choice of flavors has come to explaining the preemption.
    nearest = Objection(_IN_VAIN, "it does not fit once those that are leaving have gone")
    order = [_IN_VAIN, _NEEDLESS, _NOT_ALLOWED, _WRONG_VICTIM]
    for usage in state.assignments(preemptor, queue):
        for objection in _objections(Claim(state, preemptor, queue, usage), victim, leaving, event):
            if not objection:
                return None
            nearest = max(nearest, objection, key=lambda each: order.index(each.symptom))
    remark = "; its queue counts Pods" if any(slot.resource == "pods" for slot in queue.quotas) else ""
    return Objection(nearest.symptom, f"{who}: {nearest.facts}{remark}")


def _flavor_without_victims(state: State, preemptor: Workload, queue: Node, victim: Workload) -> str | None:
    """One that sources.FLAVOR_ORDER puts before preempting on the victim's."""
    needs = state.needs(preemptor, queue) or []
    contested = {slot.flavor for slot in victim.usage}
    stops_to_preempt = queue.setting("flavorFungibility", "whenCanPreempt") == "MayStopSearch"
    rather_preempts = queue.setting("flavorFungibility", "preference") == "PreemptionOverBorrowing"
    for need in needs if len(needs) == 1 and not state.tree.has_topology(queue) else ():
        for flavor in need.flavors:
            if flavor in contested and stops_to_preempt:
                break
            usage = need.on(flavor)
            is_preferred = not (rather_preempts and state.most.would_borrow(queue, usage))
            if is_preferred and state.most.surely_fits(queue, usage):
                return flavor
    return None


def preemptor_of(victim: Workload) -> str | None:
    """Its UID, which Kueue's docs show in the message of the eviction."""
    evicted = victim.condition("Evicted")
    if not victim.is_evicted or evicted["reason"] != "Preempted":
        return None
    return str(evicted["message"]).partition("(UID: ")[2][:36] or None


def _objections(
    claim: Claim, victim: Workload, leaving: Sequence[Workload], event: Preemption
) -> Iterator[Objection | None]:
    """One for each set of victims that would let the preemptor in. None says that the set explains the preemption."""
    now = claim.state.ledger_of(claim.state.holders)
    earlier = [each for each in leaving if each.uid in event.earlier and _is_still_a_candidate(claim, each)]
    optional = [each for each in leaving if each not in earlier]
    has_rival = event.has_rival or any(preemptor_of(each) not in (None, event.preemptor) for each in leaving)
    for size in range(len(optional) + 1):
        for chosen in itertools.combinations(optional, size):
            spared = claim.without(now, [*earlier, *chosen])
            after = claim.without(spared, [victim])
            if not after.fits(claim.queue, claim.usage) or not claim.may_have_room([*earlier, *chosen, victim]):
                continue
            saves_borrowing = spared.would_borrow(claim.queue, claim.usage) and not after.would_borrow(
                claim.queue, claim.usage
            )
            is_needless = spared.surely_fits(claim.queue, claim.usage) and claim.surely_has_room([*earlier, *chosen])
            if is_needless and not saves_borrowing and not has_rival:
                yield Objection(_NEEDLESS, _why_needless(claim, victim, [*earlier, *chosen]))
            elif why := _why_not_across_queues(claim, victim, now, after):
                yield Objection(_NOT_ALLOWED, why)
            elif claim.has_topology:
                yield None
            elif better := _better_victim(claim, victim, leaving):
                yield Objection(_WRONG_VICTIM, f"{better}, of priority {better.priority}, would do")
            elif not leaving and (better := _victim_in_better_queue(claim, victim, now)):
                yield Objection(_WRONG_VICTIM, f"{better} would do, and {claim.home_of(better)} has to give way first")
            else:
                yield None


def _is_still_a_candidate(claim: Claim, victim: Workload) -> bool:
    """The documented algorithm counts on no other victim of its own, such as one whose priority has been raised."""
    home, least = claim.home_of(victim), claim.state.least
    if not victim.surely_holds or not claim.outranks(victim, surely=True):
        return False
    if home is claim.queue:
        return True
    may_take = claim.state.rules.fair_strategies is not None or claim.may_preempt_while_borrowing(victim)
    if not may_take and claim.state.most.would_borrow(claim.queue, claim.usage):
        return False
    side = home.path_apart_from(claim.queue)
    return any(all(least.balance(node, slot) < 0 for node in side) for slot in claim.shares_with(victim))


def _why_needless(claim: Claim, victim: Workload, leaving: Sequence[Workload]) -> str:
    if not leaving:
        return "it fits as things are"
    elsewhere = any(claim.home_of(each) is not claim.home_of(victim) for each in leaving)
    names = ", ".join(each.name for each in leaving)
    return f"it fits once {names} has gone{' from another queue' if elsewhere else ''}"


def _why_not_across_queues(claim: Claim, victim: Workload, now: Ledger, after: Ledger) -> str | None:
    home = claim.home_of(victim)
    if home is claim.queue:
        return None
    slots, admitted = claim.shares_with(victim), after.plus(claim.queue, claim.usage)
    # The docs ask in one place that the queue borrows what the victim uses, and in another only that it borrows.
    if not any(now.balance(home, slot) < 0 for slot in claim.usage):
        return f"{home} borrows nothing that the preemptor needs"
    is_fair_sharing = claim.state.rules.fair_strategies is not None
    for node in home.path_apart_from(claim.queue):
        # Fair sharing goes by a Cohort's share, whatever it is that the Cohort borrows.
        if not any(now.balance(node, slot) < 0 for slot in claim.usage) and not (
            is_fair_sharing and now.borrowed(node)
        ):
            return f"{node} borrows nothing that the preemptor needs"
    own_side = claim.queue.path_apart_from(home)
    if any(admitted.balance(node, slot) >= 0 for node in own_side for slot in slots):
        return None  # it takes back quota of its own, or of its Cohort's
    if not is_fair_sharing:
        if claim.may_preempt_while_borrowing(victim):
            return None
        return f"{claim.queue} would borrow, and its borrowWithinCohort does not cover that victim"
    # The documented algorithm compares shares while it counts on victims on the preemptor's side, whom it may spare.
    on_own_side = [each for each in claim.state.holders if own_side[-1] in claim.home_of(each).path()]
    lightest = claim.without(
        now, [each for each in on_own_side if not each.surely_holds or claim.outranks(each, surely=False)]
    )
    lightest = lightest.plus(claim.queue, claim.usage)
    if any(claim.is_fair(victim, now, each, reading) for each in (admitted, lightest) for reading in READINGS_OF_SHARE):
        return None
    own, other = admitted.share(own_side[-1], Reading()), now.share(home.path_apart_from(claim.queue)[-1], Reading())
    return f"it would have a share of {float(own):.3g}, and the victim's side has {float(other):.3g}"


def _better_victim(claim: Claim, victim: Workload, leaving: Sequence[Workload]) -> Workload | None:
    """A less important one of the same queue that frees as much. Fair sharing may spare one that frees more."""
    for other in claim.state.holders:
        is_spared = other.surely_holds and other not in leaving and claim.home_of(other) is claim.home_of(victim)
        if claim.home_of(victim).is_by_usage and other.local_queue != victim.local_queue:
            continue  # the usage of their LocalQueues comes first
        is_newer = other.priority == victim.priority and other.reserved_at > victim.reserved_at
        if not is_spared or not (other.priority < victim.priority or (is_newer and claim.outranks(other, surely=True))):
            continue
        frees_more = all(other.usage.get(slot, 0) >= count for slot, count in victim.usage.items())
        if other.usage == victim.usage or (frees_more and claim.state.rules.fair_strategies is None):
            return other
    return None


def _victim_in_better_queue(claim: Claim, victim: Workload, now: Ledger) -> Workload | None:
    """One that frees the same, in a queue beside the victim's and the preemptor's.

    Borrowers go before the preemptor's own queue. Among them, classic preemption takes the lowest priority, and fair
    sharing takes from the highest share.
    """
    home, queue = claim.home_of(victim), claim.queue
    if not queue.parent or home.parent is not queue.parent or any(each.is_by_usage for each in queue.parent.children):
        return None
    if len(claim.usage) > 1 or now.would_borrow(queue, claim.usage):
        return None
    (slot,) = claim.usage
    for other in claim.state.holders:
        rival = claim.home_of(other)
        if rival in (home, queue) or rival.parent is not queue.parent or now.balance(rival, slot) >= 0:
            continue
        if not other.surely_holds or other.usage != victim.usage or not claim.outranks(other, surely=True):
            continue
        if not claim.without(now, [other]).surely_fits(queue, claim.usage):
            continue
        neighbours = [each for each in claim.state.holders if claim.home_of(each) is rival]
        if any(each.usage != victim.usage for each in neighbours):
            continue  # one of them may be taken first, and spared in the end
        if claim.state.rules.fair_strategies is None:
            if home is queue or other.priority < victim.priority:
                return other
        elif not now.borrowed(queue) and all(
            now.share(rival, each) > now.share(home, each) for each in READINGS_OF_SHARE
        ):
            return other
    return None
