"""The objects that a queue script has made. It also plays the controller of their jobs, and of their checks."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from conformance.history.record import Operation
from conformance.inputs.fieldpaths import get
from conformance.kube.client import ApiError
from conformance.kube.objects import POD, WORKLOAD, Object, time_text
from conformance.scenario import short_form
from conformance.scenario.checks import set_active
from conformance.scenario.operations import NothingToActOn
from conformance.scenario.scenario import Scenario
from conformance.scenario.short_form import NAMESPACE, Fields, kind_of, manifest_of
from conformance.scenario.workloads import without_quota


class TreeObjects:
    """Each is known by its target, such as `ClusterQueue/a`."""

    def __init__(self, scenario: Scenario) -> None:
        self.prefix = f"{scenario.id}-"
        self.steps = 0
        """How many have been begun. A Workload with `stopsAfter` keeps its quota for so many after its eviction."""
        self._scenario = scenario
        self._workspace = scenario.workspace
        self._fields: dict[str, Fields] = {NAMESPACE: {}}
        self._stored: dict[str, Object] = {NAMESPACE: scenario.namespace}
        self._evicted_at: dict[str, int] = {}
        self._cannot_stop: set[tuple[str, int]] = set()
        """The versions of evicted Workloads for which giving up the quota has been refused."""

    @property
    def targets(self) -> list[str]:
        return [target for target in self._stored if target != NAMESPACE]

    def now(self, target: str) -> Object:
        """Its newest version, of a kind that is watched."""
        stored = self._existing(target)
        for item in self._scenario.history.current(stored.kind):
            if item.uid == stored.uid:
                return item
        raise NothingToActOn(f"{target} has gone")

    def _existing(self, target: str) -> Object:
        if target not in self._stored:
            raise NothingToActOn(f"there is no {target}")
        return self._stored[target]

    def create(self, target: str, fields: Fields) -> None:
        if target == NAMESPACE:
            self.change(target, fields)
            return
        with self._refusals():
            self._stored[target] = self._scenario.create(manifest_of(target, fields, self.prefix))
        self._fields[target] = fields
        if kind_of(target) == "AdmissionCheck":
            set_active(self._workspace, self._stored[target], fields.get("active", True))

    def change(self, target: str, changes: Mapping[str, Any]) -> None:
        stored = self._existing(target)
        try:
            fields = short_form.changed(self._fields[target], changes)
        except LookupError as error:
            raise NothingToActOn(f"{target}: {error}") from None
        old, new = (manifest_of(target, each, self.prefix) for each in (self._fields[target], fields))
        patch = _difference(old, new)
        if kind_of(target) == "Workload" and "active" in changes:  # Kueue writes that field too
            patch.setdefault("spec", {})["active"] = changes["active"]
        with self._refusals():
            if kind_of(target) == "AdmissionCheck" and "active" in changes:
                set_active(self._workspace, stored, fields.get("active", True))
            elif not patch:
                raise NothingToActOn(f"{target} is so already")
            else:
                self._patch(f"sets {dict(changes)} on {stored}", stored, patch)
        self._fields[target] = fields

    def _patch(self, action: str, stored: Object, patch: dict[str, Any]) -> None:
        """Of the kinds that a script makes, only a Node has fields in its status."""
        if status := patch.pop("status", None):
            for condition in status.get("conditions", []):
                condition["lastTransitionTime"] = time_text()
            self._workspace.patch(action, stored, {"status": status}, "status")
        if patch:
            self._workspace.patch(action, stored, patch)

    def remove(self, target: str) -> None:
        stored = self._existing(target)
        self._scenario.delete(stored, force=stored.kind == POD)  # no kubelet would end it
        del self._stored[target]
        if stored.kind in self._scenario.history.kinds:
            self._workspace.recorder.await_deletion(stored)

    def write_status(self, target: str, action: str, change: Any, do: str = "edit") -> None:
        with self._refusals():
            self._workspace.update(f"{action} {self._stored[target]}", self.now(target), change, "status", do=do)

    def answer(self, target: str, answer: Mapping[str, Any]) -> None:
        """A check's controller answers only for a Workload that has quota."""
        name, given = self.prefix + answer["check"], {key: value for key, value in answer.items() if key != "check"}

        def change(data: dict[str, Any]) -> None:
            listed = [each for each in get(data, "status.admissionChecks", []) if each["name"] == name]
            if not listed or not get(data, "status.admission"):
                raise NothingToActOn(f"{target} has no quota, or does not list that check")
            listed[0].pop("requeueAfterSeconds", None)
            listed[0] |= {"message": "the test's answer", "lastTransitionTime": time_text(), **given}

        self._existing(target)
        self.write_status(target, f"answers {answer['state']} for", change)

    def stop_evicted(self) -> bool:
        """Has each evicted Workload whose job has stopped give up its quota. Whether there was any."""
        stopped = False
        for workload in self._scenario.history.current(WORKLOAD):
            if not _is_being_evicted(workload.data):
                self._evicted_at.pop(workload.uid, None)
                continue
            since = self._evicted_at.setdefault(workload.uid, self.steps)
            target, version = f"Workload/{workload.name}", (workload.uid, workload.version)
            if self.steps - since >= self._fields[target].get("stopsAfter", 0) and version not in self._cannot_stop:
                stopped = True
                try:
                    self.write_status(target, "stops the job of", _give_up_quota, "give-up-quota")
                except NothingToActOn:
                    self._cannot_stop.add(version)
        return stopped

    def holders(self) -> frozenset[str]:
        """The targets of the Workloads that have quota."""
        current = self._scenario.history.current(WORKLOAD)
        return frozenset(f"Workload/{each.name}" for each in current if each.get("status.admission"))

    def discard(self) -> None:
        """Deletes what is left, and waits for nothing."""
        for target in reversed(self.targets):
            self._workspace.client.delete(self._stored[target], gracePeriodSeconds=0)

    @contextlib.contextmanager
    def _refusals(self) -> Iterator[None]:
        """A refusal is a fine answer to any request. A server's error is not, and goes into the record."""
        try:
            yield
        except ApiError as error:
            if "failed calling webhook" in error.message:
                raise
            do = "server-error" if error.status >= 500 else "note"
            self._workspace.record(Operation(do=do), f"is answered {error.status}: {error.message[:600]}")
            raise NothingToActOn(error.message) from None


def _is_being_evicted(data: dict[str, Any]) -> bool:
    workload = Object(data)
    return bool(workload.get("status.admission")) and workload.has("Evicted") and not workload.has("Finished")


def _give_up_quota(data: dict[str, Any]) -> None:
    if not _is_being_evicted(data):
        raise NothingToActOn("it is no longer being evicted")
    without_quota(data)


def _difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """As a JSON merge patch."""
    patch: dict[str, Any] = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if old.get(key) != value:
            are_maps = isinstance(value, dict) and isinstance(old.get(key), dict)
            patch[key] = _difference(old[key], value) if are_maps else value
    return patch
