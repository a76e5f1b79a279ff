"""Getting a stack: starting a supervised one or finding the warm one, giving scenarios on it, and ending it."""

import contextlib
import json
import os
import pickle
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

import conformance
from conformance import labels, locations
from conformance.errors import HarnessError, UsageError
from conformance.execution import harness_files
from conformance.execution.controller_logs import log_sizes
from conformance.execution.protocol import Lease, StackRequest, Status
from conformance.execution.scenario_run import ScenarioRun
from conformance.execution.supervisor_client import SupervisorClient
from conformance.inputs.documents import read_text
from conformance.judging.known_failures import KnownFailure, applicable
from conformance.kube.client import Client
from conformance.kube.monitoring import Monitor
from conformance.kube.polling import poll
from conformance.programs import cache, progress
from conformance.programs.commands import kill_group
from conformance.programs.prepare import PreparedStack, builds
from conformance.providers import pidfiles
from conformance.providers.base import Cluster, provider_of
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting
from conformance.stack.versions import Build

_EXIT_SECONDS = 120


def start(directory: Path, request: StackRequest) -> subprocess.Popen[bytes]:
    """The supervisor stops everything when its standard input closes, however this process ends."""
    (directory / "request").write_bytes(pickle.dumps(request))
    (directory / "logs").mkdir()
    search_path = [str(Path(conformance.__file__).parent.parent), *filter(None, sys.path)]
    with (directory / "logs" / "supervisor.log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "conformance.supervisor", str(directory)],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path)},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    pidfiles.supervise(directory, process.pid)
    return process


def end(directory: Path) -> None:
    """Returns once nothing of the stack is left."""
    supervisor = pidfiles.supervisor_of(directory)
    if supervisor:
        with contextlib.suppress(ProcessLookupError):
            os.kill(supervisor, signal.SIGTERM)
        poll(lambda: not pidfiles.supervisor_of(directory), _EXIT_SECONDS, interval=0.02)
        if stuck := pidfiles.supervisor_of(directory):
            kill_group(stuck)
    pidfiles.clear(directory)


def clear_abandoned() -> int:
    abandoned = pidfiles.abandoned()
    for directory in abandoned:
        pidfiles.clear(directory)
    return len(abandoned)


def _warm_link() -> Path:
    return locations.state_dir() / "warm"


def warm_lock() -> FileLock:
    return FileLock(locations.state_dir() / "warm.lock")


def keep_warm(directory: Path, process: subprocess.Popen[bytes], plan: Plan, prepared: PreparedStack) -> None:
    (directory / "fingerprint").write_text("\n".join(_fingerprint(plan, prepared)))
    _warm_link().unlink(missing_ok=True)
    _warm_link().symlink_to(directory)
    if process.stdin:
        process.stdin.write(b".")
        process.stdin.close()
    process.returncode = 0  # it is no longer ours to wait for


def warm() -> Path | None:
    directory = _warm_link().resolve()
    return directory if _warm_link().is_symlink() and pidfiles.supervisor_of(directory) else None


def serves(directory: Path, plan: Plan, prepared: PreparedStack) -> bool:
    """Whether this very code started the warm stack, and it has all that the plan asks for, exactly so."""
    return set(_fingerprint(plan, prepared)) <= set((directory / "fingerprint").read_text().split())


def _fingerprint(plan: Plan, prepared: PreparedStack) -> list[str]:
    """A digest of the stack as a whole, and one for each thing that a run may use only some of."""
    shipped = {name for name, part in plan.parts.items() if part.component not in plan.stack.components}
    stack, code = plan.stack, harness_files.code_digest()
    common: list[object] = [code, stack.provider, list(plan.applied.values()), stack.upgrade_from, sorted(stack.proxy)]
    common += [stack.images, stack.into, stack.image, stack.cluster_config and read_text(stack.cluster_config)]
    items: list[object] = [[*common, sorted(set(plan.parts) - shipped)]]
    items += [adapter.model_dump() for adapter in plan.adapters.values()]
    items += [gang.model_dump() for gang in plan.gang_schedulers.values()]
    for name, part in plan.parts.items():
        if not part.crds_only:
            prepared_component = prepared[name]
            programs = {key: (path, path.stat().st_mtime_ns) for key, path in prepared_component.programs.items()}
            manifests = cache.digest(prepared_component.manifests.decode(), prepared_component.files)
            items.append([part.component.model_dump(), part.config, part.args, programs, manifests])
    return [cache.digest(item) for item in items]


@dataclass
class Stack:
    """What all the scenarios that one process runs on a stack have in common."""

    plan: Plan
    run: str
    """The ID that labels all that the run creates."""
    lease: Callable[[Setting, bool], Lease]
    """It takes a setting, and whether to have the stack alone."""
    known_failures: Sequence[KnownFailure] = ()
    builds: Mapping[str, Build] = field(default_factory=dict)
    _clients: dict[tuple[str, str], Client] = field(default_factory=dict, init=False)
    _monitors: dict[object, Monitor] = field(default_factory=dict, init=False)

    def scenario(self, job: str | None = None, setting: Setting | None = None, **options: Any) -> ScenarioRun:
        """On an exclusive lease, with the options of `ScenarioRun`. It needs no `job` kind."""
        setting = setting or self.plan.default_setting
        return ScenarioRun(self, self.lease(setting, True), job, setting, **options)

    def client_for(self, cluster: Cluster) -> Client:
        key = cluster.endpoint.server, cluster.endpoint.token  # a new cluster may get the port of an earlier one
        if key not in self._clients:
            self._clients[key] = Client(cluster.endpoint, self.plan.timeouts.request)
        return self._clients[key]

    def monitor_for(self, cluster: Cluster) -> Monitor | None:
        if not cluster.metrics:
            return None
        key = cluster.metrics, cluster.visibility, json.dumps(cluster.kueue_config)  # that decides what is served
        if key not in self._monitors:
            self._monitors.setdefault(key, Monitor(cluster.metrics, cluster.visibility, self.plan.timeouts.stuck))
        return self._monitors[key]

    def builds_for(self, job: str | None, setting: Setting) -> tuple[dict[str, Build], dict[str, Build]]:
        """Of the components that such a scenario involves: what runs, and what ran before an upgrade."""
        involved = self.plan.involved(job, setting.gang_scheduler)
        older = self.plan.older if setting.variant.before_upgrade else {}
        running = {name: build for name, build in self.builds.items() if name in involved}
        return running, {name: Build(part.version) for name, part in older.items() if name in involved}

    def defects(self, job: str | None, setting: Setting) -> list[KnownFailure]:
        """The known failures that apply to such a scenario."""
        adapter = self.plan.adapters[job] if job else None
        builds, older = self.builds_for(job, setting)
        return applicable(self.known_failures, adapter, setting.gang_scheduler, builds, older)

    def close(self) -> None:
        for client in self._clients.values():
            client.close()
        for monitor in self._monitors.values():
            monitor.close()


@dataclass(kw_only=True)
class OpenStack(Stack):
    """In the process that has started the stack, or has found it warm."""

    supervisor: SupervisorClient
    process: subprocess.Popen[bytes] | None
    """The supervisor's, unless the stack is warm."""
    log_offsets: dict[Path, int]
    """Where this run's part of each log begins."""
    _status: Status | None = None

    @property
    def logs(self) -> Path:
        return self.supervisor.directory / "logs"

    def finish(self, failed: bool = False) -> Status:
        """Stops a stack of the run's own, or clears the run's leftovers from the warm one. The logs stay."""
        self.supervisor.close()  # that ends any lease
        self._status = self._status or self._finish(failed)
        return self._status

    def _finish(self, failed: bool) -> Status:
        try:
            status = self.supervisor.status()
        except HarnessError as error:
            return Status([], [], [str(error)], [], None)
        try:
            if failed or status.errors:
                self.supervisor.export_logs()
            if self.process:
                self.supervisor.stop()
            else:
                self.supervisor.sweep(f"{labels.RUN}={self.run}")
        except (HarnessError, UsageError) as error:
            if str(error) not in status.errors:
                status.errors.append(f"could not clean up: {error}")
        return status


@contextlib.contextmanager
def open_stack(
    plan: Plan,
    prepared: PreparedStack | None = None,
    known_failures: Sequence[KnownFailure] = (),
    first: Setting | None = None,
    *,
    pristine: bool = False,
    count: int = 1,
    run: str | None = None,
    directory: Path | None = None,
) -> Iterator[OpenStack]:
    """Uses the warm stack if that serves the plan, and else starts one, in the setting `first`.

    A `pristine` stack is a new one, on which no job has run. Up to `count` new stacks may run side by side.
    """
    prepared = provider_of(plan.stack).get_ready(plan) if prepared is None else prepared
    run, directory = run or secrets.token_hex(4), directory or pidfiles.new_directory()
    with contextlib.ExitStack() as ending:
        ending.callback(shutil.rmtree, directory, ignore_errors=True)
        found, process = None if pristine else _warm_stack_for(plan, prepared), None
        if not found:
            request = StackRequest(plan, prepared, first or plan.default_setting, run, not pristine, count)
            process = start(directory, request)
            ending.callback(process.communicate)
            ending.callback(end, directory)
        supervisor = ending.enter_context(contextlib.closing(SupervisorClient(found or directory)))
        offsets = log_sizes(found / "logs") if found else {}
        lease, versions = supervisor.lease, builds(plan, prepared)
        stack = OpenStack(
            plan, run, lease, known_failures, versions, supervisor=supervisor, process=process, log_offsets=offsets
        )
        ending.callback(stack.finish)
        ending.callback(stack.close)
        yield stack


def _warm_stack_for(plan: Plan, prepared: PreparedStack) -> Path | None:
    directory = warm() if plan.provider.owns_cluster else None
    if directory and serves(directory, plan, prepared):
        progress.say("Using the warm stack.")
        return directory
    if directory:
        progress.say(
            "The warm stack was started with other options or another build of the harness, "
            "so this run starts one of its own."
        )
    return None
