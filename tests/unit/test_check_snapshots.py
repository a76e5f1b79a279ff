"""What `check` makes of several jobs, of none, and of a snapshot, before any cluster starts."""

import json

import pytest
import yaml
from check_files import KUEUE, cluster_queue, job, job_in, new, node, pod_of, queues, save, saved, workload
from support import ROOT

from conformance.check import users_files
from conformance.check.request import read_request
from conformance.check.snapshot import KINDS_TO_SAVE
from conformance.cli import parse
from conformance.errors import UsageError
from conformance.inputs import long_lists

SECRET = "Zq81-hunter-77"
TELLING = {"env": [{"name": "KEY", "value": SECRET}], "args": [SECRET], "image": f"example.com/{SECRET}"}
DRA = "resource.k8s.io/v1"
CLAIMING = job(resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "one"}])


@pytest.fixture
def read(user, monkeypatch):
    monkeypatch.chdir(user.folder)

    def call(*objects, jobs=(), words=()):
        save(user, "objects.yaml", *objects)
        save(user, "jobs.yaml", *jobs)
        return read_request(parse(["check", *(["jobs.yaml"] if jobs else []), "--apply=objects.yaml", *words])[1])

    return call


def as_list(*items):
    return yaml.safe_dump(json.loads(json.dumps({"apiVersion": "v1", "items": items, "kind": "List"})))


def template(**request):
    devices = {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.example.com", **request}}]}
    return new(DRA, "ResourceClaimTemplate", "one", "team", spec={"spec": {"devices": devices}})


def test_without_a_job_no_operator_runs_and_only_what_decides_on_queues_is_applied(read):
    request = read(*queues(), job(), new("kyverno.io/v1", "ClusterPolicy", "x"), new("v1", "ResourceQuota", "q"))
    assert (request.jobs, request.is_alone, list(request.plan.adapters)) == ([], False, [])
    assert {each["kind"] for each in request.objects} == {"Namespace", "ResourceFlavor", "ClusterQueue", "LocalQueue"}


@pytest.mark.parametrize(
    ("objects", "jobs", "said"),
    [
        ([new("v1", "Namespace", "team")], [], "there is nothing to check"),
        ([*queues(), new(KUEUE, "ClusterQueu", "x")], [], "did you mean 'ClusterQueue'"),
        ([*queues(), new("kueue.k8s.io/v1beta2", "Cohort", "x")], [], "that of kueue.x-k8s.io"),
        ([*queues(), new("v1", "Nod", "x")], [], "did you mean 'Node'"),
        (queues(), [job(), job()], "Job train is given 2 times"),
        (queues(), [job(f"j{number}") for number in range(51)], "has 51 jobs, and the limit is 50"),
        ([*queues(), job("other")], [job("a"), job("b")], "give it as a further JOB.yaml"),
        ([*queues(), workload("w", "main"), workload("w", "main", pods=2)], [], "differs from the one of that name"),
        ([*queues(), workload("w", "main", pods="two")], [], r"wrong spec.podSets\[0\].count: input should be"),
        ([*queues(), workload("w", "main", created="yesterday")], [], "creationTimestamp: it is no time"),
        ([*queues(), pod_of("w", "n", {"resources": {"requests": {"cpu": "lots"}}})], [], "cpu: it is no quantity"),
        ([*queues(), template(allocationMode="All")], [CLAIMING], "give your ResourceSlices"),
        ([*queues(), template() | {"metadata": {"name": "once"}}], [CLAIMING], "did you mean 'once'"),
        ([*queues(), template(), new(DRA, "DeviceClass", "gpu.exampel.com")], [CLAIMING], "no such DeviceClass"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_input_is_refused_with_its_cause(read, objects, jobs, said):
    with pytest.raises(UsageError, match=said):
        read(*objects, jobs=jobs)


def test_jobs_keep_their_order_and_each_goes_to_the_namespace_of_its_queue(read):
    elsewhere = new(KUEUE, "LocalQueue", "far", "other", spec={"clusterQueue": "cq"})
    second = job_in("far", "a", 1)
    del second["metadata"]["namespace"]
    request = read(*queues(), elsewhere, jobs=[job("b"), second])
    assert [(each.name, each.namespace) for each in request.jobs] == [("b", "team"), ("a", "other")]
    assert not request.is_alone


def test_job_is_alone_unless_a_saved_workload_shares_its_quota(read):
    objects = [*queues(), *cluster_queue("apart", cohort=None)]
    assert read(*objects, workload("w", "apart"), jobs=[job()]).is_alone
    assert not read(*objects, workload("w", "main"), jobs=[job()]).is_alone
    with pytest.raises(UsageError, match="--upgrade-from takes one job that is alone"):
        read(*objects, workload("w", "main"), jobs=[job()], words=["--upgrade-from=kueue=v0.17.0"])


def test_snapshot_has_what_is_at_work_and_stands_for_the_saved_jobs(read):
    done = workload("done", "main", running=True)
    done["status"]["conditions"][1]["type"] = "Finished"
    ended = pod_of("done", "n1") | {"status": {"phase": "Succeeded"}}
    at_work = [saved(job("w")), workload("w", "main", running=True), pod_of("w", "n1")]
    request = read(*queues(), node("n1"), *at_work, done, ended, pod_of("lost", "n2"), jobs=[job()])
    assert [each.saved.name for each in (*request.snapshot.workloads, *request.snapshot.pods)] == ["w", "w-0"]


def test_nothing_but_names_quantities_and_scheduling_fields_is_kept_of_a_snapshot(read):
    running = workload("w", "main", running=True, container=TELLING)
    running["status"]["conditions"][0]["message"] = SECRET
    running["metadata"] |= {"labels": {"key": SECRET}, "annotations": {"key": SECRET}}
    running["spec"]["podSets"][0]["template"]["metadata"] = {"annotations": {"key": SECRET}}
    noted = node("n1", status={"images": [{"names": [SECRET]}]})
    noted["metadata"]["annotations"] = {"key": SECRET}
    request = read(*queues(), noted, running, pod_of("w", "n1", TELLING))
    kept = [(each.manifest, each.saved.data) for each in (*request.applied, *request.left_out)]
    assert SECRET not in json.dumps([kept, request.nodes, request.supplied])
    assert request.snapshot.pods[0].saved.get("spec.containers[0].resources.requests") == {"cpu": "4"}


def test_time_with_an_offset_reads_as_the_same_moment(read):
    (found,) = read(*queues(), workload("w", "main", created="2026-01-31T13:30:00+05:30")).snapshot.workloads
    assert found.saved.get("metadata.creationTimestamp") == "2026-01-31T08:00:00Z"


def test_written_object_takes_the_place_of_the_saved_one(read):
    edited = queues(quota=1)[2]
    for objects in ([*map(saved, queues()), edited], [edited, *map(saved, queues())]):
        request = read(*objects)
        assert [each for each in request.objects if each["kind"] == "ClusterQueue"] == [edited]
        assert any("in place of the saved one" in line for line in request.supplied)


def test_every_namespace_that_is_not_given_gets_the_labels_that_its_queue_selects(read):
    request = read(*cluster_queue("a", namespaceSelector={"matchLabels": {"lab": "vision"}}))
    (namespace,) = (each for each in request.objects if each["kind"] == "Namespace")
    assert namespace["metadata"] == {"name": "team", "labels": {"lab": "vision"}}


def test_template_that_is_not_given_stands_in_only_if_kueue_counts_no_devices(read, user):
    assert any(
        line.startswith("ResourceClaimTemplate one: a stand-in") for line in read(*queues(), jobs=[CLAIMING]).supplied
    )
    user.write("config.yaml", "resources: {deviceClassMappings: [{name: gpu, deviceClassNames: [gpu.example.com]}]}")
    with pytest.raises(UsageError, match="no such ResourceClaimTemplate"):
        read(*queues(), jobs=[CLAIMING], words=["--config=kueue=config.yaml"])


class TestLongList:
    ITEMS = (*queues(), node("n1"), workload("w", "main", running=True), pod_of("w", "n1"))

    @pytest.fixture
    def read_text(self, user, monkeypatch):
        def call(text, long_bytes=0):
            monkeypatch.setattr(long_lists, "_LONG_BYTES", long_bytes)
            path = user.folder / "snapshot.yaml"
            path.write_bytes(text.encode())
            return [(each.manifest, each.saved.data) for each in users_files.read_objects(path, None)]

        return call

    @pytest.mark.parametrize(
        "saved_as",
        [
            str,
            lambda text: "\ufeff" + text.replace("\n", "\r\n"),
            lambda text: text.replace("\n- ", "\n# the next\n\n- ").replace("items:\n# the next\n", "items:"),
            lambda text: f"{text}metadata: {{}}\n---\n{yaml.safe_dump(job())}",
        ],
    )
    def test_it_reads_as_the_whole_file_does(self, read_text, user, saved_as):
        text = saved_as(as_list(*self.ITEMS))
        assert read_text(text) == read_text(text, long_bytes=1 << 20) != []
        read_text(text)
        assert long_lists.LongList.read(user.folder / "snapshot.yaml")

    @pytest.mark.parametrize(("old", "new"), [("kind: Node", "kind: [Node"), ("  kind: Pod\n", "")])
    def test_error_has_the_line_of_the_file(self, read_text, old, new):
        text, errors = as_list(*self.ITEMS).replace(old, new), []
        for long_bytes in (0, 1 << 20):
            with pytest.raises(UsageError) as raised:
                read_text(text, long_bytes)
            errors.append(str(raised.value))
        assert errors[0] == errors[1]

    def test_too_many_objects_are_refused_before_any_is_parsed(self, read_text):
        items = "- apiVersion: [\n  kind: Workload\n" * 10_001
        with pytest.raises(UsageError, match="10,001 Workloads, and the limit is 10,000"):
            read_text(f"apiVersion: v1\nitems:\n{items}kind: List\n")


def test_docs_name_the_kinds_to_save():
    assert f"kubectl get {','.join(KINDS_TO_SAVE)}" in (ROOT / "docs/check-cluster.md").read_text().replace("\\\n", "")
