"""The hooks of the process in charge, which under xdist collects nothing: it starts the stack and gives the verdict."""

import contextlib
import pickle
import secrets
import shutil
import signal
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import pytest

from conformance.errors import HarnessError, UsageError
from conformance.execution import stacks
from conformance.execution.protocol import Status
from conformance.execution.requirement_test import result_without_running
from conformance.execution.stack_handle import StackHandle
from conformance.judging import exit_status
from conformance.judging.known_failures import load_known_failures
from conformance.judging.results import Outcome, Result, key_of, result_for
from conformance.plugin.collector import UNFINISHED, ResultCollector
from conformance.plugin.run_config import RunConfig, RunTarget
from conformance.programs import progress
from conformance.programs.prepare import PreparedStack, builds
from conformance.providers import pidfiles
from conformance.providers.choose import provider_of
from conformance.registry import ConformanceTest, conformance_tests, load_registry, select
from conformance.report import stack_info
from conformance.report.folder import REPORT, ReportFolder
from conformance.report.model import Report
from conformance.report.scrub import shown
from conformance.scenario.adapter import adapter_for
from conformance.stack.options import int_option, stack_from_options

_LETTERS = {Outcome.KNOWN_FAILURE: "k", Outcome.UNSUPPORTED: "-", Outcome.ERROR: "E"}


class ControllerPlugin:
    """Checks the options, gets the stack, gathers the workers' results, and writes the report."""

    def __init__(self, options: Mapping[str, Any], command: Sequence[str]) -> None:
        """Checks all that can be checked without a network."""
        stack = stack_from_options(options)
        plan = provider_of(stack).plan_for(stack)
        for adapter in plan.adapters.values():
            adapter_for(adapter)
        self.registry = load_registry(plan.stack.suites)
        self._tests = {test.name: test for test in conformance_tests(self.registry.cases, plan)}
        self.selected = select(list(self._tests.values()), options["only"] or [], options["profile"] or [])
        known_failures = load_known_failures(plan, self.registry)
        self._options = options
        self._folder = ReportFolder(options["out"])
        self._collector = ResultCollector(plan, self.registry, known_failures, options, command)
        self._prepared: PreparedStack = {}
        self._stack: StackHandle | None = None
        self._collected: list[ConformanceTest] | None = None
        self._eager = False
        self._previous_handler: Any = None
        self.report: Report | None = None
        repetition = int_option(options, "repeat", 1, least=1), int_option(options, "seed", 0)
        self.run_config = RunConfig(
            plan,
            frozenset(test.name for test in self.selected),
            known_failures,
            secrets.token_hex(4),
            pidfiles.new_directory(),
            *repetition,
            bool(options["keep_histories"]),
        )

    def runnable(self, tests: Sequence[ConformanceTest]) -> list[ConformanceTest]:
        return [test for test in tests if not result_without_running(test, self.run_config.plan)]

    def prepare(self, eager: bool) -> None:
        """With `eager`, the stack starts while pytest does, and every selected test is owed a result."""
        self._eager = eager
        self._folder.claim()
        stacks.clear_abandoned()
        self._prepared = provider_of(self.run_config.plan.stack).get_ready(self.run_config.plan)
        for pair in stack_info.unsupported_pairs(self.run_config.plan, self._prepared):
            progress.say(f"Unsupported pair: {pair}.")
        self._folder.remove_previous()
        self._collector.restart_clock()

    def _acquire_stack(self, tests: Sequence[ConformanceTest]) -> None:
        plan, directory = self.run_config.plan, self.run_config.directory
        if self._stack or not (runnable := self.runnable(tests)):
            return
        first = min(runnable, key=lambda test: test.rank).setting
        self._stack = stack_handle = StackHandle(plan, self._prepared, first, directory, self.run_config.run)
        RunTarget(
            stack_handle.directory, stack_handle.disposable, builds(plan, self._prepared), self._folder.path
        ).save(directory)

    def close(self) -> None:
        with _ignoring_interrupts():
            if self._stack:
                self._stack.close()
                self._stack = None
            shutil.rmtree(self.run_config.directory, ignore_errors=True)
            self._folder.release()

    # Hooks

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if threading.current_thread() is threading.main_thread():
            self._previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        if self._eager and not session.config.option.collectonly:
            self._acquire_stack(self.selected)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["conformance"] = pickle.dumps(self.run_config)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._on_collection(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not session.config.option.collectonly:
            self._on_collection([item.nodeid for item in session.items])

    def _test_of(self, node_id: str) -> ConformanceTest | None:
        return self._tests.get(node_id.rpartition("[")[2].removesuffix("]").partition("#")[0])

    def _on_collection(self, node_ids: Sequence[str]) -> None:
        if self._collected is not None:
            return
        self._collected = collected = [test for test in map(self._test_of, node_ids) if test]
        try:
            if collected and not self._eager:
                self.prepare(eager=False)
                self._acquire_stack(collected)
        except (UsageError, HarnessError) as error:
            self._collected = []
            pytest.exit(str(error), returncode=exit_status.of_error(error))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._collector.errors.append(f"pytest could not collect {report.nodeid}: {report.longreprtext[-500:]}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if data := getattr(report, "conformance", None):
            for result in data["results"]:
                self._collector.add(Result.model_validate(result), report.nodeid)
        elif report.failed and (test := self._test_of(report.nodeid)):
            lost = result_for(key_of(test), Outcome.ERROR, f"its xdist worker died: {report.longreprtext}")
            self._collector.add(lost, report.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self._collector.errors.append(f"the xdist worker {node.gateway.id} died: {error}")

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._collector.errors.append(f"pytest broke: {excinfo.exconly()}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt or "keyboard-interrupt" in str(excinfo.value):
            self._collector.errors.append("the run was interrupted")

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        outcome: Outcome | None = getattr(report, "conformance", {}).get("outcome")
        return (outcome, _LETTERS[outcome], outcome.upper()) if outcome and outcome in _LETTERS else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        if not self._collected and not (self._eager and not session.config.option.collectonly):
            yield
            return
        with _ignoring_interrupts():
            # Before xdist waits for its workers: with the stack gone, they end at once.
            stack_handle = self._stack
            status = stack_handle.finish(session.testsfailed > 0) if stack_handle else Status([], [], [], [], None)
            self.report = self._write_report(status)
            if session.exitstatus != pytest.ExitCode.TESTS_FAILED or self._collector.accounts_for(session.testsfailed):
                session.exitstatus = self.report.exit_status
            yield

    def _write_report(self, status: Status) -> Report:
        selected = (
            self.selected if self._collected is None or (self._collector.errors and self._eager) else self._collected
        )
        for test in selected:
            unrun = result_for(key_of(test), Outcome.SKIPPED, UNFINISHED)
            self._collector.add_if_missing(result_without_running(test, self.run_config.plan) or unrun)
        report = self._collector.report(self._prepared, status, list(self._tests.values()))
        try:
            if stack_handle := self._stack:
                report.files += self._folder.add_logs(stack_handle.logs, stack_handle.log_offsets, status.secrets)
            self._folder.add_report(report, self._options["strict"])
        except OSError as error:
            report.errors.append(f"cannot write the report: {error}")
            report.exit_status = report.exit_status or exit_status.UNPROVEN
        return report

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.close()
        if self._previous_handler is not None:
            signal.signal(signal.SIGTERM, self._previous_handler)
        if self.report:
            from rich.console import Console

            from conformance.report.terminal import Summary

            Summary(self.report, Console(highlight=False)).print(shown(self._folder.path / REPORT))


@contextlib.contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """A second Ctrl-C must not cut the clean-up short."""
    main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, lambda *_: None) for number in (signal.SIGINT, signal.SIGTERM) if main}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
