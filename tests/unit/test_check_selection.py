"""`check` applies whatever can decide the result, or refuses it."""

import json

import pytest
import yaml
from check_files import (
    ADMISSION,
    KUEUE,
    OF_KUEUE,
    QUEUED,
    RBAC,
    admission_check,
    claim,
    job,
    mounting,
    new,
    node,
    pod_spec,
    policy,
    queues,
    save,
)

from conformance.check.request import read_request
from conformance.cli import parse
from conformance.errors import UsageError

PROVISIONING, MULTIKUEUE = "kueue.x-k8s.io/provisioning-request", "kueue.x-k8s.io/multikueue"
CONFIGURATION = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"
LIMITS = {"limits": [{"type": "Container", "max": {"cpu": "1"}}]}
ALWAYS = {"expression": "true"}


@pytest.fixture
def request_for(user, monkeypatch):
    monkeypatch.chdir(user.folder)

    def read(*more, the_job=None, words=()):
        save(user, "job.yaml", *(the_job if isinstance(the_job, list) else [the_job or job()]))
        save(user, "queues.yaml", *queues())
        save(user, "more.yaml", *more)
        argv = ["check", "job.yaml", "--apply=queues.yaml", *(["--apply=more.yaml"] if more else []), *words]
        return read_request(parse(argv)[1])

    return read


def names(request, kind):
    return [each["metadata"]["name"] for each in request.objects if each["kind"] == kind]


def deployment(name, args=(), labels=None):
    spec = {"template": {"spec": pod_spec({"args": list(args)})}}
    return new("apps/v1", "Deployment", name, "kueue-system", labels, spec=spec)


def config_map(name, text):
    return new("v1", "ConfigMap", name, "kueue-system", data={"controller_manager_config.yaml": text})


@pytest.mark.parametrize(
    "given",
    [
        new("v1", "LimitRange", "system-limits", "team", spec=LIMITS),
        new("v1", "ResourceQuota", "cap", "team", OF_KUEUE, spec={"hard": {"pods": "1"}}),
        new("v1", "Namespace", "system-tools"),
        new("scheduling.k8s.io/v1", "PriorityClass", "system-like", value=1),
        new(RBAC, "ClusterRole", "system:our-own", labels=OF_KUEUE),
        new(ADMISSION, "MutatingAdmissionPolicy", "defaults"),
        new("storage.k8s.io/v1", "StorageClass", "fast"),
        new("v1", "PersistentVolume", "disk"),
        claim("data"),
        new("v1", "Service", "train", "team"),
    ],
    ids=lambda given: given["kind"],
)
def test_what_can_decide_is_applied_whatever_its_name_or_labels(request_for, given):
    assert given["metadata"]["name"] in names(request_for(given), given["kind"])


def test_what_cannot_decide_is_left_out_and_listed(request_for):
    harmless = [
        new("scheduling.k8s.io/v1", "PriorityClass", "system-node-critical"),
        new(RBAC, "ClusterRole", "view", labels={"kubernetes.io/bootstrapping": "rbac-defaults"}),
        new("monitoring.coreos.com/v1", "ServiceMonitor", "x"),
        new("networking.k8s.io/v1", "NetworkPolicy", "x"),
        deployment("tensorboard"),
        job("done") | {"status": {"conditions": [{"type": "Complete", "status": "True"}]}},
    ]
    request = request_for(*harmless)
    assert request.objects == request_for().objects
    assert any("1 ServiceMonitor" in line for line in request.supplied)


def test_parameters_of_a_policy_are_applied_with_their_crd_and_no_other_secret(request_for):
    definition = {"group": "example.com", "names": {"kind": "Budget"}, "conversion": {"strategy": "Webhook"}}
    request = request_for(
        *policy("a", ALWAYS, {"apiVersion": "v1", "kind": "Secret"}, {"name": "read"}),
        *policy("b", ALWAYS, {"apiVersion": "example.com/v1", "kind": "Budget"}, {"name": "year"}),
        *(new("v1", "Secret", name) for name in ("read", "unread")),
        new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "budgets.example.com", spec=definition),
        new("example.com/v1", "Budget", "year"),
    )
    assert (names(request, "Secret"), names(request, "Budget")) == (["read"], ["year"])
    assert names(request, "CustomResourceDefinition")
    assert "Webhook" not in json.dumps(request.objects)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ([new("v1", "Limitrange", "x")], "v1 has no kind Limitrange; did you mean 'LimitRange'"),
        ([new(KUEUE, "Cohorts", "x")], "did you mean 'Cohort'"),
        ([new("core/v1", "ResourceQuota", "x")], "correct its apiVersion"),
        ([new("kueue.k8s.io/v1beta2", "Cohort", "x")], "that of kueue.x-k8s.io"),
        ([new("kyverno.io/v1", "ClusterPolicy", "x")], "may decide the result"),
        ([new("kubeflow.org/v1alpha1", "PodDefault", "x")], "may decide the result"),
        (queues(quota=1), "the ClusterQueue cq differs from the one of that name in queues.yaml"),
        ([new("v1", "LimitRange", "x", "team", spec=LIMITS), new("v1", "LimitRange", "x")], "LimitRange x differs"),
        ([config_map(name, f"{CONFIGURATION}namespace: {name}") for name in "ab"], "2 configurations of Kueue"),
        ([config_map("kueue-manager-config", CONFIGURATION.replace("tion", "ton"))], "holds no Configuration"),
        (policy("a", ALWAYS)[1:], "no such ValidatingAdmissionPolicy"),
        ([new("v1", "Node", "n1")], "status.allocatable"),
        ([job("other")], "would share the quota of ClusterQueue cq"),
        ([node("n1"), new("apps/v1", "DaemonSet", "d", spec=pod_spec())], "would share the room on your Nodes"),
        ([new("v1", "ResourceQuota", "q"), new("v1", "Pod", "p", spec=pod_spec())], "would share the ResourceQuota"),
        ([new("v1", "LimitRange", "x", "taem", spec=LIMITS)], "did you mean 'team'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_can_decide_and_cannot_be_applied_is_refused(request_for, given, said):
    with pytest.raises(UsageError, match=said):
        request_for(*given)


def test_the_same_object_twice_is_one(request_for):
    with_namespace = new(KUEUE, "ResourceFlavor", "cpu", "kustomized", spec={"nodeLabels": {"pool": "cpu"}})
    assert names(request_for(*queues(), with_namespace), "ResourceFlavor") == ["cpu"]


@pytest.mark.parametrize(
    ("spec", "given", "said"),
    [
        ({"runtimeClassName": "nvidai"}, [new("node.k8s.io/v1", "RuntimeClass", "nvidia")], "did you mean 'nvidia'"),
        ({"volumes": mounting("corpsu")}, [claim("corpus")], "did you mean 'corpus'"),
        ({"volumes": mounting("corpus")}, [claim("corpus", "other")], "only in other"),
        ({"serviceAccountName": "traner"}, [new("v1", "ServiceAccount", "trainer")], "did you mean 'trainer'"),
        ({"imagePullSecrets": [{"name": "regcerd"}]}, [new("v1", "Secret", "regcred")], "did you mean 'regcred'"),
        (
            {"volumes": mounting("data")},
            [claim("data", storageClassName="fsat"), new("storage.k8s.io/v1", "StorageClass", "fast")],
            "no such StorageClass",
        ),
        (
            {"volumes": mounting("data")},
            [claim("data", volumeName="dsik"), new("v1", "PersistentVolume", "disk")],
            "no such PersistentVolume",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_stand_in_answers_for_a_misspelt_name(request_for, spec, given, said):
    with pytest.raises(UsageError, match=said):
        request_for(*given, the_job=job(**spec))


def test_a_stand_in_answers_for_what_was_not_given(request_for):
    request = request_for(claim("corpus"), the_job=job(volumes=[*mounting("corpus"), *mounting("corpus2")]))
    assert names(request, "PersistentVolumeClaim") == ["corpus", "corpus2"]


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ((PROVISIONING, "ProvisioningRequestConfig", "flex"), "Kueue's own controller makes"),
        (("example.com/budget", "Budget", "any"), "answers Ready"),
        ((PROVISIONING, "ProvisioningRequestConfig", "felx"), "'felx' does not exist; did you mean 'flex'?"),
        ((PROVISIONING, "MultiKueueConfig", "fleet"), "must name a ProvisioningRequestConfig"),
        ((f"{PROVISIONING}s", "ProvisioningRequestConfig", "flex"), "Kueue has no controller"),
        ((MULTIKUEUE, "MultiKueueConfig", "none"), "MultiKueueConfig 'none' does not exist"),
        ((MULTIKUEUE, "MultiKueueConfig", "fleet"), "MultiKueueCluster 'east' does not exist"),
    ],
)
def test_admission_check_is_answered_only_if_its_controller_would(request_for, check, said):
    request = request_for(
        admission_check(*check),
        new(KUEUE, "ProvisioningRequestConfig", "flex"),
        new(KUEUE, "MultiKueueConfig", "fleet", spec={"clusters": ["east"]}),
    )
    (line,) = (line for line in request.supplied if line.startswith("AdmissionCheck"))
    assert said in line


GATES = {"controllerManager": {"featureGates": [{"name": "PartialAdmission", "enabled": False}]}}
WITH_FLAG = deployment("kueue-controller-manager", ["--feature-gates=PartialAdmission=false"])


@pytest.mark.parametrize(
    "documents",
    [
        [GATES | {"managerConfig": {"controllerManagerConfigYaml": CONFIGURATION}}],
        [GATES],
        [{"kueue": GATES}],
        [config_map("kueue-manager-config", CONFIGURATION), WITH_FLAG],
    ],
    ids=["values", "values without a configuration", "values of a subchart", "Helm's output"],
)
def test_feature_gates_of_the_chart_apply(request_for, user, documents):
    save(user, "values.yaml", *documents)
    config = request_for(words=["--config=kueue=values.yaml"]).plan.parts["kueue"].config
    assert config["featureGates"] == {"PartialAdmission": False}
    assert config.keys() <= {"apiVersion", "kind", "featureGates"}


def test_limits_beside_the_configuration_are_applied(request_for, user):
    limits = new("v1", "LimitRange", "limits", "team", spec=LIMITS)
    save(user, "chart.yaml", config_map("kueue-manager-config", CONFIGURATION), limits)
    assert names(request_for(words=["--config=kueue=chart.yaml"]), "LimitRange") == ["limits"]


def test_job_that_multikueue_manages_is_left_to_its_operator(request_for):
    managed = job()
    managed["spec"]["managedBy"] = MULTIKUEUE
    assert request_for(the_job=managed).jobs[0].manifests == [managed]
    assert request_for(admission_check(MULTIKUEUE, "MultiKueueConfig", "a"), the_job=managed).jobs[0].manifests == [
        job()
    ]


def test_patch_goes_over_the_configuration_and_the_gates_among_the_objects(request_for, user):
    user.write("patch.yaml", "fairSharing: {}")
    installed = config_map("kueue-manager-config", f"{CONFIGURATION}manageJobsWithoutQueueName: true")
    config = request_for(installed, WITH_FLAG, words=["--config=kueue=patch.yaml"]).plan.parts["kueue"].config
    assert config.keys() >= {"fairSharing", "featureGates", "manageJobsWithoutQueueName"}


def test_saved_running_job_loses_what_kueue_wrote_and_its_own_pods(request_for):
    saved = job(schedulingGates=[{"name": "kueue.x-k8s.io/topology"}])
    saved["metadata"]["uid"] = "1"
    required = {"kueue.x-k8s.io/podset-required-topology": "rack"}
    saved["spec"]["template"]["metadata"] = {
        "labels": {"kueue.x-k8s.io/podset": "main", "kueue.x-k8s.io/cluster-queue-name": "cq", "team": "a"},
        "annotations": {"kueue.x-k8s.io/workload": "job-train-1a2b3", **required},
    }
    made = [new("v1", "Pod", "train-x", "team", QUEUED, spec=pod_spec()), new(KUEUE, "Workload", "w", "team")]
    for each in made:
        each["metadata"]["ownerReferences"] = [{"uid": "1"}]
    (submitted,) = request_for(the_job=[saved, *made]).jobs[0].manifests
    assert submitted["spec"]["template"]["metadata"] == {"labels": {"team": "a"}, "annotations": required}
    assert not submitted["spec"]["template"]["spec"]["schedulingGates"]


def test_what_the_user_wrote_into_a_job_stays(request_for):
    pod = new("v1", "Pod", "p", "team", QUEUED, spec=pod_spec(nodeName="n1"))
    assert request_for(the_job=pod).jobs[0].manifests == [pod]
    selecting = job()
    selecting["spec"]["selector"] = {"matchLabels": {"app": "train"}}
    assert request_for(the_job=selecting).jobs[0].manifests == [selecting]


@pytest.mark.parametrize(
    "beside",
    [new("v1", "Pod", "t", annotations={"helm.sh/hook": "test"}, spec=pod_spec()), deployment("tensorboard")],
    ids=["a test", "a service"],
)
def test_the_job_is_found_in_a_chart(request_for, beside):
    assert str(request_for(the_job=[beside, job()]).jobs[0]) == "Job train"


def as_json(indent):
    return "\n".join(json.dumps(each, indent=indent) for each in queues())


def typed_list(manifest):
    items = [{key: value for key, value in manifest.items() if key not in ("apiVersion", "kind")}]
    return {"apiVersion": manifest["apiVersion"], "kind": f"{manifest['kind']}List", "items": items}


AS_YAML = yaml.safe_dump_all(queues())


@pytest.mark.parametrize(
    "files",
    [
        {"q.json": as_json(2)},
        {"q.json": as_json("\t")},
        {"q.json": as_json(None).replace("\n", "")},
        {"q.yaml": yaml.safe_dump_all(map(typed_list, queues()))},
        {"q.yaml": AS_YAML.replace("    pool: cpu\n", "    pool: other\n    pool: cpu\n")},
        {"q.yaml": AS_YAML.replace("  nodeLabels:", "  tolerations: null\n  nodeLabels:")},
        {"Q.YAML": AS_YAML},
        {".q.yaml": AS_YAML, ".yamllint.yaml": "rules: {}"},
        {"q.yaml": AS_YAML, "none.yaml": "{apiVersion: v1, kind: List, items: []}"},
        {"q.yaml": AS_YAML, "none.yaml": "{apiVersion: v1, kind: List, items: null}"},
    ],
    ids=[
        *("jq", "jq --tab", "jq -j", "raw lists", "a key twice", "a null", "capitals", "hidden"),
        *("an empty List", "a List of null"),
    ],
)
def test_tools_output_reads_like_a_clean_file(request_for, user, files):
    clean = request_for().objects
    for name, text in files.items():
        user.write(f"given/{name}", text)
    paths = [f"given/{name}" for name in files] if "none.yaml" in files else ["given"]
    argv = ["check", "job.yaml", *(f"--apply={path}" for path in paths)]
    assert read_request(parse(argv)[1]).objects == clean


def test_mistake_in_a_stream_of_json_gets_its_line(request_for, user):
    user.write("q.json", '{"apiVersion": "v1", "kind": "Secret"}\n\n{\n"apiVersion": "v1"}\n')
    with pytest.raises(UsageError, match=r"q\.json:3: not a Kubernetes object"):
        request_for(words=["--apply=q.json"])
