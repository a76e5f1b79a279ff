"""The address and credentials of an API server."""

import base64
import functools
import ssl
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.errors import UsageError


@functools.cache
def load_credentials(kubeconfig: Path, context: str) -> Any:
    """The Kubernetes client's configuration, which renews a token that a credential plugin has given."""
    from kubernetes.client import Configuration
    from kubernetes.config import load_kube_config

    found = Configuration()
    try:
        load_kube_config(str(kubeconfig), context, found, persist_config=False)
    except Exception as error:  # it lets the errors of YAML, base64 and plugins through
        raise UsageError(f"{kubeconfig}: cannot use the context {context}: {' '.join(str(error).split())}") from None
    return found


@dataclass(frozen=True)
class Endpoint:
    """How to reach an API server and sign in to it."""

    server: str
    ca: str
    """Empty to trust what the machine trusts."""
    token: str = field(repr=False)
    client_pem: str = field(default="", repr=False)
    """A client certificate and its key."""
    verify: bool = True
    server_name: str | None = None
    source: tuple[Path, str] | None = None
    """The kubeconfig and context that the token comes from, and that renew it."""

    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cadata=self.ca or None)
        # From Python 3.13 on, the default refuses the certificates of many clusters that kubectl accepts.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not self.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if self.client_pem:
            with tempfile.NamedTemporaryFile("w") as file:  # ssl reads a key from nowhere else
                file.write(self.client_pem)
                file.flush()
                context.load_cert_chain(file.name)
        return context

    def tls_options(self) -> dict[str, Any]:
        """What urllib3 does not take from the context."""
        return {"server_hostname": self.server_name, "cert_reqs": ssl.CERT_REQUIRED if self.verify else ssl.CERT_NONE}

    def headers(self) -> dict[str, str]:
        token = token_of(load_credentials(*self.source)) if self.source else self.token
        return {"Authorization": f"Bearer {token}"} if token else {}

    def secrets(self) -> list[str]:
        return [secret for secret in (self.token, self.client_pem) if secret]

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


def token_of(configuration: Any) -> str:
    return str(configuration.auth_settings().get("BearerToken", {}).get("value") or "").removeprefix("Bearer ")
