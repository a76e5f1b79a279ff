"""Finding and removing what runs have made in a cluster, by their label and by nothing else."""

import contextlib
import time
from collections.abc import Iterable, Sequence

from conformance import labels
from conformance.errors import HarnessError
from conformance.kube import objects
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import NAMESPACE, POD, WORKLOAD, Object
from conformance.kube.polling import poll

# Each is held by a finalizer while one before it refers to it.
CLUSTER_SCOPED = (
    objects.CLUSTER_QUEUE,
    objects.COHORT,
    objects.ADMISSION_CHECK,
    objects.PROVISIONING_REQUEST_CONFIG,
    objects.MULTIKUEUE_CONFIG,
    objects.MULTIKUEUE_CLUSTER,
    objects.RESOURCE_FLAVOR,
    objects.TOPOLOGY,
    objects.VOLCANO_QUEUE,
    objects.WORKLOAD_PRIORITY_CLASS,
    objects.PRIORITY_CLASS,
    objects.NODE,
)
HEARTBEAT = f"{labels.DOMAIN}/heartbeat"
HEARTBEAT_SECONDS = 2
_MISSED_BEATS = 5


def force_delete(client: Client, items: Iterable[Object]) -> None:
    for item in items:
        with contextlib.suppress(ApiError):
            client.delete(item, gracePeriodSeconds=0)
            client.patch(item, {"metadata": {"finalizers": None}})


def made_by(client: Client, runs: Sequence[str] = ()) -> list[Object]:
    """By default, by any run. What has a namespace is in one of these."""
    selector = f"{labels.RUN} in ({','.join(runs)})" if runs else labels.RUN
    kinds = [kind for kind in (NAMESPACE, *CLUSTER_SCOPED) if client.serves(kind)]
    return [item for kind in kinds for item in client.find(kind, selector=selector)]


def live_runs(client: Client) -> set[str]:
    """Those whose heartbeat changes. Unlike a timestamp, that does not depend on another machine's clock."""

    def beats() -> set[tuple[str, str]]:
        beating = [each for each in client.find(NAMESPACE, selector=labels.RUN) if HEARTBEAT in each.annotations]
        return {(each.labels[labels.RUN], each.annotations[HEARTBEAT]) for each in beating}

    if not (before := beats()):
        return set()
    time.sleep(HEARTBEAT_SECONDS * _MISSED_BEATS)
    return {run for run, _ in beats() - before}


def remove(client: Client, runs: Sequence[str], timeout: float) -> None:
    """Returns once nothing of those runs is left."""

    def gone() -> bool:
        left = made_by(client, runs)  # afresh each time: a test that was interrupted may still have been creating
        for item in left:
            if not item.deleting:
                client.delete(item)
        return not left

    if not runs or poll(gone, timeout, interval=0.5):
        return
    for namespace in (item for item in made_by(client, runs) if item.kind == NAMESPACE):
        force_delete(client, [item for kind in (POD, WORKLOAD) for item in client.find(kind, namespace.name)])
    if not poll(gone, timeout, interval=0.5):
        left = ", ".join(map(str, made_by(client, runs)[:5]))
        raise HarnessError(f"{left} will not go; once their finalizers allow it, run `conformance clean`")
