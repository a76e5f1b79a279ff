"""`run --baseline-ref`: once the checkout has been tested, the tests that did not pass are run on its base commit."""

import contextlib
import glob
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from conformance.errors import HarnessError
from conformance.judging.results import Outcome
from conformance.judging.verdict import Outcomes
from conformance.plugin.options import RunCommandOptions
from conformance.programs import progress
from conformance.report.folder import REPORT, ReportFolder
from conformance.report.headline import counted, results_with
from conformance.report.model import Report
from conformance.report.reading import outcomes_of, read_report

FOLDER = "baseline"
_NOT_FOR_THE_BASE = (
    *("--out", "--pause-on-failure", "--dry-run", "--baseline-ref", "--coverage"),
    *("--only", "--profile", "--failed", "--shard", "--shard-times"),
)


def run_on_base(options: RunCommandOptions, base: Mapping[str, Path], tests: Sequence[str], out: Path) -> Outcomes:
    """`base` has a folder for each component. Raises if that run breaks."""
    if not tests:
        return Outcomes({})
    progress.say(f"Baseline: running {counted(len(tests), 'test')} that did not pass.")
    argv = [sys.executable, "-m", "conformance", "run", *options.words(RunCommandOptions, without=_NOT_FOR_THE_BASE)]
    argv += [f"--use={name}={folder}" for name, folder in base.items()]
    argv += [f"--only={glob.escape(name)}" for name in tests]
    with tempfile.TemporaryDirectory() as scratch:
        # Allure would show the base commit's results as earlier tries of this run's.
        no_allure = [f"--alluredir={scratch}/allure" for word in options.pytest_args if word.startswith("--alluredir")]
        try:
            status = _call([*argv, f"--out={out}", "--", *options.pytest_args, *no_allure])
        finally:  # Prow would show the base commit's results as this run's
            ReportFolder(str(out)).remove_junit()
    report = read_report(out) if (out / REPORT).exists() else None
    # A baseline that broke would excuse nothing, or, by lacking tests, everything.
    if not isinstance(report, Report) or report.errors or results_with(report, Outcome.ERROR):
        raise HarnessError(f"the run of the baseline broke (exit {status}), so there is nothing to compare with")
    return outcomes_of(report)


def _call(argv: list[str]) -> int:
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.terminate()
            with contextlib.suppress(KeyboardInterrupt):
                process.wait()
            raise
