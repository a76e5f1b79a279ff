"""All that the options and the user's files ask for, checked before any cluster starts."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.check import references
from conformance.check.configuration import beside_configuration, configure_kueue
from conformance.check.options import CheckOptions
from conformance.check.redaction import Redactor
from conformance.check.selection import refuse_rivals, select
from conformance.check.storage import Storage
from conformance.check.users_files import (
    Given,
    UsersJob,
    find_job,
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
from conformance.stack.plan import Plan, load_adapter, resolve, shipped_adapters

_APPLIED = "your files"


@dataclass(frozen=True)
class Request:
    """A job, and the stack with the user's objects that it is to run on."""

    plan: Plan
    job: UsersJob
    namespace: str
    applied: list[Given]
    left_out: list[Given]
    nodes: list[Manifest]
    """The user's own. If there are any, the cluster has no others."""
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
    supplied: list[str] = []
    kubectl = functools.cache(lambda: kubectl_of(stack))
    in_job_file = list(read_objects(Path(options.manifest), kubectl))
    job = find_job(options.manifest, in_job_file, adapters, len(stack.jobs))
    given = []
    for path in stack.apply:
        found = list(read_objects(path, kubectl))
        if not found:
            supplied.append(f"{shown(path)}: holds no Kubernetes object")
        given += found
    config_files = [Path(path).expanduser() for name, path in options.config if name == "kueue"]
    given += [each for path in config_files for each in beside_configuration(path)]
    job, others = _apart_from(job, [*given, *in_job_file], supplied)

    supplied += configure_kueue(stack, config_files, others)
    if len(stack.gang_schedulers) > 1:
        raise UsageError("check takes one --gang-scheduler")
    names = [each.name for each in (job.adapter, *job.wrapped)]
    stack.jobs += names[1:] if stack.jobs else names
    stack.gang_schedulers, stack.apply = stack.gang_schedulers or ["none"], []
    plan = resolve(stack)
    # Without the CRD of ProvisioningRequests, Kueue leaves their admission checks to the stand-in that answers all.
    plan.parts["kueue"].component = plan.parts["kueue"].component.model_copy(update={"objects": []})
    (gang,) = plan.gang_schedulers.values()
    gang_groups = [gang.pod_group_api.partition("/")[0]] if gang.scheduler_name else []
    manifests = [each.manifest for each in others]
    namespace = references.namespace_of(job, manifests)
    job_kinds = {Kind.of(manifest) for adapter in adapters for manifest in adapter.sample}
    applied, left_out = select(job, namespace, others, gang_groups, job_kinds)
    if left_out:
        counts = Counter(each.manifest["kind"] for each in left_out)
        counted = ", ".join(f"{count} {kind}" for kind, count in counts.items())
        supplied.append(f"Not applied, since they decide nothing here or the cluster has its own: {counted}")

    objects = [each.manifest for each in applied]
    cluster_queue = references.cluster_queue_of(job, namespace, objects)
    references.check_references(job, namespace, manifests, gang.scheduler_name)
    refuse_rivals(left_out, namespace, cluster_queue, objects)
    configuration = plan.parts["kueue"].config
    stand_ins = [
        *references.missing_namespaces(namespace, objects, cluster_queue, configuration),
        *references.missing_objects(job, namespace, objects),
    ]
    if paths := references.keep_on_this_cluster(job, objects):
        supplied.append(f"{job}: without {', '.join(paths)}, so that it runs on this one cluster")
    inactive = references.stand_in_for_checks(objects, manifests, configuration, supplied)
    Storage(job, namespace, objects).settle_given()
    # A Node's room is in its status, which server-side apply does not write. So they are created apart.
    nodes = [references.simulated_node(each) for each in applied if each.manifest["kind"] == "Node"]
    plan.applied = {_APPLIED: [each for each in objects if each["kind"] != "Node"] + [each for each, _ in stand_ins]}
    supplied += [words for _, words in stand_ins]
    supplied += _turn_on_what_is_needed(plan, job) + references.taken_to_exist(job)
    redactor = Redactor([*job.manifests, *objects])
    return Request(plan, job, namespace, applied, left_out, nodes, inactive, supplied, redactor)


def _apart_from(job: UsersJob, given: Sequence[Given], supplied: list[str]) -> tuple[UsersJob, list[Given]]:
    """The job as it is to be submitted, and the objects that are neither the job nor made for it."""
    itself = [each for each in given if each.manifest in job.manifests]
    made = made_for(itself, given)
    others = [each for each in given if each not in itself and each not in made]
    if paths := dict.fromkeys(path for each in itself for path in take_out_what_a_cluster_wrote(each)):
        supplied.append(f"{job}: without what a cluster wrote into it: {', '.join(paths)}")
    if made:
        kinds = ", ".join(dict.fromkeys(each.manifest["kind"] for each in made))
        supplied.append(f"Not applied, since the controllers make them anew for the job: {kinds}")
    first, names = job.manifests[0], texts_under([each.get("spec") for each in job.manifests], "name")
    of_its_group = [each.manifest for each in others if group_of(each.manifest) == group_of(first)]
    named = [each for each in of_its_group if Object(each).name in names and Kind.of(each) != Kind.of(first)]
    return replace(job, companions=named if "." in group_of(first) else []), others


def _turn_on_what_is_needed(plan: Plan, job: UsersJob) -> list[str]:
    """The parts of Kubernetes that the suites can do without."""
    objects, controllers = plan.applied[_APPLIED], []
    if any("ephemeral" in item for _, item in maps_in(job.with_companions)):
        # Without the second, a claim outlives its Pod and keeps out the next Pod of that name.
        controllers.append("--controllers=ephemeral-volume,pvc-protection")
    if of_kind("PersistentVolume", objects):
        # If it comes to a claim before it has seen the volume, it tries again only at its next sync.
        controllers += ["--controllers=persistentvolume-binder", "--pvclaimbinder-sync-period=1s"]
    if of_kind("ResourceQuota", objects):
        controllers.append(QUOTA_CONTROLLER)
    versions = {each["apiVersion"] for each in objects if each["kind"].startswith(MUTATING)}
    early = sorted(version for version in versions if not version.endswith("/v1"))
    of_api_server = [f"--runtime-config={version}=true" for version in early]
    if early:
        of_api_server.append(f"--feature-gates={MUTATING}=true")
    notes = []
    for program, flags in (("kube-controller-manager", controllers), ("kube-apiserver", of_api_server)):
        for flag in flags:
            plan.parts["kubernetes"].args.setdefault(program, []).append(flag)
            notes.append(f"{program}: runs with {flag}")
    return notes
