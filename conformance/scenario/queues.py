"""Flavors and queues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from conformance.kube.objects import CLUSTER_QUEUE, LOCAL_QUEUE, Object
from conformance.scenario import pods
from conformance.scenario.track import Track
from conformance.scenario.workspace import Workspace

AMPLE = 10_000


@dataclass(frozen=True)
class Flavor:
    """A ResourceFlavor that the test made, and what it gives to the Pods that it admits."""

    name: str
    node_labels: Mapping[str, str]
    tolerations: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True)
class Quota:
    """In Pods."""

    flavor: Flavor
    nominal: int = AMPLE
    borrowing_limit: int | None = None
    resource: str = "cpu"

    def _quantity(self, count: int) -> str:
        return pods.cpu(count) if self.resource == "cpu" else str(count)

    def as_resource(self) -> dict[str, Any]:
        limit = {} if self.borrowing_limit is None else {"borrowingLimit": self._quantity(self.borrowing_limit)}
        return {"name": self.resource, "nominalQuota": self._quantity(self.nominal), **limit}


def resource_groups(quotas: Sequence[Quota]) -> list[dict[str, Any]]:
    """One group for each resource, with its flavors in the order given."""
    return [
        {
            "coveredResources": [resource],
            "flavors": [
                {"name": q.flavor.name, "resources": [q.as_resource()]} for q in quotas if q.resource == resource
            ],
        }
        for resource in dict.fromkeys(quota.resource for quota in quotas)
    ]


class Queue:
    """A LocalQueue with a ClusterQueue of its own."""

    def __init__(self, workspace: Workspace, name: str, quotas: Sequence[Quota], spec: Mapping[str, Any]) -> None:
        self._workspace = workspace
        self.name = name
        self.flavor = quotas[0].flavor
        selector = {"matchLabels": {"kubernetes.io/metadata.name": workspace.namespace}}
        full_spec = {"namespaceSelector": selector, "resourceGroups": resource_groups(quotas), **spec}
        self.cluster_queue: Object = workspace.create(CLUSTER_QUEUE.new(f"{workspace.id}-{name}", spec=full_spec))
        self.local_queue: Object = workspace.create(
            LOCAL_QUEUE.new(name, spec={"clusterQueue": self.cluster_queue.name})
        )

    def wait_active(self) -> None:
        """Until Kueue knows the queue, and all that it refers to."""
        __tracebackhide__ = True
        self._track(self.local_queue).wait("Active")

    def wait_pending(self, count: int) -> None:
        __tracebackhide__ = True
        step = f"the ClusterQueue counts {count} pending Workloads"
        self._track(self.cluster_queue).wait_until(step, lambda now: now.get("status.pendingWorkloads") == count)

    def wait_held(self) -> None:
        __tracebackhide__ = True
        self._track(self.local_queue).wait("Active", False)

    def _track(self, target: Object) -> Track:
        self._workspace.recorder.watch(target.kind, late=True)
        return Track(
            self._workspace.history, target.kind, lambda item: item.uid == target.uid, f"the {target.kind.kind}"
        )

    def _set(self, action: str, spec: Mapping[str, Any], local: bool = False) -> None:
        target = self.local_queue if local else self.cluster_queue
        harmless = spec.get("stopPolicy") != "HoldAndDrain"
        self._workspace.patch(f"{action} {target}", target, {"spec": spec}, harmless=harmless)

    def hold(self, local: bool = False) -> None:
        """Admits nothing new. With `local`, through the LocalQueue's stopPolicy and not the ClusterQueue's."""
        self._set("holds", {"stopPolicy": "Hold"}, local)

    def drain(self, local: bool = False) -> None:
        """Also evicts what runs."""
        self._set("holds and drains", {"stopPolicy": "HoldAndDrain"}, local)

    def release(self, local: bool = False) -> None:
        self._set("releases", {"stopPolicy": "None"}, local)

    def set_quotas(self, *quotas: Quota, release: bool = False) -> None:
        """With `release`, the new quota and the end of a hold are one write."""
        self.flavor = quotas[0].flavor
        spec = {"resourceGroups": resource_groups(quotas), **({"stopPolicy": "None"} if release else {})}
        self._set(f"gives {', '.join(f'{q.nominal} Pods of {q.flavor.name}' for q in quotas)} to", spec)
