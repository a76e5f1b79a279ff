"""The set-up as the cluster has it now, in the terms of the model."""

import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from conformance.kube import objects
from conformance.kube.client import Client
from conformance.kube.objects import ADMISSION_CHECK, CLUSTER_QUEUE, LOCAL_QUEUE, Object
from conformance.kube.polling import poll
from conformance.model import provisioning
from conformance.model.domains import is_schedulable
from conformance.model.tree import Manifest, Node, Tree, is_stopped, is_true, labels_of, spec_of
from conformance.stack.timeouts import Timeouts

_OF_CLUSTER = (
    *(CLUSTER_QUEUE, objects.COHORT, objects.RESOURCE_FLAVOR, ADMISSION_CHECK, objects.TOPOLOGY, objects.NODE),
    objects.PROVISIONING_REQUEST_CONFIG,
)
_OF_NAMESPACES = (objects.NAMESPACE, LOCAL_QUEUE, objects.LIMIT_RANGE, objects.RESOURCE_CLAIM_TEMPLATE)


class Queues:
    def __init__(self, client: Client, kueue_config: Mapping[str, Any]) -> None:
        self.kueue_config = kueue_config
        self.tree = Tree(each.data for kind in _OF_CLUSTER if client.serves(kind) for each in client.find(kind))
        self.local_queues: list[Object] = []
        self.namespaces: dict[str, Object] = {}
        self._in_namespace: dict[str, list[Manifest]] = defaultdict(list)
        for each in (each for kind in _OF_NAMESPACES if client.serves(kind) for each in client.find(kind)):
            self._in_namespace[each.namespace or each.name].append(each.data)
            if each.kind == LOCAL_QUEUE:
                self.local_queues.append(each)
            elif each.kind == objects.NAMESPACE:
                self.namespaces[each.name] = each
        self._nodes_of: dict[str, list[Manifest]] = {}

    def seen_from(self, namespace: str | None) -> Tree:
        return self.tree.in_namespace(self._in_namespace.get(namespace or "", []))

    @cached_property
    def local_queues_of(self) -> dict[str, list[Object]]:
        """By the name of their ClusterQueue."""
        found = defaultdict(list)
        for each in self.local_queues:
            found[each.get("spec.clusterQueue")].append(each)
        return found

    def is_open(self, local_queue: Object) -> bool:
        """A Workload in it reaches its ClusterQueue, and is of a namespace that the ClusterQueue takes."""
        queue = self.tree.queues.get(local_queue.get("spec.clusterQueue"))
        if not queue or is_stopped(local_queue.data):
            return False
        return bool(self.seen_from(local_queue.namespace).selects_namespace(queue))

    def nodes_of(self, flavor: str) -> list[Manifest]:
        """Those that have its labels and the levels of its topology, whether or not they can take Pods."""
        if flavor not in self._nodes_of:
            wanted = (spec_of(self.tree.flavors.get(flavor)).get("nodeLabels") or {}).items()
            levels = set(self.tree.levels_of(flavor))
            nodes = self.tree.nodes.values()
            self._nodes_of[flavor] = [n for n in nodes if wanted <= labels_of(n).items() and levels <= {*labels_of(n)}]
        return self._nodes_of[flavor]

    def usable_nodes_of(self, flavor: str) -> list[Manifest]:
        return list(filter(is_schedulable, self.nodes_of(flavor)))

    def is_provisioned(self, queue: Node, flavor: str) -> bool:
        """An autoscaler is asked for its nodes."""
        rules = (rule for rule in queue.check_rules if flavor in (rule.get("onFlavors") or [flavor]))
        controllers = (spec_of(self.tree.checks.get(rule["name"])).get("controllerName") for rule in rules)
        return provisioning.CONTROLLER in controllers


def await_statuses(client: Client, timeouts: Timeouts) -> None:
    """Until Kueue has said of every queue whether it is active. One is not until it has seen its flavors."""
    seen: list[object] = []
    changed_at = time.monotonic()

    def are_final() -> bool:
        nonlocal seen, changed_at
        client.guard()
        found = [each for kind in (CLUSTER_QUEUE, LOCAL_QUEUE, ADMISSION_CHECK) for each in client.find(kind)]
        if all(is_true(each.data, "Active") for each in found):
            return True
        if (now := [*(each.condition("Active") for each in found)]) != seen:
            seen, changed_at = list(now), time.monotonic()
        return time.monotonic() - changed_at > (timeouts.rest if all(now) else timeouts.stuck)

    poll(are_final, timeouts.test, interval=timeouts.pause)
