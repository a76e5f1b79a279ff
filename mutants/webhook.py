"""An admission webhook on loopback, for the objects of one test."""

import base64
import contextlib
import copy
import json
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import trustme

from conformance import Kind, Object, labels
from conformance.errors import HarnessError
from conformance.inputs import fieldpaths
from conformance.kube.objects import WORKLOAD_PRIORITY_CLASS
from conformance.kube.polling import poll
from conformance.scenario.workspace import Workspace

CONFIGURATION = Kind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")
_PROBED = "workloadpriorityclasses"


class Write:
    def __init__(self, request: Mapping[str, Any]) -> None:
        self.old = Object(request.get("oldObject") or {})
        self.new = Object(request.get("object") or {})
        self.denied = False
        self._data = copy.deepcopy(self.new.data)

    def changes(self, path: str) -> bool:
        return bool(self.old.data and self.old.get(path) != self.new.get(path))

    def put(self, fields: Mapping[str, Any]) -> None:
        for path, value in fields.items():
            fieldpaths.put(self._data, path, value)

    def replace(self, old: str, new: str) -> None:
        self._data = json.loads(json.dumps(self._data).replace(old, new))

    def deny(self) -> None:
        self.denied = True

    def response(self) -> dict[str, Any]:
        changed = [key for key, value in self._data.items() if value != self.new.data.get(key)]
        if self.denied or not changed:
            return {"allowed": not self.denied, "status": {"message": "by a fault"}}
        patch = json.dumps([{"op": "add", "path": f"/{key}", "value": self._data[key]} for key in changed])
        return {"allowed": True, "patchType": "JSONPatch", "patch": base64.b64encode(patch.encode()).decode()}


@contextlib.contextmanager
def intercept(workspace: Workspace, resource: str, act: Callable[[Write], object]) -> Iterator[None]:
    """Returns once the API server calls it. It comes after the subjects' own mutating webhooks."""
    called, errors = threading.Event(), list[Exception]()

    def review(request: Mapping[str, Any]) -> dict[str, Any]:
        called.set()
        write = Write(request)
        try:
            if not request["dryRun"] and labels.SENTINEL not in write.new.labels:
                act(write)
        except Exception as error:
            errors.append(error)
        return {"uid": request["uid"], **write.response()}

    authority, client = trustme.CA(), workspace.client
    with _serving(authority, review) as port:
        configuration = client.create(_configuration(workspace, resource, port, authority))
        try:
            probe = workspace.claim(WORKLOAD_PRIORITY_CLASS.new(f"{workspace.id}-probe", value=0))
            if not poll(lambda: client.create(probe, dry_run=True) and called.is_set(), workspace.timeouts.barrier):
                raise HarnessError("the API server does not call the fault's webhook")
            yield
        finally:
            client.delete(configuration)
            if errors:
                raise HarnessError(f"the fault broke: {errors[0]!r}")


def _configuration(workspace: Workspace, resource: str, port: int, authority: trustme.CA) -> dict[str, Any]:
    *operations, plural = resource.split()
    anywhere = {"apiGroups": ["*"], "apiVersions": ["*"]}
    ours = f"has(request.namespace) && request.namespace == '{workspace.namespace}'"
    webhook = {
        "name": f"fault.{labels.DOMAIN}",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "NoneOnDryRun",
        "reinvocationPolicy": "IfNeeded",
        # The configuration outlives the server by a moment. A call that fails before then lets the mutant survive.
        "failurePolicy": "Ignore",
        "clientConfig": {
            "url": f"https://127.0.0.1:{port}",
            "caBundle": base64.b64encode(authority.cert_pem.bytes()).decode(),
        },
        "rules": [
            {**anywhere, "resources": [plural], "operations": operations or ["CREATE", "UPDATE"]},
            {**anywhere, "resources": [_PROBED], "operations": ["CREATE"]},
        ],
        "matchConditions": [
            {
                "name": "this-test",
                "expression": f"({ours}) || (has(request.name) && request.name.startsWith('{workspace.id}'))",
            },
            {"name": "only-probes", "expression": f"request.resource.resource != '{_PROBED}' || request.dryRun"},
        ],
    }
    return CONFIGURATION.new(f"zz-fault-{workspace.id}", webhooks=[webhook])


@contextlib.contextmanager
def _serving(authority: trustme.CA, review: Callable[[Mapping[str, Any]], dict[str, Any]]) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(asked | {"request": None, "response": review(asked["request"])}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
