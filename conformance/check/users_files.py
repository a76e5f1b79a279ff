"""The objects in a user's files, and which of them a cluster without their nodes and controllers can take."""

from collections.abc import Collection, Iterable
from pathlib import Path

from conformance import labels
from conformance.errors import UsageError
from conformance.inputs.documents import MAX_MANIFEST_BYTES, read_documents
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest, manifests_of

_SUFFIXES = (".yaml", ".yml", ".json")
_OF_KUEUE = (
    *("AdmissionCheck", "ClusterQueue", "Cohort", "LocalQueue"),
    *("ResourceFlavor", "Topology", "WorkloadPriorityClass"),
)
# Only what decides how a job is admitted and placed. Nothing here makes a controller call another host.
_APPLIED_KINDS = {
    labels.KUEUE: _OF_KUEUE,
    "": ("LimitRange", "Namespace", "ResourceQuota", "ServiceAccount"),
    "admissionregistration.k8s.io": ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
    "node.k8s.io": ("RuntimeClass",),
    "rbac.authorization.k8s.io": ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"),
    "scheduling.k8s.io": ("PriorityClass",),
}


def read_objects(path: Path) -> list[Manifest]:
    """Of a file, or of all below a folder, where `helm template --output-dir` nests them."""
    found = [manifest for file in _files(path) for manifest in _read_file(file)]
    if not found:
        raise UsageError(f"{path}: holds no Kubernetes object")
    return found


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    entries = (entry for entry in sorted(path.iterdir()) if not entry.name.startswith("."))
    kept = (entry for entry in entries if entry.suffix in _SUFFIXES or (entry.is_dir() and not entry.is_symlink()))
    return [file for entry in kept for file in _files(entry)]


def _read_file(file: Path) -> list[Manifest]:
    manifests = manifests_of(read_documents(file, MAX_MANIFEST_BYTES))
    for manifest in manifests:
        if manifest["kind"] == "Kustomization":
            raise UsageError(f"{file} is a kustomization; give what `kubectl kustomize` makes of it")
        for key in ("labels", "annotations"):
            found = get(manifest, f"metadata.{key}", {})
            if not isinstance(found, dict) or not all(isinstance(value, str | None) for value in found.values()):
                raise UsageError(f"{file}: the {key} of a {manifest['kind']} must be keys with text; quote each value")
        for key in ("name", "generateName", "namespace"):
            if not isinstance(get(manifest, f"metadata.{key}", ""), str):
                raise UsageError(f"{file}: the metadata.{key} of a {manifest['kind']} must be text; quote it")
    return manifests


def group_of(manifest: Manifest) -> str:
    return str(manifest["apiVersion"]).rpartition("/")[0]


def can_be_applied(manifest: Manifest, gang_groups: Collection[str]) -> bool:
    """Kueue's own installation is not: the stack has one already."""
    group = group_of(manifest)
    if group != labels.KUEUE and get(manifest, 'metadata.labels."app.kubernetes.io/name"') == "kueue":
        return False
    return group in gang_groups or manifest["kind"] in _APPLIED_KINDS.get(group, ())


def of_kind(kind: str, manifests: Iterable[Manifest]) -> dict[str, Manifest]:
    """By name."""
    return {manifest["metadata"].get("name"): manifest for manifest in manifests if manifest["kind"] == kind}
