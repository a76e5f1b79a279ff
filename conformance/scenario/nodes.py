"""The nodes that a test's Pods run on."""

from collections.abc import Mapping
from typing import Any

from conformance import labels
from conformance.kube.objects import NODE, Object
from conformance.scenario import pods
from conformance.scenario.workspace import Workspace


class Nodes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.simulated: list[Object] = []

    def add(self, node_labels: Mapping[str, str] | None = None, resources: Mapping[str, str] | None = None) -> Object:
        """A simulated node that only this test's Pods can land on. The test must declare SIMULATED_NODES."""
        name = f"{self._workspace.id}-node-{len(self.simulated)}"
        capacity = {"cpu": "64", "memory": "256Gi", "pods": "1000", **(resources or {})}
        usual = {labels.SIMULATED: "true", "kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}
        status = {"capacity": capacity, "allocatable": capacity}
        node = NODE.new(name, metadata={"labels": {**usual, **(node_labels or {})}}, status=status)
        self.simulated.append(self._workspace.create(node))
        return self.simulated[-1]

    def for_flavor(self, name: str) -> dict[str, str]:
        """The node labels of a new flavor. Some node that the test may use has them."""
        node_labels = {labels.FLAVOR: name}
        self.add(node_labels)
        return node_labels

    def ensure_one(self) -> None:
        if not self.simulated:
            self.add()

    def fit(self, template: dict[str, Any], state: pods.PodState, requests: Mapping[str, str]) -> None:
        """Makes a sample's Pod template one that these nodes run."""
        pods.make_testable(template, self._workspace.id, state, requests)

    def tolerate(self, template: dict[str, Any]) -> None:
        """Adds the tolerations that the nodes call for. Simulated nodes have no taints."""

    def labels_of(self, name: str) -> dict[str, str]:
        node = self._workspace.client.get(NODE, name)
        return node.labels if node else {}
