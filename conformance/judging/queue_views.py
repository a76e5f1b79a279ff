"""Kueue's decisions in a recording, and the states of the model that Kueue may have seen when it made each.

Kueue acts on caches, which lag behind the API server, each kind by its own amount. So a decision is judged against
every mix of the versions that stood within `Recording.max_lag` of it, and is wrong only if it is wrong in all of them.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from conformance import labels
from conformance.history.record import Action, Change
from conformance.judging.recording import Recording, once
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import (
    ADMISSION_CHECK,
    CLUSTER_QUEUE,
    NAMESPACE,
    NODE,
    POD,
    RESOURCE_FLAVOR,
    TOPOLOGY,
    WORKLOAD,
    Object,
)
from conformance.model.state import Objection, State
from conformance.model.tree import Manifest, Tree, is_deleting, is_stopped, is_true, spec_of
from conformance.model.workload import Workload
from conformance.scenario.workspace import QUEUE_KINDS

# Where more mixes than these are possible, the model gives Kueue the benefit of the doubt.
_MOST_TREES = 64
_LATEST_ANSWER_SECONDS = 5
_CYCLE_SECONDS = 1
_LIMIT_OTHERS = ("Cohort", "ClusterQueue", "LimitRange")
_HELD_BY_FINALIZERS = (CLUSTER_QUEUE, RESOURCE_FLAVOR, ADMISSION_CHECK)
_parsed: WeakKeyDictionary[Object, Workload] = WeakKeyDictionary()


@dataclass(frozen=True)
class Moment:
    """One change to a Workload, and how all of them stood after it."""

    change: Change
    before: Workload | None
    after: Workload
    workloads: Mapping[str, Workload]
    """By UID."""

    @property
    def is_kueues(self) -> bool:
        return self.change.type == "MODIFIED" and self.change.writer != FIELD_MANAGER


@once
def moments(recording: Recording) -> list[Moment]:
    """None unless the recording has all that queues depend on. One that has that has its Namespace too."""
    if not recording.specs_of(NAMESPACE):
        return []
    found: list[Moment] = []
    standing: dict[str, Workload] = {}
    for change in recording.history.changes(WORKLOAD) if WORKLOAD in recording.history.kinds else []:
        before = standing.get(change.object.uid)
        after = _parsed.get(change.object) or _parsed.setdefault(change.object, _read(change, before))
        standing = {**standing, after.uid: after}
        if change.type == "DELETED":
            del standing[after.uid]
        found.append(Moment(change, before, after, standing))
    return found


def _read(change: Change, before: Workload | None) -> Workload:
    if before and before.holds_quota:
        return Workload(change.object.data, was_in_doubt=not before.surely_holds)
    return Workload(change.object.data)


def decisions(recording: Recording, is_one: Callable[[Workload, Workload], object]) -> Iterator[int]:
    """The positions in `moments` of Kueue's writes for which `is_one(before, after)`, since a player's last pause."""
    since = recording.expectation.since if recording.expectation else 0
    for position, moment in enumerate(moments(recording)):
        if moment.change.index < since or not moment.before or not moment.is_kueues:
            continue
        # A test may use a queue of the cluster's own, which is not recorded.
        queue = moment.after.admission.get("clusterQueue")
        if is_one(moment.before, moment.after) and (not queue or ("ClusterQueue", queue) in _versions(recording)):
            yield position


def window(recording: Recording, position: int) -> tuple[list[Moment], list[Moment]]:
    """The moments that Kueue may have been looking at, and those that follow soon after. The nearest come first."""
    everything, lag = moments(recording), _lag(recording)
    time = everything[position].change.seconds
    earlier = []
    for moment in reversed(everything[:position]):
        earlier.append(moment)
        if moment.change.seconds < time - lag:
            break
    later = itertools.takewhile(lambda moment: moment.change.seconds <= time + lag, everything[position + 1 :])
    return earlier, list(later)


def reserved_together(recording: Recording, position: int) -> list[Workload]:
    """Those that got quota so near to that moment that one scheduling cycle may have decided on all."""
    time = moments(recording)[position].change.seconds
    near = (each for each in moments(recording) if abs(each.change.seconds - time) <= _CYCLE_SECONDS)
    return [each.after for each in near if each.before and not each.before.admission and each.after.admission]


def _lag(recording: Recording) -> float:
    return math.inf if recording.max_lag is None else recording.max_lag


@dataclass
class _Version:
    seconds: float
    manifest: Manifest | None
    """None once the object has gone. Of versions that differ only in what Kueue reports, it is the newest."""


@once
def _versions(recording: Recording) -> dict[tuple[str, str], list[_Version]]:
    """By kind and name."""
    if not recording.specs_of(NAMESPACE):
        return {}
    watched = [kind for kind in QUEUE_KINDS if kind in recording.history.kinds]
    changes = [change for kind in watched for change in recording.history.changes(kind)]
    for kind in (each for each in (TOPOLOGY, NODE, POD) if each in recording.history.kinds):
        changes += [each for each in recording.history.changes(kind) if labels.TREE in each.object.labels]
        watched.append(kind)
    # Of a kind that is watched, the watch tells when an object has gone.
    changes += [each for each in recording.queue_specs if each.type != "DELETED" or each.object.kind not in watched]
    found: dict[tuple[str, str], list[_Version]] = {}
    newest: dict[tuple[str, str], int] = {}
    for change in sorted(changes, key=lambda change: change.seconds):
        item, key = change.object, (change.object.kind.kind, change.object.name)
        is_request_to_delete = change.type == "DELETED" and item.kind not in watched
        if item.version <= newest.get(key, 0) and not is_request_to_delete:
            continue
        newest[key] = max(item.version, newest.get(key, 0))
        versions = found.setdefault(key, [_Version(-math.inf, None)])
        last, manifest = versions[-1].manifest, None if change.type == "DELETED" else item.data
        if last and is_request_to_delete and item.kind in _HELD_BY_FINALIZERS:
            manifest = {**last, "metadata": {**last["metadata"], "deletionTimestamp": ""}}
        if last and manifest and _is_same_to_the_model(last, manifest):
            versions[-1].manifest = manifest
        else:
            versions.append(_Version(change.seconds, manifest))
    return found


def _is_same_to_the_model(old: Manifest, new: Manifest) -> bool:
    was, now = old["metadata"], new["metadata"]
    if old.get("spec") != new.get("spec") or was.get("labels") != now.get("labels") or was["uid"] != now["uid"]:
        return False
    if ("deletionTimestamp" in was) != ("deletionTimestamp" in now):
        return False
    if new["kind"] in (NODE.kind, POD.kind):
        return old.get("status") == new.get("status")
    return new["kind"] != ADMISSION_CHECK.kind or is_true(old, "Active") == is_true(new, "Active")


def _trees(recording: Recording, time: float) -> Iterator[Tree]:
    """The likeliest comes first."""
    options = [_seen_at(time, kind, versions, recording) for (kind, _), versions in _versions(recording).items()]
    for manifests in itertools.product(*options):
        yield Tree(filter(None, manifests))


def _seen_at(time: float, kind: str, versions: list[_Version], recording: Recording) -> list[Manifest | None]:
    """A write is recorded when it is answered, so Kueue may also have seen one that the record has later."""
    lag, ends = _lag(recording), [each.seconds for each in versions[1:]] + [math.inf]
    possible = []
    for version, end in zip(versions, ends, strict=True):
        if version.seconds <= time + min(lag, _LATEST_ANSWER_SECONDS) and end > time - lag:
            possible.append(version)
    if recording.max_lag is None and kind not in _LIMIT_OTHERS and len(possible) > 1:
        del possible[0]  # not having seen it at all would allow Kueue nothing more
    possible.sort(key=lambda each: (each.seconds > time, abs(each.seconds - time)))
    return [each.manifest for each in possible]


def objection_in_every_view(
    recording: Recording,
    position: int,
    views: Sequence[Iterable[Workload]],
    judge: Callable[[State], Objection | None],
    is_plausible: Callable[[State], bool] = lambda state: True,
) -> Objection | None:
    """That of the likeliest state, unless one of the plausible states gives none."""
    first = None
    for number, tree in enumerate(_trees(recording, moments(recording)[position].change.seconds)):
        if number == _MOST_TREES:
            return None
        for workloads in views:
            state = State(tree, list(workloads), recording.queue_rules)
            if not is_plausible(state):
                continue
            objection = judge(state)
            if not objection:
                return None
            first = first or objection
        if not first:
            return None
    for tree in _trees_while_starting(recording, position):
        states = (State(tree, list(workloads), recording.queue_rules) for workloads in views)
        if first and any(is_plausible(state) and not judge(state) for state in states):
            return Objection(first.symptom, f"{first.facts}; a restarted Kueue acts on an unreconciled tree")
    return first


def _trees_while_starting(recording: Recording, position: int) -> Iterator[Tree]:
    """Each with some objects as a restarted Kueue first has them. In a script, the restart must be the last step."""
    moment = moments(recording)[position]
    actions = [each for each in recording.history.entries[: moment.change.index] if isinstance(each, Action)]
    actions = [each for each in actions if each.operation.do != "give-up-quota"]
    restarts = [each.index for each in actions if each.operation.do == "restart" and each.operation.role == "kueue"]
    if not restarts or (recording.max_lag is not None and actions[-1].index != restarts[-1]):
        return
    time = moment.change.seconds
    standing = [_seen_at(time, kind, versions, recording)[0] for (kind, _), versions in _versions(recording).items()]
    options = [[each, *_unreconciled(each)] for each in filter(None, standing)]
    for manifests in itertools.islice(itertools.product(*options), 1, _MOST_TREES):
        yield Tree(filter(None, manifests))
    for unlisted in (each for each in standing if each and each["kind"] == "ClusterQueue"):
        yield Tree(each for each in standing if each and each is not unlisted)


def _unreconciled(manifest: Manifest) -> list[Manifest | None]:
    """Until Kueue has reconciled them, it lacks a Cohort, and does not know that a ClusterQueue is being deleted."""
    if manifest["kind"] == "ClusterQueue" and is_deleting(manifest):
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "deletionTimestamp"}
        return [{**manifest, "metadata": metadata}]
    return [None] if manifest["kind"] == "Cohort" else []


@once
def present(recording: Recording) -> State:
    """As things stand at the end of the recording."""
    manifests = [versions[-1].manifest for versions in _versions(recording).values()]
    workloads = list(moments(recording)[-1].workloads.values()) if moments(recording) else []
    return State(Tree(filter(None, manifests)), workloads, recording.queue_rules)


def trees_so_far(recording: Recording, since: float = -math.inf) -> Iterator[Tree]:
    """Of Cohorts and ClusterQueues alone: as they stood at a time, and after each later change."""
    nodes = [versions for (kind, _), versions in _versions(recording).items() if kind in ("Cohort", "ClusterQueue")]
    for time in sorted({max(since, version.seconds) for versions in nodes for version in versions}):
        standing = [[each for each in versions if each.seconds <= time][-1].manifest for versions in nodes]
        yield Tree(filter(None, standing))


def last_departures(recording: Recording) -> list[str]:
    """The ClusterQueues that have left a tree since a player's last pause."""
    entries = recording.history.entries[recording.expectation.since :] if recording.expectation else []
    found: dict[str, None] = {}
    for before, after in itertools.pairwise(trees_so_far(recording, entries[0].seconds) if entries else ()):
        for name, queue in before.queues.items():
            if queue.parent and name in after.queues and after.queues[name].root.name != queue.root.name:
                found[f"{queue} has left {queue.root}"] = None
    return list(found)


def queues_behind(recording: Recording, workload: Workload, time: float) -> set[str | None]:
    """The ClusterQueues that Kueue may have seen its LocalQueue point to. None stands for a missing or stopped one."""
    versions = _versions(recording).get(("LocalQueue", workload.local_queue), [_Version(-math.inf, None)])
    seen = _seen_at(time, "LocalQueue", versions, recording)
    return {spec_of(each)["clusterQueue"] if each and not is_stopped(each) else None for each in seen}


def has_lost_a_local_queue(recording: Recording, queue: str) -> bool:
    """Whether one has been deleted or stopped."""
    for (kind, _), versions in _versions(recording).items():
        for before, after in itertools.pairwise(versions) if kind == "LocalQueue" else ():
            if spec_of(before.manifest).get("clusterQueue") == queue and (
                not after.manifest or is_stopped(after.manifest)
            ):
                return True
    return False
