"""Finding a program's Deployment, and its container, in its component's manifests."""

from collections.abc import Sequence
from typing import Any

from conformance.errors import UsageError, suggest
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest
from conformance.stack.component import Program


def named(component: str, manifests: Sequence[Manifest], kind: str, name: str) -> Manifest:
    found = {str(each["metadata"].get("name")): each for each in manifests if each["kind"] == kind}
    if name not in found:
        raise UsageError(f"the manifests of {component} have no {kind} {name!r}; {suggest(name, found)}")
    return found[name]


def deployment_of(component: str, manifests: Sequence[Manifest], program: Program) -> Manifest | None:
    """None for a program that runs as a user rather than as a ServiceAccount."""
    if program.deployment:
        return named(component, manifests, "Deployment", program.deployment)
    if program.user or program.phase != "controller":
        return None
    found = [each for each in manifests if each["kind"] == "Deployment"]
    if len(found) != 1:
        raise UsageError(
            f"the manifests of {component} have {len(found)} Deployments; "
            "give each program the `deployment` whose ServiceAccount it runs as, or a `user`"
        )
    return found[0]


def main_container(deployment: Manifest) -> dict[str, Any]:
    """The one that kubectl would pick, or else the first that is not the usual metrics proxy."""
    template = deployment["spec"]["template"]
    default = get(template, 'metadata.annotations."kubectl.kubernetes.io/default-container"')
    containers: list[dict[str, Any]] = template["spec"]["containers"]
    return min(containers, key=lambda container: (container["name"] != default, container["name"] == "kube-rbac-proxy"))
