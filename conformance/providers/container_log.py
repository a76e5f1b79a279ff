"""Following one container's log through the API server, across broken connections."""

import contextlib
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime

from urllib3.exceptions import HTTPError

from conformance.errors import HarnessError
from conformance.kube.client import Client
from conformance.kube.objects import POD, Object
from conformance.kube.watch import lines_of

_PAUSE_SECONDS = 0.2


def follow_log(
    client: Client, pod: Object, name: str, from_now: bool, retry_seconds: float, stopped: threading.Event
) -> Iterator[bytes]:
    """Each line once, until the container that `pod` shows under that name has ended.

    Load balancers close a stream that is quiet. It is given up only after `retry_seconds` in which it cannot be opened.
    """
    path, container = client.path(POD, pod.namespace, pod.name, "log"), _status(pod, name).get("containerID")
    # A kubelet writes timestamps of one width, so they sort as text.
    newest = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f000Z") if from_now else ""
    start, last_open = {"tailLines": "0"} if from_now else {}, time.monotonic()
    while time.monotonic() - last_open < retry_seconds:
        seen = newest if "sinceTime" in start else ""
        with contextlib.suppress(HarnessError, HTTPError, OSError):
            response = client.stream(path, None, container=name, follow="true", timestamps="true", **start)
            try:
                for line in lines_of(response):
                    timestamp, _, text = line.partition(b" ")
                    if timestamp.decode() > seen:
                        newest = timestamp.decode()
                        yield text
            finally:
                last_open = time.monotonic()
        if stopped.is_set() or _has_ended(client, pod, name, container) or stopped.wait(_PAUSE_SECONDS):
            return
        start = {"sinceTime": newest}


def _status(pod: Object, name: str) -> Object:
    return Object(next((each for each in pod.get("status.containerStatuses", []) if each["name"] == name), {}))


def _has_ended(client: Client, pod: Object, name: str, container: str) -> bool:
    try:
        status = _status(client.get(POD, pod.name, pod.namespace) or Object({}), name)
    except HarnessError:
        return False
    return bool(status.get("containerID") != container or status.get("state.running") is None)
