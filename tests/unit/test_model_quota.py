"""The model's arithmetic of quota: the worked examples of Kueue's docs, and properties of seeded trees."""

import random

import pytest
from queue_states import FAIR, admitted, cohort, condition, queue, running, state, symptom, waiting

from conformance.model import admission, lifecycle, status
from conformance.model.ledger import READINGS_OF_SHARE, Ledger, Reading
from conformance.model.rules import Rules
from conformance.model.units import Slot
from conformance.model.workload import Workload

CPU = Slot("f", "cpu")
TAINT = {"key": "spot", "effect": "NoSchedule"}


def most_cpu(objects, name, *others):
    now = state(objects, *others)
    return max(cpu for cpu in range(100) if now.least.fits(now.tree.queues[name], {CPU: cpu * 1000}))


def to_reservation(objects, workload, *others, **given):
    return symptom(admission.to_reservation(state(objects, workload, *others), Workload(admitted(workload, **given))))


def idle(objects, *workloads, **options):
    return [symptom(each) for each in admission.to_waiting(state(objects, *workloads, **options))]


@pytest.mark.parametrize(
    ("objects", "name", "most"),
    [
        pytest.param({"a": queue(9, None)}, "a", 9, id="a queue alone"),
        pytest.param({"a": queue(9), "b": queue(12)}, "a", 21, id="borrowing example"),
        pytest.param({"a": queue(9, borrow=1), "b": queue(12)}, "a", 10, id="borrowingLimit"),
        pytest.param({"a": queue(9, borrow=1), "b": queue(12)}, "b", 21, id="no borrowingLimit"),
        pytest.param({"a": queue(9), "b": queue(12, lend=1)}, "a", 10, id="lendingLimit"),
        pytest.param({"a": queue(9), "b": queue(12, lend=1)}, "b", 21, id="no lendingLimit"),
        pytest.param({"a": queue(0), "Cohort/all": cohort(12)}, "a", 12, id="a Cohort's own quota"),
    ],
)
def test_worked_example_of_the_docs_comes_out_right(objects, name, most):
    assert most_cpu(objects, name) == most


@pytest.mark.parametrize("limits", [{"research": {"borrow": 0}}, {"production": {"lend": 0}}])
def test_production_borrows_from_research_and_not_the_reverse_as_in_the_first_story_of_kep_79(limits):
    objects = {"r": queue(4, "research"), "p": queue(6, "production")}
    objects |= {f"Cohort/{name}": cohort(0, "all", **limits.get(name, {})) for name in ("research", "production")}
    assert (most_cpu(objects, "p"), most_cpu(objects, "r")) == (10, 4)


def test_lender_that_uses_what_it_keeps_back_still_lends_up_to_its_limit():
    objects = {"a": queue(9), "b": queue(12, lend=1)}
    assert [most_cpu(objects, "a", running("w", "b", used)) for used in (11, 12)] == [10, 9]


def random_tree(seed):
    draw = random.Random(seed)

    def limits(nominal):
        return {"borrow": draw.choice([None, None, 0, 1, 3]), "lend": draw.choice([None, None, 0, min(nominal, 2)])}

    objects, parents = {"Cohort/c0": cohort(draw.randint(0, 2))}, ["c0"]
    for number in range(1, draw.randint(1, 4)):
        objects[f"Cohort/c{number}"] = cohort(nominal := draw.randint(0, 2), draw.choice(parents), **limits(nominal))
        parents.append(f"c{number}")
    for name in "abcd":
        objects[name] = queue(nominal := draw.randint(0, 4), draw.choice(parents), **limits(nominal))
    return draw, state(objects).tree


def can_be_supplied(tree, usage):
    """An independent oracle: hands out quota one CPU at a time, from the nearest node that has some."""
    nodes = list(tree.cohorts["c0"].subtree())
    spare = {node: node.quota(CPU).nominal // 1000 - usage.get(node, 0) for node in nodes}
    for node in sorted(nodes, key=lambda node: -len(node.path()))[:-1]:
        quota, moved = node.quota(CPU), 0
        while spare[node] > 0 and moved * 1000 != quota.lending_limit:
            spare[node], spare[node.parent], moved = spare[node] - 1, spare[node.parent] + 1, moved + 1
        while spare[node] < 0:
            if moved * 1000 == quota.borrowing_limit:
                return False
            spare[node], spare[node.parent], moved = spare[node] + 1, spare[node.parent] - 1, moved + 1
    return spare[nodes[0]] >= 0


@pytest.mark.parametrize("seed", range(60))
def test_reservation_fits_exactly_when_lenders_can_be_found_for_all_usage(seed):
    (draw, tree), ledger, usage = random_tree(seed), Ledger({}), {}
    for _ in range(30):
        node, cpu = tree.queues[draw.choice("abcd")], draw.randint(1, 3)
        after = usage | {node: usage.get(node, 0) + cpu}
        assert (
            ledger.fits(node, {CPU: cpu * 1000})
            == ledger.surely_fits(node, {CPU: cpu * 1000})
            == can_be_supplied(tree, after)
        )
        if can_be_supplied(tree, after):
            ledger, usage = ledger.plus(node, {CPU: cpu * 1000}), after


@pytest.mark.parametrize("seed", range(30))
def test_more_usage_never_makes_room_or_lowers_a_share_even_in_an_overdrawn_tree(seed):
    (draw, tree), ledger = random_tree(seed), Ledger({})
    for _ in range(12):
        fuller = ledger.plus(tree.queues[draw.choice("abcd")], {CPU: draw.randint(1, 3) * 1000})
        for node in tree.queues.values():
            assert ledger.surely_fits(node, {CPU: 1000}) >= fuller.surely_fits(node, {CPU: 1000})
            assert fuller.fits(node, {CPU: 1000}) >= fuller.surely_fits(node, {CPU: 1000})
            assert all(ledger.share(node, reading) <= fuller.share(node, reading) for reading in READINGS_OF_SHARE)
        ledger = fuller


@pytest.mark.parametrize("seed", range(30))
def test_room_is_the_most_that_fits_even_in_an_overdrawn_tree(seed):
    (draw, tree), ledger = random_tree(seed), Ledger({})
    for _ in range(12):
        for node in tree.queues.values():
            room = max(0, ledger.room(node, CPU))
            assert ledger.fits(node, {CPU: room})
            assert not ledger.fits(node, {CPU: room + 1})
            assert ledger.room(node, CPU) == Ledger(ledger.usage).room(node, CPU)
        ledger = ledger.plus(tree.queues[draw.choice("abcd")], {CPU: draw.randint(1, 3) * 1000})


def test_shares_are_equal_at_the_division_of_the_third_story_of_kep_1714():
    objects = {"s": queue(300, "cs"), "2a": queue(0, "c2"), "1a": queue(0, "c1"), "1b": queue(0, "c1")}
    objects |= {"1c": queue(0, "c1", fairSharing={"weight": 3})}
    objects |= {f"Cohort/{name}": cohort(0, "top") for name in ("cs", "c1", "c2")}
    now = state(objects, *(running(name, name, cpu) for name, cpu in {"1a": 30, "1b": 30, "1c": 90, "2a": 150}.items()))
    assert {now.most.share(now.tree.cohorts[name], Reading(beyond_parent=True)) for name in ("c1", "c2")} == {0.5}
    assert (
        len({now.most.share(now.tree.queues[name], Reading(beyond_parent=True)) for name in ("1a", "1b", "1c")} - {0})
        == 1
    )


def test_reservation_beyond_what_is_free_is_rejected_and_a_cut_in_quota_is_not():
    assert to_reservation({"a": queue(2)}, waiting("w", "a", 1), running("x", "a", 2)) == "over-quota"
    cut = {"a": queue(2, lend=0), "b": queue(0)}
    assert to_reservation(cut, waiting("w", "a", 2), running("x", "b", 5)) is None


@pytest.mark.parametrize(
    "objects",
    [
        {"a": queue(2, stopPolicy="Hold")},
        {"a": queue(2), "LocalQueue/a": {"clusterQueue": "a", "stopPolicy": "HoldAndDrain"}},
        {"a": queue(2), "LocalQueue/a": None},
        {"a": queue(2), "ResourceFlavor/f": None},
        {"a": queue(2, admissionChecksStrategy={"admissionChecks": [{"name": "gone"}]})},
        {"a": queue(2, namespaceSelector={"matchLabels": {"team": "a"}})},
        {"a": queue(2), "Cohort/all": cohort(0, "all")},
        {"a": queue(2), "LimitRange/l": {"limits": [{"type": "Container", "min": {"cpu": "2"}}]}},
    ],
)
def test_closed_queue_may_give_no_quota_and_owes_none(objects):
    assert to_reservation(objects, waiting("w", "a", 1)) == "shut-out"
    assert idle(objects, waiting("w", "a", 1)) == []


def affinity(*terms):
    """Each term is a key, an operator and a value."""
    written = [{"matchExpressions": [{"key": key, "operator": how, "values": [value]}]} for key, how, value in terms]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": written}}
    return {"affinity": {"nodeAffinity": required}}


@pytest.mark.parametrize(
    ("flavor", "pod_set", "expected"),
    [
        ({"nodeTaints": [TAINT]}, {}, "wrong-flavor"),
        ({"nodeTaints": [TAINT]}, {"tolerations": [{"operator": "Exists"}]}, None),
        ({"nodeTaints": [TAINT], "tolerations": [TAINT]}, {}, None),
        ({"nodeTaints": [TAINT | {"effect": "PreferNoSchedule"}]}, {}, None),
        ({"nodeLabels": {"zone": "a"}}, {"nodeSelector": {"zone": "b"}}, "wrong-flavor"),
        ({"nodeLabels": {"zone": "a"}}, {"nodeSelector": {"disk": "ssd"}}, None),
        ({"nodeLabels": {"zone": "a"}}, affinity(("zone", "NotIn", "a")), "wrong-flavor"),
        ({"nodeLabels": {"zone": "a"}}, affinity(("zone", "In", "b"), ("zone", "In", "a")), None),
        ({"nodeLabels": {"zone": "a"}}, affinity(("disk", "In", "ssd")), None),
    ],
)
def test_flavor_must_suit_the_pod_set(flavor, pod_set, expected):
    objects, workload = {"a": queue(2), "ResourceFlavor/f": flavor}, waiting("w", "a", 1, pod_set=pod_set)
    assert to_reservation(objects, workload) == expected
    assert idle(objects, workload) == ([] if expected else ["fits"])


@pytest.mark.parametrize(
    ("pod_set", "limit", "charge"),
    [
        ({"count": 3}, None, "3"),
        ({"requests": {}, "limits": {"cpu": 2}}, {"defaultRequest": {"cpu": "1"}}, "2"),
        ({"requests": {}}, {"defaultRequest": {"cpu": "500m"}}, "500m"),
        ({"requests": {"cpu": "0.0001"}, "count": 2}, None, "2m"),
        ({"requests": {}, "resources": {"limits": {"cpu": "2"}}}, None, "2"),
        ({"overhead": {"cpu": "250m"}}, None, "1250m"),
    ],
)
def test_charge_is_what_the_pods_would_ask_for(pod_set, limit, charge):
    objects = {"a": queue(9), "LimitRange/l": limit and {"limits": [{"type": "Container", **limit}]}}
    workload = waiting("w", "a", 1, pod_set=pod_set)
    assert to_reservation(objects, workload, charge={"cpu": charge}) is None
    assert to_reservation(objects, workload, charge={"cpu": "1"}) == "wrong-charge"


def test_charge_below_zero_is_wrong_though_it_was_asked_for():
    workload = waiting("w", "a", 1, pod_set={"requests": {"cpu": "-1"}})
    assert to_reservation({"a": queue(9)}, workload, charge={"cpu": "-1"}) == "wrong-charge"


def test_workload_that_fits_is_owed_quota_unless_a_strict_queue_holds_it_back():
    big, small = waiting("big", "a", 9, age=1), waiting("small", "a", 1)
    assert idle({"a": queue(2)}, big, small) == ["fits"]
    assert idle({"a": queue(2, queueingStrategy="StrictFIFO")}, big, small) == []
    assert idle({"a": queue(2, queueingStrategy="StrictFIFO"), "b": queue(1)}, big, waiting("w", "b", 1)) == []


def test_workload_is_owed_quota_at_its_smallest_size():
    assert idle({"a": queue(2)}, waiting("w", "a", 1, pod_set={"count": 5, "minCount": 2})) == ["fits"]
    assert idle({"a": queue(2)}, waiting("w", "a", 1, pod_set={"count": 5, "minCount": 3})) == []


def test_nothing_is_owed_where_a_greedy_choice_of_flavors_may_fail():
    two = waiting("w", "a", 1, podSets=[{"requests": {"cpu": 1}}, {"name": "big", "requests": {"cpu": 2}}])
    assert idle({"a": {"quota": {"f": {"cpu": 2}, "g": {"cpu": 1}}}}, two) == []
    assert idle({"a": {"quota": {"f": {"cpu": 2}, "g": {"cpu": 2}}}}, two) == ["fits"]


def test_model_is_silent_about_what_it_has_no_rule_for():
    assert idle({"a": queue(2)}, waiting("w", "a", 1, preemptionGates=[{"name": "gate"}])) == []
    assert idle({"a": queue(2, newField=True)}, waiting("w", "a", 1)) == []
    assert idle({"a": queue(2)}, waiting("w", "a", 1), rules=Rules.of({"resources": {"newField": True}})) == []
    assert idle({"a": queue(0), "b": queue(2, stopPolicy="Hold")}, waiting("w", "a", 1)) == []


def reported(reserved="2", count=1, pending=1, active=True):
    usage = [{"name": "f", "resources": [{"name": "cpu", "total": reserved, "borrowed": "0"}]}]
    numbers = {"reservingWorkloads": count, "admittedWorkloads": count, "pendingWorkloads": pending}
    conditions = [condition("Active", active) | {"observedGeneration": 1}]
    return {"conditions": conditions, "flavorsReservation": usage, "flavorsUsage": usage, **numbers}


@pytest.mark.parametrize(
    ("flaw", "expected"),
    [
        ({}, set()),
        ({"reserved": "1"}, {"usage"}),
        ({"count": 2}, {"count"}),
        ({"pending": 0}, {"count"}),
        ({"active": False}, {"active"}),
    ],
)
def test_status_must_be_the_sum_over_the_workloads(flaw, expected):
    shrunk = admitted(waiting("x", "a", 1, pod_set={"count": 3}), reclaimablePods=[{"name": "main", "count": 1}])
    now = state({"a": queue(3)}, shrunk, waiting("w", "a", 2))
    now.tree.queues["a"].manifest["status"] = now.tree.local_queues["a"]["status"] = reported(**flaw)
    assert set(map(symptom, status.to_cluster_queue(now, now.tree.queues["a"]))) == expected
    assert set(map(symptom, status.to_local_queue(now, now.tree.local_queues["a"]))) == expected


def test_deleted_object_may_stay_only_while_it_is_used():
    now = state({"a": queue(2), "b": queue(2)}, running("w", "a", 1))
    for manifest in (*now.tree.flavors.values(), *(each.manifest for each in now.tree.queues.values())):
        manifest["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    assert [each.facts for each in status.to_leftovers(now)] == ["ClusterQueue b", "ResourceFlavor g"]


@pytest.mark.parametrize(
    ("check", "is_admitted", "expected"),
    [
        ("Pending", False, []),
        ("Ready", False, ["not-admitted"]),
        ("Ready", True, []),
        ("Retry", True, ["not-evicted"]),
        ("Rejected", False, ["not-deactivated"]),
        (None, False, ["wrong-checks"]),
    ],
)
def test_workload_must_follow_its_checks(check, is_admitted, expected):
    objects = {"AdmissionCheck/k": {}, "a": queue(2, admissionChecksStrategy={"admissionChecks": [{"name": "k"}]})}
    workload = admitted(waiting("w", "a", 1), admissionChecks=[{"name": "k", "state": check}] if check else [])
    workload["status"]["conditions"][1] = condition("Admitted", is_admitted)
    now = state(objects, workload)
    assert [symptom(each) for each in lifecycle.to_standstill(now)] == expected
    assert symptom(lifecycle.to_admission(now, now.workloads[0])) == (None if check == "Ready" else "unchecked")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"state": "Retry"}, ["unheeded"]),
        ({"state": "Retry", "requeueAfterSeconds": 9}, []),
        ({"state": "Pending"}, []),
    ],
)
def test_retry_that_comes_during_an_eviction_must_not_park_the_workload(answer, expected):
    objects = {"AdmissionCheck/k": {}, "a": queue(0, admissionChecksStrategy={"admissionChecks": [{"name": "k"}]})}
    reported = {"conditions": [condition("Evicted")], "admissionChecks": [{"name": "k", **answer}]}
    now = state(objects, waiting("w", "a", 1) | {"status": reported})
    assert [symptom(each) for each in lifecycle.to_standstill(now)] == expected


@pytest.mark.parametrize(("seconds", "expected"), [(3, [None, None]), (5, ["overruns", "overdue"])])
def test_time_limit_and_back_off_of_three_seconds_run_out(seconds, expected):
    evicted = condition("Evicted") | {"lastTransitionTime": "2026-01-01T00:01:00Z"}
    backing_off = {"status": {"conditions": [evicted], "requeueState": {"requeueAt": "2026-01-01T00:01:03Z"}}}
    workloads = running("w", "a", 1, maximumExecutionTimeSeconds=3), waiting("x", "a", 1) | backing_off
    assert [symptom(lifecycle.to_timers(Workload(each), seconds, seconds)) for each in workloads] == expected


@pytest.mark.parametrize(("flavor", "expected"), [("f", ["share"]), ("g", [])])
def test_share_of_zero_is_wrong_only_for_a_borrower_of_a_flavor_that_it_still_lists(flavor, expected):
    lender = {"cohortName": "all", "quota": {"f": {"cpu": 2}, "g": {"cpu": 2}}}
    now = state({"a": queue(0), "b": lender}, running("w", "a", 2, flavor=flavor), rules=FAIR)
    now.tree.queues["a"].manifest["status"] = reported() | {"fairSharing": {"weightedShare": 0}}
    found = map(symptom, status.to_cluster_queue(now, now.tree.queues["a"]))
    assert [each for each in found if each == "share"] == expected


@pytest.mark.parametrize(("least", "expected"), [("1m", None), ("2m", "shut-out")])
def test_request_is_rounded_up_to_thousandths_before_a_limit_range_judges_it(least, expected):
    objects = {"a": queue(1), "LimitRange/least": {"limits": [{"type": "Container", "min": {"cpu": least}}]}}
    tiny = waiting("w", "a", "0.0001")
    reserved = Workload(admitted(tiny, charge={"cpu": "1m"}))
    assert symptom(admission.to_reservation(state(objects, tiny), reserved)) == expected
