"""What a job and its queue refer to: that which the user must give, and that for which a stand-in will do."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from conformance import labels
from conformance.check.selection import BUILT_IN_PRIORITIES
from conformance.check.storage import STAND_IN_CLASS, Storage
from conformance.check.users_files import DEFAULT_QUEUE, Given, UsersJob, in_namespace, of_kind
from conformance.errors import UsageError, suggest
from conformance.inputs.fieldpaths import get, maps_in, merge, put, settings_named, texts_under
from conformance.inputs.manifests import Manifest
from conformance.kube.objects import NAMESPACE, PERSISTENT_VOLUME_CLAIM, RUNTIME_CLASS, Object, time_text
from conformance.model import provisioning
from conformance.providers.install import MUTATING, VALIDATING
from conformance.scenario import checks
from conformance.stack import kueue_config

_NAMESPACE_NAME = "kubernetes.io/metadata.name"
_ALWAYS_THERE = ("default", "kube-system")
# Names that are at least this alike are taken for one name and a slip of the pen.
_ALIKE = 0.75
# The keys under which a Pod names what only its kubelet reads.
_READ_BY_KUBELET = {
    "Secret": ("secret", "secretRef", "secretKeyRef", "imagePullSecrets"),
    "ConfigMap": ("configMap", "configMapRef", "configMapKeyRef"),
}
_MULTIKUEUE = f"{labels.KUEUE}/multikueue"
# Kueue's own controllers, each with the kind of its parameters.
_PARAMETERS = {provisioning.CONTROLLER: "ProvisioningRequestConfig", _MULTIKUEUE: "MultiKueueConfig"}
_PROVISIONS = "Kueue's own controller makes the ProvisioningRequests, and a stand-in for the autoscaler meets them"
_A_SLIP_OF_THE_PEN = 0.85
_KUBELETS_MAX_PODS = "110"
_NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}


def namespace_of(job: UsersJob, objects: Sequence[Manifest]) -> str:
    """A job that names none goes where its LocalQueue is, if only one has that name."""
    queues = (Object(each) for each in objects if each["kind"] == "LocalQueue")
    homes = {queue.namespace or "default" for queue in queues if queue.name == (job.queue or DEFAULT_QUEUE)}
    return Object(job.manifests[0]).namespace or (homes.pop() if len(homes) == 1 else "default")


def cluster_queue_of(job: UsersJob, objects: Sequence[Manifest]) -> Manifest:
    queues = of_kind("LocalQueue", in_namespace(job.namespace, objects))
    if not job.queue and DEFAULT_QUEUE not in queues:
        raise UsageError(f"{job} names no queue; give it the label {labels.QUEUE_NAME}")
    queue = _given(f"{job} names", f"LocalQueue of the namespace {job.namespace}", job.queue or DEFAULT_QUEUE, queues)
    name = str(get(queue, "spec.clusterQueue", ""))
    return _given(f"{Object(queue)} names", "ClusterQueue", name, of_kind("ClusterQueue", objects))


def _given(who: str, kind: str, name: str, given: Mapping[str, Manifest]) -> Manifest:
    if name not in given:
        raise UsageError(f"{who} {name!r}, and your files have no such {kind}; {_hint(name, given)}")
    return given[name]


def check_references(job: UsersJob, objects: Sequence[Manifest], scheduler: str | None) -> None:
    """A stand-in for one of these would hide a slip of the pen that keeps the job from ever running."""
    if name := Object(job.manifests[0]).labels.get(f"{labels.KUEUE}/priority-class"):
        _given(f"{job} names", "WorkloadPriorityClass", name, of_kind("WorkloadPriorityClass", objects))
    for name in set(texts_under(job.with_companions, "priorityClassName")).difference(BUILT_IN_PRIORITIES):
        _given(f"{job} names", "PriorityClass", name, of_kind("PriorityClass", objects))
    for name in set(texts_under(job.with_companions, "schedulerName")) - {"default-scheduler", scheduler}:
        raise UsageError(f"{job} names the scheduler {name!r}, which this stack lacks; see --gang-scheduler")
    for kind in (VALIDATING, MUTATING):
        for binding in of_kind(f"{kind}Binding", objects).values():
            _given(f"{Object(binding)} names", kind, str(get(binding, "spec.policyName")), of_kind(kind, objects))
    # Whoever gives classes of a kind has given the cluster's.
    if runtime_classes := of_kind("RuntimeClass", objects):
        for name in texts_under(job.with_companions, "runtimeClassName"):
            _given(f"{job} names", "RuntimeClass", name, runtime_classes)
    storage = Storage(job, objects)
    for name in texts_under(storage.claim_specs, "storageClassName"):
        if storage.classes and not storage.volumes_of_class(name):
            _given(f"a claim of {job} names", "StorageClass", name, storage.classes)
    for name in texts_under(storage.claim_specs, "volumeName"):
        if storage.volumes:
            _given(f"a claim of {job} names", "PersistentVolume", name, storage.volumes)
    namespace = job.namespace
    _check_spelling(job, namespace, objects)
    # A stand-in for a misspelt Namespace would take the job away from its limits, or the limits from the job.
    given = of_kind("Namespace", objects)
    used = {Object(each).namespace for each in objects if each["kind"] == "LocalQueue"}
    close = difflib.get_close_matches(namespace, [name for name in given if name not in used], n=1, cutoff=_ALIKE)
    if close and namespace not in (*given, *_ALWAYS_THERE):
        raise UsageError(f"your files have no Namespace {namespace}, which the job is in; did you mean {close[0]!r}?")
    for limit in (Object(each) for each in objects if each["kind"] in ("LimitRange", "ResourceQuota")):
        is_known = limit.namespace in (*given, *used, *_ALWAYS_THERE)
        if not is_known and difflib.get_close_matches(str(limit.namespace), [namespace], cutoff=_ALIKE):
            problem = f"{limit} is in the namespace {limit.namespace}, which your files lack"
            raise UsageError(f"{problem}; did you mean {namespace!r}?")


def _check_spelling(job: UsersJob, namespace: str, objects: Sequence[Manifest]) -> None:
    """The user may give some of a namespace's Secrets, claims and the like, and not others. But one that the job does
    not use, and whose name is nearly or wholly one that it lacks, was meant to be that one."""
    named = _named_by(job)
    for kind, name in named:
        here = of_kind(kind, in_namespace(namespace, objects))
        if name in here or (kind, name) == ("ServiceAccount", "default"):
            continue
        lacking = f"{job} names {name!r}, and your files have no such {kind} in the namespace {namespace}"
        if elsewhere := of_kind(kind, objects).get(name):
            raise UsageError(f"{lacking}, only in {Object(elsewhere).namespace}")
        unused = [each for each in here if each and (kind, each) not in named]
        if close := difflib.get_close_matches(name, unused, n=1, cutoff=_ALIKE):
            raise UsageError(f"{lacking}; did you mean {close[0]!r}? If not, give that {kind} too")


def missing_namespaces(
    jobs: Sequence[UsersJob],
    cluster_queues: Sequence[Manifest],
    objects: Sequence[Manifest],
    configuration: Mapping[str, Any],
) -> Iterator[tuple[Manifest, str]]:
    """Each stand-in, with what the report says of it. It gets the labels by which its queues and Kueue select."""
    given, by_name = of_kind("Namespace", objects), of_kind("ClusterQueue", objects)
    queues = [Object(each) for each in objects if each["kind"] == "LocalQueue"]
    served = [(str(each.namespace), by_name.get(str(each.get("spec.clusterQueue")))) for each in queues]
    wanted: dict[str, dict[str, str]] = defaultdict(dict)
    # Where two queues want different values, that of a job's queue counts.
    for name, queue in [*served, *zip((job.namespace for job in jobs), cluster_queues, strict=True)]:
        for selector in (get(queue, "spec.namespaceSelector"), configuration.get("managedJobsNamespaceSelector")):
            wanted[name] |= kueue_config.labels_selected_by(selector)
        wanted[name].pop(_NAMESPACE_NAME, None)
    for name in dict.fromkeys([*wanted, *filter(None, (Object(each).namespace for each in objects))]):
        marks = wanted[name]
        if name not in given and (marks or name not in _ALWAYS_THERE):
            listed = ", ".join(f"{key}={value}" for key, value in marks.items())
            labelled = f", with the labels that are selected: {listed}" if marks else ""
            yield NAMESPACE.new(name, metadata={"labels": marks}), f"Namespace {name}: a stand-in{labelled}"


def missing_objects(jobs: Sequence[UsersJob], objects: Sequence[Manifest]) -> Iterator[tuple[Manifest, str]]:
    for name in texts_under([job.with_companions for job in jobs], "runtimeClassName"):
        if name not in of_kind("RuntimeClass", objects):
            yield RUNTIME_CLASS.new(name, handler="stand-in"), f"RuntimeClass {name}: a stand-in, with no overhead"
    claims = ((job.namespace, name) for job in jobs for name in texts_under(job.with_companions, "claimName"))
    for namespace, name in dict.fromkeys(claims):
        if name not in of_kind("PersistentVolumeClaim", in_namespace(namespace, objects)):
            words = f"PersistentVolumeClaim {name}: a stand-in, bound to a volume that every node reaches"
            room = {"requests": {"storage": "1Gi"}}
            spec = {"accessModes": ["ReadWriteMany"], "resources": room, "storageClassName": STAND_IN_CLASS}
            yield PERSISTENT_VOLUME_CLAIM.new(name, metadata={"namespace": namespace}, spec=spec), words


def taken_to_exist(job: UsersJob) -> list[str]:
    """No object stands in for these: the job's operator may make one of that name itself."""
    named = (f"{kind} {name}" for kind, name in _named_by(job) if kind != "PersistentVolumeClaim")
    return [f"{each}: taken to exist, since no simulated Pod reads it" for each in named]


def _named_by(job: UsersJob) -> list[tuple[str, str]]:
    """The kind and name of each object of its namespace that its Pods need."""
    found = [("ServiceAccount", name) for name in texts_under(job.with_companions, "serviceAccountName")]
    found += [("PersistentVolumeClaim", name) for name in texts_under(job.with_companions, "claimName")]
    for steps, item in maps_in(job.with_companions):
        key = next((step for step in reversed(steps) if isinstance(step, str)), "")
        name = item.get("secretName", item.get("name"))
        if name and not item.get("optional"):
            found += [(kind, str(name)) for kind, keys in _READ_BY_KUBELET.items() if key in keys]
    return list(dict.fromkeys(found))


def stand_in_for_checks(
    applied: Sequence[Given], given: Sequence[Manifest], configuration: Mapping[str, Any], supplied: list[str]
) -> dict[str, str]:
    """Hands each AdmissionCheck to our controller, unless Kueue provisions for it. Returns why some are inactive."""
    inactive = {}
    for each in applied:
        check, name = each.manifest, Object(each.manifest).name
        if check["kind"] != "AdmissionCheck" or not get(check, "spec.controllerName"):
            continue  # the API server refuses one without a controller
        why = _why_inactive(check, given, configuration)
        if get(check, "spec.controllerName") == provisioning.CONTROLLER:
            answer = f"Kueue's own controller leaves it inactive: {why}" if why else _PROVISIONS
        else:
            if each.saved.uid and not each.saved.has("Active"):
                why = why or "it was not active when it was saved"
            put(check, "spec.controllerName", checks.CONTROLLER)
            answer = f"a stand-in for its controller {f'leaves it inactive: {why}' if why else 'answers Ready'}"
        if why:
            inactive[name] = why
        supplied.append(f"AdmissionCheck {name}: {answer}")
    return inactive


def _why_inactive(check: Manifest, given: Sequence[Manifest], configuration: Mapping[str, Any]) -> str | None:
    """Why its real controller would not take it up. `given` are all the user's objects, applied or not."""
    controller = str(get(check, "spec.controllerName"))
    kind, name = str(get(check, "spec.parameters.kind")), str(get(check, "spec.parameters.name"))
    candidates = of_kind(kind, given)
    if controller not in _PARAMETERS:
        is_near = difflib.get_close_matches(controller, _PARAMETERS, cutoff=_A_SLIP_OF_THE_PEN)
        if is_near or controller.startswith(f"{labels.KUEUE}/"):
            return f"Kueue has no controller {controller!r}; {suggest(controller, _PARAMETERS)}"
        return _missing(kind, name, candidates) if candidates and name not in candidates else None
    if (get(check, "spec.parameters.apiGroup"), kind) != (labels.KUEUE, _PARAMETERS[controller]):
        return f"its parameters must name a {_PARAMETERS[controller]} of the apiGroup {labels.KUEUE}"
    if name not in candidates:
        return _missing(kind, name, candidates)
    if controller != _MULTIKUEUE:
        return None
    if kueue_config.turns_off(configuration, "MultiKueue"):
        return "your configuration turns the feature gate MultiKueue off"
    named, clusters = get(candidates[name], "spec.clusters", []), of_kind("MultiKueueCluster", given)
    if named and not any(str(each) in clusters for each in named):
        return _missing("MultiKueueCluster", str(named[0]), clusters)
    return None


def keep_on_this_cluster(job: UsersJob, objects: Sequence[Manifest]) -> list[str]:
    """A job's operator leaves it alone while MultiKueue manages it, and our stand-in sends it nowhere.

    Returns the paths that it takes out of the job.
    """
    if _MULTIKUEUE not in texts_under(list(of_kind("AdmissionCheck", objects).values()), "controllerName"):
        return []
    found = []
    for manifest in job.manifests:
        for path, manager in settings_named(manifest, "managedBy").items():
            if manager == _MULTIKUEUE:
                put(manifest, path, None)
                found.append(path)
    return found


def _missing(kind: str, name: str, given: Mapping[str, Manifest]) -> str:
    return f"the {kind} {name!r} does not exist; {_hint(name, given)}"


def _hint(name: str, given: Mapping[str, Manifest]) -> str:
    return suggest(name, given) if given else "give it with --apply"


def simulated_node(given: Given) -> Manifest:
    """One that was saved when it was not ready stays so: no kubelet is played for it."""
    saved = given.saved
    room = saved.get("status.allocatable") or saved.get("status.capacity")
    if not isinstance(room, dict):
        raise UsageError(f"{given} does not say what room it has; give it status.allocatable, as `kubectl get` does")
    room = {"pods": _KUBELETS_MAX_PODS, **room}
    node = merge(given.manifest, {"status": {"allocatable": room, "capacity": room}})
    is_ready = not saved.condition("Ready") or saved.has("Ready")
    node["status"]["conditions"] = [{"type": "Ready", "status": str(is_ready), "lastTransitionTime": time_text()}]
    if is_ready:
        return merge(node, {"metadata": {"labels": {labels.SIMULATED: "true"}}})
    # On a cluster, the node lifecycle controller adds this taint.
    others = [taint for taint in get(node, "spec.taints", []) if get(taint, "key") != _NOT_READY["key"]]
    put(node, "spec.taints", [*others, _NOT_READY])
    return node
