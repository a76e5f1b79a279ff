"""The commands that look after programs and stacks: `conformance prepare`, `doctor`, `up`, `down` and `clean`."""

import contextlib
import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from conformance import labels, locations
from conformance.bug_reports.script import kubeconfig_variable
from conformance.errors import HarnessError, UsageError
from conformance.execution import stacks
from conformance.execution.protocol import StackRequest
from conformance.execution.supervisor_client import SupervisorClient
from conformance.inputs.options import Options, at_least, option
from conformance.kube import removal
from conformance.kube.client import Client
from conformance.kube.objects import NAMESPACE, WORKLOAD
from conformance.kube.polling import poll
from conformance.programs import golang
from conformance.programs.prepare import PreparedStack, estimate, prepare, preparers
from conformance.providers import pidfiles
from conformance.providers.base import MAIN, WORKERS, Cluster, provider_of
from conformance.providers.existing.discovery import check_connection, discover_plan
from conformance.providers.existing.provider import check_prerequisites
from conformance.providers.kind.engine import find_engine
from conformance.providers.kind.images import prepare_images
from conformance.providers.local import isolation
from conformance.providers.local.provider import LocalProvider
from conformance.report.secrets import errors_without_secrets
from conformance.stack.coverage import CoverageOptions, measure_coverage, not_measured
from conformance.stack.options import ClusterOptions, StackOptions
from conformance.stack.plan import ON_REAL_NODES, Plan, resolve
from conformance.stack.spec import Capability
from conformance.stack.variant import DEFAULT, Setting, Variant

OK, NOTE, MISSING, PROBLEM = "ok", "note", "missing", "problem"
Finding = tuple[str, str]
_GB = 1 << 30
_GB_PER_BUILD = 2
_GB_OF_MEMORY = 2


@dataclass(frozen=True)
class PrepareOptions(CoverageOptions, StackOptions):
    pass


def fill_cache(options: PrepareOptions) -> int:
    """Fetch and build the stack's programs, so that `run` needs no network."""
    plan = resolve(options.stack_file())
    if options.coverage:
        measure_coverage(plan)
    if not plan.provider.owns_cluster:
        raise UsageError("an existing cluster needs nothing prepared")
    prepared = prepare(plan)
    if plan.provider.runs_images:
        prepare_images(plan, prepared)
    names = ", ".join(f"{name} {component.version or ''}".strip() for name, component in prepared.items())
    print(f"Ready in {locations.cache_dir()}: {names}")
    for line in not_measured(plan) if options.coverage else []:
        print(f"Without coverage: {line}.")
    return 0


def doctor(options: StackOptions) -> int:
    """Say what is missing and how to fix it. Exits 3 if something would stop a run."""
    plan = resolve(options.stack_file())
    of_provider = _namespaces if plan.provider.runs_processes else _engine if plan.provider.runs_images else _cluster
    findings = [*_cache(plan), *_machine(), *of_provider(plan), *_stacks()]
    for level, text in findings:
        print(f"{level:8} {text}")
    return 3 if any(level == PROBLEM for level, _ in findings) else 0


def _cache(plan: Plan) -> Iterator[Finding]:
    needed = [preparer for preparer in preparers(plan) if not preparer.part.component.source.path]
    lacking = [each for each in needed if each.lacks_programs() or each.lacks_files() or each.lacks_images()]
    for preparer in needed:
        damaged = preparer.damaged_files()
        if damaged:
            remedy = "`conformance prepare` replaces it"
            yield PROBLEM, f"{preparer.title}: the cached {damaged[0].name} is damaged; {remedy}"
        elif preparer in lacking:
            yield MISSING, f"{preparer.title} is not cached"
        else:
            yield OK, f"{preparer.title} is cached"
    if not lacking:
        return
    unbuilt = [each for each in lacking if each.lacks_programs() and not each.part.component.source.conda]
    building = f", and {estimate(unbuilt)}" if unbuilt else ""
    yield NOTE, f"run `conformance prepare` with the same options; it needs the network{building}"
    go = golang.on_path() or (golang.cached_toolchain().is_dir() and golang.cached_toolchain())
    yield (OK, f"Go: {go}") if go else (NOTE, "no recent Go is on PATH, so one will be fetched from conda-forge")
    folder = next(path for path in (locations.cache_dir(), *locations.cache_dir().parents) if path.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        yield PROBLEM, f"cannot write to {folder}; set CONFORMANCE_CACHE_DIR to another folder"
    elif (free := shutil.disk_usage(folder).free / _GB) < (wanted := _GB_PER_BUILD * len(unbuilt)):
        yield PROBLEM, f"{folder} has {free:.1f} GB free and the builds need about {wanted}; free some space"


def _machine() -> Iterator[Finding]:
    if sys.platform not in ("linux", "darwin"):
        yield PROBLEM, f"{sys.platform} is not supported; use Linux, WSL or macOS"
    if (available := psutil.virtual_memory().available / _GB) < _GB_OF_MEMORY:
        yield PROBLEM, f"{available:.1f} GB of memory is available and a run needs about {_GB_OF_MEMORY}"


def _engine(plan: Plan) -> Iterator[Finding]:
    try:
        yield OK, f"{find_engine().name} answers"
    except HarnessError as error:
        yield PROBLEM, str(error)
    if plan.stack.images == "local" and not shutil.which("mmdebstrap"):
        yield NOTE, "mmdebstrap is not on PATH, and --images local needs it unless the images are cached"


def _cluster(plan: Plan) -> Iterator[Finding]:
    try:
        check_prerequisites(discover_plan(plan.stack))
        yield OK, "the cluster has Kueue, nodes for the tests' Pods and every permission that a run needs"
    except HarnessError as error:
        yield PROBLEM, str(error)


def _namespaces(plan: Plan) -> Iterator[Finding]:
    if not (why := isolation.why_no_namespaces()):
        yield OK, "unprivileged namespaces work, so runs can overlap and fixed ports do not matter"
        return
    if obstacle := LocalProvider.why_cannot_give(plan, [Capability.WORKER_CLUSTER]):
        yield NOTE, f"runs take turns, and MultiKueue is skipped: {obstacle}. {LocalProvider.host_remedy()}"
    elif obstacle := LocalProvider.why_only_one_stack(plan):
        yield NOTE, f"runs take turns: {obstacle}. {LocalProvider.host_remedy()}"
    else:
        yield OK, f"there are no user namespaces, because {why}, and this stack needs none"
    for part in plan.parts.values():
        for name, program in part.programs.items():
            if (port := isolation.shared_port(program)) and not isolation.port_is_free(port):
                yield PROBLEM, f"{name} needs port {port}, which is taken; stop what listens there"


def _stacks() -> Iterator[Finding]:
    if stacks.warm():
        yield NOTE, "a stack is warm; `conformance down` stops it"
    if abandoned := pidfiles.abandoned():
        yield NOTE, f"{len(abandoned)} killed run(s) left something; the next run or `conformance down` clears it"


@dataclass(frozen=True)
class UpOptions(StackOptions):
    worker_clusters: int = option("N", "also start one or two worker clusters for MultiKueue", at_least(0), default=0)


def up(options: UpOptions) -> int:
    """Start a stack and keep it warm, for `run` with the same options and for kubectl."""
    plan = resolve(options.stack_file())
    if not plan.provider.owns_cluster:
        raise UsageError("an existing cluster is up already; use `conformance run`")
    setting = Setting(next(iter(plan.gang_schedulers)), _with_workers(options.worker_clusters, plan))
    stacks.clear_abandoned()
    with errors_without_secrets(plan):
        prepared = provider_of(plan.stack).get_ready(plan)
    with errors_without_secrets(plan), stacks.warm_lock():
        directory = stacks.warm()
        if directory and not stacks.serves(directory, plan, prepared):
            raise UsageError("a warm stack with other options or code is up; run `conformance down` first")
        directory = directory or _start(plan, prepared, setting)
    with contextlib.closing(SupervisorClient(directory)) as supervisor:
        metrics = supervisor.lease(setting, exclusive=False).clusters[MAIN].metrics
    print(f"The stack is up, with its logs in {directory / 'logs'}. Stop it with `conformance down`.")
    print(f"export KUBECONFIG={shlex.quote(str(directory / MAIN / 'kubeconfig'))}")
    for number, name in enumerate(WORKERS[: options.worker_clusters], 1):
        print(f"export {kubeconfig_variable(f'worker{number}')}={shlex.quote(str(directory / name / 'kubeconfig'))}")
    if metrics:
        print(f"export KUEUE_METRICS=--server={metrics.server}")
    print(f"alias kubectl={shlex.quote(str(prepared['kubernetes'].programs['kubectl']))}")
    return 0


def _with_workers(count: int, plan: Plan) -> Variant:
    if count > len(WORKERS):
        raise UsageError(f"--worker-clusters takes at most {len(WORKERS)}, not {count}")
    if count and (why := provider_of(plan.stack).why_cannot_give(plan, [Capability.WORKER_CLUSTER])):
        raise UsageError(f"--worker-clusters: {why}")
    return Variant(f"with-{count}-workers", worker_cluster=True, second_worker=count > 1) if count else DEFAULT


def _start(plan: Plan, prepared: PreparedStack, setting: Setting) -> Path:
    directory = pidfiles.new_directory()
    process = stacks.start(directory, StackRequest(plan, prepared, setting))
    try:
        with contextlib.closing(SupervisorClient(directory)) as supervisor:
            for cluster in supervisor.lease(setting, exclusive=False).clusters.values():
                _await_first_jobs_gone(cluster, plan)
            status = supervisor.status()
    except BaseException:
        stacks.end(directory)
        process.communicate()
        raise
    for remark in (*status.notes, *status.errors):
        print(f"Note: {remark}")
    stacks.keep_warm(directory, process, plan, prepared)
    return directory


def _await_first_jobs_gone(cluster: Cluster, plan: Plan) -> None:
    """The jobs that showed the stack to be ready have been deleted. Whoever uses kubectl should not meet them."""
    with contextlib.closing(Client(cluster.endpoint, plan.timeouts.request)) as client:
        namespaces = client.find(NAMESPACE, selector=labels.RUN)
        poll(lambda: not any(client.find(WORKLOAD, each.name) for each in namespaces), plan.timeouts.cleanup)


def down(options: Options) -> int:
    """Stop the warm stack, and clear what killed runs left."""
    with stacks.warm_lock():
        if directory := stacks.warm():
            stacks.end(directory)
    cleared = stacks.clear_abandoned()
    print("The warm stack is down." if directory else "No stack was warm.")
    if cleared:
        print(f"Cleared what {cleared} killed run(s) had left.")
    return 0


def clean(options: ClusterOptions) -> int:
    """Remove what killed runs left in an existing cluster. Runs that are still going keep theirs."""
    kubeconfig = Path(options.kubeconfig).expanduser() if options.kubeconfig else None
    context, _ = check_connection(kubeconfig, options.context)
    with contextlib.closing(Client(context.endpoint, ON_REAL_NODES.request)) as client:
        found = Counter(item.labels[labels.RUN] for item in removal.made_by(client))
        live = removal.live_runs(client)
        removal.remove(client, sorted(set(found) - live), ON_REAL_NODES.cleanup)
    for run, count in sorted(found.items()):
        print(f"The run {run} is still going." if run in live else f"Removed what the run {run} left: {count} objects.")
    if not found:
        print("No run has left anything.")
    return 0
