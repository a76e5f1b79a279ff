"""What a scenario may ask of the stack that it runs on."""

from collections.abc import Mapping, Set
from typing import Protocol

from conformance.providers.base import Cluster, Crash
from conformance.providers.proxy.rules import ProxyControl


class Lease(Protocol):
    """The right to use a stack for one scenario."""

    @property
    def clusters(self) -> Mapping[str, Cluster]: ...

    def crashes(self, components: Set[str]) -> list[Crash]:
        """Those of these components that this scenario answers for. Raises if the infrastructure has broken."""

    def restart(self, programs: list[str]) -> None:
        """Kills them, and waits for their successors."""

    def upgrade(self) -> None:
        """Upgrades the components of --upgrade-from, and waits for their new programs."""

    def proxy(self) -> ProxyControl: ...
