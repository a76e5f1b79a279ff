"""The newest version of every Workload and Pod, in all namespaces. A snapshot has too many for a history of them."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from conformance.errors import HarnessError
from conformance.kube.client import Client
from conformance.kube.objects import Kind, Object
from conformance.kube.watch import Watch
from conformance.stack.timeouts import Timeouts

T = TypeVar("T")
_GUARD_SECONDS = 0.25


class Live:
    def __init__(self, client: Client, timeouts: Timeouts) -> None:
        self.client = client
        self.timeouts = timeouts
        self.on_change: list[Callable[[Object | None, Object | None], None]] = []
        """Each gets an object's earlier version and its new one, of which either may be None."""
        self.changed = threading.Condition()
        self._objects: dict[Kind, dict[str, Object]] = defaultdict(dict)
        self._watches: list[Watch] = []
        self._gap: str | None = None
        self._changed_at = time.monotonic()

    def watch(self, kind: Kind) -> None:
        self._watches.append(Watch(self.client, kind, None, "", self._note, self._note_gap, self.timeouts.request))

    def close(self) -> None:
        for watch in self._watches:
            watch.stop()

    def _note(self, type: str, item: Object) -> None:
        with self.changed:
            known = self._objects[item.kind]
            before = known.get(item.uid)
            if type == "DELETED":
                known.pop(item.uid, None)
            else:
                known[item.uid] = item
            self._changed_at = time.monotonic()
            for listener in self.on_change:
                listener(before, known.get(item.uid))
            self.changed.notify_all()

    def _note_gap(self, why: str) -> None:
        self._gap = why

    def all(self, kind: Kind) -> list[Object]:
        with self.changed:
            return list(self._objects[kind].values())

    def get(self, kind: Kind, uid: str) -> Object | None:
        return self._objects[kind].get(uid)

    def quiet_for(self) -> float:
        return time.monotonic() - self._changed_at

    def check(self) -> None:
        """Raises if a program has ended, or changes were lost."""
        self.client.guard()
        if self._gap:
            raise HarnessError(self._gap)

    def wait(self, probe: Callable[[], T], seconds: float) -> T:
        """Until the probe gives something true, or the time is up. Returns what it gave last."""
        deadline = time.monotonic() + seconds
        while True:
            with self.changed:
                found = self.changed.wait_for(probe, min(_GUARD_SECONDS, deadline - time.monotonic()))
            if found or time.monotonic() >= deadline:
                return found
            self.check()

    def await_object(self, kind: Kind, uid: str) -> None:
        if not self.wait(lambda: self.get(kind, uid), self.timeouts.test):
            raise HarnessError(f"the API server does not show the restored {kind.kind}s")
