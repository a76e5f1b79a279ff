"""The hooks of pytest's main process, which under xdist collects nothing. They drive the `Run`."""

import contextlib
import pickle
from collections.abc import Generator, Sequence
from typing import Any

import pytest
from rich.console import Console

from conformance.errors import HarnessError, UsageError
from conformance.judging import exit_status
from conformance.judging.results import Outcome, Result, key_of, result_for
from conformance.plugin.run import Run, handling_interrupts, ignoring_interrupts
from conformance.plugin.scheduling import StackScheduling
from conformance.programs import progress
from conformance.registry import ConformanceTest
from conformance.report.folder import PAGE
from conformance.report.scrub import openable, printable
from conformance.report.terminal import Summary
from conformance.stack.variant import Setting

_LETTERS = {Outcome.KNOWN_FAILURE: "k", Outcome.UNSUPPORTED: "-", Outcome.ERROR: "E"}
_INTERRUPTED = "the run was interrupted"


class ControllerPlugin:
    """Starts the stack, gathers the workers' results, and sets the exit status."""

    def __init__(self, run: Run, is_prepared: bool = False) -> None:
        """`conformance run` prepares its run first, so the stack starts while the workers do.

        Under plain pytest nothing is built or started until a requirement has been collected.
        """
        self.run_config = run.config
        self._run = run
        self._is_prepared = is_prepared
        self._errors = run.collector.errors
        self._collected: list[ConformanceTest] | None = None
        self._workers = 1
        self._shows_progress = False
        self._progress: progress.Progress | None = None
        self._finished: set[str] = set()
        self._failures = 0
        self._signal_handlers = contextlib.ExitStack()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        workers = session.config.getoption("numprocesses", None)
        if workers and self.run_config.options.pause_on_failure:
            pytest.exit("--pause-on-failure runs one test at a time; leave out -n", returncode=exit_status.BAD_INPUT)
        self._workers = workers or 1
        self._signal_handlers.enter_context(handling_interrupts(self._on_signal))
        self._shows_progress = self._is_prepared and session.config.get_verbosity() < 0
        if self._is_prepared and not session.config.option.collectonly:
            self._run.start_stack(self._run.selected, self._workers)

    def _on_signal(self, *_: object) -> None:
        """Only the first signal interrupts. A second would stop pytest before it has written the report."""
        if _INTERRUPTED not in self._errors:
            self._errors.append(_INTERRUPTED)
            raise KeyboardInterrupt

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[object]) -> None:
        self._workers = len(specs)  # --maxprocesses may have lowered it

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["conformance"] = pickle.dumps(self.run_config)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config) -> StackScheduling | None:
        """With one stack, xdist's own scheduler does what is needed: it keeps the order of the collection."""
        run = self._run
        most_stacks = run.stack_count if run.stack else run.stacks_for(run.selected, self._workers)
        if config.getoption("dist") != "load" or most_stacks == 1:
            return None
        return StackScheduling(config, self._workers, self._setting_of, lambda: run.stack_count)

    def _test_of(self, node_id: str) -> ConformanceTest | None:
        """A node ID ends in `[NAME]`, or under --repeat in `[NAME#2]`."""
        parameter = node_id.rpartition("[")[2].removesuffix("]")
        return self._run.tests.get(parameter.partition("#")[0])

    def _setting_of(self, node_id: str) -> Setting | None:
        """None for a test that needs no stack."""
        test = self._test_of(node_id)
        return test.setting if test and self._run.runnable([test]) else None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._on_collection(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not session.config.option.collectonly:
            self._on_collection([item.nodeid for item in session.items])

    def _on_collection(self, node_ids: Sequence[str]) -> None:
        if self._collected is not None:  # every worker reports the same collection
            return
        self._collected = [test for test in map(self._test_of, node_ids) if test]
        total = len(self._run.runnable(self._collected))
        if self._shows_progress and total:
            self._progress = progress.Progress(total, lambda done: self._describe_progress(done, total))
        if self._collected and not self._is_prepared:
            try:
                self._run.prepare()
                self._run.start_stack(self._collected, self._workers)
            except (UsageError, HarnessError) as error:
                self._collected = []
                pytest.exit(str(error), returncode=exit_status.of_error(error))

    def _describe_progress(self, done: int, total: int) -> str:
        if not done:
            return f"0 of {total} tests; waiting for the stack"
        return f"{done} of {total} tests" + (f", {self._failures} failed or broke" if self._failures else "")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._errors.append(f"pytest could not collect {report.nodeid}: {report.longreprtext[-500:]}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        test = self._test_of(report.nodeid)
        if hasattr(report, "conformance"):
            results = [Result.model_validate(result) for result in report.conformance["results"]]
        elif test and report.failed:
            results = [result_for(key_of(test), Outcome.ERROR, f"its xdist worker died: {report.longreprtext}")]
        else:
            return
        for result in results:
            self._run.collector.add(result, report.nodeid)
            if self._progress and result.outcome in (Outcome.FAILED, Outcome.ERROR):
                self._failures += 1
                progress.say(printable(f"  {result.outcome}: {result.name}"))
        # A test whose teardown breaks reports twice.
        if self._progress and self._setting_of(report.nodeid) and report.nodeid not in self._finished:
            self._finished.add(report.nodeid)
            self._progress.advance()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self._errors.append(f"the xdist worker {node.gateway.id} died: {error}")

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._errors.append(f"pytest broke: {excinfo.exconly()}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt or "keyboard-interrupt" in str(excinfo.value):
            self._errors.append(_INTERRUPTED)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        if self._shows_progress:
            return "", "", ""
        outcome = getattr(report, "conformance", {}).get("outcome")
        return (outcome, _LETTERS[outcome], outcome.upper()) if outcome in _LETTERS else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        config = session.config
        owes_a_report = self._collected or (self._is_prepared and not config.option.collectonly)
        if not owes_a_report:
            yield
            return
        with ignoring_interrupts():
            if self._progress:
                self._progress.close()
            if self._shows_progress:
                config.option.verbose = -2  # hides pytest's totals, which have counted nothing
            # After an error, the collection may lack tests that were selected.
            expected = self._collected
            if expected is None or (self._errors and self._is_prepared):
                expected = self._run.selected
            # This comes before xdist waits for its workers: with the stack gone, they end at once.
            allure_folder = config.getoption("allure_report_dir", None)
            report = self._run.finish(expected, session.testsfailed > 0, allure_folder, _INTERRUPTED in self._errors)
            all_failures_are_ours = self._run.collector.accounts_for(session.testsfailed)
            if session.exitstatus != pytest.ExitCode.TESTS_FAILED or all_failures_are_ours:
                session.exitstatus = report.exit_status
            yield

    def pytest_unconfigure(self) -> None:
        self._run.close()
        self._signal_handlers.close()
        if self._run.report:
            Summary(self._run.report, Console(highlight=False)).print(openable(self._run.folder.path / PAGE))
