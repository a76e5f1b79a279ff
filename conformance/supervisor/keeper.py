"""The stack as its clients see it: leases, crashes to answer for, and leftovers."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from conformance import labels
from conformance.errors import HarnessError, UsageError, Violation
from conformance.kube.client import Client
from conformance.kube.objects import Kind
from conformance.providers.base import Cluster, Crash, Provider
from conformance.providers.choose import provider_for
from conformance.scenario.cleanup import sweep, sweep_jobs
from conformance.stack.variant import Setting
from conformance.supervisor.canary import run_canaries
from conformance.supervisor.leases import Leases
from conformance.supervisor.protocol import Order, Status

_SPARE_BYTES = 1 << 20


class Keeper:
    def __init__(self, order: Order, directory: Path) -> None:
        self._order = order
        self._directory = directory
        self._began = time.monotonic()
        self._ready_seconds: float | None = None
        self._provider: Provider | None = None
        self._clusters: dict[str, Cluster] = {}
        self._failure: Exception | None = None
        self._disk_full: str | None = None
        self._blamed: set[int] = set()
        self._warmed: set[tuple[str, str]] = set()
        self._changing = threading.Lock()
        self.leases = Leases(self._switch)

    def _switch(self, setting: Setting) -> None:
        self.check()
        plan = self._order.plan
        try:
            with self._changing:
                self._provider = self._provider or provider_for(
                    plan, self._order.toolbox, self._directory, self._order.run
                )
                if setting.variant.config:  # jobs left over would meet its rules, and could block its tests
                    self.sweep(labels.RUN, sweep_jobs)
                self._clusters = self._provider.enter(setting)
                for cluster in self._clusters.values() if self._provider.owns_cluster else ():
                    # A process that a variant restarts has been waited for. A Pod's Service may still be on its way.
                    if cluster.real or (cluster.endpoint.server, setting.gang_scheduler) not in self._warmed:
                        self._provider.notes += run_canaries(plan, cluster, setting, self._guard_canary)
                        self._warmed.add((cluster.endpoint.server, setting.gang_scheduler))
        except Exception as error:
            known = isinstance(error, HarnessError | UsageError)
            self._failure = self._breakdown() or (error if known else HarnessError(f"the supervisor broke: {error!r}"))
            raise self._failure from error
        self._ready_seconds = self._ready_seconds or time.monotonic() - self._began

    def _guard_canary(self) -> None:
        self.check()
        if self._provider and len(self._provider.health().crashes) > len(self._blamed):
            raise Violation("the controllers stay up", "one crashed")

    def _breakdown(self) -> HarnessError | None:
        # A program goes on when it cannot log, but a known failure is then no longer recognised.
        if shutil.disk_usage(self._directory).free < _SPARE_BYTES:
            self._disk_full = f"the disk that holds {self._directory} is full"
        broken = self._disk_full or (self._provider and self._provider.health().broken)
        return HarnessError(broken) if broken else None

    def check(self) -> None:
        if failure := self._breakdown() or self._failure:
            raise (UsageError if isinstance(failure, UsageError) else HarnessError)(str(failure))

    def begin_test(self) -> tuple[dict[str, Cluster], frozenset[int]]:
        """The clusters, and the crashes that earlier tests have already answered for."""
        self.check()
        with self._changing:
            excused = frozenset(self._blamed)
            if self._provider:
                self._provider.mend()
        return self._clusters, excused

    def crashes(self, excused: frozenset[int], components: set[str]) -> list[Crash]:
        self.check()
        known = self._provider.health().crashes if self._provider else []
        found = {i: crash for i, crash in enumerate(known) if i not in excused and crash.component in components}
        self._blamed |= set(found)
        return list(found.values())

    def restart(self, programs: list[str]) -> None:
        self.check()
        with self._changing:
            if self._provider:
                self._provider.restart(programs)

    def sweep(self, selector: str, remove: Callable[[Client, str, list[Kind], float], object] = sweep) -> None:
        if self._clusters and self._provider and self._provider.owns_cluster:
            plan = self._order.plan
            kinds = [Kind.of(adapter.job_sample) for adapter in plan.adapters.values()]
            for cluster in self._clusters.values():
                with closing(Client(cluster.endpoint, plan.timeouts.request, self.check)) as client:
                    remove(client, selector, kinds, plan.timeouts.cleanup)

    def status(self) -> Status:
        provider, failure = self._provider, self._breakdown() or self._failure
        errors = [str(failure)] if failure else []
        for index, crash in enumerate(provider.health().crashes if provider else []):
            if index not in self._blamed:
                self._blamed.add(index)
                errors.append(f"outside any test, {crash.trace}")
        return Status(
            list(dict.fromkeys(provider.deviations if provider else [])),
            list(dict.fromkeys(provider.notes if provider else [])),
            errors,
            [secret for cluster in self._clusters.values() for secret in cluster.endpoint.secrets()],
            self._ready_seconds,
        )

    def export_logs(self) -> None:
        if self._provider:
            self._provider.export_logs()

    def stop(self) -> None:
        self._failure = self._failure or HarnessError("the stack was stopped")
        if self._provider:
            self._provider.stop()
