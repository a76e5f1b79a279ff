"""A change to the running stack that a test needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["kueue", "operator", "gang-scheduler"]


@dataclass(frozen=True)
class Variant:
    """Configuration patches by component and flags by program, on top of the user's.

    Controllers whose configuration it changes are restarted, so tests should share variants where they can.
    """

    name: str
    config: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    args: Mapping[str, Sequence[str]] = field(default_factory=dict)
    worker_cluster: bool = False
    """A second cluster with the same stack, for MultiKueue."""
    second_worker: bool = False
    """A third one too."""
    before_upgrade: bool = False
    """A new cluster on the releases of --upgrade-from, for an exclusive test that has the feature `upgrade`."""
    proxied: tuple[Role, ...] = ()
    """The programs in these roles reach the API server through a proxy, so that `Scenario.faults` can strike them."""

    @property
    def workers(self) -> int:
        """The number of worker clusters."""
        return 2 if self.second_worker else int(self.worker_cluster)


DEFAULT = Variant("default")
PODS_READY_SECONDS = 3600
"""The timeout of STRICT_KUEUE. It never passes by itself, however slow the machine: `Job.hasten` brings it near."""
_WAIT_FOR_PODS_READY = {
    "timeout": f"{PODS_READY_SECONDS}s",
    "recoveryTimeout": f"{PODS_READY_SECONDS}s",
    "blockAdmission": False,
    "requeuingStrategy": {"backoffLimitCount": 1, "backoffBaseSeconds": 1},
}
STRICT_KUEUE = Variant(
    "strict-kueue", {"kueue": {"waitForPodsReady": _WAIT_FOR_PODS_READY, "manageJobsWithoutQueueName": True}}
)
"""Kueue with `waitForPodsReady` and `manageJobsWithoutQueueName`."""
# As Kueue has them by default from v0.19. A gate that a build does not know is left out.
_NEWER_GATES = {
    "ElasticJobsViaWorkloadSlices": True,
    "FinishOrphanedWorkloads": True,
    "TASHandleOverlappingFlavors": True,
    "TASReplaceNodeDueToNotReadyOverFixedTime": False,
}
NEWER_GATES = Variant("newer-gates", {"kueue": {"featureGates": _NEWER_GATES}})
"""Elastic jobs, and three more feature gates as Kueue v0.19 sets them."""
# A new CRD empties the watch cache of its kind. etcd still has the changes that a resumed watch asks for.
BEFORE_UPGRADE = Variant("before-upgrade", args={"kube-apiserver": ["--watch-cache=false"]}, before_upgrade=True)
"""A new cluster on the versions of `--upgrade-from`."""
BEHIND_PROXY = Variant("behind-proxy", proxied=("kueue", "operator"))
"""Kueue and the operator behind the proxy, for `Scenario.faults`."""
_STRATEGIES = ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]
FAIR_SHARING = Variant("fair-sharing", {"kueue": {"fairSharing": {"preemptionStrategies": _STRATEGIES}}})
"""Kueue with fair sharing, and both its strategies."""
ALL_METRICS = {"metrics": {"enableClusterQueueResources": True}, "featureGates": {"VisibilityOnDemand": True}}
WITH_METRICS = Variant("with-metrics", {"kueue": {**ALL_METRICS, "fairSharing": {"preemptionStrategies": _STRATEGIES}}})
"""Kueue with its visibility API, and with its optional metrics of resources and of fair sharing."""
TWO_CLUSTERS = Variant("multikueue", {"kueue": {"multiKueue": {"workerLostTimeout": "1s"}}}, worker_cluster=True)
"""A manager and a worker cluster, for MultiKueue."""


@dataclass(frozen=True)
class Setting:
    """All that can differ between two tests of one run."""

    gang_scheduler: str
    variant: Variant = DEFAULT
    without: frozenset[str] = frozenset()
    """The programs that do not run."""

    @property
    def rank(self) -> tuple[bool, str, str, bool]:
        """The order in which settings take their turn. The default variant is last, so it needs no clean-up."""
        return self.variant == DEFAULT, self.variant.name, self.gang_scheduler, bool(self.without)
