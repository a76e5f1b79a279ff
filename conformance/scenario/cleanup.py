"""Removing what tests made, in the order that is quick: jobs, their Pods, and only then queues and nodes."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from conformance import labels
from conformance.errors import HarnessError
from conformance.kube import objects
from conformance.kube.client import Client
from conformance.kube.objects import NAMESPACE, POD, WORKLOAD, Kind, Object
from conformance.kube.polling import poll
from conformance.kube.removal import CLUSTER_SCOPED, force_delete
from conformance.scenario.scenario import Scenario


def stop_jobs(scenario: Scenario, wait: bool = False) -> None:
    """Deletes the test's jobs, so that no controller keeps retrying them."""
    workspace, history = scenario.workspace, scenario.history
    _unpin(workspace.client, history.current(POD) if scenario.jobs else [])
    # A Kueue that manages every job gives the sentinels Workloads too, and those stay for as long as they do.
    made = [*workspace.created, *workspace.recorder.sentinels()]
    kinds = [WORKLOAD, POD, objects.BATCH_JOB, *([scenario.adapter.kind] if scenario.has_job_kind else [])]
    _delete(workspace.client, [item for item in made if item.kind in kinds])
    if scenario.jobs:
        children = scenario.adapter.child_kinds
        recorded = [item for kind in (*children, objects.BATCH_JOB, WORKLOAD, POD) for item in history.current(kind)]
        # No garbage collector removes an orphan, and no kubelet ends a Pod whose node is gone. A group's Pods keep
        # Kueue's finalizer for as long as their Workload, which has no controller, exists.
        _delete(workspace.client, [item for item in recorded if not item.controller_uid])
        force_delete(workspace.client, [item for item in recorded if item.get("spec.nodeName") in workspace.lost_nodes])
    if wait and scenario.jobs:
        _drain(workspace.client, lambda: history.current(POD) + history.current(WORKLOAD), workspace.timeouts.cleanup)


def remove(scenario: Scenario, keep_namespace: bool = False) -> None:
    """An idle namespace costs a cluster less than its deletion does."""
    stop_jobs(scenario, wait=True)
    remove_cluster_wide(scenario, keep_namespace)


def remove_cluster_wide(scenario: Scenario, keep_namespace: bool) -> None:
    """The namespace takes the rest with it. That takes seconds, so nothing waits for it."""
    workspace = scenario.workspace
    rest = [item for item in reversed(workspace.created) if item.namespace != workspace.namespace]
    _delete(workspace.client, [item for item in rest if not (keep_namespace and item.kind == NAMESPACE)])


def delete_jobs(client: Client, selector: str, job_kinds: Iterable[Kind]) -> list[Object]:
    """Deletes the jobs that the tests which `selector` picks have left behind, and returns their namespaces."""
    namespaces = [item for item in client.find(NAMESPACE, selector=selector) if not item.deleting]
    served = [kind for kind in job_kinds if client.serves(kind)]
    for namespace in namespaces:
        _unpin(client, client.find(POD, namespace.name, labels.PINNED))
        found = (item for kind in (*served, WORKLOAD) for item in client.find(kind, namespace.name))
        _delete(client, (item for item in found if labels.RUN in item.labels or not item.controller_uid))
    return namespaces


def release_workloads(client: Client, namespaces: Sequence[Object], timeout: float) -> None:
    """Removes their Workloads while Kueue is down. Its successor would read them, and might crash on them too."""

    def are_gone() -> bool:
        left = [item for namespace in namespaces for item in client.find(WORKLOAD, namespace.name)]
        force_delete(client, left)
        return not left

    with _webhooks_failing_open(client):
        poll(are_gone, timeout)


@contextlib.contextmanager
def _webhooks_failing_open(client: Client) -> Iterator[None]:
    """Taking a finalizer off is an update, which the API server refuses while its webhook does not answer."""

    def set_policies(configuration: Object, policy: str | None) -> None:
        shipped = {webhook["name"]: webhook["failurePolicy"] for webhook in configuration.get("webhooks", [])}

        def change(data: dict[str, Any]) -> None:
            for webhook in data.get("webhooks", []):
                webhook["failurePolicy"] = policy or shipped[webhook["name"]]

        client.update(configuration, change)

    with contextlib.ExitStack() as restoring:
        for name in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
            for configuration in client.find(Kind("admissionregistration.k8s.io/v1", name)):
                restoring.callback(set_policies, configuration, None)
                set_policies(configuration, "Ignore")
        yield


def sweep_jobs(client: Client, selector: str, job_kinds: Iterable[Kind], timeout: float) -> list[Object]:
    """The same, and waits until their Pods and Workloads have gone."""
    namespaces = delete_jobs(client, selector, job_kinds)
    for namespace in namespaces:
        _drain(client, functools.partial(_running_in, client, namespace.name), timeout)
    return namespaces


def sweep(client: Client, selector: str, job_kinds: Iterable[Kind], timeout: float) -> list[Object]:
    """Removes all that those tests have left behind, and returns the cluster-scoped part of it."""
    namespaces = sweep_jobs(client, selector, job_kinds, timeout)
    rest = [item for kind in CLUSTER_SCOPED if client.serves(kind) for item in client.find(kind, selector=selector)]
    _delete(client, [*rest, *namespaces])
    return [*rest, *namespaces]


def _running_in(client: Client, namespace: str) -> list[Object]:
    return [item for kind in (POD, WORKLOAD) for item in client.find(kind, namespace, f"!{labels.SENTINEL}")]


def _unpin(client: Client, pods: Sequence[Object]) -> None:
    for pod in pods:
        if labels.PINNED in pod.labels:
            client.patch(pod, {"metadata": {"labels": {labels.PINNED: None}}})


def _delete(client: Client, items: Iterable[Object]) -> None:
    for item in items:
        client.delete(item)


def _drain(client: Client, left: Callable[[], list[Object]], timeout: float) -> None:
    """What a broken subject never lets go of is removed by force."""

    def gone() -> bool:
        client.guard()
        return not left()

    if poll(lambda: not left(), 1, interval=0.02) or poll(gone, timeout, interval=0.2):
        return
    force_delete(client, left())
    if not poll(gone, timeout, interval=0.2):
        raise HarnessError(f"cannot remove {', '.join(map(str, left()))}")
