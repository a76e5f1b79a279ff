"""What every provider offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from conformance.errors import HarnessError
from conformance.kube.endpoint import Endpoint
from conformance.programs.prepare import Toolbox
from conformance.providers.real_nodes import RealNodes
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting

MAIN, WORKER = "main", "worker"


class Capability(StrEnum):
    """What a test may need of a provider. The value completes "it needs ..."."""

    VARIANTS = "to restart controllers with another configuration"
    PINNED_PODS = "an admission policy that holds back a Pod's deletion"
    SIMULATED_NODES = "nodes of its own"
    WORKER_CLUSTER = "a second cluster"
    RESTARTS = "to kill a controller"


@dataclass(frozen=True)
class Cluster:
    """All that a test needs in order to use a running cluster."""

    endpoint: Endpoint
    logs: Path
    """A folder with a growing PROGRAM.log for each program."""
    capabilities: frozenset[Capability]
    real: RealNodes | None = None
    """None where all nodes are simulated."""


@dataclass(frozen=True)
class Crash:
    component: str
    program: str
    trace: str
    blameless: bool = False
    """It says nothing of the subject, so the tests that it cuts short are errors."""


@dataclass
class Health:
    broken: str | None = None
    """Why no verdict can be trusted from here on."""
    crashes: list[Crash] = field(default_factory=list)


class Provider(ABC):
    """`health` and `stop` are called from any thread, and the other methods from one at a time."""

    owns_cluster = True
    """Otherwise all that is there, even another run's objects, is left alone."""

    def __init__(self, plan: Plan, toolbox: Toolbox, directory: Path) -> None:
        self.plan = plan
        self.toolbox = toolbox
        self.directory = directory
        self.deviations: list[str] = []
        """How what runs differs from the shipped manifests."""
        self.notes: list[str] = []

    @abstractmethod
    def enter(self, setting: Setting) -> dict[str, Cluster]:
        """Starts the clusters, or restarts those controllers that the setting changes."""

    @abstractmethod
    def health(self) -> Health:
        """As of now, with every crash since the start."""

    @abstractmethod
    def mend(self) -> None:
        """Restarts the subjects that have crashed, and waits for them."""

    def restart(self, programs: Collection[str]) -> None:
        """Kills them and starts them again. That counts as no crash."""
        raise HarnessError("a test that kills a controller must have needs=[Capability.RESTARTS]")

    def export_logs(self) -> None:  # noqa: B027
        """Adds to the logs those that are worth fetching only after a failure."""

    @abstractmethod
    def stop(self) -> None: ...
