"""A user's files, read as kubectl reads them, and the job in them: its kind, and the copies that `check` needs."""

import copy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import jmespath

from conformance import labels
from conformance.errors import UsageError
from conformance.inputs.documents import Document, read_like_kubectl
from conformance.inputs.fieldpaths import get, maps_in, parse, put, spell, take_out, texts_under
from conformance.inputs.long_lists import LongList
from conformance.inputs.manifests import SUFFIXES, Manifest, objects_of, without_nulls
from conformance.kube.objects import BATCH_JOB, POD, Kind, Object, Pod
from conformance.programs.prepare import preparers
from conformance.programs.render import render
from conformance.report.scrub import shown
from conformance.stack.adapter import AdapterFile, split
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
DEFAULT_QUEUE = "default"
MAX_PODS, MAX_JOBS = 2000, 50
MAX_OBJECTS = {"ClusterQueue": 1000, "LocalQueue": 5000, "Workload": 10_000, "Node": 5000, "Pod": 30_000}
# A copy's name is no longer than the job's, or than this: each kind has a limit of its own.
_SHORT_NAME = 24
_GENERATED_LABELS = ("controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name")
# What Kueue writes on an admitted job and its templates. It refuses to start a job that has other values already.
_OF_KUEUE = {
    "labels": ("podset", "cluster-queue-name", "local-queue-name", "multikueue-origin"),
    "annotations": (
        *("workload", "workload-slice-name", "role-hash", "stopping", "multikueue-origin-uid"),
        *("raycluster-generation", "raycluster-podset-replica-sizes"),
    ),
}
_OF_PROVISIONING = ("autoscaling.x-k8s.io/consume-provisioning-request", "autoscaling.x-k8s.io/provisioning-class-name")
_KUEUES_GATES = [f"{labels.KUEUE}/{name}" for name in ("admission", "topology", "elastic-job")]
# Admission and the scheduler fill these in, and refuse a new Pod that has them.
_OF_A_STORED_POD = ("nodeName", "priority", "preemptionPolicy", "overhead", "ephemeralContainers")


@dataclass(frozen=True, eq=False)
class Given:
    """One object of the user's."""

    manifest: Manifest
    """Without what an API server adds."""
    saved: Object
    """As it is in the file, with any status and owners."""
    source: str

    def __str__(self) -> str:
        return f"{self.source}: the {Object(self.manifest)}"


def given_in(path: Path, document: Document) -> list[Given]:
    return [_checked(path, manifest, saved) for manifest, saved in objects_of(document)]


def kubectl_of(stack: StackFile) -> Path:
    """A kustomization must be rendered before the rest of the stack is known, because it may hold the job."""
    use = {name: version for name, version in stack.use.items() if name == "kubernetes"}
    plan = resolve(StackFile(jobs=["job"], gang_schedulers=["none"], use=use, programs=stack.programs))
    (preparer,) = (each for each in preparers(plan) if each.part.name == "kubernetes")
    preparer.locate()
    return preparer.programs()["kubectl"]


def read_objects(path: Path, kubectl: Callable[[], Path], visited: set[Path] | None = None) -> Iterator[Given]:
    """Of a file, a kustomization, or all below a folder, where `helm template --output-dir` nests them."""
    visited = visited or set()
    if path.name in _KUSTOMIZATIONS or any((path / name).is_file() for name in _KUSTOMIZATIONS):
        for manifest in render(path, kubectl()):
            yield _checked(path, manifest, manifest)
    elif long_list := LongList.read(path):
        check_counts(shown(path), long_list.count_kinds())
        for manifest, saved in long_list.objects():
            yield _checked(path, manifest, saved)
    elif not path.is_dir():
        for document in read_like_kubectl(path):
            yield from given_in(path, document)
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        for entry in sorted(path.iterdir()):
            if _is_read(entry):
                yield from read_objects(entry, kubectl, visited)


def _is_read(entry: Path) -> bool:
    """What is hidden belongs to other tools, unless it is a file of Kubernetes objects."""
    is_hidden = entry.name.startswith(".")
    if entry.is_dir():
        return not is_hidden
    if entry.suffix.lower() not in SUFFIXES:
        return False
    try:
        return not is_hidden or any(objects_of(document) for document in read_like_kubectl(entry))
    except UsageError:
        return False


def _checked(path: Path, manifest: Manifest, saved: Manifest) -> Given:
    source, kind = shown(path), manifest["kind"]
    if kind == "Kustomization":
        raise UsageError(f"{source} is a kustomization under another name; give what `kubectl kustomize` makes of it")
    for key in ("labels", "annotations"):
        found = get(manifest, f"metadata.{key}", {})
        if not isinstance(found, dict) or not all(isinstance(value, str | None) for value in found.values()):
            raise UsageError(f"{source}: the {key} of a {kind} must be keys with text; quote each value")
    for key in ("name", "generateName", "namespace"):
        if not isinstance(get(manifest, f"metadata.{key}", ""), str):
            raise UsageError(f"{source}: the metadata.{key} of a {kind} must be text; quote it")
    return Given(without_nulls(manifest), Object(saved), source)


def of_kind(kind: str, manifests: Iterable[Manifest]) -> dict[str, Manifest]:
    """By name."""
    return {manifest["metadata"].get("name"): manifest for manifest in manifests if manifest["kind"] == kind}


def in_namespace(namespace: str, manifests: Iterable[Manifest]) -> list[Manifest]:
    return [manifest for manifest in manifests if Object(manifest).namespace == namespace]


@dataclass(frozen=True)
class UsersJob:
    """A job as its user wrote it."""

    adapter: AdapterFile
    manifests: list[Manifest]
    """One, or the Pods of a group."""
    wrapped: list[AdapterFile]
    """The adapters of the jobs that it holds inside."""
    companions: list[Manifest] = field(default_factory=list)
    """The objects of its own API group that it names, such as a runtime."""
    namespace: str = "default"

    def __str__(self) -> str:
        return f"{'the group of Pods' if Pod(self.manifests[0]).group else self.manifests[0]['kind']} {self.name}"

    @property
    def name(self) -> str:
        metadata = self.manifests[0]["metadata"]
        return str(Pod(self.manifests[0]).group or metadata.get("name") or f"{metadata['generateName']}*")

    @property
    def replicas(self) -> int:
        """How many Workloads it has."""
        path = self.adapter.replicas
        return int(get(self.manifests[0], split(path)[1], 1)) if path else 1

    @cached_property
    def run_first(self) -> set[str]:
        """The pod sets that the others wait for, such as one that fetches a dataset."""
        by_kind = defaultdict(list)
        for manifest in self.with_companions:
            by_kind[manifest["kind"]].append(manifest)
        expression = self.adapter.run_first
        return set((expression and jmespath.search(expression, dict(by_kind))) or ())

    @property
    def with_companions(self) -> list[Manifest]:
        return [*self.manifests, *self.companions]

    @property
    def queue(self) -> str | None:
        """Where each replica is a Pod with a Workload of its own, the Pods' template may name it."""
        job = Object(self.manifests[0])
        of_pods = job.get(f'spec.template.metadata.labels."{labels.QUEUE_NAME}"') if self.adapter.replicas else None
        return job.labels.get(labels.QUEUE_NAME, of_pods)

    @property
    def why_it_never_finishes(self) -> str | None:
        if endless := next((each for each in (self.adapter, *self.wrapped) if not each.finishes), None):
            return f"a {endless.job_sample['kind']} runs until it is deleted"
        policies = {get(pod, "spec.restartPolicy", "Always") for pod in self.manifests if Kind.of(pod) == POD}
        return "a Pod whose restartPolicy is Always runs until it is deleted" if "Always" in policies else None

    def with_fields(self, fields: Mapping[str, Any]) -> "UsersJob":
        manifests = copy.deepcopy(self.manifests)
        for manifest in manifests:
            for path, value in fields.items():
                put(manifest, path, value)
        return replace(self, manifests=manifests)

    def in_queue(self, name: str) -> "UsersJob":
        return self.with_fields({f'metadata.labels."{labels.QUEUE_NAME}"': name})

    def renamed(self, prefix: str) -> "UsersJob":
        """So that it can exist beside the original, and so can all that it wraps."""
        manifests = copy.deepcopy(self.manifests)
        for item in (item for manifest in manifests for item in _objects_in(manifest)):
            for path in ("metadata.name", f'metadata.labels."{labels.POD_GROUP_NAME}"'):
                if name := get(item, path):
                    put(item, path, with_prefix(name, prefix))
        return replace(self, manifests=manifests)


def with_prefix(name: str, prefix: str) -> str:
    """The end of a name is what tells a group's Pods apart, so it is the start that gives way."""
    return f"{prefix}-{name[max(0, len(name) + len(prefix) + 1 - max(len(name), _SHORT_NAME)) :]}".replace("-.", "-")


def find_jobs(source: str, given: Sequence[Given], adapters: Sequence[AdapterFile]) -> list[UsersJob]:
    """Those of one file, in its order."""
    if not given:
        raise UsageError(f"{source}: holds no Kubernetes object")
    candidates = [each for each in given if _adapter_of(each.manifest, adapters)]
    # A dump has the job's Pods beside it, and a chart has its tests and services, which name no queue.
    made = set(made_for(candidates, candidates))
    found = [each.manifest for each in candidates if each not in made and not is_helm_test(each.manifest)]
    found = [job for job in found if labels.QUEUE_NAME in Object(job).labels] or found
    if not found:
        kinds = ", ".join(dict.fromkeys(f"{each.manifest['kind']} ({each.manifest['apiVersion']})" for each in given))
        hint = "give your kind's adapter with --job, and queues or a snapshot with --apply"
        raise UsageError(f"{source} has no job of a known kind, only {kinds}; {hint}")
    by_job: dict[object, list[Manifest]] = {}
    for number, manifest in enumerate(found):
        group = Pod(manifest).group if Kind.of(manifest) == POD else None
        by_job.setdefault((Object(manifest).namespace, group) if group else number, []).append(manifest)
    _check_job_limit(f"{source} has", len(by_job))
    return [_job_of(source, manifests, adapters) for manifests in by_job.values()]


def _job_of(source: str, manifests: list[Manifest], adapters: Sequence[AdapterFile]) -> UsersJob:
    first = manifests[0]
    if not all(get(each, "metadata.name") or get(each, "metadata.generateName") for each in manifests):
        raise UsageError(f"{source}: the {first['kind']} has no metadata.name")
    adapter, *wrapped = filter(None, (_adapter_of(item, adapters) for item in _objects_in(first)))
    # As far as one field tells. Only its Workload gives the whole number.
    paths = []
    for each in (adapter, *wrapped):
        paths += [each.replicas, *(path for pod_set in each.pod_sets for path in (pod_set.count, pod_set.times))]
    keys = {parse(split(path)[1])[-1] for path in paths if path}
    sizes = (value for _, item in maps_in(manifests) for key, value in item.items() if key in keys)
    check_pod_limit(source, max([len(manifests), *(size for size in sizes if isinstance(size, int))]))
    return UsersJob(adapter, manifests, wrapped)


def check_jobs(jobs: Sequence[UsersJob]) -> None:
    _check_job_limit("the files have", len(jobs))
    named = Counter((str(job), job.namespace) for job in jobs if Object(job.manifests[0]).name)
    for (name, namespace), count in named.items():
        if count > 1:
            raise UsageError(f"{name} is given {count} times in the namespace {namespace}; give each job its own name")


def _check_job_limit(where: str, count: int) -> None:
    if count > MAX_JOBS:
        raise UsageError(f"{where} {count:,} jobs, and the limit is {MAX_JOBS}; give a snapshot with --apply")


def check_counts(where: str, counts: Mapping[str, int]) -> None:
    """`counts` is by kind."""
    for kind, limit in MAX_OBJECTS.items():
        if counts.get(kind, 0) > limit:
            raise UsageError(f"{where}: there are {counts[kind]:,} {kind}s, and the limit is {limit:,}")


def is_helm_test(manifest: Manifest) -> bool:
    """`helm template` prints such an object, but only `helm test` creates it."""
    hooks = Object(manifest).annotations.get("helm.sh/hook", "")
    return all(hook.strip().startswith("test") for hook in hooks.split(","))


def made_for(owners: Sequence[Given], given: Sequence[Given]) -> list[Given]:
    """The objects that were saved from a cluster with those as their owners, or their owners' owners."""
    found: dict[Given, None] = {}
    while uids := {owner.saved.uid for owner in owners} - {""}:
        rest = [each for each in given if each not in found]
        owners = [each for each in rest if uids & set(texts_under(each.saved.get("metadata.ownerReferences"), "uid"))]
        found |= dict.fromkeys(owners)
    return list(found)


def _adapter_of(manifest: Manifest, adapters: Sequence[AdapterFile]) -> AdapterFile | None:
    return next((adapter for adapter in adapters if adapter.describes(manifest)), None)


def _objects_in(manifest: Manifest) -> Iterator[Manifest]:
    """Itself, and those that it wraps. A template of a claim is none."""
    found = (item for _, item in maps_in(manifest) if {"apiVersion", "kind", "metadata"} <= item.keys())
    return (item for item in found if item["kind"] != "PersistentVolumeClaim")


def check_pod_limit(what: str, pods: int) -> None:
    if pods > MAX_PODS:
        raise UsageError(f"{what} asks for {pods:,} Pods, and the limit is {MAX_PODS:,}")


def take_out_what_a_cluster_wrote(given: Given) -> list[str]:
    """Makes a job that was saved from a cluster what its user would submit again. Returns the paths."""
    manifest, saved = given.manifest, given.saved
    paths = []
    for steps, item in maps_in(manifest):
        if steps and steps[-1] in _OF_KUEUE:
            marks = [f"{labels.KUEUE}/{name}" for name in _OF_KUEUE[str(steps[-1])]]
            if any(key in item for key in marks):  # it was admitted
                paths += [spell((*steps, key)) for key in (*marks, *_OF_PROVISIONING)]
    if Kind.of(manifest) == POD and (saved.uid or saved.get("status")):
        paths += [f"spec.{key}" for key in _OF_A_STORED_POD]
        if saved.labels.get(f"{labels.KUEUE}/managed"):
            paths.append('spec.nodeSelector."kubernetes.io/hostname"')  # where topology-aware scheduling put it
    selected = get(manifest, "spec.selector.matchLabels", {})
    is_generated = not get(manifest, "spec.manualSelector") and all(key in _GENERATED_LABELS for key in selected)
    if Kind.of(manifest) == BATCH_JOB and is_generated:
        paths += ["spec.selector", *(f'spec.template.metadata.labels."{key}"' for key in _GENERATED_LABELS)]
    found = take_out(manifest, paths)
    for key, name, written in (
        ("schedulingGates", "name", _KUEUES_GATES),
        ("runtimePatches", "manager", [f"{labels.KUEUE}/manager"]),
    ):
        for steps, item in list(maps_in(manifest)):
            entries = item.get(key)
            if isinstance(entries, list) and any(get(entry, name) in written for entry in entries):
                item[key] = [entry for entry in entries if get(entry, name) not in written]
                found.append(f"Kueue's {spell((*steps, key))}")
    return found
