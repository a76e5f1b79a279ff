"""What every provider offers, and which provider a stack asks for."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.errors import HarnessError
from conformance.kube.endpoint import Endpoint
from conformance.programs.prepare import PreparedStack
from conformance.providers.proxy.rules import ProxyControl
from conformance.providers.real_nodes import RealNodes
from conformance.stack.plan import Plan, resolve
from conformance.stack.spec import Capability, ProviderName, StackFile
from conformance.stack.variant import Setting

MAIN = "main"
WORKERS = ("worker", "second-worker")
_PROVIDERS: dict[ProviderName, str] = {"local": "LocalProvider", "kind": "KindProvider", "existing": "ExistingProvider"}


@dataclass(frozen=True)
class Cluster:
    """All that a test needs in order to use a running cluster."""

    endpoint: Endpoint
    logs: Path
    """A folder with a growing PROGRAM.log for each program."""
    real: RealNodes | None = None
    """None where all nodes are simulated."""
    kueue_config: Mapping[str, Any] = field(default_factory=dict)
    """The configuration that Kueue runs with. Empty if it cannot be read."""
    validators: Mapping[str, str] | None = None
    """The subject that ships each admission webhook and policy, by name. None if that cannot be read."""
    accounts: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The namespace and name of each component's ServiceAccount."""
    why_no_queues: str | None = None
    """Why no test may make a queue here."""
    metrics: Endpoint | None = None
    """Kueue's, if they are served on loopback."""
    visibility: Endpoint | None = None
    """Kueue's visibility API."""
    why_no_visibility: str = "it is turned off"
    etcd_socket: Path | None = None
    """Of a cluster that is made of processes."""


@dataclass(frozen=True)
class Crash:
    """A subject's program ended, though the harness had not stopped it."""

    component: str
    program: str
    trace: str
    outside_cause: str | None = None
    """What ended it, if that was not the program's own doing. The tests that it cuts short are then errors."""


@dataclass
class Health:
    """What has gone wrong with a stack: a subject's crash is a failure, a breakdown an error."""

    broken: str | None = None
    """Why no verdict can be trusted from here on."""
    crashes: list[Crash] = field(default_factory=list)
    retired_replica_sets: set[str] = field(default_factory=set)
    """The UIDs of those whose Pods the provider itself removes."""


class Provider(ABC):
    """`health` and `stop` are called from any thread, and the other methods from one at a time."""

    def __init__(self, plan: Plan, prepared: PreparedStack, directory: Path, run: str) -> None:
        """`directory` is the stack's private folder, and `run` the ID of the run that it is for."""
        self.run = run
        self.plan = plan
        self.prepared = prepared
        self.directory = directory
        self.deviations: list[str] = []
        """How what runs differs from the shipped manifests."""
        self.notes: list[str] = []
        self.logs = directory / "logs"
        self._health = Health()

    @classmethod
    def plan_for(cls, stack: StackFile) -> Plan:
        """The plan that a run on this provider follows."""
        return resolve(stack)

    @classmethod
    @abstractmethod
    def get_ready(cls, plan: Plan) -> PreparedStack:
        """Gets all that the stack needs, and raises for any obstacle that shows without starting it."""

    @classmethod
    def why_cannot_give(cls, plan: Plan, needs: Collection[Capability]) -> str | None:
        """Why a test with these needs cannot be run here."""
        lacking = " and ".join(sorted(set(needs) - plan.provider.capabilities))
        return f"it needs {lacking}, which --provider {plan.stack.provider} cannot give" if lacking else None

    @classmethod
    def why_only_one_stack(cls, plan: Plan) -> str | None:
        """Why two stacks cannot run at a time."""
        return "only the local provider runs several stacks"

    @classmethod
    def host_remedy(cls) -> str | None:
        """For a provider that only this machine's settings keep from running a test: how to change them."""
        return None

    @abstractmethod
    def enter(self, setting: Setting) -> dict[str, Cluster]:
        """Starts the clusters, or restarts those controllers that the setting changes."""

    def health(self) -> Health:
        """As of now, with every crash since the start."""
        return self._health

    def restart_crashed(self) -> None:  # noqa: B027
        """Restarts the subjects that have crashed, if they are ours to restart, and waits for them."""

    def restart(self, programs: Collection[str], gracefully: bool = False) -> None:
        """Ends them and starts them again. That counts as no crash."""
        raise HarnessError("a test that kills a controller must have needs=[Capability.RESTARTS]")

    def upgrade(self) -> None:
        """Replaces the CRDs, RBAC, webhooks and programs of --upgrade-from by those of the stack, in place."""
        raise HarnessError("a test that upgrades must have variant=BEFORE_UPGRADE and features=['upgrade']")

    def proxy(self) -> ProxyControl:
        """The one in front of the main cluster's API server."""
        raise HarnessError("a test that injects faults must have variant=BEHIND_PROXY")

    def export_logs(self) -> None:  # noqa: B027
        """Adds to the logs those that are worth fetching only after a failure."""

    @abstractmethod
    def stop(self) -> None: ...


def provider_of(stack: StackFile) -> type[Provider]:
    """Imports only that one, because every process of a run pays for what it imports."""
    module = f"conformance.providers.{stack.provider}.provider"
    provider: type[Provider] = pkgutil.resolve_name(f"{module}:{_PROVIDERS[stack.provider]}")
    return provider
