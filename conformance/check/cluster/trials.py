"""Making a change, seeing whether Kueue then lets a Workload in, and taking the change back."""

import copy
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from conformance import labels
from conformance.check.cluster.changes import Change, Edit, NewNodes, in_words
from conformance.check.cluster.diagnosis import Diagnosis
from conformance.check.cluster.live import Live
from conformance.check.cluster.restoring import Restorer
from conformance.check.cluster.simulation import Simulation, holds_quota, reservation_of
from conformance.check.stand_ins import ready_node
from conformance.kube.client import ApiError
from conformance.kube.objects import WORKLOAD, Object

# Others that wait may take what a change has freed, and one change may bring up the next obstacle.
MOST_ROUNDS = 5


class Trials:
    """Every Workload must be a restored one, since only those can be put back as they were."""

    def __init__(self, live: Live, simulation: Simulation, restorer: Restorer) -> None:
        self._live = live
        self._simulation = simulation
        self._restorer = restorer
        self._before: dict[str, Object] | None = None
        self._pods_before: dict[str, list[Object]] = {}
        self._undo: list[Callable[[], object]] = []
        self._numbers = itertools.count()
        self.count = 0
        """How many times changes have been made."""

    def smallest_change(self, uids: Sequence[str], diagnose: Callable[[], Diagnosis]) -> str | None:
        """That gives quota to all these Workloads. None if it finds none."""

        def have_quota() -> bool:
            return all(holds_quota(self._live.get(WORKLOAD, uid) or Object({})) for uid in uids)

        if not self._reset() or have_quota():
            return None
        first = {kind: changes for kind, changes in diagnose().changes.items() if changes}
        for kind in sorted(first):
            if not self._reset():
                return None
            made: list[Change] = []
            changes = first[kind]
            for _ in range(MOST_ROUNDS):
                if not changes or not self.make(changes):
                    break
                made += changes
                self._simulation.settle(until=have_quota)
                if have_quota():
                    return in_words(made)
                further = {each: found for each, found in diagnose().changes.items() if found}
                changes = next((further[each] for each in sorted(further) if each == kind or each not in first), [])
        return None

    def make(self, changes: Sequence[Change]) -> bool:
        """False if Kueue refuses one."""
        try:
            for change in changes:
                if isinstance(change, Edit):
                    self._edit(change)
                else:
                    self._add_nodes(change)
        except ApiError as error:
            if error.status >= 500:
                raise
            return False
        self.count += 1
        return True

    def _edit(self, edit: Edit) -> None:
        client, was = self._live.client, dict[str, Any]()

        def apply(data: dict[str, Any]) -> None:
            was.update(copy.deepcopy(data))
            edit.apply(data)

        def undo(data: dict[str, Any]) -> None:
            data["spec"], data["metadata"]["labels"] = was["spec"], was["metadata"].get("labels")

        client.update(edit.target, apply)
        self._undo.append(lambda: client.update(edit.target, undo))

    def _add_nodes(self, change: NewNodes) -> None:
        client, like = self._live.client, change.like
        marks = {key: value for key, value in like.labels.items() if key != labels.HOSTNAME}
        for number in itertools.islice(self._numbers, change.count):
            node = ready_node(
                f"check-added-{number}", marks, like.get("status.allocatable"), like.get("spec.taints", [])
            )
            self._undo.append(partial(client.delete, client.create(node)))

    def keep_changes(self) -> None:
        self._undo.clear()

    def _reset(self) -> bool:
        """Returns whether the same Workloads have quota as before the first trial."""
        live, simulation = self._live, self._simulation
        if self._before is None:
            self._before = {each.uid: each for each in live.all(WORKLOAD)}
            self._pods_before = dict(simulation.pods_of)
        if self._undo:
            while self._undo:
                self._undo.pop()()
            simulation.settle()
            now = {each.uid: each for each in live.all(WORKLOAD)}
            changed = [each for uid, each in self._before.items() if _differs(each, now.get(uid))]
            for uid in self._pods_before.keys() - simulation.pods_of.keys():
                simulation.pods_of[uid] = self._pods_before[uid]
                self._restorer.write_pods(self._pods_before[uid])
            changed.sort(key=lambda each: not holds_quota(each))
            self._restorer.write([copy.deepcopy(each.data) for each in changed])
            simulation.settle()
        holders = {each.uid for each in live.all(WORKLOAD) if holds_quota(each)}
        return holders == {uid for uid, each in self._before.items() if holds_quota(each)}


def _differs(before: Object, now: Object | None) -> bool:
    return not now or reservation_of(before) != reservation_of(now)
