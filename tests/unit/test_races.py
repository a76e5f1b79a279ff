"""The parts of the search for races that need no cluster."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import get_args

import pytest
from recorded import SHIPPED, recorded

from conformance.explore.races import FaultFree, StepTrace, Trace, in_turns, plans_of
from conformance.explore.scripts import Replay, lives_of
from conformance.judging.end_state import SAME_END_STATE, end_state_of
from conformance.judging.recording import Expectation, Recording
from conformance.providers.proxy.rules import FaultKind
from conformance.scenario.adapter import adapter_for
from conformance.scenario.company import Company
from conformance.scenario.script import Script, ScriptStep
from conformance.stack.plan import load_adapter

WORKLOADS = "workloads.kueue.x-k8s.io"
ADMISSION = StepTrace(
    writes=[
        ("kueue", "create", WORKLOADS),
        ("kueue", "create", "events"),
        ("operator", "create", "pods"),
        ("operator", "create", "pods"),
        ("operator", "update", "jobs.batch"),
    ],
    changes=[("pods", "a", "ADDED"), ("pods", "a", "MODIFIED"), ("jobs.batch", "b", "MODIFIED")],
)
WATCHES = {("operator", "pods"), ("operator", "jobs.batch"), ("operator", "secrets")}


def plans(*steps):
    script = Script(job="mpijob", gang_scheduler="none", queue="open", steps=[ScriptStep(do=step) for step in steps])
    return list(plans_of(FaultFree(script, [Trace([ADMISSION, *(StepTrace() for _ in steps)], WATCHES)])))


def kept(kind):
    faults = (plan.fault for plan in plans() if plan.can_matter and plan.fault.kind == kind)
    return sorted((fault.resource, fault.nth) for fault in faults)


def test_every_write_that_a_controller_reads_is_a_crash_point():
    assert kept("crash") == [("jobs.batch", 1), ("pods", 1), ("pods", 2), (WORKLOADS, 1)]


def test_only_an_update_can_meet_a_conflict():
    assert [plan.fault.resource for plan in plans() if plan.can_matter and plan.fault.status == 409] == ["jobs.batch"]


def test_write_is_delayed_only_if_another_controller_can_overtake_it():
    assert kept("late-write") == [(WORKLOADS, 1)]


def test_watch_lags_only_if_it_has_events_and_expires_only_if_a_list_would_hide_one():
    assert (kept("lag"), kept("missed-state")) == ([("jobs.batch", 1), ("pods", 1)], [("pods", 1)])


def test_lives_share_the_plans_that_end_before_they_part():
    admit, evict, preempt = ({plan.key for plan in plans(*steps)} for steps in ([], ["drain"], ["preempt"]))
    assert admit < evict
    assert evict & preempt == admit


def in_playing_order(every, seed):
    return [plan for turn in in_turns(every, seed, 4) for plan in turn]


def test_turn_has_plans_that_one_disturbance_serves_and_a_late_write_goes_alone():
    turns = in_turns(plans("drain"), 1, 4)
    assert all(len({(plan.fault.kind, plan.script.disturbance) for plan in turn}) == 1 for turn in turns)
    sizes = {kind: max(len(turn) for turn in turns if turn[0].fault.kind == kind) for kind in get_args(FaultKind)}
    assert sizes == {"failed-write": 4, "lost-reply": 4, "crash": 3, "late-write": 1, "lag": 3, "missed-state": 3}


def test_company_acts_once_when_all_have_come_and_does_not_wait_for_one_that_has_left():
    company, acts = Company(3), []

    def member(name):
        with company.membership():
            first = company.meet(lambda names: acts.append(sorted(names)) or len(acts), name)
            return first, name != "c" and company.meet(lambda names: acts.append(sorted(names)) or len(acts), name)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(member, "abc")) == [(1, 2), (1, 2), (1, False)]
    assert acts == [["a", "b", "c"], ["a", "b"]]


def test_error_at_a_meeting_reaches_every_member():
    company = Company(2)
    with ThreadPoolExecutor(2) as pool:
        meetings = [pool.submit(company.meet, lambda _: 1 / 0) for _ in range(2)]
    assert [type(each.exception()) for each in meetings] == [ZeroDivisionError] * 2


def test_seed_decides_the_order_and_no_plan_is_lost():
    every = plans("drain")
    assert in_playing_order(every, 1) == in_playing_order(every, 1) != in_playing_order(every, 2)
    assert sorted(plan.key for plan in in_playing_order(every, 1)) == sorted(plan.key for plan in every)


def test_each_sort_of_request_is_tried_before_any_is_tried_twice():
    lost = [plan.fault for plan in in_playing_order(plans(), 1) if plan.fault.kind == "lost-reply"]
    assert len({fault.resource for fault in lost[:4]}) == 4


def test_every_plan_survives_its_file(tmp_path):
    for plan in plans("drain"):
        (tmp_path / "plan.yaml").write_text(plan.script.as_yaml())
        assert Replay(tmp_path / "plan.yaml").script == plan.script


def test_kind_gets_only_the_lives_that_it_can_live():
    def lives(kind):
        return {life for life, _ in lives_of(adapter_for(load_adapter(kind)), "none")}

    assert lives("mpijob") == {"admit", "evict", "preempt", "resize", "finish", "delete"}
    assert "finish" not in lives("deployment")


def test_end_state_differs_only_where_the_plays_without_a_fault_agree(monkeypatch):
    running, ended, gang = ("Pod", "worker, Running"), ("Pod", "launcher, Failed"), ("PodGroup", "of at least 3")
    expected = end_state_of([Counter({running: 2}), Counter({running: 2, ended: 1})])

    def differences(facts):
        monkeypatch.setattr("conformance.judging.end_state.facts_of", lambda recording: Counter(facts))
        found = SAME_END_STATE.violations(Recording(None, expectation=Expectation(end_state=expected)))
        return [(each.symptom_id, each.facts) for each in found]

    assert differences({running: 2, ended: 3}) == []
    assert differences({running: 1, gang: 1}) == [
        ("pod", "with the fault: 1 worker, Running. Without: 2 worker, Running"),
        ("podgroup", "with the fault: 1 of at least 3. Without: none"),
    ]


GOOD = "mpi-operator: I1229 03:00:00.1 1 mpi_job_controller.go:556] Successfully synced 'ns/{}'"
CONFLICT = (
    'mpi-operator: E1229 03:00:00.2 1 mpi_job_controller.go:561] "Unhandled Error" err="error syncing \'ns/{}\': '
    "Operation cannot be fulfilled on mpijobs.kubeflow.org: the object has been modified; please apply your changes"
)
FORBIDDEN = "mpi-operator: E1229 03:00:00.3 1 mpi_job_controller.go:561] error syncing 'ns/{}': pods is forbidden"


@pytest.mark.parametrize(
    ("lines", "quiet_seconds", "is_stall"),
    [
        ([GOOD.format("a"), CONFLICT.format("a"), GOOD.format("b")], 20, True),
        ([GOOD.format("a"), CONFLICT.format("a")], 3, False),
        ([CONFLICT.format("a"), GOOD.format("a")], 20, False),
        ([CONFLICT.format("a"), FORBIDDEN.format("a")], 20, False),
        ([CONFLICT.format("a")] * 12, 20, False),
        ([], 20, False),
    ],
)
def test_stall_is_a_conflict_that_is_not_tried_again(lines, quiet_seconds, is_stall):
    (stall,) = (each.stall for entry in SHIPPED for each in entry.patterns if "timeout" in each.occasions)
    recording = replace(recorded("healthy")[0].recording, log_lines=lines, quiet_seconds=quiet_seconds)
    assert stall.jobs_in(recording) == ["ns/a"] * is_stall
