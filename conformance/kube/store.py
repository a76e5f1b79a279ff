"""Writing objects straight into the etcd of a local cluster, as the restore of a backup does.

The API server gives every new object a UID, a creation time and an empty status. A restored Workload needs its own, and
all in one write: its age is its place in the queue, and Kueue must never see it without its admission.
"""

import base64
import contextlib
import http.client
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from conformance.errors import HarnessError


class Store:
    """Nothing validates what it writes. An object that a controller cannot decode stops that controller's watch."""

    def __init__(self, socket_path: Path, timeout: float) -> None:
        self._socket_path = socket_path
        self._timeout = timeout

    def put(self, manifests: Sequence[Mapping[str, Any]]) -> None:
        """Creates or replaces namespaced objects, in this order.

        Each gets a revision of its own. A watch that resumed within a revision would lose the rest of it.
        """
        try:
            with contextlib.closing(http.client.HTTPConnection("localhost")) as connection:
                connection.sock = socket.socket(socket.AF_UNIX)
                connection.sock.settimeout(self._timeout)
                connection.sock.connect(str(self._socket_path))
                connection.auto_open = 0
                for manifest in manifests:
                    key, value = _key_of(manifest).encode(), orjson.dumps(manifest, default=float)
                    body = orjson.dumps({"key": _encoded(key), "value": _encoded(value)})
                    connection.request("POST", "/v3/kv/put", body)
                    response = connection.getresponse()
                    answer = response.read()
                    if response.status != http.HTTPStatus.OK:
                        raise HarnessError(f"etcd refused a write: {answer[:300].decode(errors='replace')}")
        except (OSError, http.client.HTTPException) as error:
            raise HarnessError(f"no answer from etcd: {error}") from None


def _key_of(manifest: Mapping[str, Any]) -> str:
    group, metadata = manifest["apiVersion"].rpartition("/")[0], manifest["metadata"]
    steps = ["/registry", group, f"{manifest['kind'].lower()}s", metadata["namespace"], metadata["name"]]
    return "/".join(filter(None, steps))


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
