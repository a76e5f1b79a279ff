"""A GPU cluster that is full, as `kubectl get` would save it. For each queue it has 12.5 Workloads and 2.5 nodes."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from conformance.inputs.manifests import Manifest
from conformance.kube.objects import CLUSTER_QUEUE, LOCAL_QUEUE, NAMESPACE, NODE, POD, RESOURCE_FLAVOR, WORKLOAD

GPU = "nvidia.com/gpu"
_FLAVORS = ("a100", "h100")
_QUEUES_PER_COHORT = 20
_OF_A_POD = {"cpu": 8, "memory": 64 << 30, GPU: 2}
_PODS_PER_NODE, _RUNNING_PER_FLAVOR = 4, 5
_WHEN = "2026-01-31T08:00:00Z"


def _amounts(pods: int) -> dict[str, str]:
    return {name: str(each * pods) for name, each in _OF_A_POD.items()}


def queues(count: int, cohorts: int) -> list[Manifest]:
    found = [RESOURCE_FLAVOR.new(name, spec={"nodeLabels": {"gpu": name}}) for name in _FLAVORS]
    quota = [{"name": name, "nominalQuota": each} for name, each in _amounts(_RUNNING_PER_FLAVOR).items()]
    group = {"coveredResources": list(_OF_A_POD), "flavors": [{"name": name, "resources": quota} for name in _FLAVORS]}
    for number in range(count):
        name = f"team-{number}"
        preemption = {"reclaimWithinCohort": "Any" if number % 4 else "Never"}
        spec = {"cohortName": f"lab-{number % cohorts}", "namespaceSelector": {}, "preemption": preemption}
        found.append(NAMESPACE.new(name))
        found.append(CLUSTER_QUEUE.new(name, spec={**spec, "resourceGroups": [group]}))
        found.append(LOCAL_QUEUE.new("main", metadata={"namespace": name}, spec={"clusterQueue": name}))
    return found


def snapshot(count: int) -> list[Manifest]:
    """Every queue uses its nominal quota, and has two or three Workloads that wait."""
    found = queues(count, count // _QUEUES_PER_COHORT)
    places = {flavor: itertools.count() for flavor in _FLAVORS}
    for number in range(count):
        namespace, numbers = f"team-{number}", itertools.count()
        for flavor in _FLAVORS * _RUNNING_PER_FLAVOR:
            workload = _workload(namespace, f"train-{next(numbers)}", flavor)
            found += [workload, _pod(workload, f"{flavor}-{next(places[flavor]) // _PODS_PER_NODE}")]
        found += [_workload(namespace, f"train-{next(numbers)}", None) for _ in range(2 + number % 2)]
    for flavor in _FLAVORS:
        found += _nodes(flavor, count * _RUNNING_PER_FLAVOR // _PODS_PER_NODE)
    return found


def _condition(type: str, status: bool, reason: str) -> dict[str, str]:
    return {"type": type, "status": str(status), "reason": reason, "message": reason * 6, "lastTransitionTime": _WHEN}


def _pod_spec() -> dict[str, Any]:
    variables = [{"name": f"SETTING_{number}", "value": f"a value of the job, number {number}"} for number in range(12)]
    container = {"name": "main", "image": "example.com/train:1", "command": ["python", "train.py"], "env": variables}
    return {"restartPolicy": "Never", "containers": [{**container, "resources": {"requests": _amounts(1)}}]}


def _workload(namespace: str, job: str, flavor: str | None) -> Manifest:
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": job, "uid": f"{namespace}-{job}", "controller": True}
    metadata = {"namespace": namespace, "uid": f"of-{owner['uid']}", "creationTimestamp": _WHEN}
    spec = {"queueName": "main", "podSets": [{"name": "main", "count": 1, "template": {"spec": _pod_spec()}}]}
    status: dict[str, Any] = {"conditions": [_condition("QuotaReserved", False, "Pending")]}
    if flavor:
        given = {"name": "main", "count": 1, "flavors": dict.fromkeys(_OF_A_POD, flavor), "resourceUsage": _amounts(1)}
        status["admission"] = {"clusterQueue": namespace, "podSetAssignments": [given]}
        status["conditions"] = [_condition(type, True, type) for type in ("QuotaReserved", "Admitted")]
    return WORKLOAD.new(f"job-{job}", metadata=metadata | {"ownerReferences": [owner]}, spec=spec, status=status)


def _pod(workload: Manifest, node: str) -> Manifest:
    metadata = workload["metadata"]
    name = f"{metadata['ownerReferences'][0]['name']}-0"
    conditions = [_condition(type, True, type) for type in ("Initialized", "PodScheduled", "ContainersReady", "Ready")]
    return POD.new(
        name,
        metadata=metadata | {"name": name, "uid": f"pod-{metadata['uid']}"},
        spec={**_pod_spec(), "nodeName": node},
        status={"phase": "Running", "conditions": conditions},
    )


def _nodes(flavor: str, count: int) -> Iterator[Manifest]:
    images = [{"names": [f"example.com/image-{number}:1"], "sizeBytes": 1 << 30} for number in range(25)]
    room = _amounts(_PODS_PER_NODE) | {"pods": "110"}
    status = {"allocatable": room, "capacity": room, "conditions": [_condition("Ready", True, "Ready")]}
    for name in (f"{flavor}-{number}" for number in range(count)):
        metadata = {"uid": name, "labels": {"gpu": flavor, "kubernetes.io/hostname": name}}
        yield NODE.new(name, metadata=metadata, status=status | {"images": images})


def as_kubectl_list(items: Sequence[Manifest]) -> str:
    whole = json.loads(json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}))  # so that it has no aliases
    return yaml.dump(whole, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper))
