"""What a job refers to: that which the user must give, and that for which a stand-in will do."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from conformance import labels
from conformance.check.users_files import of_kind
from conformance.check.users_job import UsersJob
from conformance.errors import UsageError, suggest
from conformance.inputs.fieldpaths import get, maps_in, texts_under
from conformance.inputs.manifests import Manifest
from conformance.kube.objects import NAMESPACE, PERSISTENT_VOLUME_CLAIM, RUNTIME_CLASS, Object
from conformance.stack import kueue_config

DEFAULT_QUEUE = "default"
CLAIM_SPEC = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
_BUILT_IN_PRIORITIES = ("system-cluster-critical", "system-node-critical")
_NAMESPACE_NAME = "kubernetes.io/metadata.name"
# The keys under which a Pod names what only its kubelet reads.
_READ_BY_KUBELET = {
    "Secret": ("secret", "secretRef", "secretKeyRef", "imagePullSecrets"),
    "ConfigMap": ("configMap", "configMapRef", "configMapKeyRef"),
}


def namespace_of(job: UsersJob, objects: Sequence[Manifest]) -> str:
    """A job that names none goes where its LocalQueue is, if only one has that name."""
    queues = (Object(each) for each in objects if each["kind"] == "LocalQueue")
    homes = {queue.namespace or "default" for queue in queues if queue.name == (job.queue or DEFAULT_QUEUE)}
    return Object(job.manifests[0]).namespace or (homes.pop() if len(homes) == 1 else "default")


def cluster_queue_of(job: UsersJob, namespace: str, objects: Sequence[Manifest]) -> Manifest:
    queues = of_kind("LocalQueue", (each for each in objects if Object(each).namespace == namespace))
    if not job.queue and DEFAULT_QUEUE not in queues:
        raise UsageError(f"{job} names no queue; give it the label {labels.QUEUE_NAME}")
    queue = _given(f"{job} names", f"LocalQueue of the namespace {namespace}", job.queue or DEFAULT_QUEUE, queues)
    name = str(get(queue, "spec.clusterQueue", ""))
    return _given(f"{Object(queue)} names", "ClusterQueue", name, of_kind("ClusterQueue", objects))


def _given(who: str, kind: str, name: str, given: Mapping[str, Manifest]) -> Manifest:
    if name not in given:
        hint = suggest(name, given) if given else "give it with --apply"
        raise UsageError(f"{who} {name!r}, and your files have no such {kind}; {hint}")
    return given[name]


def check_references(job: UsersJob, objects: Sequence[Manifest], scheduler: str | None) -> None:
    """A stand-in for one of these would hide a slip of the pen that keeps the job from ever running."""
    written = [*job.manifests, *job.companions]
    if name := Object(job.manifests[0]).labels.get(f"{labels.KUEUE}/priority-class"):
        _given(f"{job} names", "WorkloadPriorityClass", name, of_kind("WorkloadPriorityClass", objects))
    for name in set(texts_under(written, "priorityClassName")).difference(_BUILT_IN_PRIORITIES):
        _given(f"{job} names", "PriorityClass", name, of_kind("PriorityClass", objects))
    for name in set(texts_under(written, "schedulerName")) - {"default-scheduler", scheduler}:
        raise UsageError(f"{job} names the scheduler {name!r}, which this stack lacks; see --gang-scheduler")
    if any(item.get("resourceClaims") for _, item in maps_in(written)):
        raise UsageError(f"{job} has resourceClaims, and the simulated nodes have no devices to allocate")


def missing_namespaces(
    namespace: str, objects: Sequence[Manifest], cluster_queue: Manifest, configuration: Mapping[str, Any]
) -> Iterator[tuple[Manifest, str]]:
    """Each stand-in, with what the report says of it. The job's gets the labels that Kueue selects by."""
    given = of_kind("Namespace", objects)
    selectors = (get(cluster_queue, "spec.namespaceSelector"), configuration.get("managedJobsNamespaceSelector"))
    wanted = {key: value for each in selectors for key, value in kueue_config.labels_selected_by(each).items()}
    wanted.pop(_NAMESPACE_NAME, None)
    for name in dict.fromkeys([namespace, *(Object(each).namespace or namespace for each in objects)]):
        marks = wanted if name == namespace else {}
        if name not in given and (marks or name not in ("default", "kube-system")):
            listed = ", ".join(f"{key}={value}" for key, value in marks.items())
            words = f"Namespace {name}: a stand-in" + (
                f", with the labels that are selected: {listed}" if marks else ""
            )
            yield NAMESPACE.new(name, metadata={"labels": marks}), words


def missing_objects(job: UsersJob, namespace: str, objects: Sequence[Manifest]) -> Iterator[tuple[Manifest, str]]:
    written = [*job.manifests, *job.companions]
    for name in texts_under(written, "runtimeClassName"):
        if name not in of_kind("RuntimeClass", objects):
            yield RUNTIME_CLASS.new(name, handler="stand-in"), f"RuntimeClass {name}: a stand-in, with no overhead"
    for name in texts_under(written, "claimName"):
        claim = PERSISTENT_VOLUME_CLAIM.new(name, metadata={"namespace": namespace}, spec=CLAIM_SPEC)
        yield claim, f"PersistentVolumeClaim {name}: a stand-in, bound to a volume that every node reaches"


def taken_to_exist(job: UsersJob) -> list[str]:
    """No object stands in for these: the job's operator may make one of that name itself."""
    written = [*job.manifests, *job.companions]
    found = [f"ServiceAccount {name}" for name in texts_under(written, "serviceAccountName")]
    for steps, item in maps_in(written):
        key, name = (
            next((s for s in reversed(steps) if isinstance(s, str)), ""),
            item.get("secretName", item.get("name")),
        )
        found += [f"{kind} {name}" for kind, keys in _READ_BY_KUBELET.items() if key in keys and name]
    return [f"{each}: taken to exist, since no simulated Pod reads it" for each in dict.fromkeys(found)]
