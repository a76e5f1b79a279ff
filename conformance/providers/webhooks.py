"""The webhooks in a component's manifests, and the certificates that they need."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest


def client_configs(manifests: Sequence[Manifest], service: str | None = None) -> Iterator[dict[str, Any]]:
    """Every place that sends the API server to that Service, or to any: admission and CRD conversion."""
    for manifest in manifests:
        hooks = manifest.get("webhooks") or [get(manifest, "spec.conversion.webhook", {})]
        for hook in hooks:
            if (name := get(hook, "clientConfig.service.name")) and service in (None, name):
                yield hook["clientConfig"]


def dns_names(configs: Sequence[dict[str, Any]]) -> list[str]:
    return sorted({"{name}.{namespace}.svc".format(**config["service"]) for config in configs})


def is_for_cert_manager(manifest: Manifest) -> bool:
    return str(manifest["apiVersion"]).startswith("cert-manager.io/")


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()
