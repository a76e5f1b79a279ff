"""Seeing to it that a real Pod follows its annotation.

A kubelet rewrites a downward API file when it next looks at the Pod. It looks after every change, but can lose one
that comes while it is still acting on the last, and then looks again only a minute later.
"""

import contextlib
import time

from conformance import labels
from conformance.errors import HarnessError
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import Object
from conformance.providers.real_nodes import container_statuses

_NUDGE = f"{labels.DOMAIN}/nudge"
_NUDGE_SECONDS = 3


def lags(pod: Object) -> bool:
    """Whether a container of it runs, and yet it is not in the state that the test has asked for."""
    wanted = pod.annotations.get(labels.POD_STATE, "pending")
    phase = pod.get("status.phase")
    runs = any("running" in status.get("state", {}) for status in container_statuses(pod))
    if wanted == "pending" or pod.deleting or not runs or phase not in ("Pending", "Running"):
        return False
    return phase == "Pending" or wanted != ("ready" if pod.has("ContainersReady") else "unready")


class KubeletNudger:
    """Prompts the kubelet to show a container its new annotation before the next periodic sync."""

    def __init__(self, client: Client, timeout: float) -> None:
        self._client = client
        self._timeout = timeout
        self._since: dict[tuple[str, str | None], float] = {}

    def check(self, pod: Object, at_end: bool) -> None:
        """Has the kubelet look again. At a failed test's end, a Pod that never followed is the harness's fault."""
        key = (pod.uid, wanted := pod.annotations.get(labels.POD_STATE))
        if not lags(pod):
            self._since.pop(key, None)
            return
        waited = time.monotonic() - self._since.setdefault(key, time.monotonic())
        if at_end and waited > self._timeout:
            raise HarnessError(f"{pod} has not become {wanted} after {waited:.0f} s")
        nudge = f"{wanted}-{int(waited / _NUDGE_SECONDS)}"
        if waited > _NUDGE_SECONDS and pod.annotations.get(_NUDGE) != nudge:
            with contextlib.suppress(ApiError):  # it may have gone
                self._client.patch(pod, {"metadata": {"annotations": {_NUDGE: nudge}}})
