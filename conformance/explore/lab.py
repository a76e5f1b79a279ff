"""Playing scripts on a stack, many at a time, and seeing what they break."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from conformance.errors import Crashed, HarnessError, Violation
from conformance.explore.player import Player
from conformance.explore.script import Script
from conformance.history.describe import timeline
from conformance.invariants.checking import Breach, breaches
from conformance.invariants.rules import INVARIANTS
from conformance.invariants.situation import Expectation
from conformance.kube.client import ApiError, Client
from conformance.providers.base import MAIN, Capability
from conformance.report.evidence import LogReader
from conformance.report.known_failures import KnownFailure
from conformance.scenario import cleanup
from conformance.scenario.opening import new_scenario
from conformance.scenario.scenario import Scenario
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting
from conformance.stack.versions import Build
from conformance.supervisor.link import Link


@dataclass(frozen=True)
class Patience:
    """As shares of the time that a subject has for a step."""

    settled: float
    """Nothing has changed for this long, so the next action may follow."""
    stuck: float
    """Nothing has changed for this long, so an invariant that is broken stays broken."""


QUICK, THOROUGH = Patience(0.015, 0.075), Patience(0.05, 0.5)


@dataclass
class Sighting:
    script: Script
    """Up to the step that broke something."""
    breaches: list[Breach]
    known: KnownFailure | None = None
    timeline: list[str] = field(default_factory=list)
    log_lines: list[str] = field(default_factory=list)
    crash: bool = False

    @property
    def identity(self) -> str:
        return self.known.id if self.known else self.breaches[0].step


class Lab:
    def __init__(
        self,
        plan: Plan,
        link: Link,
        run: str,
        known: Sequence[KnownFailure],
        builds: Mapping[str, Build],
        width: int,
    ) -> None:
        self.plan = plan
        self.played = 0
        self.missed: dict[str, str] = {}
        """By its key, why a script that broke nothing was not played whole."""
        self.any_held = False
        """Whether a script was played whole and broke nothing."""
        self.secrets: list[str] = []
        self._link = link
        self._run = run
        self._known = known
        self._builds = builds
        self._pool = ThreadPoolExecutor(width)
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown(cancel_futures=True)

    def play_all(
        self, scripts: Sequence[Script], patience: Patience, deadline: float = float("inf"), alone: bool = False
    ) -> list[Sighting | None]:
        """They share a gang scheduler. One that kills a controller runs alone. None begins after `deadline`."""

        def play(script: Script) -> Sighting | None:
            return self._play(script, patience) if time.monotonic() < deadline else None

        together = {i: self._pool.submit(play, s) for i, s in enumerate(scripts) if not (alone or s.restarts)}
        done = {index: future.result() for index, future in together.items()}
        return [done[index] if index in done else play(script) for index, script in enumerate(scripts)]

    def _play(self, script: Script, patience: Patience) -> Sighting | None:
        plan, kinds = self.plan, (script.job, script.gang_scheduler)
        clusters, excused = self._link.begin_test(Setting(script.gang_scheduler), exclusive=True)
        cluster, involved = clusters[MAIN], plan.involved(*kinds)
        self.secrets = cluster.endpoint.secrets()

        def guard(step: str = "") -> None:
            if self._closed:
                raise HarnessError("the search has ended")
            self._link.check(excused, involved)

        with closing(Client(cluster.endpoint, plan.timeouts.request)) as client:
            scenario = new_scenario(plan, client, cluster, self._run, *kinds, simulated=True)
            scenario.history.guard = guard
            if Capability.RESTARTS in cluster.capabilities:
                scenario.restarter = lambda role: self._link.restart(plan.controllers(*kinds)[role])
            with closing(scenario):
                scenario.open()
                seen = self._watch(scenario, script, patience, LogReader(cluster.logs, scenario.id))
                if not seen or not seen.crash:
                    cleanup.remove(scenario, keep_namespace=True)
        self.played += 1
        return seen

    def _watch(self, scenario: Scenario, script: Script, patience: Patience, log: LogReader) -> Sighting | None:
        player, found, crash = Player(scenario, script), list[Breach](), False
        known = [e for e in self._known if e.afflicts(self.plan, script.job, script.gang_scheduler, self._builds)]

        def explain(breach: Breach) -> KnownFailure | None:
            return next((entry for entry in known if entry.explains(breach.step, scenario.history, log.lines)), None)

        try:
            for expectation in player.play():
                if found := _settle(scenario, player, expectation, patience, explain):
                    break
        except (Violation, ApiError) as error:
            found, crash = [_as_breach(error, scenario)], True
        if not found:
            if player.missed:
                self.missed[script.key] = player.missed
            else:
                self.any_held = True
            return None
        found.sort(key=lambda breach: explain(breach) is not None)
        so_far = script.model_copy(update={"steps": script.steps[: player.played]})
        lines = timeline(list(scenario.history.entries), None)
        return Sighting(so_far, found, explain(found[0]), lines, log.errors(), crash)


def _as_breach(error: Violation | ApiError, scenario: Scenario) -> Breach:
    """Of a controller that has crashed or does nothing."""
    try:
        scenario.history.guard("")
    except Crashed as crash:
        error = crash
    if isinstance(error, Violation):
        return Breach("always.makes-progress", f"it is not so that {error.step}", error.observed)
    if not error.from_webhook:
        raise error
    return Breach("always.makes-progress", "a webhook does not answer", error.message)


def _settle(
    scenario: Scenario,
    player: Player,
    expectation: Expectation,
    patience: Patience,
    explain: Callable[[Breach], object],
) -> list[Breach]:
    """The invariants that are still broken once the controllers have come to rest, or have had their time."""
    history, began = scenario.history, time.monotonic()
    settled, stuck = (share * history.timeout for share in (patience.settled, patience.stuck))
    while True:
        overdue = time.monotonic() - began > history.timeout
        history.guard("")
        history.check_whole()
        if overdue or history.quiet_for() >= settled:
            found = breaches(scenario, player.job, expectation, INVARIANTS.values())
            if overdue or not found:
                return found
            if history.quiet_for() >= stuck or all(map(explain, found)):
                scenario.workspace.recorder.catch_up()  # a subject is late only if the record is not
                if history.quiet_for() >= settled:
                    return found
        time.sleep(settled - history.quiet_for() % settled)
