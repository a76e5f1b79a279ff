"""What a user can see of a scenario, in terms that two builds share: the script's own names, and no times.

Two plays of one script are compared by these facts. Kueue's decisions are put in words, under a few topics. Of a job,
of what its operator makes and of Kueue's own objects, every other field is a fact, and its topic is the kind with the
field's path.
"""

import functools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from conformance import labels
from conformance.inputs.fieldpaths import spell
from conformance.judging.recording import Recording
from conformance.kube.objects import (
    ADMISSION_CHECK,
    BATCH_JOB,
    CLUSTER_QUEUE,
    COHORT,
    CONFIG_MAP,
    LOCAL_QUEUE,
    POD,
    PROVISIONING_REQUEST,
    RESOURCE_FLAVOR,
    SERVICE,
    TOPOLOGY,
    WORKLOAD,
    Kind,
    Object,
)
from conformance.model.readings import Sample
from conformance.model.topology_request import placement_in
from conformance.quantities import amount

DECISIONS = {
    "refusal": "is accepted",
    "eviction": "is not evicted",
    "admission": "does not exist",
    "flavor": "has no flavor",
    "size": "has no quota",
    "charge": "is charged nothing",
    "placement": "has no place on the nodes",
    "check": "has no admission check",
    "priority": "has no priority",
    "queue": "does not exist",
}
"""Each topic, the weightiest first, with what is so of a subject that has no fact on it."""
NUMBER = "number"
METRIC = "metric"
LOG, LOGGED = "log", "logged"
STEP = "the step"
Facts = Mapping[tuple[str, str], str]
"""By subject and topic."""
_Fact = tuple[str, str, str]

_BY_CHANCE = {
    r"\bt[0-9a-f]{8}\b-?": "",  # the scenario's ID
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b": "UID",
    r"\d{4}-\d\d-\d\dT[\d:.]+Z": "TIME",
    r"kube-api-access-\w+": "kube-api-access",
    r"\b(?=\d*[a-f])[0-9a-f]{8}\b": "HASH",  # the name of a pod set in a group of Pods
}
_KEPT_METADATA = ("labels", "annotations", "finalizers", "ownerReferences", "deletionTimestamp")
# The scheduler and the API server choose these, or they count the writes, or they are wording.
_NOT_PROMISED = re.compile(
    r"nodeName|clusterIPs?|observedGeneration|message|last\w+Time|uncountedTerminatedPods|occupiedBy|.*[hH]ash|\w+Revision"
)
# A restart resets a counter. The others say where the scheduler is in its cycles, and the law has their sums.
_GOES_BY_TIMING = re.compile(r"_total$|_skips$|pending_workloads$")
_LONGEST_ERROR = 160
_KEYS_OF_ITEMS = ("name", "type", "key")
_OF_KUEUE = (WORKLOAD, CLUSTER_QUEUE, LOCAL_QUEUE, COHORT, RESOURCE_FLAVOR, ADMISSION_CHECK, TOPOLOGY)
# A decision has the first. A law holds the sums to the decisions. The rest go by the clock.
_LEFT_OUT_OF_STATUS = re.compile(r"admission|flavors\w+|\w+Workloads|accumulatedPast\w+|admissionFairSharingStatus")


@dataclass(frozen=True)
class Moment:
    """How things stood at one pause."""

    step: int
    """How many steps had been taken. The submission, or the making of the tree, is none."""
    facts: Facts
    refusal: str = ""
    """Why the step was not taken. It is shown, and not compared."""


def moment_of(
    recording: Recording,
    step: int,
    since: int,
    refusal: str = "",
    samples: Sequence[Sample] = (),
    errors: Sequence[str] = (),
) -> Moment:
    """`since` is where in the history the previous pause was. The `samples` are of Kueue's metrics, and the `errors`
    are those that it has logged so far.
    """
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    generated = sorted(set(_generated_names(recording)), key=lambda each: -len(each[0]))

    @functools.cache
    def plain(text: str) -> str:
        for name, word in generated:
            text = text.replace(name, word)
        return _without_chance(text)

    for subject, topic, value in (*_decisions(recording, since), *_fields(recording), *_gauges(samples)):
        found[plain(subject), plain(topic)][plain(value)] += 1
    facts = {key: _joined(values, key[1]) for key, values in found.items()}
    facts |= {("Kueue", f"{LOG} {_wording(plain(error))}"): LOGGED for error in errors}
    return Moment(step, facts | ({(STEP, "refusal"): "is refused"} if refusal else {}), plain(refusal))


def _generated_names(recording: Recording) -> Iterator[tuple[str, str]]:
    """Each with the word that stands for it."""
    for workload in (change.object for change in recording.history.changes(WORKLOAD)):
        if workload.owner_uids:  # its name ends in a hash of its owner's UID
            yield workload.name, "WORKLOAD"
    for change in recording.history.changes(POD) if POD in recording.history.kinds else ():
        pod = change.object
        if "generateName" in pod.data["metadata"] and pod.name.startswith(pod.data["metadata"]["generateName"]):
            yield pod.name, "POD"
        yield from ((value, "HASH") for key, value in pod.labels.items() if key.endswith("-hash"))


@functools.lru_cache(maxsize=16384)
def _without_chance(text: str) -> str:
    for pattern, word in _BY_CHANCE.items():
        text = re.sub(pattern, word, text)
    return text


def _gauges(samples: Sequence[Sample]) -> Iterator[_Fact]:
    for sample in (each for each in samples if not _GOES_BY_TIMING.search(each.name)):
        yield f"the series {_listed(sample.labels)}", f"{METRIC} {sample.name}", sample.value.removesuffix(".0")


def _wording(error: str) -> str:
    """What one error has in common with the same about other objects."""
    return re.sub(r"""(?<!\w)("[^"]*"|'[^']*')|[\w./-]*\d[\w./-]*""", "*", error.removesuffix(": "))[:_LONGEST_ERROR]


def _joined(values: Counter[str], topic: str) -> str:
    """Several objects may be one subject, as the Pods of a pod set are."""
    if topic.endswith(f" {NUMBER}"):
        return str(values.total())
    is_counted = topic in DECISIONS or topic == "Pod status.phase"
    return "; ".join(f"{value} ({n} times)" if is_counted and n > 1 else value for value, n in sorted(values.items()))


def _current(recording: Recording, kind: Kind) -> list[Object]:
    return recording.history.current(kind) if kind in recording.history.kinds else []


def _workloads(recording: Recording) -> Iterator[tuple[str, Object]]:
    """Each with its subject."""
    jobs = {each.uid: job for job in recording.jobs for each in job.workload.all()}
    for workload in _current(recording, WORKLOAD):
        job = jobs.get(workload.uid)
        yield f"the Workload of the job {job.name}" if job else f"Workload {workload.name}", workload


def _decisions(recording: Recording, since: int) -> Iterator[_Fact]:
    evictions: dict[str, set[str]] = defaultdict(set)
    was_evicted: dict[str, bool] = {}
    for change in recording.history.changes(WORKLOAD):
        workload = change.object
        if workload.has("Evicted") and not was_evicted.get(workload.uid) and change.index >= since:
            evictions[workload.uid].add(_eviction(workload))
        was_evicted[workload.uid] = workload.has("Evicted")
    for subject, workload in _workloads(recording):
        yield from ((subject, "eviction", each) for each in evictions[workload.uid])
        yield from ((subject, topic, value) for topic, value in _of_workload(workload))
    for queue in (*_current(recording, CLUSTER_QUEUE), *_current(recording, LOCAL_QUEUE)):
        state = "is active" if queue.has("Active") else f"is inactive ({queue.condition('Active').get('reason')})"
        yield f"{queue.kind.kind} {queue.name}", "queue", "is being deleted" if queue.deleting else state


def _eviction(workload: Object) -> str:
    reason = workload.condition("Evicted").get("reason")
    if reason == "Preempted":
        return f"is preempted ({workload.condition('Preempted').get('reason')})"
    return f"is evicted ({reason})"


def _of_workload(workload: Object) -> Iterator[tuple[str, str]]:
    yield "admission", _standing(workload)
    if workload.has("Finished"):
        return
    yield "priority", f"has the priority {workload.get('spec.priority', 0)}"
    if checks := workload.get("status.admissionChecks"):
        yield "check", f"has the checks {_listed({each['name']: each.get('state') for each in checks})}"
    assignments = workload.get("status.admission.podSetAssignments", [])
    for each in assignments:
        # A Pod group's pod sets are named by a hash.
        of = f" for {each['name']}" if len(assignments) > 1 and not re.fullmatch("[0-9a-f]{8}", each["name"]) else ""
        usage = {
            name: f"{Decimal(amount(used) or 0).normalize():f}" for name, used in each.get("resourceUsage", {}).items()
        }
        yield "flavor", f"gets the flavors {_listed(each.get('flavors', {}))}{of}"
        yield "size", f"gets quota for {each.get('count')} Pods{of}"
        yield "charge", f"is charged {_listed(usage)}{of}"
        if placement := {"/".join(domain): pods for domain, pods in placement_in(each).items()}:
            yield "placement", f"is placed on {_listed(placement)}{of}"


def _standing(workload: Object) -> str:
    if workload.has("Finished"):
        return f"has finished ({workload.condition('Finished').get('reason')})"
    queue = workload.get("status.admission.clusterQueue")
    if not queue:
        return "is deactivated" if workload.get("spec.active") is False else "waits"
    if workload.has("Evicted"):
        return f"is being evicted from {queue}"
    return f"is admitted to {queue}" if workload.has("Admitted") else f"has quota in {queue}"


def _listed(values: Mapping[str, object]) -> str:
    return "{" + ", ".join(f"{name}: {value}" for name, value in sorted(values.items())) + "}"


def _fields(recording: Recording) -> Iterator[_Fact]:
    kinds = [PROVISIONING_REQUEST]
    if recording.adapter and recording.gang:
        kinds += [recording.adapter.kind, BATCH_JOB, POD, recording.gang.pod_group_kind, CONFIG_MAP, SERVICE]
    for item in (item for kind in dict.fromkeys(kinds) for item in _current(recording, kind)):
        subject = _subject(item)
        yield subject, f"{item.kind.kind} {NUMBER}", ""
        yield from ((subject, topic, value) for topic, value in _fields_of(item))
    others = ((_subject(item), item) for kind in _OF_KUEUE[1:] for item in _current(recording, kind))
    for subject, item in (*_workloads(recording), *others):
        yield from ((subject, topic, value) for topic, value in _fields_of(item))


@functools.lru_cache(maxsize=1024)
def _fields_of(item: Object) -> list[tuple[str, str]]:
    """Most objects are the same at the next pause."""
    data = {key: value for key, value in item.data.items() if key not in ("apiVersion", "kind")}
    data["metadata"] = {key: value for key, value in data["metadata"].items() if key in _KEPT_METADATA}
    if owners := data["metadata"].get("ownerReferences"):  # their names may be generated, and their order is chance
        in_order = sorted(owners, key=lambda each: each["name"], reverse=True)
        data["metadata"]["ownerReferences"] = {each["kind"]: each for each in in_order}
    if item.kind == POD:  # the rest of its status is the kubelet's
        data["status"] = {"phase": item.get("status.phase")}
    elif item.kind in _OF_KUEUE:
        data["status"] = _without(data.get("status"), _LEFT_OUT_OF_STATUS)
    return [(f"{item.kind.kind} {path}", value) for path, value in _leaves(data)]


def _without(data: object, keys: re.Pattern[str]) -> object:
    if not isinstance(data, dict):
        return data
    return {key: _without(value, keys) for key, value in data.items() if not keys.fullmatch(key)}


def _subject(item: Object) -> str:
    if item.kind == POD and labels.POD_SET in item.labels:
        return f"the {item.labels[labels.POD_SET]} Pods of the job {item.labels.get(labels.JOB)}"
    return f"{item.kind.kind} {item.get('metadata.generateName') or item.name}"


def _leaves(data: object, path: str = "") -> Iterator[tuple[str, str]]:
    """The items of a list go by their names if they have any, so that one more does not move the others."""
    if isinstance(data, dict):
        for key, value in data.items():
            if key != labels.RUN and not _NOT_PROMISED.fullmatch(key):
                yield from _leaves(value, f"{path}.{spell([key])}".removeprefix("."))
    elif isinstance(data, list) and all(isinstance(each, dict) for each in data):
        for index, item in enumerate(data):
            key = next((each for each in _KEYS_OF_ITEMS if each in item), "")
            fields = list(_leaves({k: v for k, v in item.items() if k != key}, f"{path}[{item.get(key, index)}]"))
            yield from fields or [(f"{path}[{item.get(key, index)}]", "present")]
    elif data is not None:
        yield path, data if isinstance(data, str) else json.dumps(data)
