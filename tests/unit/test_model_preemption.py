"""What the model says of preemptions, and of the order of reservations."""

import random

import pytest
from queue_states import CLASSIC, FAIR, admitted, cohort, preempted, queue, running, state, symptom, uid, waiting

from conformance.model import admission, ordering, preemption
from conformance.model.workload import Workload

WITHIN = {"withinClusterQueue": "LowerPriority"}
RECLAIM = {"reclaimWithinCohort": "Any"}
WHILE_BORROWING = RECLAIM | {"borrowWithinCohort": {"policy": "LowerPriority", "maxPriorityThreshold": 3}}


def verdict(objects, *workloads, rules=CLASSIC, earlier=(), leaving=()):
    """On the preemption of `v` for `p`."""
    event = preemption.Preemption(uid("p"), uid("v"), [*map(uid, earlier)], [*map(uid, leaving)])
    return symptom(preemption.to_preemption(state(objects, *workloads, rules=rules), event))


@pytest.mark.parametrize(
    ("policy", "priority", "age", "expected"),
    [
        ("Never", 0, 0, "not-allowed"),
        ("LowerPriority", 0, 0, None),
        ("LowerPriority", 1, 0, "not-allowed"),
        ("LowerOrNewerEqualPriority", 1, 0, None),
        ("LowerOrNewerEqualPriority", 1, 5, None),
        ("LowerOrNewerEqualPriority", 1, 9, "not-allowed"),
    ],
)
def test_victim_in_the_same_queue_is_one_that_the_policy_names(policy, priority, age, expected):
    objects = {"a": queue(2, preemption={"withinClusterQueue": policy})}
    assert verdict(objects, waiting("p", "a", 2, 1, age=5), running("v", "a", 2, priority, age=age)) == expected


@pytest.mark.parametrize(
    ("own", "policy", "victims_priority", "expected"),
    [
        (2, RECLAIM, 9, None),
        (2, {"reclaimWithinCohort": "LowerPriority"}, 9, "not-allowed"),
        (2, WITHIN, 0, "not-allowed"),
        (1, RECLAIM, 0, "not-allowed"),
        (1, WHILE_BORROWING, 3, None),
        (1, WHILE_BORROWING, 4, "not-allowed"),
    ],
)
def test_classic_preemption_in_a_cohort_reclaims_nominal_quota_or_follows_borrow_within_cohort(
    own, policy, victims_priority, expected
):
    objects = {"a": queue(own, preemption=policy), "b": queue(0), "Cohort/all": cohort(2 - own)}
    assert verdict(objects, waiting("p", "a", 2, 5), running("v", "b", 2, victims_priority)) == expected


def test_workload_within_its_queues_nominal_quota_is_safe_from_other_queues():
    objects = {"a": queue(2, preemption=RECLAIM), "b": queue(2), "c": queue(0)}
    assert verdict(objects, waiting("p", "a", 2), running("v", "b", 2), running("x", "c", 2)) == "not-allowed"


@pytest.mark.parametrize(("borrowed", "expected"), [(1, None), (0, "not-allowed")])
def test_victims_queue_may_borrow_the_resource_on_another_flavor_that_the_preemptor_needs(borrowed, expected):
    both = {"cohortName": "all", "quota": {"f": {"cpu": 1}, "g": {"cpu": 1}}}
    objects = {"a": both | {"preemption": WHILE_BORROWING}, "b": both, "c": both | {"quota": {"g": {"cpu": 1}}}}
    preemptor = waiting("p", "a", 1, 5, podSets=[{"requests": {"cpu": 2}}, {"name": "other", "requests": {"cpu": 1}}])
    holders = (
        running("v", "b", 1),
        running("x", "b", 1 + borrowed, flavor="g"),
        running("y", "c", 1 - borrowed, flavor="g"),
    )
    assert verdict(objects, preemptor, *holders) == expected


def test_victim_must_be_needed_and_enough():
    objects, first, second = {"a": queue(4, preemption=WITHIN)}, running("x", "a", 2), running("v", "a", 2)
    assert verdict(objects, waiting("p", "a", 2, 1), second) == "needless"
    assert verdict(objects, waiting("p", "a", 2, 1), preempted(first, "p"), second, earlier=["x"]) == "needless"
    assert verdict(objects, waiting("p", "a", 4, 1), first, second) == "in-vain"
    assert verdict(objects, waiting("p", "a", 4, 1), first, second, leaving=["x"]) is None


def test_quota_of_a_deactivated_workload_may_or_may_not_be_counted_on():
    objects, inactive = {"a": queue(4, preemption=WITHIN)}, running("x", "a", 2, 9, active=False)
    for size in (2, 4):
        assert verdict(objects, waiting("p", "a", size, 1), inactive, running("v", "a", 2)) is None


def test_free_quota_may_be_kept_for_another_preemptor():
    workloads = waiting("p", "a", 1, 1), preempted(running("x", "a", 1), "rival"), running("v", "a", 1)
    assert verdict({"a": queue(3, preemption=WITHIN)}, *workloads) is None


def test_earlier_victim_that_now_outranks_the_preemptor_need_not_be_counted_on():
    promoted = preempted(running("x", "a", 2, 9), "p")
    workloads = waiting("p", "a", 2, 1), promoted, running("v", "a", 2)
    assert verdict({"a": queue(4, preemption=WITHIN)}, *workloads, earlier=["x"]) is None


def test_victim_is_the_least_important_that_would_do():
    objects = {"a": queue(4, preemption=WITHIN)}
    assert verdict(objects, waiting("p", "a", 2, 5), running("x", "a", 2, 1), running("v", "a", 2, 2)) == "wrong-victim"
    assert verdict(objects, waiting("p", "a", 2, 5), running("x", "a", 1, 1), running("v", "a", 3, 2)) is None


@pytest.mark.parametrize(("held", "weight", "expected"), [(1, 1, None), (2, 1, "not-allowed"), (2, 3, None)])
def test_fair_sharing_preempts_only_towards_equal_shares(held, weight, expected):
    objects = {
        "a": queue(0, preemption=RECLAIM, fairSharing={"weight": weight}),
        "b": queue(0),
        "Cohort/all": cohort(4),
    }
    others = [running("own", "a", held), running("x", "b", 3 - held), running("v", "b", 1)]
    assert verdict(objects, waiting("p", "a", 1), *others, rules=FAIR) == expected


@pytest.mark.parametrize(("later", "expected"), [("x", "wrong-victim"), ("v", None)])
def test_of_two_equals_the_one_that_got_quota_later_is_preempted(later, expected):
    holders = {name: running(name, "a", 2) for name in "xv"}
    for name, holder in holders.items():
        holder["status"]["conditions"][0]["lastTransitionTime"] = f"2026-01-01T00:01:0{int(name == later)}Z"
    assert verdict({"a": queue(4, preemption=WITHIN)}, waiting("p", "a", 2, 1), *holders.values()) == expected


@pytest.mark.parametrize(
    ("rules", "rival_priority", "rival_weight", "expected"),
    [(CLASSIC, 0, 1, "wrong-victim"), (CLASSIC, 1, 1, None), (FAIR, 1, "0.5", "wrong-victim"), (FAIR, 0, 2, None)],
)
def test_lowest_priority_or_highest_share_gives_way_first(rules, rival_priority, rival_weight, expected):
    objects = {"a": queue(2, preemption=RECLAIM), "b": queue(0), "c": queue(0, fairSharing={"weight": rival_weight})}
    holders = running("v", "b", 1, 1), running("x", "c", 1, rival_priority)
    assert verdict(objects, waiting("p", "a", 1, 5), *holders, rules=rules) == expected


@pytest.mark.parametrize(("when_can_preempt", "expected"), [("TryNextFlavor", "needless"), ("MayStopSearch", None)])
def test_first_attempt_takes_a_free_flavor_unless_its_queue_stops_to_preempt(when_can_preempt, expected):
    fields = {"preemption": WITHIN, "flavorFungibility": {"whenCanPreempt": when_can_preempt}}
    objects = {"a": {"quota": {"f": {"cpu": 1}, "g": {"cpu": 1}}, **fields}}
    now = state(objects, waiting("p", "a", 1, 1), running("v", "a", 1))
    event = preemption.Preemption(uid("p"), uid("v"), is_first_attempt=True)
    assert symptom(preemption.to_preemption(now, event)) == expected


def owed(objects, *workloads, rules=CLASSIC):
    return [symptom(each) for each in admission.to_waiting(state(objects, *workloads, rules=rules))] == [
        "could-preempt"
    ]


@pytest.mark.parametrize("rules", [CLASSIC, FAIR])
def test_preemption_is_owed_within_nominal_quota_and_not_above_it(rules):
    objects = {"a": queue(2, preemption=WITHIN | RECLAIM), "b": queue(1)}
    assert owed(objects, waiting("p", "a", 2, 1), running("v", "a", 3), rules=rules)
    assert owed(objects, waiting("p", "a", 2), running("v", "b", 3), rules=rules)
    assert not owed(objects, waiting("p", "a", 3, 1), running("v", "a", 3), rules=rules)
    assert not owed(objects, waiting("p", "a", 2, 1), preempted(running("v", "a", 3), "p"), rules=rules)


@pytest.mark.parametrize(
    ("policy", "priority", "expected"), [(WHILE_BORROWING, 3, True), (WHILE_BORROWING, 4, False), (RECLAIM, 0, False)]
)
def test_borrower_is_owed_a_preemption_under_borrow_within_cohort(policy, priority, expected):
    objects = {"a": queue(0, preemption=policy), "b": queue(0), "Cohort/all": cohort(2)}
    assert owed(objects, waiting("p", "a", 2, 5), running("v", "b", 2, priority)) == expected


@pytest.mark.parametrize(("size", "expected"), [(1, True), (4, False)])
def test_borrower_is_owed_a_preemption_that_evens_the_shares(size, expected):
    objects = {"a": queue(0, preemption=RECLAIM), "b": queue(0), "Cohort/all": cohort(4)}
    assert owed(objects, waiting("p", "a", size), running("v", "b", 4), rules=FAIR) == expected


@pytest.mark.parametrize("rules", [CLASSIC, FAIR])
def test_whenever_a_preemption_is_owed_the_model_accepts_some_victim(rules):
    """Otherwise no Kueue could satisfy both laws."""
    times_owed = 0
    for draw in map(random.Random, range(400)):
        objects = {"Cohort/left": cohort(0, "all"), "Cohort/all": cohort(draw.randint(0, 1))}
        objects |= {
            name: queue(draw.randint(1, 3), draw.choice(["all", "left"]), preemption=WITHIN | RECLAIM) for name in "abc"
        }
        holders = [running(f"w{n}", draw.choice("abc"), draw.randint(1, 2), draw.randint(0, 2)) for n in range(4)]
        now = state(objects, waiting("p", "a", draw.randint(1, 3), 2), *holders, rules=rules)
        if [symptom(each) for each in admission.to_waiting(now)] == ["could-preempt"]:
            times_owed += 1
            uids = [each.uid for each in now.holders]
            assert any(
                not preemption.to_preemption(now, preemption.Preemption(uid("p"), each, (), uids)) for each in uids
            )
    assert times_owed > 40


def order(judge, objects, winner, *others, long_waiting="wx", rules=CLASSIC):
    return symptom(
        judge(state(objects, winner, *others, rules=rules), Workload(admitted(winner)), [*map(uid, long_waiting)])
    )


@pytest.mark.parametrize(("priority", "age", "is_ahead"), [(1, 0, True), (0, 1, True), (0, 0, False), (-1, 9, False)])
def test_strict_queue_lets_nobody_overtake(priority, age, is_ahead):
    objects, other = {"a": queue(2, queueingStrategy="StrictFIFO")}, waiting("x", "a", 9, priority, age)
    assert order(ordering.to_order_in_queue, objects, waiting("w", "a", 1), other) == ("strict" if is_ahead else None)


@pytest.mark.parametrize(
    ("size", "long_waiting", "expected"), [(2, "wx", "best-effort"), (3, "wx", None), (2, "x", None)]
)
def test_best_effort_queue_passes_over_only_those_that_do_not_fit(size, long_waiting, expected):
    winner, other = waiting("w", "a", 1), waiting("x", "a", size, 1)
    assert order(ordering.to_order_in_queue, {"a": queue(2)}, winner, other, long_waiting=long_waiting) == expected


@pytest.mark.parametrize(("nominal", "priority", "expected"), [(2, -1, "cohort"), (0, 1, "cohort"), (0, 0, None)])
def test_nominal_quota_and_then_priority_go_first_in_a_cohort(nominal, priority, expected):
    objects = {"a": queue(0), "b": queue(nominal), "Cohort/all": cohort(2 - nominal)}
    assert order(ordering.to_order_in_cohort, objects, waiting("w", "a", 2), waiting("x", "b", 2, priority)) == expected


@pytest.mark.parametrize(("holder", "expected"), [("a", "cohort"), ("b", None)])
def test_lower_share_goes_first_under_fair_sharing(holder, expected):
    objects = {"a": queue(0), "b": queue(0), "Cohort/all": cohort(3)}
    workloads = waiting("w", "a", 1), waiting("x", "b", 1), running("y", holder, 2)
    assert order(ordering.to_order_in_cohort, objects, *workloads, rules=FAIR) == expected


@pytest.mark.parametrize(("when_can_borrow", "right"), [("MayStopSearch", "f"), ("TryNextFlavor", "g")])
def test_flavor_is_the_first_that_the_fungibility_policy_settles_for(when_can_borrow, right):
    own = {
        "cohortName": "all",
        "quota": {"f": {"cpu": 0}, "g": {"cpu": 1}},
        "flavorFungibility": {"whenCanBorrow": when_can_borrow},
    }
    workload = waiting("w", "a", 1)
    now = state({"a": own, "b": queue(1)}, workload)
    accepted = [
        flavor for flavor in "fg" if not ordering.to_choice_of_flavor(now, Workload(admitted(workload, flavor)))
    ]
    assert accepted == [right]


@pytest.mark.parametrize(("count", "expected"), [(2, "size"), (3, None)])
def test_partial_admission_takes_as_many_pods_as_fit(count, expected):
    workload = waiting("w", "a", 1, pod_set={"count": 5, "minCount": 1})
    reserved = admitted(workload, charge={"cpu": str(count)})
    reserved["status"]["admission"]["podSetAssignments"][0]["count"] = count
    assert symptom(ordering.to_size(state({"a": queue(3)}, workload), Workload(reserved))) == expected


def test_request_of_zero_may_get_any_flavor():
    workload, objects = waiting("w", "a", 0), {"a": {"quota": {"f": {"cpu": 1}, "g": {"cpu": 1}}}}
    assert not ordering.to_choice_of_flavor(state(objects, workload), Workload(admitted(workload, "g")))


@pytest.mark.parametrize("rules", [CLASSIC, FAIR])
@pytest.mark.parametrize(("nominal", "expected"), [(2, "wrong-victim"), (1, None)])
def test_borrower_gives_way_before_the_own_queue_of_a_preemptor_that_would_not_borrow(rules, nominal, expected):
    objects = {"a": queue(nominal, preemption=RECLAIM | WITHIN), "b": queue(2 - nominal)}
    workloads = waiting("p", "a", 1, 5), running("x", "b", 1, 3), running("v", "a", 1)
    assert verdict(objects, *workloads, rules=rules) == expected
