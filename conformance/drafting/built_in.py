"""What Kueue makes of the kinds that it has built in, where a manifest alone would mislead."""

from collections.abc import Callable
from typing import Any

from conformance.errors import UsageError
from conformance.inputs.fieldpaths import get
from conformance.inputs.manifests import Manifest

PodSets = list[dict[str, Any]]
_AS_PODS = "to test how its Pods are queued, use --job pod or --job podgroup"
_REFUSED = {
    "apps/DaemonSet": f"Kueue has no integration for it; {_AS_PODS}",
    "apps/ReplicaSet": "Kueue has no integration for it; give the Deployment",
    "batch/CronJob": "Kueue queues the Jobs that it makes; give its jobTemplate as a Job",
    "batch.volcano.sh/Job": f"it has no suspend field, and Kueue has no integration for it; {_AS_PODS}",
    "kubeflow.org/v1/MPIJob": "Kueue integrates only mpi-operator's, which is kubeflow.org/v2beta1; convert it to that",
    "ray.io/RayService": "it needs a live Ray Serve, so the tests would judge only a stand-in",
    "sparkoperator.k8s.io/SparkApplication": "its Pods are made by a live driver, which the tests do not run",
}


def refuse_what_cannot_be_described(job: Manifest) -> None:
    api, kind = job["apiVersion"], job["kind"]
    if why := _REFUSED.get(f"{api}/{kind}") or _REFUSED.get(f"{api.partition('/')[0]}/{kind}"):
        raise UsageError(f"no adapter can describe a {kind} of {api}: {why}")


def pod_sets(job: Manifest) -> tuple[PodSets, dict[str, Any]] | None:
    """Its pod sets, and the fields to `set` for their paths to exist. None for a kind that needs no such knowledge."""
    settings: dict[str, Any] = {}
    describe = _DESCRIBERS.get((job["apiVersion"].partition("/")[0], job["kind"]))
    return (describe(job, settings), settings) if describe else None


def _counted(job: Manifest, path: str, settings: dict[str, Any], resize: bool) -> dict[str, Any]:
    if get(job, path) is None:
        settings[path] = 1
    return {"count": path, **({"resize": [path]} if resize else {})}


def _deployment(job: Manifest, settings: dict[str, Any]) -> PodSets:
    settings["spec.replicas"] = 1
    return [{"name": "main", "template": "spec.template"}]


def _stateful_set(job: Manifest, settings: dict[str, Any]) -> PodSets:
    if get(job, "spec.volumeClaimTemplates"):
        raise UsageError(
            "the tests give a Pod no storage; take volumeClaimTemplates and their mounts out of the sample"
        )
    return [{"name": "main", "template": "spec.template", **_counted(job, "spec.replicas", settings, True)}]


def _leader_worker_set(job: Manifest, settings: dict[str, Any]) -> PodSets:
    """`size` is that of one group, with its leader. Each of the `replicas` groups has a Workload."""
    group = "spec.leaderWorkerTemplate"
    settings |= {"spec.replicas": 1, "spec.startupPolicy": "LeaderCreated"}
    workers = {"template": f"{group}.workerTemplate", **_counted(job, f"{group}.size", settings, True)}
    if not get(job, f"{group}.leaderTemplate"):
        return [{"name": "main", **workers}]
    return [{"name": "leader", "template": f"{group}.leaderTemplate"}, {"name": "worker", **workers, "minus": 1}]


def _ray_cluster(job: Manifest, settings: dict[str, Any], spec: str = "spec") -> PodSets:
    if not (groups := get(job, f"{spec}.workerGroupSpecs")):
        raise UsageError(f"the {job['kind']} has no {spec}.workerGroupSpecs; the tests need a group to resize")
    found: PodSets = [{"name": "head", "template": f"{spec}.headGroupSpec.template"}]
    settings[f"{spec}.enableInTreeAutoscaling"] = False
    for index, group in enumerate(groups):
        path, is_last = f"{spec}.workerGroupSpecs[{index}]", index == len(groups) - 1
        entry = {"name": group.get("groupName"), "template": f"{path}.template"}
        entry |= _counted(job, f"{path}.replicas", settings, is_last)
        found.append(entry | ({"times": f"{path}.numOfHosts"} if "numOfHosts" in group else {}))
        settings |= {f"{path}.minReplicas": 0, f"{path}.maxReplicas": 1000}
    return found


def _ray_job(job: Manifest, settings: dict[str, Any]) -> PodSets:
    """Kueue adds a pod set for the submitter, whether or not the job has a template for it."""
    if get(job, "spec.submissionMode", "K8sJobMode") != "K8sJobMode":
        raise UsageError("the tests end a RayJob through its submitter Pod, which only K8sJobMode has")
    settings |= {"spec.shutdownAfterJobFinishes": True, "spec.submitterConfig.backoffLimit": 0}
    if not get(job, "spec.submitterPodTemplate"):
        spec = {"restartPolicy": "Never", "containers": [{"name": "submitter"}]}
        settings["spec.submitterPodTemplate"] = {"spec": spec}
    submitter = {"name": "submitter", "template": "spec.submitterPodTemplate", "late": True}
    return [*_ray_cluster(job, settings, "spec.rayClusterSpec"), submitter]


def _app_wrapper(job: Manifest, settings: dict[str, Any]) -> PodSets:
    components, found = get(job, "spec.components", []), list[dict[str, Any]]()
    if {get(each, "template.kind") for each in components} != {"Job"}:
        raise UsageError("only an AppWrapper of batch Jobs can be drafted; for others, start from the shipped adapter")
    for index in range(len(components)):
        path = f"spec.components[{index}].template"
        counts = [f"{path}.spec.parallelism", f"{path}.spec.completions"]
        settings |= {f"{path}.metadata.name": f"${{name}}-{index}", f"{path}.spec.backoffLimit": 0}
        settings |= dict.fromkeys(counts, get(job, counts[0], 1))
        entry = {"name": f"job-{index}", "nameInWorkload": f"${{name}}-{index}", "template": f"{path}.spec.template"}
        found.append(entry | {"count": counts[0]} | ({"resize": counts} if index == len(components) - 1 else {}))
    return found


_DESCRIBERS: dict[tuple[str, str], Callable[[Manifest, dict[str, Any]], PodSets]] = {
    ("apps", "Deployment"): _deployment,
    ("apps", "StatefulSet"): _stateful_set,
    ("leaderworkerset.x-k8s.io", "LeaderWorkerSet"): _leader_worker_set,
    ("ray.io", "RayCluster"): _ray_cluster,
    ("ray.io", "RayJob"): _ray_job,
    ("workload.codeflare.dev", "AppWrapper"): _app_wrapper,
}
