"""The changes that one test saw, who wrote each, and the test's own actions among them."""

import bisect
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from conformance.errors import HarnessError
from conformance.inputs.models import Model, Name
from conformance.kube.objects import LOCAL_QUEUE, Kind, Object
from conformance.stack.variant import Role


class Operation(Model):
    """One action of a user, an admin or a node. `scenario/operations.py` says what each name means."""

    do: str
    target: str | None = None
    """In a history: the UID of the object that it acted on. In a script, the target is the job or its queue."""
    set: dict[str, Any] = {}
    """For `edit`: the settings to change, in one write."""
    of: Name | None = None
    """For an operation on a Pod: its pod set. The last running Pod is taken."""
    role: Role | None = None
    """For `restart`."""
    until: str | None = None
    """For `await`: the state that the job must then reach."""


@dataclass(frozen=True)
class Change:
    """One version of an object, as a watch delivered it."""

    index: int
    seconds: float
    type: str
    """ADDED, MODIFIED or DELETED."""
    object: Object
    writer: str | None = None
    """The field manager that wrote this version, if the API server's record tells."""


@dataclass(frozen=True)
class Action:
    """Something that the test did."""

    index: int
    seconds: float
    text: str
    """For a timeline."""
    operation: Operation
    may_stop: int | None = None
    """How many running Pods it calls for stopping. None for any number."""

    @property
    def harmless(self) -> bool:
        return self.may_stop == 0


class _Versions:
    """The changes to one kind. A wait asks again and again how things stood at one point, so a cursor keeps that."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.current: dict[str, Object] = {}
        self._cursor = 0
        self._standing: dict[str, Change] = {}
        """The last change to each object that existed before the cursor, oldest first."""

    def append(self, change: Change) -> None:
        self.changes.append(change)
        if change.type == "DELETED":
            self.current.pop(change.object.uid, None)
        else:
            self.current[change.object.uid] = change.object

    def since(self, mark: int) -> list[Change]:
        first = bisect.bisect_left(self.changes, mark, key=lambda change: change.index)
        if not first:
            return list(self.changes)
        if first < self._cursor:
            self._cursor, self._standing = 0, {}
        for change in self.changes[self._cursor : first]:
            self._standing.pop(change.object.uid, None)
            if change.type != "DELETED":
                self._standing[change.object.uid] = change
        self._cursor = first
        return [*self._standing.values(), *self.changes[first:]]


class Record:
    """In order of arrival. That is the true order within a kind, and proves nothing across kinds."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.entries: list[Change | Action] = []
        self.last_action = 0
        self._began = time.monotonic()
        self._versions: dict[Kind, _Versions] = {}
        self._has_ended = False
        self.gap: str | None = None
        self._last_activity = 0.0
        self.also_busy: list[Record] = []
        """A change in this record ends their quiet too."""

    def age(self) -> float:
        """Seconds since the record began."""
        return time.monotonic() - self._began

    def open(self, kind: Kind) -> None:
        self._versions.setdefault(kind, _Versions())

    @property
    def kinds(self) -> list[Kind]:
        """Those that are being recorded."""
        return list(self._versions)

    def add(self, type: str, changed: Object, writer: str | None = None) -> None:
        with self.changed:
            before = self._of(changed.kind).current.get(changed.uid)
            if type != "DELETED":
                writer = writer or writer_of(before, changed)
            if before:
                before.managed_fields = []  # only the newest version's are needed
            self._append(Change(len(self.entries), self.age(), type, changed, writer))
            if not (type == "MODIFIED" and before and _is_routine(before, changed)):
                for record in (self, *self.also_busy):
                    record.end_quiet()
            self.changed.notify_all()

    def note(self, action: str, harmless: bool = False, target: str | None = None, may_stop: int | None = None) -> None:
        """Call it before acting, so that the action precedes its effects."""
        self.note_operation(Operation(do="note", target=target), action, 0 if harmless else may_stop)

    def note_operation(self, operation: Operation, text: str, may_stop: int | None) -> None:
        with self.changed:
            self.last_action, self._last_activity = len(self.entries), self.age()
            self._append(Action(len(self.entries), self.age(), text, operation, may_stop))

    def note_fault(self, action: str, at: float) -> None:
        """What the proxy did, `at` a time of `time.monotonic`. No wait takes it for the test's last action."""
        with self.changed:
            self._last_activity = self.age()
            self._append(Action(len(self.entries), at - self._began, action, Operation(do="fault"), may_stop=0))

    def _append(self, entry: Change | Action) -> None:
        if self._has_ended:
            raise HarnessError("this copy of the history is only for reading")
        self.entries.append(entry)
        if isinstance(entry, Change):
            self._of(entry.object.kind).append(entry)

    def fill(self, kinds: Iterable[Kind], entries: Iterable[Change | Action]) -> None:
        """Makes this empty record one that has those entries, and takes no more."""
        for kind in kinds:
            self.open(kind)
        for entry in entries:
            self._append(entry)
            if isinstance(entry, Action) and entry.operation.do != "fault":
                self.last_action = entry.index
        self._has_ended = True

    def report_gap(self, cause: str) -> None:
        with self.changed:
            self.gap = self.gap or cause
            self.changed.notify_all()

    def check_no_gap(self) -> None:
        if self.gap:
            raise HarnessError(self.gap)

    def end_quiet(self) -> None:
        """For an action that takes effect long after it was recorded. The quiet before that shows nothing."""
        self._last_activity = self.age()

    def quiet_for(self) -> float:
        """The seconds since the last entry, other than a write that a controller repeats for as long as it runs."""
        return self.age() - self._last_activity

    def mark(self) -> int:
        """The place of the next entry, for use as `since`."""
        return len(self.entries)

    def _of(self, kind: Kind) -> _Versions:
        if kind not in self._versions:  # an empty list would make every "never" true
            raise HarnessError(f"{kind.kind} objects are not being recorded; call scenario.watch() first")
        return self._versions[kind]

    def current(self, kind: Kind) -> list[Object]:
        """The newest version of each object of that kind that has not been deleted."""
        with self.changed:
            return list(self._of(kind).current.values())

    def changes(self, kind: Kind, since: int = 0) -> list[Change]:
        """How each object stood at `since`, and then every change."""
        with self.changed:
            return self._of(kind).since(since)

    def view(self, every_version: bool = False, picks: Callable[[Object], bool] = bool) -> dict[str, list[Any]]:
        """The objects by the name of their kind, for JMESPath."""
        found: dict[str, list[Any]] = defaultdict(list)
        with self.changed:
            for kind, versions in self._versions.items():
                objects = [change.object for change in versions.changes] if every_version else self.current(kind)
                found[kind.kind] += [item.data for item in objects if picks(item)]
        return dict(found)


def _is_routine(before: Object, after: Object) -> bool:
    """A scheduler's new words for refusing the same Pod, or Kueue's next sample of a LocalQueue's usage."""
    if after.kind == LOCAL_QUEUE and after.get("status.fairSharing.admissionFairSharingStatus"):
        old, new = ((each.get("spec"), each.get("status", {}) | {"fairSharing": None}) for each in (before, after))
        return old == new
    return _is_refused(before) and _is_refused(after)


def _is_refused(item: Object) -> bool:
    return item.has("PodScheduled", False, "Unschedulable") and not item.deleting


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
