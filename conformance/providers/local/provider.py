"""The clusters of the `local` provider."""

import tempfile
from pathlib import Path

from conformance.programs.prepare import Toolbox
from conformance.providers.base import MAIN, Capability, Cluster, Health, Provider
from conformance.providers.local.cluster import LocalCluster
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting


def rehearse(plan: Plan, toolbox: Toolbox) -> None:
    """Works out the command lines of the components that the user wrote or changed, without running any."""
    if plan.stack.components or plan.stack.manifests:
        with tempfile.TemporaryDirectory() as scratch:
            cluster = LocalCluster(plan, toolbox, Path(scratch), MAIN, "", Health())
            try:
                for gang_scheduler in plan.gang_schedulers:
                    cluster.launches(Setting(gang_scheduler))
            finally:
                cluster.stop()


class LocalProvider(Provider):
    def __init__(self, plan: Plan, toolbox: Toolbox, directory: Path) -> None:
        super().__init__(plan, toolbox, directory)
        self._health = Health()
        self._main = LocalCluster(plan, toolbox, directory, MAIN, "", self._health)
        self.deviations = self._main.deviations
        self.notes = self._main.notes

    def enter(self, setting: Setting) -> dict[str, Cluster]:
        self._main.enter(setting)
        return {MAIN: Cluster(self._main.endpoint, self.directory / "logs", frozenset(Capability))}

    def health(self) -> Health:
        self._main.processes.check()
        return self._health

    def mend(self) -> None:
        self._main.mend()

    def stop(self) -> None:
        self._main.stop()
