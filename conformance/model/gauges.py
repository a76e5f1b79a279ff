"""Whether the gauges of a settled Kueue agree with its objects. A series that is absent counts as zero."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from conformance.model.ledger import READINGS_OF_SHARE, Ledger
from conformance.model.readings import Reading, Sample
from conformance.model.state import INT64, Objection, State
from conformance.model.tree import Manifest, Node, condition_of, is_deleting, is_stopped, is_true
from conformance.model.units import Slot, spelt, summed
from conformance.model.workload import Workload

# Every release has these, whatever its configuration.
_ALWAYS_SERVED = (
    *("kueue_pending_workloads", "kueue_reserving_active_workloads", "kueue_admitted_active_workloads"),
    "kueue_cluster_queue_status",
)
_OF_QUOTA = ("nominal_quota", "borrowing_limit", "lending_limit")
_OF_COUNTS = ("pending_workloads", "reserving_active_workloads", "admitted_active_workloads", "finished_workloads")
_OF_USAGE = ("resource_reservation", "resource_usage")
_OF_SUBTREE = ("quota", "resource_reservations", "admitted_active_workloads")
GAUGES = frozenset(
    [
        *(f"kueue_{name}" for name in (*_OF_COUNTS, "admission_cycle_preemption_skips", "cohort_weighted_share")),
        *(f"kueue_cluster_queue_{name}" for name in (*_OF_QUOTA, *_OF_USAGE, "status", "weighted_share")),
        *(f"kueue_local_queue_{name}" for name in (*_OF_COUNTS, *_OF_USAGE, "status")),
        *(f"kueue_cohort_subtree_{name}" for name in _OF_SUBTREE),
    ]
)
# A float keeps no more digits than these through a sum or a change of units.
_DIGITS = 12
Owner = tuple[str, str]
"""A kind and a name."""


@dataclass(frozen=True)
class Bounds:
    """What the series of one gauge that have these labels must add up to, in the model's units."""

    gauge: str
    least: float
    most: float
    labels: dict[str, str] = field(default_factory=dict)
    remark: str = ""


def owner_of(sample: Sample) -> Owner:
    """The object that a series is about."""
    if sample.name.startswith("kueue_local_queue_"):
        return "LocalQueue", sample.labels.get("name", "")
    if sample.name.startswith("kueue_cohort_"):
        return "Cohort", sample.labels.get("cohort", "")
    return "ClusterQueue", sample.labels.get("cluster_queue") or sample.labels.get("preempting_cluster_queue", "")


def symptom_id(metric: str) -> str:
    return metric.removeprefix("kueue_").replace("_", "-")


def has_no_sums(state: State) -> bool:
    """No sum means anything where a number overflows, or a charge follows rules that the model lacks."""
    nodes = (*state.tree.queues.values(), *state.tree.cohorts.values())
    lends_too_much = any((quota.lending_limit or 0) > INT64 for node in nodes for quota in node.quotas.values())
    is_understood = all(state.understands(each) and not state.replaced_by(each) for each in state.holders)
    return bool(state.overflows) or lends_too_much or state.has_negative_charge or not is_understood


def to_gauges(state: State, reading: Reading) -> Iterator[tuple[Owner, Objection]]:
    """sources.METRICS."""
    by_owner: dict[Owner, list[Sample]] = defaultdict(list)
    for sample in reading.samples:
        if sample.name in GAUGES:
            by_owner[owner_of(sample)].append(sample)
    tree, served = state.tree, {*reading.served, *_ALWAYS_SERVED}
    expected: dict[Owner, list[Bounds]] = {}
    for name, queue in tree.queues.items():
        expected["ClusterQueue", name] = list(_of_cluster_queue(state, queue, by_owner["ClusterQueue", name]))
    for name, local_queue in tree.local_queues.items():
        expected["LocalQueue", name] = list(_of_local_queue(state, local_queue, by_owner["LocalQueue", name]))
    for name, cohort in tree.cohorts.items():
        expected["Cohort", name] = list(_of_cohort(state, cohort, by_owner["Cohort", name]))
    for owner, all_bounds in expected.items():
        for bounds in all_bounds:
            if bounds.gauge in served and (objection := _to_sum(owner, bounds, by_owner[owner])):
                yield owner, objection
    for owner, samples in by_owner.items():
        for gauge, value in {each.name: each.value for each in samples if owner not in expected}.items():
            symptom = f"[left-{symptom_id(gauge)}] {gauge} is still reported of an object that has gone"
            yield owner, Objection(symptom, f"{' '.join(owner)}: it is {value}")


def to_restart(state: State, before: Reading, after: Reading) -> Iterator[tuple[Owner, Objection]]:
    """sources.LEVEL_DRIVEN, for the gauges to which there is no other objection. `state` is that of both readings."""
    wrong = {
        (owner, each.symptom.partition("]")[0]) for one in (before, after) for owner, each in to_gauges(state, one)
    }
    old, new = _totals(before), _totals(after)
    for key in sorted(old.keys() | new.keys()):
        gauge, owner, slot = key
        was, now = old.get(key, 0), new.get(key, 0)
        is_same = math.isclose(was, now, rel_tol=10**-_DIGITS) or (math.isnan(was) and math.isnan(now))
        if not is_same and not {(owner, f"[{kind}{symptom_id(gauge)}") for kind in ("", "left-")} & wrong:
            facts = f"{' '.join(owner)}{slot}: it was {was:.{_DIGITS}g}, and is {now:.{_DIGITS}g}"
            yield owner, Objection(f"[restart-{symptom_id(gauge)}] a restart changes {gauge}", facts)


def _totals(reading: Reading) -> dict[tuple[str, Owner, str], float]:
    """A restart begins Kueue's attempts anew. So it may reset their gauge, and a pending Workload's `status`."""
    totals: dict[tuple[str, Owner, str], float] = defaultdict(float)
    for sample in reading.samples:
        if sample.name in GAUGES and sample.name != "kueue_admission_cycle_preemption_skips":
            labels = "".join(f", {key}={sample.labels[key]}" for key in ("flavor", "resource") if key in sample.labels)
            totals[sample.name, owner_of(sample), labels] += float(sample.value)
    return totals


def _to_sum(owner: Owner, bounds: Bounds, samples: Sequence[Sample]) -> Objection | None:
    values = [float(each.value) for each in samples if each.name == bounds.gauge and each.has(bounds.labels)]
    resource, total = bounds.labels.get("resource", ""), sum(values)
    if bounds.gauge.endswith("weighted_share"):  # NaN stands for the infinite share of a weight of zero
        count: float = 1 if total else 0
    elif math.isfinite(total):
        count = math.ceil(Decimal(f"{total:.{_DIGITS}g}") * (1000 if resource == "cpu" else 1))
    else:
        count = total
    slack = int(abs(count) / 10 ** (_DIGITS - 1)) if math.isfinite(count) else 0
    if bounds.least - slack <= count <= bounds.most + slack:
        return None
    labels = "".join(f", {key}={value}" for key, value in bounds.labels.items())
    limit, side = (bounds.least, "low") if count < bounds.least else (bounds.most, "high")
    wanted = spelt(resource, int(limit)) if math.isfinite(limit) else "+Inf"
    if bounds.gauge.endswith("weighted_share"):
        wanted = "above 0" if bounds.least else "0"
    elif math.isfinite(limit - count):
        wanted += f", by {spelt(resource, int(abs(limit - count)))}"
    found = f"{total:.{_DIGITS}g}" if values else "absent"
    facts = f"{' '.join(owner)}{labels}{bounds.remark}: too {side}: it is {found}, and not {wanted}"
    return Objection(f"[{symptom_id(bounds.gauge)}] {bounds.gauge} disagrees with the objects", facts)


def _of_cluster_queue(state: State, queue: Node, samples: Sequence[Sample]) -> Iterator[Bounds]:
    """sources.CLUSTER_QUEUE_METRICS and RESOURCE_METRICS."""
    if queue.is_in_cycle:
        return
    yield Bounds("kueue_cluster_queue_status", 1, 1)
    if is_deleting(queue.manifest):
        yield Bounds("kueue_cluster_queue_status", 0, 0, {"status": "active"})
        return
    is_active = is_true(queue.manifest, "Active")
    yield Bounds("kueue_cluster_queue_status", 1, 1, {"status": "active" if is_active else "pending"})
    members = [each for each in state.workloads if state.queue_of(each) is queue]
    yield from _counts(state, "kueue_", members)
    # The docs do not say whose a finished Workload is once its LocalQueue is gone, stopped or leads elsewhere.
    finished = [each for each in state.workloads if each.is_finished]
    surely = [each for each in finished if each in members and _is_in_open_queue(state, each, queue)]
    yield Bounds("kueue_finished_workloads", len(surely), len(finished))
    cohort = {"cohort": queue.parent.name if queue.parent else ""}
    for slot in _slots(samples, *queue.quotas):
        labels, quota = _labels_of(slot) | cohort, queue.quota(slot)
        unset = math.inf if slot in queue.quotas else 0
        for name, given in zip(_OF_QUOTA, (quota.nominal, quota.borrowing_limit, quota.lending_limit), strict=True):
            value = unset if given is None else given
            yield Bounds(f"kueue_cluster_queue_{name}", value, value, labels)
        yield from _usage("kueue_cluster_queue_", slot, slot in queue.quotas, members, cohort)
    yield from _share("kueue_cluster_queue_weighted_share", state, queue, cohort)
    former = {
        (each.name, each.labels["cohort"]) for each in samples if "cohort" in each.labels and not each.has(cohort)
    }
    for gauge, name in sorted(former):
        yield Bounds(gauge, 0, 0, {"cohort": name}, ", in a former Cohort")


def _of_local_queue(state: State, local_queue: Manifest, samples: Sequence[Sample]) -> Iterator[Bounds]:
    """sources.LOCAL_QUEUE_METRICS."""
    name = local_queue["metadata"]["name"]
    if active := condition_of(local_queue, "Active"):
        yield Bounds("kueue_local_queue_status", 1, 1)
        yield Bounds("kueue_local_queue_status", 1, 1, {"active": active["status"]})
    queue = state.tree.queue_behind(name)
    if not queue or is_deleting(queue.manifest) or queue.is_in_cycle:
        return
    members = [each for each in state.workloads if each.local_queue == name and state.queue_of(each) is queue]
    yield from _counts(state, "kueue_local_queue_", members)
    finished = [each for each in state.workloads if each.is_finished and each.local_queue == name]
    surely = [each for each in finished if each in members and _is_in_open_queue(state, each, queue)]
    yield Bounds("kueue_local_queue_finished_workloads", len(surely), len(finished))
    for slot in _slots(samples, *queue.quotas):
        yield from _usage("kueue_local_queue_", slot, slot in queue.quotas, members, {})


def _of_cohort(state: State, cohort: Node, samples: Sequence[Sample]) -> Iterator[Bounds]:
    """sources.COHORT_METRICS. They do not say whether a sum leaves out what a lending limit keeps back."""
    if cohort.is_in_cycle:
        return
    nodes = list(cohort.subtree())
    going = {node for node in nodes if is_deleting(node.manifest)}
    holders = [each for each in state.holders if state.queue_of(each) in nodes]
    surely = [each for each in holders if each.surely_holds and state.queue_of(each) not in going]
    admitted = [sum(each.is_admitted for each in workloads) for workloads in (surely, holders)]
    yield Bounds("kueue_cohort_subtree_admitted_active_workloads", admitted[0], admitted[1])
    least, most = summed(each.usage for each in surely), summed(each.usage for each in holders)
    for slot in _slots(samples, *most, *(slot for node in nodes for slot in node.quotas)):
        lendable, whole = Ledger({}, going).balance(cohort, slot), sum(node.quota(slot).nominal for node in nodes)
        yield Bounds("kueue_cohort_subtree_quota", lendable, whole, _labels_of(slot))
        is_listed = any(slot in node.quotas for node in nodes)
        reserved = least.get(slot, 0) - (whole - lendable) if is_listed else 0
        yield Bounds("kueue_cohort_subtree_resource_reservations", reserved, most.get(slot, 0), _labels_of(slot))
    if "uid" in cohort.manifest["metadata"]:  # one that is only referred to has no weight of its own
        yield from _share("kueue_cohort_weighted_share", state, cohort, {})


def waiting_among(state: State, members: Sequence[Workload]) -> tuple[list[Workload], list[Workload]]:
    """Those that are surely pending, and those that may count as pending."""
    waiting = [each for each in members if not each.holds_quota and not each.is_finished and each.is_active]
    queued = [each for each in waiting if each.is_surely_queued and state.understands(each)]
    return [each for each in queued if not is_stopped(state.tree.local_queues[each.local_queue])], waiting


def _counts(state: State, prefix: str, members: Sequence[Workload]) -> Iterator[Bounds]:
    surely, perhaps = waiting_among(state, members)
    yield Bounds(f"{prefix}pending_workloads", len(surely), len(perhaps))
    for name, holders in zip(_OF_COUNTS[1:3], _reserving_and_admitted(members), strict=True):
        yield Bounds(prefix + name, sum(each.surely_holds for each in holders), len(holders))


def _usage(
    prefix: str, slot: Slot, is_listed: bool, members: Sequence[Workload], labels: dict[str, str]
) -> Iterator[Bounds]:
    """What is still held of a flavor that an edit has taken out of the queue may or may not be reported."""
    for name, holders in zip(_OF_USAGE, _reserving_and_admitted(members), strict=True):
        least = sum(each.usage.get(slot, 0) for each in holders if each.surely_holds and is_listed)
        most = sum(each.usage.get(slot, 0) for each in holders)
        yield Bounds(prefix + name, least, most, _labels_of(slot) | labels)


def _reserving_and_admitted(members: Sequence[Workload]) -> tuple[list[Workload], list[Workload]]:
    holders = [each for each in members if each.holds_quota]
    return holders, [each for each in holders if each.is_admitted]


def _share(gauge: str, state: State, node: Node, labels: dict[str, str]) -> Iterator[Bounds]:
    """The docs give no scale, so a share counts as 0 or 1."""
    if state.rules.fair_strategies is not None:
        surely_borrows = all(state.least.share(node, reading) for reading in READINGS_OF_SHARE)
        yield Bounds(gauge, int(surely_borrows), int(bool(state.most.borrowed(node))), labels)


def _is_in_open_queue(state: State, workload: Workload, queue: Node) -> bool:
    local_queue = workload.local_queue
    return state.tree.queue_behind(local_queue) is queue and not is_stopped(state.tree.local_queues[local_queue])


def _slots(samples: Sequence[Sample], *others: Slot) -> list[Slot]:
    """Also those of which only a series is left."""
    reported = (Slot(each.labels["flavor"], each.labels["resource"]) for each in samples if "flavor" in each.labels)
    return sorted({*others, *reported})


def _labels_of(slot: Slot) -> dict[str, str]:
    return {"flavor": slot.flavor, "resource": slot.resource}
