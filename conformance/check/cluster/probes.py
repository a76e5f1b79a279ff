"""Asking Kueue for quota with bare Workloads, one at a time in one tree of queues."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from conformance import labels
from conformance.check.cluster.live import Live
from conformance.check.cluster.queues import Queues
from conformance.kube import objects
from conformance.kube.client import ignoring
from conformance.kube.objects import WORKLOAD, Object
from conformance.model.ledger import Ledger
from conformance.model.tree import Node, selects, spec_of
from conformance.model.units import Usage, spelt
from conformance.model.workload import Workload
from conformance.scenario import pods, workloads
from conformance.stack import kueue_config

# With these, Kueue has yet to decide.
_UNDECIDED = ("PendingEvaluation", *workloads.UNADMITTED["unready-pods"])
_MOST_PODS = 2**31 - 1


class Entrances:
    """For each ClusterQueue, a LocalQueue in a namespace that it takes."""

    def __init__(self, live: Live, queues: Queues) -> None:
        self._client = live.client
        self._queues = queues
        self._by_queue: dict[Node, Object] = {}
        self._made: list[Object] = []
        self._lock = threading.Lock()

    def to(self, queue: Node) -> Object:
        """The user's own, unless the probes would count against it under admission fair sharing."""
        with self._lock:
            if queue not in self._by_queue:
                own = [] if queue.is_by_usage else self._queues.local_queues_of[queue.name]
                self._by_queue[queue] = next(filter(self._queues.is_open, own), None) or self._make(queue)
            return self._by_queue[queue]

    def _make(self, queue: Node) -> Object:
        selector, name = queue.spec.get("namespaceSelector") or {}, f"check-probe-{len(self._made)}"
        namespace = next((key for key, each in self._queues.namespaces.items() if selects(selector, each.labels)), None)
        if not namespace:
            marks = kueue_config.labels_selected_by(selector)
            namespace = marks.pop("kubernetes.io/metadata.name", name)
            with ignoring(409):  # it has the name and not the labels. Kueue will say so
                self._client.create(objects.NAMESPACE.new(namespace, metadata={"labels": marks}))
        manifest = objects.LOCAL_QUEUE.new(name, metadata={"namespace": namespace}, spec={"clusterQueue": queue.name})
        self._made.append(self._client.create(manifest))
        return self._made[-1]

    def close(self) -> None:
        for each in self._made:
            self._client.delete(each)


@dataclass(frozen=True)
class Reply:
    usage: Usage | None
    """What the probe is charged. None if it has no quota."""
    refusal: str = ""


class Probes:
    """A probe that gets quota keeps it until it is released, or until Kueue preempts it for another."""

    def __init__(self, live: Live, queues: Queues, entrances: Entrances) -> None:
        self.ledger = Ledger({})
        self._live = live
        self._queues = queues
        self._entrances = entrances
        self._held: dict[Node, list[Object]] = defaultdict(list)

    def ask(
        self,
        queue: Node,
        flavor: str | None,
        amounts: Mapping[str, int],
        priority: int | None = None,
        is_owed: bool = False,
    ) -> Reply:
        """If the model says that it `is_owed`, a refusal counts only once Kueue has had the time to try again.

        Without a `priority` it is below all that the queue holds, so that it preempts none of them.
        """
        live, timeouts = self._live, self._live.timeouts
        priority = -len(self._held[queue]) if priority is None else priority
        created = live.client.create(self._manifest(queue, flavor, amounts, priority))

        def now() -> Object:
            return live.get(WORKLOAD, created.uid) or created

        def has_quota() -> bool:
            return now().has("QuotaReserved")

        def is_decided() -> bool:
            condition = now().condition("QuotaReserved")
            is_refused = bool(condition) and condition["reason"] not in _UNDECIDED
            is_early = any(workloads.is_held_back_by(now(), each) for each in ("missing-queue", "stopped-queue"))
            return has_quota() or (is_refused and not (is_early and "LocalQueue" in condition["message"]))

        if live.wait(is_decided, timeouts.step) and not has_quota():
            # Kueue evicts the victims before it writes that the preemptor waits.
            while not has_quota() and self._remove_victims():
                live.wait(has_quota, timeouts.rest)
            if is_owed:
                live.wait(has_quota, timeouts.rest)
        answer = now()
        if not answer.has("QuotaReserved"):
            live.client.delete(created)
            said = answer.condition("QuotaReserved").get("message")
            return Reply(None, f"Kueue says: {said}" if said else f"Kueue decides nothing in {timeouts.step:g} s")
        if self._queues.kueue_config.get("waitForPodsReady"):
            live.client.update(answer, lambda data: workloads.as_ready(data, True, "Started"), "status")
        usage = Workload(answer.data).usage
        self._held[queue].append(answer)
        self.ledger = self.ledger.plus(queue, usage)
        return Reply(usage)

    def _remove_victims(self) -> bool:
        found = False
        for queue, held in self._held.items():
            for probe in [each for each in held if (self._live.get(WORKLOAD, each.uid) or each).has("Evicted")]:
                self._remove(queue, probe)
                found = True
        return found

    def release(self, queue: Node | None = None) -> None:
        """The probes of that queue, or all. Kueue sees the deletions before the next probe, on the same watch."""
        for each in [queue] if queue else list(self._held):
            for probe in list(self._held[each]):
                self._remove(each, probe)

    def _remove(self, queue: Node, probe: Object) -> None:
        self._live.client.delete(probe)
        self._held[queue].remove(probe)
        self.ledger = self.ledger.minus(queue, Workload(probe.data).usage)

    def _manifest(self, queue: Node, flavor: str | None, amounts: Mapping[str, int], priority: int) -> dict[str, Any]:
        entrance = self._entrances.to(queue)
        requests = {name: spelt(name, count) for name, count in amounts.items() if name != "pods"}
        container = {"name": "main", "image": pods.IMAGE, "resources": {"requests": requests}}
        spec = {"containers": [container], **(self._steering(queue, flavor) if flavor else {})}
        pod_set = {"name": "main", "count": min(amounts.get("pods", 1), _MOST_PODS), "template": {"spec": spec}}
        if flavor and self._queues.tree.levels_of(flavor):
            pod_set["topologyRequest"] = {"unconstrained": True}
        metadata = {"name": "", "generateName": "check-probe-", "namespace": entrance.namespace}
        spec = {"queueName": entrance.name, "priority": priority, "podSets": [pod_set]}
        return WORKLOAD.new("", metadata=metadata, spec=spec)

    def _steering(self, queue: Node, flavor: str) -> dict[str, Any]:
        """What sends a Pod to that flavor, as far as labels and taints tell it from the others of its group."""
        tree = self._queues.tree
        spec = spec_of(tree.flavors[flavor])
        own = spec.get("nodeLabels") or {}
        rivals = (name for group in queue.groups if flavor in group.flavors for name in group.flavors)
        keys = {key for name in rivals for key in spec_of(tree.flavors.get(name)).get("nodeLabels") or {}}
        keys -= {*own, *tree.levels_of(flavor), labels.HOSTNAME}
        tolerations = [{"key": each["key"], "operator": "Exists"} for each in spec.get("nodeTaints") or []]
        steering = {"nodeSelector": own, "tolerations": tolerations}
        if keys:
            terms = [{"matchExpressions": [{"key": key, "operator": "DoesNotExist"} for key in sorted(keys)]}]
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
            steering["affinity"] = {"nodeAffinity": required}
        return steering
