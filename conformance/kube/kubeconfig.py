"""Reading a kubeconfig, with every way of signing in that the Kubernetes client knows."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import UsageError, unknown
from conformance.inputs.documents import read_document
from conformance.inputs.fieldpaths import get
from conformance.kube.endpoint import Endpoint, load_credentials, token_of


@dataclass(frozen=True)
class Context:
    """One context of a kubeconfig."""

    name: str
    endpoint: Endpoint


def read_kubeconfig(path: Path, context: str | None = None) -> Context:
    data = read_document(path).data
    names = [get(entry, "name") for entry in get(data, "contexts", [])]
    if not names:
        raise UsageError(f"{path}: not a kubeconfig: it has no contexts")
    if not (name := context or get(data, "current-context")):
        raise UsageError(f"{path} has no current context; choose one with --context")
    if name not in names:
        raise unknown("context", name, map(str, names))
    found = load_credentials(path, name)
    token = token_of(found)
    try:
        ca, certificate, key = (
            Path(f).read_text() if f else "" for f in (found.ssl_ca_cert, found.cert_file, found.key_file)
        )
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path}: cannot read a certificate of the context {name}: {error}") from None
    endpoint = Endpoint(
        found.host.rstrip("/"),
        ca,
        token,
        client_pem=f"{certificate}\n{key}".strip(),
        verify=found.verify_ssl,
        server_name=found.tls_server_name,
        source=(path, name) if token else None,
    )
    try:
        endpoint.tls()
    except ssl.SSLError as error:
        raise UsageError(f"{path}: the context {name} has a broken certificate or key: {error}") from None
    return Context(name, endpoint)
