"""The stacks as their clients see them: leases, crashes to answer for, and leftovers."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from conformance import labels
from conformance.errors import HarnessError, UsageError
from conformance.execution.protocol import StackRequest, Status
from conformance.execution.stacks import Stack
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import Kind
from conformance.providers.base import MAIN, Cluster, Crash, Provider, provider_of
from conformance.providers.proxy.rules import ProxyControl
from conformance.scenario.cleanup import delete_jobs, release_workloads, sweep, sweep_jobs
from conformance.stack.variant import Setting
from conformance.supervisor.first_job import RUN, is_users_own, run_first_jobs
from conformance.supervisor.first_pods import refuse_changed_requests, run_first_pods

_SPARE_BYTES = 1 << 20


@dataclass(eq=False)
class Lease:
    """One test's right to use the stack in a setting, beside other tests or alone."""

    setting: Setting
    exclusive: bool


class Leases:
    """Shared leases of one setting overlap. All of them end before another setting, or an exclusive lease, starts."""

    def __init__(self, switch: Callable[[Setting], None]) -> None:
        self._switch = switch
        self._changed = threading.Condition()
        self._current: Setting | None = None
        self._held: list[Lease] = []
        self._waiting: list[Lease] = []

    def acquire(self, setting: Setting, exclusive: bool, giving_up: Lease | None = None) -> Lease:
        """Giving up the last lease in the same step leaves no moment in which a later setting could jump the line."""
        lease = Lease(setting, exclusive)
        with self._changed:
            self._waiting.append(lease)
            if giving_up:
                self.release(giving_up)
            self._changed.wait_for(lambda: self._may_start(lease))
            self._waiting.remove(lease)
            self._held.append(lease)
            if setting == self._current:
                return lease
            self._current = None  # keeps everyone else out during the switch
        try:
            self._switch(setting)
        except BaseException:
            self.release(lease)
            raise
        with self._changed:
            self._current = setting
            self._changed.notify_all()
        return lease

    def release(self, lease: Lease) -> None:
        with self._changed:
            self._held.remove(lease)
            self._changed.notify_all()

    def _may_start(self, lease: Lease) -> bool:
        if lease.setting == self._current:
            if lease.exclusive:
                return not self._held
            return not any(each.exclusive and each.setting == lease.setting for each in (*self._held, *self._waiting))
        no_use_for_current = all(waiter.setting != self._current for waiter in self._waiting)
        next_in_line = min(self._waiting, key=lambda waiter: (waiter.setting.rank, not waiter.exclusive))
        return not self._held and no_use_for_current and next_in_line is lease


class StackManager:
    """Owns the provider. It switches the stack between settings, and hands each crash to the tests that met it."""

    def __init__(self, request: StackRequest, directory: Path) -> None:
        self._request = request
        self._directory = directory
        self._began = time.monotonic()
        self._ready_seconds: float | None = None
        self._provider: Provider | None = None
        self._clusters: dict[str, Cluster] = {}
        self._failure: Exception | None = None
        self._disk_full: str | None = None
        self._blamed: set[int] = set()
        self._crashes_cleared = 0
        self._warmed: set[tuple[str, str]] = set()
        self._changing = threading.Lock()
        self._was_upgraded = False
        self.leases = Leases(self._switch)

    def _switch(self, setting: Setting) -> None:
        self.check()
        plan, self._was_upgraded = self._request.plan, False
        try:
            with self._changing:
                if not self._provider:
                    provider_class = provider_of(plan.stack)
                    self._provider = provider_class(plan, self._request.prepared, self._directory, self._request.run)
                if setting.variant.config:  # jobs left over would meet its rules, and could block its tests
                    for client, kinds in self._own_clusters():
                        sweep_jobs(client, labels.RUN, kinds, plan.timeouts.cleanup)
                self._clusters = self._provider.enter(setting)
                for cluster in self._clusters.values() if self._request.runs_first_jobs else []:
                    # A process that a variant restarts has been waited for. A Pod's Service may still be on its way.
                    warmed = cluster.endpoint.server, setting.gang_scheduler
                    if plan.provider.runs_images or warmed not in self._warmed:
                        self._provider.notes += self._warm_up(cluster, setting)
                        self._warmed.add(warmed)
        except Exception as error:
            known = isinstance(error, HarnessError | UsageError)
            self._failure = self._breakdown() or (error if known else HarnessError(f"the supervisor broke: {error!r}"))
            raise self._failure from error
        self._ready_seconds = self._ready_seconds or time.monotonic() - self._began

    def _warm_up(self, cluster: Cluster, setting: Setting) -> list[str]:
        plan, lease = self._request.plan, _OwnLease(self, {MAIN: cluster})
        run = RUN if plan.provider.owns_cluster else self._request.run
        with closing(Stack(plan, run, lambda setting, exclusive: lease)) as stack:
            if plan.provider.owns_cluster:
                return run_first_jobs(stack, setting, list(plan.adapters))
            refuse_changed_requests(stack, setting)
            run_first_pods(stack, setting)
            return run_first_jobs(stack, setting, [name for name, each in plan.adapters.items() if is_users_own(each)])

    def _all_crashes(self) -> list[Crash]:
        return self._provider.health().crashes if self._provider else []

    def unanswered_crashes(self) -> list[Crash]:
        """Those that no test has answered for yet. Asking does not count as answering."""
        self.check()
        return [crash for index, crash in enumerate(self._all_crashes()) if index not in self._blamed]

    def _breakdown(self) -> HarnessError | None:
        # A program goes on when it cannot log, but a known failure is then no longer recognised.
        if shutil.disk_usage(self._directory).free < _SPARE_BYTES:
            self._disk_full = f"the disk that holds {self._directory} is full"
        broken = self._disk_full or (self._provider and self._provider.health().broken)
        return HarnessError(broken) if broken else None

    def check(self) -> None:
        if failure := self._breakdown() or self._failure:
            raise (UsageError if isinstance(failure, UsageError) else HarnessError)(str(failure))

    def has_uncleared_crash(self) -> bool:
        return len(self._all_crashes()) > self._crashes_cleared

    def clear_after_crash(self) -> None:
        """Deletes the jobs of earlier tests: one of them may crash the program again. No test must be running."""
        if self.has_uncleared_crash():
            crashed = {crash.component for crash in self._all_crashes()[self._crashes_cleared :]}
            self._crashes_cleared = len(self._all_crashes())
            # The crashed program may serve a webhook that a request needs, or hold a finalizer. So nothing waits.
            with suppress(ApiError):
                for client, kinds in self._own_clusters():
                    namespaces = delete_jobs(client, labels.RUN, kinds)
                    if "kueue" in crashed:
                        release_workloads(client, namespaces, self._request.plan.timeouts.cleanup)

    def begin_test(self, setting: Setting) -> tuple[dict[str, Cluster], frozenset[int]]:
        """The clusters, and the crashes that earlier tests have already answered for."""
        self.check()
        if setting.variant.before_upgrade and self._was_upgraded:
            self._switch(setting)
        with self._changing:
            excused = frozenset(self._blamed)
            if self._provider:
                self._provider.restart_crashed()
        return self._clusters, excused

    def crashes(self, excused: frozenset[int], components: Set[str]) -> list[Crash]:
        self.check()
        found = []
        for index, crash in enumerate(self._all_crashes()):
            if index not in excused and crash.component in components:
                self._blamed.add(index)
                found.append(crash)
        return found

    def restart(self, programs: list[str], gracefully: bool = False) -> None:
        self.check()
        with self._changing:
            if self._provider:
                self._provider.restart(programs, gracefully)

    def upgrade(self) -> None:
        self.check()
        with self._changing:
            self._was_upgraded = True
            if self._provider:
                self._provider.upgrade()

    def proxy(self) -> ProxyControl:
        self.check()
        if not self._provider:
            raise HarnessError("the stack has not been started")
        return self._provider.proxy()

    def sweep(self, selector: str) -> None:
        for client, kinds in self._own_clusters():
            sweep(client, selector, kinds, self._request.plan.timeouts.cleanup)

    def _own_clusters(self) -> Iterator[tuple[Client, list[Kind]]]:
        """A client for each cluster that the harness has made, with the job kinds that tests create there."""
        plan = self._request.plan
        if self._clusters and plan.provider.owns_cluster:
            kinds = [Kind.of(adapter.job_sample) for adapter in plan.adapters.values()]
            for cluster in self._clusters.values():
                with closing(Client(cluster.endpoint, plan.timeouts.request, self.check)) as client:
                    yield client, kinds

    def status(self) -> Status:
        provider, failure = self._provider, self._breakdown() or self._failure
        errors = [str(failure)] if failure else []
        for index, crash in enumerate(self._all_crashes()):
            if index not in self._blamed:
                self._blamed.add(index)
                errors.append(f"outside any test, {crash.trace}")
        secrets = [secret for cluster in self._clusters.values() for secret in cluster.endpoint.secrets()]
        deviations, notes = (provider.deviations, provider.notes) if provider else ([], [])
        return Status(deviations, notes, errors, secrets, self._ready_seconds)

    def export_logs(self) -> None:
        if self._provider:
            self._provider.export_logs()

    def stop(self) -> None:
        self._failure = self._failure or HarnessError("the stack was stopped")
        if self._provider:
            self._provider.stop()


@dataclass(frozen=True)
class _OwnLease:
    """The `Lease` of the first jobs, which run inside the supervisor and leave every crash for a test to answer for."""

    manager: StackManager
    clusters: Mapping[str, Cluster]

    def crashes(self, components: Set[str]) -> list[Crash]:
        return [crash for crash in self.manager.unanswered_crashes() if crash.component in components]

    def restart(self, programs: list[str], gracefully: bool = False) -> None:
        raise HarnessError("a first job restarts no controller")

    def upgrade(self) -> None:
        raise HarnessError("a first job upgrades no controller")

    def proxy(self) -> ProxyControl:
        raise HarnessError("a first job injects no fault")


class RunStacks:
    """The main stack, and those beside it for other settings. Each starts when first leased. A report sees one."""

    def __init__(self, request: StackRequest, directory: Path) -> None:
        self._directory = directory
        self._beside = [directory / str(number) for number in range(2, request.stacks + 1)]
        for folder in self._beside:
            (folder / "logs").mkdir(parents=True)
        self.managers = [StackManager(request, folder) for folder in (directory, *self._beside)]

    def status(self) -> Status:
        statuses = [manager.status() for manager in self.managers]
        return Status(
            list(dict.fromkeys(deviation for status in statuses for deviation in status.deviations)),
            list(dict.fromkeys(note for status in statuses for note in status.notes)),
            list(dict.fromkeys(error for status in statuses for error in status.errors)),
            [secret for status in statuses for secret in status.secrets],
            statuses[0].ready_seconds,
        )

    def stop(self) -> None:
        """Leaves all the logs in the main stack's folder."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(StackManager.stop, self.managers))
        for folder in self._beside:
            for log in folder.glob("logs/*.log"):
                log.rename(self._directory / "logs" / f"stack-{folder.name}-{log.name}")
