"""The commands that test a stack: `conformance run`, `check` and `explore`."""

import contextlib
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from conformance import plugin
from conformance.check.options import CheckOptions
from conformance.errors import HarnessError, UsageError
from conformance.execution import dry_run
from conformance.explore.options import ExploreOptions
from conformance.judging import exit_status
from conformance.judging.results import Outcome
from conformance.plugin.controller import ControllerPlugin
from conformance.plugin.options import RunCommandOptions
from conformance.plugin.run import Run
from conformance.programs import git, progress
from conformance.providers.base import provider_of
from conformance.report.folder import REPORT, RUN, ReportFolder
from conformance.report.headline import results_with
from conformance.report.model import Report
from conformance.report.reading import read_report
from conformance.report.secrets import errors_without_secrets
from conformance.stack.plan import Plan

TESTS_PER_WORKER = 2


def run(options: RunCommandOptions) -> int:
    """Start the stack, run the suites and give a verdict."""
    if options.pause_on_failure:
        if options.workers not in (None, 0, 1):
            raise UsageError("--pause-on-failure runs one test at a time; leave out -n")
        options = replace(options, workers=0)
    if options.baseline_ref:
        with contextlib.closing(Run(options)) as checked:  # a bad option is refused before the baseline is built
            options = replace(options, baseline=str(_run_baseline(options, options.baseline_ref, checked.plan)))
    with contextlib.closing(Run(options)) as run:
        if options.dry_run:
            return _dry_run(run)
        with errors_without_secrets(run.plan):
            run.prepare()
        # Neither the user's installed plugins nor their PYTEST_ variables reach the run.
        with mock.patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"):
            for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
                os.environ.pop(name, None)
            status = pytest.main(_pytest_arguments(run, options), plugins=[ControllerPlugin(run, is_prepared=True)])
    if run.report:
        return run.report.exit_status if run.report.results else exit_status.BAD_INPUT
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        return exit_status.BAD_INPUT
    return exit_status.OK if status == pytest.ExitCode.OK else exit_status.UNPROVEN


def _dry_run(run: Run) -> int:
    plan = run.plan
    if plan.provider.owns_cluster:
        raise UsageError("--dry-run is for --provider existing")
    provider_of(plan.stack).get_ready(plan)
    print(f"# {len(run.runnable(run.selected))} of the {len(run.selected)} selected tests would run.")
    print(*dry_run.describe(plan, "ID"), sep="\n")
    return 0


def _pytest_arguments(run: Run, options: RunCommandOptions) -> list[str]:
    files = dict.fromkeys(run.registry.file_of(test.case) for test in run.selected)
    tests = len(run.runnable(run.selected)) * options.repeat
    automatic = min(run.most_workers(), tests // TESTS_PER_WORKER)
    workers = automatic if options.workers is None else options.workers
    wants_allure = any(word.startswith("--alluredir") for word in options.pytest_args)
    return [
        *("-c", str(Path(plugin.__file__).with_name("pytest.ini"))),
        *("--rootdir", os.path.commonpath([file.parent for file in files])),
        *("-p", "conformance.plugin", "-p", "xdist.plugin", "-p", "no:cacheprovider", "--noconftest"),
        *("-p", "no:unraisableexception"),  # it has each worker collect its garbage several times before it exits
        *("-q", "--tb=no", "--no-summary", "--no-header"),
        *(["-n", str(workers), "--maxschedchunk=1"] if workers > 1 else []),
        *(["-p", "allure_pytest.plugin"] if wants_allure else []),
        *map(str, files),
        *options.pytest_args,
    ]


def _run_baseline(options: RunCommandOptions, ref: str, plan: Plan) -> Path:
    """For --baseline-ref: the same run, first on the base commit of each checkout. Returns the path of its report."""
    checkouts = {name: part.checkout for name, part in plan.parts.items() if part.checkout}
    if not checkouts or options.baseline:
        raise UsageError("--baseline-ref needs a checkout, as in --use kueue=PATH, and no --baseline")
    commits = {name: git.base_commit(folder, ref) for name, folder in checkouts.items()}
    out = ReportFolder(options.out).path / "baseline"
    ReportFolder(options.out).refuse_others(RUN)
    ReportFolder(str(out)).remove_previous()
    own = ("--out", "--pause-on-failure", "--dry-run", "--baseline-ref", "--coverage")
    shared = options.words(RunCommandOptions, without=own)
    argv = [sys.executable, "-m", "conformance", "run", *shared]
    with tempfile.TemporaryDirectory() as scratch:
        # Allure would show the base commit's results as earlier tries of this run's.
        no_allure = [f"--alluredir={scratch}/allure" for word in options.pytest_args if word.startswith("--alluredir")]
        for name, commit in commits.items():
            progress.say(f"Baseline: {name} at {commit[:12]}")
            git.export(checkouts[name], commit, Path(scratch, name))
            git.note_origin(Path(scratch, name), checkouts[name], plan.parts[name].component.version, commit)
            argv.append(f"--use={name}={Path(scratch, name)}")
        try:
            status = _call([*argv, f"--out={out}", "--", *options.pytest_args, *no_allure])
        finally:  # Prow would show the base commit's results as this run's
            ReportFolder(str(out)).remove_junit()
    report = read_report(out) if (out / REPORT).exists() else None
    # A baseline that broke would excuse nothing, or, by lacking tests, everything.
    if not isinstance(report, Report) or report.errors or results_with(report, Outcome.ERROR):
        raise HarnessError(f"the run of the baseline broke (exit {status}), so there is nothing to compare with")
    return out / REPORT


def _call(argv: list[str]) -> int:
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.terminate()
            with contextlib.suppress(KeyboardInterrupt):
                process.wait()
            raise


def check(options: CheckOptions) -> int:
    """Take your own job through its life on your own queues, and through an upgrade."""
    from conformance.check.session import Session  # only this command pays for loading it

    return Session(options).run()


def explore(options: ExploreOptions) -> int:
    """Search for sequences of ordinary actions, for trees of queues, or for races, that break a law."""
    from conformance.explore.session import session_for  # only this command pays for loading it

    return session_for(options).run()
