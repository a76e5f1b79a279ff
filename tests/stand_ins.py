"""Servers on loopback that play a managed cluster's API server, and the proxies in front of one."""

import contextlib
import json
import socket
import socketserver
import ssl
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from conformance.providers.pki import Authority, write_certificate

# The proxies take this name for the stand-in, and no resolver is ever asked for it.
SERVER_NAME = "api.cluster.test"


def kubeconfig(folder, user=None, **cluster):
    config = {
        "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:9", **cluster}}],
        "users": [{"name": "u", "user": user or {"token": "secret"}}],
        "contexts": [{"name": "staging", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "staging",
    }
    (folder / "config").write_text(json.dumps(config))
    return folder / "config"


@contextlib.contextmanager
def _serving(server):
    server.daemon_threads, server.requests = True, []
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class _Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        status, body, *headers = self.server.answer(self)
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        for part in body if isinstance(body, Iterator) else [body]:
            self.wfile.write((part if isinstance(part, str) else json.dumps(part)).encode())

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass


def api_server(folder):
    """Set its `answer` to a function from a request to a status, a body or an iterator of parts, and headers."""
    authority, context = Authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    write_certificate(authority.issue("127.0.0.1", SERVER_NAME), folder)
    context.load_cert_chain(folder / "tls.crt", folder / "tls.key")
    (folder / "ca.crt").write_text(authority.pem)
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Api)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.ca, server.url = folder / "ca.crt", f"https://127.0.0.1:{server.server_port}"
    server.answer = lambda request: (200, {})
    return _serving(server)


class _Proxy(socketserver.StreamRequestHandler):
    """Speaks HTTP's CONNECT and SOCKS 5. Whatever it is asked for, it connects to the stand-in."""

    def handle(self):
        self.server.requests.append(self._socks() if self.rfile.peek(1)[:1] == b"\5" else self._connect())
        with socket.create_connection(("127.0.0.1", self.server.far_port)) as far:
            threading.Thread(target=_copy, args=(self.connection, far), daemon=True).start()
            _copy(far, self.connection)

    def _connect(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return head

    def _socks(self):
        self._field(skip=1)
        self.wfile.write(b"\5\2")  # with a name and a password
        login = f"{self._field(skip=1)}:{self._field()}"
        self.wfile.write(b"\1\0")
        host, port = self._field(skip=4), int.from_bytes(self.rfile.read(2))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return f"{login}@{host}:{port}"

    def _field(self, skip=0):
        return self.rfile.read(self.rfile.read(skip + 1)[-1]).decode()


def _copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)


def proxy_to(port):
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Proxy)
    server.far_port, server.address = port, f"127.0.0.1:{server.server_address[1]}"
    return _serving(server)
