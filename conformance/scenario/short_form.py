"""How a queue script writes Kueue's objects: by `KIND/NAME`, with their specs' own fields and two abbreviations."""

import copy
import uuid
from collections.abc import Mapping
from typing import Any

from conformance import labels
from conformance.inputs import fieldpaths
from conformance.inputs.manifests import Manifest
from conformance.kube import objects
from conformance.scenario.checks import CONTROLLER
from conformance.scenario.pods import IMAGE

Fields = dict[str, Any]
KINDS = {
    kind.kind: kind
    for kind in (
        *(objects.NAMESPACE, objects.LIMIT_RANGE, objects.RESOURCE_FLAVOR, objects.ADMISSION_CHECK),
        *(objects.COHORT, objects.CLUSTER_QUEUE, objects.LOCAL_QUEUE, objects.WORKLOAD),
        objects.WORKLOAD_PRIORITY_CLASS,
    )
}
NAMESPACE = "Namespace/own"
_NAMESPACED = ("LimitRange", "LocalQueue", "Workload")
_OF_POD_SET = ("name", "count", "minCount", "topologyRequest")


def kind_of(target: str) -> str:
    return target.partition("/")[0]


def name_of(target: str) -> str:
    return target.partition("/")[2]


def changed(fields: Fields, changes: Mapping[str, Any]) -> Fields:
    """Raises LookupError if a path leads through something that is not there."""
    result = copy.deepcopy(fields)
    for path, value in changes.items():
        try:
            fieldpaths.put(result, path, value)
        except (TypeError, IndexError):
            raise LookupError(f"it has no {path}") from None
    return result


def manifest_of(target: str, fields: Fields, prefix: str = "") -> Manifest:
    """`prefix` keeps apart the cluster-wide names, and the labels of namespaces, of trees that run side by side."""
    kind, spec = kind_of(target), copy.deepcopy(fields)
    name = name_of(target) if kind in _NAMESPACED else prefix + name_of(target)
    if kind == "Namespace":
        return KINDS[kind].new(name, metadata={"labels": {prefix + key: value for key, value in spec.items()}})
    if kind == "WorkloadPriorityClass":
        return KINDS[kind].new(name, **spec)
    if kind == "AdmissionCheck":
        spec.pop("active", None)
        spec["controllerName"] = CONTROLLER
    if kind == "ClusterQueue":
        selector = spec.setdefault("namespaceSelector", {})
        if "matchLabels" in selector:
            selector["matchLabels"] = {prefix + key: value for key, value in selector["matchLabels"].items()}
    if kind == "Workload":
        spec.pop("stopsAfter", None)
        if priority_class := spec.pop("priorityClass", None):
            reference = {"group": labels.KUEUE, "kind": objects.WORKLOAD_PRIORITY_CLASS.kind}
            spec["priorityClassRef"] = reference | {"name": prefix + priority_class}
        spec["podSets"] = [_pod_set(each) for each in spec.get("podSets", [{}])]
    if "quota" in spec:
        spec["resourceGroups"] = _resource_groups(spec.pop("quota"), prefix)
    for key in ("cohortName", "parentName", "clusterQueue"):
        if spec.get(key):
            spec[key] = prefix + spec[key]
    for rule in fieldpaths.get(spec, "admissionChecksStrategy.admissionChecks", []):
        rule["name"] = prefix + rule["name"]
        if "onFlavors" in rule:
            rule["onFlavors"] = [prefix + flavor for flavor in rule["onFlavors"]]
    if "owner" in spec:
        return KINDS[kind].new(name, metadata={"ownerReferences": [_lost_owner(spec.pop("owner"))]}, spec=spec)
    return KINDS[kind].new(name, spec=spec)


def _lost_owner(owner: str) -> dict[str, Any]:
    """From `APIVERSION/KIND/NAME`, for an object that does not exist."""
    *api_version, kind, name = owner.split("/")
    reference = {"apiVersion": "/".join(api_version), "kind": kind, "name": name}
    return reference | {"uid": str(uuid.uuid5(uuid.NAMESPACE_URL, owner)), "controller": True}


def _resource_groups(quota: Mapping[str, Mapping[str, Any]], prefix: str) -> list[dict[str, Any]]:
    """Flavors that have the same resources form a group."""
    groups: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for flavor, resources in quota.items():
        listed = []
        for name, given in sorted(resources.items()):
            amounts = given if isinstance(given, dict) else {"nominalQuota": given}
            listed.append({"name": name} | {key: str(amount) for key, amount in amounts.items()})
        groups.setdefault(tuple(sorted(resources)), []).append({"name": prefix + flavor, "resources": listed})
    return [{"coveredResources": list(covered), "flavors": flavors} for covered, flavors in groups.items()]


def _pod_set(given: Fields) -> dict[str, Any]:
    """`requests` and `limits` are those of its one container. What is not a pod set's own field is its Pods'."""
    pod = {key: value for key, value in given.items() if key not in _OF_POD_SET}
    resources = {key: pod.pop(key) for key in ("requests", "limits") if key in pod}
    resources = {key: {name: str(amount) for name, amount in amounts.items()} for key, amounts in resources.items()}
    pod["containers"] = [{"name": "main", "image": IMAGE, "resources": resources}]
    return {"name": "main"} | {key: given[key] for key in _OF_POD_SET if key in given} | {"template": {"spec": pod}}
