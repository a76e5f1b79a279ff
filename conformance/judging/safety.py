"""The laws over every version in the record. What breaks one cannot be made good later."""

import itertools
import re

import orjson

from conformance import labels
from conformance.history.record import Action, Change
from conformance.judging.job_state import JobState, Symptom, Symptoms
from conformance.judging.recording import Party
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import POD, WORKLOAD, Object, Pod

# A retry or a stale cache repeats a write once or twice. Only a loop repeats it this often with nothing new to act on.
_RETRIES, _LOOP = 2, 8
_TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z")


def was_queued_from_the_start(state: JobState) -> bool:
    return labels.QUEUE_NAME in state.job.stored.labels


def starts_after_admission(state: JobState) -> Symptoms:
    """Legal, and so not looked for: a start or a Pod that follows an eviction which a stale cache has yet to show."""
    if not was_queued_from_the_start(state):
        return
    if state.adapter.claims("scheduling-gate"):
        yield from _early_releases(state)
        return
    workloads, is_suspended = state.job.workload.versions(), state.adapter.is_suspended
    changes = [change for change in state.history.changes(state.adapter.kind) if change.object.uid == state.now.uid]
    stopped, resumed_by_hand, started_early = 0, False, False
    for before, after in itertools.pairwise(changes):
        job = after.object
        if is_suspended(job) and not is_suspended(before.object):
            stopped = job.version
        elif is_suspended(before.object) and not is_suspended(job):
            resumed_by_hand |= after.writer in (FIELD_MANAGER, None)
            if after.writer not in (FIELD_MANAGER, None) and not _was_admitted(state, workloads, stopped, job.version):
                started_early = True
                wording = "[started-early] the job is started without an admission"
                yield Symptom(wording, f"{after.writer} unsuspended {job}", party=_party_of(state, after.writer))
    first = min(state.job.first_pods(), key=lambda pod: pod.version, default=None)
    if first and not resumed_by_hand and not _was_admitted(state, workloads, 0, first.version):
        was_let_run = started_early or not is_suspended(state.job.stored)
        wording = "[pod-early] a Pod is created before the job's first admission"
        yield Symptom(wording, str(first), party=Party.INTEGRATION if was_let_run else None)


def _party_of(state: JobState, writer: str | None) -> Party | None:
    """By the name of its field manager, which for many operators is only `manager`."""
    if writer and writer.startswith("kueue"):
        return Party.KUEUE
    return Party.OPERATOR if writer and writer == state.recording.parties.operator else None


def _early_releases(state: JobState) -> Symptoms:
    job, versions = state.job, state.job.workload.versions()
    created = {change.object.uid: change.object.version for change in reversed(job.pod_changes())}
    for start in job.starts():
        pod = start.object
        if pod.deleting or labels.GATE_LIFTED in pod.annotations or _is_let_go_with_its_controller(state, pod):
            continue
        own = {workload.uid for workload in versions if job.is_workload_of(workload, pod)}
        if not _was_admitted(state, [each for each in versions if each.uid in own], created[pod.uid], pod.version):
            wording = "[released-early] a Pod passes the gate without an admission"
            yield Symptom(wording, str(pod), party=Party.INTEGRATION)


def _is_let_go_with_its_controller(state: JobState, pod: Object) -> bool:
    """Kueue takes its hands off the Pods of a job or child that is deleted. That is legal if none then gets a node."""
    kinds = [state.adapter.kind, *state.adapter.child_kinds]
    changes = (change for kind in kinds for change in state.history.changes(kind))
    was_deleted = any(
        change.object.uid in (pod.controller_uid, state.job.stored.uid)
        and (change.object.version < pod.version or not state.recording.has_one_etcd)
        for change in changes
        if change.type == "DELETED" or change.object.deleting
    )
    versions = (change.object for change in state.job.pod_changes() if change.object.uid == pod.uid)
    return was_deleted and not any(each.get("spec.nodeName") for each in versions)


def _was_admitted(state: JobState, workloads: list[Object], since: int, until: int) -> bool:
    """At any time between those two resourceVersions. Where they do not order two kinds, at any time at all."""
    if not state.recording.has_one_etcd:
        return any(workload.has("Admitted") for workload in workloads)
    standing = {workload.uid: workload for workload in workloads if workload.version <= since}
    between = (workload for workload in workloads if since < workload.version < until)
    return any(each.has("Admitted") and not each.has("Evicted") for each in (*standing.values(), *between))


def comes_to_rest(state: JobState) -> Symptoms:
    history, job = state.history, state.job
    tracks = [job, job.workload, job.child_jobs, *([job.pod_group] if state.adapter.claims("gang") else [])]
    objects = {each.uid for track in tracks for each in track.versions()}
    new_pods = {change.index for change in job.pod_changes() if change.type == "ADDED"}
    # Each action gives the controllers something new to act on, and ends no loop that went before it.
    stretch, writes = 0, dict[tuple[int, bytes], list[Change]]()
    for entry in history.entries[history.last_action if state.expectation else 0 :]:
        if isinstance(entry, Action):
            stretch = min(entry.index, history.last_action)
        elif entry.type != "DELETED" and (entry.object.uid in objects or entry.index in new_pods):
            written = _what_is_written(entry, entry.object.kind == state.gang.pod_group_kind)
            writes.setdefault((stretch, entry.object.kind.kind.encode() + written), []).append(entry)
    repeated = max(writes.values(), key=len, default=[])
    if len(repeated) >= _LOOP:
        facts = f"a {repeated[0].object.kind.kind}, {len(repeated)} times"
        # Where two controllers undo each other's writes, either may be right.
        writers = {change.writer for same in writes.values() if len(same) > _RETRIES for change in same}
        party = _party_of(state, writers.pop()) if len(writers) == 1 else None
        yield Symptom("[loops] a controller writes the same thing again and again", facts, party=party)


def _what_is_written(change: Change, is_pod_group: bool) -> bytes:
    """A gang scheduler may go on reporting its attempts in a PodGroup's status, so only the creation of one counts."""
    item = change.object
    if change.type == "ADDED":
        return item.name.encode()
    if is_pod_group:
        return str(item.version).encode()
    content = [item.uid, item.labels, item.annotations, sorted(item.owner_uids), item.get("spec"), item.get("status")]
    return _TIMESTAMP.sub(b"", orjson.dumps(content, option=orjson.OPT_SORT_KEYS))


def no_needless_restart(state: JobState) -> Symptoms:
    if state.expectation and not state.recording.is_of_a_tree:
        allowed, stops = state.expectation.may_stop, [] if state.finished else _stops(state, state.expectation.since)
    else:
        allowed, stops = _unexplained_stops(state)
    if allowed is not None and len(stops) > allowed:
        facts = f"{', '.join(str(stop.object) for _, stop in stops)} stopped, where {allowed} had to"
        pods = [Pod(stop.object.data) for _, stop in stops]
        yield Symptom("[needless-stop] a running Pod is stopped without need", facts, pods=pods)


def _stops(state: JobState, since: int = 0) -> list[tuple[Change, Change]]:
    """For each Pod that ran and was then deleted: its first version, and the first that shows the deletion."""
    firsts = {change.object.uid: change for change in reversed(state.job.pod_changes(since))}
    ran, stops = set(), dict[str, Change]()
    for change in (change for change in state.job.pod_changes(since) if state.job.owns(change.object)):
        pod = change.object
        if change.type == "DELETED" or pod.deleting:
            stops.setdefault(pod.uid, change)
        elif pod.get("status.phase") == "Running":
            ran.add(pod.uid)
    # A Pod that goes with another, which controls one of the job's children, is as old as that one.
    children = (change.object for kind in state.adapter.child_kinds for change in state.history.changes(kind))
    leaders = {child.uid: child.controller_uid or "" for child in children}
    return [
        (firsts.get(leaders.get(stop.object.controller_uid or "", ""), firsts[uid]), stop)
        for uid, stop in stops.items()
        if uid in ran
    ]


def _unexplained_stops(state: JobState) -> tuple[int, list[tuple[Change, Change]]]:
    """The stops that nothing excuses outright, and how many of them actions such as a shrink have called for.

    A cause must come before its stop, so nothing that the test does later can switch the law off.
    """
    if not (stops := _stops(state)):
        return 0, []
    actions = [entry for entry in list(state.history.entries) if isinstance(entry, Action)]
    if state.recording.is_of_a_tree:  # what is done to its queues stops it only by an eviction
        own = {each.uid for each in (state.job.stored, *state.job.workload.versions())}
        own |= {change.object.uid for change in state.job.pod_changes()}
        actions = [each for each in actions if each.operation.target in own or each.operation.do == "lose-node"]
    others = set() if state.recording.is_of_a_tree else _objects_of_other_jobs(state)
    disruptive = [action for action in actions if not action.harmless and action.operation.target not in others]
    unexplained, budgets = [], dict[int, int]()
    for created, stop in stops:
        # A controller with a stale cache may create a Pod just after the action that calls for its removal.
        first = max((action.index for action in actions if action.index < created.index), default=0)
        causes = [action for action in disruptive if first <= action.index < stop.index]
        later = [action.index for action in actions if action.index > stop.index]
        next_action = min(later, default=state.history.mark())
        if any(cause.may_stop is None for cause in causes) or _job_was_ended(state, created, stop, next_action):
            continue
        unexplained.append((created, stop))
        budgets |= {cause.index: cause.may_stop or 0 for cause in causes}
    return sum(budgets.values()), unexplained


def _objects_of_other_jobs(state: JobState) -> set[str]:
    others = [job for job in state.recording.jobs if job is not state.job]
    pods = {change.object.uid for change in state.history.changes(POD)}
    pods -= {change.object.uid for change in state.job.pod_changes()}
    return pods | {item.uid for job in others for item in (job.stored, *job.workload.versions())}


def _job_was_ended(state: JobState, created: Change, stop: Change, next_action: int) -> bool:
    """Whether it was evicted, or finished, in the Pod's time. Its watch may deliver that after the Pod's deletion."""
    workloads = {workload.uid for workload in state.job.workload.versions()}
    ends = []
    for change in state.history.changes(WORKLOAD, created.index):
        if change.object.uid in workloads and change.object.has("Evicted"):
            ends.append(change)
    for change in state.history.changes(state.adapter.kind, created.index):
        if change.object.uid == state.job.stored.uid and state.adapter.is_finished(change.object):
            ends.append(change)
    return any(end.index < next_action or end.object.version < stop.object.version for end in ends)
