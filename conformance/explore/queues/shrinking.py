"""Reduces a long script to the smallest tree and script that still show the same thing."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from conformance.explore.queues.playing import QueueSighting
from conformance.explore.queues.scripts import take
from conformance.scenario.queue_script import COMPETING, REST, QueueScript, QueueStep
from conformance.scenario.short_form import Fields, kind_of, name_of

Part = tuple[str | int | range, ...]
"""What can be left out: an object with all its steps, a range of steps, a field of an object or of a step, or, after
`_EVERYWHERE`, all that has one name, such as a flavor, a resource or a kind of limit."""
_EVERYWHERE = "*"
PlayAll = Callable[[Sequence[QueueScript]], list[QueueSighting | None]]
"""It gives a sighting for each script that shows the same thing."""
_MOST_RANGES = 10
_ESSENTIAL = (
    "queueName",
    "clusterQueue",
    "podSets",
    "requests",
    "name",
    "nominalQuota",
    "allocatable",
    "levels",
    "nodeName",
    "podsReady",
    "provisioning",
    "multiKueue",
)
_ONLY_WITH_THEIR_OWNER = ("image", "policy", "weight", "key", "operator", "values", "effect", "type")


def size(script: QueueScript) -> tuple[int, int]:
    return len(script.tree) + len(script.steps), len(script.key)


def objects_made(script: QueueScript) -> list[tuple[str, Fields]]:
    """Those of its tree, and then those that its steps add. One that is made again is listed again."""
    added = [(step.target, step.set) for step in script.steps if step.do == "add" and step.target]
    return [*script.tree.items(), *added]


def shortcuts(seen: QueueSighting) -> list[QueueScript]:
    """Scripts that begin where this one stood a few pauses before its end. Most defects need no earlier history."""
    script = seen.script
    starts = [0, *(index + 1 for index, step in enumerate(script.steps[:-1]) if step.settle and step.do != "rest")]
    return [_from_step(seen, starts[-back]) for back in (1, 2, 4, 8) if back < len(starts)]


def with_slow_jobs(script: QueueScript) -> QueueScript:
    """A step that happened to fall within an eviction does so every time if each job is slow to stop."""
    slow = script.model_copy(deep=True)
    for target, fields in objects_made(slow):
        if kind_of(target) == "Workload":
            fields.setdefault("stopsAfter", 2)
        elif kind_of(target) == "Job":
            fields["slowToStop"] = True
    steps = [step.model_copy(update={"settle": True}) for step in slow.steps]
    return slow.model_copy(update={"steps": [*steps, REST, REST]})


def _from_step(seen: QueueSighting, first: int) -> QueueScript:
    script = seen.script
    objects = dict(script.tree)
    for step in script.steps[:first]:
        take(objects, step)
    holders = seen.holders[first]
    for target in (each for each in objects if kind_of(each) == "Job"):
        objects[target] = {key: value for key, value in objects[target].items() if key != "active"}
    waiting = [target for target in objects if kind_of(target) in COMPETING and target not in holders]
    adds = [
        QueueStep.model_construct(do="add", target=target, set=objects.pop(target), settle=target == waiting[-1])
        for target in waiting
    ]
    in_order = dict(sorted(objects.items(), key=lambda item: kind_of(item[0]) in COMPETING))
    return _playable(script.model_copy(update={"tree": in_order, "steps": [*adds, *script.steps[first:]]}))


def shrink(seen: QueueSighting, play_all: PlayAll) -> QueueSighting:
    """Tries leaving out each part, all at once, and then leaving out together those that were not needed."""
    for parts_of in (_large_parts, _common_names, _large_parts, _fields, _large_parts):
        needed: set[Part] = set()
        while parts := [part for part in parts_of(seen.script) if part not in needed]:
            results = play_all([without(seen.script, [part]) for part in parts])
            unneeded = [part for part, result in zip(parts, results, strict=True) if result]
            if not unneeded:
                break
            # Only an object's name means the same in the next script.
            needed |= {part for part in parts if part not in unneeded and isinstance(part[0], str)}
            counts = sorted({max(1, len(unneeded) * eighths // 8) for eighths in range(2, 9)} - {1})
            together = play_all([without(seen.script, unneeded[:count]) for count in counts])
            seen = min(filter(None, [*together, *results]), key=lambda each: size(each.script))
    return seen


def _large_parts(script: QueueScript) -> Iterator[Part]:
    targets = list(dict(objects_made(script)))
    is_long = len(script.steps) > 2 * _MOST_RANGES
    for target in reversed(targets):
        goes_with_its_queue = kind_of(target) == "LocalQueue" and f"ClusterQueue/{name_of(target)}" in targets
        if kind_of(target) == "ClusterQueue" or not (is_long or goes_with_its_queue):
            yield (target,)
    length = -(-len(script.steps) // _MOST_RANGES) if is_long else 1
    for first in range(0, len(script.steps), length):
        step = script.steps[first]
        if is_long or step.do != "add" or step.target in script.tree:
            yield (range(first, first + length),)


def _common_names(script: QueueScript) -> Iterator[Part]:
    mappings = _mappings([fields for _, fields in objects_made(script)])
    for name, times in Counter(key for mapping in mappings for key in mapping).items():
        if times > 1 and name not in _ESSENTIAL and name not in _ONLY_WITH_THEIR_OWNER:
            yield _EVERYWHERE, name


def _mappings(data: object) -> Iterator[Fields]:
    if isinstance(data, dict):
        yield data
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _mappings(part)


def _fields(script: QueueScript) -> Iterator[Part]:
    owners: list[tuple[str | int, Fields]] = list(script.tree.items())
    owners += [(index, step.set) for index, step in enumerate(script.steps) if step.do == "add"]
    for owner, fields in owners:
        for key, value in fields.items():
            if key == "podSets":
                yield from ((owner, key, index) for index in range(1, len(value)))
                yield from ((owner, key, 0, name) for name in value[0] if name not in _ESSENTIAL)
            elif key == "quota":
                yield from _of_quota(owner, value)
            elif key in ("preemption", "labels"):
                yield from ((owner, key, name) for name in value)
            elif key not in _ESSENTIAL:
                yield owner, key


def _of_quota(owner: str | int, quota: Fields) -> Iterator[Part]:
    for flavor, resources in quota.items():
        yield owner, "quota", flavor
        for name, amount in resources.items():
            if isinstance(amount, dict):
                yield from ((owner, "quota", flavor, name, key) for key in amount if key not in _ESSENTIAL)


def without(script: QueueScript, parts: Sequence[Part]) -> QueueScript:
    tree = copy.deepcopy(script.tree)
    steps = [step.model_copy(deep=True) for step in script.steps]
    gone, skipped = set[str](), set[int]()
    for owner, *path in reversed(parts):  # so that a list loses its later items first
        if isinstance(owner, range):
            skipped.update(owner)
        elif owner == _EVERYWHERE:
            gone.add(f"ResourceFlavor/{path[0]}")
            for mapping in list(_mappings([*tree.values(), *(step.set for step in steps if step.do == "add")])):
                mapping.pop(str(path[0]), None)
        elif path:
            _delete(tree[owner] if isinstance(owner, str) else steps[owner].set, path)
        elif kind_of(str(owner)) == "ClusterQueue":
            gone |= {str(owner), *_users_of(name_of(str(owner)), script)}
        else:
            gone.add(str(owner))
    kept = [step for index, step in enumerate(steps) if index not in skipped and step.target not in gone]
    return _playable(
        script.model_copy(update={"tree": {k: v for k, v in tree.items() if k not in gone}, "steps": kept})
    )


def _delete(data: object, path: Sequence[object]) -> None:
    for step in path[:-1]:
        if isinstance(data, list) and isinstance(step, int):
            data = data[step]
        else:
            data = data.get(step) if isinstance(data, dict) else None
    if isinstance(data, dict):
        data.pop(path[-1], None)
    elif isinstance(data, list) and isinstance(path[-1], int):
        del data[path[-1]]


def _users_of(queue: str, script: QueueScript) -> set[str]:
    """The ClusterQueue's LocalQueues, and their Workloads."""
    made = dict(objects_made(script))
    local = {name_of(target) for target, fields in made.items() if fields.get("clusterQueue") == queue}
    workloads = {target for target, fields in made.items() if fields.get("queueName") in local}
    return workloads | {f"LocalQueue/{name}" for name in local}


def _playable(script: QueueScript) -> QueueScript:
    """Without the steps whose target is no longer made, and with a pause at its end."""
    made, steps = {"Namespace/own", None, *script.tree}, []
    for step in script.steps:
        if step.do == "add" or step.target in made:
            made.add(step.target)
            steps.append(step)
    if steps:
        steps[-1] = steps[-1].model_copy(update={"settle": True})
    return script.model_copy(update={"steps": steps})
