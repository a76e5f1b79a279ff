"""Changes to a set-up that may let a waiting Workload in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from conformance.inputs.fieldpaths import get, put
from conformance.kube.objects import Object
from conformance.model.tree import Manifest, Node
from conformance.model.units import Slot, readable


@dataclass(frozen=True)
class Edit:
    """Of one field."""

    target: Object
    field: str
    old: str
    new: str
    apply: Callable[[dict[str, Any]], None]


@dataclass(frozen=True)
class NewNodes:
    like: Object
    count: int


Change = Edit | NewNodes


def setting(manifest: Manifest, path: str, value: Any, default: str = "unset") -> Edit:
    target, shown = Object(dict(manifest)), str(value).lower() if isinstance(value, bool) else str(value)
    old = str(target.get(path, default))
    return Edit(target, path.removeprefix("spec.").replace('"', ""), old, shown, lambda data: put(data, path, value))


def more_quota(node: Node, slot: Slot, key: str, old: int, more: int) -> Edit:
    """`key` is nominalQuota, borrowingLimit or lendingLimit."""
    new = readable(slot.resource, old + more)

    def apply(data: dict[str, Any]) -> None:
        for flavor in (each for group in data["spec"]["resourceGroups"] for each in group["flavors"]):
            for resource in flavor["resources"]:
                if (flavor["name"], resource["name"]) == slot:
                    resource[key] = new

    return Edit(Object(dict(node.manifest)), f"the {key} for {slot}", readable(slot.resource, old), new, apply)


def covering(queue: Node, resource: str) -> Edit:
    """It adds the resource to the first resource group, with no quota yet."""

    def apply(data: dict[str, Any]) -> None:
        group = get(data, "spec.resourceGroups[0]")
        group["coveredResources"].append(resource)
        for flavor in group["flavors"]:
            flavor["resources"].append({"name": resource, "nominalQuota": 0})

    return Edit(Object(dict(queue.manifest)), f"coveredResources {resource}", "", resource, apply)


def in_words(changes: Sequence[Change]) -> str:
    """Of changes that were made one after the other, some perhaps to the same field."""
    edits: dict[tuple[str, str], tuple[str, str]] = {}
    nodes: dict[str, int] = {}
    for change in changes:
        if isinstance(change, NewNodes):
            nodes[change.like.name] = nodes.get(change.like.name, 0) + change.count
        else:
            key = str(change.target), change.field
            edits[key] = edits.get(key, (change.old,))[0], change.new
    words = []
    for (target, field), (old, new) in edits.items():
        if old:
            words.append(f"in {target}, change {field} from {old} to {new}")
        else:
            words.append(f"in {target}, add {new} to the coveredResources")
    words += [f"add {count} node{'s' * (count > 1)} like {name}" for name, count in nodes.items()]
    return "; ".join(words)
