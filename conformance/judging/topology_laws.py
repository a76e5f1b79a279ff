"""The laws about topology assignments. Only a queue script has its nodes on record, so only there do they judge."""

from conformance.judging import jobs_in_trees, queue_decisions
from conformance.judging.law import Law, of_each_job
from conformance.judging.queue_checks import check_of, of_each_decision
from conformance.judging.queue_views import present
from conformance.judging.recording import Recording
from conformance.judging.topology_decisions import finds_failure, places, to_assignment, to_compactness, to_failure
from conformance.model import placement, sources
from conformance.requirements import SHOULD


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
            of_each_decision(places, to_assignment, _has_topology),
            of_each_decision(finds_failure, to_failure, _has_topology),
            check_of(lambda recording: placement.to_lost_nodes(present(recording)), _has_topology),
            of_each_job(jobs_in_trees.runs_where_assigned, lambda state: _has_topology(state.recording)),
        ],
    ),
    Law(
        "always.packs-closely",
        "Pods that prefer or require a level are in one domain of it if one has room, and in no more domains below "
        "than they need.",
        (sources.PREFERRED_LEVEL, sources.BEST_FIT),
        "topology",
        "workload",
        [of_each_decision(queue_decisions.reserves, to_compactness, _has_topology)],
        SHOULD,
    ),
)
