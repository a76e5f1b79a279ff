"""Tells apart the sightings of one symptom. Many defects leave a Workload waiting, and one must not hide the rest."""

import re
from collections.abc import Iterator, Sequence

from conformance.explore.queues.playing import QueueSighting
from conformance.explore.queues.shrinking import objects_made
from conformance.scenario.queue_script import COMPETING, QueueStep
from conformance.scenario.short_form import Fields, kind_of

_RECENT_STEPS = 8
# Which of these a script has is mostly chance.
_COMMON = {"rest", "add Workload", "Workload priority", "Workload count", "add Job", "Job priority", "Job size"}


def features(seen: QueueSighting) -> frozenset[str]:
    """The sorts of its steps, and the fields of its objects. Of a shrunk script, that is what the defect needs."""
    return frozenset({*_of_steps(seen.script.steps), *_of_objects(seen)})


def recent_features(seen: QueueSighting) -> frozenset[str]:
    """With only its last steps, since a long script has had nearly every sort."""
    return frozenset({*_of_steps(seen.script.steps[-_RECENT_STEPS:]), *_of_objects(seen)})


def trigger(seen: QueueSighting) -> frozenset[str]:
    """A guess at its cause: the last unusual step since a pause or, without one, the fields of its Workload."""
    steps = seen.script.steps
    for index in reversed(range(len(steps))):
        if steps[index].settle and index < len(steps) - 1:
            break
        if not steps[index].is_everyday:
            return frozenset({steps[index].feature})
    return frozenset(each for each in _of_objects(seen) if each.startswith(COMPETING))


def _of_steps(steps: Sequence[QueueStep]) -> set[str]:
    return {step.feature for step in steps} - _COMMON


def _of_objects(seen: QueueSighting) -> set[str]:
    """Among the Workloads and the jobs, only the first that the broken law names counts."""
    named = re.search(r"\bWorkload ([a-z0-9][-a-z0-9.]*)", seen.violations[0].facts)
    words = re.findall("[a-z0-9]+", seen.violations[0].facts)
    job = next((f"Job/{word}" for word in words if f"Job/{word}" in dict(objects_made(seen.script))), None)
    found = {f"kind {seen.script.job}"} if job else set()
    for target, fields in objects_made(seen.script):
        kind = kind_of(target)
        if kind not in COMPETING or target == job or (named and target == f"Workload/{named[1]}"):
            found |= {f"{kind} {name}" for name in _field_names(fields)}
    return found - _COMMON


def _field_names(fields: Fields) -> Iterator[str]:
    yield from fields
    pod_sets = fields.get("podSets", [])
    for pod_set in pod_sets:
        yield from pod_set.keys() - {"name"}
        yield from pod_set.get("topologyRequest") or ()
    if len(pod_sets) > 1:
        yield "with several pod sets"
