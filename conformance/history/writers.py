"""Who wrote a change, as far as the object's managedFields tell."""

from collections.abc import Mapping
from typing import Any

from conformance.kube.objects import Object


def writer_of(before: Object | None, after: Object) -> str | None:
    """The field manager, or None if no single one stands out. A write that only removes fields leaves no trace.

    The writer's entry gains the fields that it sets, and a new time. Times are in seconds, so a manager that changes
    its own fields again at once shows only as the owner of what changed.
    """
    old = {_identity(entry): entry for entry in before.managed_fields} if before else {}
    writers = {entry.get("manager") for entry in after.managed_fields if _advanced(old.get(_identity(entry)), entry)}
    if before and not writers:
        owners = (e for e in after.managed_fields if _owns_a_change(e.get("fieldsV1", {}), before.data, after.data))
        writers = {entry.get("manager") for entry in owners}
    return writers.pop() if len(writers) == 1 else None


def _identity(entry: Mapping[str, Any]) -> tuple[object, ...]:
    return entry.get("manager"), entry.get("operation"), entry.get("subresource")


def _advanced(old: Mapping[str, Any] | None, new: Mapping[str, Any]) -> bool:
    return not old or old.get("time") != new.get("time") or _gained(old.get("fieldsV1", {}), new.get("fieldsV1", {}))


def _gained(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    return old != new and any(key not in old or _gained(old[key], inner) for key, inner in new.items())


def _owns_a_change(fields: Mapping[str, Any], old: Any, new: Any) -> bool:
    """A list counts as one field."""
    if old == new or new is None:
        return False
    if not isinstance(old, dict) or not isinstance(new, dict) or not fields:
        return True
    names = {key.removeprefix("f:"): inner for key, inner in fields.items() if key.startswith("f:")}
    return any(_owns_a_change(inner, old.get(name), new.get(name)) for name, inner in names.items())
