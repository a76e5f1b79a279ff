"""Kueue's decisions about a Workload, and how each is put to the model with what Kueue may have known."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from conformance.history.record import Action
from conformance.judging import usage_checks
from conformance.judging.queue_views import (
    Moment,
    moments,
    objection_in_every_view,
    reserved_together,
    window,
)
from conformance.judging.recording import Recording
from conformance.judging.topology_decisions import to_assignment
from conformance.model import admission, lifecycle, ordering, preemption
from conformance.model.state import Objection, State
from conformance.model.workload import Workload

PREEMPTING = "steps that preempt"


def reserves(before: Workload, after: Workload) -> bool:
    return after.holds_quota and not before.admission


def admits(before: Workload, after: Workload) -> bool:
    return after.is_admitted and after.holds_quota and not before.is_admitted


def preempts(before: Workload, after: Workload) -> bool:
    return bool(preemption.preemptor_of(after)) and before.holds_quota and not before.is_evicted


def deactivates(before: Workload, after: Workload) -> bool:
    return before.is_active and not after.is_active


def count_decisions(recording: Recording) -> Counter[str]:
    """What a play has reached. A search that never made Kueue preempt has shown nothing about preemption."""
    counts: Counter[str] = Counter()
    preempting_steps = set()
    actions = [
        each.index
        for each in recording.history.entries
        if isinstance(each, Action) and each.operation.do != "give-up-quota"
    ]
    for moment in moments(recording):
        before, after = moment.before, moment.after
        if not before or not moment.is_kueues:
            continue
        if reserves(before, after):
            counts["reservation"] += 1
        elif preempts(before, after):
            counts[f"preemption {after.condition('Preempted').get('reason')}"] += 1
            # A burst of steps may bring several preemptors.
            preempting_steps.add((bisect.bisect(actions, moment.change.index), preemption.preemptor_of(after)))
        elif after.holds_quota and after.admission != before.admission:
            counts["node replacement"] += 1
        elif after.is_evicted and not before.is_evicted:
            counts[f"eviction {after.condition('Evicted')['reason']}"] += 1
    return counts + Counter({PREEMPTING: len(preempting_steps)})


def to_reservation(recording: Recording, position: int) -> Objection | None:
    """Kueue counts its own reservations at once, so only the Workload's own version is in doubt, and not the usage."""
    reserved, (earlier, _) = moments(recording)[position].after, window(recording, position)
    own_versions = dict.fromkeys(each.workloads[reserved.uid] for each in earlier if reserved.uid in each.workloads)
    views = [{**earlier[0].workloads, reserved.uid: own} for own in own_versions if not own.admission]
    objection = _to_reserving(recording, position, reserved, views)
    if not objection or _fits_in_the_other_order(recording, position, views):
        return None
    together = reserved_together(recording, position)
    if len(together) > 1 and any(each.replaces for each in together):
        return replace(
            objection, facts=f"{objection.facts}; an elastic job has grown at the same time as another got quota"
        )
    return objection


def _fits_in_the_other_order(recording: Recording, position: int, views: Sequence[Mapping[str, Workload]]) -> bool:
    """Kueue writes its reservations side by side, so a later one may be stored first. That matters if the tree was
    edited between the two."""
    reserved, (earlier, _) = moments(recording)[position].after, window(recording, position)
    together = reserved_together(recording, position)
    for other in (each for each in earlier if each.after in together and each.before and not each.before.admission):
        assert other.before
        undone = {other.after.uid: other.before}
        if not _to_reserving(recording, position, reserved, [{**view, **undone} for view in views]):
            afterwards = {**earlier[0].workloads, **undone, reserved.uid: reserved}
            if not _to_reserving(recording, position, other.after, [afterwards]):
                return True
    return False


def _to_reserving(
    recording: Recording, position: int, reserved: Workload, views: Iterable[Mapping[str, Workload]]
) -> Objection | None:
    def judge(state: State) -> Objection | None:
        seen = state.workload(reserved.uid)
        assert seen
        given = {**reserved.status, "reclaimablePods": seen.status.get("reclaimablePods")}
        return admission.to_reservation(state, Workload({**seen.manifest, "status": given}))

    return objection_in_every_view(recording, position, [each.values() for each in views], judge)


def to_admission(recording: Recording, position: int) -> Objection | None:
    admitted = moments(recording)[position].after
    return objection_in_every_view(
        recording, position, [[admitted]], lambda state: lifecycle.to_admission(state, admitted)
    )


def to_preemption(recording: Recording, position: int) -> Objection | None:
    moment, (earlier, later) = moments(recording)[position], window(recording, position)
    victim, preemptor = moment.after.uid, preemption.preemptor_of(moment.after) or ""
    holders = [each for each in moment.workloads.values() if each.holds_quota and each.uid != victim]
    leaving = {
        each.after.uid
        for each in (*earlier, *later)
        if each.after.is_evicted or not each.after.holds_quota or each.change.type == "DELETED"
    }
    its_victims = {each.uid for each in holders if preemption.preemptor_of(each) == preemptor}
    is_first_attempt = preemptor in moment.workloads and not moment.workloads[preemptor].condition("QuotaReserved")
    nearby = (*moment.workloads.values(), *(each.after for each in (*earlier, *later)))
    has_rival = any(each.uid != preemptor and _awaits_victims(each) for each in nearby)
    event = preemption.Preemption(preemptor, victim, its_victims, leaving, is_first_attempt, has_rival)
    views: list[Iterable[Workload]] = []
    # Kueue may have counted a reservation that it has yet to write, so a later moment may be what it saw.
    for workloads in (each.workloads for each in (*earlier, *later)):
        if (
            preemptor in workloads
            and not workloads[preemptor].admission
            and victim in workloads
            and workloads[victim].holds_quota
        ):
            views.append(workloads.values())
            views += _with_earlier_priorities(workloads, earlier[-1].workloads)
    return objection_in_every_view(recording, position, views, lambda state: preemption.to_preemption(state, event))


def _with_earlier_priorities(
    workloads: Mapping[str, Workload], earlier: Mapping[str, Workload]
) -> list[Iterable[Workload]]:
    """Kueue counts its own reservations at once, and may yet have to see a new priority. Empty if there is none."""
    unedited = {
        uid: Workload({**each.manifest, "spec": earlier[uid].spec})
        for uid, each in workloads.items()
        if uid in earlier and earlier[uid].priority != each.priority
    }
    return [{**workloads, **unedited}.values()] if unedited else []


def is_wrong_in_itself(recording: Recording, position: int) -> bool:
    """Whether it is a reservation or a preemption that the model rejects."""
    before, after = moments(recording)[position].before, moments(recording)[position].after
    if before and reserves(before, after):
        return bool(to_reservation(recording, position) or to_assignment(recording, position))
    return bool(before and preempts(before, after) and to_preemption(recording, position))


def to_order(recording: Recording, position: int) -> Objection | None:
    moment, (earlier, later) = moments(recording)[position], window(recording, position)
    reserved, before = moment.after, moment.before
    assert before
    long_waiting = _waiting_throughout(earlier, recording.max_lag, moment)
    # Reservations are written side by side, so one that was decided earlier may be written later.
    views = [each.workloads.values() for each in earlier if reserved.uid in each.workloads]
    views += [{**each.workloads, before.uid: before}.values() for each in later]

    def could_reserve(state: State) -> bool:
        seen = state.workload(reserved.uid)
        return bool(seen and not seen.admission and not admission.to_reservation(state, reserved))

    # Upstream calls it design that a Workload which has begun to preempt stays at the head of its queue. So it is
    # tried in every cycle, while those of other queues wait up to a second to be tried again.
    has_preempted = _has_preempted(recording, position)
    in_line = long_waiting - {reserved.uid} if has_preempted else long_waiting
    for judge in (
        lambda state: ordering.to_order_in_queue(state, reserved, in_line),
        lambda state: None if has_preempted else usage_checks.to_order(recording, position, state, long_waiting),
        lambda state: ordering.to_order_in_cohort(state, reserved, in_line),
        lambda state: ordering.to_choice_of_flavor(state, reserved),
        lambda state: ordering.to_size(state, reserved),
    ):
        if objection := objection_in_every_view(recording, position, views, judge, could_reserve):
            return objection
    return None


def _has_preempted(recording: Recording, position: int) -> bool:
    """Whether the Workload has waited for victims since it last had quota."""
    uid = moments(recording)[position].after.uid
    versions = (each.after for each in reversed(moments(recording)[:position]) if each.after.uid == uid)
    waiting = itertools.takewhile(lambda version: not version.admission, versions)
    return any(map(_awaits_victims, waiting))


def _awaits_victims(workload: Workload) -> bool:
    refusal = workload.condition("QuotaReserved")
    return refusal.get("reason") == "WaitingForPreemptedWorkloads" or "Pending the preemption" in refusal.get(
        "message", ""
    )


def _waiting_throughout(earlier: list[Moment], lag: float | None, moment: Moment) -> set[str]:
    """Those that have waited, unedited, since before the window began."""
    if lag is None or earlier[-1].change.seconds >= moment.change.seconds - lag:
        return set()
    found = set()
    for uid, first in earlier[-1].workloads.items():
        versions = [each.workloads.get(uid) for each in earlier]
        if all(each and each.is_surely_queued and each.spec == first.spec for each in versions):
            found.add(uid)
    return found


def to_deactivation(recording: Recording, position: int) -> Objection | None:
    """The reasons are a check's rejection, and time spent admitted or backing off. A reactivation resets them."""
    deactivated = moments(recording)[position].after
    for moment in reversed(moments(recording)[:position]):
        version = moment.after
        if version.uid != deactivated.uid:
            continue
        if not version.is_active:
            reason = deactivated.condition("DeactivationTarget").get("reason", "no reason")
            symptom = "[deactivated-again] a reactivated Workload is deactivated for no new reason"
            return Objection(symptom, f"{deactivated}; Kueue gives {reason}")
        if version.admission or "Rejected" in version.check_states.values() or version.status.get("requeueState"):
            break
    return None
