"""What `check` makes of a user's files, before any cluster starts."""

import json
import shutil

import pytest
import yaml
from support import ROOT

from conformance.check.configuration import read_configuration
from conformance.check.request import read_request
from conformance.check.users_files import with_prefix
from conformance.cli import parse
from conformance.report.secrets import Scrubber

EXAMPLE = ROOT / "examples/check"
CONFIGURATION = (EXAMPLE / "kueue-config.yaml").read_text()
CONFIG_MAP = {
    "apiVersion": "v1",
    "kind": "ConfigMap",
    "metadata": {"name": "kueue-manager-config"},
    "data": {"controller_manager_config.yaml": CONFIGURATION},
}
QUEUE = {"kueue.x-k8s.io/queue-name": "nlp-gpu"}
TEMPLATE = {"spec": {"containers": [{"name": "main", "image": "x"}]}}


@pytest.fixture(autouse=True)
def example(user, monkeypatch):
    shutil.copytree(EXAMPLE, user.folder, dirs_exist_ok=True)
    monkeypatch.chdir(user.folder)


def request(*words):
    return read_request(parse(["check", *words])[1])


def manifest(api_version, kind, name="x", labels=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": labels or {}}, **fields}


def kinds(found):
    return sorted(each["kind"] for each in found.objects)


def test_job_is_taken_as_it_is_with_no_gang_scheduler():
    found = request("llm.yaml", "--apply=queues.yaml", "--config=kueue=kueue-config.yaml")
    assert found.jobs[0].manifests == [yaml.safe_load((EXAMPLE / "llm.yaml").read_text())]
    assert (list(found.plan.adapters), list(found.plan.gang_schedulers)) == (["mpijob"], ["none"])
    assert found.plan.parts["kueue"].config["waitForPodsReady"]["blockAdmission"] is True
    assert "PersistentVolumeClaim" in kinds(found)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("llm.yaml", "kind: MPIJob", "kind: MpiJob", "has no job of a known kind, only MpiJob"),
        (
            "llm.yaml",
            "queue-name: nlp-gpu",
            "queue-name: nlp-gpus",
            "no such LocalQueue of the namespace team-nlp; did",
        ),
        ("llm.yaml", "queue-name: nlp-gpu", "queue: nlp-gpu", "names no queue"),
        ("llm.yaml", "queue-name: nlp-gpu", "queue-name: 7", "must be keys with text"),
        ("llm.yaml", "namespace: team-nlp", "namespace: other", "no such LocalQueue of the namespace other"),
        ("llm.yaml", "  name: llm-pretrain\n", "", "has no metadata.name"),
        ("llm.yaml", "class: research", "class: reserch", "no such WorkloadPriorityClass; did you mean 'research'"),
        ("llm.yaml", "replicas: 4", "replicas: 1000000", "the limit is 2,000"),
        ("llm.yaml", "          volumes:", "          schedulerName: volcano\n          volumes:", "--gang-scheduler"),
        ("llm.yaml", "spec:\n  slots", "spec: [\n  slots", "not valid YAML"),
        ("queues.yaml", "clusterQueue: nlp", "clusterQueue: npl", "no such ClusterQueue"),
        ("queues.yaml", "kind: Namespace", "kind: Kustomization", "kubectl kustomize"),
        ("queues.yaml", "metadata: {name: h100}", "", "ResourceFlavor in your files has no metadata.name"),
        ("kueue-config.yaml", "kind: Configuration", "kind: Deployment", "neither a Configuration"),
    ],
)
def test_wrong_file_gets_one_clear_line(conformance, user, file, old, new, said):
    text = (user.folder / file).read_text()
    assert old in text
    (user.folder / file).write_text(text.replace(old, new))
    status, output = conformance("check", "llm.yaml", "--apply=queues.yaml", "--config=kueue=kueue-config.yaml")
    assert (status, output.count("\n")) == (2, 1), output
    assert said in output


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["none.yaml"], "none.yaml: cannot read it"),
        (["llm.yaml"], "give it with --apply"),
        (["queues.yaml"], "has no job of a known kind"),
        (["llm.yaml", "--apply=none.yaml"], "none.yaml does not exist"),
        (["llm.yaml", "--apply=queues.yaml", "--config=kueue=none.yaml"], "none.yaml: cannot read it"),
        (["llm.yaml", "--apply=queues.yaml", "--job=tfjob"], "tfjob does not describe the MPIJob"),
        (["llm.yaml", "--provider=existing"], "not with --provider existing"),
        (["llm.yaml", "--apply=queues.yaml", "--upgrade-from=kueue=v0.19.2"], "is not older than"),
        (["llm.yaml", "--apply=queues.yaml", "--upgrade-from=jobset=v0.10.0"], "no jobset to upgrade"),
    ],
)
def test_wrong_option_gets_one_clear_line(conformance, words, said):
    status, output = conformance("check", *words)
    assert (status, output.count("\n")) == (2, 1), output
    assert said in output


def test_two_pods_are_two_jobs_but_the_pods_of_a_group_are_one(user):
    pods = [manifest("v1", "Pod", name, dict(QUEUE), **TEMPLATE) for name in "ab"]
    user.write("pods.yaml", yaml.safe_dump_all(pods))
    assert [job.name for job in request("pods.yaml", "--apply=queues.yaml").jobs] == ["a", "b"]
    for pod in pods:
        pod["metadata"]["labels"]["kueue.x-k8s.io/pod-group-name"] = "g"
    user.write("pods.yaml", yaml.safe_dump_all(pods))
    (job,) = request("pods.yaml", "--apply=queues.yaml").jobs
    assert (job.adapter.name, job.namespace, len(job.manifests)) == ("podgroup", "team-nlp", 2)
    assert "Always" in job.why_it_never_finishes


@pytest.mark.parametrize(
    "documents",
    [
        [yaml.safe_load(CONFIGURATION)],
        [CONFIG_MAP],
        [{"apiVersion": "v1", "kind": "List", "items": [CONFIG_MAP]}],
        [manifest("v1", "ServiceAccount"), CONFIG_MAP, manifest("apps/v1", "Deployment")],
        [{"managerConfig": {"controllerManagerConfigYaml": CONFIGURATION}}],
    ],
    ids=["whole", "ConfigMap", "List", "Helm output", "Helm values"],
)
def test_configuration_is_found_in_each_form(user, documents):
    assert read_configuration(user.write("c.yaml", yaml.safe_dump_all(documents))) == yaml.safe_load(CONFIGURATION)


def test_listen_addresses_are_replaced_and_listed(user):
    user.write("c.yaml", CONFIGURATION + "metrics: {bindAddress: ':8443'}\nfeatureGates: {VisibilityOnDemand: true}\n")
    found = request("llm.yaml", "--apply=queues.yaml", "--config=kueue=c.yaml")
    assert "8443" not in json.dumps(found.plan.parts["kueue"].config)
    assert any("metrics, featureGates.VisibilityOnDemand" in line for line in found.supplied)


def test_folder_gives_its_queues_and_configuration_and_nothing_that_calls_out(user):
    of_kueue = {"app.kubernetes.io/name": "kueue"}
    others = [
        CONFIG_MAP,
        manifest("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
        manifest("kueue.x-k8s.io/v1beta2", "MultiKueueCluster"),
        manifest("v1", "Secret"),
        manifest("kueue.x-k8s.io/v1beta2", "Cohort", labels=of_kueue),
    ]
    user.write("chart/templates/all.yaml", yaml.safe_dump_all(others))
    (user.folder / "kueue-config.yaml").unlink()
    found = request("llm.yaml", "--apply=.")
    assert kinds(found) == sorted([*kinds(request("llm.yaml", "--apply=queues.yaml")), "Cohort"])
    assert found.plan.parts["kueue"].config["manageJobsWithoutQueueName"] is True
    assert any("1 MultiKueueCluster, 1 Secret" in line for line in found.supplied)


def test_missing_namespace_gets_the_labels_that_its_queue_selects(user):
    text = (user.folder / "queues.yaml").read_text().partition("---\n")[2]
    user.write("queues.yaml", text.replace("namespaceSelector: {}", "namespaceSelector: {matchLabels: {team: nlp}}"))
    (namespace,) = (each for each in request("llm.yaml", "--apply=queues.yaml").objects if each["kind"] == "Namespace")
    assert namespace["metadata"] == {"name": "team-nlp", "labels": {"team": "nlp"}}


def test_saved_job_loses_only_what_its_cluster_wrote(user):
    marks = {"batch.kubernetes.io/controller-uid": "1", "job-name": "x", "team": "nlp"}
    spec = {
        "selector": {"matchLabels": {"controller-uid": "1"}},
        "template": {"metadata": {"labels": marks}, **TEMPLATE},
    }
    user.write("job.yaml", yaml.safe_dump(manifest("batch/v1", "Job", labels=QUEUE, spec=spec, status={"active": 1})))
    (job,) = request("job.yaml", "--apply=queues.yaml").jobs[0].manifests
    assert job["spec"] == {"template": {"metadata": {"labels": {"team": "nlp"}}, **TEMPLATE}}


def test_wrapped_kind_brings_its_controller_and_is_renamed_with_its_wrapper(user):
    inner = manifest("apps/v1", "Deployment", "inner", spec={"template": TEMPLATE})
    spec = {"components": [{"template": inner}]}
    user.write(
        "job.yaml", yaml.safe_dump(manifest("workload.codeflare.dev/v1beta2", "AppWrapper", "w", QUEUE, spec=spec))
    )
    found = request("job.yaml", "--apply=queues.yaml")
    assert list(found.plan.adapters) == ["appwrapper", "deployment"]
    assert found.jobs[0].why_it_never_finishes == "a Deployment runs until it is deleted"
    (copy,) = found.jobs[0].renamed("waiting").manifests
    assert copy["spec"]["components"][0]["template"]["metadata"]["name"] == "waiting-inner"


def test_copies_of_long_names_are_no_longer_and_stay_apart():
    names = [f"{'a' * 60}-{number}" for number in range(10)]
    copies = {with_prefix(name, "waiting") for name in names}
    assert (len(copies), set(map(len, copies))) == (10, {62})


def test_secrets_are_blanked_in_others_words():
    variables = [{"name": "HF_TOKEN", "value": "hunter2"}, {"name": "LEVEL", "value": "INFO"}]
    secret = manifest("v1", "Secret", data={"a": "b3BlbiBzZXNhbWU="}, stringData={"b": "swordfish"})
    scrub = Scrubber([secret, manifest("v1", "Pod", spec={"containers": [{"env": variables}]})])
    said = 'hunter2, open sesame, swordfish, INFO: Invalid value: {"args":["--pw","x1"]}: field is immutable'
    assert scrub(said) == "<redacted>, <redacted>, <redacted>, INFO: Invalid value: {...}: field is immutable"
