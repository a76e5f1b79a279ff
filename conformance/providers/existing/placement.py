"""Where and how the tests' Pods can run on the user's nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

from conformance import labels
from conformance.errors import HarnessError, UsageError
from conformance.inputs.manifests import Manifest
from conformance.kube.client import Client
from conformance.kube.objects import NODE, PRIORITY_CLASS, SECRET, Object
from conformance.providers.real_nodes import PUBLISHED_IMAGES, RealNodes
from conformance.stack.spec import StackFile, toleration

_HOSTNAME = "kubernetes.io/hostname"
# Tests put this one in their own nodeSelector, where it would pass for the flavor's.
_TAKEN = "kubernetes.io/os"


def real_nodes(stack: StackFile, client: Client) -> RealNodes:
    tolerations = [toleration(text) for text in stack.tolerations]
    key, values = choose_flavors(stack.flavors, client.find(NODE), tolerations)
    images = {name: stack.image.get(name, default) for name, default in PUBLISHED_IMAGES.items()}
    secrets = {text.partition("/")[2]: _pull_secret(client, text) for text in stack.pull_secrets}
    return RealNodes(key, values, images, tolerations, stack.namespace_labels, secrets)


def choose_flavors(
    given: Sequence[str], nodes: Sequence[Object], tolerations: Sequence[Mapping[str, str]]
) -> tuple[str, list[str]]:
    obstacles = {node.name: _obstacle(node, tolerations) for node in nodes}
    usable = [node for node in nodes if not obstacles[node.name]]
    if not given:
        if not usable:
            raise HarnessError(f"no node would take a Pod: {_first_few(nodes, obstacles)}")
        return _HOSTNAME, [node.labels.get(_HOSTNAME, node.name) for node in usable[:2]]
    pairs = [(key, value) for key, _, value in (text.partition("=") for text in dict.fromkeys(given))]
    key = pairs[0][0]
    if key == _TAKEN or any(other != key for other, _ in pairs):
        raise UsageError(
            f"--flavor: give values of one node label, other than {_TAKEN}, so that flavors exclude each other"
        )
    for _, value in pairs:
        labelled = [node for node in nodes if node.labels.get(key) == value]
        if not labelled:
            raise UsageError(f"--flavor: no node has the label {key}={value}")
        if not any(node in usable for node in labelled):
            raise HarnessError(f"no node with {key}={value} would take a Pod: {_first_few(labelled, obstacles)}")
    return key, [value for _, value in pairs]


def _first_few(nodes: Sequence[Object], obstacles: Mapping[str, str | None]) -> str:
    return "; ".join(f"{node.name} {obstacles[node.name]}" for node in nodes[:3]) or "there are none"


def _obstacle(node: Object, tolerations: Sequence[Mapping[str, str]]) -> str | None:
    if not node.has("Ready") or node.get("spec.unschedulable"):
        return "is cordoned or not ready"
    if node.labels.get(_TAKEN) != "linux" or labels.SIMULATED in node.labels:
        return "runs no Linux containers"
    for taint in node.get("spec.taints", []):
        if taint["effect"] != "PreferNoSchedule" and not any(_tolerates(each, taint) for each in tolerations):
            return f"needs --toleration {taint['key']}"
    return None


def _tolerates(given: Mapping[str, str], taint: Mapping[str, str]) -> bool:
    return all(given[field] == taint.get(field, "") for field in ("key", "value", "effect") if field in given)


def _pull_secret(client: Client, text: str) -> dict[str, Any]:
    namespace, _, name = text.partition("/")
    if not namespace or not name:
        raise UsageError(f"--pull-secret takes NAMESPACE/NAME, not {text!r}")
    if not (secret := client.get(SECRET, name, namespace)):
        raise UsageError(f"--pull-secret: the namespace {namespace} has no Secret {name}")
    return {"type": secret.get("type"), "data": secret.get("data", {})}


def non_preempting_priority_class(classes: Sequence[Object], run: str) -> Manifest | None:
    """Needed only where some Pod could rank below an ordinary one. It has the ordinary rank, and never preempts."""
    ordinary = min((each.get("value", 0) for each in classes if each.get("globalDefault")), default=0)
    if min([0, *(each.get("value", 0) for each in classes)]) >= ordinary:
        return None
    return PRIORITY_CLASS.new(f"conformance-{run}", value=ordinary, preemptionPolicy="Never")
