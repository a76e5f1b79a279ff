"""All that the options and the user's files ask for, checked before any cluster starts."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.check import devices, references
from conformance.check.configuration import beside_configuration, configure_kueue
from conformance.check.options import CheckOptions
from conformance.check.redaction import Redactor
from conformance.check.selection import rivals_of, select, with_edits
from conformance.check.snapshot import Snapshot, cut_down, is_workload
from conformance.check.storage import Storage
from conformance.check.users_files import (
    Given,
    UsersJob,
    check_counts,
    check_jobs,
    find_jobs,
    kubectl_of,
    made_for,
    of_kind,
    read_objects,
    take_out_what_a_cluster_wrote,
)
from conformance.errors import UsageError
from conformance.inputs.fieldpaths import maps_in, texts_under
from conformance.inputs.manifests import Manifest, group_of
from conformance.kube.objects import Kind, Object
from conformance.providers.install import MUTATING, QUOTA_CONTROLLER
from conformance.report.scrub import shown
from conformance.stack.adapter import AdapterFile
from conformance.stack.plan import Plan, load_adapter, resolve, shipped_adapters
from conformance.stack.spec import StackFile
from conformance.stack.versions import is_release, within

_APPLIED = "your files"
_LARGE_SNAPSHOT = 2000


@dataclass(frozen=True)
class Request:
    """Any number of jobs, and the stack with the user's objects that they are to run on."""

    plan: Plan
    jobs: list[UsersJob]
    is_alone: bool
    """There is one job, and nothing competes with it. It is taken through its life."""
    snapshot: Snapshot
    applied: list[Given]
    left_out: list[Given]
    nodes: list[Manifest]
    """The user's own. If there are any, only an autoscaler adds others."""
    limit_ranges: list[Manifest]
    """Those that are held back until the queues have been tried, since they would change what a probe asks for."""
    inactive_checks: dict[str, str]
    """For each AdmissionCheck that its controller would not take up, the reason."""
    supplied: list[str]
    """All that is supplied or changed, in the report's words. It grows as the nodes are made."""
    redactor: Redactor

    @property
    def objects(self) -> list[Manifest]:
        """Those that the stack starts with: the user's, and the stand-ins."""
        return self.plan.applied[_APPLIED]


def read_request(options: CheckOptions) -> Request:
    patches = [pair for pair in options.config if pair.name != "kueue"]
    stack = replace(options, config=patches).stack_file()
    if not stack.traits.runs_processes:
        raise UsageError(f"check simulates your nodes on a cluster of its own, not with --provider {stack.provider}")
    adapters = [load_adapter(choice) for choice in (*stack.jobs, *sorted(shipped_adapters()))]  # the user's go first
    config_files = [Path(path).expanduser() for name, path in options.config if name == "kueue"]
    supplied: list[str] = []
    jobs, others = _read_files(options.job_files, config_files, stack, adapters, supplied)
    supplied += configure_kueue(stack, config_files, others)
    plan = _plan_for(stack, jobs)
    (gang,) = plan.gang_schedulers.values()
    configuration = plan.parts["kueue"].config

    manifests = [each.manifest for each in others]
    jobs = [replace(job, namespace=references.namespace_of(job, manifests)) for job in jobs]
    check_jobs(jobs)
    gang_groups = [gang.pod_group_api.partition("/")[0]] if gang.scheduler_name else []
    job_kinds = {Kind.of(manifest) for adapter in adapters for manifest in adapter.sample}
    applied, left_out = select(jobs, others, gang_groups, job_kinds)
    applied = with_edits(applied, supplied)
    objects = [each.manifest for each in applied]
    check_counts("your files", Counter(each["kind"] for each in objects))
    if not jobs and not {"ClusterQueue", "LocalQueue"} & {each["kind"] for each in objects}:
        raise UsageError("there is nothing to check; give a JOB.yaml, or your ClusterQueues with --apply")
    cluster_queues = [references.cluster_queue_of(job, objects) for job in jobs]
    for job in jobs:
        references.check_references(job, manifests, gang.scheduler_name)

    # A Node's room is in its status, which server-side apply does not write. So they are created apart.
    nodes = [references.simulated_node(each) for each in applied if each.manifest["kind"] == "Node"]
    snapshot = Snapshot.among(left_out, nodes)
    is_alone = _is_alone(jobs, cluster_queues, snapshot, left_out, objects)
    if not is_alone and stack.upgrade_from:
        raise UsageError(
            "--upgrade-from takes one job that is alone; to compare two releases, use --use and --baseline"
        )
    snapshot = Snapshot() if is_alone else snapshot
    if not nodes:
        snapshot.refuse_without_nodes()
    supplied += _what_is_left_out(left_out, snapshot)
    if len(snapshot.workloads) + len(snapshot.pods) > _LARGE_SNAPSHOT:
        _collect_garbage_sooner(plan)

    in_use = [each.manifest for each in (*snapshot.workloads, *snapshot.pods)]
    stand_ins: list[tuple[Manifest | None, str]] = [
        *references.missing_namespaces(jobs, cluster_queues, [*objects, *in_use], configuration),
        *references.missing_objects(jobs, objects),
        *devices.missing_devices(jobs, objects, configuration),
    ]
    for job in jobs:
        if paths := references.keep_on_this_cluster(job, objects):
            supplied.append(f"{job}: without {', '.join(paths)}, so that it runs on this one cluster")
        Storage(job, objects).settle_given()
    inactive = references.stand_in_for_checks(applied, manifests, configuration, supplied)
    later = ("Node",) if jobs else ("Node", "LimitRange")
    limit_ranges = [] if jobs else [each for each in objects if each["kind"] == "LimitRange"]
    plan.applied = {_APPLIED: [each for each in objects if each["kind"] not in later]}
    plan.applied[_APPLIED] += [each for each, _ in stand_ins if each]
    supplied += [words for _, words in stand_ins]
    supplied += _turn_on_what_is_needed(plan, jobs)
    supplied += dict.fromkeys(words for job in jobs for words in references.taken_to_exist(job))
    if nodes:
        pods = f"the {len(snapshot.pods):,} Pods that were" if snapshot.pods else "no other Pod"
        supplied.append(f"Your {len(nodes):,} Node{'s' * (len(nodes) > 1)}: simulated, with {pods} on them")
    redactor = Redactor([*(each for job in jobs for each in job.manifests), *objects])
    return Request(plan, jobs, is_alone, snapshot, applied, left_out, nodes, limit_ranges, inactive, supplied, redactor)


def _read_files(
    job_files: Sequence[str],
    config_files: Sequence[Path],
    stack: StackFile,
    adapters: Sequence[AdapterFile],
    supplied: list[str],
) -> tuple[list[UsersJob], list[Given]]:
    """The jobs as they are to be submitted, and the objects that are neither a job nor made for one."""
    kubectl: Callable[[], Path] = functools.cache(lambda: kubectl_of(stack))
    jobs: list[UsersJob] = []
    beside_jobs: list[Given] = []
    for name in job_files:
        found = list(read_objects(Path(name), kubectl))
        jobs += find_jobs(name, found, adapters)
        beside_jobs += found
    own = adapters[: len(stack.jobs)]
    if own and jobs and not any(job.adapter in own for job in jobs):
        raise UsageError(f"--job: {own[0].name} does not describe the {jobs[0].manifests[0]['kind']} in {job_files[0]}")
    written = [manifest for job in jobs for manifest in job.manifests]
    given: list[Given] = []
    for path in stack.apply:
        found = [each if each.manifest in written else cut_down(each) for each in read_objects(path, kubectl)]
        if not found:
            supplied.append(f"{shown(path)}: holds no Kubernetes object")
        given += found
    given += [each for path in config_files for each in beside_configuration(path)]
    given += beside_jobs
    itself = [[each for each in given if each.manifest in job.manifests] for job in jobs]
    taken = {each for copies in itself for each in copies}
    for job, copies in zip(jobs, itself, strict=True):
        made = made_for(copies, given)
        taken.update(made)
        if paths := dict.fromkeys(path for each in copies for path in take_out_what_a_cluster_wrote(each)):
            supplied.append(f"{job}: without what a cluster wrote into it: {', '.join(paths)}")
        if made:
            kinds = ", ".join(dict.fromkeys(each.manifest["kind"] for each in made))
            supplied.append(f"Not applied, since the controllers make them anew for the job: {kinds}")
    uncut = set(beside_jobs)
    others = [cut_down(each) if each in uncut else each for each in given if each not in taken]
    return [replace(job, companions=_companions_of(job, others)) for job in jobs], others


def _companions_of(job: UsersJob, others: Sequence[Given]) -> list[Manifest]:
    first, names = job.manifests[0], texts_under([each.get("spec") for each in job.manifests], "name")
    of_its_group = [each.manifest for each in others if group_of(each.manifest) == group_of(first)]
    named = [each for each in of_its_group if Object(each).name in names and Kind.of(each) != Kind.of(first)]
    return named if "." in group_of(first) else []


def _plan_for(stack: StackFile, jobs: Sequence[UsersJob]) -> Plan:
    if len(stack.gang_schedulers) > 1:
        raise UsageError("check takes one --gang-scheduler")
    own = [load_adapter(choice).name for choice in stack.jobs]
    names = dict.fromkeys(each.name for job in jobs for each in (job.adapter, *job.wrapped))
    stack.jobs += [name for name in names if name not in own]
    stack.gang_schedulers, stack.apply = stack.gang_schedulers or ["none"], []
    return resolve(stack, with_jobs=bool(jobs))


def _is_alone(
    jobs: Sequence[UsersJob],
    cluster_queues: Sequence[Manifest],
    snapshot: Snapshot,
    left_out: Sequence[Given],
    objects: Sequence[Manifest],
) -> bool:
    """It refuses a rival that is neither given as a job nor part of a snapshot, which stands for all saved ones."""
    has_rivals = False
    for job, cluster_queue in zip(jobs, cluster_queues, strict=True):
        for rival, shared in rivals_of(job, cluster_queue, left_out, objects):
            has_rivals = True
            is_restored = is_workload(rival.manifest) or rival.saved.get("spec.nodeName")
            if not is_restored and not (snapshot and rival.saved.uid):
                hint = "give it as a further JOB.yaml, save its Workload and Pods with it, or take it out"
                raise UsageError(f"{rival} would share {shared} with {job}; {hint}")
    return len(jobs) == 1 and not has_rivals


def _what_is_left_out(left_out: Sequence[Given], snapshot: Snapshot) -> list[str]:
    restored = {*snapshot.workloads, *snapshot.pods}
    counts = Counter(each.manifest["kind"] for each in left_out if each not in restored)
    counted = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    return [f"Not applied, since they decide nothing here or the cluster has its own: {counted}"] if counts else []


def _collect_garbage_sooner(plan: Plan) -> None:
    """The programs otherwise trade memory for speed, which suits a cluster that holds little."""
    for part in plan.parts.values():
        part.component = part.component.model_copy(deep=True)
        for program in part.component.programs.values():
            if "GOGC" in program.env:
                program.env["GOGC"] = "70"


def _turn_on_what_is_needed(plan: Plan, jobs: Sequence[UsersJob]) -> list[str]:
    """The parts of Kubernetes that the suites can do without."""
    objects, controllers = plan.applied[_APPLIED], []
    written = [manifest for job in jobs for manifest in job.with_companions]
    if any("ephemeral" in item for _, item in maps_in(written)):
        # Without the second, a claim outlives its Pod and keeps out the next Pod of that name.
        controllers.append("--controllers=ephemeral-volume,pvc-protection")
    if of_kind("PersistentVolume", objects):
        # If it comes to a claim before it has seen the volume, it tries again only at its next sync.
        controllers += ["--controllers=persistentvolume-binder", "--pvclaimbinder-sync-period=1s"]
    if of_kind("ResourceQuota", objects):
        controllers.append(QUOTA_CONTROLLER)
    if devices.claims_in(written):
        version = plan.parts["kubernetes"].version
        if is_release(version) and not within(version, ">=1.34"):
            raise UsageError(f"a job has resourceClaims, which need Kubernetes 1.34 or later here, not {version}")
        controllers.append("--controllers=resourceclaim-controller")
    recent = [each for each in objects if each["kind"].startswith(MUTATING) or group_of(each) == devices.GROUP]
    early = [each for each in recent if not each["apiVersion"].endswith("/v1")]
    of_api_server = [f"--runtime-config={version}=true" for version in sorted({each["apiVersion"] for each in early})]
    if any(each["kind"].startswith(MUTATING) for each in early):
        of_api_server.append(f"--feature-gates={MUTATING}=true")
    notes = []
    for program, flags in (("kube-controller-manager", controllers), ("kube-apiserver", of_api_server)):
        for flag in flags:
            plan.parts["kubernetes"].args.setdefault(program, []).append(flag)
            notes.append(f"{program}: runs with {flag}")
    return notes
