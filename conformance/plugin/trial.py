"""One test from its lease to its outcome."""

import contextlib
import traceback
from pathlib import Path

import pytest

from conformance.errors import Crashed, HarnessError, NotRunnable, UsageError, Violation
from conformance.invariants.checking import Breach, uphold
from conformance.kube.client import ApiError, Client
from conformance.plugin.briefing import Briefing, Venue
from conformance.providers.base import MAIN, WORKER, Capability, Cluster
from conformance.registry import Check
from conformance.report import evidence
from conformance.report.known_failures import KnownFailure
from conformance.report.model import Outcome, Result
from conformance.report.moments import moments, steps
from conformance.scenario import cleanup
from conformance.scenario.opening import new_scenario
from conformance.scenario.scenario import Scenario
from conformance.stack.variant import DEFAULT
from conformance.supervisor.link import Link

_QUIET_SHARE = 0.1


def result_for(check: Check, outcome: Outcome, message: str = "") -> Result:
    return Result(
        id=check.requirement.id,
        job=check.job,
        gang_scheduler=check.gang_scheduler,
        case=check.case.name,
        level=check.case.level,
        outcome=outcome,
        message=message,
    )


class Trial:
    def __init__(self, check: Check, briefing: Briefing, venue: Venue, link: Link, clients: dict[str, Client]) -> None:
        self.check = check
        self._briefing = briefing
        self._venue = venue
        self._link = link
        self._clients = clients
        plan = briefing.plan
        self._involved = plan.involved(check.job, check.gang_scheduler)
        self._afflicting = [
            entry
            for entry in briefing.known_failures
            if entry.afflicts(plan, check.job, check.gang_scheduler, venue.builds)
        ]
        self._expected = [entry for entry in self._afflicting if entry.covers(check, plan, venue.builds)]
        self._excused: frozenset[int] = frozenset()
        self._scenario: Scenario | None = None
        self._log: evidence.LogReader | None = None
        self._passed = False

    def open(self) -> Scenario:
        clusters, self._excused = self._link.begin_test(self.check.setting, self.check.case.exclusive)
        scenario = self._scenario = self._scenario_on(clusters[MAIN])
        if self.check.case.variant.worker_cluster:
            scenario.worker = self._scenario_on(clusters[WORKER], scenario.id)
        self._log = evidence.LogReader(clusters[MAIN].logs, scenario.id)
        if self.check.case.exclusive and Capability.RESTARTS in self.check.case.needs:
            programs = self._briefing.plan.controllers(self.check.job, self.check.gang_scheduler)
            scenario.restarter = lambda role: self._link.restart(programs[role])
        scenario.open()
        return scenario

    def _scenario_on(self, cluster: Cluster, id: str | None = None) -> Scenario:
        check, plan = self.check, self._briefing.plan
        if cluster.endpoint.server not in self._clients:
            self._clients[cluster.endpoint.server] = Client(cluster.endpoint, plan.timeouts.request)
        client = self._clients[cluster.endpoint.server]
        client.guard = self._check_stack
        run, simulated = self._briefing.run, Capability.SIMULATED_NODES in check.case.needs
        scenario = new_scenario(plan, client, cluster, run, check.job, check.gang_scheduler, id, simulated)
        scenario.history.guard = self._guard
        return scenario

    def conclude(self) -> None:
        __tracebackhide__ = True
        if self._scenario:
            self._scenario.conclude()
            uphold(self._scenario, self._is_known)
        self._check_stack()

    def _is_known(self, breach: Breach) -> bool:
        """A known defect fails the requirements that are about it, not each test whose job it touches."""
        scenario, log = self._scenario, self._log
        return any(
            entry.explains(breach.step, scenario.history, log.lines) for entry in self._afflicting if scenario and log
        )

    def close(self) -> None:
        if not (scenario := self._scenario):
            return
        scenario.workspace.client.guard = self._check_infrastructure
        # Real Pods take room and time while they are left running, and so do simulated nodes in a whole cluster.
        real = scenario.workspace.cluster.real
        shared = not self._venue.disposable or self._briefing.plan.stack.provider == "existing"
        unusual = self.check.case.variant != DEFAULT or self.check.case.exclusive
        try:
            if shared or (real and scenario.nodes.simulated):
                for each in filter(None, (scenario, scenario.worker)):
                    cleanup.remove(each)
            elif real or unusual or not self._passed or scenario.is_restless():
                cleanup.stop_jobs(scenario, wait=self.check.case.exclusive)
        except HarnessError as error:
            # The verdict stands. What is left is swept before the next variant, and at the end of the run.
            print(f"could not clean up: {error}")
        finally:
            scenario.close()

    def _check_infrastructure(self) -> None:
        self._link.crashes(self._excused, set())

    def _check_stack(self) -> None:
        self._link.check(self._excused, self._involved)

    def _guard(self, step: str) -> None:
        self._check_stack()
        if self._scenario:
            self._scenario.nodes.check()
        if self._scenario and (entry := self._recognise(step)):
            # A newer build may have the fix, and be about to act. It gets a moment of quiet in which to.
            concerned = self._involved & {*entry.versions, entry.component}
            unsure = any(build.may_have_new_fixes for name, build in self._venue.builds.items() if name in concerned)
            history = self._scenario.history
            if not unsure or history.quiet_for() > history.timeout * _QUIET_SHARE:
                raise Violation(step, self._scenario.describe())

    def _recognise(self, step: str) -> KnownFailure | None:
        if not self._scenario or not self._log:
            return None
        history, lines = self._scenario.history, self._log.lines
        return next((entry for entry in self._expected if entry.shows(step, history, lines)), None)

    @property
    def simulated_nodes(self) -> int | None:
        """How many it added to a cluster that has real ones."""
        scenario = self._scenario
        return (len(scenario.nodes.simulated) or None) if scenario and scenario.workspace.cluster.real else None

    def passed(self) -> Result:
        self._passed = True
        result = result_for(self.check, Outcome.PASSED)
        result.steps = steps(self._scenario.history, self._scenario.id) if self._scenario else []
        result.stale = [entry.id for entry in self._expected]
        return result

    def ended_by(self, error: BaseException) -> Result:
        """A subject is blamed only if the infrastructure and the record are sound."""
        try:
            self._check_stack()
            if self._scenario:
                self._scenario.history.check_whole()
                self._scenario.nodes.check(at_end=True)
        except (Crashed, HarnessError, UsageError) as cause:
            error = cause
        if isinstance(error, Crashed) and self._scenario and (gap := self._scenario.history.gap):
            error = HarnessError(f"{gap}, and {error.observed}")
        if isinstance(error, NotRunnable):
            return result_for(self.check, Outcome.SKIPPED, str(error))
        if isinstance(error, ApiError) and error.from_webhook:
            error = Violation("the subjects' webhooks accept a valid request", error.message)
        if isinstance(error, AssertionError | pytest.fail.Exception):
            result = self._failed(error)
        else:
            result = result_for(self.check, Outcome.ERROR, _explain(error))
        if self._scenario and self._scenario.history.entries and self._log:
            with contextlib.suppress(OSError):  # a full disk must not cost the outcome
                secrets = self._scenario.workspace.cluster.endpoint.secrets()
                moment = getattr(error, "moment", None)
                history, id = self._scenario.history, self._scenario.id
                result.steps, result.moments = steps(history, id), moments(history, moment, _step_of(error), id)
                evidence.attach(result, self._scenario.history, moment, self._log, self._venue.out, secrets)
        return result

    def _failed(self, error: BaseException) -> Result:
        message = str(error) or "an assertion failed"
        entry = None if isinstance(error, Crashed) else self._recognise(_step_of(error))
        if entry is None:
            return result_for(self.check, Outcome.FAILED, message)
        result = result_for(self.check, Outcome.KNOWN_FAILURE, f"known failure {entry.id}: {entry.title}\n{message}")
        result.known_failure = entry.id
        return result


def _step_of(error: BaseException) -> str:
    return error.step if isinstance(error, Violation) else str(error).partition("\n")[0]


def _explain(error: BaseException) -> str:
    if isinstance(error, HarnessError | UsageError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    where = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__}: {error} (at {where})"
