"""What `check` says of a set-up and of a Workload that waits, from the objects alone."""

import pytest
from check_files import KUEUE, WHEN, cluster_queue, new, node, pod_of, queues, saved, workload

from conformance.check.cluster.changes import in_words
from conformance.check.cluster.diagnosis import Diagnoser
from conformance.check.cluster.queues import Queues
from conformance.check.cluster.soundness import remarks_on
from conformance.kube.objects import Object

BASE = queues(namespace_labels={"kubernetes.io/metadata.name": "team"})[:2]
ACTIVE = {"conditions": [{"type": "Active", "status": "True"}]}
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
LATER = WHEN.replace("08:", "09:")


class Listing:
    """Stands for a client of a cluster on which every queue is active."""

    def __init__(self, manifests):
        self._found = [Object({"status": ACTIVE} | saved(each)) for each in manifests]

    def serves(self, kind):
        return True

    def find(self, kind):
        return [each for each in self._found if each.kind == kind]


def diagnosis(objects, *workloads, pods=()):
    """Of the last Workload."""
    names = {each["metadata"]["uid"]: each["metadata"]["name"] for each in workloads}
    now = Diagnoser(Queues(Listing([*BASE, *objects]), {}), map(Object, workloads), map(Object, pods), names.get)
    found = now.of(now.workloads[workloads[-1]["metadata"]["uid"]])
    changes = [in_words(found.changes[kind]) for kind in sorted(found.changes) if found.changes[kind]]
    return "\n".join(found.reasons), changes, found.is_hopeless


def test_owner_whose_quota_is_borrowed_is_told_who_holds_it_and_which_policy_keeps_it_out():
    objects = [*cluster_queue("red"), *cluster_queue("blue")]
    reasons, changes, is_hopeless = diagnosis(objects, workload("big", "red", 4, True), workload("w", "blue", 2))
    assert "held by big (16 in red, borrowing)" in reasons
    assert "reclaimWithinCohort is Never" in reasons
    assert changes == [
        "in ClusterQueue blue, change preemption.reclaimWithinCohort from Never to Any",
        "in ClusterQueue blue, change the nominalQuota for cpu of cpu from 8 to 16",
    ]
    assert not is_hopeless


@pytest.mark.parametrize(
    ("red", "blue", "reason", "change"),
    [
        (
            {"borrowingLimit": 1},
            {},
            "red has a borrowingLimit of 1",
            "red, change the borrowingLimit for cpu of cpu from 1 to 4",
        ),
        ({}, {"lendingLimit": 3}, "blue keeps 5 unused", "blue, change the lendingLimit for cpu of cpu from 3 to 4"),
    ],
)
def test_limit_is_named_and_raised_by_just_what_is_lacking(red, blue, reason, change):
    objects = [*cluster_queue("red", limits=red), *cluster_queue("blue", limits=blue)]
    reasons, changes, is_hopeless = diagnosis(objects, workload("w", "red", 3))
    assert reason in reasons
    assert changes[0].endswith(change)
    assert is_hopeless


def test_queue_that_reclaims_needs_only_the_nominal_quota_for_the_workload():
    objects = [*cluster_queue("red"), *cluster_queue("blue", preemption={"reclaimWithinCohort": "Any"})]
    _, changes, _ = diagnosis(objects, workload("big", "red", 4, True), workload("w", "blue", 3))
    assert changes == ["in ClusterQueue blue, change the nominalQuota for cpu of cpu from 8 to 12"]


def test_limit_is_not_raised_where_the_cohort_has_nothing_unused():
    objects = [*cluster_queue("red", limits={"borrowingLimit": 1}), *cluster_queue("blue")]
    _, changes, _ = diagnosis(objects, workload("own", "blue", 2, True), workload("w", "red", 3))
    assert not any("borrowingLimit" in each for each in changes)


def test_preemption_within_the_queue_is_proposed_only_against_lower_priorities():
    objects, holder = cluster_queue("red", cohort=None), workload("first", "red", 2, True)
    assert "withinClusterQueue" in diagnosis(objects, holder, workload("w", "red", priority=1))[1][0]
    assert "withinClusterQueue" not in diagnosis(objects, holder, workload("w", "red"))[1][0]


def test_workload_that_fits_behind_a_strict_head_is_told_of_that():
    objects = cluster_queue("red", cohort=None, queueingStrategy="StrictFIFO")
    reasons, changes, _ = diagnosis(objects, workload("head", "red", 9), workload("w", "red", created=LATER))
    assert reasons == "ClusterQueue red is StrictFIFO, and head is ahead of it"
    assert changes == ["in ClusterQueue red, change queueingStrategy from StrictFIFO to BestEffortFIFO"]


def test_charge_that_kueue_has_written_counts_and_not_the_pods_requests():
    waiting = workload("w", "red") | {"status": {"resourceRequests": [{"name": "main", "resources": {"credits": "3"}}]}}
    reasons, changes, is_hopeless = diagnosis(cluster_queue("red"), waiting)
    assert (reasons, is_hopeless) == ("it asks for credits, which ClusterQueue red has no quota for", True)
    assert changes == ["in ClusterQueue red, add credits to the coveredResources"]


def test_workload_that_fits_gets_no_invented_reason():
    assert diagnosis(cluster_queue("red"), workload("w", "red")) == ("", [], False)


def test_topology_names_the_roomiest_domain_who_is_in_it_and_the_nodes_to_add():
    levels = [{"nodeLabel": "rack"}, {"nodeLabel": "kubernetes.io/hostname"}]
    flavor = new(KUEUE, "ResourceFlavor", "racks", spec={"nodeLabels": {"pool": "cpu"}, "topologyName": "t"})
    room = {**READY, "allocatable": {"cpu": "8", "pods": "9"}}
    nodes = [node(name, labels={"rack": name[:2]}, status=room) for name in ("r1a", "r1b", "r2a")]
    objects = [
        new(KUEUE, "Topology", "t", spec={"levels": levels}),
        flavor,
        *nodes,
        *cluster_queue("red", 99, flavor="racks"),
    ]
    waiting = workload("w", "red", 4)
    waiting["spec"]["podSets"][0]["topologyRequest"] = {"required": "rack"}
    reasons, changes, is_hopeless = diagnosis(objects, waiting, pods=[pod_of("web", "r1a")])
    assert reasons.splitlines() == [
        "its pod set main needs room within one rack for 4 Pods of 4 cpu, and the most is in r1, for 3",
        "the cpu there is held by Pod team/web-0 (4)",
    ]
    assert (changes, is_hopeless) == (["add 1 node like r1a"], False)


def remarks(*objects):
    found = remarks_on(Queues(Listing([*BASE, *objects]), {}), {}, any(each["kind"] == "Node" for each in objects))
    faults = {subject.name: "\n".join(each.faults) for subject, each in found.items() if each.faults}
    return faults, {subject.name: "\n".join(each.warnings) for subject, each in found.items() if each.warnings}


def cohort(name, **spec):
    return new(KUEUE, "Cohort", name, spec=spec)


def test_sound_set_up_gets_no_remark():
    assert remarks(
        *cluster_queue("team-1", cohort="lab-1"), *cluster_queue("team-2", cohort="lab-2"), node("n", status=READY)
    ) == ({}, {})


@pytest.mark.parametrize(
    ("objects", "name", "said"),
    [
        (cluster_queue("a", flavor="cpuu"), "a", "'cpuu' does not exist; did you mean 'cpu'"),
        (cluster_queue("a", namespaceSelector=None), "a", "it has no namespaceSelector"),
        (cluster_queue("a", namespaceSelector={"matchLabels": {"k": "v"}}), "a", "does not take team"),
        (cluster_queue("a")[1:], "a", "its ClusterQueue 'a' does not exist"),
        (
            [*cluster_queue("a", cohort="x"), cohort("x", parentName="y"), cohort("y", parentName="x")],
            "a",
            "x -> y -> x",
        ),
        ([new(KUEUE, "ResourceFlavor", "f", spec={"topologyName": "t"})], "f", "its Topology 't' does not exist"),
        (
            [*cluster_queue("a"), node("n", labels={"pool": "gpu"})],
            "cpu",
            "none of your Nodes has its labels: pool=cpu",
        ),
        ([*cluster_queue("a"), node("n", status=READY, unschedulable=True)], "cpu", "is cordoned or not ready"),
        (
            cluster_queue("a", admissionChecksStrategy={"admissionChecks": [{"name": "k", "onFlavors": ["x"]}]}),
            "a",
            "is for 'x'",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fault_is_named(objects, name, said):
    assert said in remarks(*objects)[0][name]


def test_what_may_be_intended_is_a_warning():
    lender = cluster_queue("lender", namespaceSelector=None)[0]
    spare = new(KUEUE, "ResourceFlavor", "spare")
    faults, warnings = remarks(
        *cluster_queue("a", cohort="research"), *cluster_queue("b", cohort="reserch"), lender, spare
    )
    assert not faults
    assert "did you mean 'research'" in warnings["reserch"]
    assert {"lender", "spare"} <= warnings.keys()
