"""Nodes in racks, for topology-aware scheduling."""

from dataclasses import dataclass

from conformance import labels
from conformance.scenario.queues import Flavor

RACK = f"{labels.DOMAIN}/rack"
HOST = "kubernetes.io/hostname"


@dataclass(frozen=True)
class Racks:
    """A Topology with its flavor and simulated nodes."""

    flavor: Flavor
    """Its topology has two levels: `label`, then the host."""
    rack_of: dict[str, str]
    """By the name of each node."""
    label: str = RACK

    @property
    def required(self) -> dict[str, dict[str, dict[str, str]]]:
        """A template patch that asks for a pod set to be placed in one rack."""
        return {"metadata": {"annotations": {f"{labels.KUEUE}/podset-required-topology": self.label}}}
