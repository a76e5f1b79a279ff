"""What the admin has set up at one moment: Cohorts, queues, flavors, admission checks, nodes and the namespace."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from conformance.caching import cached_property
from conformance.model.units import Slot, units
from conformance.quantities import amount

Manifest = Mapping[str, Any]
# A ClusterQueue with any other field may keep a Workload waiting for a reason that the model does not know.
_KNOWN_FIELDS = {
    *("resourceGroups", "cohortName", "queueingStrategy", "namespaceSelector", "flavorFungibility", "preemption"),
    *("admissionChecksStrategy", "stopPolicy", "fairSharing", "admissionScope"),
}


@dataclass(frozen=True)
class Quota:
    """Of one slot. A limit of None is no limit."""

    nominal: int = 0
    borrowing_limit: int | None = None
    lending_limit: int | None = None


NO_QUOTA = Quota()


@dataclass(frozen=True)
class ResourceGroup:
    resources: tuple[str, ...]
    flavors: tuple[str, ...]


class Node:
    """A ClusterQueue or a Cohort. A Cohort that is only referred to has an empty spec."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.kind: str = manifest["kind"]
        self.name: str = manifest["metadata"]["name"]
        self.spec: Manifest = manifest.get("spec") or {}
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.groups: list[ResourceGroup] = []
        self.quotas: dict[Slot, Quota] = {}
        for group in self.spec.get("resourceGroups") or []:
            self._add_group(group)

    def _add_group(self, group: Manifest) -> None:
        self.groups.append(ResourceGroup(tuple(group["coveredResources"]), tuple(f["name"] for f in group["flavors"])))
        for flavor in group["flavors"]:
            for given in flavor["resources"]:
                name = given["name"]
                limits = [
                    units(name, given[key]) if key in given else None for key in ("borrowingLimit", "lendingLimit")
                ]
                self.quotas[Slot(flavor["name"], name)] = Quota(units(name, given.get("nominalQuota", 0)), *limits)

    def __repr__(self) -> str:
        return f"{self.kind} {self.name}"

    def quota(self, slot: Slot) -> Quota:
        return self.quotas.get(slot, NO_QUOTA)

    def setting(self, section: str, key: str, default: Any = None) -> Any:
        return (self.spec.get(section) or {}).get(key, default)

    @property
    def weight(self) -> Fraction:
        return Fraction(amount(self.setting("fairSharing", "weight", 1)) or 0)

    @property
    def flavors(self) -> list[str]:
        return [flavor for group in self.groups for flavor in group.flavors]

    @property
    def check_rules(self) -> list[Manifest]:
        return list(self.setting("admissionChecksStrategy", "admissionChecks", []))

    @property
    def is_strict(self) -> bool:
        return self.spec.get("queueingStrategy") == "StrictFIFO"

    @property
    def is_by_usage(self) -> bool:
        """It has admission fair sharing."""
        return bool(self.setting("admissionScope", "admissionMode") == "UsageBasedAdmissionFairSharing")

    def path(self) -> list["Node"]:
        """From this node to its root. In a cycle, to the last node before one repeats."""
        path = [self]
        while path[-1].parent and path[-1].parent not in path:
            path.append(path[-1].parent)
        return path

    @property
    def root(self) -> "Node":
        return self.path()[-1]

    @property
    def is_in_cycle(self) -> bool:
        """Or below one."""
        return self.root.parent is not None

    def subtree(self) -> Iterator["Node"]:
        """Of a node that is not in a cycle."""
        yield self
        for child in self.children:
            yield from child.subtree()

    def path_apart_from(self, other: "Node") -> list["Node"]:
        """Up to, and without, the lowest ancestor that the two have in common."""
        shared = other.path()
        return [node for node in self.path() if node not in shared]


class Tree:
    """It may be several trees, and queues that belong to none. The Workloads are all in one namespace."""

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        by_kind = _by_kind(manifests)
        self.flavors = by_kind["ResourceFlavor"]
        self.checks = by_kind["AdmissionCheck"]
        self.provisioning_configs = by_kind["ProvisioningRequestConfig"]
        self.topologies, self.nodes, self.pods = by_kind["Topology"], by_kind["Node"], by_kind["Pod"]
        """With a Topology come all the nodes of its flavors, and all Pods on them that are of no Workload."""
        self.queues = {name: Node(manifest) for name, manifest in by_kind["ClusterQueue"].items()}
        self.cohorts = {name: Node(manifest) for name, manifest in by_kind["Cohort"].items()}
        for node in [*self.queues.values(), *self.cohorts.values()]:
            self._link(node)
        self._read_namespace(by_kind)

    def in_namespace(self, manifests: Iterable[Manifest]) -> "Tree":
        """The same queues, as the Workloads of another namespace see them. It takes that Namespace and its objects."""
        tree = copy.copy(self)
        tree._read_namespace(_by_kind(manifests))
        return tree

    def _read_namespace(self, by_kind: dict[str, dict[str, Manifest]]) -> None:
        self.local_queues = by_kind["LocalQueue"]
        self.claim_templates = by_kind["ResourceClaimTemplate"]
        self.limits: list[Manifest] = []
        """The items of the namespace's LimitRanges."""
        for limit_range in by_kind["LimitRange"].values():
            self.limits += (limit_range.get("spec") or {}).get("limits") or []
        namespace = next(iter(by_kind["Namespace"].values()), None)
        self.namespace_labels: Mapping[str, str] | None = namespace["metadata"].get("labels") if namespace else None

    @cached_property
    def pods_by_node(self) -> dict[str, list[Manifest]]:
        """Those that have not ended."""
        found = defaultdict(list)
        for pod in self.pods.values():
            if (pod.get("status") or {}).get("phase") not in ("Succeeded", "Failed"):
                found[pod["spec"].get("nodeName")].append(pod)
        return dict(found)

    def _link(self, node: Node) -> None:
        name = node.spec.get("cohortName") or node.spec.get("parentName")
        if not name:
            return
        if name not in self.cohorts:
            self.cohorts[name] = Node({"kind": "Cohort", "metadata": {"name": name}})
        node.parent = self.cohorts[name]
        node.parent.children.append(node)

    def queue_behind(self, local_queue: str) -> Node | None:
        return self.queues.get(spec_of(self.local_queues.get(local_queue)).get("clusterQueue", ""))

    def levels_of(self, flavor: str) -> list[str]:
        """From the top down. Empty if it has no topology, or one that is not known."""
        topology = self.topologies.get(spec_of(self.flavors.get(flavor)).get("topologyName", ""))
        return [level["nodeLabel"] for level in spec_of(topology).get("levels", [])]

    def has_topology(self, queue: Node) -> bool:
        """Each of its flavors has."""
        return bool(queue.flavors) and all(map(self.levels_of, queue.flavors))

    def why_inactive(self, queue: Node) -> str | None:
        """Why the ClusterQueue must not be Active."""
        if is_deleting(queue.manifest):
            return "it is being deleted"
        if is_stopped(queue.manifest):
            return "it is stopped"
        for flavor in queue.flavors:
            if flavor not in self.flavors:
                return f"its flavor {flavor} does not exist"
        for rule in queue.check_rules:
            if self._is_check_active(rule["name"]) is False:
                return f"its admission check {rule['name']} is not active"
        return None

    def _is_check_active(self, name: str) -> bool | None:
        """None if its controller has said nothing. One of Kueue's own may change its mind off the record."""
        check = self.checks.get(name)
        if not check:
            return False
        if is_true(check, "Active"):
            return True
        is_kueues = spec_of(check)["controllerName"].startswith("kueue.x-k8s.io/")
        return None if is_kueues or not condition_of(check, "Active") else False

    def is_surely_active(self, queue: Node) -> bool:
        """Nothing that the docs name, and nothing that the model does not know, keeps it from admitting."""
        if self.why_inactive(queue) or queue.is_in_cycle or not _KNOWN_FIELDS.issuperset(queue.spec):
            return False
        flavors = [self.flavors[name] for name in queue.flavors]
        checks = [self.checks[rule["name"]] for rule in queue.check_rules]
        if any(map(is_deleting, [*flavors, *checks, *self.topologies.values()])):
            return False
        if any("topologyName" in spec_of(each) for each in flavors) and not self.has_topology(queue):
            return False
        of_multikueue = [
            rule
            for rule, check in zip(queue.check_rules, checks, strict=True)
            if spec_of(check)["controllerName"].endswith("/multikueue")
        ]
        if len(of_multikueue) > 1 or any(rule.get("onFlavors") for rule in of_multikueue):
            return False
        return all(self._is_check_active(rule["name"]) for rule in queue.check_rules)

    def selects_namespace(self, queue: Node) -> bool | None:
        """None if the namespace's labels are not known."""
        selector = queue.spec.get("namespaceSelector")
        if selector is None:
            return False
        if self.namespace_labels is None:
            return None
        return selects(selector, self.namespace_labels)


def _by_kind(manifests: Iterable[Manifest]) -> dict[str, dict[str, Manifest]]:
    by_kind: dict[str, dict[str, Manifest]] = defaultdict(dict)
    for manifest in manifests:
        by_kind[manifest["kind"]][manifest["metadata"]["name"]] = manifest
    return by_kind


def selects(selector: Manifest, labels: Mapping[str, str]) -> bool:
    """Of a label selector."""
    wanted = (selector.get("matchLabels") or {}).items()
    terms = [{"key": key, "operator": "In", "values": [value]} for key, value in wanted]
    return all(matches(term, labels) for term in [*terms, *(selector.get("matchExpressions") or [])])


def matches(term: Manifest, labels: Mapping[str, str]) -> bool:
    """One requirement of a label selector or a node selector."""
    value = labels.get(term["key"])
    if term["operator"] in ("In", "NotIn"):
        return (value in term.get("values", [])) is (term["operator"] == "In")
    return (value is not None) is (term["operator"] == "Exists")


def spec_of(manifest: Manifest | None) -> Manifest:
    return (manifest or {}).get("spec") or {}


def labels_of(manifest: Manifest) -> Mapping[str, str]:
    return manifest["metadata"].get("labels") or {}


def condition_of(manifest: Manifest, type: str) -> Manifest:
    for condition in (manifest.get("status") or {}).get("conditions") or []:
        if condition["type"] == type:
            return dict(condition)
    return {}


def is_true(manifest: Manifest, type: str) -> bool:
    return condition_of(manifest, type).get("status") == "True"


def is_deleting(manifest: Manifest) -> bool:
    return "deletionTimestamp" in manifest["metadata"]


def is_stopped(manifest: Manifest) -> bool:
    return bool(spec_of(manifest).get("stopPolicy", "None") != "None")
