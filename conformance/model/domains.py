"""The nodes of a flavor as a tree of topology domains, and how many Pods each has room for (sources.CAPACITY)."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from conformance.caching import cached_property
from conformance.labels import HOSTNAME
from conformance.model.pod_requests import requests_of
from conformance.model.tree import Manifest, Tree, is_deleting, is_true, labels_of, spec_of
from conformance.model.units import units
from conformance.model.workload import PodSet, Workload

Domain = tuple[str, ...]
"""A node's values for the levels of its topology, from the top down to some level. With none it is the whole flavor."""
Counts = Counter[Domain]
"""A number of Pods for each domain of the lowest level."""
Resources = Counter[str]


def is_schedulable(node: Manifest) -> bool:
    return is_true(node, "Ready") and not spec_of(node).get("unschedulable")


def by_domain(counts: Counts, depth: int) -> Counts:
    """Summed for each domain of the level at that depth. The top level has the depth 1."""
    summed: Counts = Counter()
    for domain, count in counts.items():
        summed[domain[:depth]] += count
    return summed


def pods_that_fit(free: Mapping[str, int], requests: Mapping[str, int]) -> int:
    return max(0, min(free.get(name, 0) // count for name, count in requests.items() if count > 0))


@dataclass
class Layout:
    """The schedulable nodes of one flavor, and what is used on them."""

    tree: Tree
    flavor: Manifest
    levels: list[str]
    nodes: dict[Domain, list[Manifest]] = field(default_factory=dict)
    used: dict[Domain, Resources] = field(default_factory=dict)
    """By the Pods of Workloads."""

    @classmethod
    def of(cls, tree: Tree, flavor: str, holders: Iterable[Workload]) -> "Layout":
        """The flavor must be one that `tree.levels_of` knows."""
        layout = cls(tree, tree.flavors[flavor], tree.levels_of(flavor))
        wanted = spec_of(layout.flavor)["nodeLabels"].items()
        for node in filter(is_schedulable, tree.nodes.values()):
            labels = labels_of(node)
            if wanted <= labels.items() and all(level in labels for level in layout.levels):
                layout.nodes.setdefault(tuple(labels[level] for level in layout.levels), []).append(node)
        for holder in holders:
            for pod_set in holder.pod_sets:
                if holder.flavors_of(pod_set) == {flavor}:
                    layout.add(pod_set, holder.placement_of(pod_set))
        return layout

    @property
    def has_hosts(self) -> bool:
        return self.levels[-1] == HOSTNAME

    def depth(self, level: str | None) -> int:
        return self.levels.index(level) + 1 if level else 0

    def domain_named(self, values: tuple[str, ...]) -> Domain | None:
        """An assignment to hosts leaves out the higher levels. None if the domain has no schedulable node."""
        return next(
            (domain for domain in self._ending_in.get(values[-1], ()) if domain[-len(values) :] == values), None
        )

    @cached_property
    def _ending_in(self) -> dict[str, list[Domain]]:
        found: dict[str, list[Domain]] = {}
        for domain in self.nodes:
            found.setdefault(domain[-1], []).append(domain)
        return found

    def counts_of(self, placement: Counts) -> Counts:
        """Without the Pods whose domain has no schedulable node."""
        named = {self.domain_named(values): count for values, count in placement.items()}
        return Counter({domain: count for domain, count in named.items() if domain})

    def requests_of(self, pod_set: PodSet) -> Resources:
        return Counter(pod_set.requests(self.tree.limits) | {"pods": 1})

    def add(self, pod_set: PodSet, placement: Counts) -> None:
        requests = self.requests_of(pod_set)
        for domain, count in self.counts_of(placement).items():
            self.used.setdefault(domain, Counter()).update({name: each * count for name, each in requests.items()})

    def room_for(self, pod_set: PodSet, surely: bool) -> Counts:
        """Unless `surely`, it is the most that any reading of the docs allows.

        They do not say whether a domain of several nodes is judged as one large node, nor whether a terminating Pod
        still takes room.
        """
        requests, room = self.requests_of(pod_set), Counter[Domain]()
        for domain, nodes in self.nodes.items():
            if surely or self.has_hosts:
                nodes = [node for node in nodes if not pod_set.why_not_on_node(node, self.flavor)]
            of_nodes = [self._free_on(node, surely) for node in nodes]
            free: Resources = Counter()
            for each in of_nodes:
                free.update(each)
            free.subtract(self.used.get(domain, {}))
            room[domain] = pods_that_fit(free, requests)
            if surely:
                room[domain] = min(room[domain], sum(pods_that_fit(each, requests) for each in of_nodes))
        return room

    def is_exactly_full(self, domain: Domain) -> bool:
        free: Resources = Counter()
        for node in self.nodes[domain]:
            free.update(self._free_on(node, counts_terminating=True))
        return free == self.used.get(domain)

    def _free_on(self, node: Manifest, counts_terminating: bool) -> Resources:
        free = Counter({name: units(name, each) for name, each in node["status"].get("allocatable", {}).items()})
        for pod in self.tree.pods_by_node.get(node["metadata"]["name"], ()):
            if counts_terminating or not is_deleting(pod):
                free.subtract({name: units(name, each) for name, each in requests_of(pod["spec"]).items()})
                free["pods"] -= 1
        return free

    def knows_levels_of(self, pod_set: PodSet) -> bool:
        """Each that it names is one of the topology's, and that of its slices is not above the other."""
        wish = pod_set.topology
        if not {wish.level, wish.slice_level} <= {None, *self.levels}:
            return False
        return not wish.slice_level or self.depth(wish.level) <= self.depth(wish.slice_level)

    def capacities(self, pod_set: PodSet, room: Counts, depth: int) -> Counts:
        """For each domain at that depth, how many of the pod set's Pods it holds in whole slices."""
        wish = pod_set.topology
        slice_depth = self.depth(wish.slice_level)
        if depth <= slice_depth:
            room = Counter({at: n - n % wish.slice_size for at, n in by_domain(room, slice_depth).items()})
        return by_domain(room, depth)
