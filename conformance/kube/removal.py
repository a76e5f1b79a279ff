"""Removing what runs have made in a cluster."""

import contextlib
from collections.abc import Iterable

from conformance.kube import objects
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import Object

# Each is held by a finalizer while one before it refers to it.
CLUSTER_SCOPED = (
    objects.CLUSTER_QUEUE,
    objects.COHORT,
    objects.ADMISSION_CHECK,
    objects.MULTIKUEUE_CONFIG,
    objects.MULTIKUEUE_CLUSTER,
    objects.RESOURCE_FLAVOR,
    objects.TOPOLOGY,
    objects.VOLCANO_QUEUE,
    objects.WORKLOAD_PRIORITY_CLASS,
    objects.PRIORITY_CLASS,
    objects.NODE,
)


def force_delete(client: Client, items: Iterable[Object]) -> None:
    for item in items:
        with contextlib.suppress(ApiError):
            client.delete(item, gracePeriodSeconds=0)
            client.patch(item, {"metadata": {"finalizers": None}})
