"""What each provider can do. Code asks for one of these traits, and never for the provider's name."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

ProviderName = Literal["local", "kind", "existing"]


class Capability(StrEnum):
    """What a test may need of a provider. The value completes "it needs ..."."""

    VARIANTS = "to restart controllers with another configuration"
    PINNED_PODS = "an admission policy that holds back a Pod's deletion"
    SIMULATED_NODES = "nodes of its own"
    WORKER_CLUSTER = "a second cluster"
    RESTARTS = "to kill a controller"
    PROXY = "a proxy between a controller and the API server"


@dataclass(frozen=True)
class ProviderTraits:
    """What sets one provider apart from the others."""

    capabilities: frozenset[Capability]
    """What it can give a test."""
    runs_processes: bool = False
    """It runs every program, the control plane included, as a process of this machine."""
    runs_images: bool = False
    """It installs the subjects as Deployments, and so needs an image for each."""
    real_nodes: bool = False
    """Its Pods run real containers."""

    @property
    def owns_cluster(self) -> bool:
        """It installs the stack. Otherwise the cluster is the user's, and all that is there is left alone."""
        return self.runs_processes or self.runs_images


TRAITS: dict[ProviderName, ProviderTraits] = {
    "local": ProviderTraits(frozenset(Capability), runs_processes=True),
    "kind": ProviderTraits(
        frozenset({Capability.VARIANTS, Capability.PINNED_PODS, Capability.SIMULATED_NODES}),
        runs_images=True,
        real_nodes=True,
    ),
    "existing": ProviderTraits(frozenset(), real_nodes=True),
}
