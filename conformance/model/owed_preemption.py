"""Whether a waiting Workload is owed a preemption, by the rules that `preemption` names."""

from conformance.model.ledger import Ledger
from conformance.model.preemption import Claim
from conformance.model.rules import FINAL_SHARE, INITIAL_SHARE
from conformance.model.state import State, choices
from conformance.model.tree import Node
from conformance.model.workload import Workload

# More than these have too many orders to try. The model then has no objection.
_MOST_CANDIDATES = 6


def victims_for(state: State, workload: Workload, queue: Node) -> list[Workload]:
    """Those whose eviction the policy calls for. Empty unless Kueue would find some in whatever order it looked."""
    needs = state.needs(workload, queue)
    if not needs or (len(needs) > 1 and any(len(need.flavors) > 1 for need in needs)):
        return []
    if state.most.usage != state.least.usage or state.most.lend_nothing & {*queue.root.subtree()}:
        return []
    for usage in choices(needs):
        claim = Claim(state, workload, queue, usage)
        if not (_is_within_nominal(claim) or _preempts_to_borrow(claim)):
            continue
        candidates = [each for each in state.holders if claim.home_of(each).root is queue.root]
        candidates = [each for each in candidates if claim.shares_with(each) and claim.outranks(each, surely=False)]
        for may_borrow in (False, True) if len(candidates) <= _MOST_CANDIDATES else ():
            if victims := _victims_in_any_order(claim, candidates, may_borrow):
                return victims
    return []


def _is_within_nominal(claim: Claim) -> bool:
    return all(count <= claim.queue.quota(slot).nominal for slot, count in claim.usage.items())


def _preempts_to_borrow(claim: Claim) -> bool:
    """Whether the queue has a policy by which a Workload that is larger than its nominal quota preempts."""
    if claim.state.rules.fair_strategies is not None:
        return claim.policy("reclaimWithinCohort") != "Never"
    return (claim.queue.setting("preemption", "borrowWithinCohort") or {}).get("policy") == "LowerPriority"


def _victims_in_any_order(claim: Claim, candidates: list[Workload], may_borrow: bool) -> list[Workload] | None:
    """The victims of one order, if every order in which they may be taken ends with room for the preemptor."""
    known: dict[frozenset[Workload], list[Workload] | None] = {}

    def go_on(ledger: Ledger, taken: frozenset[Workload]) -> list[Workload] | None:
        is_allowed = may_borrow or not ledger.would_borrow(claim.queue, claim.usage)
        if is_allowed and ledger.surely_fits(claim.queue, claim.usage) and claim.surely_has_room(taken):
            return sorted(taken, key=lambda each: each.name)
        if taken not in known:
            left = [each for each in candidates if each not in taken]
            possible = [each for each in left if _borrows(claim, each, ledger) or claim.home_of(each) is claim.queue]
            must_go_on = any(_surely_may_take(claim, each, ledger, taken, may_borrow) for each in possible)
            ends = [go_on(claim.without(ledger, [each]), taken | {each}) for each in possible if must_go_on]
            known[taken] = ends[0] if ends and all(ends) else None
        return known[taken]

    return go_on(claim.state.most, frozenset())


def _borrows(claim: Claim, holder: Workload, ledger: Ledger) -> bool:
    return any(ledger.balance(claim.home_of(holder), slot) < 0 for slot in claim.usage)


def _surely_may_take(
    claim: Claim, holder: Workload, ledger: Ledger, taken: frozenset[Workload], may_borrow: bool
) -> bool:
    home, queue, before = claim.home_of(holder), claim.queue, claim.state.most
    short = [slot for slot in claim.shares_with(holder) if not ledger.fits(queue, {slot: claim.usage[slot]})]
    if claim.has_topology and not short and home is queue:
        short = claim.shares_with(holder)  # it lacks nodes
    if not short or not claim.outranks(holder, surely=True):
        return False
    if home is queue:
        return _is_within_nominal(claim)  # upstream may call it design that a larger Workload preempts none there
    if not any(all(ledger.balance(node, slot) < 0 for node in home.path_apart_from(queue)) for slot in short):
        return False
    reclaims = not may_borrow and not before.would_borrow(queue, claim.usage)
    if claim.state.rules.fair_strategies is None:
        return reclaims or (may_borrow and claim.may_preempt_while_borrowing(holder))
    # Upstream calls it design that a side which borrows anything at all may not reclaim.
    if reclaims and not any(ledger.plus(queue, claim.usage).borrowed(node) for node in queue.path_apart_from(home)):
        return True
    # The preemptor's share is at its highest before any victim of its own side has been taken.
    admitted = before.plus(queue, claim.usage)
    if claim.surely_is_fair(holder, ledger, admitted, FINAL_SHARE):
        return True
    is_first_of_its_queue = all(claim.home_of(each) is not home for each in taken)
    return is_first_of_its_queue and claim.surely_is_fair(holder, ledger, admitted, INITIAL_SHARE)
