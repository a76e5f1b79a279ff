"""The clusters of the `local` provider."""

import shutil
import tempfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.programs.prepare import Toolbox
from conformance.providers.base import MAIN, WORKER, Capability, Cluster, Health, Provider
from conformance.providers.local import isolation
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


def why_no_second_stack(plan: Plan) -> str | None:
    fixed = [
        name for part in plan.parts.values() for name, p in part.programs.items() if p.fixed_port or p.fixed_cert_dir
    ]
    why = fixed and isolation.why_no_namespaces()
    return f"it needs a second {fixed[0]}, and so namespaces, but {why}" if why else None


class LocalProvider(Provider):
    def __init__(self, plan: Plan, toolbox: Toolbox, directory: Path) -> None:
        super().__init__(plan, toolbox, directory)
        self._health = Health()
        self._clusters = {MAIN: LocalCluster(plan, toolbox, directory, MAIN, "", self._health)}
        self.deviations = self._clusters[MAIN].deviations
        self.notes = self._clusters[MAIN].notes

    def enter(self, setting: Setting) -> dict[str, Cluster]:
        if not setting.variant.worker_cluster:
            self._stop(WORKER)
        elif WORKER not in self._clusters:
            self._clusters[WORKER] = LocalCluster(
                self.plan, self.toolbox, self.directory, WORKER, "worker-", self._health
            )
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda cluster: cluster.enter(setting), self._clusters.values()))
        logs, capabilities = self.directory / "logs", frozenset(Capability)
        return {name: Cluster(cluster.endpoint, logs, capabilities) for name, cluster in self._clusters.items()}

    def health(self) -> Health:
        for cluster in list(self._clusters.values()):
            cluster.processes.check()
        return self._health

    def mend(self) -> None:
        for cluster in self._clusters.values():
            cluster.mend()

    def restart(self, programs: Collection[str]) -> None:
        self._clusters[MAIN].restart(programs)

    def stop(self) -> None:
        for cluster in list(self._clusters.values()):
            cluster.stop()

    def _stop(self, name: str) -> None:
        if cluster := self._clusters.pop(name, None):
            cluster.stop()
            shutil.rmtree(self.directory / name)
