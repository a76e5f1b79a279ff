"""Kubernetes manifests from files, including those saved with `kubectl get -o yaml`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from conformance.errors import UsageError
from conformance.inputs.documents import MAX_MANIFEST_BYTES, Document, Location, read_documents

Manifest = dict[str, Any]
_SERVER_SET = (
    *("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"),
    *("deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers"),
)


def read_manifests(path: Path) -> list[Manifest]:
    """The objects of a file, or of a folder's YAML and JSON files in order of name."""
    files = sorted(p for p in path.iterdir() if p.suffix in (".yaml", ".yml", ".json")) if path.is_dir() else [path]
    found = [m for file in files for m in manifests_of(read_documents(file, MAX_MANIFEST_BYTES))]
    if not found:
        raise UsageError(f"{path}: holds no Kubernetes object")
    return found


def manifests_of(documents: Iterable[Document]) -> list[Manifest]:
    return [manifest for document in documents for manifest in _unpack(document, document.data, ())]


def _unpack(document: Document, data: Any, location: Location) -> list[Manifest]:
    if isinstance(data, dict) and str(data.get("kind")).endswith("List") and isinstance(data.get("items"), list):
        return [m for i, item in enumerate(data["items"]) for m in _unpack(document, item, (*location, "items", i))]
    try:
        return [as_written(data)]
    except ValueError as error:
        raise document.error(location, str(error)) from None


def as_written(data: Any) -> Manifest:
    """A copy of the object without what an API server added to it."""
    for key in ("apiVersion", "kind"):
        if not isinstance(data, dict) or not isinstance(data.get(key), str):
            raise ValueError(f"not a Kubernetes object: it has no {key}")
    manifest: Manifest = json.loads(json.dumps(data))  # also unshares what YAML anchors shared
    manifest.pop("status", None)
    metadata = manifest["metadata"] = manifest.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise ValueError("not a Kubernetes object: its metadata is not a map")
    for key in _SERVER_SET:
        metadata.pop(key, None)
    if isinstance(metadata.get("annotations"), dict):
        metadata["annotations"].pop("kubectl.kubernetes.io/last-applied-configuration", None)
    return manifest
