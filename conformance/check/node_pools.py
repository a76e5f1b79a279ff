"""The nodes that a job would need on a queue's flavors, for a user who gives none."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from conformance.inputs.fieldpaths import get, maps_in
from conformance.kube.objects import Object
from conformance.labels import HOSTNAME
from conformance.model.pod_requests import requests_of, total

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_ONE_DOMAIN = "simulated"
# For what a namespace, a runtime class or an operator adds to each Pod.
_SPARE = {"cpu": 4, "memory": 8 << 30, "ephemeral-storage": 8 << 30}
# Of the ways to combine the flavors of several resource groups, Kueue tries the first first.
_MAX_COMBINATIONS = 32

Labels = dict[str, str]
Spec = Mapping[str, Any]


@dataclass(frozen=True)
class Offer:
    """What a ClusterQueue has to give."""

    groups: Sequence[tuple[Collection[str], Sequence[Object]]]
    """For each resource group, its resources and its flavors."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The node labels of each Topology."""
    implied: Collection[str] = ()
    """The resources that a Pod may be charged for without asking for them."""
    volumes: Sequence[Sequence[Mapping[str, Any]]] = ()
    """For each of the job's volumes, the terms that select the nodes which reach it."""


@dataclass(frozen=True)
class Sharing:
    """How the Pods of a job share domains. JobSet and LeaderWorkerSet give each Pod the affinities for it."""

    exclusive: Collection[str] = ()
    """The node labels of the domains that each group of its Pods has to itself, such as a TPU slice."""
    group_sizes: Collection[int] = (1,)

    @classmethod
    def of(cls, manifests: Sequence[Mapping[str, Any]]) -> "Sharing":
        fields = [field for _, item in maps_in(list(manifests)) for field in item.items()]
        exclusive = {value for key, value in fields if key.endswith("/exclusive-topology")}
        sizes = {value for key, value in fields if key in ("parallelism", "size") and isinstance(value, int)}
        return cls(exclusive, sizes - {0} or {1})


@dataclass
class Pool:
    """Nodes that are alike."""

    labels: Labels
    taints: list[dict[str, str]]
    size: int = 0
    own_domains: set[str] = field(default_factory=set)
    """The labels that have a value of their own for each `nodes_per_domain` nodes."""
    nodes_per_domain: int = 1
    takes_one_pod: bool = False

    def __str__(self) -> str:
        marks = [f"{key}={value}" for key, value in self.labels.items()]
        each = "of its own" if self.nodes_per_domain == 1 else f"for every {self.nodes_per_domain}"
        marks += [f"a {key} {each}" for key in sorted(self.own_domains)]
        marks += [f"the taint {each['key']}={each.get('value', '')}:{each['effect']}" for each in self.taints]
        return f"{self.size} simulated node{'s' * (self.size > 1)}" + (f" with {', '.join(marks)}" if marks else "")


def pools_for(pod_sets: Sequence[tuple[Spec, int]], offer: Offer, sharing: Sharing | None = None) -> list[Pool]:
    """For each Pod spec with its count, on each flavor that it could get.

    One node holds the whole job, unless its Pods keep away from each other. Where they need a host each and their
    group needs a domain, each domain has the nodes for one group.
    """
    pools: list[Pool] = []
    sharing = sharing or Sharing()
    needs_hosts = any(HOSTNAME in _keeps_apart_by(spec) for spec, _ in pod_sets)
    for spec, count in pod_sets:
        own = _keeps_apart_by(spec)
        for flavors in _combinations(spec, offer):
            if (labels := _labels(spec, flavors, offer)) is None:
                continue
            taints = list({(t["key"], t["effect"]): t for flavor in flavors for t in _taints(flavor)}.values())
            if not (pool := next((each for each in pools if (each.labels, each.taints) == (labels, taints)), None)):
                pools.append(pool := Pool(labels, taints))
            apart = {*own, *sharing.exclusive}
            pool.own_domains |= apart - {HOSTNAME} - {key for key in labels if labels[key] != _ONE_DOMAIN}
            # Kueue assigns hosts by their room alone. It would put Pods that keep apart on one, were there room.
            pool.takes_one_pod |= bool(needs_hosts or apart) and any(each.get("spec.topologyName") for each in flavors)
            if sharing.exclusive and own <= {HOSTNAME} and (own or pool.takes_one_pod):
                pool.nodes_per_domain = max(1, min(max(sharing.group_sizes), sum(n for _, n in pod_sets)))
                fitting = [size for size in sharing.group_sizes if not count % size] or [1]
                pool.size += math.ceil(count / max(fitting)) * pool.nodes_per_domain
            else:
                pool.size = pool.size + count if apart or pool.takes_one_pod else max(pool.size, 1)
    return pools


def _keeps_apart_by(spec: Spec) -> set[str]:
    terms = [*get(spec, f"affinity.podAntiAffinity.{_REQUIRED}", []), *get(spec, "topologySpreadConstraints", [])]
    ports = [item for _, item in maps_in(dict(spec)) if "containerPort" in item]
    has_host_port = any(port.get("hostPort") or spec.get("hostNetwork") for port in ports)
    return {term["topologyKey"] for term in terms} | ({HOSTNAME} if has_host_port else set())


def capacity_for(pod_sets: Sequence[tuple[Spec, int]]) -> dict[str, str]:
    """Room for the job twice over: a copy may start while its Pods end."""
    pods = [requests_of(spec) for spec, count in pod_sets for _ in range(count)]
    needed = total(pods)
    sums = {name: int(needed.get(name, 0)) + 1 + _SPARE.get(name, 0) * len(pods) for name in {*needed, *_SPARE}}
    return {name: str(2 * value) for name, value in (sums | {"pods": len(pods) + 1}).items()}


def _combinations(spec: Spec, offer: Offer) -> Iterator[tuple[Object, ...]]:
    asked = {*requests_of(spec), "pods"}
    certain = [flavors for resources, flavors in offer.groups if asked & set(resources)]
    possible = [flavors for resources, flavors in offer.groups if {*asked, *offer.implied} & set(resources)]
    for groups in (certain, possible) if possible != certain else (certain,):
        yield from itertools.islice(itertools.product(*groups), _MAX_COMBINATIONS)


def _labels(spec: Spec, flavors: Sequence[Object], offer: Offer) -> Labels | None:
    """None if the Pod's selector rules out one of the flavors, or they each other."""
    wanted = [*(spec.get("nodeSelector") or {}).items()]
    wanted += [item for flavor in flavors for item in flavor.get("spec.nodeLabels", {}).items()]
    if len(set(wanted)) > len(labels := dict(wanted)):
        return None
    levels = [key for flavor in flavors for key in offer.levels.get(flavor.get("spec.topologyName", ""), ())]
    shared = [term["topologyKey"] for term in get(spec, f"affinity.podAffinity.{_REQUIRED}", [])]
    domains = {key: _ONE_DOMAIN for key in (*levels, *shared) if key != HOSTNAME}
    for terms in (get(spec, f"affinity.nodeAffinity.{_REQUIRED}.nodeSelectorTerms", []), *offer.volumes):
        labels = _labels_that_meet(terms, labels) | labels
    return domains | labels


def _labels_that_meet(terms: Sequence[Mapping[str, Any]], given: Labels) -> Labels:
    """Those for the first of the node selector terms that the given ones leave possible."""
    for term in terms:
        rules = term.get("matchExpressions", [])
        if all(given[r["key"]] in r["values"] for r in rules if r["operator"] == "In" and r["key"] in given):
            found = {}
            for rule in rules:
                operator, values = rule["operator"], rule.get("values") or [_ONE_DOMAIN]
                if operator in ("Gt", "Lt") and values[0].isdecimal():
                    found[rule["key"]] = str(int(values[0]) + (1 if operator == "Gt" else -1))
                elif operator in ("In", "Exists") and str(values[0]):
                    found[rule["key"]] = str(values[0])
            return found
    return {}


def _taints(flavor: Object) -> Iterator[dict[str, str]]:
    """Those that it states, and those that its tolerations are there for."""
    for each in (*flavor.get("spec.tolerations", []), *flavor.get("spec.nodeTaints", [])):
        if each.get("key"):
            yield {"key": each["key"], "value": each.get("value", ""), "effect": each.get("effect") or "NoSchedule"}
