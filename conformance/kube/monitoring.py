"""Reading Kueue's metrics and its visibility API."""

import functools
import re
import threading
import time
from collections.abc import Mapping
from urllib.parse import urlencode

import orjson
import urllib3
from prometheus_client.parser import text_string_to_metric_families
from urllib3.exceptions import HTTPError

from conformance.kube.client import refusal
from conformance.kube.endpoint import Endpoint
from conformance.model.readings import Listing, PendingWorkload, Reading, Sample

_VISIBILITY = "/apis/visibility.kueue.x-k8s.io/v1beta2"
_GAUGE_OR_COUNTER = re.compile(r"^# TYPE (kueue_\w+) (?:gauge|counter)\n((?:\1\W.*\n)*)", re.MULTILINE)


@functools.lru_cache(maxsize=16384)
def _sample_in(line: str) -> Sample:
    """Parsing is slow, and few lines change from one scrape to the next."""
    (sample,) = (each for family in text_string_to_metric_families(line) for each in family.samples)
    return Sample(sample.name, sample.labels, str(sample.value))


class _Server:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._url = endpoint.server
        headers = {"Authorization": f"Bearer {endpoint.token}"}
        self.pool = endpoint.pool(maxsize=16, retries=False, timeout=timeout, headers=headers)

    def get(self, path: str) -> urllib3.BaseHTTPResponse:
        return self.pool.request("GET", self._url + path)


class Monitor:
    """Of one Kueue, for any thread. A scrape has every queue of the cluster, so scenarios share scrapes."""

    def __init__(self, metrics: Endpoint, visibility: Endpoint | None, timeout: float) -> None:
        self._metrics = _Server(metrics, timeout)
        self._visibility = _Server(visibility, timeout) if visibility else None
        self._scraping = threading.Lock()
        self._began = -float("inf")
        self._lines: list[str] = []
        self._error = ""
        self._served: set[str] = set()

    @property
    def has_visibility(self) -> bool:
        return self._visibility is not None

    def close(self) -> None:
        for server in filter(None, [self._metrics, self._visibility]):
            server.pool.clear()

    def read(self, about: str, max_age: float = 0) -> Reading:
        """The gauges and counters that have this text in a label, from a scrape that began within `max_age` seconds."""
        earliest = time.monotonic() - max_age
        with self._scraping:
            if self._began < earliest:
                self._scrape()
            lines, error, served = self._lines, self._error, tuple(sorted(self._served))
        return Reading(tuple(_sample_in(line) for line in lines if about in line), served, error=error)

    def _scrape(self) -> None:
        self._began, self._lines, self._error = time.monotonic(), [], ""
        try:
            response = self._metrics.get("/metrics")
        except HTTPError as error:
            self._error = f"no answer: {error}"
            return
        if response.status != 200:
            self._error = f"{response.status}: {refusal(response).message}"
            return
        for name, lines in _GAUGE_OR_COUNTER.findall(response.data.decode()):
            self._served.add(name)
            self._lines += lines.splitlines()

    def pending(self, kind: str, queue: str, namespace: str, query: Mapping[str, str]) -> Listing:
        """Of a `ClusterQueue`, or of a `LocalQueue` in that namespace."""
        assert self._visibility
        owner = f"namespaces/{namespace}/localqueues" if kind == "LocalQueue" else "clusterqueues"
        try:
            response = self._visibility.get(f"{_VISIBILITY}/{owner}/{queue}/pendingworkloads?{urlencode(query)}")
        except HTTPError as error:
            return Listing(kind, queue, dict(query), 0, error=str(error))
        if response.status != 200:
            return Listing(kind, queue, dict(query), response.status, error=refusal(response).message)
        items = []
        for item in orjson.loads(response.data).get("items") or []:
            positions = item["positionInClusterQueue"], item["positionInLocalQueue"]
            items.append(
                PendingWorkload(item["metadata"]["name"], item["localQueueName"], item["priority"], *positions)
            )
        return Listing(kind, queue, dict(query), response.status, tuple(items))
