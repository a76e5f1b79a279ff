"""What Kueue owes a Workload besides quota: its admission checks, its admission, its eviction and its return."""

from collections.abc import Iterator
from datetime import datetime

from conformance.model.state import Objection, State
from conformance.model.tree import Node, is_deleting, is_stopped, is_true, spec_of
from conformance.model.workload import Workload


def checks_for(queue: Node, workload: Workload) -> set[str]:
    """Those that it must pass (sources.CHECKS). Until it has flavors, only those that are for all flavors."""
    assigned = {slot.flavor for slot in workload.most_usage}
    found = set()
    for rule in queue.check_rules:
        if not rule.get("onFlavors") or assigned.intersection(rule["onFlavors"]):
            found.add(rule["name"])
    return found


def to_admission(state: State, admitted: Workload) -> Objection | None:
    """`admitted` is the first version that has Admitted=True."""
    queue = state.queue_of(admitted)
    unready = (
        [name for name in checks_for(queue, admitted) if admitted.check_states.get(name) != "Ready"] if queue else []
    )
    if queue and unready:
        oddity = "" if admitted.most_usage else ", which has no flavor"
        if admitted.most_usage and not {slot.flavor for slot in admitted.most_usage} & set(queue.flavors):
            oddity = ", whose flavor its queue no longer lists"
        facts = f"{admitted}{oddity}: {min(unready)}"
        return Objection("[unchecked] a Workload is admitted before its checks are ready", facts)
    return None


def to_standstill(state: State) -> Iterator[Objection]:
    """Of a state in which Kueue has done all that it is going to."""
    for workload in state.workloads:
        queue = state.queue_of(workload)
        if workload.is_finished or is_deleting(workload.manifest) or not queue or not state.understands(workload):
            continue
        judge = _to_holder if workload.holds_quota else _to_waiting
        if objection := judge(state, workload, queue):
            yield objection


def _to_holder(state: State, workload: Workload, queue: Node) -> Objection | None:
    states = set(workload.check_states.values())
    if workload.is_evicted:
        return None  # its job has yet to stop
    if "Rejected" in states and workload.is_active:
        return Objection("[not-deactivated] a Workload that a check has rejected stays active", str(workload))
    if why := _why_it_must_stop(state, workload, queue):
        return Objection("[not-evicted] a Workload keeps its quota though it must stop", f"{workload}: {why}")
    if workload.is_admitted or not state.tree.is_surely_active(queue):
        return None
    required = checks_for(queue, workload)
    if required != workload.check_states.keys() and workload.most_usage:
        return _wrong_checks(workload, required)
    if states <= {"Ready"} and required <= workload.check_states.keys():
        return Objection("[not-admitted] a Workload has quota and all its checks, and is not admitted", str(workload))
    return None


def _why_it_must_stop(state: State, workload: Workload, queue: Node) -> str | None:
    """sources.ACTIVE, CHECKS and STOP_POLICY."""
    if not workload.is_active:
        return "it is not active"
    if "Retry" in workload.check_states.values():
        return "a check says Retry"
    local_queue = state.tree.local_queues.get(workload.local_queue)
    for manifest in (queue.manifest, local_queue):
        policy = spec_of(manifest).get("stopPolicy")
        if manifest and (policy == "HoldAndDrain" or (policy == "Hold" and not workload.is_admitted)):
            is_cut_off = state.tree.queue_behind(workload.local_queue) is not queue or is_stopped(local_queue or {})
            remark = ", and its LocalQueue is gone or stopped" if is_cut_off and manifest is queue.manifest else ""
            return f"its {manifest['kind']} has the stop policy {policy}{remark}"
    return None


def _to_waiting(state: State, workload: Workload, queue: Node) -> Objection | None:
    if not workload.is_waiting or not state.tree.is_surely_active(queue):
        return None
    if is_stopped(state.tree.local_queues[workload.local_queue]) or is_true(workload.manifest, "DeactivationTarget"):
        return None
    requeued = workload.condition("Requeued")
    backs_off = (workload.status.get("requeueState") or {}).get("requeueAt")
    if answer := _unheeded_answer(workload):
        symptom = "[unheeded] a Workload waits for good after a check has answered during its eviction"
        return Objection(symptom, f"{workload}: a check says {answer}")
    # Kueue queues a Workload that has devices whatever that condition says, and an owner's controller may hold it back.
    is_heeded = not state.rules.counts_devices and not workload.manifest["metadata"].get("ownerReferences")
    if requeued.get("status") == "False" and not backs_off and is_heeded:
        facts = f"{workload} has Requeued=False ({requeued['reason']})"
        return Objection("[not-requeued] a Workload that has nothing to wait for is not queued again", facts)
    required = checks_for(queue, workload)
    return None if required <= workload.check_states.keys() else _wrong_checks(workload, required)


def _unheeded_answer(workload: Workload) -> str | None:
    """A Retry with no delay is to be retried at once (sources.RETRY), and a rejected Workload to be deactivated."""
    for check in workload.status.get("admissionChecks") or [] if workload.is_evicted else []:
        if check["state"] == "Rejected" or (check["state"] == "Retry" and "requeueAfterSeconds" not in check):
            return str(check["state"])
    return None


def _wrong_checks(workload: Workload, required: set[str]) -> Objection:
    facts = f"{workload} lists {sorted(workload.check_states)}, and its queue asks for {sorted(required)}"
    return Objection("[wrong-checks] a Workload does not list its queue's admission checks", facts)


def to_timers(workload: Workload, seconds_admitted: float, seconds_unchanged: float) -> Objection | None:
    """sources.TIME_LIMIT and RETRY, of a state in which Kueue has done all that it is going to."""
    limit = workload.spec.get("maximumExecutionTimeSeconds")
    if limit and workload.surely_holds and not workload.is_evicted and seconds_admitted > limit + 1:
        return Objection("[overruns] a Workload outlasts its time limit", f"{workload}, whose limit is {limit} s")
    requeue_at = (workload.status.get("requeueState") or {}).get("requeueAt")
    evicted_at = workload.condition("Evicted").get("lastTransitionTime")
    if requeue_at and evicted_at and workload.is_waiting:
        delay = (datetime.fromisoformat(requeue_at) - datetime.fromisoformat(evicted_at)).total_seconds()
        if seconds_unchanged > max(0, delay) + 1:
            return Objection("[overdue] a Workload is not queued again after its back-off", f"{workload}: {requeue_at}")
    return None
