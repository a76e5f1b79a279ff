"""The files of a small cluster and its job, for the tests of `check` to vary."""

import yaml

KUEUE = "kueue.x-k8s.io/v1beta2"
ADMISSION = "admissionregistration.k8s.io/v1"
RBAC = "rbac.authorization.k8s.io/v1"
QUEUED = {"kueue.x-k8s.io/queue-name": "main"}
OF_KUEUE = {"app.kubernetes.io/name": "kueue"}


def new(api_version, kind, name, namespace=None, labels=None, annotations=None, **fields):
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    metadata = {key: value for key, value in metadata.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def queues(quota=100, namespace_labels=None, **spec):
    flavors = [{"name": "cpu", "resources": [{"name": "cpu", "nominalQuota": quota}]}]
    groups = [{"coveredResources": ["cpu"], "flavors": flavors}]
    return [
        new("v1", "Namespace", "team", labels=namespace_labels),
        new(KUEUE, "ResourceFlavor", "cpu", spec={"nodeLabels": {"pool": "cpu"}}),
        new(KUEUE, "ClusterQueue", "cq", spec={"namespaceSelector": {}, "resourceGroups": groups, **spec}),
        new(KUEUE, "LocalQueue", "main", "team", spec={"clusterQueue": "cq"}),
    ]


def pod_spec(container=None, **spec):
    main = {"name": "main", "image": "example.com/train", "resources": {"requests": {"cpu": "4"}}, **(container or {})}
    return {"restartPolicy": "Never", "containers": [main], **spec}


def job(name="train", container=None, **spec):
    template = {"spec": pod_spec(container, **spec)}
    return new("batch/v1", "Job", name, "team", QUEUED, spec={"parallelism": 2, "completions": 2, "template": template})


def node(name, cpu="16", labels=None, status=None, **spec):
    marks = {"pool": "cpu", "kubernetes.io/hostname": name, **(labels or {})}
    return new("v1", "Node", name, labels=marks, spec=spec, status={"allocatable": {"cpu": cpu}, **(status or {})})


def policy(name, validation, params=None, reference=None):
    rule = {"apiGroups": ["batch"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["jobs"]}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [validation], "paramKind": params}
    reference = reference and {**reference, "parameterNotFoundAction": "Deny"}
    binding = {"policyName": name, "validationActions": ["Deny"], "paramRef": reference}
    return [
        new(ADMISSION, "ValidatingAdmissionPolicy", name, spec={key: value for key, value in spec.items() if value}),
        new(ADMISSION, "ValidatingAdmissionPolicyBinding", name, spec={k: v for k, v in binding.items() if v}),
    ]


def admission_check(controller, kind, name):
    parameters = {"apiGroup": "kueue.x-k8s.io", "kind": kind, "name": name}
    return new(KUEUE, "AdmissionCheck", "gate", spec={"controllerName": controller, "parameters": parameters})


def claim(name, namespace="team", **spec):
    wanted = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}, **spec}
    return new("v1", "PersistentVolumeClaim", name, namespace, spec=wanted)


def mounting(name):
    return [{"name": name, "persistentVolumeClaim": {"claimName": name}}]


WHEN = "2026-01-31T08:00:00Z"


def cluster_queue(name, nominal=8, cohort="all", limits=None, flavor="cpu", **spec):
    """With its LocalQueue of that name in the namespace `team`."""
    flavors = [{"name": flavor, "resources": [{"name": "cpu", "nominalQuota": nominal, **(limits or {})}]}]
    groups = [{"coveredResources": ["cpu"], "flavors": flavors}]
    spec = {"namespaceSelector": {}, "cohortName": cohort, "resourceGroups": groups, **spec}
    return [
        new(KUEUE, "ClusterQueue", name, spec={key: value for key, value in spec.items() if value is not None}),
        new(KUEUE, "LocalQueue", name, "team", spec={"clusterQueue": name}),
    ]


def job_in(queue, name, pods, priority=None, **spec):
    """Each Pod asks for 4 CPUs."""
    found = job(name, **spec)
    found["spec"] |= {"parallelism": pods, "completions": pods}
    found["metadata"]["labels"] = {"kueue.x-k8s.io/queue-name": queue}
    found["metadata"]["labels"] |= {"kueue.x-k8s.io/priority-class": priority} if priority else {}
    return found


def saved(manifest, **metadata):
    uid = f"{manifest['kind']}-{manifest['metadata']['name']}".lower()
    return manifest | {"metadata": {**manifest["metadata"], "uid": uid, "creationTimestamp": WHEN, **metadata}}


def workload(name, queue, pods=1, running=False, priority=0, container=None, created=WHEN):
    """As it is saved. Each Pod asks for 4 CPUs."""
    pod_sets = [{"name": "main", "count": pods, "template": {"spec": pod_spec(container)}}]
    found = new(KUEUE, "Workload", name, "team", spec={"queueName": queue, "priority": priority, "podSets": pod_sets})
    if running:
        given = {"name": "main", "count": pods, "flavors": {"cpu": "cpu"}, "resourceUsage": {"cpu": str(4 * pods)}}
        true = {"status": "True", "reason": "Done", "message": "", "lastTransitionTime": created}
        found["status"] = {
            "admission": {"clusterQueue": queue, "podSetAssignments": [given]},
            "conditions": [{"type": type, **true} for type in ("QuotaReserved", "Admitted")],
        }
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": f"job-{name}"}
    return saved(found, ownerReferences=[owner], creationTimestamp=created)


def pod_of(job_name, node_name, container=None):
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": job_name, "uid": f"job-{job_name}"}
    found = new("v1", "Pod", f"{job_name}-0", "team", spec=pod_spec(container, nodeName=node_name))
    return saved(found | {"status": {"phase": "Running"}}, ownerReferences=[owner])


def save(user, name, *manifests):
    return user.write(name, yaml.safe_dump_all(manifests))
