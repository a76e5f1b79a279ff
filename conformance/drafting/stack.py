"""The draft of the stack file that runs a drafted adapter."""

import os
from pathlib import Path
from typing import Any

from conformance.drafting.adapter import DraftFile, name_for
from conformance.inputs.manifests import Manifest
from conformance.kube.objects import Kind


def draft_stack(job: Manifest, adapter_file: str, is_shipped: bool, near: Path, out: Path) -> DraftFile:
    """`near` is where to start looking for the controller's project."""
    draft = DraftFile()
    draft.put("jobs", [adapter_file])
    if is_shipped:
        return draft
    group, _, version = job["apiVersion"].rpartition("/")
    project = next((folder for folder in (near, *near.parents) if (folder / "go.mod").is_file()), out)
    component = {
        "name": name_for(job),
        "source": {"path": os.path.relpath(project, out)},
        "manifests": [_first_present(project, "config/default", "config")],
        "objects": _kueue_rights(job["kind"], group),
        "programs": {f"{job['kind'].lower()}-controller": _program(project)},
    }
    todo = "check the manifests, and replace the flags with your controller's own; drop `package` to run a ready binary"
    draft.put("components", [component], todo)
    draft.put("config", {"kueue": {"integrations": {"externalFrameworks": [f"{job['kind']}.{version}.{group}"]}}})
    return draft


def _first_present(project: Path, *choices: str) -> str:
    return next((choice for choice in choices if (project / choice).exists()), choices[0])


def _program(project: Path) -> dict[str, Any]:
    package = "./cmd" if (project / "cmd" / "main.go").exists() else "."
    return {"package": package, "command": ["${program}", "--webhook-cert-path=${certDir}"]}


def _kueue_rights(kind: str, group: str) -> list[Manifest]:
    """Kueue follows a Pod's owners upwards, so it must be able to read the kind."""
    plural, rbac = kind.lower() + ("es" if kind.endswith("s") else "s"), "rbac.authorization.k8s.io"
    name = f"kueue-reads-{plural}"
    rules = [{"apiGroups": [group], "resources": [plural], "verbs": ["get", "list", "watch"]}]
    kueue = {"kind": "ServiceAccount", "name": "kueue-controller-manager", "namespace": "kueue-system"}
    role = {"apiGroup": rbac, "kind": "ClusterRole", "name": name}
    return [
        Kind(f"{rbac}/v1", "ClusterRole").new(name, rules=rules),
        Kind(f"{rbac}/v1", "ClusterRoleBinding").new(name, roleRef=role, subjects=[kueue]),
    ]
