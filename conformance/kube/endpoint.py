"""The address and credentials of an API server."""

import base64
import ssl
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Endpoint:
    server: str
    ca: str
    token: str = field(repr=False)

    def tls(self) -> ssl.SSLContext:
        return ssl.create_default_context(cadata=self.ca)

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def secrets(self) -> list[str]:
        return [self.token]

    def kubeconfig(self) -> dict[str, Any]:
        """With everything inline, which MultiKueue insists on."""
        name = "batch-conformance"
        cluster = {"server": self.server, "certificate-authority-data": base64.b64encode(self.ca.encode()).decode()}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": cluster}],
            "users": [{"name": name, "user": {"token": self.token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name,
        }
