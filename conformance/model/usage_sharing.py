"""Admission fair sharing: what a LocalQueue reports as consumed, and the order that follows (sources.USAGE_SHARING)."""

import itertools
from collections.abc import Mapping, Sequence
from decimal import Decimal

from conformance.model.pod_requests import Requests, amounts
from conformance.model.rules import UsageSharing
from conformance.model.state import Objection
from conformance.model.tree import Manifest, spec_of
from conformance.model.workload import Workload
from conformance.quantities import amount

# Kueue rounds each sample to thousandths.
_ROUNDING = Decimal("0.005")
SAMPLES = 4
"""So many in a row tell a trend."""


def report_of(local_queue: Manifest) -> Manifest:
    return ((local_queue.get("status") or {}).get("fairSharing") or {}).get("admissionFairSharingStatus") or {}


def consumed_by(local_queue: Manifest) -> Requests:
    return amounts(report_of(local_queue).get("consumedResources"))


def held_by(workloads: Sequence[Workload]) -> Requests:
    held: Requests = {}
    for slot, count in (item for each in workloads for item in each.most_usage.items()):
        quantity = Decimal(count) / (1000 if slot.resource == "cpu" else 1)
        held[slot.resource] = held.get(slot.resource, Decimal()) + quantity
    return held


def weighted(consumed: Mapping[str, Decimal], local_queue: Manifest, rules: UsageSharing) -> float | None:
    """None for a LocalQueue without weight, of which the docs say nothing."""
    weight = amount((spec_of(local_queue).get("fairSharing") or {}).get("weight", 1))
    usage = sum(float(quantity) * rules.weights.get(name, 1) for name, quantity in consumed.items())
    return usage / float(weight) if weight else None


def to_samples(samples: Sequence[Manifest], held: Requests, rules: UsageSharing) -> Objection | None:
    """Of a LocalQueue's last samples, throughout which its admitted Workloads have `held` the same.

    The first two may still have an entry penalty added.
    """
    title = f"LocalQueue {samples[-1]['metadata']['name']}"
    for name in sorted({*held, *consumed_by(samples[-1])}):
        values = [consumed_by(each).get(name, Decimal()) for each in samples]
        facts = f"{title}: of {name} it holds {held.get(name, 0)}, and has consumed {', '.join(map(str, values))}"
        if values[-1] < 0:
            return Objection("[consumed-negative] a LocalQueue has consumed less than nothing", facts)
        distances = [abs(value - held.get(name, Decimal())) for value in values[-2:]]
        is_stuck = all(later >= earlier for earlier, later in itertools.pairwise(distances))
        if rules.half_life and is_stuck and distances[-1] > _ROUNDING * Decimal(rules.half_life / rules.interval + 1):
            return Objection("[consumed] what a LocalQueue has consumed does not move towards what it holds", facts)
    return None
