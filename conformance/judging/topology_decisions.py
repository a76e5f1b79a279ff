"""Kueue's decisions about nodes, and how each is put to the model with what Kueue may have known."""

import copy
from dataclasses import replace
from itertools import takewhile

from conformance import labels
from conformance.history.record import Action
from conformance.judging.queue_views import moments, objection_in_every_view, present, reserved_together, window
from conformance.judging.recording import Recording
from conformance.kube.objects import POD
from conformance.model import admission, placement
from conformance.model.state import Objection, State
from conformance.model.workload import Workload


def places(before: Workload, after: Workload) -> bool:
    """A reservation on a flavor, or a change to where its Pods go."""
    return after.holds_quota and bool(after.most_usage) and after.admission != before.admission


def finds_failure(before: Workload, after: Workload) -> bool:
    is_evicted = after.is_evicted and not before.is_evicted and after.condition("Evicted")["reason"] == "NodeFailures"
    return is_evicted or bool(after.unhealthy_nodes - before.unhealthy_nodes)


def to_assignment(recording: Recording, position: int) -> Objection | None:
    """Kueue counts its own assignments at once, so the usage is not in doubt. The Workload's own spec is."""
    moment, (earlier, _) = moments(recording)[position], window(recording, position)
    before, placed = moment.before, moment.after
    assert before
    if any(each.workloads[placed.uid].spec != placed.spec for each in earlier if placed.uid in each.workloads):
        return None
    versions = (each.after for each in reversed(moments(recording)[:position]) if each.after.uid == placed.uid)
    failed = {name for each in takewhile(lambda each: each.admission, versions) for name in each.unhealthy_nodes}
    objection = objection_in_every_view(
        recording,
        position,
        [moment.workloads.values()],
        lambda state: placement.to_assignment(state, before, placed, failed),
    )
    if objection and _was_restarted_under_limits_alone(recording, position):
        remark = "Kueue was restarted while a Workload with limits alone had nodes"
        return replace(objection, facts=f"{objection.facts}; {remark}")
    together = reserved_together(recording, position) if objection else []
    if objection and len(together) > 1 and any(map(_has_pod_sets_on_one_node, together)):
        remark = "it was placed at the same time as another, and one of them has two pod sets on one node"
        return replace(objection, facts=f"{objection.facts}; {remark}")
    return objection


def freed_by_other_pods(recording: Recording) -> set[str]:
    """The UIDs of the Workloads that would be owed nothing, had no Pod of others ended since a player's last pause."""
    if not recording.expectation or POD not in recording.history.kinds:
        return set()
    changes = (each for each in recording.history.changes(POD) if each.index >= recording.expectation.since)
    ended = {
        pod.name: {"metadata": {"name": pod.name}, "spec": pod.data["spec"]}
        for pod in (each.object for each in changes)
        if labels.TREE in pod.labels and (pod.deleting or pod.get("status.phase") == "Succeeded")
    }
    if not ended:
        return set()
    state = present(recording)
    tree = copy.copy(state.tree)
    tree.pods = tree.pods | ended
    owed_anyway = {each.workload.uid for each in admission.to_waiting(replace(state, tree=tree)) if each.workload}
    return {each.uid for each in state.workloads} - owed_anyway


def _has_pod_sets_on_one_node(workload: Workload) -> bool:
    domains = [domain for pod_set in workload.pod_sets for domain in workload.placement_of(pod_set)]
    return len(set(domains)) < len(domains)


def _was_restarted_under_limits_alone(recording: Recording, position: int) -> bool:
    """Such a Workload has not been written since."""
    earlier = moments(recording)[:position]
    actions = (
        each
        for each in recording.history.entries[: moments(recording)[position].change.index]
        if isinstance(each, Action)
    )
    written = {each.after.uid: each.change.index for each in earlier}
    return any(
        action.operation.do == "restart" and written[uid] < action.index
        for action in actions
        for uid, holder in earlier[-1].workloads.items()
        if holder.is_placed_with_limits_alone
    )


def to_compactness(recording: Recording, position: int) -> Objection | None:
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


def to_failure(recording: Recording, position: int) -> Objection | None:
    before, marked = moments(recording)[position].before, moments(recording)[position].after
    assert before
    return objection_in_every_view(
        recording, position, [[marked]], lambda state: placement.to_failure(state, before, marked)
    )
