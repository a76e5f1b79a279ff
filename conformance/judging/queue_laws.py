"""The laws about queues. Most put one of Kueue's decisions, or the state in which it has come to rest, to the model."""

import re
from collections.abc import Iterator
from dataclasses import replace

from conformance.history.record import Action, Change
from conformance.judging import (
    dispatch_law,
    jobs_in_trees,
    loops,
    provisioning_law,
    queue_decisions,
    timer_checks,
    topology_decisions,
    usage_checks,
)
from conformance.judging.law import Law, of_each_job
from conformance.judging.queue_checks import check_of, of_each_decision
from conformance.judging.queue_views import (
    has_lost_a_local_queue,
    last_departures,
    moments,
    present,
    queues_behind,
    trees_so_far,
)
from conformance.judging.recording import Recording
from conformance.kube.objects import (
    CLUSTER_QUEUE,
    LOCAL_QUEUE,
    RESOURCE_FLAVOR,
    WORKLOAD,
    WORKLOAD_PRIORITY_CLASS,
)
from conformance.model import admission, lifecycle, sources, status
from conformance.model.ledger import Ledger, Reading
from conformance.model.state import Objection
from conformance.model.tree import Node, is_deleting
from conformance.model.workload import Workload
from conformance.requirements import SHOULD

_PANIC = re.compile(r"Observed a panic|panic serving|panic: .*\[recovered\]")


def _to_waiting(recording: Recording) -> Iterator[Objection]:
    objections = list(admission.to_waiting(present(recording)))
    if not objections:
        return
    remarks = [*last_departures(recording), *_recent_changes(recording)]
    owed_since, freed_by_pods = (
        _owed_since_last_reservation(recording),
        topology_decisions.freed_by_other_pods(recording),
    )
    for objection in objections:
        assert objection.workload
        facts = [objection.facts, *remarks]
        if reserved := owed_since.get(objection.workload.uid):
            facts.append(f"it is owed that only since {reserved} was given quota")
        if objection.workload.uid in freed_by_pods:
            facts.append("it is owed that only since a Pod of no Workload has left its node")
        yield replace(objection, facts="; ".join(facts))


def _owed_since_last_reservation(recording: Recording) -> dict[str, Workload]:
    """Quota that one Workload is given makes its queue borrow more, which may be what lets another preempt.

    For the UID of each Workload that was owed nothing until then, this has the Workload that was given the quota.
    """
    changes = (each for each in reversed(moments(recording)) if _holds(each.before) != _holds(each.after))
    last = next(changes, None)
    if not last or not _holds(last.after):
        return {}
    others = [each for each in last.workloads.values() if each.uid != last.after.uid]
    owed = [each.workload for each in admission.to_waiting(replace(present(recording), workloads=others))]
    return {each.uid: last.after for each in others if each.is_waiting and each not in owed}


def _holds(workload: Workload | None) -> bool:
    return bool(workload and workload.holds_quota)


def _recent_changes(recording: Recording) -> Iterator[str]:
    """To Workloads with quota, since a player's last pause. Missed wake-ups are told apart by these."""
    for moment in moments(recording):
        before, after = moment.before, moment.after
        is_recent = recording.expectation and moment.change.index >= recording.expectation.since
        if not is_recent or not before or not before.holds_quota:
            continue
        if after.holds_quota and after.priority != before.priority:
            direction = "lowered" if after.priority < before.priority else "raised"
            has_class = after.spec.get("priorityClassRef", {}).get("kind") == WORKLOAD_PRIORITY_CLASS.kind
            yield f"the priority of {after} has been {direction}{' under' if has_class else ' without'} a class"
        frees = moment.change.type == "DELETED" or not after.surely_holds or after.usage != before.usage
        if frees and queues_behind(recording, before, moment.change.seconds) != {before.admission["clusterQueue"]}:
            yield f"{after} has freed quota with its LocalQueue gone or stopped"


def _waiting(recording: Recording) -> list[Workload]:
    state = present(recording)
    return [each for each in state.workloads if state.surely_competes(each)]


def _to_statuses(recording: Recording) -> Iterator[Objection]:
    state, watched = present(recording), recording.history.kinds
    if not all(state.understands(each) for each in state.workloads if each.holds_quota):
        return
    for queue in state.tree.queues.values() if CLUSTER_QUEUE in watched else ():
        for objection in status.to_cluster_queue(state, queue):
            yield Objection(objection.symptom, "; ".join([objection.facts, *_past_of(queue, recording)]))
    for local_queue in state.tree.local_queues.values() if LOCAL_QUEUE in watched else ():
        yield from status.to_local_queue(state, local_queue)


def _past_of(queue: Node, recording: Recording) -> Iterator[str]:
    """What may have left its status out of date."""
    if has_lost_a_local_queue(recording, queue.name):
        yield "it has lost a LocalQueue"
    usage = present(recording).least.usage.get(queue, {})
    for tree in trees_so_far(recording):
        then = tree.queues.get(queue.name)
        if not then or not then.parent or then.is_in_cycle:
            continue
        ledger = Ledger({then: usage})
        if ledger.borrowed(then) and not ledger.share(then, Reading()):
            yield "at one time its Cohort had nothing to lend"
            return


def _watches_queues(recording: Recording) -> bool:
    return bool({CLUSTER_QUEUE, LOCAL_QUEUE}.intersection(recording.history.kinds) and present(recording).tree.queues)


def _sees_deletions(recording: Recording) -> bool:
    """Only a player of queue scripts watches every kind that has a finalizer."""
    return recording.max_lag is not None and RESOURCE_FLAVOR in recording.history.kinds


def _has_deletions(recording: Recording) -> bool:
    changes = (each for each in recording.history.entries if isinstance(each, Change))
    return _sees_deletions(recording) and any(is_deleting(change.object.data) for change in changes)


def _since_restart(recording: Recording) -> list[Change] | None:
    """None unless a player's last operation was to restart Kueue, which it does only once Kueue has settled."""
    history = recording.history
    last = history.entries[history.last_action] if history.entries else None
    if recording.max_lag is None or not isinstance(last, Action) or last.operation.do != "restart":
        return None
    return [each for each in history.entries[last.index :] if isinstance(each, Change)]


def _to_restart(recording: Recording) -> Iterator[Objection]:
    changes = {change.index for change in _since_restart(recording) or ()}
    if not changes or timer_checks.may_run_out(recording):
        return
    if recording.workers or not recording.queue_rules.is_plain:
        return  # it may have been waiting for a worker, or for a retry that the model cannot tell from a known defect's
    for position, moment in enumerate(moments(recording)):
        before, after = moment.before, moment.after
        if moment.change.index not in changes or not before:
            continue
        if queue_decisions.is_wrong_in_itself(recording, position):
            return  # another law says how
        if after.priority != before.priority and "priorityClassRef" in after.spec:
            return  # the script gave it a priority other than its class's, which a starting Kueue puts right
        says = f"{after}; before, Kueue said: {before.condition('QuotaReserved').get('message')}"
        if queue_decisions.reserves(before, after):
            yield Objection("[reserves] a restart gives quota to a Workload that was left waiting", says)
        elif after.is_evicted and not before.is_evicted:
            yield Objection("[evicts] a restart evicts a Workload", f"{after}: {after.condition('Evicted')['message']}")
        elif (before.admission, before.is_admitted, before.is_active) != (
            after.admission,
            after.is_admitted,
            after.is_active,
        ):
            yield Objection("[changes] a restart changes how a Workload stands", says)
        else:
            continue
        return  # the rest follows from that


def _to_panics(recording: Recording) -> Iterator[Objection]:
    for line in recording.log_lines:
        if line.startswith("kueue: ") and _PANIC.search(line):
            yield Objection("[recovered] Kueue panics, and recovers", line[:3000])
            return
    for entry in recording.history.entries:
        if isinstance(entry, Action) and entry.operation.do == "server-error":
            yield Objection("[server-error] a request is answered with a server's error", f"the test {entry.text}")
            return


COMES_TO_REST = check_of(
    loops.to_loops, lambda recording: recording.max_lag is not None, is_safety=True, needs_sums=False
)
LAWS = (
    Law(
        "always.within-quota",
        "Quota is reserved only in an open queue, on a flavor that suits, at what the Pods ask for, and within every "
        "limit of the tree.",
        (
            sources.BALANCES,
            sources.FITTING,
            sources.RESOURCE_GROUPS,
            sources.REQUESTS,
            sources.CYCLES,
            sources.DELETED_COHORTS,
            sources.NAMESPACES,
            sources.STOP_POLICY,
            sources.FLAVOR_SELECTORS,
            sources.FLAVOR_AFFINITY,
            sources.FLAVOR_TAINTS,
            sources.TRANSFORMATIONS,
            sources.DEVICES,
        ),
        "queueing",
        "workload",
        [of_each_decision(queue_decisions.reserves, queue_decisions.to_reservation)],
    ),
    Law(
        "always.no-idle-quota",
        "No Workload waits that fits and may go, nor one that its queue's policy says would preempt.",
        (sources.FITTING, sources.BALANCES, sources.QUEUEING_STRATEGY, sources.PREEMPTION_POLICIES),
        "queueing",
        "workload",
        [check_of(_to_waiting, _waiting)],
    ),
    Law(
        "always.preempts-by-policy",
        "A victim of preemption is one that the policy allows, is needed, and lets the preemptor in.",
        (sources.PREEMPTION_POLICIES, sources.CLASSIC_PREEMPTION, sources.FAIR_PREEMPTION),
        "queueing",
        "workload",
        [of_each_decision(queue_decisions.preempts, queue_decisions.to_preemption)],
    ),
    Law(
        "always.admits-in-order",
        "Priority, age and share decide which Workload gets quota, and the queue's order and policy decide its flavor.",
        (
            sources.QUEUEING_STRATEGY,
            sources.ORDER_IN_COHORT,
            sources.FAIR_ORDER,
            sources.FLAVOR_ORDER,
            sources.PARTIAL_ADMISSION,
            sources.USAGE_SHARING,
        ),
        "queueing",
        "workload",
        [of_each_decision(queue_decisions.reserves, queue_decisions.to_order)],
        SHOULD,
    ),
    Law(
        "always.workload-moves-on",
        "A Workload is admitted, evicted, deactivated and queued again as its checks, its queues and spec.active say.",
        (
            sources.CHECKS,
            sources.RETRY,
            sources.ACTIVE,
            sources.STOP_POLICY,
            sources.LOCAL_STOP_POLICY,
            sources.TIME_LIMIT,
            sources.PODS_READY,
        ),
        "queueing",
        "workload",
        [
            check_of(lambda recording: lifecycle.to_standstill(present(recording)), timer_checks.queued),
            check_of(timer_checks.to_overdue, timer_checks.queued),
            of_each_decision(timer_checks.times_out, timer_checks.to_timeout),
            of_each_decision(queue_decisions.admits, queue_decisions.to_admission),
            of_each_decision(queue_decisions.deactivates, queue_decisions.to_deactivation),
        ],
    ),
    Law(
        "always.status-adds-up",
        "A queue's usage and counts are the sums over its Workloads, and it is Active if nothing stops it.",
        (sources.CLUSTER_QUEUE_STATUS, sources.LOCAL_QUEUE_STATUS, sources.SHARE_STATUS, sources.RECLAIM),
        "queueing",
        "workload",
        [check_of(_to_statuses, _watches_queues), check_of(usage_checks.to_consumption, _watches_queues)],
    ),
    Law(
        "always.nothing-left",
        "A deleted queue, flavor or admission check goes once nothing uses it. So do a job's Workload and Pods, its "
        "ProvisioningRequests and its copies on worker clusters, and a finished Workload after its retention.",
        (sources.FINALIZERS, sources.PROVISIONING_CONTROLLER, sources.REMOTE_DELETION, sources.RETENTION),
        "queueing",
        "workload",
        [
            check_of(
                lambda recording: status.to_leftovers(present(recording)) if _sees_deletions(recording) else (),
                _has_deletions,
            ),
            of_each_job(jobs_in_trees.leaves_nothing, jobs_in_trees.is_in_a_tree, of_deleted_too=True),
            check_of(provisioning_law.to_leftovers, provisioning_law.has_requests),
            check_of(dispatch_law.to_leftovers, lambda recording: recording.workers),
            check_of(timer_checks.to_retained, _has_deletions),
            check_of(timer_checks.to_removals, _has_deletions, is_safety=True),
        ],
        SHOULD,
    ),
    Law(
        "always.restart-changes-nothing",
        "A restart of a settled Kueue changes none of its decisions.",
        (sources.LEVEL_DRIVEN,),
        "queueing",
        "workload",
        [check_of(_to_restart, lambda recording: _since_restart(recording) is not None, is_safety=True)],
        SHOULD,
    ),
    Law(
        "always.no-panic",
        "Kueue does not panic, not even where it recovers.",
        (sources.NO_PANICS,),
        "queueing",
        "workload",
        [
            check_of(
                _to_panics,
                lambda recording: WORKLOAD in recording.history.kinds and moments(recording),
                is_safety=True,
                needs_sums=False,
            )
        ],
        SHOULD,
    ),
)
