"""The law about ProvisioningRequests. It judges where those are on record."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from conformance.judging.law import Law
from conformance.judging.queue_checks import Objections, check_of, of_each_decision
from conformance.judging.queue_views import Moment, moments, objection_in_every_view, present
from conformance.judging.recording import Recording
from conformance.kube.objects import POD_TEMPLATE, PROVISIONING_REQUEST, Kind
from conformance.model import provisioning, sources
from conformance.model.state import Objection, State
from conformance.model.tree import Manifest
from conformance.model.workload import Workload

# The watch of the requests may deliver a version that long after the watch of the Workloads has shown its effect.
_LATEST_DELIVERY_SECONDS = 1


def has_requests(recording: Recording) -> bool:
    return PROVISIONING_REQUEST in recording.history.kinds and bool(present(recording).tree.provisioning_configs)


def _current(recording: Recording, kind: Kind) -> list[Manifest]:
    return [each.data for each in recording.history.current(kind)]


def _to_standstill(recording: Recording) -> Objections:
    if not has_requests(recording):
        return ()
    requests, templates = (_current(recording, kind) for kind in (PROVISIONING_REQUEST, POD_TEMPLATE))
    return provisioning.to_standstill(present(recording), requests, templates)


def to_leftovers(recording: Recording) -> Objections:
    if PROVISIONING_REQUEST not in recording.history.kinds or not recording.queue_rules.is_plain:
        return ()
    return provisioning.to_leftovers(present(recording), _current(recording, PROVISIONING_REQUEST))


def _answers(before: Workload, after: Workload) -> bool:
    return bool(_answered(before, after))


def _answered(before: Workload, after: Workload) -> set[str]:
    changed = after.check_states.items() - before.check_states.items()
    return {name for name, state in changed if state != "Pending"} if after.holds_quota else set()


def _to_answer(recording: Recording, position: int) -> Objection | None:
    moment = moments(recording)[position]
    assert moment.before
    answered, versions = _answered(moment.before, moment.after), list(_versions(recording, position))
    reservation = list(itertools.takewhile(lambda each: each.after.admission, versions))
    # An admission or a deactivation may begin the count of retries anew.
    attempts = list(itertools.takewhile(lambda each: each.after.is_active and not each.after.is_admitted, versions))
    requests = _requests(recording, reservation[-1].change.seconds, moment)
    ever = _requests(recording, 0, moment)
    recent = _requests(recording, attempts[-1].change.seconds, moment, are_new=True) if attempts else []

    def judge(state: State) -> Objection | None:
        each_way = (provisioning.provisionings(state, moment.after, each) for each in (requests, recent, ever))
        for of, of_recent, of_ever in zip(*each_way, strict=True):
            if of.check["name"] not in answered:
                continue
            if of.check["state"] == "Ready":
                objection = provisioning.to_ready(state, of)
            else:
                least, most = (sum(map(provisioning.has_failed, each.requests)) for each in (of_recent, of_ever))
                objection = provisioning.to_retry(replace(of, requests=of_ever.requests), least, most)
            if objection:
                return objection
        return None

    return objection_in_every_view(recording, position, [[moment.after]], judge)


def _versions(recording: Recording, position: int) -> Iterator[Moment]:
    """Of that moment's Workload, from then backwards."""
    uid = moments(recording)[position].after.uid
    return (each for each in reversed(moments(recording)[: position + 1]) if each.after.uid == uid)


def _requests(recording: Recording, since: float, until: Moment, are_new: bool = False) -> list[Manifest]:
    """The last version of each that existed in that time or, if they `are_new`, was surely made and changed in it."""
    last: dict[str, Manifest] = {}
    end = until.change.seconds + (0 if are_new else _LATEST_DELIVERY_SECONDS)
    for change in recording.history.changes(PROVISIONING_REQUEST):
        if change.seconds > end:
            break
        if change.type == "DELETED" and change.seconds < since - _LATEST_DELIVERY_SECONDS:
            last.pop(change.object.uid, None)
        elif not are_new or change.object.uid in last or (change.type == "ADDED" and change.seconds > since):
            last[change.object.uid] = change.object.data
    return list(last.values())


LAW = Law(
    "always.provisions",
    "A Workload with quota has a ProvisioningRequest for its Pods, and its check follows the autoscaler's answer, with "
    "as many retries as are configured.",
    (sources.PROVISIONING, sources.PROVISIONING_CONTROLLER, sources.PROVISIONING_RETRIES),
    "queueing",
    "workload",
    [check_of(_to_standstill, has_requests), of_each_decision(_answers, _to_answer, has_requests)],
)
