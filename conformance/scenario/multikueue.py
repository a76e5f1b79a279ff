"""Worker clusters, and the MultiKueue objects that make the test's own cluster their manager."""

import json
import socket
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from conformance import labels
from conformance.kube import objects
from conformance.kube.objects import MULTIKUEUE_CLUSTER, MULTIKUEUE_CONFIG, POD, WORKLOAD, Object
from conformance.model.dispatch import CONTROLLER
from conformance.providers.forwarder import Forwarder
from conformance.providers.shipped import encode
from conformance.scenario.checks import state_of_check
from conformance.scenario.job import Job
from conformance.scenario.queues import Flavor, Queue, Quota
from conformance.scenario.track import Track

if TYPE_CHECKING:
    from conformance.scenario.scenario import Scenario

_KUEUE_NAMESPACE = "kueue-system"
_QUEUE = "shared"


def check_spec(config: str) -> dict[str, Any]:
    parameters = {"apiGroup": labels.KUEUE, "kind": MULTIKUEUE_CONFIG.kind, "name": config}
    return {"controllerName": CONTROLLER, "parameters": parameters}


class WorkerCluster:
    """One worker: `scenario` is the test's namespace there, and `queue` takes what the manager sends."""

    def __init__(self, manager: "Scenario", scenario: "Scenario", name: str) -> None:
        self.scenario = scenario
        self.name = name
        manager.waive("always.makes-progress", "the job's Pods run on another cluster")
        manager.waive("always.gang-matches-job", "its PodGroup is on that cluster too")
        self._manager = manager
        scenario.open()
        # The manager reaches the worker through a relay of this test's own, which the test can cut.
        endpoint, listener = scenario.workspace.cluster.endpoint, socket.create_server(("127.0.0.1", 0))
        self._address, self._api_port = listener.getsockname(), urlsplit(endpoint.server).port or 443
        self._relay = Forwarder(listener, self._api_port)
        self._spare_listener = socket.socket()
        kubeconfig = replace(endpoint, server=f"https://127.0.0.1:{self._address[1]}").kubeconfig()
        self._registered = self._register(json.dumps(kubeconfig))
        self.queue: Queue = scenario.queue(name=_QUEUE)

    def _register(self, kubeconfig: str) -> Object:
        workspace = self._manager.workspace
        metadata = {"namespace": _KUEUE_NAMESPACE, "labels": workspace.labels}
        secret = objects.SECRET.new(self.name, metadata=metadata, data={"kubeconfig": encode(kubeconfig.encode())})
        workspace.created.append(workspace.client.create(secret))
        source = {"kubeConfig": {"locationType": "Secret", "location": self.name}}
        return workspace.create(MULTIKUEUE_CLUSTER.new(self.name, spec={"clusterSource": source}))

    def wait_connected(self, extra_seconds: float = 0) -> None:
        """Until its MultiKueueCluster is Active."""
        __tracebackhide__ = True
        self._manager.track(MULTIKUEUE_CLUSTER, self.name).wait("Active", extra_seconds=extra_seconds)

    def wait_lost(self) -> None:
        """Until its MultiKueueCluster is no longer Active."""
        __tracebackhide__ = True
        cluster = self._manager.track(MULTIKUEUE_CLUSTER, self.name)
        cluster.wait_until("the worker's MultiKueueCluster is not Active", lambda now: now.has("Active", False))

    def remote(self, job: Job) -> Job:
        """Waits for the job's copy: for a new one, if the last has been removed."""
        __tracebackhide__ = True
        worker = self.scenario
        known = {copy.stored.uid for copy in worker.jobs}
        copies = Track(worker.history, worker.adapter.kind, lambda item: item.name == job.name, "its copy")
        followed = next((each for each in worker.jobs if each.name == job.name and each.all()), None)
        step = "[worker.copy] the worker cluster has a copy of the job"
        return followed or worker.adopt(copies.wait_until(step, lambda item: item.uid not in known), job.draft)

    def wait_empty(self) -> None:
        """Until it has no job, Workload or Pod of the test."""
        __tracebackhide__ = True
        self.scenario.catch_up()
        history, kinds = self.scenario.history, (self.scenario.adapter.kind, WORKLOAD, POD)
        step = "[worker.empty] the job, its Workload and its Pods are gone from the worker cluster"
        history.eventually(step, lambda: not any(history.current(kind) for kind in kinds), self.scenario.describe)

    def cut(self) -> None:
        """The manager cannot reach it until `reconnect`."""
        self._manager.history.note(f"cuts the manager off from the worker cluster {self.name}")
        with self._manager.workspace.sending("cut-off", self._registered, {}):
            self._relay.close()
        # Until it listens, it refuses connections and keeps the port from others.
        self._spare_listener.close()
        self._spare_listener = socket.socket()
        self._spare_listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._spare_listener.bind(self._address)

    def reconnect(self) -> None:
        """After `cut`."""
        self._manager.history.note(f"lets the manager reach the worker cluster {self.name} again")
        with self._manager.workspace.sending("reconnect", self._registered, {}):
            self._spare_listener.listen()
        self._relay = Forwarder(self._spare_listener, self._api_port)

    def close(self) -> None:
        self._relay.close()
        self._spare_listener.close()
        self.scenario.close()


class MultiKueue:
    """`queue`, on the manager, sends its jobs to `workers`. The other members stand for those of the first worker."""

    def __init__(self, manager: "Scenario", checks: Sequence[str] = ()) -> None:
        """`checks` are further admission checks of the manager's queue."""
        self.workers = [WorkerCluster(manager, each, manager.name("worker")) for each in manager.workers]
        first = self.workers[0]
        self.worker, self.cluster_name = first.scenario, first.name
        self.remote, self.wait_worker_is_empty, self.cut = first.remote, first.wait_empty, first.cut
        self._check = name = first.name
        manager.workspace.create(MULTIKUEUE_CONFIG.new(name, spec={"clusters": [each.name for each in self.workers]}))
        manager.workspace.create(objects.ADMISSION_CHECK.new(name, spec=check_spec(name)))
        # Without node labels: the manager's nodes are not the workers'.
        quota = Quota(Flavor(manager.flavor(nodeLabels=None).name, {}))
        self.queue: Queue = manager.queue(quota, name=_QUEUE, checks=[name, *checks])
        for worker in self.workers:
            worker.wait_connected()
        self.queue.wait_active()

    def wait_check(self, job: Job, state: str, extra_seconds: float = 0) -> Object:
        """Until the MultiKueue admission check of the job's Workload is in that state."""
        __tracebackhide__ = True
        step = f"[check.state] the MultiKueue check is {state}"
        return job.workload.wait_until(step, lambda now: state_of_check(now, self._check) == state, extra_seconds)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
