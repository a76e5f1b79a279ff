"""Playing scripts on a stack, many at a time, and seeing what they break."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from conformance.errors import HarnessError, Violation
from conformance.execution.scenario_run import RunContext, ScenarioRun
from conformance.execution.supervisor_client import SupervisorClient
from conformance.explore.script import Script
from conformance.explore.script_player import ScriptPlayer
from conformance.history.describe import timeline
from conformance.judging.failures import failure_of
from conformance.judging.known_failures import KnownFailure
from conformance.judging.laws import LawViolation, violations
from conformance.judging.outcomes import defect_behind
from conformance.judging.recording import Recording
from conformance.kube.client import ApiError
from conformance.providers.base import MAIN
from conformance.scenario import cleanup
from conformance.stack.providers import Capability
from conformance.stack.variant import DEFAULT, Setting, Variant


@dataclass(frozen=True)
class QuietPeriods:
    """As shares of the time that a subject has for a step."""

    settled: float
    """Nothing has changed for this long, so the next action may follow."""
    stuck: float
    """Nothing has changed for this long, so a law that is broken stays broken."""


QUICK, THOROUGH = QuietPeriods(0.015, 0.075), QuietPeriods(0.05, 0.5)


@dataclass
class Observation:
    """What one play of a script broke."""

    script: Script
    """Up to the step that broke something."""
    violations: list[LawViolation]
    known: KnownFailure | None = None
    timeline: list[str] = field(default_factory=list)
    log_lines: list[str] = field(default_factory=list)
    crash: bool = False

    @property
    def identity(self) -> str:
        return self.known.id if self.known else self.violations[0].title


class ScriptRunner:
    """Plays each script as a scenario of its own, `width` at a time, and checks the laws after every action."""

    def __init__(
        self, context: RunContext, supervisor: SupervisorClient, width: int, variant: Variant = DEFAULT
    ) -> None:
        self.plan = context.plan
        self.variant = variant
        self.played = 0
        self.missed: dict[str, str] = {}
        """By its key, why a script that broke nothing was not played whole."""
        self.any_held = False
        """Whether a script was played whole and broke nothing."""
        self.secrets: list[str] = []
        self._context = context
        self._supervisor = supervisor
        self._pool = ThreadPoolExecutor(width)
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown(cancel_futures=True)

    def play_all(
        self,
        scripts: Sequence[Script],
        quiet_periods: QuietPeriods,
        deadline: float = float("inf"),
        alone: bool = False,
    ) -> list[Observation | None]:
        """They share a gang scheduler. One that would disturb others runs alone. None begins after `deadline`."""

        def play(script: Script) -> Observation | None:
            return self._play(script, quiet_periods) if time.monotonic() < deadline else None

        together = {i: self._pool.submit(play, s) for i, s in enumerate(scripts) if not (alone or s.disturbs_others)}
        done = {index: future.result() for index, future in together.items()}
        return [done[index] if index in done else play(script) for index, script in enumerate(scripts)]

    @contextmanager
    def _scenario(self, script: Script, on_wait: Callable[[str], None] = lambda step: None) -> Iterator[ScenarioRun]:
        def during_wait(step: str) -> None:
            if self._closed:
                raise HarnessError("the search has ended")
            on_wait(step)

        setting = Setting(script.gang_scheduler, self.variant)
        lease = self._supervisor.lease(setting, exclusive=True)
        self.secrets = lease.clusters[MAIN].endpoint.secrets()
        run = ScenarioRun(
            self._context,
            lease,
            script.job,
            setting,
            simulated=True,
            may_restart=Capability.RESTARTS in self.plan.provider.capabilities,
            alone=script.disturbs_others,
            on_wait=during_wait,
        )
        with closing(run.scenario):
            run.scenario.open()
            yield run
            has_crashed = bool(lease.crashes(self.plan.parts.keys()))
            with run.cleaning_up():
                if not has_crashed:  # its webhooks are down until the next lease
                    cleanup.remove(run.scenario, keep_namespace=True)
        self.played += 1

    def _play(self, script: Script, quiet_periods: QuietPeriods) -> Observation | None:
        with self._scenario(script) as run:
            player, found, crash = ScriptPlayer(run.scenario, script), list[LawViolation](), False
            try:
                for expectation in player.play():
                    if found := lasting_violations(run, partial(violations, expectation=expectation), quiet_periods):
                        break
            except (Violation, ApiError) as error:
                found, crash = [self._as_lack_of_progress(run, error)], True
            if found:
                return self._observation(run, script, player.played, found, crash)
        if player.missed:
            self.missed[script.key] = player.missed
        else:
            self.any_held = True
        return None

    @staticmethod
    def _observation(
        run: ScenarioRun, script: Script, played: int, found: list[LawViolation], crash: bool = False
    ) -> Observation:
        recording = run.recording()
        found = sorted(found, key=lambda violation: defect_behind(violation, run.defects, recording) is not None)
        # A fault is noted a moment after it has struck.
        lines = timeline(sorted(recording.history.entries, key=lambda entry: entry.seconds), None)
        known = defect_behind(found[0], run.defects, recording)
        return Observation(script.up_to(played), found, known, lines, run.log.errors(), crash)

    @staticmethod
    def _as_lack_of_progress(run: ScenarioRun, error: BaseException) -> LawViolation:
        """For a controller that has crashed or does nothing. Raises if the error says nothing about a subject."""
        if not failure_of(error := run.root_cause(error)):
            raise error
        if isinstance(error, Violation):
            return LawViolation("always.makes-progress", f"it is not so that {error.step}", error.observed)
        return LawViolation("always.makes-progress", "a webhook does not answer", str(error))


def lasting_violations(
    run: ScenarioRun, look: Callable[[Recording], list[LawViolation]], quiet_periods: QuietPeriods
) -> list[LawViolation]:
    """What `look` still finds once the controllers have come to rest, or have had their time."""
    history, began = run.scenario.history, time.monotonic()
    settled, stuck = (share * history.timeout for share in (quiet_periods.settled, quiet_periods.stuck))
    stuck += run.scenario.adapter.file.poll_seconds
    while True:
        overdue = time.monotonic() - began > history.timeout
        history.guard("")
        history.check_no_gap()
        if overdue or history.quiet_for() >= settled:
            recording = run.recording()
            found = look(recording)
            if overdue or not found:
                return found
            if history.quiet_for() >= stuck or all(defect_behind(each, run.defects, recording) for each in found):
                run.scenario.workspace.recorder.catch_up()  # a subject is late only if the record is not
                if history.quiet_for() >= settled:
                    return found
        time.sleep(settled - history.quiet_for() % settled)
