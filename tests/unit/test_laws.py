"""Each law, against a record that the test writes: a sound job breaks none, and each flaw breaks its own."""

import copy
import itertools
from dataclasses import replace
from pathlib import Path

import pytest
from recorded import known_failure, results

from conformance import labels
from conformance.errors import HarnessError
from conformance.history.record import Change
from conformance.inputs.fieldpaths import put
from conformance.judging import queue_laws
from conformance.judging.failures import Failure
from conformance.judging.judge import Judge
from conformance.judging.known_failures import load_known_failures
from conformance.judging.laws import LAWS, unchecked_laws, violations
from conformance.judging.recording import Expectation, Parties, Recording
from conformance.judging.results import Key
from conformance.judging.verdict import by_method
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import BATCH_JOB, POD, RESOURCE_FLAVOR, WORKLOAD, wrap
from conformance.providers.base import Cluster
from conformance.registry import load_registry
from conformance.scenario.adapter import adapter_for
from conformance.scenario.scenario import Scenario
from conformance.scenario.workspace import Workspace
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from conformance.steps import Step

PLAN = resolve(StackFile())
SHIPPED = load_known_failures(PLAN, load_registry())
PARTIES = Parties.of(PLAN, "mpijob", "coscheduling")
TEST = Key(id="adapter.restore", job="mpijob", gang_scheduler="coscheduling", case="", level="MUST")
WORKERS = "spec.mpiReplicaSpecs.Worker"
READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}


class World:
    """An admitted MPIJob that runs whole: a launcher and two workers of 10m each, on the node of their flavor."""

    def __init__(self):
        gang = PLAN.gang_schedulers["coscheduling"]
        workspace = Workspace(None, Cluster(None, Path()), "run", gang, PLAN.timeouts)
        self.scenario = scenario = Scenario(workspace, adapter_for(PLAN.adapters["mpijob"]), gang)
        self._objects, self._versions = {}, itertools.count(1)
        for kind in (scenario.adapter.kind, WORKLOAD, POD, BATCH_JOB, scenario.pod_group_kind):
            scenario.history.open(kind)
        self._draft = draft = scenario.draft(queue="queue", template={"metadata": {"labels": {"mine": "yes"}}})
        draft.put(f"{WORKERS}.template.spec.containers[0].resources.requests.memory", "1Ki")
        self.job = scenario.adopt(self._add("job", draft.job), draft)
        scenario.active_jobs.append(self.job)
        given = [
            {"name": name, "count": count, "flavors": {"cpu": "right"}, "resourceUsage": {"cpu": f"{10 * count}m"}}
            for name, count in self.job.counts.items()
        ]
        given[1]["resourceUsage"]["memory"] = "2Ki"
        status = {"conditions": [{"type": "Admitted", "status": "True"}], "admission": {"podSetAssignments": given}}
        owned = {"ownerReferences": [{"uid": "job", "controller": True}]}
        self._add("workload", WORKLOAD.new("workload", metadata=owned, status=status))
        gang = {"minMember": 3, "minResources": {"cpu": "30m", "memory": "2Ki"}}
        self._add("gang", scenario.pod_group_kind.new(self.job.name, spec=gang))
        for name in ("launcher-0", "worker-0", "worker-1"):
            self.add_pod(name)

    def _add(self, uid, manifest, type="ADDED", writer=None):
        data = self._objects[uid] = copy.deepcopy(manifest)
        data["metadata"] |= {"uid": uid, "resourceVersion": str(next(self._versions))}
        self.scenario.history.add(type, wrap(data), writer)
        return wrap(data)

    def add_pod(self, name, **spec):
        template = self.scenario.adapter.template(self._draft, name.partition("-")[0])
        spec = template["spec"] | {"nodeName": "right", "nodeSelector": {"flavor": "right"}} | spec
        self._add(name, POD.new(name, metadata=template["metadata"], spec=spec, status=READY))

    def set(self, uid, path, value, writer=None):
        data = copy.deepcopy(self._objects[uid])
        put(data, path, value)
        self._add(uid, data, "MODIFIED", writer)

    def delete(self, uid):
        self._add(uid, self._objects[uid], "DELETED")

    def replace(self, uid):
        self.delete(uid)
        self.add_pod(f"{uid}-again")

    def stop(self):
        self.set("workload", "status", {})
        self.set("job", "spec.runPolicy.suspend", True)
        for name in ("launcher-0", "worker-0", "worker-1"):
            self.delete(name)

    def finish(self, policy):
        self.set("job", "spec.runPolicy.cleanPodPolicy", policy)
        self.set("job", "status.conditions", [{"type": "Succeeded", "status": "True"}])
        self.set("workload", "status.conditions", [])

    @property
    def recording(self):
        scenario, nodes = self.scenario, {name: {"flavor": name} for name in ("right", "wrong")}
        return Recording(
            scenario.history,
            scenario.adapter,
            scenario.gang_setup,
            [self.job],
            flavor_labels=nodes,
            node_labels=nodes,
            waived=scenario.waived,
            has_one_etcd=True,
            parties=PARTIES,
        ).up_to(scenario.history.mark())

    def steps(self, **expectation):
        found = violations(replace(self.recording, expectation=Expectation(**expectation) if expectation else None))
        return [violation.title.removeprefix("always.") for violation in found]

    def results(self, defects=SHIPPED):
        return results(Judge(defects, TEST), self.recording)


@pytest.fixture
def world():
    return World()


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
        {"name": "worker", "count": 1, "flavors": {"cpu": "right"}, "resourceUsage": {"cpu": "10m", "memory": "1Ki"}},
    ),
    "charged-for-what-runs: the worker Pods are larger than those admitted": (
        "workload",
        "status.admission.podSetAssignments[1].resourceUsage.memory",
        None,
    ),
    "charged-for-what-runs: the launcher Pods are smaller than those admitted": (
        "workload",
        "status.admission.podSetAssignments[0].resourceUsage.memory",
        "1Ki",
    ),
    "pods-on-their-flavor: a worker Pod is on a node of another flavor": ("worker-1", "spec.nodeName", "wrong"),
    "user-spec-survives: what the user wrote is lost from a template's labels": (
        "job",
        f"{WORKERS}.template.metadata.labels.mine",
        None,
    ),
    "gang-matches-job: minMember is not the gang's size": ("gang", "spec.minMember", 2),
    "gang-matches-job: minResources is less than the gang requests": ("gang", "spec.minResources.memory", None),
    "gang-matches-job: minResources is more than the gang requests": ("gang", "spec.minResources.cpu", "40m"),
    "makes-progress: a Pod of the whole job does not start": ("worker-0", "status.phase", "Pending"),
    "makes-progress: the job lacks a worker Pod": ("worker-0", "status.phase", "Failed"),
}


def test_sound_job_breaks_nothing(world):
    assert world.steps(may_stop=0, admissible=True) == []


@pytest.mark.parametrize("step", FLAWS)
def test_flaw_breaks_its_law_alone(world, step):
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
    world.set("gang", "spec", {"minMember": 2, "minResources": {"cpu": "20m", "memory": "2Ki"}})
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


def test_broken_law_is_a_result_of_its_own_and_marks_no_method(world):
    world.set("gang", "spec.minMember", 2)
    own, law = results = world.results()
    assert (own.outcome, law.outcome, law.component) == ("passed", "failed", "mpi-operator")
    assert (law.name, law.test_name) == ("always.gang-matches-job/mpijob/coscheduling/adapter.restore", own.name)
    assert [row.outcome for row in by_method(results, {"adapter.restore": "RestorePodSetsInfo"})] == ["passed"]


def test_waived_law_has_no_result(world):
    world.set("gang", "spec.minMember", 2)
    world.scenario.waive("always.gang-*", "the test shrinks the gang")
    assert [result.id for result in world.results()] == ["adapter.restore"]


@pytest.mark.parametrize(("glob", "reason"), [("always.misspelt", "a reason"), ("always.*", " ")])
def test_waiver_needs_a_law_and_a_reason(world, glob, reason):
    world.scenario.waive(glob, reason)
    with pytest.raises(HarnessError, match="must name a law and give a reason"):
        world.steps()


def test_violation_that_a_known_defect_explains_leaves_a_result(world):
    label = f"{WORKERS}.template.metadata.labels.later"
    world.set("job", label, "yes", writer=FIELD_MANAGER)
    world.job.intent.put(label, "yes")
    world.set("job", label, None)
    assert [(result.outcome, result.known_failure) for result in world.results()[1:]] == [("known-failure", "D20")]
    world.set("job", f"{WORKERS}.template.metadata.labels.mine", None)
    assert [(result.outcome, result.component) for result in world.results()[1:]] == [("failed", "kueue")]


@pytest.mark.parametrize(
    "keys",
    [
        {"signature": {"step": "always.gang-matches-job: The PodGroup's size", "state": "PodGroup"}},
        {"signature": {"step": "never", "log": "x"}, "invariants": [{"step": "job: minMember is not", "state": "Pod"}]},
    ],
)
def test_users_entry_matches_a_law_by_its_wording(world, keys):
    world.set("gang", "spec.minMember", 2)
    own, law = world.results([known_failure(**keys)])
    assert (own.stale, law.outcome) == ([], "known-failure")


NEEDLESS = ["no-needless-restart: a running Pod is stopped without need"]


def test_later_action_or_eviction_does_not_excuse_a_restart(world):
    world.replace("worker-0")
    world.scenario.history.note("drains the queue")
    world.set("workload", "status.conditions[0]", {"type": "Evicted", "status": "True"})
    world.set("job", "spec.runPolicy.suspend", True)
    for name in ("launcher-0", "worker-0-again", "worker-1"):
        world.delete(name)
    assert world.steps() == NEEDLESS


@pytest.mark.parametrize(
    ("action", "excuses"),
    [
        ({}, True),
        ({"target": "job"}, True),
        ({"target": "job", "may_stop": 2}, True),
        ({"target": "job", "may_stop": 1}, False),
        ({"harmless": True}, False),
        ({"target": "neighbour"}, False),
    ],
)
def test_earlier_action_excuses_only_the_stops_that_it_calls_for(world, action, excuses):
    world._add("neighbour", POD.new("neighbour", metadata={"labels": {labels.JOB: "another"}}))
    world.scenario.history.note("acts", **action)
    world.replace("worker-0")
    world.replace("worker-1")
    assert world.steps() == ([] if excuses else NEEDLESS)


@pytest.mark.parametrize(("least", "lost"), [(1, False), (None, True)])
def test_partial_admission_is_no_loss_of_the_users_size(world, least, lost):
    world.job.intent.put(f"{WORKERS}.replicas", 4)
    world.set("workload", "spec.podSets", [{"name": "worker", "count": 4, "minCount": least}])
    assert world.steps() == ["user-spec-survives: what the user wrote is lost from the spec"] * lost


@pytest.mark.parametrize(
    ("spec", "step"),
    [
        ({"nodeSelector": {}}, "a worker Pod lacks part of its template or flavor"),
        ({"tolerations": []}, "a worker Pod lacks part of its template or flavor"),
        (
            {
                "tolerations": [
                    {"key": f"{labels.DOMAIN}/{name}", "operator": "Exists"} for name in ("worker", "launcher")
                ]
            },
            "a worker Pod has part of another template or flavor",
        ),
        ({"nodeSelector": {"flavor": "right", "added-by": "the-cluster"}}, None),
    ],
)
def test_pod_is_its_template_and_its_flavor(world, spec, step):
    world.delete("worker-0")
    world.add_pod("worker-2", **spec)
    assert world.steps(may_stop=1) == ([f"pods-match-template: {step}"] if step else [])


def test_reclaimed_pod_is_no_longer_charged(world):
    world.set("workload", "status.reclaimablePods", [{"name": "worker", "count": 1}])
    assert world.steps() == ["charged-for-what-runs: the worker Pods are more than those admitted"]


def test_quantity_may_be_respelt(world):
    world.set("job", f"{WORKERS}.template.spec.containers[0].resources.requests.memory", "1024")
    assert world.steps() == []


def test_evicted_job_without_pods_must_give_up_its_quota(world):
    world.stop()
    world.set(
        "workload", "status.conditions", [{"type": each, "status": "True"} for each in ("QuotaReserved", "Evicted")]
    )
    assert world.steps(admissible=False) == ["quota-is-returned: an evicted job that has no Pod keeps its quota"]


def test_finished_job_must_give_up_its_quota(world):
    world.finish("None")
    world.set("workload", "status.conditions", [{"type": "QuotaReserved", "status": "True"}])
    assert world.steps() == ["quota-is-returned: a finished job keeps its quota"]


def test_admitted_job_must_be_started(world):
    admitted = world.job.workload.now.get("status")
    world.stop()
    world.set("workload", "status", admitted)
    assert world.steps(admissible=False) == ["makes-progress: the job is not started"]


def start_again(world, admitted):
    status, spec = world.job.workload.now.get("status"), world.job.now.get("spec")
    world.stop()
    if admitted:
        world.set("workload", "status", status)
    started = copy.deepcopy(spec)
    put({"spec": started}, f"{WORKERS}.template.spec.nodeSelector", {"flavor": "right"})
    world.set("job", "spec", started, writer="kueue")


@pytest.mark.parametrize("restored", [True, False])
def test_stop_must_take_out_what_the_start_put_in(world, restored):
    start_again(world, admitted=True)
    world.set("workload", "status", {})
    world.set("job", "spec.runPolicy.suspend", True)
    if restored:
        world.set("job", f"{WORKERS}.template.spec.nodeSelector", None)
    left_over = ["stop-restores-job: the stopped job keeps what its admission added"]
    assert world.steps(admissible=False) == ([] if restored else left_over)


def test_start_without_an_admission_cannot_be_made_good(world):
    start_again(world, admitted=False)
    world.set("job", f"{WORKERS}.template.spec.nodeSelector", None)
    world.set("job", "spec.runPolicy.suspend", True)
    assert world.steps(admissible=False) == ["starts-after-admission: the job is started without an admission"]


@pytest.mark.parametrize(("writes", "loops"), [(3, False), (20, True)])
def test_only_a_write_that_is_repeated_many_times_is_a_loop(world, writes, loops):
    for second in range(writes):
        world.set("job", "status.lastReconcileTime", f"2026-01-01T00:00:{second:02}Z")
    assert world.steps() == ["comes-to-rest: a controller writes the same thing again and again"] * loops


def delete_everything(world):
    world.scenario.history.note("deletes the job", target="job")
    for uid in ("job", "workload", "gang", *(pod.uid for pod in world.job.pods())):
        world.delete(uid)


def loop(world):
    for second in range(20):
        world.set("job", "status.lastReconcileTime", f"2026-01-01T00:00:{second:02}Z")


def replace_worker(world, **spec):
    world.scenario.history.note("deletes a worker", target="worker-0")
    world.delete("worker-0")
    world.add_pod("worker-2", **spec)


LARGER = [{"name": "worker", "resources": {"requests": {"cpu": "20m", "memory": "1Ki"}}}]
BREACHES = {
    "starts-after-admission": lambda world: start_again(world, admitted=False),
    "no-needless-restart": lambda world: world.replace("worker-0"),
    "comes-to-rest": loop,
    "user-spec-survives": lambda world: world.set("job", f"{WORKERS}.template.metadata.labels.mine", None),
    "pods-on-their-flavor": lambda world: replace_worker(world, nodeName="wrong"),
    "pods-match-template": lambda world: replace_worker(world, nodeSelector={}),
    "charged-for-what-runs": lambda world: replace_worker(world, containers=LARGER),
}


def broken(world):
    return {step.partition(":")[0] for step in world.steps()}


def test_deleting_a_sound_job_breaks_nothing(world):
    delete_everything(world)
    assert world.steps() == []


@pytest.mark.parametrize("law", BREACHES)
def test_deleting_a_job_undoes_no_breach_of_safety(world, law):
    BREACHES[law](world)
    assert law in broken(world)
    delete_everything(world)
    assert law in broken(world)


@pytest.mark.parametrize(
    "law", ["comes-to-rest", "pods-on-their-flavor", "pods-match-template", "charged-for-what-runs"]
)
def test_stopping_a_job_undoes_no_breach_of_safety(world, law):
    BREACHES[law](world)
    world.scenario.history.note("drains the queue")
    world.set("workload", "status", {})
    world.set("job", "spec.runPolicy.suspend", True)
    for pod in world.job.pods():
        world.delete(pod.uid)
    assert law in broken(world)


def test_former_pod_may_have_run_on_any_admission_of_its_job(world):
    world.scenario.history.note("drains the queue")
    for number in range(2):
        world.set("workload", f"status.admission.podSetAssignments[{number}].flavors.cpu", "wrong")
    delete_everything(world)
    assert world.steps() == []


def test_known_defect_is_recognised_in_a_pod_that_has_gone(world):
    replace_worker(world, nodeSelector={})
    delete_everything(world)
    signature = {"stepId": "always.pods-match-template/lacks-worker", "state": "Pod[?!(spec.nodeSelector)]"}
    entry = known_failure(requirements=["quota.drain"], signature=signature, invariants=[signature])
    assert [result.known_failure for result in world.results([entry])] == [None, "X"]
    assert world.results([entry.model_copy(update={"pod_sets": ["launcher"]})])[1].outcome == "failed"


@pytest.mark.parametrize(("component", "outcome"), [("mpi-operator", "known-failure"), ("kueue", "failed")])
def test_known_defect_excuses_no_former_pod_that_another_component_got_wrong(world, component, outcome):
    replace_worker(world, nodeSelector={})
    delete_everything(world)
    signature = {"stepId": "always.pods-match-template/lacks-worker", "state": "Pod[?!(spec.nodeSelector)]"}
    entry = known_failure(component=component, signature={"step": "never", "log": "x"}, invariants=[signature])
    _, law = world.results([entry])
    assert (law.outcome, law.component) == (outcome, "mpi-operator")


@pytest.mark.parametrize(("component", "outcome"), [("mpi-operator", "known-failure"), ("kueue", "failed")])
def test_signature_that_names_a_law_excuses_no_other_components_breach(world, component, outcome):
    world.set("gang", "spec.minMember", 2)
    entry = known_failure(component=component, signature={"step": "always.gang-matches-job", "state": "PodGroup"})
    _, law = world.results([entry])
    assert (law.outcome, law.component) == (outcome, "mpi-operator")


def test_known_defect_that_ends_a_test_hides_no_earlier_breach(world):
    start_again(world, admitted=False)
    signature = {"stepId": "own.step", "state": "MPIJob"}
    entry = known_failure(signature=signature)
    own, law = results(Judge([entry], TEST), world.recording, Failure(Step.parse("[own.step] it holds"), ""))
    assert (own.known_failure, law.id, law.outcome) == ("X", "always.starts-after-admission", "failed")


def test_result_names_the_laws_that_had_nothing_to_look_at(world):
    (running,) = world.results()
    assert {law.removeprefix("always.") for law in running.vacuous_laws} == {
        "suspended-means-no-pods",
        "quota-is-returned",
        "stop-restores-job",
        "quota-is-kept",
        "metrics-agree",
        "fits-topology",
        "packs-closely",
        "provisions",
        "dispatches",
        *(law.id.removeprefix("always.") for law in queue_laws.LAWS),
    }
    (without_jobs,) = results(Judge([], TEST), replace(world.recording, jobs=[]))
    assert without_jobs.vacuous_laws == list(LAWS)


def test_law_that_cannot_be_checked_is_named_and_checks_what_it_can(world):
    assert unchecked_laws(world.recording) == {}
    start_again(world, admitted=False)
    unordered = replace(world.recording, has_one_etcd=False)
    assert list(results(Judge([], TEST), unordered)[0].unchecked_laws) == ["always.starts-after-admission"]
    assert "always.starts-after-admission" not in {violation.law for violation in violations(unordered)}
    unordered.jobs[0].workload.versions = list
    assert "always.starts-after-admission" in {violation.law for violation in violations(replace(unordered))}


def test_wrong_charge_for_pods_that_are_as_their_job_says_is_kueues(world):
    world.set(*FLAWS["charged-for-what-runs: the worker Pods are more than those admitted"])
    assert [result.component for result in world.results()[1:]] == ["kueue"]


def test_start_without_an_admission_is_put_down_to_its_writer(world):
    start_again(world, admitted=False)
    (law,) = (result for result in world.results() if result.id == "always.starts-after-admission")
    assert law.component == "kueue"


def test_former_pod_need_not_have_what_its_flavor_was_given_later(world):
    toleration = {"key": "later", "operator": "Exists"}
    first = Change(0, 0, "ADDED", wrap(RESOURCE_FLAVOR.new("right", metadata={"uid": "flavor"}, spec={})))
    delete_everything(world)
    recording = replace(world.recording, flavor_tolerations={"right": [toleration]}, queue_specs=[first])
    assert {violation.law for violation in violations(recording)} == {"always.pods-match-template"}
    edited = wrap(first.object.data | {"spec": {"tolerations": [toleration]}})
    second = Change(recording.history.mark(), 0, "MODIFIED", edited)
    assert violations(replace(recording, queue_specs=[first, second])) == []


@pytest.mark.parametrize(("writers", "component"), [(["kueue"], "kueue"), (["kueue", "mpi-operator"], None)])
def test_loop_is_put_down_to_its_writer_unless_two_undo_each_other(world, writers, component):
    for _ in range(10):
        for writer in writers:
            world.set("job", "metadata.annotations.last", writer, writer=writer)
    assert [(result.id, result.component) for result in world.results()[1:]] == [("always.comes-to-rest", component)]


def test_pods_of_a_finished_job_need_not_follow_an_edit_of_its_template(world):
    world.finish("None")
    world.set("job", "spec.runPolicy.suspend", True, writer=FIELD_MANAGER)
    request = f"{WORKERS}.template.spec.containers[0].resources.requests.cpu"
    world.set("job", request, "5m", writer=FIELD_MANAGER)
    world.job.intent.put(request, "5m")
    world.set("job", "spec.runPolicy.suspend", False, writer=FIELD_MANAGER)
    assert world.steps() == []
