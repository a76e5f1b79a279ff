"""All that the options and the user's files ask for, checked before any cluster starts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from conformance.check import references
from conformance.check.configuration import configurations_in, read_configuration, take_out_process_settings
from conformance.check.users_files import can_be_applied, group_of, of_kind, read_objects
from conformance.check.users_job import UsersJob, find_job, take_out_what_a_cluster_wrote
from conformance.errors import UsageError
from conformance.inputs.fieldpaths import maps_in, merge, texts_under
from conformance.inputs.manifests import Manifest
from conformance.kube.objects import Kind, Object
from conformance.report.secrets import Scrubber
from conformance.scenario import checks
from conformance.stack.options import stack_from_options
from conformance.stack.plan import Plan, resolve
from conformance.stack.spec import StackFile

_NAMESPACED = ("LimitRange", "LocalQueue", "ResourceQuota", "Role", "RoleBinding", "ServiceAccount")


@dataclass(frozen=True)
class Request:
    """A job, and the stack with the user's objects that it is to run on."""

    plan: Plan
    job: UsersJob
    namespace: str
    supplied: list[str]
    """All that is supplied or changed, in the report's words. It grows as the nodes are made."""
    scrubber: Scrubber

    @property
    def objects(self) -> list[Manifest]:
        """Those that the stack starts with: the user's, and the stand-ins."""
        return [manifest for manifests in self.plan.applied.values() for manifest in manifests]


def read_request(options: Mapping[str, Any]) -> Request:
    of_kueue = [text for text in options["config"] or [] if text.startswith("kueue=") and text != "kueue="]
    stack = stack_from_options(
        {**options, "config": [text for text in options["config"] or [] if text not in of_kueue]}
    )
    if not stack.traits.runs_processes:
        raise UsageError(f"check simulates your nodes on a cluster of its own, not with --provider {stack.provider}")
    in_job_file = read_objects(Path(options["manifest"]))
    job = find_job(options["manifest"], in_job_file, stack.jobs)
    given = [*(each for path in stack.apply for each in read_objects(path)), *in_job_file]
    scrubber = Scrubber(given)
    others = [manifest for manifest in given if manifest not in job.manifests]
    job = replace(job, companions=_companions(job, others))

    supplied = _configure_kueue(stack, [Path(text.partition("=")[2]).expanduser() for text in of_kueue], others)
    if paths := take_out_what_a_cluster_wrote(job):
        supplied.append(f"{job}: without what a cluster wrote into it: {', '.join(paths)}")
    plan = _plan(stack, job)
    namespace = references.namespace_of(job, others)
    plan.applied = {"your files": _objects(plan, job, namespace, others, supplied)}
    supplied += _add_controllers(plan, job)
    return Request(plan, job, namespace, supplied + references.taken_to_exist(job), scrubber)


def _companions(job: UsersJob, others: Sequence[Manifest]) -> list[Manifest]:
    first, names = job.manifests[0], texts_under([each.get("spec") for each in job.manifests], "name")
    of_its_group = (each for each in others if "." in group_of(each) and group_of(each) == group_of(first))
    return [each for each in of_its_group if Object(each).name in names and Kind.of(each) != Kind.of(first)]


def _configure_kueue(stack: StackFile, files: Sequence[Path], others: Sequence[Manifest]) -> list[str]:
    found, notes = [read_configuration(path) for path in files], []
    if not found and "kueue" not in stack.config:
        found = list(configurations_in("--apply", others))[-1:]
        notes.append(f"Kueue's configuration: {'the one among your objects' if found else 'the shipped one'}")
    for configuration in found:
        stack.config["kueue"] = merge(stack.config.get("kueue", {}), configuration)
    replaced = ", ".join(take_out_process_settings(stack.config.get("kueue", {})))
    ours = "Kueue's listen addresses, certificates, leader election and client limits: the harness's own"
    return [*notes, ours + (f", in place of your {replaced}" if replaced else "")]


def _plan(stack: StackFile, job: UsersJob) -> Plan:
    if len(stack.gang_schedulers) > 1:
        raise UsageError("check takes one --gang-scheduler")
    names = [each.name for each in (job.adapter, *job.wrapped)]
    stack.jobs += names[1:] if stack.jobs else names
    stack.gang_schedulers, stack.apply = stack.gang_schedulers or ["none"], []
    return resolve(stack)


def _objects(
    plan: Plan, job: UsersJob, namespace: str, others: Sequence[Manifest], supplied: list[str]
) -> list[Manifest]:
    """What to apply. It adds to `supplied` how that differs from the user's files."""
    (gang,) = plan.gang_schedulers.values()
    gang_groups = [gang.pod_group_api.partition("/")[0]] if gang.scheduler_name else []
    objects = [each for each in others if each in job.companions or can_be_applied(each, gang_groups)]
    objects = [each for each in objects if not Object(each).name.startswith(("system-", "system:"))]
    kept = set(map(id, objects))
    if left_out := Counter(each["kind"] for each in others if id(each) not in kept):
        counted = ", ".join(f"{count} {kind}" for kind, count in left_out.items())
        supplied.append(f"Not applied, since they need more than a simulated cluster or belong to its own: {counted}")
    for manifest in objects:
        if not manifest["metadata"].get("name"):
            raise UsageError(f"a {manifest['kind']} in your files has no metadata.name")
        if manifest["kind"] in _NAMESPACED or (manifest in job.companions and "Cluster" not in manifest["kind"]):
            manifest["metadata"]["namespace"] = Object(manifest).namespace or namespace
    for name, check in of_kind("AdmissionCheck", objects).items():
        check["spec"] = {"controllerName": checks.CONTROLLER}
        supplied.append(f"AdmissionCheck {name}: a stand-in for its controller answers Ready")

    cluster_queue = references.cluster_queue_of(job, namespace, objects)
    references.check_references(job, objects, gang.scheduler_name)
    stand_ins = [
        *references.missing_namespaces(namespace, objects, cluster_queue, plan.parts["kueue"].config),
        *references.missing_objects(job, namespace, objects),
    ]
    supplied += [words for _, words in stand_ins]
    return [*objects, *(manifest for manifest, _ in stand_ins)]


def _add_controllers(plan: Plan, job: UsersJob) -> list[str]:
    """Those of Kubernetes that the suites can do without."""
    needed = {
        "ephemeral-volume": any("ephemeral" in item for _, item in maps_in([job.manifests, job.companions])),
        "resourcequota": any(of_kind("ResourceQuota", each) for each in plan.applied.values()),
    }
    if flags := [f"--controllers={name}" for name, is_needed in needed.items() if is_needed]:
        plan.parts["kubernetes"].args.setdefault("kube-controller-manager", []).extend(flags)
    return [f"kube-controller-manager: runs with {flag}" for flag in flags]
