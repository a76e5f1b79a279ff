"""`--coverage`: what is measured, a real Go program's counters however it ends, and the merging of shards."""

import json
import os
import signal

import jsonschema
import pytest
from reports import report, result
from support import ROOT

from conformance.explore.output import Exploration
from conformance.kube.polling import poll
from conformance.programs.golang import Go, Module
from conformance.programs.prepare import preparers
from conformance.providers.local import counters
from conformance.providers.local.processes import Process
from conformance.providers.local.service import Launch
from conformance.report import measuring
from conformance.report.coverage import Coverage, Measurement, Profile
from conformance.report.model import ShardInfo
from conformance.stack.coverage import measure_coverage, not_measured
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

MAIN = """package main

import (
	"os"
	"os/signal"
	"syscall"

	"example.test/toy/first"
	"example.test/toy/second"
	"example.test/toy/shutdown"
)

func main() {
	ending := make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGTERM, syscall.SIGUSR1)
	if os.Args[1] == "first" {
		first.Run()
	} else {
		second.Run()
	}
	if <-ending == syscall.SIGUSR1 {
		panic("asked to")
	}
	shutdown.Run()
}
"""


def measured_plan(**fields):
    plan = resolve(StackFile(**fields))
    measure_coverage(plan)
    return plan


def test_only_subjects_are_measured():
    measured = {name for name, part in measured_plan().parts.items() if part.measured}
    assert measured == {"kueue", "mpi-operator", "scheduler-plugins"}


def test_build_with_coverage_is_cached_apart_from_the_plain_build():
    plain, covered = (
        {each.part.name: each._programs_entry() for each in preparers(plan)}
        for plan in (resolve(StackFile()), measured_plan())
    )
    assert {name for name in plain if plain[name] != covered[name]} == {"kueue", "mpi-operator", "scheduler-plugins"}


def test_users_binary_and_release_before_an_upgrade_are_named_as_not_measured():
    plan = measured_plan(binaries={"mpi-operator": "/bin/true"}, upgrade_from={"kueue": "v0.17.0"})
    assert (plan.parts["mpi-operator"].measured, plan.older["kueue"].measured) == ([], [])
    assert not_measured(plan) == ["mpi-operator is given with --binary", "kueue v0.17.0 runs only before the upgrade"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run --provider kind", "--coverage is for --provider local, not kind"),
        ("prepare --provider existing", "--coverage is for --provider local, not existing"),
        ("explore --provider kind", "--coverage is for --provider local, not kind"),
        ("run --programs images", "nothing to measure: kueue is taken out of an image"),
        ("explore --queues --binary kueue=/bin/true", "nothing to measure: kueue is given with --binary"),
    ],
)
def test_stack_that_cannot_be_measured_is_refused(conformance, user, words, message):
    status, output = conformance(*words.split(), "--coverage")
    assert (status, message in output, user.leftovers()) == (2, True, []), output


@pytest.mark.parametrize("command", ["run", "explore"])
def test_users_own_coverage_file_is_not_overwritten(conformance, user, command):
    user.write("out/coverage.json", "{}")
    status, output = conformance(command, "--coverage", "--out=out")
    assert (status, "coverage.json would be overwritten" in output, user.leftovers()) == (2, True, []), output


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "go.mod").write_text("module example.test/toy\ngo 1.26\n")
    (folder / "main.go").write_text(MAIN)
    for name in ("first", "second", "shutdown"):
        (folder / name).mkdir()
        (folder / name / "run.go").write_text(f'package {name}\n\nfunc Run() {{\n\tprintln("{name}")\n}}\n')
    Go().build("toy", Module(folder, ""), None, {folder / "toy": "."}, cover=True)
    return folder / "toy"


@pytest.fixture
def plan(tmp_path):
    plan = resolve(StackFile(), with_jobs=False)
    measure_coverage(plan)
    plan.counters = tmp_path / "counters"
    plan.counters.mkdir()
    return plan


@pytest.fixture
def start(toy, plan, tmp_path):
    """Starts the toy in Kueue's place, and waits until it has run the package of that name."""

    def start(package):
        launch = Launch((str(toy), package), {}, tmp_path, {}, counters=plan.counters / "kueue/kueue")
        process = Process(launch, tmp_path / f"{package}.log", tmp_path)
        assert poll(lambda: package in process.log.read_text(), 20)
        return process

    return start


def measured(plan):
    """The covered statements of each package but main, and the number of processes whose counters are incomplete."""
    (component,) = measuring.measure(plan, []).coverage.components
    packages = {each.name.removeprefix("example.test/toy/"): each.covered for each in component.packages[1:]}
    return packages, component.incomplete_processes


def test_killed_processes_keep_their_counters_and_run_no_shutdown(start, plan):
    for package in ("first", "second"):
        process = start(package)
        process.kill()
        assert process.ending() == "was killed by signal 9"
    assert measured(plan) == ({"first": 1, "second": 1, "shutdown": 0}, 0)


def test_terminated_process_has_its_shutdown_counted(start, plan):
    process = start("first")
    process.terminate(20)
    process.kill()
    assert measured(plan) == ({"first": 1, "second": 0, "shutdown": 1}, 0)


@pytest.mark.parametrize("ending", [signal.SIGUSR1, signal.SIGKILL, signal.SIGSTOP], ids=["panic", "killed", "frozen"])
def test_crashed_process_keeps_its_last_write_and_is_counted_as_incomplete(start, plan, ending):
    process = start("first")
    assert poll(lambda: any(plan.counters.rglob("covcounters.*")), 20)
    os.kill(process._popen.pid, ending)
    assert poll(lambda: process.ending() or process.frozen(), 20)
    process.kill()
    assert measured(plan) == ({"first": 1, "second": 0, "shutdown": 0}, 1)
    assert "the last moments of 1 of kueue's processes" in measuring.measure(plan, []).coverage.summary


def test_process_that_does_not_answer_is_killed_and_counted_as_incomplete(plan, tmp_path, monkeypatch):
    monkeypatch.setattr(counters, "_WRITE_SECONDS", 0.1)
    launch = Launch(("/bin/sleep", "60"), {}, tmp_path, {}, counters=plan.counters / "kueue/kueue")
    process = Process(launch, tmp_path / "log", tmp_path)
    process.kill()
    assert (process.ending(), measured(plan)) == ("was killed by signal 9", ({}, 1))


def test_program_that_never_started_is_named(plan):
    summary = measuring.measure(plan, []).coverage.summary
    assert summary == "kueue did not run. Not measured: kueue was never started"


def test_counters_that_cannot_be_read_are_an_error(start, plan):
    start("first").kill()
    next(plan.counters.rglob("covmeta.*")).write_text("damaged")
    errors = []
    assert measuring.measure(plan, errors) is None
    assert errors[0].startswith("cannot read the coverage counters")


def write_run(folder, index, coverage):
    own = result("passed", id=f"a.n{index}", seconds=1)
    tests = {result("passed", id=f"a.n{each}").name: each for each in (1, 2)}
    profiles = {"a.n1": "own", "a.n2": "own"}
    shard = ShardInfo(index=index, count=2, command="c", allow_skips=False, tests=tests, profiles=profiles)
    files = ["coverage/kueue.out", "coverage.json"]
    (folder / "report.json").write_text(report(own, shard=shard, coverage=coverage, files=files).model_dump_json())


def write_search(folder, index, coverage):
    search = Exploration(schema_version=1, command="c", seed=1, components=[], shard=f"{index}/2", coverage=coverage)
    (folder / "explore.json").write_text(search.model_dump_json())


@pytest.fixture(params=[(write_run, "report"), (write_search, "explore")], ids=["run", "search"])
def merge(request, conformance, user):
    """Writes two shards, which have one block in common. Returns a function that merges them."""
    write, stem = request.param
    for index, counts in ((1, (7, 1, 0, 0)), (2, (1, 0, 1, 0))):
        blocks = ("m/a/x.go:1.1,2.1 1", "m/a/x.go:3.1,4.1 2", "m/a/y.go:1.1,2.1 4", "m/b/x.go:1.1,2.1 8")
        profile = Profile()
        profile.add(user.write("raw", "mode: atomic\n" + "\n".join(map("{} {}".format, blocks, counts))))
        component = profile.of_component("kueue", ["idle", f"idle-in-{index}"], 1)
        measurement = Measurement(Coverage(components=[component]), {"kueue": profile})
        for name, text in measurement.files().items():
            user.write(f"{index}/{name}", text)
        write(user.folder / str(index), index, measurement.coverage)

    def merge():
        status, output = conformance("report", "merge", "1", "2", "--out=whole")
        assert status == 0, output
        whole = user.folder / "whole"
        return json.loads((whole / f"{stem}.json").read_text()), (whole / f"{stem}.html").read_text(), output

    merge.without_coverage = lambda: write(user.folder / "2", 2, None)
    return merge


def test_merged_shards_count_each_statement_once(merge, user):
    merged, page, output = merge()
    coverage = json.loads((user.folder / "whole/coverage.json").read_text())
    jsonschema.validate(coverage, json.loads((ROOT / "schemas/coverage.schema.json").read_text()))
    packages = [{"name": "m/a", "covered": 7, "statements": 7}, {"name": "m/b", "covered": 0, "statements": 8}]
    figures = {"name": "kueue", "covered": 7, "statements": 15, "packages": packages, "changedNotRun": []}
    figures |= {"changedPartlyRun": [], "changed": None}
    assert coverage["components"] == [figures | {"notStarted": ["idle"], "incompleteProcesses": 2}]
    assert merged["coverage"] == coverage
    assert "Coverage: kueue 46.6% of 15 statements" in output
    assert "kueue 46.6% of 15 statements" in page
    assert "m/a/y.go:1.1,2.1 4 1\n" in (user.folder / "whole/coverage/kueue.out").read_text()


@pytest.mark.parametrize("flaw", ["has none", "lacks coverage/kueue.out", "is not that of its report"])
def test_coverage_that_cannot_be_merged_is_left_out_with_a_note(merge, user, flaw):
    merge()
    profile = user.folder / "2/coverage/kueue.out"
    if flaw == "has none":
        merge.without_coverage()
    elif flaw.startswith("lacks"):
        profile.unlink()
    else:
        profile.write_text(profile.read_text().replace(" 8 0", " 8 1"))
    merged, _, output = merge()
    (note,) = merged["notes"]
    assert (merged["coverage"], note.startswith("coverage is not merged"), flaw in note) == (None, True, True)
    assert note in output
    assert not list((user.folder / "whole").rglob("coverage*.*"))
