"""What `explore` says and exits with when something does not come again in every play.

All is real but the stack: a play's record is empty, and breaks what the test says.
"""

import contextlib
import itertools
import json
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter

from conformance.cli import main
from conformance.errors import Crashed, HarnessError, Violation
from conformance.execution.player import Play
from conformance.explore import job_session, races, search, session
from conformance.history.assertions import ended_history
from conformance.judging import judge
from conformance.judging.failures import failure_of
from conformance.judging.judge import Judge
from conformance.judging.law import LawViolation
from conformance.judging.recording import Recording
from conformance.scenario.script import Script, ScriptStep

EARLY = LawViolation("always.starts-after-admission", "the job is started without an admission", "", is_final=True)
OUTLIVES = LawViolation("always.suspended-means-no-pods", "a Pod outlives the suspension", "", "pod-outlives")
AS_LOG_LINE = TypeAdapter(LawViolation)
CRASH = Crashed("kueue", "kueue", "panic")
TIMEOUT = Violation("Kueue suspends the job", "it runs", timed_out=True)
SCRIPT = Script(job="mpijob", gang_scheduler="coscheduling")


def play_that_breaks(outcome):
    """Its recording is empty but for the violations, which the laws are made to find in it."""
    error = next((each for each in outcome if isinstance(each, Exception)), None)
    if error and not failure_of(error):
        raise error
    broken = [AS_LOG_LINE.dump_json(each).decode() for each in outcome if isinstance(each, LawViolation)]
    recording = Recording(ended_history([], []), log_lines=broken, failure=error and failure_of(error))
    player = SimpleNamespace(step_starts=[0, 1])
    return Play(player, Judge().judge(recording) if outcome else None, [])


@pytest.fixture
def explore(user, monkeypatch, tmp_path, capsys):
    def explore(outcomes, *options, script=SCRIPT):
        """Each play has the next of `outcomes`, and then none breaks anything."""
        coming = itertools.chain(outcomes, itertools.repeat([]))

        class Runner(search.ScriptRunner):
            def _play(self, script, pace, company):
                return play_that_breaks(next(coming))

            def record_again(self, script):
                pass

        def open_stack(plan, *_):
            status = SimpleNamespace(errors=[])
            return contextlib.nullcontext(SimpleNamespace(plan=plan, lease=lambda *_: None, finish=lambda: status))

        monkeypatch.setattr(job_session, "open_stack", open_stack)
        monkeypatch.setattr(job_session.JobSession, "_new_runner", lambda self, stack: Runner(stack, 1))
        if "--races" in options:
            monkeypatch.setattr(job_session, "RaceRunner", Runner)
            monkeypatch.setattr(races.RaceSearch, "_derive", lambda *_: [SimpleNamespace(script=script)])
            monkeypatch.setattr(races.RaceSearch, "tallies", lambda self: [])
            monkeypatch.setattr(races, "in_turns", lambda plans, seed, width: [plans])
        monkeypatch.setattr(session, "provider_of", lambda stack: SimpleNamespace(get_ready=lambda plan: {}))
        monkeypatch.setattr(session.stack_info, "components", lambda plan, prepared: [])
        monkeypatch.setattr(search.Search, "_rounds", lambda self, seed: [[script]])
        for module in (search, judge):
            monkeypatch.setattr(
                module, "violations", lambda recording: list(map(AS_LOG_LINE.validate_json, recording.log_lines))
            )
        status = main(["explore", f"--out={tmp_path / 'out'}", *options])
        return status, capsys.readouterr().out, json.loads((tmp_path / "out/explore.json").read_text())

    monkeypatch.setenv("CONFORMANCE_STATE_DIR", str(user.state))
    return explore


@pytest.mark.parametrize("mode", [(), ("--races",)], ids=["scripts", "races"])
class TestEitherSearch:
    @pytest.mark.parametrize(
        ("once", "said"),
        [([EARLY], EARLY.symptom), ([CRASH], "kueue keeps running"), ([OUTLIVES, EARLY], EARLY.symptom)],
    )
    def test_breach_of_safety_or_crash_counts_though_seen_once(self, explore, mode, once, said):
        status, output, report = explore([once], *mode)
        assert (status, len(report["findings"]), said in output) == (1, 1, True), output

    def test_step_that_timed_out_hides_no_breach(self, explore, mode):
        status, output, _ = explore([[TIMEOUT, EARLY]], *mode)
        assert (status, EARLY.symptom in output) == (1, True), output

    @pytest.mark.parametrize("miss", range(5))
    def test_race_that_shows_in_four_plays_of_five_counts(self, explore, mode, miss):
        plays = [[] if number % 5 == miss else [OUTLIVES] for number in range(20)]
        status, output, _ = explore([[OUTLIVES], *plays], *mode)
        assert (status, "(4 times of 5)" in output) == (1, True), output

    def test_lateness_that_does_not_come_again_is_shown_and_does_not_count(self, explore, mode):
        status, output, report = explore([[OUTLIVES]], *mode)
        assert (status, report["findings"], len(report["unconfirmed"])) == (0, [], 1)
        assert f"Unconfirmed finding: {OUTLIVES.title}" in output

    def test_breach_during_the_replay_of_something_else_counts(self, explore, mode):
        status, _, report = explore([[OUTLIVES], [EARLY]], *mode)
        assert (status, [each["invariant"] for each in report["findings"]]) == (1, [EARLY.law])

    def test_sighting_outlasts_a_search_that_breaks_off(self, explore, mode):
        status, output, _ = explore([[EARLY], [HarnessError("etcd has ended")]], *mode)
        assert (status, EARLY.symptom in output, "etcd has ended" in output) == (1, True, True), output


def test_crash_while_shrinking_counts(explore):
    script = SCRIPT.model_copy(update={"steps": [ScriptStep(do="finish")]})
    status, _, report = explore([*[[OUTLIVES]] * 6, [CRASH]], script=script)
    assert (status, [each["symptom"] for each in report["findings"]]) == (1, ["it is not so that kueue keeps running"])


def test_sighting_after_the_budget_is_confirmed(explore, monkeypatch):
    original = search.Search._follow_up
    monkeypatch.setattr(search.Search, "_follow_up", lambda self, seen, deadline: original(self, seen, 0))
    assert explore([[OUTLIVES]] * 11)[0] == 1


def test_replay_reports_each_thing_that_it_broke(explore, tmp_path):
    (tmp_path / "replay.yaml").write_text(SCRIPT.as_yaml())
    _, output, _ = explore([[OUTLIVES], [EARLY], [OUTLIVES]], f"--replay={tmp_path / 'replay.yaml'}", "--repeat=3")
    assert f"{OUTLIVES.title} (2 times of 3)" in output
    assert f"{EARLY.title} (1 times of 3)" in output


def test_step_that_timed_out_is_replayed_side_by_side(explore, monkeypatch):
    """One at a time, a finding that waits out a step took a third of the default budget."""
    alone, original = [], search.ScriptRunner.play_all

    def play_all(self, *arguments, **options):
        alone.append(options.get("alone") or any(each is True for each in arguments))
        return original(self, *arguments, **options)

    monkeypatch.setattr(search.ScriptRunner, "play_all", play_all)
    assert explore([[TIMEOUT]] * 11)[0] == 1
    assert not any(alone)


def test_page_shows_the_finding_and_no_secret(explore, monkeypatch, tmp_path):
    secret = "a-secret-of-the-user"
    monkeypatch.setattr(session, "secrets_of", lambda plan: [secret])
    monkeypatch.setattr(search, "timeline", lambda *_: [f"the timeline quotes {secret}"])
    _, output, _ = explore([[LawViolation(EARLY.law, EARLY.symptom, f"the facts quote {secret}", is_final=True)]])
    page = (tmp_path / "out/explore.html").read_text()
    assert ("the facts quote" in page, "the timeline quotes" in page, secret in page) == (True, True, False)
    assert output.endswith("explore.html\n")
