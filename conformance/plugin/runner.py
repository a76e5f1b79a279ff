"""The hooks of a process that collects and runs tests: an xdist worker, or pytest on its own."""

import functools
import random
import time
from collections.abc import Generator, Iterator

import pytest

from conformance import locations
from conformance.inputs.python import import_file
from conformance.kube.client import Client
from conformance.plugin.briefing import Briefing, Venue
from conformance.plugin.trial import Trial, result_for
from conformance.providers.choose import why_not_here
from conformance.registry import Check, checks_of, make_importable
from conformance.report.model import Outcome, Result
from conformance.requirements import cases_of
from conformance.scenario.scenario import Scenario
from conformance.supervisor.link import Link

_TRIAL = pytest.StashKey[Trial]()
_BEGAN = pytest.StashKey[float]()
PARAMETER = "conformance_check"


def check_of(item: pytest.Item | None) -> Check | None:
    found = getattr(item, "callspec", None) and item.callspec.params.get(PARAMETER)  # type: ignore[union-attr]
    return found if isinstance(found, Check) else None


class Runner:
    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self._clients: dict[str, Client] = {}
        make_importable(briefing.plan.stack.suites)

    @functools.cached_property
    def _venue(self) -> Venue:
        return Venue.load(self._briefing.directory)

    @functools.cached_property
    def _link(self) -> Link:
        return Link(self._venue.stack)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """`conformance run` looks for no conftest.py, except at the top of each --suite folder."""
        if session.config.option.noconftest:
            for conftest in (folder / "conftest.py" for folder in self._briefing.plan.stack.suites):
                if conftest.is_file():
                    session.config.pluginmanager.register(import_file(conftest))

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if cases := cases_of(metafunc.function):
            if metafunc.definition.get_closest_marker("parametrize"):
                pytest.fail(
                    "a requirement takes cases=, not parametrize: each result needs a stable key", pytrace=False
                )
            if not any(
                map(metafunc.definition.path.is_relative_to, [locations.SUITES, *self._briefing.plan.stack.suites])
            ):
                pytest.fail(
                    "name this folder with --suite, so that its requirements count in the verdict", pytrace=False
                )
            metafunc.fixturenames += [name for name in (PARAMETER, "scenario") if name not in metafunc.fixturenames]
            checks = checks_of(cases, self._briefing.plan)
            turns = [""] + [f"#{turn}" for turn in range(2, self._briefing.repeat + 1)]
            ids = [check.name + turn for turn in turns for check in checks]
            metafunc.parametrize(PARAMETER, checks * len(turns), ids=ids)

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        left_out = {item for item in items if (check := check_of(item)) and check.name not in self._briefing.selected}
        if left_out:
            config.hook.pytest_deselected(items=list(left_out))
        kept = [item for item in items if item not in left_out]
        if self._briefing.repeat > 1:
            random.Random(self._briefing.seed).shuffle(kept)
        items[:] = sorted(kept, key=self._rank)

    def _rank(self, item: pytest.Item | None) -> tuple[object, ...]:
        """Empty for what needs no stack."""
        check = check_of(item)
        return check.rank if check and not self._not_run(check) else ()

    def _not_run(self, check: Check) -> Result | None:
        return result_without_running(check, self._briefing)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if (check := check_of(item)) and (result := self._not_run(check)):
            pytest.skip(f"{result.outcome}: {result.message}")

    def scenario_for(self, item: pytest.Item) -> Iterator[Scenario]:
        check = check_of(item)
        if check is None:
            pytest.fail("only a test with @requirement gets a scenario", pytrace=False)
        trial = item.stash[_TRIAL] = Trial(check, self._briefing, self._venue, self._link, self._clients)
        item.addfinalizer(trial.close)
        scenario = trial.open()
        item.stash[_BEGAN] = time.monotonic() - scenario.history.age()
        yield scenario

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        if trial := item.stash.get(_TRIAL, None):
            trial.conclude()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, None, None]:
        try:
            yield
        finally:
            if _TRIAL in item.stash:  # pytest keeps its items to the end, and with this their histories
                del item.stash[_TRIAL]
            # The lease is kept until the next test swaps it, or a waiting variant would cut in between the two.
            if not self._rank(nextitem):
                self._release()

    def _release(self) -> None:
        if "_link" in vars(self):
            self._link.close()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        check = check_of(item)
        if check and (call.when == "call" or call.excinfo):
            result = self._judge(item, check, call)
            result.seconds = round(time.monotonic() - item.stash[_BEGAN], 3) if _BEGAN in item.stash else 0
            _show_as(report, item, result)
            report.conformance = result.model_dump(mode="json")  # type: ignore[attr-defined]
        return report

    def _judge(self, item: pytest.Item, check: Check, call: pytest.CallInfo[None]) -> Result:
        error, trial = call.excinfo and call.excinfo.value, item.stash.get(_TRIAL, None)
        if isinstance(error, pytest.skip.Exception):
            return self._not_run(check) or result_for(check, Outcome.SKIPPED, str(error))
        if trial is None or call.when == "teardown":
            return result_for(check, Outcome.ERROR, f"during {call.when}: {error}")
        result = trial.ended_by(error) if error else trial.passed()
        result.simulated_nodes = trial.simulated_nodes
        return result

    def pytest_unconfigure(self) -> None:
        self._release()
        for client in self._clients.values():
            client.close()


def result_without_running(check: Check, briefing: Briefing) -> Result | None:
    """For a test that does not apply, or that this provider cannot run."""
    if reason := check.unsupported(briefing.plan):
        return result_for(check, Outcome.UNSUPPORTED, reason)
    if reason := why_not_here(briefing.plan, check.case.needs, check.gang_scheduler):
        return result_for(check, Outcome.SKIPPED, reason)
    return None


def _show_as(report: pytest.TestReport, item: pytest.Item, result: Result) -> None:
    """Makes pytest's own view agree with ours. In particular, an xfail mark excuses nothing."""
    if hasattr(report, "wasxfail"):
        del report.wasxfail
    if result.outcome == Outcome.KNOWN_FAILURE:
        report.outcome = "skipped"
        report.wasxfail = result.message.partition("\n")[0]
    elif result.outcome in (Outcome.FAILED, Outcome.ERROR):
        report.outcome = "failed"
        if result.message not in str(report.longrepr):
            report.longrepr = result.message
    elif result.outcome == Outcome.SKIPPED:
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] or 0, result.message)
    elif result.outcome == Outcome.PASSED:
        report.outcome, report.longrepr = "passed", None
