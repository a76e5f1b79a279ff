"""Playing the controllers of the Workloads that have no job here, until Kueue has nothing left to do."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from conformance.check.cluster.live import Live
from conformance.check.stand_ins import StandIns
from conformance.errors import HarnessError, Violation
from conformance.kube.client import ignoring
from conformance.kube.objects import POD, WORKLOAD, Object
from conformance.scenario import workloads

_PREEMPTOR = re.compile(r"\(UID: ([\w-]+)")
_MOST_PREEMPTIONS = 5
_TEND_SECONDS = 0.05


@dataclass(frozen=True)
class Eviction:
    victim: Object
    reason: str
    """That of its Preempted condition, or else of its Evicted condition."""
    preemptor: str | None
    """A UID."""


def holds_quota(workload: Object) -> bool:
    return workload.has("QuotaReserved") and not workload.has("Finished")


def reservation_of(workload: Object) -> tuple[object, ...]:
    """It differs after every decision of Kueue's about the Workload."""
    if not holds_quota(workload):
        return ()
    return workload.condition("QuotaReserved")["lastTransitionTime"], workload.has("Evicted")


class Simulation:
    """A restored Workload is left as it was saved until Kueue decides something about it."""

    def __init__(self, live: Live, stand_ins: StandIns, kueue_config: Mapping[str, Any]) -> None:
        self.evictions: list[Eviction] = []
        self.restored: dict[str, tuple[object, ...]] = {}
        """By UID, the reservation that each was written with."""
        self.pods_of: dict[str, list[Object]] = defaultdict(list)
        """By the UID of a restored Workload."""
        self.on_tend: list[Callable[[], None]] = []
        self._live = live
        self._stand_ins = stand_ins
        self._waits_for_pods = bool(kueue_config.get("waitForPodsReady"))
        self._due: dict[str, Object] = {}
        self._waited_for: set[Hashable] = set()
        live.on_change.append(self._note)

    def _note(self, before: Object | None, now: Object | None) -> None:
        item = now or before
        if not item or item.kind != WORKLOAD:
            return
        if now and before and now.has("Evicted") and not before.has("Evicted"):
            cause = now.condition("Preempted" if workloads.is_evicted_for(now, "Preempted") else "Evicted")
            preemptor = _PREEMPTOR.search(cause.get("message", ""))
            self.evictions.append(Eviction(now, cause.get("reason", "Preempted"), preemptor and preemptor[1]))
        if now and self._needs_tending(now):
            self._due[item.uid] = now
        else:
            self._due.pop(item.uid, None)

    def _needs_tending(self, workload: Object) -> bool:
        if not holds_quota(workload) or reservation_of(workload) == self.restored.get(workload.uid):
            return False
        is_unready = self._waits_for_pods and workload.uid in self.restored and not workload.has("PodsReady")
        return workload.has("Evicted") or not workload.has("Admitted") or is_unready

    def _tend(self) -> None:
        client = self._live.client
        with self._live.changed:
            due = list(self._due.values())
        for workload in (each for each in due if each.uid in self.restored):
            with ignoring(404):
                if workload.has("Evicted"):
                    for pod in self.pods_of.pop(workload.uid, []):
                        client.delete(pod, gracePeriodSeconds=0)
                    client.update(workload, _stop_if_evicted, "status")
                elif workload.has("Admitted"):
                    client.update(workload, lambda data: workloads.as_ready(data, True, "Started"), "status")
        self._stand_ins.tend(due, [each for each in self._live.all(POD) if not each.get("spec.nodeName")])
        for hook in self.on_tend:
            hook()

    def settle(
        self, open_work: Callable[[], Set[Hashable]] = set, until: Callable[[], object] = bool, is_tended: bool = True
    ) -> None:
        """Returns at rest, or as soon as `until` holds.

        `open_work` names what a controller should have yet to do. For each such thing, once, it waits for as long as a
        controller may take.
        """
        live, timeouts, began = self._live, self._live.timeouts, time.monotonic()
        earlier = len(self.evictions)
        work: Set[Hashable] | None = None
        while True:
            if is_tended:
                self._tend()
            if live.wait(until, _TEND_SECONDS * (1 if self._due else 4)):
                return
            live.check()
            self._refuse_loops(earlier, began)
            quiet = min(live.quiet_for(), time.monotonic() - began)
            if quiet < timeouts.rest:
                work = None
                continue
            if work is None:
                with live.changed:
                    due = {(uid, each.version) for uid, each in self._due.items() if is_tended}
                work = {*open_work(), *due} - self._waited_for
            if not work or quiet > timeouts.stuck:
                self._waited_for |= work
                return

    def _refuse_loops(self, earlier: int, began: float) -> None:
        counts = Counter(each.victim.name for each in self.evictions[earlier:])
        for name, count in counts.most_common(1):
            if count >= _MOST_PREEMPTIONS:
                raise Violation("[program.rests] Kueue comes to rest", f"it has evicted {name} {count} times in a row")
        if time.monotonic() - began > (limit := self._live.timeouts.test):
            raise HarnessError(f"the Workloads still change after {limit:g} s")


def _stop_if_evicted(data: dict[str, Any]) -> None:
    """The version that called for it may be an old one."""
    if Object(data).has("Evicted") and Object(data).has("QuotaReserved"):
        workloads.without_quota(data)
