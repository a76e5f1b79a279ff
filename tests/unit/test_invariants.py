"""Each invariant, against a record that the test writes: a sound job breaks none, and each flaw breaks its own."""

import copy
import itertools
from pathlib import Path

import pytest

from conformance import labels
from conformance.errors import HarnessError, Violation
from conformance.inputs.fieldpaths import put
from conformance.invariants.checking import breaches, uphold
from conformance.invariants.rules import INVARIANTS
from conformance.invariants.situation import Expectation
from conformance.kube.objects import BATCH_JOB, NODE, POD, WORKLOAD, wrap
from conformance.providers.base import Cluster
from conformance.scenario.opening import new_scenario
from conformance.scenario.queues import Flavor
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}


class World:
    """An admitted MPIJob that runs whole: a launcher and two workers of 10m each, on the node of their flavor."""

    def __init__(self):
        cluster = Cluster(None, Path(), frozenset())
        self.scenario = scenario = new_scenario(resolve(StackFile()), None, cluster, "run", "mpijob", "coscheduling")
        scenario.workspace.recorder.catch_up = lambda: None
        scenario.history.timeout = 0
        scenario.flavors["right"] = Flavor("right", {"flavor": "right"})
        scenario.nodes.simulated = [wrap(NODE.new(n, metadata={"labels": {"flavor": n}})) for n in ("right", "wrong")]
        self._objects, self._versions = {}, itertools.count(1)
        for kind in (scenario.adapter.kind, WORKLOAD, POD, BATCH_JOB, scenario.pod_group_kind):
            scenario.history.open(kind)
        self._draft = draft = scenario.draft(queue="queue", template={"metadata": {"labels": {"mine": "yes"}}})
        self.job = scenario.adopt(self._add("job", draft.job), draft)
        scenario.active_jobs.append(self.job)
        given = [
            {"name": name, "count": count, "flavors": {"cpu": "right"}, "resourceUsage": {"cpu": f"{10 * count}m"}}
            for name, count in self.job.counts.items()
        ]
        status = {"conditions": [{"type": "Admitted", "status": "True"}], "admission": {"podSetAssignments": given}}
        owned = {"ownerReferences": [{"uid": "job", "controller": True}]}
        self._add("workload", WORKLOAD.new("workload", metadata=owned, status=status))
        gang = {"minMember": 3, "minResources": {"cpu": "30m"}}
        self._add("gang", scenario.pod_group_kind.new(self.job.name, spec=gang))
        for name in ("launcher-0", "worker-0", "worker-1"):
            self.add_pod(name)

    def _add(self, uid, manifest, type="ADDED"):
        data = self._objects[uid] = copy.deepcopy(manifest)
        data["metadata"] |= {"uid": uid, "resourceVersion": str(next(self._versions))}
        self.scenario.history.add(type, wrap(data))
        return wrap(data)

    def add_pod(self, name):
        template = self.scenario.adapter.template(self._draft, name.partition("-")[0])
        spec = template["spec"] | {"nodeName": "right"}
        self._add(name, POD.new(name, metadata=template["metadata"], spec=spec, status=READY))

    def set(self, uid, path, value):
        data = copy.deepcopy(self._objects[uid])
        put(data, path, value)
        self._add(uid, data, "MODIFIED")

    def delete(self, uid):
        self._add(uid, self._objects[uid], "DELETED")

    def replace(self, uid):
        self.delete(uid)
        self.add_pod(f"{uid}-again")

    def stop(self):
        self.set("job", "spec.runPolicy.suspend", True)
        for name in ("launcher-0", "worker-0", "worker-1"):
            self.delete(name)

    def finish(self, policy):
        self.set("job", "spec.runPolicy.cleanPodPolicy", policy)
        self.set("job", "status.conditions", [{"type": "Succeeded", "status": "True"}])
        self.set("workload", "status.conditions", [])

    def steps(self, **expectation):
        found = breaches(self.scenario, self.job, Expectation(**expectation), INVARIANTS.values())
        return [breach.step.removeprefix("always.") for breach in found]


@pytest.fixture
def world():
    return World()


WORKERS = "spec.mpiReplicaSpecs.Worker"
FLAWS = {
    "suspended-means-no-pods: a Pod outlives the suspension": ("job", "spec.runPolicy.suspend", True),
    "pods-have-quota: a Pod lives without an admitted Workload": ("workload", "status.conditions", []),
    "charged-for-what-runs: the launcher Pods are larger than those admitted": (
        "launcher-0",
        "spec.containers[0].resources.requests.cpu",
        "11m",
    ),
    "charged-for-what-runs: the worker Pods are more than those admitted": (
        "workload",
        "status.admission.podSetAssignments[1]",
        {"name": "worker", "count": 1, "resourceUsage": {"cpu": "10m"}},
    ),
    "pods-on-their-flavor: a worker Pod is on a node of another flavor": ("worker-1", "spec.nodeName", "wrong"),
    "user-spec-survives: what the user wrote is lost from a template's labels": (
        "job",
        f"{WORKERS}.template.metadata.labels.mine",
        None,
    ),
    "gang-matches-job: minMember is not the gang's size": ("gang", "spec.minMember", 2),
    "gang-matches-job: minResources is less than the gang requests": ("gang", "spec.minResources.cpu", "20m"),
    "gang-matches-job: minResources is more than the gang requests": ("gang", "spec.minResources.cpu", "40m"),
    "makes-progress: a Pod of the whole job does not start": ("worker-0", "status.phase", "Pending"),
    "makes-progress: the job lacks a worker Pod": ("worker-0", "status.phase", "Failed"),
}


def test_sound_job_breaks_nothing(world):
    assert world.steps(may_stop=0, admissible=True) == []


@pytest.mark.parametrize("step", FLAWS)
def test_flaw_breaks_its_invariant_alone(world, step):
    world.set(*FLAWS[step])
    assert world.steps(may_stop=0) == [step]


@pytest.mark.parametrize(("may_stop", "broken"), [(0, True), (1, False), (None, False)])
def test_replaced_pod_needs_an_action_that_called_for_it(world, may_stop, broken):
    world.replace("worker-0")
    assert world.steps(may_stop=may_stop) == ["no-needless-restart: a running Pod is stopped without need"] * broken


def test_pod_that_the_test_ended_keeps_its_place(world):
    world.set("worker-0", f'metadata.annotations."{labels.POD_STATE}"', "failed")
    world.set("worker-0", "status.phase", "Failed")
    assert world.steps() == []


@pytest.mark.parametrize(("policy", "sound"), [("WaitForWorkersReady", True), ("AtStartup", False)])
def test_gang_may_leave_out_only_a_launcher_that_waits_for_it(world, policy, sound):
    world.set("job", "spec.launcherCreationPolicy", policy)
    world.set("gang", "spec", {"minMember": 2, "minResources": {"cpu": "20m"}})
    assert (world.steps() == []) == sound


def test_what_kueue_adds_to_a_template_is_no_loss(world):
    world.set("job", f"{WORKERS}.template.spec.nodeSelector", {"flavor": "right"})
    assert world.steps() == []


@pytest.mark.parametrize("admissible", [True, False])
def test_stopped_job_must_start_only_if_its_queue_is_open(world, admissible):
    world.stop()
    assert world.steps(admissible=admissible) == ["makes-progress: the job is not started"] * admissible


@pytest.mark.parametrize(("policy", "broken"), [("None", False), ("Running", True)])
def test_finished_job_answers_only_to_its_clean_up_policy(world, policy, broken):
    world.finish(policy)
    assert world.steps() == ["makes-progress: the finished job's Pods are not cleaned up"] * broken


def test_breach_fails_the_test_unless_it_is_known_or_waived(world):
    world.set("gang", "spec.minMember", 2)
    with pytest.raises(Violation, match=r"always\.gang-matches-job"):
        uphold(world.scenario, lambda breach: False)
    uphold(world.scenario, lambda breach: True)
    world.scenario.waive("always.gang-*", "the test shrinks the gang")
    uphold(world.scenario, lambda breach: False)


@pytest.mark.parametrize(("glob", "reason"), [("always.misspelt", "a reason"), ("always.*", " ")])
def test_waiver_needs_an_invariant_and_a_reason(world, glob, reason):
    world.scenario.waive(glob, reason)
    with pytest.raises(HarnessError, match="must name an invariant and give a reason"):
        uphold(world.scenario, lambda breach: False)
