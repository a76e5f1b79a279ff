"""The laws about queues, on recordings that the test writes: above all, what Kueue may have seen when it decided."""

import copy
import json
from dataclasses import replace

import pytest
from queue_states import CLASSIC, admitted, cohort, condition, manifests, preempted, queue, running, uid, waiting

from conformance.history.assertions import ended_history
from conformance.history.record import Action, Change, Operation
from conformance.judging import history_file
from conformance.judging.judge import Judge
from conformance.judging.laws import vacuous_laws, violations
from conformance.judging.queue_decisions import PREEMPTING, count_decisions
from conformance.judging.recording import Expectation, Parties, Recording
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import WORKLOAD, wrap
from conformance.model.rules import UNKNOWN_RULES

WITHIN = {"withinClusterQueue": "LowerPriority"}
OVER = "within-quota/over-quota"


class World:
    def __init__(self, objects):
        self.entries, self.specs, self.seconds, self._seen = [], [], 0, set()
        self.set_up(objects)
        self.wait()

    def _stored(self, manifest):
        data = copy.deepcopy(manifest)
        data["metadata"]["resourceVersion"] = str(len(self.entries) + len(self.specs) + 1)
        self.seconds += 0.01
        return wrap(data)

    def set_up(self, objects):
        for manifest in manifests(objects):
            self.specs.append(Change(len(self.entries), self.seconds, "MODIFIED", self._stored(manifest)))

    def wait(self):
        self.seconds += 10

    def write(self, *workloads, writer="kueue-admission"):
        for each in workloads:
            type = "MODIFIED" if each["metadata"]["uid"] in self._seen else "ADDED"
            self._seen.add(each["metadata"]["uid"])
            self.entries.append(Change(len(self.entries), self.seconds, type, self._stored(each), writer))

    def run(self, *arguments, **options):
        self.write(waiting(*arguments, **options), running(*arguments, **options))

    def act(self, do, **fields):
        self.entries.append(Action(len(self.entries), self.seconds, do, Operation(do=do, **fields)))

    def recording(self, max_lag=1, **fields):
        history, parties = ended_history([WORKLOAD], self.entries), Parties("kueue")
        return Recording(
            history, queue_specs=self.specs, queue_rules=CLASSIC, max_lag=max_lag, parties=parties, **fields
        )

    def broken(self, **fields):
        return [each.step.id.removeprefix("always.") for each in violations(self.recording(**fields))]


@pytest.mark.parametrize("max_lag", [1, None])
def test_quota_given_twice_is_kueues_fault_however_fast_and_whatever_follows(max_lag):
    world = World({"a": queue(2)})
    world.run("x", "a", 2)
    world.run("w", "a", 2)
    world.act("delete-workload", target=uid("w"))
    world.entries.append(replace(world.entries[-2], index=len(world.entries), type="DELETED"))
    rulings = Judge().judge(world.recording(max_lag, settled=False)).rulings
    assert [(each.broken_law.step.id, each.component) for each in rulings] == [(f"always.{OVER}", "kueue")]


@pytest.mark.parametrize(("waits", "max_lag", "expected"), [(False, 1, []), (True, 1, [OVER]), (True, None, [])])
def test_reservation_may_go_by_a_quota_that_was_cut_only_within_the_lag(waits, max_lag, expected):
    world = World({"a": queue(2)})
    world.set_up({"a": queue(1)})
    if waits:
        world.wait()
    world.run("w", "a", 2)
    assert world.broken(max_lag=max_lag) == expected


def test_reservation_may_go_by_a_raise_whose_answer_is_recorded_just_after_it():
    world = World({"a": queue(1)})
    world.run("w", "a", 2)
    world.set_up({"a": queue(2)})
    assert world.broken() == []


@pytest.mark.parametrize(
    ("leaves", "apart", "expected"), [(True, False, []), (True, True, [OVER]), (False, False, [OVER])]
)
def test_loan_may_be_stored_after_a_reservation_of_the_lender_that_has_left_since(leaves, apart, expected):
    world = World({"lender": queue(2), "borrower": queue(0)})
    world.write(waiting("loan", "borrower", 2), waiting("own", "lender", 2))
    world.set_up({"lender": queue(2, cohort=None)} if leaves else {})
    world.write(running("own", "lender", 2))
    if apart:
        world.wait()
    world.write(running("loan", "borrower", 2))
    assert world.broken() == expected


def test_quota_of_a_workload_that_was_deactivated_for_a_moment_may_be_given_away():
    world = World({"a": queue(2)})
    world.run("x", "a", 2)
    world.write(running("x", "a", 2, active=False), running("x", "a", 2), writer=FIELD_MANAGER)
    world.run("w", "a", 2)
    assert world.broken() == []


@pytest.mark.parametrize(("quota", "expected"), [(2, ["within-quota/wrong-charge"]), (2**63, [])])
def test_charge_beyond_64_bits_is_judged_unless_the_quota_is_beyond_them_too(quota, expected):
    world, huge = World({"a": queue(quota)}), waiting("w", "a", 2**63)
    world.write(huge, admitted(huge, charge={"cpu": f"{2**63 - 1}m"}))
    assert world.broken() == expected


def test_player_has_each_decision_judged_once():
    world = World({"a": queue(1)})
    world.run("w", "a", 2)
    assert (world.broken(expectation=Expectation(1)), world.broken(expectation=Expectation(2))) == ([OVER], [])


def test_laws_have_nothing_to_look_at_in_a_recording_without_queues():
    world = World({"a": queue(1)})
    world.run("w", "a", 2)
    world.specs = []
    assert world.broken() == []
    assert {"always.within-quota", "always.no-idle-quota"} <= set(vacuous_laws(world.recording()))


@pytest.mark.parametrize(("size", "expected"), [(4, []), (2, ["preempts-by-policy/needless"])])
def test_second_victim_must_be_needed_beside_the_first(size, expected):
    world = World({"a": queue(4, preemption=WITHIN)})
    world.run("x", "a", 2)
    world.run("y", "a", 2)
    world.wait()
    world.act("create")
    world.write(waiting("p", "a", size, 1), *(preempted(running(name, "a", 2), "p") for name in "xy"))
    assert world.broken() == expected
    assert count_decisions(world.recording())[PREEMPTING] == 1


@pytest.mark.parametrize(("is_written_later", "expected"), [(True, []), (False, ["admits-in-order/strict"])])
def test_reservations_may_be_written_in_another_order_than_they_were_decided(is_written_later, expected):
    world = World({"a": queue(4 if is_written_later else 1, queueingStrategy="StrictFIFO")})
    world.write(waiting("head", "a", 3, 1))
    world.wait()
    world.run("w", "a", 1)
    if is_written_later:
        world.write(running("head", "a", 3, 1))
    assert world.broken() == expected


@pytest.mark.parametrize(
    ("said", "expected"), [("Pending the preemption of 1 workload(s)", []), ("no quota", ["admits-in-order/cohort"])]
)
def test_workload_that_has_begun_to_preempt_may_go_first_in_its_cohort(said, expected):
    world = World({"a": queue(1), "b": queue(1)})
    refused = {"status": {"conditions": [condition("QuotaReserved", False, message=said)]}}
    world.write(waiting("p", "a", 2, 1) | refused, waiting("x", "b", 2, 2))
    world.wait()
    world.write(running("p", "a", 2, 1))
    assert world.broken() == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [("Pending the preemption of 1 workload(s)", []), ("no quota", ["admits-in-order/best-effort"])],
)
def test_workload_that_has_begun_to_preempt_may_stay_at_the_head_of_its_queue(said, expected):
    world = World({"a": queue(2)})
    refused = {"status": {"conditions": [condition("QuotaReserved", False, message=said)]}}
    world.write(waiting("p", "a", 2, 1) | refused, waiting("x", "a", 2, 2))
    world.wait()
    world.write(running("p", "a", 2, 1))
    assert world.broken() == expected


@pytest.mark.parametrize("is_given_later", [True, False])
def test_preemption_that_only_a_later_reservation_has_allowed_is_told_apart(is_given_later):
    policy = {"reclaimWithinCohort": "LowerPriority", "borrowWithinCohort": {"policy": "LowerPriority"}}
    world = World({"a": queue(1, preemption=policy), "b": queue(2)})
    world.run("victim", "b", 2)
    if is_given_later:
        world.write(waiting("p", "a", 2, 5))
    world.run("x", "b", 1, 9)
    if not is_given_later:
        world.write(waiting("p", "a", 2, 5))
    (violation,) = violations(world.recording())
    assert violation.step.id == "always.no-idle-quota/could-preempt"
    assert ("only since Workload x was given quota" in violation.facts) == is_given_later


def test_charge_below_zero_is_a_breach_and_makes_no_quota_that_is_owed():
    world = World({"a": queue(1)})
    world.run("negative", "a", -1)
    world.write(waiting("w", "a", 2))
    assert world.broken() == ["within-quota/wrong-charge"]


def test_restart_must_not_be_what_gets_a_workload_its_quota():
    world = World({"a": queue(1)})
    world.write(waiting("w", "a", 1))
    assert world.broken() == ["no-idle-quota/fits"]
    world.act("restart")
    world.write(running("w", "a", 1))
    assert (world.broken(), world.broken(max_lag=None)) == (["restart-changes-nothing/reserves"], [])


@pytest.mark.parametrize("is_restarted", [True, False])
def test_quota_given_as_if_a_cohort_were_missing_is_told_apart_only_after_a_restart(is_restarted):
    world = World({"Cohort/all": cohort(1), "Cohort/team": cohort(0, "all"), "a": queue(0), "b": queue(0, "team")})
    world.run("x", "b", 1)
    world.write(waiting("w", "a", 1))
    world.wait()
    world.act("restart" if is_restarted else "rest", role="kueue")
    world.write(running("w", "a", 1))
    (violation,) = violations(world.recording())
    assert (violation.step.id, "unreconciled" in violation.facts) == (f"always.{OVER}", is_restarted)


@pytest.mark.parametrize(("runs_again", "expected"), [(True, []), (False, ["workload-moves-on/deactivated-again"])])
def test_reactivated_workload_is_deactivated_only_for_a_new_reason(runs_again, expected):
    world = World({"a": queue(1)})
    world.write(waiting("w", "a", 1, active=False), waiting("w", "a", 1), writer=FIELD_MANAGER)
    if runs_again:
        world.write(running("w", "a", 1))
    last = running("w", "a", 1, active=False) if runs_again else waiting("w", "a", 1, active=False)
    world.write(
        last | {"status": last.get("status", {}) | {"conditions": [condition("Evicted"), condition("Finished")]}}
    )
    assert world.broken() == expected


def test_endless_writes_and_recovered_panics_break_their_laws():
    world = World({"a": queue(0)})
    world.write(*[waiting("w", "a", 1)] * 17)
    assert world.broken() == ["comes-to-rest/rewrites"]
    world.act("edit")
    assert world.broken(log_lines=['kueue: {"msg":"Observed a panic"}']) == ["no-panic/recovered"]
    world.act("server-error")
    assert world.broken() == ["no-panic/server-error"]


def test_stored_history_of_a_tree_is_judged_alike():
    world = World({"a": queue(2)})
    world.set_up({"a": queue(1)})
    world.wait()
    world.write(waiting("w", "a", 2), admitted(waiting("w", "a", 2)))
    stored = json.dumps(history_file.dump(world.recording(), "finding"))
    again = history_file.load(history_file.HistoryFile.model_validate_json(stored))
    assert [each.step.id for each in violations(again)] == [f"always.{OVER}"]


def test_negative_charge_is_reported_under_a_configuration_whose_charges_the_model_does_not_judge():
    world = World({"a": queue(1)})
    world.run("w", "a", -1)
    found = violations(replace(world.recording(), queue_rules=UNKNOWN_RULES))
    assert [each.step.id for each in found] == ["always.within-quota/wrong-charge"]


@pytest.mark.parametrize(("fields", "remark"), [({}, "without a class"), ({"priorityClass": "p"}, "under a class")])
def test_missed_wake_up_says_whether_the_lowered_priority_has_a_class(fields, remark):
    world = World({"a": queue(1, preemption=WITHIN)})
    world.run("x", "a", 1, 5, **fields)
    world.write(waiting("w", "a", 1, 3), running("x", "a", 1, 1, **fields))
    (found,) = violations(world.recording(expectation=Expectation(2)))
    assert found.facts.endswith(f"the priority of Workload x has been lowered {remark}")
