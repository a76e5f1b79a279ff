"""What the terminal and Markdown lead with."""

import io

import pytest
from recorded import known_failure
from reports import cell, matrix, report, result
from rich.console import Console
from support import ROOT

from conformance.execution.controller_logs import LogReader
from conformance.history.describe import summary
from conformance.judging.known_failures import load_known_failures
from conformance.judging.verdict import Change, Comparison, ProfileVerdict
from conformance.kube.objects import WORKLOAD, wrap
from conformance.matrix.runner import compare_with
from conformance.programs import progress
from conformance.registry import load_registry
from conformance.report.headline import headline, rankings
from conformance.report.markdown import markdown
from conformance.report.model import KnownFailureInfo
from conformance.report.reading import read_report
from conformance.report.stack_info import what_may_avoid
from conformance.report.terminal import MatrixSummary, Summary
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

KNOWN = result("known-failure", id="a.known", known_failure="D2")
NEW = result("failed", id="a.new", failure="observed", component="kueue")
WORSE = Comparison(regressions=[Change(test=NEW.name, before="passed", after="failed")])


def on_terminal(shown):
    screen = io.StringIO()
    (MatrixSummary if hasattr(shown, "cells") else Summary)(shown, Console(file=screen, width=200)).print("page")
    return screen.getvalue()


def come_in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


@pytest.mark.parametrize(
    ("run", "said"),
    [
        (report(result("passed"), exit_status=0), "Passed: no failure in 1 test"),
        (report(KNOWN, exit_status=0), "Passed: no new failure; 1 test met 1 known defect"),
        (report(NEW, exit_status=0, baseline=Comparison()), "Passed: nothing got worse than the baseline"),
        (report(NEW, KNOWN, exit_status=1), "Failed: 1 new failure (kueue)"),
        (report(NEW, result("failed"), exit_status=1, baseline=WORSE), "Failed: 1 new failure (kueue)"),
        (report(KNOWN, exit_status=1, strict=True), "Failed: --strict counts 1 known failure"),
        (report(result("passed"), errors=["the run was interrupted"]), "Unproven: the run was interrupted"),
        (report(result("skipped")), "Unproven: 1 test of a MUST did not run"),
        (matrix(cell("a"), cell("b", "broken")), "Unproven: 1 of 2 combinations did not run to the end"),
    ],
)
def test_headline_follows_the_exit_status(run, said):
    lines = on_terminal(run).strip().splitlines()
    assert str(headline(run)) == lines[0] == lines[-1] == said
    assert markdown(run).startswith(f"## Batch conformance: {said.partition(':')[0].lower()}\n")


@pytest.mark.parametrize("form", [on_terminal, markdown])
def test_new_failures_come_before_profiles_and_those_before_remedies(form):
    entries = [KnownFailureInfo(id="D2", title="t", remedy="grant it"), KnownFailureInfo(id="D9", title="never met")]
    profiles = [ProfileVerdict(name="queueing", verdict="nonconformant")]
    text = form(report(KNOWN, NEW, exit_status=1, known_failures=entries, profiles=profiles))
    assert come_in_order(text, "1 new failure", "a.new", "At fault", "queueing", "D2", "grant it")
    assert "never met" not in text


@pytest.mark.parametrize("form", [on_terminal, markdown])
def test_stale_is_explained(form):
    text = form(report(result("passed"), known_failures=[KnownFailureInfo(id="D2", title="t", stale=True)]))
    assert "this build may have the fix" in text


def test_defect_that_something_avoids_is_not_stale(tmp_path):
    (tmp_path / "own.yaml").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}")
    plain, changed = (resolve(StackFile(jobs=["job"], apply=paths)) for paths in ([], [tmp_path / "own.yaml"]))
    shipped = load_known_failures(plain, load_registry())[0]
    own = known_failure(signature={"step": "a", "log": "b"})
    passed = result("passed")
    assert what_may_avoid(shipped, passed, plain) == what_may_avoid(own, passed, changed) == []
    assert what_may_avoid(shipped, passed, changed) == ["your --apply"]
    assert what_may_avoid(own, result("passed", workarounds=["D2"]), plain) == ["the workaround of D2"]
    plain.adapters["job"] = plain.adapters["job"].model_copy(update={"sample": [{"kind": "Job"}]})
    assert what_may_avoid(shipped, passed, plain) == ["your sample of job"]


def cell_with(name, *results):
    outcomes = {"/".join(filter(None, [each.id, each.case])): each.outcome for each in results}
    return cell(name, outcomes=outcomes, details=[each for each in results if each.outcome != "passed"])


def test_matrix_is_ranked_by_broken_musts_and_one_that_hardly_ran_is_not():
    passed, should = result("passed"), result("failed", "SHOULD", id="a.should")
    again = KNOWN.model_copy(update={"case": "again"})
    shown = matrix(
        cell("unbuilt", "broken"),
        cell_with("hardly", passed, result("skipped", id="a.c"), result("error", id="a.d")),
        cell_with("two", passed, KNOWN, NEW),
        cell_with("one", passed, KNOWN, again),
        cell_with("should", passed, should),
        cell_with("clean", passed),
        cell_with("as-clean", passed),
    )
    assert [each.row for each in rankings(shown)[""]] == [
        ["1", "clean", "0", "0", "0", "1 of 1 tests"],
        ["1", "as-clean", "0", "0", "0", "1 of 1 tests"],
        ["3", "should", "0", "1", "1", "2 of 2 tests"],
        ["4", "one", "1", "0", "0", "3 of 3 tests"],
        ["5", "two", "2", "0", "1", "3 of 3 tests"],
        ["", "hardly", "0", "0", "0", "1 of 3 tests"],
        ["", "unbuilt", "", "", "", "broken"],
    ]
    assert all(come_in_order(form(shown), "clean", "two", "hardly", "unbuilt") for form in (on_terminal, markdown))


def test_combinations_name_stays_whole_on_a_narrow_terminal():
    name, screen = "gangScheduler=coscheduling,kubernetes=v1.34.3,kueue=v0.17.8,mpi-operator=v0.8.2", io.StringIO()
    MatrixSummary(matrix(cell_with(name, KNOWN)), Console(file=screen, width=80)).print("page")
    assert f"1 of 1 tests  {name}\n" in screen.getvalue()


def test_cells_of_other_shards_do_not_bury_a_failure():
    shard = matrix(*(cell(f"other-{number}", "missing") for number in range(30)), cell_with("own", NEW))
    for form in (on_terminal, markdown):
        assert come_in_order(form(shard), "Needs attention", "own a.new", "lacks other-0 and 29 more")
    assert "other-1" not in on_terminal(shard)


def test_matrix_shows_what_changed_in_the_cells_that_ran_both_times():
    passed = result("passed", id="a.new")
    old, new = matrix(cell_with("x", passed), cell_with("y", passed)), matrix(cell_with("x", NEW), cell("y", "broken"))
    compare_with(old, new)
    assert new.changes.sections == {"Regressions": ["x a.new: passed -> failed"], "Fixes": [], "Lost coverage": []}
    assert all(come_in_order(form(new), "Broken MUSTs", "Regressions since") for form in (on_terminal, markdown))


def test_routine_log_lines_are_left_out(tmp_path):
    reader = LogReader(tmp_path, "t1")
    (tmp_path / "scheduler.log").write_text('E0101 00:00:00.0 1 a.go:1] "PreFilter failed" pod="t1/a"\n')
    (tmp_path / "kueue.log").write_text("E0101 00:00:00.0 1 a.go:1] t1: the object has been modified\n")
    assert reader.errors() == []
    (tmp_path / "operator.log").write_text("E0101 00:00:00.0 1 a.go:1] t1 is forbidden\n")
    assert [line.partition(":")[0] for line in reader.errors()] == ["operator"]


def test_errors_that_a_stale_cache_or_a_restart_causes_are_not_unusual(tmp_path):
    reader = LogReader(tmp_path, "t1")
    errors = ["t1/a not found", "t1/a: context canceled", "t1/a is invalid"]
    (tmp_path / "kueue.log").write_text("".join(f"E0101 00:00:00.0 1 a.go:1] {each}\n" for each in errors))
    (tmp_path / "operator.log").write_text("E0101 00:00:00.0 1 a.go:1] t1 is forbidden\n")
    assert reader.unusual_errors_of("kueue") == ["t1/a is invalid"]


def test_pending_workload_says_why():
    condition = {"type": "QuotaReserved", "status": "False", "reason": "Pending", "message": "insufficient quota"}
    assert "insufficient quota" in summary(wrap(WORKLOAD.new("a") | {"status": {"conditions": [condition]}}))


def test_piped_progress_has_a_count_and_the_time_left(capsys, monkeypatch):
    clock = iter(range(0, 1000, 10))
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    shown = progress.Progress(9, lambda done: f"{done} of 9 tests")
    for _ in range(4):
        shown.advance()
    assert capsys.readouterr().err.splitlines() == [
        "  0 of 9 tests",
        "  2 of 9 tests",
        "  4 of 9 tests; about 50 s left",
    ]


def test_progress_on_a_terminal_is_a_bar_below_the_messages(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    shown = progress.Progress(2, lambda done: f"[bold]{done} of 2")
    shown.advance()
    progress.say("[red]failed")
    shown.close()
    _, after_message = capsys.readouterr().err.split("\r\x1b[2K[red]failed\n")
    assert "[bold]1 of 2" in after_message


def test_fixed_defect_without_a_remedy_names_the_release_to_use():
    entry = KnownFailureInfo(id="D2", title="t", component="kueue", fixed_in="v0.17.3")
    assert "remedy: Use kueue v0.17.3 or later." in on_terminal(report(KNOWN, known_failures=[entry]))


def passed_stored_runs():
    runs = {path.parent.name: read_report(path) for path in sorted(ROOT.glob("reports/*/report.json"))}
    return [pytest.param(run, id=name) for name, run in runs.items() if run.exit_status == 0 and name != "latest"]


@pytest.mark.parametrize("run", passed_stored_runs())
def test_run_that_passed_prints_one_screen(run):
    screen = io.StringIO()
    Summary(run, Console(file=screen, width=100)).print("reports/latest/report.html")
    rows = sum(1 + max(len(line) - 1, 0) // 100 for line in screen.getvalue().splitlines())
    assert rows <= 25, screen.getvalue()
    assert come_in_order(screen.getvalue(), "Passed", "Verdict:", "conformance explain D", "reports/latest/report.html")


def many_defects(**fields):
    entries = [KnownFailureInfo(id=f"D{n}", title=f"title {n}", stale=n > 150) for n in range(200)]
    results = [result("known-failure", id=f"a.k{n}", known_failure=f"D{n}") for n in range(150)]
    results += [result("skipped", id=f"a.s{n}", message=f"reason {n}") for n in range(30)]
    return report(*results, known_failures=entries, notes=[f"note {n}" for n in range(30)], **fields)


def test_no_list_makes_a_run_that_passed_longer_than_a_screen():
    changes = [Change(test=f"a.k{n}", before="failed", after="passed") for n in range(50)]
    text = on_terminal(many_defects(exit_status=0, baseline=Comparison(fixes=changes, lost_coverage=changes)))
    assert len(text.splitlines()) <= 25, text
    assert come_in_order(text, "Fixes against the baseline (50)", "Known failures: D0, D1", "Stale known failure D151")


def test_new_failure_prints_in_full_and_is_not_buried():
    run = many_defects(exit_status=1)
    evidence = {"message": "saw", "timeline": ["moment"], "log_lines": ["logged"], "repeat": "conformance run --x"}
    run.results.append(NEW.model_copy(update=evidence | {"because": "it is still suspended"}))
    text = on_terminal(run)
    assert come_in_order(text, "At fault: kueue. Reason: it is still suspended.", "saw", "moment", "logged", "run --x")
    assert "title 7" not in text


def test_known_failures_that_fail_a_strict_run_are_all_shown():
    assert "Known failure D149: title 149" in on_terminal(many_defects(exit_status=1, strict=True))


def test_matrix_that_passed_prints_one_screen_with_the_best_of_each_kind():
    nightly = read_report(ROOT / "reports/nightly")
    nightly.cells, nightly.exit_status = [each for each in nightly.cells if each.status != "missing"], 0
    lines = on_terminal(nightly).splitlines()
    assert len(lines) <= 25
    assert {line.split()[0] for line in lines if line.split()[1:2] == ["1"]} == {each.job for each in nightly.cells}


@pytest.mark.parametrize("form", [on_terminal, markdown])
@pytest.mark.parametrize(
    ("shown", "said"),
    [
        (report(KNOWN, exit_status=0, verdict="nonconformant"), "counts known defects too"),
        (report(NEW, exit_status=0, verdict="nonconformant", baseline=Comparison()), "counts old failures too"),
        (report(result("passed"), exit_status=0), "some MUSTs did not run"),
        (matrix(cell_with("x", KNOWN), exit_status=0, verdict="nonconformant"), "counts known defects too"),
    ],
)
def test_passed_is_explained_beside_another_verdict(form, shown, said):
    assert said in form(shown)
    assert said not in form(shown.model_copy(update={"exit_status": 1}))
    assert said not in form(shown.model_copy(update={"verdict": "conformant"}))


@pytest.mark.parametrize("form", [on_terminal, markdown])
def test_defect_that_was_met_is_not_also_called_stale(form):
    entries = [KnownFailureInfo(id="D2", title="t", stale=True)]
    for shown in (report(KNOWN, known_failures=entries), matrix(cell_with("x", KNOWN), known_failures=entries)):
        assert ("D2" in form(shown), "may have the fix" in form(shown)) == (True, False)


def test_each_job_kind_is_ranked_by_itself():
    cells = [cell_with("worse", KNOWN, NEW), cell_with("easy", result("passed")), cell_with("better", KNOWN)]
    for each, job in zip(cells, ["mpijob", "job", "mpijob"], strict=True):
        each.defaults = {"job": job}
    ranks = {job: [(each.rank, each.cell) for each in own] for job, own in rankings(matrix(*cells)).items()}
    assert ranks == {"mpijob": [(1, "better"), (2, "worse")], "job": [(1, "easy")]}
    assert come_in_order(markdown(matrix(*cells)), "Job kind mpijob", "better", "worse", "Job kind job", "easy")


@pytest.mark.parametrize("form", [on_terminal, markdown])
def test_failure_has_its_command_however_long_its_message(form):
    failed = NEW.model_copy(update={"message": "x" * 9999, "repeat": "conformance again"})
    assert "conformance again" in form(report(failed, exit_status=1))
    assert "conformance again" in form(matrix(cell_with("x", failed), exit_status=1))
