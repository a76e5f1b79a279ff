"""One version of a Workload: what it asks for, what it holds, and how it stands."""

import copy
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from conformance.caching import cached_property
from conformance.labels import KUEUE
from conformance.model.pod_requests import Requests, amounts, requests_of
from conformance.model.topology_request import TopologyRequest, placement_in
from conformance.model.tree import Manifest, condition_of, is_deleting, is_true, labels_of, matches, spec_of
from conformance.model.units import Slot, Usage, summed, units

# A Workload with any other field follows rules that the model does not know.
_KNOWN_FIELDS = {"podSets", "queueName", "priority", "priorityClassRef", "active", "maximumExecutionTimeSeconds"}
_KNOWN_OF_POD_SET = {"name", "template", "count", "minCount", "topologyRequest"}
_KNOWN_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")


@dataclass(frozen=True)
class PodSet:
    name: str
    count: int
    min_count: int | None
    pod: Manifest
    """The spec of its Pods."""
    topology: TopologyRequest

    def requests(self, limits: Sequence[Manifest]) -> dict[str, int]:
        """Of each Pod, in a namespace whose LimitRanges have these items (sources.REQUESTS)."""
        return {name: units(name, quantity) for name, quantity in self.quantities(limits).items()}

    def quantities(self, limits: Sequence[Manifest]) -> Requests:
        """The same, before they are rounded."""
        return requests_of(_with_defaults(self.pod, limits) if limits or "resources" in self.pod else self.pod)

    @property
    def claims(self) -> list[Manifest]:
        return list(self.pod.get("resourceClaims") or [])

    def has_unclear_requests(self, limits: Sequence[Manifest]) -> bool:
        """The docs do not say whether a LimitRange's defaults for containers go before the Pod's own resources."""
        return bool(limits and self.pod.get("resources"))

    @property
    def has_limit_alone(self) -> bool:
        resources = [container.get("resources") or {} for container in _containers(self.pod)]
        return any((each.get("limits") or {}).keys() - (each.get("requests") or {}).keys() for each in resources)

    def is_within(self, limits: Sequence[Manifest]) -> bool | None:
        """Whether its Pods are valid, and within the LimitRanges. None where that is a matter of interpretation."""
        if self.has_unclear_requests(limits):
            return None
        pod = _with_defaults(self.pod, limits)
        answer: bool | None = True
        for resources in [*(each["resources"] for each in _containers(pod)), pod.get("resources") or {}]:
            requests, own_limits = amounts(resources.get("requests")), amounts(resources.get("limits"))
            if any(name in own_limits and request > own_limits[name] for name, request in requests.items()):
                answer = None
        for item in limits:
            if item["type"] != "Container" or "maxLimitRequestRatio" in item:
                return None
            least, most = amounts(item.get("min")), amounts(item.get("max"))
            for container in _containers(pod):
                requests = _as_stored(container["resources"]["requests"])
                own_limits = _as_stored(container["resources"]["limits"])
                if any(
                    not least.get(name, value) <= value <= most.get(name, value) for name, value in requests.items()
                ):
                    return False
                if least.keys() - requests.keys() or any(own_limits.get(n, top + 1) > top for n, top in most.items()):
                    answer = None
        return answer

    def why_not_on(self, flavor: Manifest) -> str | None:
        """Why the flavor must not be assigned to it (sources.FLAVOR_SELECTORS and FLAVOR_TAINTS)."""
        spec = spec_of(flavor)
        node_labels = spec.get("nodeLabels") or {}
        for key, value in (self.pod.get("nodeSelector") or {}).items():
            if key in node_labels and not matches({"key": key, "operator": "In", "values": [value]}, node_labels):
                return f"it selects {key}={value}"
        if not self._has_affinity_for(node_labels):
            return "its node affinity rules that out"
        return self._why_not_tolerated(spec.get("nodeTaints") or [], flavor)

    def why_not_on_node(self, node: Manifest, flavor: Manifest) -> str | None:
        """Why its Pods cannot run there, once they have the flavor's tolerations."""
        labels = labels_of(node)
        if not (self.pod.get("nodeSelector") or {}).items() <= labels.items():
            return "its node selector rules that out"
        terms = [term.get("matchExpressions", []) for term in self.affinity_terms]
        if terms and not any(all(matches(each, labels) for each in term) for term in terms):
            return "its node affinity rules that out"
        return self._why_not_tolerated(spec_of(node).get("taints") or [], flavor)

    def _why_not_tolerated(self, taints: Sequence[Manifest], flavor: Manifest) -> str | None:
        tolerations = [*(self.pod.get("tolerations") or []), *(spec_of(flavor).get("tolerations") or [])]
        for taint in taints:
            if taint["effect"] != "PreferNoSchedule" and not any(_tolerates(each, taint) for each in tolerations):
                return f"it does not tolerate the taint {taint['key']}"
        return None

    @property
    def affinity_terms(self) -> list[Manifest]:
        of_nodes = (self.pod.get("affinity") or {}).get("nodeAffinity") or {}
        return list((of_nodes.get("requiredDuringSchedulingIgnoredDuringExecution") or {}).get("nodeSelectorTerms", []))

    def _has_affinity_for(self, node_labels: Manifest) -> bool:
        """A label that the flavor does not set may have any value on its nodes."""
        for term in self.affinity_terms:
            decided = [each for each in term.get("matchExpressions", []) if each["key"] in node_labels]
            if all(matches(each, node_labels) for each in decided if each["operator"] in _KNOWN_OPERATORS):
                return True
        return not self.affinity_terms


def _as_stored(quantities: Mapping[str, str]) -> Requests:
    """The API server rounds a Pod's quantities up to thousandths, and then checks them against the LimitRanges."""
    return {name: Decimal(math.ceil(value * 1000)) / 1000 for name, value in amounts(quantities).items()}


def _tolerates(toleration: Manifest, taint: Manifest) -> bool:
    if toleration.get("effect") not in (None, "", taint["effect"]):
        return False
    if toleration.get("key") not in (None, "", taint["key"]):
        return False
    return toleration.get("operator") == "Exists" or bool(toleration.get("value", "") == taint.get("value", ""))


def _containers(pod: Manifest) -> Iterator[dict[str, dict[str, dict[str, str]]]]:
    yield from pod.get("initContainers") or []
    yield from pod["containers"]


def _with_defaults(given: Manifest, limits: Sequence[Manifest]) -> Manifest:
    """As the API server stores a Pod: a limit stands in for a missing request before a LimitRange's default does."""
    pod = copy.deepcopy(dict(given))
    for container in _containers(pod):
        own = container.get("resources") or {}
        own_limits = own.get("limits") or {}
        requests = own_limits | (own.get("requests") or {})
        for item in limits:
            if item["type"] == "Container":
                own_limits = (item.get("default") or {}) | own_limits
                requests = (item.get("defaultRequest") or {}) | requests
        container["resources"] = {"requests": requests, "limits": own_limits}
    if pod_level := pod.get("resources"):
        of_containers = requests_of({**pod, "resources": None, "overhead": None})
        pod_limits = {name: top for name, top in (pod_level.get("limits") or {}).items() if name not in of_containers}
        pod_level["requests"] = pod_limits | (pod_level.get("requests") or {})
    return pod


class Workload:
    def __init__(self, manifest: Manifest, was_in_doubt: bool = False) -> None:
        """`was_in_doubt` says that an earlier version, with the same reservation, did not surely hold its quota."""
        self.manifest = manifest
        self.spec = spec_of(manifest)
        self.status: Manifest = manifest.get("status") or {}
        self.uid: str = manifest["metadata"]["uid"]
        self.name: str = manifest["metadata"]["name"]
        self.created: str = manifest["metadata"].get("creationTimestamp", "")
        self.priority: int = self.spec.get("priority", 0)
        self.local_queue: str = self.spec.get("queueName", "")
        self.is_active: bool = self.spec.get("active", True)
        self.is_finished = is_true(manifest, "Finished")
        self.is_evicted = is_true(manifest, "Evicted")
        self.is_admitted = is_true(manifest, "Admitted")
        self.admission: Manifest = self.status.get("admission") or {}
        self.holds_quota = bool(self.admission) and is_true(manifest, "QuotaReserved") and not self.is_finished
        # The docs do not say when the quota of a Workload that is deactivated or deleted is free.
        self.surely_holds = self.holds_quota and self.is_active and not is_deleting(manifest) and not was_in_doubt
        self.check_states = {each["name"]: each["state"] for each in self.status.get("admissionChecks") or []}

    def __repr__(self) -> str:
        return f"Workload {self.name}"

    def condition(self, type: str) -> Manifest:
        return condition_of(self.manifest, type)

    @cached_property
    def pod_sets(self) -> list[PodSet]:
        found = []
        for each in self.spec["podSets"]:
            pod = {"containers": [], **spec_of(each["template"])}
            topology = TopologyRequest.of(each.get("topologyRequest") or {})
            found.append(PodSet(each.get("name", "main"), each.get("count", 1), each.get("minCount"), pod, topology))
        return found

    @cached_property
    def reclaimable(self) -> dict[str, int]:
        return {each["name"]: each["count"] for each in self.status.get("reclaimablePods") or []}

    @cached_property
    def assignments(self) -> dict[str, Manifest]:
        """What each pod set was given."""
        return {each["name"]: each for each in self.admission.get("podSetAssignments", [])}

    @cached_property
    def usage(self) -> Usage:
        """What it was charged, less the share of the Pods that it has given back (sources.RECLAIM)."""
        return summed(self.usage_of(pod_set) for pod_set in self.pod_sets)

    @cached_property
    def most_usage(self) -> Usage:
        """What it was charged."""
        return summed(self.charge_of(name) for name in self.assignments)

    def charge_of(self, pod_set: str) -> Usage:
        given = self.assignments.get(pod_set, {})
        charged = given.get("resourceUsage") or {}
        flavors = (given.get("flavors") or {}).items()
        return {Slot(flavor, name): units(name, charged.get(name, 0)) for name, flavor in flavors}

    def flavors_of(self, pod_set: PodSet) -> set[str]:
        return set((self.assignments.get(pod_set.name, {}).get("flavors") or {}).values())

    def placement_of(self, pod_set: PodSet) -> Counter[tuple[str, ...]]:
        return placement_in(self.assignments.get(pod_set.name, {}))

    @cached_property
    def unhealthy_nodes(self) -> set[str]:
        return {each["name"] for each in self.status.get("unhealthyNodes") or []}

    @cached_property
    def asks_for_topology(self) -> bool:
        return any(each.topology.is_explicit for each in self.pod_sets)

    @property
    def is_placed_with_limits_alone(self) -> bool:
        return any(each.has_limit_alone and self.placement_of(each) for each in self.pod_sets)

    @property
    def has_unlike_group(self) -> bool:
        grouped = [each.pod for each in self.pod_sets if each.topology.group]
        keys = ("nodeSelector", "affinity", "tolerations")
        return any(pod.get(key) != grouped[0].get(key) for pod in grouped for key in keys)

    def usage_of(self, pod_set: PodSet) -> Usage:
        charge, reclaimable = self.charge_of(pod_set.name), self.reclaimable.get(pod_set.name, 0)
        admitted = self.assignments.get(pod_set.name, {}).get("count", pod_set.count)
        has_shrunk = pod_set.count < admitted and self.is_slice
        if not (reclaimable or has_shrunk) or not admitted:
            return charge
        # Pods that were given back before an eviction are left out of the next admission.
        left = max(0, min(admitted, pod_set.count - reclaimable))
        return {slot: count * left // admitted for slot, count in charge.items()}

    @cached_property
    def is_waiting(self) -> bool:
        """It wants quota."""
        return self.is_active and not (self.admission or self.is_finished)

    @cached_property
    def is_surely_queued(self) -> bool:
        """It waits, and nothing in its own status tells Kueue to hold it back."""
        if not self.is_waiting or is_deleting(self.manifest) or {"Retry", "Rejected"} & {*self.check_states.values()}:
            return False
        if (self.status.get("requeueState") or {}).get("requeueAt") or is_true(self.manifest, "DeactivationTarget"):
            return False
        if is_true(self.manifest, "WaitingForReplacementPods"):
            return False
        return (
            self.condition("Requeued").get("status") != "False"
            and self.condition("QuotaReserved").get("reason") != "OnHold"
        )

    @property
    def reserved_at(self) -> str:
        return str(self.condition("QuotaReserved").get("lastTransitionTime", ""))

    @property
    def is_slice(self) -> bool:
        """Of an elastic job."""
        return self._is_annotated("elastic-job", "workload-slice")

    @cached_property
    def replaces(self) -> str | None:
        """The name of the slice that its job had before it grew. For a moment, both hold the same quota."""
        annotations = self.manifest["metadata"].get("annotations") or {}
        return str(annotations.get(f"{KUEUE}/workload-slice-replacement-for", "")).rpartition("/")[2] or None

    @cached_property
    def has_claims(self) -> bool:
        return any(each.claims for each in self.pod_sets)

    def _is_annotated(self, *words: str) -> bool:
        return any(word in key for key in self.manifest["metadata"].get("annotations") or {} for word in words)

    @cached_property
    def is_understood(self) -> bool:
        """It uses nothing that the model has no rule for."""
        if self._is_annotated("admission-gated-by", "priority-boost"):
            return False
        for given, pod_set in zip(self.spec["podSets"], self.pod_sets, strict=True):
            if given.keys() - _KNOWN_OF_POD_SET or "runtimeClassName" in pod_set.pod:
                return False
            if "podsetSliceRequiredTopologyConstraints" in (given.get("topologyRequest") or {}):
                return False
            demands = [each for term in pod_set.affinity_terms for each in term.get("matchExpressions", [])]
            if any(each["operator"] not in _KNOWN_OPERATORS for each in demands):
                return False
            # Which of the two is charged depends on the release of Kubernetes.
            pod_level = pod_set.pod.get("resources") or {}
            only_limited = (pod_level.get("limits") or {}).keys() - (pod_level.get("requests") or {}).keys()
            if only_limited and only_limited & requests_of({**pod_set.pod, "resources": None}).keys():
                return False
        return _KNOWN_FIELDS.issuperset(self.spec)

    @cached_property
    def keeps_its_age(self) -> bool:
        """After some evictions a Workload is queued by the time of the eviction, and not of its creation."""
        return not self.is_evicted or self.condition("Evicted")["reason"] == "Preempted"

    def is_ahead_of(self, other: "Workload") -> bool:
        """In one queue, beyond doubt (sources.QUEUEING_STRATEGY). Ages are in whole seconds, so ties are common."""
        if self.priority != other.priority:
            return self.priority > other.priority
        return self.keeps_its_age and self.created < other.created
