"""The nodes that a test's Pods run on: simulated ones of its own, perhaps in racks, or the cluster's real ones."""

import contextlib
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any, cast

from conformance import labels
from conformance.errors import HarnessError, NotRunnable
from conformance.kube.client import ApiError
from conformance.kube.objects import NODE, POD, Object, Pod, time_text
from conformance.kube.polling import poll
from conformance.model.topology_request import placement_in
from conformance.providers.real_nodes import container_statuses, why_no_image
from conformance.scenario import pods
from conformance.scenario.queues import Flavor
from conformance.scenario.workspace import Workspace

_FULL = ("Insufficient cpu", "Insufficient memory", "Too many pods")
_NUDGE = f"{labels.DOMAIN}/nudge"
_NUDGE_SECONDS = 3
RACK = f"{labels.DOMAIN}/rack"
HOST = labels.HOSTNAME
USUAL_LABELS = {labels.SIMULATED: "true", "kubernetes.io/os": "linux"}


class Nodes:
    """Adds simulated nodes for a test, or fits its Pods to the real ones."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._real = None if workspace.simulated else workspace.cluster.real
        self._flavors = 0
        self._labels: dict[str, dict[str, str]] = {}
        self._lagging_since: dict[tuple[str, str | None], float] = {}
        self.simulated: list[Object] = []

    def add(
        self,
        node_labels: Mapping[str, str] | None = None,
        resources: Mapping[str, str] | None = None,
        taints: Sequence[Mapping[str, str]] = (),
        name: str = "",
    ) -> Object:
        """A simulated node that only this test's Pods can land on. The test must declare SIMULATED_NODES.

        The test's `id` and a hyphen go before its `name`.
        """
        if self._real:
            raise HarnessError("a test that adds nodes must have needs=[Capability.SIMULATED_NODES]")
        name = f"{self._workspace.id}-{name or f'node-{len(self.simulated)}'}"
        capacity = {"cpu": "64", "memory": "256Gi", "pods": "1000", labels.ACCELERATOR: "2000", **(resources or {})}
        usual = {**USUAL_LABELS, labels.HOSTNAME: name}
        status = {"capacity": capacity, "allocatable": capacity}
        node = NODE.new(name, metadata={"labels": {**usual, **(node_labels or {})}}, status=status)
        node["spec"] = {"taints": list(taints)}
        self.simulated.append(self._workspace.create(node))
        if self._workspace.cluster.real:
            self._await_untainted(name)
        return self.simulated[-1]

    def await_ready(self) -> None:
        def all_ready() -> bool:
            return all(node.has("Ready") for node in self._workspace.client.find(NODE, selector=labels.SIMULATED))

        if not poll(all_ready, timeout := self._workspace.timeouts.start, interval=0.1):
            raise HarnessError(f"the simulated nodes are not ready after {timeout:g} s")

    def _await_untainted(self, name: str) -> None:
        """The node lifecycle controller taints a new node as not ready. A gang refused for that would prove nothing."""

        def usable() -> bool:
            node = self._workspace.client.get(NODE, name)
            return bool(node and node.has("Ready") and not node.get("spec.taints"))

        if not poll(usable, timeout := self._workspace.timeouts.barrier):
            raise HarnessError(f"the simulated node {name} is not ready after {timeout:g} s")

    def lose_contact(self, node: Object, seconds_ago: float = 0) -> None:
        """Makes a simulated node NotReady, as when its kubelet stops answering. Its Pods stay as they are."""
        self._leave_to_test(node, True)
        since = datetime.now(UTC) - timedelta(seconds=seconds_ago)
        ready = {"type": "Ready", "status": "Unknown", "lastTransitionTime": time_text(since)}
        patch = {"status": {"conditions": [ready]}}
        self._workspace.patch(f"makes {node} NotReady", node, patch, "status", harmless=True)

    def regain_contact(self, node: Object) -> None:
        self._leave_to_test(node, False)

    def _leave_to_test(self, node: Object, left: bool) -> None:
        """kwok keeps every node with this label Ready."""
        patch = {"metadata": {"labels": {labels.SIMULATED: str(not left).lower()}}}
        self._workspace.patch(f"{'stops' if left else 'starts'} the kubelet of {node}", node, patch, harmless=True)

    def collect_pods_of(self, node: Object) -> list[Pod]:
        """Ends and removes the Pods of a deleted node, as Kubernetes does after a minute. Returns them."""
        workspace = self._workspace
        workspace.recorder.catch_up_with(POD)
        lost = [cast(Pod, pod) for pod in workspace.history.current(POD) if pod.get("spec.nodeName") == node.name]
        for pod in lost:
            try:  # a batch Job does not let go of a Pod that has not ended
                workspace.patch_unseen(pod, {"status": {"phase": "Failed"}}, "status")
            except ApiError as error:
                if error.status != HTTPStatus.NOT_FOUND:  # its controller may have removed it by now
                    raise
            workspace.delete(pod, force=True)
        return lost

    def for_flavor(self, name: str) -> dict[str, str]:
        """The node labels of a new flavor. Some node that the test may use has them."""
        if not self._real:
            self.add({labels.FLAVOR: name})
            return {labels.FLAVOR: name}
        values, self._flavors = self._real.flavor_values, self._flavors + 1
        if self._flavors > len(values):  # were two flavors to share their labels, a mix-up of the two would pass
            raise NotRunnable(f"it needs {self._flavors} flavors, and the cluster has nodes for {len(values)}")
        # Each test starts at another value, which spreads the Pods.
        first = sum(self._workspace.id.encode())
        return {self._real.flavor_key: values[(first + self._flavors) % len(values)]}

    def ensure_one(self) -> None:
        if not self._real and not self.simulated:
            self.add()

    def fit(self, template: dict[str, Any], state: pods.PodState, requests: Mapping[str, str]) -> None:
        """Makes a sample's Pod template one that these nodes run."""
        real = self._real
        key, values = (real.flavor_key, real.flavor_values) if real else (labels.TEST, [self._workspace.id])
        pods.make_testable(template, key, values, state, requests)
        if real:
            pods.make_runnable(template, real.images["workload"], state == "pending", self._workspace.user)
            template["spec"].pop("imagePullSecrets", None)
            if real.pull_secrets:
                template["spec"]["imagePullSecrets"] = [{"name": name} for name in real.pull_secrets]
            if real.priority_class:
                template["spec"]["priorityClassName"] = real.priority_class

    def tolerate(self, template: dict[str, Any]) -> None:
        """Adds the tolerations that the nodes call for. Simulated nodes have no taints."""
        if self._real and self._real.tolerations:
            spec = template["spec"]
            spec["tolerations"] = [*spec.get("tolerations", []), *map(dict, self._real.tolerations)]

    def image(self, name: str) -> str:
        """`workload` or `mpi`, for a test with the feature real-containers."""
        return self._real.images[name] if self._real else pods.IMAGE

    def check(self, at_end: bool = False) -> None:
        """Raises if a Pod is held up by the cluster, not by a subject. Room may yet come free, so that counts last."""
        if not self._real or not self._workspace.history.entries:
            return
        for pod in self._workspace.history.current(POD):
            self._nudge_kubelet(pod, at_end)
            if cause := why_no_image(pod, at_end):
                raise HarnessError(cause)
            refusal = pod.condition("PodScheduled").get("message", "")
            if at_end and any(sign in refusal for sign in _FULL):
                raise HarnessError(f"the nodes have no room for {pod}: {refusal}")

    def _nudge_kubelet(self, pod: Object, at_end: bool) -> None:
        """Prompts it to show a container its new annotation before the next periodic sync.

        A kubelet looks at a Pod after every change, but can lose one that comes while it is still acting on the last.
        """
        wanted = pod.annotations.get(labels.POD_STATE)
        if not lags(pod):
            self._lagging_since.pop((pod.uid, wanted), None)
            return
        waited = time.monotonic() - self._lagging_since.setdefault((pod.uid, wanted), time.monotonic())
        if at_end and waited > self._workspace.timeouts.step / 2:  # a Pod that never followed is the harness's fault
            raise HarnessError(f"{pod} has not become {wanted} after {waited:.0f} s")
        nudge = f"{wanted}-{int(waited / _NUDGE_SECONDS)}"
        if waited > _NUDGE_SECONDS and pod.annotations.get(_NUDGE) != nudge:
            with contextlib.suppress(ApiError):  # it may have gone
                self._workspace.client.patch(pod, {"metadata": {"annotations": {_NUDGE: nudge}}})

    def labels_of(self, name: str) -> dict[str, str]:
        """Empty for a node that has gone, and was never seen."""
        if name not in self._labels:
            history = self._workspace.history
            watched = [change.object for change in history.changes(NODE)] if NODE in history.kinds else []
            known = next((node for node in (*self.simulated, *reversed(watched)) if node.name == name), None)
            node = known or self._workspace.client.get(NODE, name)
            self._labels[name] = node.labels if node else {}
        return self._labels[name]


def lags(pod: Object) -> bool:
    """Whether a container of it runs, and yet it is not in the state that the test has asked for."""
    wanted = pod.annotations.get(labels.POD_STATE, "pending")
    phase = pod.get("status.phase")
    runs = any("running" in status.get("state", {}) for status in container_statuses(pod))
    if wanted == "pending" or pod.deleting or not runs or phase not in ("Pending", "Running"):
        return False
    return phase == "Pending" or wanted != ("ready" if pod.has("ContainersReady") else "unready")


def topology_request(**annotations: str) -> dict[str, Any]:
    """A template patch with Kueue's `podset-` annotations, as in `topology_request(required_topology=HOST)`."""
    named = {f"{labels.KUEUE}/podset-{name.replace('_', '-')}": value for name, value in annotations.items()}
    return {"metadata": {"annotations": named}}


@dataclass(frozen=True)
class Racks:
    """A Topology with its flavor and simulated nodes."""

    flavor: Flavor
    """Its topology has two levels: `label`, then the host."""
    rack_of: dict[str, str]
    """By the name of each node."""
    label: str = RACK
    topology: str = ""
    nodes: dict[str, Object] = field(default_factory=dict)
    """As they were created, by name."""

    @property
    def required(self) -> dict[str, dict[str, dict[str, str]]]:
        """A template patch that asks for a pod set to be placed in one rack."""
        return topology_request(required_topology=self.label)

    @staticmethod
    def hosts_in(workload: Object, pod_set: str | None = None) -> Counter[str]:
        """How many Pods the Workload's topology assignment puts on each node."""
        hosts: Counter[str] = Counter()
        for assignment in workload.get("status.admission.podSetAssignments", []):
            if pod_set in (None, assignment["name"]):
                for domain, count in placement_in(assignment).items():
                    hosts[domain[-1]] += count
        return hosts
