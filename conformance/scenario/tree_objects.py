"""The objects that a queue script has made. It also plays the controllers of bare Workloads and of their checks."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from conformance.history.record import Operation
from conformance.history.requests import merge_patch
from conformance.inputs.fieldpaths import get
from conformance.kube.client import ApiError
from conformance.kube.objects import NODE, POD, POD_TEMPLATE, PROVISIONING_REQUEST, WORKLOAD, Object, time_text
from conformance.scenario import autoscaler, cleanup, short_form
from conformance.scenario.checks import set_active
from conformance.scenario.faults import Fault
from conformance.scenario.fleet import Fleet
from conformance.scenario.nodes import USUAL_LABELS
from conformance.scenario.operations import NothingToActOn
from conformance.scenario.queues import Flavor
from conformance.scenario.scenario import Scenario
from conformance.scenario.short_form import NAMESPACE, Fields, kind_of, manifest_of, name_of
from conformance.scenario.tree_jobs import TreeJobs
from conformance.scenario.workloads import as_ready, without_quota
from conformance.scenario.workspace import DeletionPolicy

if TYPE_CHECKING:
    from conformance.scenario.queue_script import QueueScript

# A fault that has struck nothing is lifted after so many steps.
_STEPS_OF_A_FAULT = 3
_ALWAYS_WATCHED = ("ClusterQueue", "LocalQueue", "ResourceFlavor")
_NEVER_WATCHED = {"Namespace", "WorkloadPriorityClass", "DeviceClass"}
_WATCHED_WITH = {"Node": [POD], "ProvisioningRequestConfig": [PROVISIONING_REQUEST, POD_TEMPLATE]}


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
        self.jobs = TreeJobs(scenario, self.prefix)
        self._has_jobs = False
        self._faults: list[tuple[int, Fault]] = []
        """Each with the step that has set it."""
        self._evicted_at: dict[str, int] = {}
        self._cannot_stop: set[tuple[str, int]] = set()
        """The versions of evicted Workloads for which giving up the quota has been refused."""

    def open(self, script: "QueueScript") -> None:
        """Watches what the laws need in order to judge it."""
        self._has_jobs = bool(script.job)
        names = {*_ALWAYS_WATCHED, *(kind_of(step.target or "") for step in script.operations)} - _NEVER_WATCHED
        self._scenario.watch(*(kind for name, kind in short_form.KINDS.items() if name in names))
        for name in names & _WATCHED_WITH.keys():
            self._scenario.watch(*_WATCHED_WITH[name])

    def during_wait(self, step: str) -> None:
        self.stop_evicted()

    @property
    def targets(self) -> list[str]:
        return [
            *(target for target in self._stored if target != NAMESPACE),
            *(f"Job/{name}" for name in self.jobs.names),
        ]

    def begin_step(self) -> None:
        self.steps += 1
        for fault in (fault for step, fault in self._faults if self.steps - step > _STEPS_OF_A_FAULT):
            fault.lift()
        if self._has_jobs:
            self.jobs.replace_pods()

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
        with self.refusals():
            if kind_of(target) == "Job":
                self.jobs.submit(name_of(target), fields)
            elif kind_of(target) == "Worker":
                self._fleet.add(name_of(target), fields)
            else:
                self._create(target, fields)

    @property
    def _fleet(self) -> Fleet:
        self._scenario.fleet = self._scenario.fleet or Fleet(self._scenario, self.prefix)
        return self._scenario.fleet

    def _create(self, target: str, fields: Fields) -> None:
        kind, manifest = kind_of(target), manifest_of(target, fields, self.prefix)
        if kind == "Node" and self._has_jobs:
            manifest["metadata"]["labels"] |= USUAL_LABELS
        stored = self._stored[target] = self._scenario.create(manifest)
        self._fields[target] = fields
        if kind == "AdmissionCheck" and short_form.is_answered_by_script(fields):
            set_active(self._workspace, stored, fields.get("active", True))
        elif kind == "ResourceFlavor" and self._has_jobs:
            self._make_usable(stored)
        elif kind == "Workload" and fields.get("podsReady"):
            self._report_pods(target, is_ready=True)

    def _make_usable(self, flavor: Object) -> None:
        """Unless it has a topology, and so the script's nodes, it gets a node that holds any number of Pods."""
        node_labels, nodes = flavor.get("spec.nodeLabels", {}), self._scenario.nodes
        has_node = any(node_labels.items() <= node.labels.items() for node in nodes.simulated)
        if not has_node and not flavor.get("spec.topologyName"):
            nodes.add(node_labels)
        self._scenario.flavors[flavor.name] = Flavor(
            flavor.name, node_labels, flavor.get("spec.tolerations", []), flavor
        )

    def _report_pods(self, target: str, is_ready: bool) -> None:
        """As its job's controller would."""

        def change(data: dict[str, Any]) -> None:
            has_run = Object(data).has("Admitted") and Object(data).has("PodsReady")
            as_ready(data, is_ready, "Started" if is_ready else "WaitForRecovery" if has_run else "WaitForStart")

        self.write_status(target, f"reports as {'ready' if is_ready else 'not ready'} the Pods of", change)

    def change(self, target: str, changes: Mapping[str, Any]) -> None:
        with self.refusals():
            if kind_of(target) == "Job":
                self.jobs.change(name_of(target), changes)
            elif kind_of(target) == "Worker":
                self._fleet.change(name_of(target), changes)
            else:
                self._change(target, changes)

    def _change(self, target: str, changes: Mapping[str, Any]) -> None:
        stored = self._existing(target)
        try:
            fields = short_form.changed(self._fields[target], changes)
        except LookupError as error:
            raise NothingToActOn(f"{target}: {error}") from None
        old, new = (manifest_of(target, each, self.prefix) for each in (self._fields[target], fields))
        patch = merge_patch(old, new)
        if kind_of(target) == "Workload" and "active" in changes:  # Kueue writes that field too
            patch.setdefault("spec", {})["active"] = changes["active"]
        if kind_of(target) == "AdmissionCheck" and "active" in changes:
            set_active(self._workspace, stored, fields.get("active", True))
        elif kind_of(target) == "Workload" and "podsReady" in changes:
            self._report_pods(target, bool(changes["podsReady"]))
        elif not patch:
            raise NothingToActOn(f"{target} is so already")
        if patch:
            self._patch(f"sets {dict(changes)} on {stored}", stored, patch)
            self._scenario.flavors.pop(stored.name, None)  # the laws cannot tell which of its versions a Pod was given
        self._fields[target] = fields

    def _patch(self, action: str, stored: Object, patch: dict[str, Any]) -> None:
        """Of the kinds that a script makes, only a Node has fields in its status."""
        if status := patch.pop("status", None):
            for condition in status.get("conditions", []):
                condition["lastTransitionTime"] = time_text()
            self._workspace.patch(action, stored, {"status": status}, "status")
        if patch:
            self._workspace.patch(action, stored, patch)

    def remove(self, target: str, policy: DeletionPolicy = "Background") -> None:
        if kind_of(target) == "Job":
            self.jobs.remove(name_of(target), policy)
            return
        stored = self._existing(target)
        self._scenario.delete(stored, force=stored.kind == POD)  # no kubelet would end it
        del self._stored[target]
        if stored.kind in self._scenario.history.kinds:
            self._workspace.recorder.await_deletion(stored)
        if stored.kind == NODE and self._has_jobs:
            self._scenario.nodes.collect_pods_of(stored)

    def write_status(self, target: str, action: str, change: Any, do: str = "edit") -> None:
        with self.refusals():
            self._workspace.update(f"{action} {self._stored[target]}", self.now(target), change, "status", do=do)

    def provision(self, target: str, answer: Mapping[str, Any]) -> None:
        """The autoscaler answers a Workload's newest request. It revokes only what it has provisioned."""
        workload, check = self.now(target), self.prefix + answer["check"]
        requests = self._scenario.history.current(PROVISIONING_REQUEST)
        request = next((each for each in reversed(requests) if autoscaler.is_request_of(each, workload, check)), None)
        if not request or not autoscaler.may_follow(request, answer["condition"]):
            raise NothingToActOn(f"{target} has no ProvisioningRequest that could be {answer['condition']}")
        with self.refusals():
            autoscaler.answer(self._workspace, request, answer["condition"], answer.get("details"))

    def fail_write(self, write: Mapping[str, Any]) -> None:
        faults, status = self._scenario.faults, write.get("status", 500)
        rule = faults.rule(
            "lost-reply" if status == HTTPStatus.GATEWAY_TIMEOUT else "failed-write", "kueue", write["resource"]
        )
        rule = replace(rule, verb=write["verb"], nth=write.get("nth", 1), status=status)
        self._faults.append((self.steps, faults.set(rule)))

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
            if not _is_being_evicted(workload.data) or f"Workload/{workload.name}" not in self._fields:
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
        bare = (f"Workload/{each.name}" for each in current if each.get("status.admission"))
        return frozenset([*bare, *(f"Job/{name}" for name in self.jobs.holders())])

    def discard(self) -> None:
        """Deletes what is left, and waits for nothing."""
        if self._has_jobs:
            cleanup.stop_jobs(self._scenario)
            cleanup.remove_cluster_wide(self._scenario, keep_namespace=True)
        if self._scenario.fleet:
            self._scenario.fleet.discard()
        for stored in (each for target, each in reversed(self._stored.items()) if target != NAMESPACE):
            self._workspace.client.delete(stored, gracePeriodSeconds=0)

    @contextlib.contextmanager
    def refusals(self) -> Iterator[None]:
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
