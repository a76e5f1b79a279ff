"""Writing a snapshot's Pods and Workloads into the cluster, so that Kueue finds them as it had left them."""

import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import orjson

from conformance import labels
from conformance.check.cluster.live import Live
from conformance.check.cluster.queues import Queues
from conformance.check.cluster.simulation import Simulation, holds_quota, reservation_of
from conformance.check.devices import claims_in
from conformance.check.request import Request
from conformance.check.snapshot import AFS_STATUS
from conformance.check.users_files import Given
from conformance.errors import HarnessError, UsageError
from conformance.inputs.fieldpaths import maps_in, put
from conformance.inputs.manifests import Manifest
from conformance.kube.client import ApiError
from conformance.kube.objects import CLUSTER_QUEUE, LOCAL_QUEUE, POD, WORKLOAD, Object, time_text, timestamp
from conformance.kube.polling import poll
from conformance.kube.store import Store
from conformance.model.pod_requests import requests_of
from conformance.model.rules import Rules
from conformance.scenario import pods

_PAST = ("creationTimestamp", "deletionTimestamp", "lastTransitionTime", "lastHeartbeatTime", "lastUpdate")
_TIMES = (*_PAST, "requeueAt")
_OF_ITS_QUEUE = ("queueName", "priority", "active")
# Kueue takes a field out of a status by applying the status without it, which removes only what Kueue owns.
_KUEUES_FIELDS = {
    "manager": "kueue-admission",
    "operation": "Apply",
    "subresource": "status",
    "fieldsType": "FieldsV1",
    "fieldsV1": {"f:status": {f"f:{name}": {} for name in ("admission", "requeueState", "unhealthyNodes")}},
}
_VALIDATORS = 4


class Restorer:
    """Every time is moved forward by the snapshot's age, so that no timer has run out meanwhile."""

    def __init__(self, request: Request, live: Live, store: Store, simulation: Simulation) -> None:
        self.saved: dict[str, Object] = {}
        """By the UID that each Workload has here, the Workload as it was saved."""
        self.namespaces: dict[str, str] = {}
        """By the same UIDs."""
        self._request = request
        self._live = live
        self._store = store
        self._simulation = simulation
        self._workloads: list[Manifest] = []

    def prepare(self) -> None:
        """Has the API server check the Workloads, and writes the Pods. Kueue counts those while other work goes on."""
        given = self._request.snapshot.workloads
        alike = {_shape_of(each): each for each in given}
        with ThreadPoolExecutor(_VALIDATORS) as pool:
            specs = dict(zip(alike, pool.map(self._checked_spec, alike.values()), strict=True))
        for each in given:
            own = {key: each.saved.get(f"spec.{key}") for key in _OF_ITS_QUEUE}
            manifest = bare_copy({**each.saved.data, "spec": specs[_shape_of(each)] | own}, _namespace_of(each))
            if each.saved.uid and each.saved.uid not in self.saved:
                manifest["metadata"]["uid"] = each.saved.uid  # Kueue breaks ties by it
            self._workloads.append(manifest)
            self.saved[manifest["metadata"]["uid"]] = each.saved
            self.namespaces[manifest["metadata"]["uid"]] = _namespace_of(each)
        owners, restored = _Owners(self.saved, self._workloads), []
        for each in self._request.snapshot.pods:
            restored.append(Object(_running_pod(each)))
            if uid := owners.of(each):
                self._simulation.pods_of[uid].append(restored[-1])
        self.write_pods(restored)

    def write_pods(self, restored: Sequence[Object]) -> None:
        self._store.put([each.data for each in restored])
        if restored:
            self._live.await_object(POD, restored[-1].uid)

    def _checked_spec(self, given: Given) -> Manifest:
        """With its defaults."""
        metadata = {key: given.manifest["metadata"].get(key) for key in ("name", "labels", "annotations")}
        manifest = {**given.manifest, "metadata": metadata | {"namespace": _namespace_of(given)}}
        try:
            return dict(self._live.client.create(manifest, dry_run=True).get("spec"))
        except ApiError as error:
            if error.status >= 500:
                raise
            version, why = self._request.plan.parts["kueue"].version, " ".join(error.message.split())
            hint = "if you run another release, name it with --use kueue=VERSION"
            raise UsageError(f"{given} is refused by Kueue {version}: {why}; {hint}") from None

    def restore(self, queues: Queues) -> None:
        """Those that have quota go first. Kueue has counted them all before it sees one that waits."""
        if not self._workloads:
            return
        taken_at = _newest_time_in([*self._request.snapshot.workloads, *self._request.applied])
        age = time.time() - 1 - (taken_at or time.time())
        for manifest in self._workloads:
            _move_times(manifest, age)
            manifest["metadata"].setdefault("creationTimestamp", time_text())
        self._restore_consumption(age)
        holders = [each for each in self._workloads if holds_quota(Object(each))]
        self.write(holders)
        self._await_counted(queues)
        for each in self._request.applied:
            if each.saved.deleting and each.saved.kind.api_version.startswith(labels.KUEUE):
                self._live.client.delete(Object(each.manifest))  # its finalizer keeps it while it is in use
        self._simulation.settle(is_tended=False)
        self.write(in_order_of_queues([each for each in self._workloads if not holds_quota(Object(each))], queues))

    def write(self, workloads: Sequence[Manifest]) -> None:
        """Creates or replaces them."""
        for each in workloads:
            self._simulation.restored[each["metadata"]["uid"]] = reservation_of(Object(each))
            each["metadata"].pop("resourceVersion", None)
            each["metadata"]["managedFields"] = [_KUEUES_FIELDS | {"apiVersion": each["apiVersion"]}]
        self._store.put(workloads)
        # Of a Workload that is new to it and may claim devices, Kueue notes an admission only at its next change.
        counts_devices = Rules.of(self._request.plan.parts["kueue"].config).counts_devices
        holders = (each for each in workloads if holds_quota(Object(each)))
        self._store.put([each for each in holders if counts_devices or claims_in(each["spec"])])
        if workloads:
            self._live.await_object(WORKLOAD, workloads[-1]["metadata"]["uid"])

    def _restore_consumption(self, age: float) -> None:
        """For admission fair sharing. Kueue reads what a LocalQueue has consumed only when it first sees it."""
        client, anew = self._live.client, []
        for each in self._request.applied:
            if each.manifest["kind"] == "LocalQueue" and each.saved.get(f"{AFS_STATUS}.consumedResources"):
                stored = client.get(LOCAL_QUEUE, Object(each.manifest).name, _namespace_of(each))
                assert stored
                client.delete(stored)
                metadata = {key: stored.get(f"metadata.{key}") for key in ("namespace", "creationTimestamp")}
                manifest = LOCAL_QUEUE.new(stored.name, metadata=metadata | _new_identity(), spec=stored.get("spec"))
                put(manifest, AFS_STATUS, each.saved.get(AFS_STATUS))
                _move_times(manifest["status"], age)
                anew.append(manifest)
        self._store.put(anew)

    def _await_counted(self, queues: Queues) -> None:
        """Kueue may at once take the quota of some, if a queue has been edited."""
        live = self._live
        counted = {name for name, queue in queues.tree.queues.items() if not queue.is_in_cycle}

        behind: list[str] = []

        def has_counted_more() -> bool:
            live.check()
            held = Counter(
                each.get("status.admission.clusterQueue") for each in live.all(WORKLOAD) if holds_quota(each)
            )
            found = (each for each in live.client.find(CLUSTER_QUEUE) if each.name in counted)
            before = list(behind)
            behind[:] = [each.name for each in found if each.get("status.reservingWorkloads", 0) < held[each.name]]
            return not behind or behind != before

        while poll(has_counted_more, live.timeouts.start, interval=live.timeouts.lag):
            if not behind:
                return
        raise HarnessError(f"Kueue does not count the restored Workloads of {len(behind)} queues, such as {behind[0]}")


def bare_copy(workload: Manifest, namespace: str) -> Manifest:
    """With a UID of its own, and no owner: Kubernetes would collect a Workload whose job does not exist."""
    copy: Manifest = orjson.loads(orjson.dumps(workload))
    metadata = copy["metadata"]
    metadata.pop("ownerReferences", None)
    metadata |= {"namespace": namespace, **_new_identity()}
    if "deletionTimestamp" in metadata:
        metadata["finalizers"] = [f"{labels.DOMAIN}/restored"]
    return copy


def in_order_of_queues(waiting: Sequence[Manifest], queues: Queues) -> list[Manifest]:
    """Kueue tries each as it comes. The head of a StrictFIFO queue must come before all that it holds back."""
    strict = set()
    for each in queues.local_queues:
        queue = queues.tree.queues.get(each.get("spec.clusterQueue"))
        if queue and queue.is_strict:
            strict.add((each.namespace, each.name))

    def place(manifest: Manifest) -> tuple[bool, int, str]:
        item = Object(manifest)
        is_strict = (item.namespace, item.get("spec.queueName")) in strict
        evicted = item.condition("Evicted")
        is_requeued = item.has("Evicted") and evicted["reason"] in ("PodsReadyTimeout", "AdmissionCheck")
        since = evicted["lastTransitionTime"] if is_requeued else item.get("metadata.creationTimestamp")
        return not is_strict, -item.get("spec.priority", 0), since

    return sorted(waiting, key=place)


def _new_identity() -> dict[str, Any]:
    return {"uid": str(uuid.uuid4()), "generation": 1}


def _namespace_of(given: Given) -> str:
    return str(Object(given.manifest).namespace)


def _shape_of(given: Given) -> bytes:
    """All that its validity and its defaults depend on."""
    spec = {key: value for key, value in given.saved.get("spec").items() if key not in _OF_ITS_QUEUE}
    return orjson.dumps([given.saved.kind.api_version, spec, sorted(given.saved.annotations)], default=float)


def _newest_time_in(given: Iterable[Given]) -> float | None:
    parts = ([each.saved.data.get(key) for key in ("metadata", "status")] for each in given)
    times = (item.get(key) for part in parts for _, item in maps_in(part) for key in _PAST)
    for text in sorted({each for each in times if isinstance(each, str)}, reverse=True):
        try:
            return timestamp(text)
        except ValueError:
            continue  # of an object whose status is not restored
    return None


def _move_times(manifest: Manifest, seconds: float) -> None:
    for _, item in maps_in([manifest.get("metadata"), manifest.get("status") or manifest]):
        for key in (each for each in _TIMES if each in item):
            item[key] = time_text(datetime.fromtimestamp(timestamp(item[key]) + int(seconds), UTC))


def _running_pod(given: Given) -> Manifest:
    """It takes the saved Pod's room and ports. Kueue's labels would have Kueue make a Workload for it."""
    saved = given.saved
    requests = {name: f"{amount:f}" for name, amount in requests_of(saved.get("spec")).items()}
    ports = [port for each in saved.get("spec.containers") for port in each.get("ports", []) if port.get("hostPort")]
    container = {"name": "main", "image": pods.IMAGE, "resources": {"requests": requests}, "ports": ports}
    metadata = {
        "namespace": _namespace_of(given),
        "creationTimestamp": time_text(),
        "labels": {key: value for key, value in saved.labels.items() if not key.startswith(labels.KUEUE)},
        "annotations": {key: value for key, value in saved.annotations.items() if "/podset-" in key},
        **_new_identity(),
    }
    spec = {
        "nodeName": saved.get("spec.nodeName"),
        "priority": saved.get("spec.priority", 0),
        "containers": [container],
    }
    status = {"phase": "Running", "startTime": time_text(), "conditions": [{"type": "Ready", "status": "True"}]}
    return POD.new(saved.name, metadata=metadata, spec=spec, status=status)


class _Owners:
    """Finds the Workload of a saved Pod. A snapshot lacks the objects that stand between a job and its Pods."""

    def __init__(self, saved: dict[str, Object], restored: Sequence[Manifest]) -> None:
        self._by_uid: dict[str, str] = {}
        self._by_name: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_job: dict[str, dict[str, str]] = defaultdict(dict)
        for item in (Object(each) for each in restored if holds_quota(Object(each))):
            namespace = str(item.namespace)
            self._by_name[namespace][item.name] = item.uid
            for owner in saved[item.uid].get("metadata.ownerReferences", []):
                self._by_uid[owner["uid"]] = self._by_job[namespace][owner["name"]] = item.uid
        self._by_uid.pop("", None)

    def of(self, pod: Given) -> str | None:
        saved, namespace = pod.saved, _namespace_of(pod)
        candidates = [self._by_name[namespace].get(saved.annotations.get(f"{labels.KUEUE}/workload", ""))]
        candidates += [self._by_uid.get(uid) for uid in (saved.uid, *saved.owner_uids)]
        words = saved.name.split("-") if saved.owner_uids else []
        candidates += [self._by_job[namespace].get("-".join(words[:end])) for end in range(len(words) - 1, 0, -1)]
        return next(filter(None, candidates), None)
