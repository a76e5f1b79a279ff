"""Sorting the user's objects: each is applied, or cannot decide the result, or is refused as of an unknown kind."""

import difflib
import functools
from collections.abc import Collection, Iterator, Sequence

from conformance import labels
from conformance.check import devices
from conformance.check.snapshot import is_workload
from conformance.check.users_files import DEFAULT_QUEUE, Given, UsersJob, in_namespace, is_helm_test, of_kind
from conformance.errors import UsageError
from conformance.inputs.fieldpaths import get, maps_in
from conformance.inputs.manifests import Manifest, group_of, identity
from conformance.kube.objects import Kind, Object
from conformance.providers.install import parameter_kind

# By API group. Nothing here makes a controller call another host.
APPLIED = {
    labels.KUEUE: (
        *("AdmissionCheck", "ClusterQueue", "Cohort", "LocalQueue", "MultiKueueConfig"),
        *("ProvisioningRequestConfig", "ResourceFlavor", "Topology", "WorkloadPriorityClass"),
    ),
    "": (
        *("LimitRange", "Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim"),
        *("ResourceQuota", "ServiceAccount"),
    ),
    "admissionregistration.k8s.io": (
        *("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"),
        *("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
    ),
    "node.k8s.io": ("RuntimeClass",),
    "rbac.authorization.k8s.io": ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"),
    "scheduling.k8s.io": ("PriorityClass",),
    "storage.k8s.io": ("StorageClass",),
}
# These are applied only if an AdmissionCheck names them.
OF_ADMISSION_CHECKS = ("MultiKueueConfig", "ProvisioningRequestConfig")
WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
# These decide nothing by their kind alone. Some do by what they say, which other rules look at.
LEFT_OUT = {
    labels.KUEUE: ("MultiKueueCluster", "Workload"),
    f"config.{labels.KUEUE}": ("Configuration",),
    "": ("ConfigMap", "Endpoints", "Event", "Pod", "PodTemplate", "ReplicationController", "Secret", "Service"),
    "admissionregistration.k8s.io": WEBHOOKS,
    "apiextensions.k8s.io": ("CustomResourceDefinition",),
    "apps": ("ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"),
    "batch": ("CronJob", "Job"),
    "scheduling.k8s.io": ("PodGroup", "Workload"),
    "storage.k8s.io": ("CSIDriver", "CSINode", "CSIStorageCapacity", "VolumeAttachment", "VolumeAttributesClass"),
    "trainer.kubeflow.org": ("ClusterTrainingRuntime", "TrainingRuntime"),
}
# Groups of which no kind has a say in whether a job is admitted, made or placed. Their subgroups count too.
GROUPS_LEFT_OUT = (
    *("apiregistration.k8s.io", "autoscaling", "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io"),
    *("events.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io", "policy", "snapshot.storage.k8s.io"),
    # Devices matter only to a job with resourceClaims, and a gang scheduler's objects only under that scheduler.
    *("resource.k8s.io", "scheduling.x-k8s.io", "scheduling.sigs.k8s.io", "scheduling.volcano.sh"),
    # Certificates, secrets, monitoring, the network and delivery.
    *("cert-manager.io", "external-secrets.io", "bitnami.com", "secrets-store.csi.x-k8s.io"),
    *("monitoring.coreos.com", "monitoring.googleapis.com", "grafana.integreatly.org"),
    *("cilium.io", "istio.io", "k8s.cni.cncf.io", "route.openshift.io", "argoproj.io", "toolkit.fluxcd.io"),
)
CLUSTER_SCOPED = (
    *(kind for kind in APPLIED[labels.KUEUE] if kind != "LocalQueue"),
    *APPLIED["admissionregistration.k8s.io"],
    *("CustomResourceDefinition", "Namespace", "Node", "PersistentVolume", "PriorityClass", "RuntimeClass"),
    *("ClusterRole", "ClusterRoleBinding", "ClusterTrainingRuntime", "StorageClass", "DeviceClass", "ResourceSlice"),
)
_OF_QUEUES = (*APPLIED[labels.KUEUE], "LimitRange", "Namespace", "Node", "PriorityClass", "RuntimeClass")
BUILT_IN_PRIORITIES = ("system-cluster-critical", "system-node-critical")
# An operator makes these under its job's name, and gives up if that name is taken. This is all that takes a name.
_EMPTY: dict[str, Manifest] = {"ConfigMap": {}, "Secret": {}, "Service": {"spec": {"clusterIP": "None"}}}
_ENDED = ("Complete", "Completed", "Failed", "Finished", "Succeeded")
_START_NO_POD = ("CronJob", "PodTemplate", "ControllerRevision", "ClusterTrainingRuntime", "TrainingRuntime")


def _is_left_out(group: str, kind: str) -> bool:
    return kind in LEFT_OUT.get(group, ()) or any(f".{group}".endswith(f".{each}") for each in GROUPS_LEFT_OUT)


def select(
    jobs: Sequence[UsersJob], others: Sequence[Given], gang_groups: Collection[str], job_kinds: Collection[Kind]
) -> tuple[list[Given], list[Given]]:
    """The objects to apply, and those left out. One that needs a namespace and has none gets the first job's."""
    for each in others:
        metadata = each.manifest["metadata"]
        if each.manifest["kind"] in CLUSTER_SCOPED:
            metadata.pop("namespace", None)  # kustomize gives one to every kind that it does not know
        else:
            metadata["namespace"] = metadata.get("namespace") or (jobs[0].namespace if jobs else "default")
    manifests = [each.manifest for each in others]
    referred_to = [*(each for job in jobs for each in job.companions), *_parameters(manifests)]
    checks = of_kind("AdmissionCheck", manifests).values()
    parameters_of_checks = [(get(each, "spec.parameters.kind"), get(each, "spec.parameters.name")) for each in checks]
    of_checks = [kind for kind, _ in parameters_of_checks]
    of_jobs = devices.claims_in([job.with_companions for job in jobs])
    has_claims = bool(of_jobs or devices.claims_in([each for each in manifests if is_workload(each)]))
    applied, left_out = list[Given](), list[Given]()
    for each in others:
        manifest = each.manifest
        group, kind, _, name = identity(manifest)
        is_unused = kind in OF_ADMISSION_CHECKS and (kind, name) not in parameters_of_checks
        if is_unused or _is_clusters_own(manifest) or not (jobs or _decides_on_queues(group, kind)):
            left_out.append(each)
        elif group == devices.GROUP and kind in devices.KINDS:
            is_needed = has_claims and (kind != "ResourceClaim" or (kind, name) in of_jobs)
            (applied if is_needed else left_out).append(each)
        elif kind in APPLIED.get(group, ()) or group in gang_groups or manifest in referred_to:
            applied.append(each)
        elif manifest["apiVersion"] == "v1" and kind in _EMPTY and _is_named_after_a_job(Object(manifest), jobs):
            empty = Kind.of(manifest).new(name, metadata={"namespace": Object(manifest).namespace}, **_EMPTY[kind])
            applied.append(Given(empty, each.saved, each.source))
        elif _is_left_out(group, kind) or Kind.of(manifest) in job_kinds or kind in of_checks:
            left_out.append(each)
        else:
            raise _unknown_kind(each)
    return applied, left_out


@functools.cache
def _decides_on_queues(group: str, kind: str) -> bool:
    """With no job, no Pod is made. A misspelling of a kind that counts may count too."""
    if "kueue" in group or group == devices.GROUP or kind in APPLIED[labels.KUEUE]:
        return True
    return (not group or group.endswith(".k8s.io")) and bool(difflib.get_close_matches(kind, _OF_QUEUES, cutoff=0.85))


def _is_named_after_a_job(item: Object, jobs: Sequence[UsersJob]) -> bool:
    names = (Object(job.manifests[0]).name for job in jobs if job.namespace == item.namespace)
    return any(f"{item.name}-".startswith(f"{name}-") for name in names if name)


def _is_clusters_own(manifest: Manifest) -> bool:
    """Every API server makes these, to suit its own release."""
    item = Object(manifest)
    if manifest["kind"] == "PriorityClass":
        return item.name in BUILT_IN_PRIORITIES
    return item.labels.get("kubernetes.io/bootstrapping") == "rbac-defaults" and group_of(manifest).startswith("rbac.")


def _parameters(manifests: Sequence[Manifest]) -> list[Manifest]:
    """The objects that admission policies may read, and the CRDs of their kinds."""
    wanted = {(kind.api_version.rpartition("/")[0], kind.kind) for kind in map(parameter_kind, manifests) if kind}
    references = [get(each, "spec.paramRef") for each in manifests if get(each, "spec.paramRef")]
    names = [get(reference, "name") for reference in references]
    found = []
    for manifest in manifests:
        group, kind, _, name = identity(manifest)
        # Of a kind such as Secret, only those that a binding names or may select.
        is_read = name in names or not all(names) or not _is_left_out(group, kind)
        defines = (str(get(manifest, "spec.group")), str(get(manifest, "spec.names.kind")))
        if (group, kind) in wanted and is_read:
            found.append(manifest)
        elif kind == "CustomResourceDefinition" and defines in wanted:
            manifest["spec"].pop("conversion", None)  # its webhook does not run here
            found.append(manifest)
    return found


def _unknown_kind(given: Given) -> UsageError:
    api_version, kind, group = given.manifest["apiVersion"], given.manifest["kind"], group_of(given.manifest)
    known: dict[str, str] = {}  # the group of each kind that the tables name
    for its_group, names in (*LEFT_OUT.items(), *APPLIED.items()):
        known |= dict.fromkeys(names, its_group)
    of_its_group = {name.lower(): name for name in known if known[name] == group}
    close = difflib.get_close_matches(kind.lower(), of_its_group, n=1)
    if close:
        return UsageError(f"{given.source}: {api_version} has no kind {kind}; did you mean {of_its_group[close[0]]!r}?")
    hint = f"correct its apiVersion if you mean that of {known[kind] or 'v1'}, or else " if kind in known else ""
    problem = f"{given} ({api_version}) may decide the result, and nothing here can act on it"
    return UsageError(f"{problem}; {hint}take it out to check without it")


def with_edits(objects: Sequence[Given], supplied: list[str]) -> list[Given]:
    """Each object once. One that the user has written takes the place of its copy from a cluster."""
    chosen: dict[object, Given] = {}
    for each in sorted(objects, key=lambda each: bool(each.saved.uid)):
        if not each.manifest["metadata"].get("name"):
            raise UsageError(f"{each.source}: a {each.manifest['kind']} in your files has no metadata.name")
        earlier = chosen.setdefault(identity(each.manifest), each)
        if earlier is each or _content(earlier.manifest) == _content(each.manifest):
            continue
        if earlier.saved.uid or not each.saved.uid:
            raise UsageError(f"{each} differs from the one of that name in {earlier.source}; give only one of them")
        supplied.append(f"{Object(each.manifest)}: that of {earlier.source}, in place of the saved one")
    kept = set(chosen.values())
    return [each for each in objects if each in kept]


def _content(manifest: Manifest) -> Manifest:
    """Without the fields that are empty, and so say the same as if they were absent."""
    metadata = {key: value for key, value in manifest["metadata"].items() if value}
    return {key: value for key, value in (manifest | {"metadata": metadata}).items() if value not in ({}, [])}


def rivals_of(
    job: UsersJob, cluster_queue: Manifest, left_out: Sequence[Given], objects: Sequence[Manifest]
) -> Iterator[tuple[Given, str]]:
    """Each other workload that would take what the job needs, and what that is."""
    has_quota = bool(of_kind("ResourceQuota", in_namespace(job.namespace, objects)))
    nodes, queues = of_kind("Node", objects), of_kind("ClusterQueue", objects)
    sharing = set()
    for each in (Object(manifest) for manifest in objects if manifest["kind"] == "LocalQueue"):
        theirs = queues.get(str(each.get("spec.clusterQueue")))
        # Two cohorts may be of one tree.
        cohorts = [get(queue, "spec.cohortName") or get(queue, "spec.cohort") for queue in (theirs, cluster_queue)]
        if theirs is cluster_queue or all(cohorts):
            sharing.add((each.namespace, each.name))
    for rival in filter(_is_running, left_out):
        item = Object(rival.manifest)
        queue = item.labels.get(labels.QUEUE_NAME) or item.get("spec.queueName", DEFAULT_QUEUE)
        if (item.namespace, str(queue)) in sharing:
            yield rival, f"the quota of {Object(cluster_queue)}"
        elif has_quota and item.namespace == job.namespace and item.kind.kind != "Workload":
            yield rival, f"the ResourceQuota of the namespace {job.namespace}"
        elif nodes and (item.kind.kind == "DaemonSet" or str(item.get("spec.nodeName")) in nodes):
            yield rival, "the room on your Nodes"


def _is_running(given: Given) -> bool:
    saved, kind = given.saved, given.manifest["kind"]
    if kind in _START_NO_POD or is_helm_test(given.manifest):
        return False
    if saved.get("status.phase") in _ENDED or any(saved.has(condition) for condition in _ENDED):
        return False
    has_pods = any("containers" in item for _, item in maps_in(given.manifest.get("spec")))
    return has_pods or labels.QUEUE_NAME in Object(given.manifest).labels
