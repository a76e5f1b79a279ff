"""The commands that test a stack: `conformance run`, `check` and `explore`."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from conformance import plugin
from conformance.check.options import CheckOptions
from conformance.errors import UsageError
from conformance.execution import dry_run
from conformance.explore.options import ExploreOptions
from conformance.judging import exit_status
from conformance.plugin.controller import ControllerPlugin
from conformance.plugin.options import RunCommandOptions
from conformance.plugin.run import Run
from conformance.providers.base import provider_of
from conformance.report.secrets import errors_without_secrets
from conformance.scenario.script import Script

TESTS_PER_WORKER = 2


def run(options: RunCommandOptions) -> int:
    """Start the stack, run the suites and give a verdict."""
    if options.pause_on_failure:
        if options.workers not in (None, 0, 1):
            raise UsageError("--pause-on-failure runs one test at a time; leave out -n")
        options = replace(options, workers=0)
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


def check(options: CheckOptions) -> int:
    """Say whether your queues are sound, who runs when jobs compete, or whether a job gets through its life."""
    from conformance.check.session import Session  # only this command pays for loading it

    return Session(options).run()


def explore(options: ExploreOptions) -> int:
    """Search for sequences of ordinary actions, for trees of queues, or for races, that break a law."""
    # Only this command pays for loading these.
    from conformance.explore.job_session import JobSession
    from conformance.explore.queue_session import QueueSession
    from conformance.explore.scripts import Replay

    replays = [Replay(Path(path)) for path in options.replay]
    of_jobs = [replay for replay in replays if isinstance(replay.script, Script)]
    is_of_queues = options.queues or len(of_jobs) < len(replays)
    if is_of_queues and of_jobs:
        raise UsageError(f"{of_jobs[0].path} is about a job, and not about a tree of queues; replay it by itself")
    return (QueueSession if is_of_queues else JobSession)(options, replays).run()
