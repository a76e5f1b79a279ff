"""Kueue's configuration, in any of the forms in which an admin keeps it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from conformance.errors import UsageError
from conformance.execution.controller_logs import message_of
from conformance.inputs.documents import MAX_MANIFEST_BYTES, parse_documents, read_documents
from conformance.inputs.fieldpaths import get, maps_in, put

# The key in Kueue's ConfigMap, and that in its chart's values.
_TEXT_KEYS = ("controller_manager_config.yaml", "controllerManagerConfigYaml")
# They say where Kueue listens and how it reaches its cluster, and nothing about a job.
_OF_ITS_PROCESS = (
    *("namespace", "health", "metrics", "webhook", "pprofBindAddress", "internalCertManagement", "leaderElection"),
    *("clientConnection", "visibilityServer", "featureGates.VisibilityOnDemand"),
)
_REFUSAL = re.compile(r'"level":"error".*"logger":"setup".*(?i:configuration|gate|framework|integration)')


def read_configuration(path: Path) -> dict[str, Any]:
    """A file that has no whole configuration, and no Kubernetes object, is a patch."""
    documents = [document.data for document in read_documents(path, MAX_MANIFEST_BYTES)]
    found = list(configurations_in(str(path), documents))
    if len(found) > 1:
        raise UsageError(f"{path} has {len(found)} configurations of Kueue; keep one")
    if found:
        return found[0]
    if len(documents) != 1 or not isinstance(documents[0], dict) or "kind" in documents[0]:
        raise UsageError(f"{path} has neither a Configuration of Kueue nor the ConfigMap that holds one")
    return documents[0]


def configurations_in(source: str, documents: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for _, item in maps_in(list(documents)):
        if item.get("kind") == "Configuration" and str(item.get("apiVersion")).startswith("config.kueue."):
            yield {key: value for key, value in item.items() if key != "metadata"}
        for key in (key for key in _TEXT_KEYS if isinstance(item.get(key), str)):
            inner = parse_documents(item[key], f"{source}: {key}")
            yield from configurations_in(source, (document.data for document in inner))


def take_out_process_settings(configuration: dict[str, Any]) -> list[str]:
    """Returns the paths of those that it had."""
    found = [path for path in _OF_ITS_PROCESS if get(configuration, path) is not None]
    for path in found:
        put(configuration, path, None)
    return found


def why_kueue_refused(log: Path) -> str | None:
    """Its own words, if it has ended over its configuration."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
    return next((" ".join(message_of(line).split()) for line in lines[-5:] if _REFUSAL.search(line)), None)
