"""The Pods that tests run, and the states that a test can put them in."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal

from conformance import labels
from conformance.scenario.workload import restrict

PodState = Literal["pending", "unready", "ready", "succeeded", "failed"]
# What each Pod requests. Quota is counted in these, so tests can think in Pods.
MILLICORES = 10
IMAGE = "batch-conformance.test/workload"
_PLACEMENT = ("nodeName", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "schedulingGates")
_CLUSTER_BOUND = ("priorityClassName", "priority", "runtimeClassName", "schedulerName", "serviceAccountName")


def cpu(pods: int) -> str:
    return f"{pods * MILLICORES}m"


def amount(quantity: str | int | None) -> Decimal | None:
    """A Kubernetes quantity as a number, so that `1000m` equals `1`."""
    if quantity is None:
        return None
    if plain := re.fullmatch(r"(\d+)(m?)", str(quantity)):  # importing the library takes half a second
        return Decimal(plain[1]) / (1000 if plain[2] else 1)
    from kubernetes.utils.quantity import parse_quantity

    return Decimal(parse_quantity(quantity))


def make_testable(
    template: dict[str, Any], key: str, values: Sequence[str], state: PodState, requests: Mapping[str, str]
) -> None:
    """Turns a sample's Pod template into one that fits the test's quota and runs only on nodes with such a label."""
    spec = template["spec"]
    for field in (*_PLACEMENT, *_CLUSTER_BOUND, "serviceAccount", "resources", "overhead"):
        spec.pop(field, None)
    for container in [*spec["containers"], *spec.get("initContainers", [])]:
        container["image"] = IMAGE
        container.pop("resources", None)
    extended = {name: value for name, value in requests.items() if "/" in name}
    spec["containers"][0]["resources"] = {"requests": {"cpu": cpu(1), **requests}, "limits": extended}
    # Independent of flavor labels: a Pod that loses its selector still cannot land on another test's node.
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}
    spec["affinity"] = {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    }
    template["metadata"]["annotations"][labels.POD_STATE] = state


def sentinel_spec(image: str) -> dict[str, Any]:
    """It never runs, but a cluster's admission policies see it."""
    spec = {
        "restartPolicy": "Never",
        "schedulingGates": [{"name": labels.SENTINEL}],
        "containers": [{"name": "main", "image": image}],
    }
    restrict(spec)
    return spec
