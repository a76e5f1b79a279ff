"""The hooks of a process that collects and runs tests: an xdist worker, or pytest on its own."""

import contextlib
import functools
import inspect
import json
import random
import shlex
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from conformance import locations
from conformance.errors import HarnessError, UsageError
from conformance.execution.requirement_test import TestExecution, result_of_error, result_without_running
from conformance.execution.stacks import Stack
from conformance.execution.supervisor_client import SupervisorClient
from conformance.history.assertions import HISTORY_UNDER_TEST, note_check
from conformance.inputs.python import import_file
from conformance.judging.results import Outcome, Result, key_of, result_for
from conformance.judging.verdict import worst
from conformance.plugin import passed_assertions
from conformance.plugin.options import RunConfig, RunTarget
from conformance.plugin.scheduling import stack_of_worker
from conformance.programs.progress import say
from conformance.registry import ConformanceTest, conformance_tests, make_importable
from conformance.report import evidence
from conformance.report.scrub import printable, without_credentials
from conformance.report.secrets import secrets_of
from conformance.requirements import cases_of
from conformance.scenario.scenario import Scenario

if TYPE_CHECKING:
    from conformance.plugin.allure import AllurePlugin

_EXECUTION = pytest.StashKey[TestExecution]()
_BEGAN = pytest.StashKey[float]()
_PAUSE_AT = pytest.StashKey[Result]()
_LONGEST_TIMER = 10**8
PARAMETER = "conformance_check"


def conformance_test_of(item: pytest.Item | None) -> ConformanceTest | None:
    callspec = getattr(item, "callspec", None)
    found = callspec.params.get(PARAMETER) if callspec else None
    return found if isinstance(found, ConformanceTest) else None


class WorkerPlugin:
    """Makes a pytest item of each selected test, runs it through `TestExecution`, and sends back its results."""

    def __init__(self, run_config: RunConfig, worker_id: str = "") -> None:
        self._run_config = run_config
        self._options = run_config.options
        self._plan = run_config.plan
        self._worker_id = worker_id
        self._allure: AllurePlugin | None = None
        make_importable(run_config.plan.stack.suites)

    @functools.cached_property
    def _target(self) -> RunTarget:
        return RunTarget.load(self._run_config.directory)

    @functools.cached_property
    def _supervisor(self) -> SupervisorClient:
        return SupervisorClient(self._target.stack, stack_of_worker(self._worker_id, self._target.stacks))

    @functools.cached_property
    def _stack(self) -> Stack:
        config = self._run_config
        return Stack(config.plan, config.run, self._supervisor.lease, config.known_failures, self._target.builds)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """`conformance run` looks for no conftest.py, except at the top of each --suite folder."""
        if session.config.getoption("allure_report_dir", None):
            from conformance.plugin.allure import AllurePlugin

            session.config.option.attach_capture = False  # what a test prints has not been cleared of secrets
            known_failures, secrets = self._run_config.known_failures, secrets_of(self._plan)
            self._allure = AllurePlugin(session.config, known_failures, self._options.strict, secrets)
        if session.config.option.noconftest:
            for conftest in (folder / "conftest.py" for folder in self._plan.stack.suites):
                if conftest.is_file():
                    session.config.pluginmanager.register(import_file(conftest))

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        cases = cases_of(metafunc.function)
        if not cases:
            return
        if metafunc.definition.get_closest_marker("parametrize"):
            pytest.fail("a requirement takes cases=, not parametrize: each result needs a stable key", pytrace=False)
        suites = [locations.SUITES, *self._plan.stack.suites]
        if not any(metafunc.definition.path.is_relative_to(suite) for suite in suites):
            pytest.fail("name this folder with --suite, so that its requirements count in the verdict", pytrace=False)
        metafunc.fixturenames += [name for name in (PARAMETER, "scenario") if name not in metafunc.fixturenames]
        tests = conformance_tests(cases, self._plan)
        ids = [test.name for test in tests]
        for turn in range(2, self._options.repeat + 1):
            ids += [f"{test.name}#{turn}" for test in tests]
        metafunc.parametrize(PARAMETER, tests * self._options.repeat, ids=ids)

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        """Drops the tests that were not selected, and puts tests of the same setting together."""
        kept, left_out = [], []
        for item in items:
            test = conformance_test_of(item)
            if test and test.name not in self._run_config.selected:
                left_out.append(item)
            else:
                kept.append(item)
        if left_out:
            config.hook.pytest_deselected(items=left_out)
        if self._options.repeat > 1:
            random.Random(self._options.seed).shuffle(kept)
        items[:] = sorted(kept, key=self._rank)

    def _rank(self, item: pytest.Item | None) -> tuple[object, ...]:
        """Empty for what needs no stack."""
        test = conformance_test_of(item)
        return test.rank if test and not result_without_running(test, self._plan) else ()

    def _time_limit(self, item: pytest.Item) -> contextlib.AbstractContextManager[None]:
        """For each of set-up, call and teardown. A debugger gets all the time that it wants."""
        is_debugged = item.config.getoption("usepdb", False) or item.config.getoption("trace", False)
        if is_debugged or not conformance_test_of(item):
            return contextlib.nullcontext()
        return _alarm_after(min(self._options.test_timeout or round(self._plan.timeouts.test), _LONGEST_TIMER))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        with self._time_limit(item):
            yield

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_setup")
    def pytest_skip_what_cannot_run(self, item: pytest.Item) -> None:
        test = conformance_test_of(item)
        result = result_without_running(test, self._plan) if test else None
        if result:
            pytest.skip(f"{result.outcome}: {result.message}")

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        with self._time_limit(item):
            yield

    def pytest_assertion_pass(self, lineno: int) -> None:
        if HISTORY_UNDER_TEST.get() and (frame := inspect.currentframe()):
            note_check(passed_assertions.wording(frame.f_back, lineno))

    def scenario_for(self, item: pytest.Item) -> Iterator[Scenario]:
        test = conformance_test_of(item)
        if test is None:
            pytest.fail("only a test with @requirement gets a scenario", pytrace=False)
        keeps_stack = not self._target.disposable or not self._plan.provider.owns_cluster
        with _time_not_counted():
            execution = item.stash[_EXECUTION] = TestExecution(test, self._stack, keeps_stack)
        item.addfinalizer(execution.close)
        scenario = execution.open()
        item.stash[_BEGAN] = time.monotonic() - scenario.history.age()
        yield scenario

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        __tracebackhide__ = True
        execution = pyfuncitem.stash.get(_EXECUTION, None)
        if not execution:
            return None
        wanted = inspect.signature(pyfuncitem.obj).parameters
        execution.call(pyfuncitem.obj, {name: value for name, value in pyfuncitem.funcargs.items() if name in wanted})
        return True

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, None, None]:
        try:
            if _PAUSE_AT in item.stash:
                self._pause(item, item.stash[_PAUSE_AT])
            with self._time_limit(item):
                yield
        finally:
            if _EXECUTION in item.stash:  # pytest keeps its items to the end, and with this their histories
                del item.stash[_EXECUTION]
            # The lease is kept until the next test swaps it, or a waiting variant would cut in between the two.
            if not self._rank(nextitem):
                self._release()

    def _pause(self, item: pytest.Item, result: Result) -> None:
        """Leaves a failed test's objects to be looked at until Enter, or the end of standard input."""
        stack, workspace = self._plan.stack, item.stash[_EXECUTION].run.scenario.workspace
        kubeconfig = stack.kubeconfig or self._run_config.directory / "paused.kubeconfig"
        if not stack.kubeconfig:
            kubeconfig.touch(0o600)
            kubeconfig.write_text(json.dumps(workspace.cluster.endpoint.kubeconfig()))
        context = f" --context {shlex.quote(stack.context)}" if stack.context else ""
        lines = [
            f"\nPaused: {result.name} ({result.outcome})",
            without_credentials(result.message, secrets_of(self._plan)),
            "Its objects are still there:",
            f"export KUBECONFIG={shlex.quote(str(kubeconfig))}",
            f"{shlex.quote(str(self._target.kubectl))}{context} --namespace {workspace.namespace} get workloads,pods",
            "Press Enter to go on.",
        ]
        capture = item.config.pluginmanager.get_plugin("capturemanager")
        if capture:
            capture.suspend_global_capture(in_=True)
        try:
            say(printable("\n".join(lines)))
            if sys.stdin:
                sys.stdin.readline()
        finally:
            if capture:
                capture.resume_global_capture()

    def _release(self) -> None:
        if "_supervisor" in vars(self):  # that is, if a test has connected
            self._supervisor.close()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        test = conformance_test_of(item)
        if not test or (call.when != "call" and not call.excinfo):
            return report
        results = self._results(item, test, call)
        if _BEGAN in item.stash:
            results[0].seconds = round(time.monotonic() - item.stash[_BEGAN], 3)
            started = datetime.now(UTC) - timedelta(seconds=results[0].seconds)
            for result in results:
                result.started = started.isoformat(timespec="milliseconds")
        outcome = worst(result.outcome for result in results)
        shown = next(result for result in results if result.outcome == outcome)
        _show_as(report, item, shown, secrets_of(self._plan) if shown.message else [])
        execution = item.stash.get(_EXECUTION, None)
        if execution and self._options.pause_on_failure and self._is_worth_a_pause(outcome):
            item.stash[_PAUSE_AT] = shown
        if self._allure:
            tokens = execution.run.scenario.workspace.cluster.endpoint.secrets() if execution else []
            self._allure.add(results, test.requirement, self._target.out if execution else Path(), tokens)
        # xdist sends a report's extra attributes to the main process.
        data = [result.model_dump(mode="json") for result in results]
        report.conformance = {"outcome": outcome.value, "results": data}  # type: ignore[attr-defined]
        return report

    def _is_worth_a_pause(self, outcome: Outcome) -> bool:
        """A known failure is worth a look where it counts, or where the user has picked its test."""
        if outcome == Outcome.KNOWN_FAILURE:
            return bool(self._options.strict or self._options.only or self._options.failed)
        return outcome in (Outcome.FAILED, Outcome.ERROR)

    def _results(self, item: pytest.Item, test: ConformanceTest, call: pytest.CallInfo[None]) -> list[Result]:
        """The test's own result first, then one for each law that it broke."""
        error = call.excinfo.value if call.excinfo else None
        execution = item.stash.get(_EXECUTION, None)
        if isinstance(error, OutOfTime):
            error = HarnessError(str(error))
        if isinstance(error, pytest.skip.Exception):
            return [result_without_running(test, self._plan) or result_for(key_of(test), Outcome.SKIPPED, str(error))]
        if isinstance(error, HarnessError | UsageError) and execution is None and call.when == "setup":
            return [result_of_error(test, error)]
        if execution is None or call.when == "teardown":
            return [result_for(key_of(test), Outcome.ERROR, f"during {call.when}: {error}")]
        if isinstance(error, pytest.fail.Exception):
            error = AssertionError(str(error))
        try:
            results = execution.results(error)
        except Exception as broken:  # inside this hook it would end the whole session
            return [result_of_error(test, broken)]
        # Under --repeat, the ID of each execution but the first ends in `#` and its number.
        turn = int(item.name.removesuffix("]").partition("#")[2] or 1)
        for result in results:
            with contextlib.suppress(OSError, HarnessError):  # a full disk must not cost the outcome
                evidence.attach(result, execution, self._plan, self._target.out, self._options.keep_histories, turn)
        return results

    def pytest_unconfigure(self) -> None:
        self._release()
        if "_stack" in vars(self):
            self._stack.close()


def _show_as(report: pytest.TestReport, item: pytest.Item, result: Result, secrets: Sequence[str]) -> None:
    """Makes pytest's own view agree with ours. In particular, an xfail mark excuses nothing."""
    message = printable(without_credentials(result.message, secrets))
    if hasattr(report, "wasxfail"):
        del report.wasxfail
    if result.outcome == Outcome.KNOWN_FAILURE:
        report.outcome = "skipped"
        report.wasxfail = message.partition("\n")[0]
    elif result.outcome in (Outcome.FAILED, Outcome.ERROR):
        report.outcome = "failed"
        # pytest prints it, and its traceback would show the same words as they came.
        if message != result.message or message not in str(report.longrepr):
            report.longrepr = message
    elif result.outcome in (Outcome.SKIPPED, Outcome.UNSUPPORTED):
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] or 0, message)
    elif result.outcome == Outcome.PASSED:
        report.outcome, report.longrepr = "passed", None


class OutOfTime(BaseException):
    """No `Exception`, so that a loop which catches those ends too. It says nothing about a subject."""


@contextlib.contextmanager
def _alarm_after(seconds: float) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return

    def expire(*_: object) -> None:
        raise OutOfTime(f"the test did not end in {seconds:g} s; --test-timeout sets another limit")

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextlib.contextmanager
def _time_not_counted() -> Iterator[None]:
    """For the wait for a stack, which other tests may hold."""
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, left)
