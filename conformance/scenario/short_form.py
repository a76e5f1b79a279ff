"""How a queue script writes Kueue's objects: by `KIND/NAME`, with their specs' own fields and some abbreviations."""

import copy
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from conformance import labels
from conformance.inputs import fieldpaths
from conformance.inputs.manifests import Manifest
from conformance.kube import objects
from conformance.scenario import autoscaler, multikueue
from conformance.scenario.checks import CONTROLLER
from conformance.scenario.pods import IMAGE

Fields = dict[str, Any]
KINDS = {
    kind.kind: kind
    for kind in (
        *(objects.NAMESPACE, objects.LIMIT_RANGE, objects.RESOURCE_FLAVOR, objects.ADMISSION_CHECK),
        *(objects.COHORT, objects.CLUSTER_QUEUE, objects.LOCAL_QUEUE, objects.WORKLOAD),
        *(objects.WORKLOAD_PRIORITY_CLASS, objects.TOPOLOGY, objects.NODE, objects.POD),
        *(objects.PROVISIONING_REQUEST_CONFIG, objects.RESOURCE_CLAIM_TEMPLATE, objects.DEVICE_CLASS),
    )
}
"""A script also has the targets `Job`, of whichever kind it names, and `Worker`, which is a cluster."""
WORKERS = "workers"
"""The name of the MultiKueueConfig that lists them."""
NAMESPACE = "Namespace/own"
HOST = "host"
"""As a level of a topology, it stands for the label kubernetes.io/hostname."""
_NAMESPACED = ("LimitRange", "LocalQueue", "Workload", "Pod", "ResourceClaimTemplate")
_LEVELS_OF_REQUEST = ("required", "preferred", "podSetSliceRequiredTopology")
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
    if kind in ("Topology", "Node", "Pod"):
        made = KINDS[kind].new(name, **_of_topology(kind, name, spec, prefix))
        made["metadata"].setdefault("labels", {})[labels.TREE] = f"{prefix}own"
        return made
    if spec.get("topologyName"):
        spec["topologyName"] = prefix + spec["topologyName"]
        spec["nodeLabels"] = spec.get("nodeLabels", {}) | {labels.TREE: f"{prefix}own"}
    if kind == "WorkloadPriorityClass":
        return KINDS[kind].new(name, **spec)
    if kind == "AdmissionCheck":
        spec = _check(spec, prefix)
    if kind == "ProvisioningRequestConfig":
        spec.setdefault("provisioningClassName", autoscaler.CLASS_NAME)
    if kind == "ResourceClaimTemplate":
        spec = {"spec": {"devices": {"requests": list(device_requests(spec))}}}
    if kind == "ClusterQueue":
        selector = spec.setdefault("namespaceSelector", {})
        if "matchLabels" in selector:
            selector["matchLabels"] = {prefix + key: value for key, value in selector["matchLabels"].items()}
    if kind == "Workload":
        spec.pop("stopsAfter", None)
        spec.pop("podsReady", None)
        if priority_class := spec.pop("priorityClass", None):
            reference = {"group": labels.KUEUE, "kind": objects.WORKLOAD_PRIORITY_CLASS.kind}
            spec["priorityClassRef"] = reference | {"name": prefix + priority_class}
        spec["podSets"] = [_pod_set(dict(each)) for each in spec.get("podSets", [{}])]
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


def is_answered_by_script(check: Fields) -> bool:
    return not check.get("provisioning") and not check.get("multiKueue")


def _check(fields: Fields, prefix: str) -> Fields:
    if is_answered_by_script(fields):
        return {key: value for key, value in fields.items() if key != "active"} | {"controllerName": CONTROLLER}
    if fields.get("multiKueue"):
        return multikueue.check_spec(prefix + WORKERS)
    return autoscaler.check_spec(prefix + fields["provisioning"])


def device_requests(by_class: Fields) -> Iterator[Fields]:
    """Each class has a count, or the other fields of a request."""
    for number, (name, given) in enumerate(by_class.items()):
        fields = given if isinstance(given, dict) else {"count": given}
        yield {"name": f"request{number}", "exactly": {"deviceClassName": name, **fields}}


def _of_topology(kind: str, name: str, fields: Fields, prefix: str) -> Fields:
    """The top-level fields of a Topology, of a Node, or of a Pod that belongs to no Workload."""
    if kind == "Topology":
        return {"spec": {"levels": [{"nodeLabel": level(each)} for each in fields["levels"]]}}
    if kind == "Pod":
        return {"spec": _pod(fields | {"nodeName": prefix + fields["nodeName"]})}
    capacity = {resource: str(amount) for resource, amount in fields.pop("allocatable").items()}
    ready = {"type": "Ready", "status": str(bool(fields.pop("ready", True)))}
    metadata = {"labels": fields.pop("labels", {}) | {labels.HOSTNAME: name}}
    status = {"capacity": capacity, "allocatable": capacity, "conditions": [ready]}
    return {"metadata": metadata, "spec": fields, "status": status}


def level(name: str) -> str:
    return labels.HOSTNAME if name == HOST else name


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
    """What is not a pod set's own field is its Pods'."""
    own = {key: given.pop(key) for key in _OF_POD_SET if key in given}
    request = own.get("topologyRequest") or {}
    request.update({key: level(request[key]) for key in _LEVELS_OF_REQUEST if key in request})
    return {"name": "main", **own, "template": {"spec": _pod(given)}}


def _pod(given: Fields) -> dict[str, Any]:
    """`requests`, `limits` and `claims` are those of its one container."""
    asked = {key: given.pop(key) for key in ("requests", "limits") if key in given}
    resources: Fields = {key: {name: str(amount) for name, amount in each.items()} for key, each in asked.items()}
    if claims := given.pop("claims", None):
        given["resourceClaims"] = [
            {"name": f"claim{number}", "resourceClaimTemplateName": name} for number, name in enumerate(claims)
        ]
    if given.get("resourceClaims"):
        resources["claims"] = [{"name": each["name"]} for each in given["resourceClaims"]]
    return given | {"containers": [{"name": "main", "image": IMAGE, "resources": resources}]}
