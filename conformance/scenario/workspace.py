"""What the parts of a scenario share: its namespace, its history, and the objects that it has made."""

import contextlib
import copy
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from conformance import labels
from conformance.errors import HarnessError
from conformance.history.record import Change, Operation
from conformance.history.recorder import SENTINEL_NAME, Recorder
from conformance.history.requests import Request, Verb, merge_patch
from conformance.inputs.fieldpaths import leaves
from conformance.inputs.manifests import Manifest
from conformance.kube import objects
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import NODE, POD, WORKLOAD, Kind, Object
from conformance.kube.polling import poll
from conformance.providers.base import Cluster
from conformance.scenario import pods
from conformance.scenario.operations import ANY, OPERATIONS
from conformance.scenario.pods import NOBODY
from conformance.stack import kueue_config
from conformance.stack.gang import GangScheduler
from conformance.stack.timeouts import Timeouts

DeletionPolicy = Literal["Background", "Foreground", "Orphan"]
QUEUE_KINDS = (
    *(objects.NAMESPACE, objects.LIMIT_RANGE, objects.RESOURCE_FLAVOR, objects.ADMISSION_CHECK),
    *(objects.COHORT, objects.CLUSTER_QUEUE, objects.LOCAL_QUEUE),
    *(objects.PROVISIONING_REQUEST_CONFIG, objects.RESOURCE_CLAIM_TEMPLATE),
)
"""The queues, and all that decides whom they admit."""
# Half the rate at which Kueue reconciles queues on busy cores, and the most seconds that a wait allows for them.
_QUEUES_PER_SECOND, _LONGEST_BACKLOG = 4, 120
_DELETIONS = {POD: "delete-pod", WORKLOAD: "delete-workload", NODE: "lose-node"}
_OPENSHIFT_CONSTRAINTS = Kind("security.openshift.io/v1", "SecurityContextConstraints")
_OPENSHIFT_USERS = "openshift.io/sa.scc.uid-range"


class Workspace:
    """Writes through the API client, waits until the history shows each write, and remembers what to delete."""

    def __init__(
        self,
        client: Client,
        cluster: Cluster,
        run: str,
        gang: GangScheduler,
        timeouts: Timeouts,
        id: str | None = None,
        simulated: bool = False,
        guard: Callable[[str], None] = lambda step: None,
        namespace: str | None = None,
    ) -> None:
        """`namespace` is a user's own, on a cluster that nothing else uses. It gets no label or sentinel of ours."""
        self.client = client
        self.cluster = cluster
        self.timeouts = timeouts
        self.simulated = simulated or cluster.real is None
        """Whether its Pods run on simulated nodes."""
        # Part of every name: coscheduling counts Pods across namespaces, and log lines are found by it.
        self.id = id or f"t{secrets.token_hex(4)}"
        self.namespace = namespace or f"conformance-{self.id}"
        self.labels = {} if namespace else {labels.RUN: run, labels.TEST: self.id}
        self._is_users_own = bool(namespace)
        self.created: list[Object] = []
        self.queue_specs: list[Change] = []
        self.requests: list[Request] = []
        self._waits_at_last_request = 0
        self._is_control = False
        self.lost_nodes: set[str] = set()
        """Those that the test has deleted."""
        self.user = NOBODY
        """The UID that its Pods run as on real nodes."""
        self._gang = gang
        self._sentinels = {} if namespace else self._new_sentinels()
        selector = "" if namespace else f"{labels.TEST}={self.id}"
        self.recorder = Recorder(client, self.namespace, selector, self._sentinels, timeouts, guard)
        self.history = self.recorder.history

    def open(self) -> None:
        if self._is_users_own:
            for kind in filter(self.client.serves, QUEUE_KINDS):
                for item in self.client.find(kind, self.namespace):
                    self._keep_spec("ADDED", item)
            return
        real = self.cluster.real
        marks = dict(kueue_config.managed_namespace_labels(self.cluster.kueue_config))
        marks.update(real.namespace_labels if real else {})
        self.create(objects.NAMESPACE.new(self.namespace, metadata={"labels": marks}))
        if real:
            for name, content in real.pull_secrets.items():
                self.create(objects.SECRET.new(name, **content))
            self.await_namespace()

    def await_namespace(self) -> None:
        """The ServiceAccount admission plugin rejects Pods until theirs exists, and a rejected controller backs off."""
        if not poll(lambda: self.client.get(objects.SERVICE_ACCOUNT, "default", self.namespace), self.timeouts.barrier):
            raise HarnessError(f"the namespace {self.namespace} has not been given its default ServiceAccount")
        if self.client.serves(_OPENSHIFT_CONSTRAINTS):
            self._await_user()

    def _await_user(self) -> None:
        """OpenShift lets a controller's Pods run only as a user of the range that it gives their namespace."""

        def given() -> str | None:
            namespace = self.client.get(objects.NAMESPACE, self.namespace)
            return namespace.annotations.get(_OPENSHIFT_USERS) if namespace else None

        if not poll(given, self.timeouts.barrier):
            raise HarnessError(f"the namespace {self.namespace} has not been given its {_OPENSHIFT_USERS}")
        self.user = int(re.split("[/-]", given() or "")[0])
        self._sentinels.update(self._new_sentinels())

    def backlog_seconds(self) -> float:
        """Kueue reconciles queues one at a time, and after a restart it begins with all that earlier tests left."""
        return min(self.client.count(objects.CLUSTER_QUEUE) // _QUEUES_PER_SECOND, _LONGEST_BACKLOG)

    def _new_sentinels(self) -> dict[Kind, Manifest]:
        marked = {**self.labels, labels.SENTINEL: "true"}
        pod = pods.sentinel_spec(self.cluster.real.images["workload"] if self.cluster.real else pods.IMAGE, self.user)
        specs = {
            POD: pod,
            objects.BATCH_JOB: {"suspend": True, "template": {"spec": pod}},
            WORKLOAD: {"active": False, "podSets": [{"name": "main", "count": 1, "template": {"spec": pod}}]},
            Kind(self._gang.pod_group_api, "PodGroup"): self._gang.pod_group(SENTINEL_NAME, 1)["spec"],
        }
        metadata = {"namespace": self.namespace, "labels": marked}
        return {kind: kind.new(SENTINEL_NAME, metadata=metadata, spec=spec) for kind, spec in specs.items()}

    def claim(self, manifest: Manifest) -> Manifest:
        """Gives it the test's labels and namespace."""
        metadata = manifest["metadata"]
        metadata["labels"] = {**(metadata.get("labels") or {}), **self.labels}
        if self.client.namespaced(Kind.of(manifest)):
            metadata["namespace"] = self.namespace
        else:
            metadata.pop("namespace", None)
        return manifest

    def create(self, manifest: Manifest) -> Object:
        with self.sending("create", Object(self.claim(manifest)), manifest):
            self.created.append(self.client.create(manifest))
        return self._seen("ADDED", self.created[-1])

    def record(self, operation: Operation, text: str, may_stop: int | None = ANY) -> None:
        """Call it before acting. `may_stop` is for an operation that the table allows to stop any number of Pods."""
        in_general = OPERATIONS[operation.do].may_stop
        self.history.note_operation(operation, text, may_stop if in_general is ANY else in_general)

    def patch(
        self,
        action: str,
        target: Object,
        patch: Mapping[str, Any],
        subresource: str = "",
        harmless: bool = False,
        do: str = "edit",
    ) -> Object:
        self.record(Operation(do=do, target=target.uid, set=leaves(patch)), action, 0 if harmless else ANY)
        return self._seen("MODIFIED", self.patch_unseen(target, patch, subresource))

    def patch_unseen(self, target: Object, patch: Mapping[str, Any], subresource: str = "") -> Object:
        """As part of an action that has been recorded. It does not wait for the history to show the write."""
        with self.sending("patch", target, patch, subresource):
            return self.client.patch(target, patch, subresource)

    def update(
        self,
        action: str,
        target: Object,
        change: Callable[[dict[str, Any]], object],
        subresource: str = "",
        may_stop: int | None = None,
        do: str = "edit",
    ) -> Object:
        """`may_stop` is how many running Pods the change calls for stopping, if not any number."""
        self.record(Operation(do=do, target=target.uid), action, may_stop)
        patch: dict[str, Any] = {}

        def change_and_compare(data: dict[str, Any]) -> None:
            before = copy.deepcopy(data)
            change(data)
            patch.clear()
            patch.update(merge_patch(before, data))

        with self.sending("patch", target, patch, subresource):
            written = self.client.update(target, change_and_compare, subresource)
        return self._seen("MODIFIED", written)

    def delete(self, target: Object, policy: DeletionPolicy = "Background", force: bool = False) -> None:
        how = "" if policy == "Background" else f" with the policy {policy}"
        self.record(Operation(do=_DELETIONS.get(target.kind, "delete"), target=target.uid), f"deletes {target}{how}")
        if target.kind == NODE:
            self.lost_nodes.add(target.name)
        options = {"propagationPolicy": policy, **({"gracePeriodSeconds": 0} if force else {})}
        with self.sending("delete", target, options):
            self.client.delete(target, **options)
        self._keep_spec("DELETED", target)

    @contextlib.contextmanager
    def as_control(self) -> Iterator[None]:
        """For requests that are no part of what the test is about. A reproduction pauses in their place."""
        self._is_control = True
        try:
            yield
        finally:
            self._is_control = False

    @contextlib.contextmanager
    def sending(self, verb: Verb, target: Object, body: Mapping[str, Any], subresource: str = "") -> Iterator[None]:
        """Keeps the request once it is answered. It keeps no Secret, and nothing of a user's own namespace."""
        history = self.history
        request = Request(
            verb,
            target.kind.api_version,
            target.kind.kind,
            target.name,
            history.mark(),
            round(history.age(), 3),
            round(time.time(), 3),
            uid=target.uid,
            subresource=subresource,
            follows_a_wait=history.assertions_made > self._waits_at_last_request,
            is_control=self._is_control,
        )
        self._waits_at_last_request = history.assertions_made
        try:
            yield
        except ApiError:
            request = replace(request, was_refused=True)
            raise
        finally:
            if not self._is_users_own and target.kind != objects.SECRET:
                self.requests.append(replace(request, body=copy.deepcopy(dict(body))))

    def _seen(self, type: str, written: Object) -> Object:
        """So that what a test reads after a write is never older than the write."""
        self._keep_spec(type, written)
        self.recorder.await_write(written)
        return written

    def _keep_spec(self, type: str, item: Object) -> None:
        """No controller changes these specs, so the API server's answers do without the cost of more watches."""
        if item.kind in QUEUE_KINDS and (item.kind != objects.NAMESPACE or item.name == self.namespace):
            self.queue_specs.append(Change(self.history.mark(), self.history.age(), type, item))
