"""The search of queues, on a stand-in for its stacks."""

import itertools
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance.errors import HarnessError
from conformance.explore.comparing.comparison import Comparison
from conformance.explore.comparing.queues import ComparingQueueSearch
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.playing import QueueSighting
from conformance.explore.queues.rota import Features, Rota
from conformance.explore.queues.search import QueueSearch
from conformance.judging.judge import CRASHED
from conformance.judging.law import LawViolation
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from conformance.stack.timeouts import Timeouts

ROTA = Rota("1", ["quota"], 600, Features(Gates(None, {})))
WAITS = LawViolation("always.no-idle-quota", "a Workload waits though it fits", "Workload w1", "fits")
CRASH = LawViolation("always.makes-progress", "kueue has stopped", "panic", CRASHED)


def test_crash_in_a_replay_is_noticed_before_the_other_replays_end():
    """They may have to wait for the next stack. By then the crash has been blamed on one of the plays that it ended."""
    is_noticed, turns, noticed_in_time = threading.Event(), itertools.count(), []

    def play(script, pace, outcome, until):
        if script.steps:
            outcome.sighting = QueueSighting(script.model_copy(update={"steps": []}), [WAITS], conclusive=True)
        elif next(turns) == 0:
            outcome.sighting = QueueSighting(script, [CRASH], SimpleNamespace(id="D1"))
        else:
            noticed_in_time.append(is_noticed.wait(Timeouts().step))

    runner = SimpleNamespace(play=play, schemas=dict, close=lambda: None)
    search = QueueSearch(lambda *_: runner, Timeouts(), lambda finding: finding and is_noticed.set())
    search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=True)
    assert noticed_in_time
    assert all(noticed_in_time)
    assert search.findings[0].observation.identity == "D1"


def test_fail_fast_follows_up_nothing_more_after_its_finding():
    numbers, has_backlog = itertools.count(), threading.Event()

    def play(script, pace, outcome, until):
        if not script.steps:
            has_backlog.wait(Timeouts().step)
        elif (number := next(numbers)) < 5:
            violation = replace(WAITS, symptom=f"symptom {number}")
            outcome.sighting = QueueSighting(script.model_copy(update={"steps": []}), [violation], conclusive=True)
        else:
            has_backlog.set()

    runner = SimpleNamespace(play=play, schemas=dict, close=lambda: None)
    search = QueueSearch(lambda *_: runner, Timeouts(), lambda finding: None)
    search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=True)
    assert len(search.findings) == 1


def test_lost_play_is_an_error_and_the_search_goes_on():
    numbers = itertools.count()

    def play(script, pace, outcome, until):
        if next(numbers) == 0:
            raise HarnessError("the watch has stalled")
        outcome.sighting = QueueSighting(script.model_copy(update={"steps": []}), [WAITS], conclusive=True)

    runner = SimpleNamespace(play=play, schemas=dict, close=lambda: None, errors=[])
    search = QueueSearch(lambda *_: runner, Timeouts(), lambda finding: None)
    search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=True)
    assert (len(search.findings), search.errors) == (1, ["a play was lost: the watch has stalled"])


def test_sighting_that_waits_for_its_replays_outlasts_a_search_that_breaks_off():
    numbers = itertools.count()

    def play(script, pace, outcome, until):
        if next(numbers):
            raise HarnessError("etcd has died")
        outcome.sighting = QueueSighting(script.model_copy(update={"steps": []}), [WAITS])

    runner = SimpleNamespace(play=play, schemas=dict, close=lambda: None)
    search = QueueSearch(lambda *_: runner, Timeouts(), lambda finding: None)
    with pytest.raises(HarnessError, match="etcd has died"):
        search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=False)
    assert [(each.observation.symptom, each.confirmed) for each in search.findings] == [(WAITS.title, False)]


def waits(script, pace, outcome, until):
    outcome.sighting = QueueSighting(script.model_copy(update={"steps": []}), [WAITS], conclusive=True)


def first_finding(play_here, play_there):
    """Of a search against another build, which that finding ends."""
    here, there = (
        SimpleNamespace(play=play, schemas=dict, close=lambda: None, errors=[]) for play in (play_here, play_there)
    )
    found = []

    def on_change(finding):
        found.extend(filter(None, [finding]))
        search._deadline = 1 if found else search._deadline

    comparison = Comparison("v1", (), lambda difference: None)
    search = ComparingQueueSearch(lambda *_: here, Timeouts(), on_change, lambda *_: there, comparison, (), False)
    search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=False)
    return found[0], search.errors


def test_finding_that_the_other_build_never_shows_is_new():
    finding, errors = first_finding(waits, lambda *_: None)
    assert (finding.against, finding.fails, errors) == ("new", True, [])


def test_symptom_that_both_builds_show_in_one_script_is_not_played_again():
    def if_compared(script, pace, outcome, until):
        if outcome.is_compared:
            waits(script, pace, outcome, until)

    finding, _ = first_finding(if_compared, if_compared)
    assert (finding.against, finding.tries, finding.fails) == ("both", 0, False)


def test_play_that_is_lost_on_the_other_build_is_an_error_and_makes_no_finding_new():
    def loses_replays(script, pace, outcome, until):
        if not outcome.is_drawn:
            raise HarnessError("the watch has stalled")

    finding, errors = first_finding(waits, loses_replays)
    assert (finding.fails, set(errors)) == (False, {"a play was lost: the watch has stalled"})


def test_race_that_comes_once_and_never_again_fails_no_comparison():
    numbers = itertools.count()

    def once(script, pace, outcome, until):
        if next(numbers) == 0:
            waits(script, pace, outcome, until)

    finding, _ = first_finding(once, lambda *_: None)
    assert (finding.against, finding.confirmed, finding.fails) == (None, False, False)


def test_comparison_plays_no_whole_script_again_long_after_its_budget():
    replayed = []

    def breaks_at_the_end(script, pace, outcome, until):
        if outcome.is_drawn:
            outcome.sighting = QueueSighting(script.model_copy(update={"steps": script.steps[:1]}), [WAITS])
            search._deadline = 1
        else:
            replayed.append(script)

    here, there = (
        SimpleNamespace(play=play, schemas=dict, close=lambda: None) for play in (breaks_at_the_end, lambda *_: None)
    )
    comparison = Comparison("v1", (), lambda difference: None)
    search = ComparingQueueSearch(lambda *_: here, Timeouts(), lambda _: None, lambda *_: there, comparison, (), False)
    search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=False)
    assert (replayed, [each.frequency for each in search.findings]) == ([], ["seen, and not replayed"])


def test_turn_that_cannot_be_compared_starts_no_stack_of_the_other_build():
    def ends_the_search(*_):
        search._deadline = 1

    here, started = SimpleNamespace(play=ends_the_search, schemas=dict, close=lambda: None), []
    comparison = Comparison("v1", (), lambda difference: None)
    search = ComparingQueueSearch(
        lambda *_: here, Timeouts(), lambda _: None, lambda *setup: started.append(setup), comparison, (), False
    )
    features = Features.of(resolve(StackFile(jobs=["job"], gang_schedulers=["none"])), Gates(None, {}))
    rota = Rota("1", ["multikueue"], 600, replace(features, why_no_workers=None), is_compared=True)
    search.explore(1, rota, budget=600, width=1, shard=None, fail_fast=False)
    assert (search.scripts, started) == (1, [])


@pytest.mark.parametrize(("is_compared", "verdict"), [(True, "new"), (False, "both")])
def test_known_failure_of_both_builds_is_replayed_only_if_a_compared_script_tells_them_apart(is_compared, verdict):
    replays_there = []

    def has_it(script, pace, outcome, until):
        if not outcome.is_drawn or outcome.is_compared == is_compared:
            outcome.sighting = QueueSighting(script.model_copy(update={"steps": []}), [WAITS], SimpleNamespace(id="D1"))
            search._deadline = 1

    def lacks_it(script, pace, outcome, until):
        replays_there.extend([] if outcome.is_drawn else [script])

    here, there = (SimpleNamespace(play=play, schemas=dict, close=lambda: None) for play in (has_it, lacks_it))
    comparison = Comparison("v1", (), lambda difference: None)
    search = ComparingQueueSearch(
        lambda *_: here, Timeouts(), lambda _: None, lambda *_: there, comparison, ["D1"], False
    )
    search.explore(1, ROTA, budget=600, width=1, shard=None, fail_fast=False)
    assert ([each.against for each in search.findings], bool(replays_there)) == ([verdict], is_compared)
