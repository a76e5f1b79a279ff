"""The laws about topology assignments. Only a queue script has its nodes on record, so only there do they judge."""

from itertools import takewhile

from conformance.judging import queue_decisions
from conformance.judging.law import Law
from conformance.judging.queue_laws import check_of, of_each_decision
from conformance.judging.queue_views import moments, objection_in_every_view, present, window
from conformance.judging.recording import Recording
from conformance.model import placement, sources
from conformance.model.state import Objection, State
from conformance.model.workload import Workload
from conformance.requirements import SHOULD


def places(before: Workload, after: Workload) -> bool:
    """A reservation on a flavor, or a change to where its Pods go."""
    return after.holds_quota and bool(after.most_usage) and after.admission != before.admission


def finds_failure(before: Workload, after: Workload) -> bool:
    is_evicted = after.is_evicted and not before.is_evicted and after.condition("Evicted")["reason"] == "NodeFailures"
    return is_evicted or bool(after.unhealthy_nodes - before.unhealthy_nodes)


def _to_assignment(recording: Recording, position: int) -> Objection | None:
    """Kueue counts its own assignments at once, so the usage is not in doubt. The Workload's own spec is."""
    moment, (earlier, _) = moments(recording)[position], window(recording, position)
    before, placed = moment.before, moment.after
    assert before
    if any(each.workloads[placed.uid].spec != placed.spec for each in earlier if placed.uid in each.workloads):
        return None
    versions = (each.after for each in reversed(moments(recording)[:position]) if each.after.uid == placed.uid)
    failed = {name for each in takewhile(lambda each: each.admission, versions) for name in each.unhealthy_nodes}
    return objection_in_every_view(
        recording,
        position,
        [moment.workloads.values()],
        lambda state: placement.to_assignment(state, before, placed, failed),
    )


def _to_compactness(recording: Recording, position: int) -> Objection | None:
    """Only if no other Workload came, went or was tried meanwhile, since that takes room for a moment."""
    moment, (earlier, later) = moments(recording)[position], window(recording, position)
    placed = moment.after
    is_newcomer = moment.before and not moment.before.condition("QuotaReserved")
    if not is_newcomer or any(each.after.uid != placed.uid for each in (*earlier[:-1], *later)):
        return None

    def judge(state: State) -> Objection | None:
        # These are tried in every cycle, and room is kept for them.
        if any(queue.is_strict and state.waiting_in(queue) for queue in state.tree.queues.values()):
            return None
        return None if any(each.is_evicted for each in state.holders) else placement.to_compactness(state, placed)

    return objection_in_every_view(recording, position, [moment.workloads.values()], judge)


def _to_failure(recording: Recording, position: int) -> Objection | None:
    before, marked = moments(recording)[position].before, moments(recording)[position].after
    assert before
    return objection_in_every_view(
        recording, position, [[marked]], lambda state: placement.to_failure(state, before, marked)
    )


def _has_topology(recording: Recording) -> bool:
    return bool(present(recording).tree.topologies)


LAWS = (
    Law(
        "always.fits-topology",
        "A topology assignment has a place for each Pod, on nodes that suit and have room, within the levels that its "
        "pod set requires. A deleted node is replaced or its Workloads are evicted, and a healthy one is left alone.",
        (sources.CAPACITY, sources.REQUIRED_LEVEL, sources.SLICES, sources.NODE_FAILURES, sources.TAINTED_NODES),
        "topology",
        "workload",
        [
            of_each_decision(places, _to_assignment, _has_topology),
            of_each_decision(finds_failure, _to_failure, _has_topology),
            check_of(lambda recording: placement.to_lost_nodes(present(recording)), _has_topology),
        ],
    ),
    Law(
        "always.packs-closely",
        "Pods that prefer or require a level are in one domain of it if one has room, and in no more domains below "
        "than they need.",
        (sources.PREFERRED_LEVEL, sources.BEST_FIT),
        "topology",
        "workload",
        [of_each_decision(queue_decisions.reserves, _to_compactness, _has_topology)],
        SHOULD,
    ),
)
