"""Kueue's servers for metrics and for the visibility API, on loopback and with the stack's certificates.

The visibility server keeps its certificate in /visibility, and no setting moves that. So it runs only where Kueue can
have a root folder of its own.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from conformance.inputs.fieldpaths import get, merge
from conformance.kube.endpoint import Endpoint
from conformance.providers import pki
from conformance.providers.local import isolation
from conformance.providers.shipped import has_text

VISIBILITY_FOLDER = Path("/visibility")
_GATE = "VisibilityOnDemand"


class KueueServers:
    def __init__(self, home: Path, executable: Path | None, authority: pki.Authority, port: Callable[[], int]) -> None:
        """`port` gives that of the visibility server."""
        self._executable = executable
        self._port = port
        self.why_not_as_asked: str | None = None
        """Why the visibility API stays off, once a configuration has turned it on."""
        entries = authority.issue("127.0.0.1")
        # Where controller-runtime looks by default, given that TMPDIR is the program's home.
        pki.write_certificate(entries, home / "k8s-metrics-server" / "serving-certs")
        self.visibility_folder = home / "visibility"
        self.visibility_folder.mkdir(mode=0o700, exist_ok=True)
        for end in ("crt", "key"):
            (self.visibility_folder / f"apiserver.{end}").write_bytes(entries[f"tls.{end}"])

    def _why_no_visibility(self) -> str | None:
        if not self._executable or not has_text(self._executable, 'json:"visibilityServer'):
            return "this Kueue is not seen to have the setting visibilityServer, which moves it to loopback"
        if why := isolation.why_no_own_root():
            return f"it needs user namespaces for a folder {VISIBILITY_FOLDER}, but {why}"
        return None

    def configured(self, config: dict[str, Any]) -> dict[str, Any]:
        """If the configuration turns the visibility API on: with that on loopback, or else off."""
        if not serves_visibility(config):
            return config
        self.why_not_as_asked = self._why_no_visibility()
        if self.why_not_as_asked:
            return merge(config, {"featureGates": {_GATE: False}})
        return merge(config, {"visibilityServer": {"bindAddress": "127.0.0.1", "bindPort": self._port()}})


def serves_visibility(config: Mapping[str, Any]) -> bool:
    return get(config, f"featureGates.{_GATE}") is True


def endpoints(config: Mapping[str, Any], api: Endpoint) -> tuple[Endpoint | None, Endpoint | None]:
    """Of the metrics and of the visibility API. Both take the API server's tokens."""
    address = str(get(config, "metrics.bindAddress"))
    metrics = replace(api, server=f"https://{address}") if re.fullmatch(r"127\.0\.0\.1:\d+", address) else None
    port = serves_visibility(config) and get(config, "visibilityServer.bindPort")
    return metrics, replace(api, server=f"https://127.0.0.1:{port}") if port else None
