"""Comparing two builds, with no cluster."""

import itertools
import random
import re
from collections import Counter

import pytest
from recorded import recorded
from reports import report, result

from conformance.cli.gate_summary import GateSummary
from conformance.errors import UsageError
from conformance.explore.comparing import verdicts
from conformance.explore.comparing.accepted import AcceptedDifference, read_accepted, reason_for
from conformance.explore.comparing.comparison import Comparison
from conformance.explore.comparing.differences import DifferingFact, contrasts, summary
from conformance.explore.comparing.favour import Favour
from conformance.explore.comparing.queues import without_ties
from conformance.explore.findings import Finding, Sighting
from conformance.explore.options import ExploreOptions
from conformance.explore.output import ComparisonInfo, DifferenceInfo, Exploration, FindingInfo, as_page, conclude
from conformance.explore.search import Observation, shrink
from conformance.inputs.options import Pair
from conformance.judging.law import LawViolation
from conformance.judging.visible import Moment, moment_of
from conformance.scenario.queue_script import QueueScript
from conformance.scenario.script import Script, ScriptStep

W, PODS = "Workload w", "the worker Pods of the job j"
ADMITTED = {(W, "admission"): "is admitted to a", (W, "flavor"): "gets the flavors {cpu: f}", (PODS, "Pod number"): "2"}
WAITING = {(W, "admission"): "waits"}
LONG = Script(job="mpijob", gang_scheduler="none", steps=[ScriptStep(do=do) for do in ("add-job", "fail", "finish")])


def differing(here, there):
    (contrast,) = contrasts([[Moment(0, each)] for each in here], [[Moment(0, each)] for each in there])
    return [(each.topic, each.here, each.there) for each in contrast.differing], contrast.varying


def test_decision_is_shown_without_what_follows_from_it():
    assert differing([ADMITTED], [WAITING]) == ([("admission", "is admitted to a", "waits")], [])


def test_fact_that_varies_on_either_build_is_masked():
    for here, there in (([ADMITTED] * 2, [WAITING, ADMITTED]), ([ADMITTED, WAITING], [WAITING] * 2)):
        facts, masked = differing(here, there)
        assert (facts, "admission" in masked) == ([], True)


def test_sentence_names_the_step_the_subject_and_both_sides():
    fact = DifferingFact(subject=PODS, topic="Pod spec.hostname", here="a", there="not set")
    assert summary([fact], "finish", "v1") == f"After `finish`, spec.hostname of {PODS} is a here, but not set on v1."


def test_facts_of_a_job_have_its_pods_and_its_admission_and_nothing_that_a_second_play_would_lack():
    recordings = (each.recording for each in recorded("healthy") if each.recording.jobs)
    plays = [moment_of(each, 0, 0).facts for each in itertools.islice(recordings, 0, 200, 5)]
    topics = {topic for facts in plays for _, topic in facts}
    assert {"admission", "flavor", "charge", "Pod number", "Pod status.phase"} <= topics
    assert {"Workload metadata.finalizers", "Workload status.conditions[Admitted].reason"} <= topics
    assert [topic for topic in topics if topic.startswith("Workload status.admission.")] == []
    words = " ".join(f"{subject} {topic} {value}" for facts in plays for (subject, topic), value in facts.items())
    assert re.findall(r"\bt[0-9a-f]{8}\b|[0-9a-f]{8}-[0-9a-f]{4}-|\d\d:\d\d:\d\d", words) == []


class Builds:
    """`facts_of` gives the facts after some steps, on the build 0 or 1."""

    def __init__(self, facts_of):
        self._facts_of = facts_of

    def play(self, scripts, is_thorough):
        def trace(script, build):
            done = [step.do for step in script.steps]
            return [Moment(step, self._facts_of(done[:step], build)) for step in range(len(done) + 1)]

        return [(trace(script, 0), trace(script, 1)) for script in scripts]

    def up_to(self, script, step):
        return script.up_to(step)

    def shrink(self, script, showing):
        def seen(each):
            return each and Observation(each, [LawViolation("", "", "")])

        return shrink(seen(script), lambda scripts: list(map(seen, showing(scripts)))).script

    def features(self, script, fact, only_recent):
        return frozenset(step.do for step in script.steps)


def consider(comparison, builds, plays, deadline=float("inf")):
    comparison.follow_up(builds, comparison.suspect(builds, LONG, plays), deadline)


def compare(facts_of, times=1, accepted=(), deadline=float("inf"), fail_fast=False):
    builds, comparison = Builds(facts_of), Comparison("v1", accepted, lambda difference: None, fail_fast)
    for _ in range(times):
        consider(comparison, builds, builds.play([LONG], False)[0], deadline)
    return comparison


def test_lasting_difference_is_shrunk_and_listed_once():
    (found,) = compare(lambda done, build: WAITING if build and "fail" in done else ADMITTED, times=3).differences
    assert ([step.do for step in found.script.steps], found.times_observed) == (["fail"], 3)
    assert found.summary == "After `fail`, Workload w is admitted to a here, but waits on v1."


def test_coin_toss_is_no_difference_and_is_counted_as_masked():
    coin = random.Random(1)
    comparison = compare(lambda done, build: coin.choice([ADMITTED, WAITING]) if done else WAITING, times=300)
    assert (comparison.differences, comparison.masked["admission"] > 100) == ([], True)


def test_field_that_differs_from_the_start_hides_no_later_decision():
    assert [each.facts[0].topic for each in compare(two_changes).differences] == ["Pod spec.subdomain", "admission"]


def two_changes(done, build):
    return (WAITING if build and "finish" in done else ADMITTED) | {(PODS, "Pod spec.subdomain"): str(build)}


@pytest.mark.parametrize(("limit", "counts"), [({"deadline": -1000}, (0, 2)), ({"fail_fast": True}, (1, 1))])
def test_suspicion_that_is_not_followed_up_is_counted(limit, counts):
    comparison = compare(two_changes, **limit)
    assert (len(comparison.differences), comparison.not_followed_up) == counts


def test_field_that_differs_for_one_pause_is_followed_up_when_a_second_script_shows_it():
    def facts_of(done, build):
        return {(PODS, "Pod spec.subdomain"): str(build) if done[-1:] == ["fail"] else "0"}

    assert [len(compare(facts_of, times).differences) for times in (1, 2)] == [0, 1]


def test_replay_shows_each_of_its_differences_unshrunk():
    comparison = Comparison("v1", (), lambda difference: None)
    comparison.compare_replay(Builds(two_changes), LONG)
    assert [len(each.script.steps) for each in comparison.differences] == [0, 3]


def test_metrics_are_a_difference_apart_from_the_fields_that_differ_at_the_same_pause():
    def facts_of(done, build):
        return {(PODS, "Pod spec.subdomain"): str(build), ("the series {}", "metric kueue_quota"): str(build)}

    topics = [[fact.topic for fact in each.facts] for each in compare(facts_of).differences]
    assert topics == [["Pod spec.subdomain"], ["metric kueue_quota"]]


def test_late_writes_do_not_use_up_the_chances_of_a_field_that_later_differs_for_good():
    topic, comparison = "Workload metadata.finalizers", Comparison("v1", (), lambda difference: None)
    equal, changed = Builds(lambda done, build: {}), Builds(lambda done, build: {(W, topic): "ab"[build]})
    late = [Moment(0, {(W, topic): "1"}), Moment(1, {})], [Moment(0, {}), Moment(1, {})]
    for _ in range(10):
        consider(comparison, equal, late)
        late = late[::-1]
    consider(comparison, changed, changed.play([LONG], False)[0])
    assert (len(comparison.differences), comparison.masked) == (1, {topic: 10})


def test_plays_end_early_once_they_have_parted_or_a_field_differs_for_the_first_time():
    comparison, builds = Comparison("v1", (), lambda difference: None), Builds(two_changes)
    here, there = builds.play([LONG], False)[0]
    assert [comparison.has_news((here[:pauses], there)) for pauses in range(3)] == [False, False, True]
    comparison.suspect(builds, LONG, (here[:2], there))
    assert [comparison.has_news((here[:pauses], there)) for pauses in (3, 4)] == [False, True]


def test_accepted_value_of_a_field_hides_no_other_value_of_it():
    def facts_of(done, build):
        return {(PODS, "Pod spec.env[A].value"): "old" if build else "wrong" if "finish" in done else "new"}

    entry = AcceptedDifference(topic="Pod spec.env[A].*", here="new", reason="renamed")
    found = compare(facts_of, accepted=[entry]).differences
    assert [(each.facts[0].here, each.accepted) for each in found] == [("new", "renamed"), ("wrong", None)]


def test_difference_is_accepted_only_if_each_of_its_facts_is():
    facts = [DifferingFact(subject=W, topic=topic, here="a", there="b") for topic in ("flavor", "charge")]
    entries = [AcceptedDifference(topic="flavor", script="*lendingLimit*", reason="intended")]
    assert reason_for(facts[:1], "a\nlendingLimit: 1\n", entries) == "intended"
    assert reason_for(facts[:1], "nothing", entries) is reason_for(facts, "lendingLimit", entries) is None


def test_number_in_the_file_is_matched_as_it_is_written(tmp_path):
    (tmp_path / "accepted.yaml").write_text("differences: [{topic: Pod number, here: 2, reason: smaller}]")
    fact = DifferingFact(subject=PODS, topic="Pod number", here="2", there="3")
    assert reason_for([fact], "", read_accepted([str(tmp_path / "accepted.yaml")])) == "smaller"


def test_accepted_difference_needs_a_reason(tmp_path):
    (tmp_path / "accepted.yaml").write_text("differences:\n  - topic: flavor\n")
    with pytest.raises(UsageError, match=r"accepted.yaml:2.*reason"):
        read_accepted([str(tmp_path / "accepted.yaml")])


def test_compared_script_makes_each_workload_in_a_step_of_its_own_and_has_no_timer():
    tree = {"LocalQueue/a": {}, "Workload/w": {"queueName": "a", "podSets": [{}], "maximumExecutionTimeSeconds": 1}}
    script = QueueScript(tree=tree, steps=[{"do": "remove", "target": "Workload/w", "settle": False}])
    steady = without_ties(script)
    assert (list(steady.tree), [(step.do, step.settle) for step in steady.steps]) == (
        ["LocalQueue/a"],
        [("add", True), ("remove", True)],
    )
    assert ["maximumExecutionTime" in each.as_yaml() for each in (script, steady)] == [True, False]


HITS = {"topology": Counter(common=5, rare=1), "quota": Counter(common=5), "jobs": Counter(), "config": Counter()}


def turns_of(favour):
    chance = random.Random(1)
    return [favour.choose(list(HITS), chance) for _ in range(80)]


def test_favour_tries_everything_and_gives_most_turns_to_what_runs_the_rare_changed_code():
    turns = turns_of(Favour(HITS.get))
    assert (set(turns[:8]), Counter(turns).most_common(1)[0][0]) == (set(HITS), "topology")


def test_favour_follows_a_hint_while_nothing_has_run_the_changed_code():
    turns = turns_of(Favour(lambda area: Counter(), lambda area: area == "jobs"))
    assert (turns[:2], set(turns), turns.count("jobs") > 50) == (["jobs", "jobs"], set(HITS), True)


def test_favour_gives_up_a_hint_that_runs_none_of_the_changed_code():
    turns = turns_of(Favour(HITS.get, lambda area: area == "jobs"))
    assert (turns[0], Counter(turns).most_common(1)[0][0]) == ("jobs", "topology")


def report_with(against=None, known=None, accepted=None, differs=False):
    files = {"replay": "r.yaml", "timeline": "t", "bug_report": "b", "replays": 5, "tries": 5}
    shared = {"steps": ["one"], "sightings": 1, "seconds": 1}
    finding = FindingInfo(
        invariant="always.no-panic", symptom="s", observed="o", against=against, known_failure=known, **files, **shared
    )
    facts = [DifferingFact(subject="<b>w</b>", topic="admission", here="waits", there="is admitted to a")]
    difference = DifferenceInfo(summary="It differs.", facts=facts, replay="d.yaml", accepted=accepted, **shared)
    found = {"findings": [finding] if against else [], "differences": [difference] if differs else []}
    comparison = ComparisonInfo(name="v1", components=[])
    return Exploration(schema_version=1, command="", seed=1, components=[], comparison=comparison, **found)


@pytest.mark.parametrize(
    ("found", "statuses"),
    [
        ({"against": "new"}, (1, 1)),
        ({"against": "new", "known": "D1"}, (1, 1)),
        ({"against": "both"}, (0, 0)),
        ({"differs": True}, (0, 1)),
        ({"differs": True, "accepted": "intended"}, (0, 0)),
    ],
)
def test_only_a_new_finding_is_red_and_under_strict_a_difference(found, statuses, tmp_path):
    assert tuple(conclude(report_with(**found), tmp_path, False, strict) for strict in (False, True)) == statuses


def test_page_shows_a_difference_side_by_side_and_as_text():
    page = as_page(report_with("both", differs=True), {"t": []})
    assert "<td>&lt;b&gt;w&lt;/b&gt;</td><td>admission</td><td>waits</td><td>is admitted to a</td>" in page
    assert "It also shows on v1." in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"against": [Pair("kueue", "v1")], "baseline_ref": "main"}, "choose one"),
        ({"against": [Pair("kueue", "v1")], "races": True}, "--races compares no builds"),
        ({"accept": ["a.yaml"]}, "--accept is for"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        ExploreOptions(**options)


@pytest.mark.parametrize(
    ("replays", "here", "there", "verdict"),
    [
        ((0, 2), [], [], None),
        ((0, 0), [5], [0, 0], "new"),
        ((1, 5), [2], [0, 0, 0, 0], "new"),
        ((1, 5), [1], [0, 0, 0, 1], "both"),
        ((1, 5), [0, 1], [0] * 6, None),
        ((2, 5), [0, 1], [0] * 6, "new"),
    ],
)
def test_rare_violation_is_new_only_if_it_comes_thrice_and_never_in_twice_the_plays(replays, here, there, verdict):
    finding = Finding(Sighting(LONG, [], conclusive=True), frozenset(), *replays, seconds=0)
    verdicts.settle(finding, lambda: here.pop(0), lambda: there.pop(0))
    assert (finding.against, finding.fails, here, there) == (verdict, verdict == "new", [], [])


def test_gauge_that_differs_ends_no_play_early():
    builds = Builds(lambda done, build: {("the series {}", "metric kueue_quota"): str(build)})
    assert not Comparison("v1", (), lambda difference: None).has_news(builds.play([LONG], False)[0])


@pytest.mark.parametrize(("topic", "steps"), [("metric kueue_quota", ["add-job", "fail"]), ("log Broken", ["fail"])])
def test_script_is_shrunk_for_an_error_in_the_log_and_not_for_a_gauge(topic, steps):
    (found,) = compare(lambda done, build: {("Kueue", topic): "logged"} if "fail" in done and build else {}).differences
    assert [step.do for step in found.script.steps] == steps


def logged(*errors):
    recording = next(each.recording for each in recorded("healthy"))
    return moment_of(recording, 0, 0, errors=errors).facts


def test_error_that_one_build_logs_is_told_without_its_objects():
    here = logged('Flavor "t0123abcd-f" can\'t hold t0123abcd/w1: ', 'Flavor "g" can\'t hold t0123abcd/w12: ')
    (contrast,) = contrasts([[Moment(0, here)]], [[Moment(0, logged())]])
    sentence = "After `add`, Kueue has logged the error `Flavor * can't hold *` here, but not on v1."
    assert summary(contrast.differing, "add", "v1") == sentence


def test_error_in_other_words_is_no_difference():
    assert differing([logged("Cannot update")], [logged("Failed to update")]) == ([], [])


@pytest.mark.parametrize(("against", "is_listed"), [(None, True), ("both", False)])
def test_gate_lists_what_it_could_not_confirm_unless_the_base_has_it_too(against, is_listed, tmp_path):
    search = report_with("new")
    search.unconfirmed, search.findings = [search.findings[0].model_copy(update={"against": against})], []
    page = GateSummary(0, report(result("passed")), tmp_path, search, "search", None).markdown()
    assert ("not confirmed, and so not counted" in page) == is_listed
