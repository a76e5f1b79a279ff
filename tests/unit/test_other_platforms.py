"""What cannot be run here, against stand-ins: newer nodes, plain runners, OpenShift, and Volcano on kind."""

import json
import shutil
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from conformance.errors import UsageError
from conformance.kube.objects import DEPLOYMENT, Object
from conformance.programs import conda
from conformance.programs.golang import Module
from conformance.programs.prepare import ComponentPreparer, PreparedComponent
from conformance.providers.base import Cluster, Health
from conformance.providers.kind import assembly, images, installation
from conformance.providers.kind.images import cluster_config, with_gang_gates
from conformance.providers.real_nodes import RealNodes
from conformance.scenario.adapter import adapter_for
from conformance.scenario.scenario import Scenario
from conformance.scenario.workspace import Workspace
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from conformance.stack.variant import Setting


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CONFORMANCE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("CONFORMANCE_KIND", raising=False)


class Go:
    """A module proxy that has v1.33.13 for `v1.33`, and a compiler that writes the version."""

    def download(self, module, version):
        return Module(Path(), {"v1.33": "v1.33.13"}.get(version, version))

    def build(self, title, module, source, outputs, cover=False):
        for path in outputs:
            path.write_text(module.version)


def test_kind_is_a_release_that_can_load_images_into_the_published_nodes(monkeypatch):
    monkeypatch.setattr(images, "Go", Go)
    assert images.kind_program().read_text() == "v0.33.0"


def test_users_own_kind_is_taken(monkeypatch):
    monkeypatch.setenv("CONFORMANCE_KIND", sys.executable)
    assert images.kind_program() == Path(sys.executable)
    monkeypatch.setenv("CONFORMANCE_KIND", "no-such-kind")
    with pytest.raises(UsageError, match="CONFORMANCE_KIND: no-such-kind"):
        images.kind_program()


def test_cluster_gets_the_gates_of_native_gangs():
    plan = resolve(StackFile(provider="kind", gang_schedulers=["native"], use={"kubernetes": "1.36.3"}))
    config = json.loads(with_gang_gates(cluster_config(plan), plan).read_text())
    assert config["featureGates"].keys() >= {"GenericWorkload", "WorkloadWithJob", "GangScheduling"}
    assert config["runtimeConfig"] == {"scheduling.k8s.io/v1alpha2": "true"}
    assert ["v1beta4" in patch for patch in config["kubeadmConfigPatches"]] == [False, True]


@pytest.mark.parametrize(("version", "is_built"), [("v0.19.2", False), ("latest", False), ("main", True)])
def test_branch_has_no_published_image_and_is_built(version, is_built):
    plan = resolve(StackFile(provider="kind", use={"kueue": version}))
    assert plan.runs_from_file(plan.parts["kueue"], "kueue") == is_built


def test_static_program_is_packed_without_mmdebstrap(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    (tmp_path / "static").write_bytes(b"\x7fELF" + bytes(100))
    with tarfile.open(assembly.program("kueue", tmp_path / "static", ["/manager"]).archive) as image:
        (layer,) = json.load(image.extractfile("manifest.json"))[0]["Layers"]
        with tarfile.open(fileobj=image.extractfile(layer)) as files:
            assert files.getnames() == ["tmp", "manager", "usr/local/bin/kueue"]


def test_minor_version_of_kubernetes_is_built_where_conda_forge_has_none(monkeypatch):
    def not_offered(specs, prefix):
        raise conda.NotOffered

    monkeypatch.setattr(conda, "install", not_offered)
    preparer = ComponentPreparer(resolve(StackFile(use={"kubernetes": "1.33"})).parts["kubernetes"], Go())
    preparer.locate()
    prepared = preparer.prepare(Path())
    assert prepared.version == prepared.programs["kube-apiserver"].read_text() == "v1.33.13"


@pytest.mark.parametrize(("is_openshift", "user"), [(True, 1000660000), (False, 65532)])
def test_pods_run_as_a_user_of_the_namespaces_range(is_openshift, user):
    client = SimpleNamespace(
        namespaced=lambda kind: False,
        create=Object,
        serves=lambda kind: is_openshift,
        get=lambda *name: Object({"metadata": {"annotations": {"openshift.io/sa.scc.uid-range": "1000660000/10000"}}}),
    )
    plan = resolve(StackFile(jobs=["job"], gang_schedulers=["none"]))
    cluster, gang = (
        Cluster(None, Path(), RealNodes("zone", ["a"], {"workload": "busybox"})),
        plan.gang_schedulers["none"],
    )
    workspace = Workspace(client, cluster, "run", gang, plan.timeouts)
    workspace.open()
    draft = Scenario(workspace, adapter_for(plan.adapters["job"]), gang).draft()
    assert draft.get("spec.template.spec.securityContext.runAsUser") == user


def test_volcanos_admission_server_is_ready_before_its_scheduler_starts(monkeypatch):
    def deployment(name):
        pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main"}]}}
        spec = {"selector": {"matchLabels": {"app": name}}, "template": pod}
        return DEPLOYMENT.new(name, metadata={"namespace": "volcano-system"}, spec=spec)

    def find(kind, namespace, selector):
        events.append(f"ready {selector.removeprefix('app=')}")
        return [Object({"status": {"conditions": [{"type": "Ready", "status": "True"}]}})]

    def install(client, manifests, timeout):
        events.extend(f"start {each['metadata']['name']}" for each in manifests if each["kind"] == "Deployment")

    events, plan = [], resolve(StackFile(provider="kind", jobs=["job"], gang_schedulers=["volcano"]))
    plan.parts = {"volcano": plan.parts["volcano"]}
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "volcano-scheduler-configmap"}}
    manifests = [
        *(deployment(f"volcano-{name}") for name in ("scheduler", "controllers", "admission")),
        config | {"data": {"a": "{}"}},
    ]
    prepared = {"volcano": PreparedComponent("v1.14.0", manifests=json.dumps(manifests).encode())}
    monkeypatch.setattr(installation, "install", install)
    monkeypatch.setattr(installation, "finish_applying", lambda *args: None)
    monkeypatch.setattr(installation, "await_answers", lambda *args: True)
    client = SimpleNamespace(find=find, guard=lambda: None)
    installation.Installation(plan, prepared, client, Health()).enter(Setting("volcano"))
    assert events[:3] == ["start volcano-admission", "ready volcano-admission", "start volcano-scheduler"]
