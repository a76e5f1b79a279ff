"""Why the nodes have no room for some Pods, who takes it, and how many more nodes would do."""

import copy
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import orjson

from conformance import labels
from conformance.check.cluster.changes import Change, NewNodes
from conformance.check.cluster.queues import Queues
from conformance.kube.objects import Object
from conformance.model.domains import Domain, Layout, by_domain, is_schedulable, pods_that_fit
from conformance.model.pod_requests import requests_of
from conformance.model.topology_request import TopologyRequest
from conformance.model.tree import Manifest, Tree
from conformance.model.units import readable, units
from conformance.model.workload import PodSet, Workload

_HOLDERS_SHOWN = 5
_MOST_NEW_NODES = 500


@dataclass
class Shortage:
    reasons: list[str]
    changes: list[Change] = field(default_factory=list)
    is_hopeless: bool = False
    """Were the nodes empty, they would still have no room."""


class NodeRoom:
    def __init__(
        self, queues: Queues, holders: Sequence[Workload], pods: Iterable[Object], name_of: Callable[[str], str]
    ) -> None:
        self._queues = queues
        self._holders = holders
        self._pods = [each for each in pods if each.get("spec.nodeName")]
        self._name_of = name_of
        self._layouts: dict[str, Layout] = {}
        self._shortages: dict[object, Shortage | None] = {}

    def _tree_with(self, pods: Iterable[Object]) -> Tree:
        tree = copy.copy(self._queues.tree)
        tree.pods = {each.uid: each.data for each in pods}
        return tree

    def in_topology(self, pod_set: PodSet, flavor: str) -> Shortage | None:
        """As Kueue sees the nodes: it counts the Pods of Workloads by their assignments."""
        if flavor not in self._layouts:
            others = (each for each in self._pods if not any("/podset-" in key for key in each.annotations))
            self._layouts[flavor] = Layout.of(self._tree_with(others), flavor, self._holders)
        key = flavor, pod_set.name, pod_set.count, pod_set.topology, orjson.dumps(pod_set.pod)
        if key not in self._shortages:
            self._shortages[key] = self._shortage(self._layouts[flavor], pod_set, flavor)
        return self._shortages[key]

    def for_pods(self, pods: Sequence[Object]) -> Shortage | None:
        """As the scheduler sees them, for Pods that are alike."""
        tree = self._tree_with(self._pods)
        nodes: dict[Domain, list[Manifest]] = {(name,): [n] for name, n in tree.nodes.items() if is_schedulable(n)}
        name = pods[0].labels.get(f"{labels.KUEUE}/podset", "main")
        pod_set = PodSet(name, len(pods), None, pods[0].get("spec"), TopologyRequest())
        return self._shortage(Layout(tree, {}, [labels.HOSTNAME], nodes), pod_set, None)

    def _shortage(self, layout: Layout, pod_set: PodSet, flavor: str | None) -> Shortage | None:
        which, count = f"its pod set {pod_set.name}", pod_set.min_count or pod_set.count
        if not layout.knows_levels_of(pod_set):
            levels = f"the topology of {flavor} has the levels {', '.join(layout.levels)}"
            return Shortage([f"{which} {pod_set.topology}, and {levels}"], is_hopeless=True)
        depth, requests = layout.depth(pod_set.topology.required), layout.requests_of(pod_set)
        capacities = layout.capacities(pod_set, layout.room_for(pod_set, surely=False), depth)
        if max(capacities.values(), default=0) >= count:
            return None
        asks = ", ".join(f"{readable(name, each)} {name}" for name, each in requests.items() if name != "pods")
        per_node = {
            domain: (pods_that_fit(_allocatable(node), requests), node)
            for domain, nodes in layout.nodes.items()
            for node in nodes
            if not pod_set.why_not_on_node(node, layout.flavor)
        }
        usable = {domain: each for domain, each in per_node.items() if each[0]}
        if not usable:
            lacking = f"no node that suits {which} has room for one Pod of {asks}, even when empty"
            return Shortage([lacking if per_node else f"no ready node suits {which}"], is_hopeless=True)
        best = max(sorted({domain[:depth] for domain in usable}), key=capacities.__getitem__)
        within = f" within one {pod_set.topology.required}" if depth else ""
        has = (
            f"the most is in {best[-1]}, for {capacities[best]}"
            if depth
            else f"the nodes have it for {capacities[best]}"
        )
        found = Shortage([f"{which} needs room{within} for {count} Pod{'s' * (count > 1)} of {asks}, and {has}"])
        inside = [domain for domain in usable if domain[:depth] == best]
        found.reasons += self._takers(layout, inside, requests)
        empty = replace(layout, tree=self._tree_with([]), used={})
        found.is_hopeless = max(by_domain(empty.room_for(pod_set, surely=False), depth).values()) < count
        fits, node = max((usable[domain] for domain in inside), key=lambda each: each[0])
        more = math.ceil((count - capacities[best]) / fits)
        if pod_set.topology.required != labels.HOSTNAME and more <= _MOST_NEW_NODES:
            found.changes.append(NewNodes(Object(dict(node)), more))
        return found

    def _takers(self, layout: Layout, domains: Sequence[Domain], requests: Counter[str]) -> list[str]:
        """Those who take most of the resource that the Pods need the largest share of."""
        whole = _allocatable(layout.nodes[domains[0]][0])
        name = max(requests, key=lambda name: requests[name] / (whole.get(name) or 1))
        taken: dict[str, int] = defaultdict(int)
        for node in (node for domain in domains for node in layout.nodes[domain]):
            for pod in layout.tree.pods_by_node.get(node["metadata"]["name"], ()):
                who = f"Pod {pod['metadata']['namespace']}/{pod['metadata']['name']}"
                taken[who] += 1 if name == "pods" else units(name, requests_of(pod["spec"]).get(name, 0))
        inside = set(domains)
        for holder in self._holders if layout.used else ():
            for pod_set in holder.pod_sets:
                placed = layout.counts_of(holder.placement_of(pod_set))
                pods = sum(count for domain, count in placed.items() if domain in inside)
                if pods:
                    taken[self._name_of(holder.uid)] += pods * layout.requests_of(pod_set)[name]
        largest = sorted((who for who in taken if taken[who]), key=lambda who: (-taken[who], who))
        named = ", ".join(f"{who} ({readable(name, taken[who])})" for who in largest[:_HOLDERS_SHOWN])
        more = f", and {len(largest) - _HOLDERS_SHOWN} more" if len(largest) > _HOLDERS_SHOWN else ""
        return [f"the {name} there is held by {named}{more}"] if named else []


def _allocatable(node: Manifest) -> dict[str, int]:
    return {name: units(name, each) for name, each in node["status"].get("allocatable", {}).items()}
