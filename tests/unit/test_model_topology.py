"""The model of topology: which assignments it rejects, and when a waiting Workload is owed one."""

import itertools
from collections import Counter
from random import Random

import pytest
from queue_states import admitted, condition, queue, state, symptom, uid, waiting

from conformance.model import admission, placement, preemption, room
from conformance.model.topology_request import placement_in
from conformance.model.workload import Workload

TAINT = {"key": "closed", "effect": "NoSchedule"}
WITHIN = {"withinClusterQueue": "LowerPriority"}
RACK = {"required": "rack"}


def racks(*sizes, levels=("rack", "host"), **changes):
    """The nodes of the first rack are a0, a1 and so on. `changes` has further fields for some."""
    objects = {"Topology/t": {"levels": list(levels)}, "ResourceFlavor/f": {"topologyName": "t"}}
    for rack, of_nodes in zip("abc", sizes, strict=False):
        for number, cpu in enumerate(of_nodes):
            fields = {"labels": {"rack": rack}, "allocatable": {"cpu": cpu, "pods": 9}}
            objects[f"Node/{rack}{number}"] = fields | changes.get(f"{rack}{number}", {})
    return objects | {"q": queue(99, None, preemption=WITHIN)}


def wants(name, count, request=None, priority=0, **of_pods):
    return waiting(name, "q", 1, priority, pod_set={"count": count, "topologyRequest": request or {}, **of_pods})


def group(workers, leader_cpu=1, **of_leader):
    request = {"topologyRequest": RACK | {"podSetGroupName": "g"}}
    leader = {"name": "leader", "requests": {"cpu": leader_cpu}, **request, **of_leader}
    return waiting("w", "q", 1, podSets=[{"count": workers, "requests": {"cpu": 1}, **request}, leader])


def on(workload, *hosts, level="kubernetes.io/hostname", **status):
    """Admitted, with so many Pods on each host for each of its pod sets."""
    made = admitted(workload, **status)
    for given, counts in zip(made["status"]["admission"]["podSetAssignments"], hosts, strict=True):
        values = [{"individual": {"roots": list(counts)}}]
        part = {"domainCount": len(counts), "valuesPerLevel": values, "podCounts": {"individual": [*counts.values()]}}
        given["topologyAssignment"] = {"levels": [level], "slices": [part]}
    return made


def verdict(objects, workload, *hosts, others=(), before=None, failed=(), **options):
    placed = Workload(on(workload, *hosts, **options))
    return symptom(placement.to_assignment(state(objects, *others), Workload(before or workload), placed, {*failed}))


def owed(objects, *workloads):
    return [symptom(each) for each in admission.to_waiting(state(objects, *workloads))]


def test_assignment_is_read_in_each_form_that_the_api_shows():
    blocks = {"universal": "block-1"}
    names = {"individual": {"prefix": "rack-", "roots": ["1", "2"], "suffix": "x"}}
    parts = [
        {"domainCount": 2, "valuesPerLevel": [blocks, names], "podCounts": {"individual": [4, 2]}},
        {"domainCount": 1, "valuesPerLevel": [blocks, {"universal": "last"}], "podCounts": {"universal": 3}},
    ]
    expected = {("block-1", "rack-1x"): 4, ("block-1", "rack-2x"): 2, ("block-1", "last"): 3}
    assert placement_in({"topologyAssignment": {"slices": parts}}) == expected


@pytest.mark.parametrize(
    ("hosts", "expected"),
    [
        ({"a0": 2, "a1": 1}, None),
        ({"a0": 2}, "count"),
        ({"a0": 3}, "overfull"),
        ({"a0": 2, "b0": 1}, "level"),
        ({"a0": 2, "gone": 1}, "unfit-node"),
    ],
)
def test_each_pod_has_a_place_with_room_in_one_rack(hosts, expected):
    assert verdict(racks([2, 2], [2]), wants("w", 3, RACK), hosts) == expected


@pytest.mark.parametrize(
    ("node", "of_pods", "expected"),
    [
        ({"ready": False}, {}, "unfit-node"),
        ({"unschedulable": True}, {}, "unfit-node"),
        ({"taints": [TAINT]}, {}, "unfit-node"),
        ({"taints": [TAINT]}, {"tolerations": [{"operator": "Exists"}]}, None),
        ({"taints": [TAINT | {"effect": "PreferNoSchedule"}]}, {}, None),
        ({}, {"nodeSelector": {"disk": "ssd"}}, "unfit-node"),
        ({"labels": {}}, {}, "unfit-node"),
        ({"allocatable": {"cpu": 9, "pods": 0}}, {}, "overfull"),
    ],
)
def test_node_must_be_able_to_run_the_pod(node, of_pods, expected):
    objects, workload = racks([1], a0=node), wants("w", 1, **of_pods)
    assert (verdict(objects, workload, {"a0": 1}), owed(objects, workload)) == (expected, [] if expected else ["fits"])


def test_other_workloads_other_pods_and_its_own_pod_sets_take_room():
    pod = {"Pod/p": {"nodeName": "a0", "requests": {"cpu": 1}}}
    assert verdict(racks([1]) | pod, wants("w", 1), {"a0": 1}) == "overfull"
    assert verdict(racks([1]), wants("w", 1), {"a0": 1}, others=[on(wants("x", 1), {"a0": 1})]) == "overfull"
    assert verdict(racks([2, 2]), group(2), {"a0": 2}, {"a0": 1}) == "overfull"


def test_racks_of_one_name_in_two_blocks_are_two_racks():
    blocks = {name: {"labels": {"block": name, "rack": "same"}} for name in ("a0", "a1")}
    objects = racks([1, 1], levels=("block", "rack", "host"), **blocks)
    assert verdict(objects, wants("w", 2, RACK), {"a0": 1, "a1": 1}) == "level"
    assert owed(objects, wants("w", 2, RACK)) == []


def test_rack_without_a_level_of_hosts_may_or_may_not_count_as_one_node():
    objects, large = racks([1, 1], levels=["rack"]), waiting("w", "q", 2)
    assert (verdict(objects, large, {"a": 1}, level="rack"), owed(objects, large)) == (None, [])


@pytest.mark.parametrize(("hosts", "expected"), [({"a0": 2, "a1": 2}, None), ({"a0": 3, "a1": 1}, "slices")])
def test_slice_stays_in_its_domain(hosts, expected):
    sliced = wants("w", 4, RACK | {"podSetSliceRequiredTopology": "host", "podSetSliceSize": 2})
    assert verdict(racks([3, 3]), sliced, hosts) == expected
    assert (owed(racks([3, 3]), sliced), owed(racks([3, 1]), sliced)) == (["fits"], [])


def test_leader_shares_its_workers_rack_on_a_node_that_suits_it():
    assert verdict(racks([2], [2]), group(2), {"a0": 2}, {"b0": 1}) == "level"
    assert verdict(racks([3]), group(2, nodeSelector={"disk": "ssd"}), {"a0": 2}, {"a0": 1}) == "unfit-node"
    assert (owed(racks([3, 2]), group(2, 3)), owed(racks([3], [2]), group(2, 3))) == (["fits"], [])


@pytest.mark.parametrize(
    ("hosts", "expected"), [({"a0": 1, "a2": 1}, None), ({"a2": 2}, "moved"), ({"a0": 1, "b0": 1}, "level")]
)
def test_replacement_moves_only_the_pods_of_the_failed_node_within_their_rack(hosts, expected):
    workload = wants("w", 2, RACK)
    before = on(workload, {"a0": 1, "a1": 1})
    assert verdict(racks([1, 1, 2], [1]), workload, hosts, before=before, failed=["a1"]) == expected


@pytest.mark.parametrize(("node", "expected"), [({}, "healthy"), ({"ready": False}, None), ({"taints": [TAINT]}, None)])
def test_only_a_node_that_has_failed_is_named(node, expected):
    before, marked = (on(wants("w", 1), {"a0": 1}, unhealthyNodes=each) for each in ([], [{"name": "a0"}]))
    assert symptom(placement.to_failure(state(racks([1], a0=node)), Workload(before), Workload(marked))) == expected


def test_workload_leaves_a_deleted_node_unless_it_is_being_evicted():
    stranded = on(wants("w", 1), {"gone": 1})
    assert [symptom(each) for each in placement.to_lost_nodes(state(racks([1]), stranded))] == ["lost-node"]
    stranded["status"]["conditions"].append(condition("Evicted"))
    assert list(placement.to_lost_nodes(state(racks([1]), stranded))) == []


@pytest.mark.parametrize(
    ("sizes", "request_", "hosts", "expected"),
    [
        # The two examples of KEP-2724.
        ([[3, 3, 2, 1]], RACK, {"a0": 3, "a1": 3, "a3": 1}, None),
        (
            [[6, 5, 4, 3, 2]],
            RACK | {"podSetSliceRequiredTopology": "host", "podSetSliceSize": 2},
            {"a0": 6, "a2": 4, "a4": 2},
            None,
        ),
        ([[3, 3, 2, 1]], RACK, {"a0": 3, "a1": 1, "a2": 2, "a3": 1}, "scattered"),
        ([[3, 3, 2, 1]], {}, {"a0": 3, "a1": 1, "a2": 2, "a3": 1}, None),
        ([[1, 3]], RACK | {"podSetSliceRequiredTopology": "rack", "podSetSliceSize": 2}, {"a0": 1, "a1": 1}, None),
        ([[2, 1], [2]], {"preferred": "rack"}, {"a0": 2, "b0": 1}, "preferred"),
        ([[2], [2]], {"preferred": "rack"}, {"a0": 2, "b0": 1}, None),
    ],
)
def test_pods_lie_as_close_as_the_nodes_allow(sizes, request_, hosts, expected):
    placed = Workload(on(wants("w", sum(hosts.values()), request_), hosts))
    assert symptom(placement.to_compactness(state(racks(*sizes)), placed)) == expected


@pytest.mark.parametrize(("victim", "expected"), [("a0", None), ("b0", "in-vain")])
def test_victim_must_free_nodes_that_the_preemptor_can_use(victim, expected):
    holders = [on(wants("v" if host == victim else "x", 1), {host: 1}) for host in ("a0", "b0")]
    now = state(racks([2], [1]), wants("p", 2, RACK, 1), *holders)
    assert symptom(preemption.to_preemption(now, preemption.Preemption(uid("p"), uid("v")))) == expected
    assert [symptom(each) for each in admission.to_waiting(now)] == ["could-preempt"]


def test_victim_is_needless_if_another_rack_has_room():
    now = state(racks([2], [2]), wants("p", 2, RACK, 1), on(wants("v", 1), {"a0": 1}))
    assert symptom(preemption.to_preemption(now, preemption.Preemption(uid("p"), uid("v")))) == "needless"


def test_nothing_is_owed_or_rejected_where_the_nodes_are_not_on_record():
    objects = {"ResourceFlavor/f": {"topologyName": "t"}, "q": queue(9)}
    assert (owed(objects, wants("w", 1, RACK)), verdict(objects, wants("w", 1, RACK), {"a0": 1})) == ([], None)


@pytest.mark.parametrize("seed", range(40))
def test_workload_has_room_exactly_if_some_assignment_is_accepted(seed):
    random = Random(seed)
    objects = racks(*([random.randint(0, 3) for _ in range(2)] for _ in range(2)))
    slices = {"podSetSliceRequiredTopology": random.choice(["rack", "host"]), "podSetSliceSize": 2}
    count = random.choice([2, 4])
    workload = wants("w", count, random.choice([{}, RACK, {"preferred": "rack"}]) | random.choice([{}, slices]))
    every_way = itertools.combinations_with_replacement(["a0", "a1", "b0", "b1"], count)
    is_accepted = any(not verdict(objects, workload, Counter(hosts)) for hosts in every_way)
    now = state(objects, workload)
    assert room.surely_has_room(now, now.workloads[0], now.tree.queues["q"]) is is_accepted
    assert room.may_have_room(now, now.workloads[0], ["f"], ()) is is_accepted
