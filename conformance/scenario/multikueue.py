"""A worker cluster, and the MultiKueue objects that make the test's own cluster its manager."""

import json
import socket
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from conformance import labels
from conformance.kube.objects import ADMISSION_CHECK, MULTIKUEUE_CLUSTER, MULTIKUEUE_CONFIG, POD, SECRET, WORKLOAD
from conformance.providers.forwarder import Forwarder
from conformance.providers.webhooks import encode
from conformance.scenario.job import Job
from conformance.scenario.queues import Flavor, Queue, Quota
from conformance.scenario.track import Track

if TYPE_CHECKING:
    from conformance.scenario.scenario import Scenario

_KUEUE_NAMESPACE = "kueue-system"


class MultiKueue:
    """`queue`, on the manager, sends its jobs to `worker`, a scenario of the same namespace on the other cluster."""

    def __init__(self, manager: "Scenario", worker: "Scenario") -> None:
        self.worker = worker
        self._manager = manager
        self.cluster_name = name = manager.name("worker")
        worker.open()
        # The manager reaches the worker through a relay of this test's own, which the test can cut.
        endpoint, listener = worker.workspace.cluster.endpoint, socket.create_server(("127.0.0.1", 0))
        self._relay = Forwarder(listener, urlsplit(endpoint.server).port or 443)
        kubeconfig = replace(endpoint, server=f"https://127.0.0.1:{listener.getsockname()[1]}").kubeconfig()
        self._connect(name, json.dumps(kubeconfig))
        # Without node labels: the manager's nodes are not the worker's.
        quota = Quota(Flavor(manager.flavor(nodeLabels=None).name, {}))
        self.queue: Queue = manager.queue(quota, name="shared", checks=[name])
        worker.queue(name="shared")
        self.queue.wait_active()

    def _connect(self, name: str, kubeconfig: str) -> None:
        workspace = self._manager.workspace
        metadata = {"namespace": _KUEUE_NAMESPACE, "labels": workspace.labels}
        secret = SECRET.new(name, metadata=metadata, data={"kubeconfig": encode(kubeconfig.encode())})
        workspace.created.append(workspace.client.create(secret))
        source = {"kubeConfig": {"locationType": "Secret", "location": name}}
        workspace.create(MULTIKUEUE_CLUSTER.new(name, spec={"clusterSource": source}))
        workspace.create(MULTIKUEUE_CONFIG.new(name, spec={"clusters": [name]}))
        parameters = {"apiGroup": labels.KUEUE, "kind": MULTIKUEUE_CONFIG.kind, "name": name}
        spec = {"controllerName": f"{labels.KUEUE}/multikueue", "parameters": parameters}
        workspace.create(ADMISSION_CHECK.new(name, spec=spec))

    def remote(self, job: Job) -> Job:
        """Waits for the job's copy on the worker."""
        __tracebackhide__ = True
        adapter = self.worker.adapter
        copy = Track(self.worker.history, adapter.kind, lambda item: item.name == job.name, "the job's copy")
        return self.worker.adopt(copy.wait_until("the worker cluster has a copy of the job"), job.draft)

    def wait_worker_is_empty(self) -> None:
        __tracebackhide__ = True
        history, kinds = self.worker.history, (self.worker.adapter.kind, WORKLOAD, POD)
        history.eventually(
            "the job, its Workload and its Pods are gone from the worker cluster",
            lambda: not any(history.current(kind) for kind in kinds),
            self.worker.describe,
        )

    def cut(self) -> None:
        self._manager.history.note("cuts the manager off from the worker cluster")
        self.close()

    def close(self) -> None:
        self._relay.close()
