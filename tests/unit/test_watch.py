"""The client and its watches, against an HTTP server that misbehaves to order."""

import json
import queue
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from conformance.kube.client import ApiError, Client
from conformance.kube.endpoint import Endpoint
from conformance.kube.objects import POD
from conformance.kube.watch import Watch
from conformance.providers.pki import Authority, write_certificate

PATIENCE = 60


def event(type, version, **fields):
    return json.dumps({"type": type, "object": POD.new("a", metadata={"resourceVersion": version}, **fields)}) + "\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = parse_qs(urlsplit(self.path).query)
        if self.path == "/api/v1":
            self._answer(200, json.dumps({"resources": [{"name": "pods", "kind": "Pod", "namespaced": True}]}))
        elif "watch" not in query:
            self._answer(200, json.dumps({"items": [], "metadata": {"resourceVersion": "1"}}))
        else:
            self.server.resumed_from.append(query["resourceVersion"][0])
            self.do_POST()

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._answer(*(self.server.script.pop(0) if self.server.script else (503, "down")))

    def _answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    authority = Authority()
    write_certificate(authority.issue("127.0.0.1"), tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "tls.crt", tmp_path / "tls.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.script, server.resumed_from = [], []
        server.client = Client(Endpoint(f"https://127.0.0.1:{server.server_port}", authority.pem, "token"), PATIENCE)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.client.close()
        server.shutdown()


def follow(server, *script):
    """The versions that a watch delivers, and the gap that ends it."""
    server.script += script
    versions, gaps = [], queue.Queue()
    Watch(server.client, POD, "ns", "", lambda type, pod: versions.append(pod.version), gaps.put, retry_seconds=0.5)
    return versions, gaps.get(timeout=PATIENCE)


GONE = (200, json.dumps({"type": "ERROR", "object": {"code": 410, "reason": "Expired", "message": "too old"}}) + "\n")


def test_resumes_from_the_last_complete_event(server):
    cut = event("ADDED", "2") + event("MODIFIED", "3")[:40]
    versions, _ = follow(server, (200, cut), (200, event("MODIFIED", "3") + event("BOOKMARK", "9")), GONE)
    assert (versions, server.resumed_from) == ([2, 3], ["1", "2", "9"])


@pytest.mark.parametrize("status", [429, 500])
def test_rides_out_a_busy_server(server, status):
    assert follow(server, (status, "busy"), (200, event("ADDED", "2")), GONE)[0] == [2]


def test_long_line(server):
    assert follow(server, (200, event("ADDED", "2", spec={"big": "x" * 2_000_000})), GONE)[0] == [2]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (GONE, "410 Expired"),
        ((410, "gone"), "410"),
        ((200, event("SURPRISE", "2")), "SURPRISE"),
        ((503, "down"), "503"),
    ],
)
def test_what_cannot_be_resumed_is_a_gap(server, answer, cause):
    _, gap = follow(server, answer)
    assert "has a gap" in gap
    assert cause in gap


def test_write_is_repeated_only_if_it_cannot_have_happened(server):
    server.script += [(429, "busy"), (500, "half done"), (201, "{}")]
    with pytest.raises(ApiError, match="half done"):
        server.client.create(POD.new("a"))
