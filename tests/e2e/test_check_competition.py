"""`conformance check` of queues alone, of jobs that compete, and of a snapshot."""

import json
import shutil

import pytest
import yaml
from check_files import (
    KUEUE,
    WHEN,
    admission_check,
    cluster_queue,
    job,
    job_in,
    new,
    node,
    pod_of,
    queues,
    save,
    saved,
    workload,
)
from support import ROOT

BASE = queues()[:2]
RECLAIMS = {"reclaimWithinCohort": "Any"}
SECRET = "Zq81-hunter-77"
DRA = "resource.k8s.io/v1"


def by_name(results):
    return {each["name"]: each for each in results}


@pytest.fixture
def check(user):
    def call(*objects, jobs=(), words=()):
        save(user, "objects.yaml", *objects)
        save(user, "jobs.yaml", *jobs)
        done = user.command("check", *(["jobs.yaml"] if jobs else []), "--apply=objects.yaml", "--out=out", *words)
        assert (user.folder / "out/check.json").exists(), done.output
        return done, json.loads((user.folder / "out/check.json").read_text())

    return call


def test_every_queue_is_tried_and_an_edit_is_compared_with_a_baseline(check):
    by_priority = {"reclaimWithinCohort": "LowerPriority"}
    others = [
        *cluster_queue("polite", limits={"borrowingLimit": 2}),
        *cluster_queue("ranked", preemption=by_priority),
        *cluster_queue("hoarder", limits={"lendingLimit": 0}),
        *cluster_queue("empty", 0, cohort=None),
        *cluster_queue("closed", cohort=None, namespaceSelector=None),
        *cluster_queue("misspelt", cohort=None, flavor="cpuu"),
    ]
    done, report = check(*BASE, *cluster_queue("firm", preemption=RECLAIMS), *others)
    found = by_name(report["queues"])
    assert done.status == 1, done.output
    assert {
        name: (each["quotas"][0]["most"], each["reclaim"])
        for name, each in found.items()
        if each["outcome"] == "passed"
    } == {
        "firm": ("24", "always"),
        "polite": ("10", "never"),
        "ranked": ("24", "by-priority"),
        "hoarder": ("32", "not-lent"),
    }
    for name in ("empty", "closed", "misspelt"):
        assert (found[name]["outcome"], "Kueue says" in found[name]["message"]) == ("failed", True)

    done, report = check(*BASE, *cluster_queue("firm"), *others, words=["--baseline=out/check.json"])
    assert done.status == 1, done.output
    assert [(each["subject"], each["effect"]) for each in report["differences"]] == [("ClusterQueue firm", "worse")]


def test_example_jobs_compete_and_the_change_for_each_that_waits_is_tried(user):
    shutil.copytree(ROOT / "examples/cluster", user.folder, dirs_exist_ok=True)
    done = user.command("check", "jobs.yaml", "--apply=queues.yaml", "--out=out")
    assert done.status == 1, done.output
    jobs = by_name(json.loads((user.folder / "out/check.json").read_text())["jobs"])
    assert {name: each["state"] for name, each in jobs.items()} == {
        "sweep": "preempted",
        "pretrain": "running",
        "finetune": "running",
        "evaluate": "waiting",
    }
    assert (jobs["sweep"]["preemptedBy"], jobs["pretrain"]["preempted"]) == (["Job pretrain"], ["Job sweep"])
    assert "reclaimWithinCohort from Never to Any" in jobs["evaluate"]["change"]
    assert "nominalQuota" in jobs["sweep"]["change"]


def test_snapshot_is_restored_as_it_was_and_a_job_then_preempts_its_newest_borrower(check, user):
    telling = {"env": [{"name": "KEY", "value": SECRET}]}
    at_work = [
        *(workload("a-new", "red", running=True, created=WHEN.replace("08:", "09:")), pod_of("a-new", "n1")),
        *(workload("b-old", "red", running=True, container=telling), pod_of("b-old", "n1", telling)),
        workload("waits", "red", container=telling),
    ]
    cluster = [*BASE, *cluster_queue("red", 4), *cluster_queue("blue", 4, preemption=RECLAIMS), node("n1", cpu="8")]
    done, report = check(*map(saved, cluster), *at_work, jobs=[job_in("blue", "owner", 1)])
    assert done.status == 0, done.output
    assert report["restored"] == {"running": 2, "waiting": 1, "pods": 2, "nodes": 1, "admitted": [], "evicted": []}
    jobs = by_name(report["jobs"])
    assert {name: each["state"] for name, each in jobs.items()} == {
        "owner": "running",
        "a-new": "preempted",
        "b-old": "running",
        "waits": "waiting",
    }
    assert jobs["owner"]["nodes"] == ["n1"]
    assert not any(SECRET in path.read_text() for path in (user.folder / "out").rglob("*") if path.is_file())


@pytest.mark.nightly
def test_job_with_quota_and_no_room_is_told_who_takes_the_nodes_and_how_many_more_it_needs(check):
    done, report = check(*queues(), node("n1", cpu="8"), pod_of("web", "n1"), jobs=[job_in("main", "train", 4)])
    (found,) = report["jobs"]
    assert (done.status, found["state"], found["change"]) == (1, "unplaced", "add 2 nodes like n1"), done.output
    assert "Pod team/web-0" in found["message"]


@pytest.mark.nightly
def test_devices_are_charged_and_allocated(check, user):
    mappings = [{"name": "example.com/gpu", "deviceClassNames": ["gpu.example.com"]}]
    user.write(
        "config.yaml",
        yaml.safe_dump(
            {"featureGates": {"DynamicResourceAllocation": True}, "resources": {"deviceClassMappings": mappings}}
        ),
    )
    objects = queues()
    group = objects[2]["spec"]["resourceGroups"][0]
    group["coveredResources"].append("example.com/gpu")
    group["flavors"][0]["resources"].append({"name": "example.com/gpu", "nominalQuota": 6})
    devices = {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.example.com", "count": 2}}]}
    template = new(DRA, "ResourceClaimTemplate", "two", "team", spec={"spec": {"devices": devices}})
    claims = [{"name": "gpu", "resourceClaimTemplateName": "two"}]
    jobs = [job(name, resourceClaims=claims) for name in "ab"]
    done, report = check(*objects, template, jobs=jobs, words=["--config=kueue=config.yaml"])
    assert [each["state"] for each in report["jobs"]] == ["running", "waiting"], done.output
    assert report["jobs"][1]["change"].endswith("nominalQuota for example.com/gpu of cpu from 6 to 8")


def test_kueues_provisioning_controller_gets_nodes_from_the_autoscaler_for_a_job_with_a_claim(check):
    updates = {"nodeSelector": [{"key": "example.com/request", "valueFromProvisioningClassDetail": "Name"}]}
    config = {"provisioningClassName": "queued.example.com", "podSetUpdates": updates}
    claims = [{"name": "gpu", "resourceClaimTemplateName": "one"}]
    done, report = check(
        *queues(admissionChecksStrategy={"admissionChecks": [{"name": "gate"}]}),
        admission_check("kueue.x-k8s.io/provisioning-request", "ProvisioningRequestConfig", "flex"),
        new(KUEUE, "ProvisioningRequestConfig", "flex", spec=config),
        node("system", labels={"pool": "system"}),
        jobs=[job("plain"), job("claiming", resourceClaims=claims)],
    )
    assert done.status == 0, done.output
    plain, claiming = (each["nodes"] for each in report["jobs"])
    assert plain != claiming
    assert "system" not in plain + claiming


@pytest.mark.nightly
@pytest.mark.parametrize("has_topology", [False, True])
def test_two_slices_of_four_hosts_get_through_their_life(check, has_topology):
    objects, pool = queues(), "example.com/node-pool"
    template = {
        "spec": job(container={"ports": [{"containerPort": 8471}]}, hostNetwork=True)["spec"]["template"]["spec"]
    }
    if has_topology:
        objects[1]["spec"]["topologyName"] = "tpu"
        levels = [{"nodeLabel": pool}, {"nodeLabel": "kubernetes.io/hostname"}]
        objects.append(new(KUEUE, "Topology", "tpu", spec={"levels": levels}))
        slices = {"podset-slice-required-topology": pool, "podset-slice-size": "4"}
        template["metadata"] = {"annotations": {f"kueue.x-k8s.io/{key}": value for key, value in slices.items()}}
    slice = {
        "name": "slice",
        "replicas": 2,
        "template": {"spec": {"parallelism": 4, "completions": 4, "template": template}},
    }
    exclusive = {} if has_topology else {"alpha.jobset.sigs.k8s.io/exclusive-topology": pool}
    queued = {"kueue.x-k8s.io/queue-name": "main"}
    jobset = new(
        "jobset.x-k8s.io/v1alpha2", "JobSet", "tpu", "team", queued, exclusive, spec={"replicatedJobs": [slice]}
    )
    done, _ = check(*objects, jobs=[jobset])
    assert done.status == 0, done.output
