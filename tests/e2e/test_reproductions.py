"""The scripts of bug reports, against a stack that `conformance up` has started."""

import contextlib
import json
import subprocess
from pathlib import Path

import pytest
from support import ROOT

from conformance import labels
from conformance.kube.client import Client
from conformance.kube.objects import NAMESPACE, WORKLOAD
from conformance.providers.existing.discovery import check_connection
from conformance.scenario.cleanup import release_workloads
from conformance.scenario.pods import bare_pod_set
from tools.try_reproductions import environment_from

STACK = ("--job=mpijob", "--job=job", "--gang-scheduler=none")
OWN_KINDS = "namespaces,nodes,clusterqueues,cohorts,resourceflavors,workloads"


class Cluster:
    def __init__(self, user):
        up = user.command("up", *STACK)
        assert up.status == 0, up.output
        self.user, self.environment = user, environment_from(up.output) | {"HOME": str(user.folder)}

    def kubectl(self, *words, manifest=None):
        sent = manifest and json.dumps(manifest)
        done = subprocess.run(["kubectl", *words], env=self.environment, input=sent, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def objects(self):
        return self.kubectl("get", OWN_KINDS, "--all-namespaces", "--output=name").split()

    def run(self, script):
        return self.user.spawn("/bin/sh", script, **self.environment).finish()

    def run_script_of(self, defect):
        assert self.user.command("explain", defect, "--out", defect).status == 0
        return self.run(f"{defect}/reproduce.sh")


@pytest.fixture(scope="module")
def cluster(module_user):
    yield Cluster(module_user)
    assert module_user.command("down").status == 0
    assert module_user.leftovers() == []


@pytest.mark.parametrize(("defect", "status"), [("D8", 1), ("D62", 1), ("D133", 1), ("D41", 0)])
def test_script_tells_a_defect_from_its_fix_and_leaves_nothing(cluster, defect, status):
    """D41 is fixed in the default Kueue."""
    before = cluster.objects()
    run = cluster.run_script_of(defect)
    assert (run.status, cluster.objects()) == (status, before), run.output


def test_script_gives_no_verdict_if_kueue_ignores_the_job(cluster):
    assert cluster.user.command("explain", "D41", "--out=ignored").status == 0
    for manifest in (cluster.user.folder / "ignored/manifests").iterdir():
        manifest.write_text(manifest.read_text().replace(labels.QUEUE_NAME, "example.com/queue-name"))
    run = cluster.run("ignored/reproduce.sh")
    assert (run.status, "Kueue made no Workload" in run.output) == (2, True), run.output


def test_finding_has_a_script_that_shows_it(cluster):
    user = cluster.user
    search = user.command("explore", "--out=found", "--replay", ROOT / "examples/queues/borrower-leaves.yaml")
    assert search.status == 0, search.output
    findings = json.loads((user.folder / "found/explore.json").read_text())["findings"]
    (finding,) = (each for each in findings if each["knownFailure"] == "D133")
    run = cluster.run(Path("found", finding["reproduction"][0]))
    assert run.status == 1, run.output


@pytest.fixture(scope="module")
def with_a_workload(cluster):
    """It is the last use of the stack."""
    metadata = {"namespace": "default", "finalizers": ["example.com/held"]}
    workload = WORKLOAD.new("other", metadata=metadata, spec={"podSets": [bare_pod_set(1)]})
    cluster.kubectl("create", "--filename=-", manifest=workload)
    return cluster


def test_script_refuses_a_cluster_that_has_other_workloads(with_a_workload):
    before = with_a_workload.objects()
    run = with_a_workload.run_script_of("D133")
    assert (run.status, "has other Workloads" in run.output, with_a_workload.objects()) == (2, True, before)


def test_workloads_are_removed_while_kueue_is_down_and_its_webhooks_stay_strict(with_a_workload):
    cluster = with_a_workload
    policies = ("get", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "-o=jsonpath={..failurePolicy}")
    before = cluster.kubectl(*policies)
    cluster.user.process("kueue").kill()
    context, _ = check_connection(Path(cluster.environment["KUBECONFIG"]), None)
    with contextlib.closing(Client(context.endpoint, 20)) as client:
        release_workloads(client, [client.get(NAMESPACE, "default")], 20)
        assert client.find(WORKLOAD) == []
    assert (cluster.kubectl(*policies), "Fail" in before) == (before, True)
