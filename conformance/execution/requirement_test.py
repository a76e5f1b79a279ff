"""One test of a requirement, from its lease to its results. The mere return of its function is no pass."""

import ast
import inspect
import textwrap
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from conformance.errors import RAISED_VIOLATIONS, HarnessError, NotRunnable, Unsupported, UsageError, Violation
from conformance.execution.scenario_run import ScenarioRun, apply_workaround
from conformance.execution.stacks import Stack
from conformance.execution.tree_play import play_in_test
from conformance.history.assertions import HISTORY_UNDER_TEST, History
from conformance.judging.judge import Judgement, results_of
from conformance.judging.known_failures_file import Workaround
from conformance.judging.results import Outcome, Result, key_of, result_for
from conformance.providers.base import MAIN, provider_of
from conformance.registry import ConformanceTest
from conformance.scenario import cleanup
from conformance.scenario.company import Company
from conformance.scenario.scenario import Scenario
from conformance.stack import kueue_config
from conformance.stack.plan import Plan
from conformance.stack.spec import Capability
from conformance.stack.variant import DEFAULT

# Calls that assert something without waiting on the history.
_ASSERTING = ("denied", "accepts", "raises", "fail", "Violation", "AssertionError", "assert_on_flavor")


def result_without_running(test: ConformanceTest, plan: Plan) -> Result | None:
    """For a test that does not apply, or that this provider cannot run."""
    if reason := test.unsupported(plan):
        return result_for(key_of(test), Outcome.UNSUPPORTED, reason)
    if reason := provider_of(plan.stack).why_cannot_give(plan, test.case.needs):
        return result_for(key_of(test), Outcome.SKIPPED, reason)
    return None


def result_of_error(test: ConformanceTest, error: BaseException) -> Result:
    """For an exception that says nothing about a subject."""
    if isinstance(error, NotRunnable):
        outcome = Outcome.UNSUPPORTED if isinstance(error, Unsupported) else Outcome.SKIPPED
        return result_for(key_of(test), outcome, str(error))
    if isinstance(error, HarnessError | UsageError):
        return result_for(key_of(test), Outcome.ERROR, str(error))
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    where = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return result_for(key_of(test), Outcome.ERROR, f"{type(error).__name__}: {error} (at {where})")


class TestExecution:
    """Leases the stack as it is made. Then call `open`, `call`, `results` and `close`, the last two in any case."""

    def __init__(self, test: ConformanceTest, stack: Stack, keeps_stack: bool) -> None:
        """`keeps_stack` says that the stack outlives the run, so that the test must remove all that it made."""
        self._test = test
        self._timeouts = stack.plan.timeouts
        self._keeps_stack = keeps_stack
        lease = stack.lease(test.setting, test.case.exclusive)
        # Under blockAdmission, a neighbour whose Pods are not ready would hold up this test's jobs.
        self._alone = test.case.exclusive or kueue_config.blocks_admission(lease.clusters[MAIN].kueue_config)
        if self._alone and not test.case.exclusive:
            lease = stack.lease(test.setting, True)
        self.run = ScenarioRun(
            stack,
            lease,
            test.job,
            test.setting,
            simulated=Capability.SIMULATED_NODES in test.case.needs,
            may_restart=test.case.exclusive and Capability.RESTARTS in test.case.needs,
            company=Company() if test.case.exclusive else None,
        )
        self.run.judge = replace(self.run.judge, test=key_of(test))
        self.run.intent["checks_integration"] = bool(test.requirement.method)
        self.run.on_wait.append(self.run.end_wait_at_known_defect)
        self.run.scenario.script_player = partial(play_in_test, self.run)
        self._worked_around: dict[str, Workaround] = {}
        self.judgement: Judgement | None = None
        """None if the test has come to no ruling on a subject."""

    def open(self) -> Scenario:
        scenario, missing = self.run.scenario, []
        scenario.open()
        for entry in self.run.judge.to_work_around:
            workaround = entry.cure.in_tests
            if workaround and apply_workaround(workaround, entry.component, scenario):
                self._worked_around[entry.id] = workaround
            else:
                missing.append(entry.id)
        self.run.intent["missing_workarounds"] = tuple(missing)
        return scenario

    def call(self, function: Callable[..., object], arguments: Mapping[str, Any]) -> None:
        __tracebackhide__ = True
        scenario = self.run.scenario
        for feature in self._test.case.features & kueue_config.GATE_OF_FEATURE.keys():
            scenario.require_feature_gate(kueue_config.GATE_OF_FEATURE[feature])
        call_test(function, arguments, scenario.history)
        scenario.conclude()
        judgement = self.run.settle(self._timeouts.after_waits)
        self.run.check_stack()
        self.judgement = judgement

    def results(self, error: BaseException | None) -> list[Result]:
        """The test's own result, and then one for each law that was broken. `error` is what ended the test."""
        if error:
            self.judgement = None
            try:
                self.judgement = self.run.judge_failure(error)
            except BaseException as cause:  # a test may have raised anything, such as SystemExit
                return [result_of_error(self._test, cause)]
        assert self.judgement
        results = results_of(key_of(self._test), self.run.judge, self.judgement)
        recording, scenario = self.judgement.recording, self.run.scenario
        needed = [id for id, workaround in self._worked_around.items() if workaround.was_needed(recording)]
        for result in results:
            result.workarounds = needed
            if scenario.workspace.cluster.real:
                result.simulated_nodes = len(scenario.nodes.simulated) or None
        return results

    def close(self) -> None:
        scenario = self.run.scenario
        # Real Pods take room and time while they are left running, and so do simulated nodes beside real ones.
        real = scenario.workspace.cluster.real
        unusual = self._test.case.variant != DEFAULT or self._alone
        passed = self.judgement and not self.judgement.rulings
        try:
            with self.run.cleaning_up():
                if self._keeps_stack or (real and scenario.nodes.simulated):
                    for each in (scenario, *scenario.workers):
                        cleanup.remove(each)
                elif real or unusual or not passed or scenario.is_restless():
                    cleanup.stop_jobs(scenario, wait=self._alone)
        except HarnessError as error:
            # The verdict stands. What is left is swept before the next variant, and at the end of the run.
            print(f"could not clean up: {error}")


def call_test(function: Callable[..., object], arguments: Mapping[str, Any], history: History) -> None:
    """Raises a HarnessError for a function that returns normally and yet has shown nothing."""
    __tracebackhide__ = True
    raised: list[Violation] = []
    violations_token, history_token = RAISED_VIOLATIONS.set(raised), HISTORY_UNDER_TEST.set(history)
    try:
        returned = function(**arguments)
    finally:
        RAISED_VIOLATIONS.reset(violations_token)
        HISTORY_UNDER_TEST.reset(history_token)
    if inspect.iscoroutine(returned) or inspect.isgenerator(returned):
        returned.close()
        raise HarnessError("the test's body did not run; write it without `async` or `yield`")
    if raised:
        raise HarnessError(f"the test caught a Violation and went on, which cannot count as a pass:\n{raised[0]}")
    if returned is not None and not returned:
        raise HarnessError(f"the test returned {returned!r}, which fails nothing; use `assert`")
    if not history.assertions_made and not _has_assertion(function, set()):
        raise HarnessError("the test observed nothing: it has no `assert`, and waited for nothing")


def _has_assertion(function: Callable[..., object], visited: set[object]) -> bool:
    """In its own source, or in that of a function which it names. `assert True` is none."""
    function = inspect.unwrap(function)
    visited.add(function)
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):
        return False
    if any(isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant) for node in nodes):
        return True
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    if any(getattr(callee, "id", getattr(callee, "attr", None)) in _ASSERTING for callee in callees):
        return True
    helpers = (_resolve(callee, function.__globals__) for callee in callees)
    own = (each for each in helpers if inspect.isfunction(each) and not each.__module__.startswith("conformance."))
    return any(_has_assertion(helper, visited) for helper in own if helper not in visited)


def _resolve(name: ast.expr, namespace: Mapping[str, Any]) -> object:
    if isinstance(name, ast.Attribute):
        return getattr(_resolve(name.value, namespace), name.attr, None)
    return namespace.get(name.id) if isinstance(name, ast.Name) else None
