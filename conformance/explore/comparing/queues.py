"""The search of `--queues`, with a second build."""

import contextlib
import itertools
import math
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from conformance.explore.comparing.comparison import Comparison, Showing, Suspicion, is_too_late
from conformance.explore.comparing.differences import DifferingFact, Trace
from conformance.explore.comparing.queue_verdicts import QueueVerdicts
from conformance.explore.findings import Finding, OnChange
from conformance.explore.queues import configs, likeness, shrinking
from conformance.explore.queues.drawer import Drawer
from conformance.explore.queues.playing import Outcome, QueueSighting
from conformance.explore.queues.rota import Turn
from conformance.explore.queues.runner import FirstWorkloadFails, QueueRunner
from conformance.explore.queues.runner_pool import NewRunner, RunnerPool
from conformance.explore.queues.search import QueueSearch
from conformance.judging.law import LawViolation
from conformance.scenario.queue_script import COMPETING, QueueScript, new_step
from conformance.scenario.short_form import kind_of
from conformance.stack.timeouts import Timeouts

# The others keep their bursts and their timers, and are played on the build under test alone.
_COMPARED_OF_THREE = 2
# A difference is played again many times, and each of its steps takes over a second.
_COMPARED_STEPS = 20
_TIMERS = ("maximumExecutionTimeSeconds", "requeueAfterSeconds")
_PAIRS_AT_A_TIME = 8
_VERDICTS_AT_A_TIME = _SUSPICIONS_AT_A_TIME = 3


def without_ties(script: QueueScript) -> QueueScript:
    """Each Workload comes in a step of its own, and each step is followed by over a second of quiet. So no two are
    equally old, and no two steps race.
    """
    tree = {target: fields for target, fields in script.tree.items() if kind_of(target) not in COMPETING}
    steps = [new_step("add", target, fields) for target, fields in script.tree.items() if target not in tree]
    steps += [step.model_copy(update={"settle": True, "set": dict(step.set)}) for step in script.steps]
    for step in (each for each in steps if each.do != "change"):
        for timer in _TIMERS:
            step.set.pop(timer, None)
    return script.model_copy(update={"tree": tree, "steps": steps})


def _as_sighting(script: QueueScript, fact: DifferingFact | None = None) -> QueueSighting:
    """Shrinking and likeness take sightings, and look at the Workload that the violation names."""
    return QueueSighting(script, [LawViolation("", "", fact.subject if fact else "")])


class _TwoStacks:
    """Those of one turn."""

    def __init__(self, here: QueueRunner, there: QueueRunner, timeouts: Timeouts, with_metrics: bool) -> None:
        self._with_metrics = with_metrics
        self._runners = here, there
        self._timeouts = timeouts

    def play(self, scripts: Sequence[QueueScript], is_thorough: bool) -> list[tuple[Trace, Trace]]:
        pace = self._timeouts.thorough if is_thorough else self._timeouts.steady

        def play(pair: tuple[QueueScript, QueueRunner]) -> Trace:
            outcome = Outcome(is_compared=True, reads_metrics=False, traces_metrics=self._with_metrics)
            pair[1].play(pair[0], pace, outcome)
            return outcome.trace

        with ThreadPoolExecutor(2 * _PAIRS_AT_A_TIME) as pool:
            traces = list(pool.map(play, itertools.product(scripts, self._runners)))
        return list(zip(traces[::2], traces[1::2], strict=True))

    def up_to(self, script: QueueScript, step: int) -> QueueScript:
        return script.model_copy(update={"steps": script.steps[:step]})

    def shrink(self, script: QueueScript, showing: Showing[QueueScript]) -> QueueScript:
        return shrinking.shrink(
            _as_sighting(script), lambda scripts: [_as_sighting(each) if each else None for each in showing(scripts)]
        ).script

    def features(self, script: QueueScript, fact: DifferingFact, only_recent: bool) -> frozenset[str]:
        return (likeness.recent_features if only_recent else likeness.features)(_as_sighting(script, fact))


class ComparingQueueSearch(QueueSearch):
    """Each stack has a twin with the other build, which starts when it is first needed."""

    def __init__(
        self,
        new_runner: NewRunner,
        timeouts: Timeouts,
        on_change: OnChange,
        new_other_runner: NewRunner,
        comparison: Comparison,
        known_there: Collection[str],
        with_metrics: bool,
    ) -> None:
        """`known_there` has the IDs of the known failures that apply to the other build."""
        super().__init__(new_runner, timeouts, on_change)
        self._others = RunnerPool(new_other_runner)
        self._comparison = comparison
        self._with_metrics = with_metrics
        self._verdicts = QueueVerdicts(self._pool, self._others, known_there, self._replay_for, self._can_play)
        self._put_off: list[Finding[QueueScript]] = []
        """Known failures of both builds. By the end of the search, the other has mostly shown them by itself."""
        self._suspicions: list[tuple[Suspicion[QueueScript], _TwoStacks, contextlib.ExitStack]] = []
        self._contrasting = ThreadPoolExecutor(_SUSPICIONS_AT_A_TIME)
        self._settling = ThreadPoolExecutor(_VERDICTS_AT_A_TIME)
        self._numbers = itertools.count()
        self._not_compared: dict[str, None] = {}

    @property
    def secrets(self) -> list[str]:
        return [*super().secrets, *(secret for runner in self._others.started for secret in runner.secrets)]

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *self._not_compared]

    def close(self) -> None:
        self._deadline = 0
        self._others.close()
        super().close()
        for executor in (self._settling, self._contrasting):
            executor.shutdown(cancel_futures=True)
        for finding in self.findings:  # those whose verdict has not come are saved without one
            finding.fill_in()

    def _is_over(self) -> bool:
        return self._comparison.has_failed_fast or super()._is_over()

    def _is_out_of_time(self) -> bool:
        return self._comparison.has_failed_fast or is_too_late(self._deadline)

    def replay(self, script: QueueScript, times: int) -> bool:
        with self._others.using(self._pool.turn_for(script)) as there:
            has_broken = super().replay(script, times)
            assert self._of_replays
            here = self._of_replays[1]
            if self._can_play(there) and self._can_play(here):
                self._comparison.compare_replay(_TwoStacks(here, there, self._timeouts, self._with_metrics), script)
            self._await_all()
        return has_broken

    def _can_play(self, runner: QueueRunner) -> bool:
        """The other build may lack what a turn's configuration asks for."""
        try:
            runner.schemas()
        except FirstWorkloadFails as error:
            self._not_compared[f"nothing is compared on a stack on which {str(error).partition(chr(10))[0]}"] = None
            return False
        return True

    def _play_turn(self, drawer: Drawer, turn: Turn, runner: QueueRunner, due: Callable[[], object]) -> None:
        self._comparison.began = self.began
        if turn.setup.workers or configs.depends_on_time(turn.setup):
            super()._play_turn(drawer, turn, runner, due)
            return
        with self._others.using(turn) as there:
            if not self._can_play(there):
                super()._play_turn(drawer, turn, runner, due)
            while due() == turn:
                area, script = drawer.next_script(turn, runner.schemas())
                if next(self._numbers) % 3 < _COMPARED_OF_THREE:
                    script = without_ties(script.model_copy(update={"steps": script.steps[:_COMPARED_STEPS]}))
                    self._play_on_both(area, script, turn, (runner, there), lambda: due() != turn)
                else:
                    self._play_alone(area, script, turn, runner, lambda: due() != turn)

    def _play_on_both(
        self,
        area: str,
        script: QueueScript,
        turn: Turn,
        runners: tuple[QueueRunner, QueueRunner],
        until: Callable[[], bool],
    ) -> None:
        ours, theirs = (Outcome(is_drawn=True, is_compared=True, traces_metrics=self._with_metrics) for _ in runners)
        has_ended = threading.Event()

        looked_at = 0

        def is_enough() -> bool:
            nonlocal looked_at
            if (reached := min(len(ours.trace), len(theirs.trace))) > looked_at:
                looked_at = reached
                if self._comparison.has_news((ours.trace, theirs.trace)):
                    has_ended.set()
            return has_ended.is_set() or until()

        def is_enough_there() -> bool:
            return is_enough() or (ours.sighting is not None and len(theirs.trace) > len(ours.trace))

        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(self._play, runners[1], script, self._timeouts.steady, theirs, is_enough_there)
            self._play_drawn(area, script, runners[0], ours, is_enough)
            if ours.sighting and ours.sighting.crash:  # at once, or it is blamed on a tree that it has merely ended
                self._notice_all(replace(ours, passed=[]), turn)
            other.result()
        self._verdicts.note(ours, theirs)
        self._notice_all(replace(ours, sighting=None) if ours.sighting and ours.sighting.crash else ours, turn)
        if theirs.sighting and theirs.sighting.crash and theirs.sighting.known:
            self._avoid_cause(theirs.sighting)

        def shortcuts(step: int) -> list[QueueScript]:
            seen = replace(_as_sighting(builds.up_to(script, step)), holders=theirs.holders)
            return [without_ties(each) for each in shrinking.shortcuts(seen)[::2]]

        builds = _TwoStacks(*runners, self._timeouts, self._with_metrics)
        # A pause at which the build under test has broken a law is a finding's.
        trace = ours.trace[:-1] if ours.sighting and not ours.sighting.known else ours.trace
        for suspicion in self._comparison.suspect(builds, script, (trace, theirs.trace), shortcuts):
            stacks = contextlib.ExitStack()  # they outlast their turn
            for runner_pool in (self._pool, self._others):
                stacks.enter_context(runner_pool.using(turn))
            with self._lock:
                self._suspicions.append((suspicion, builds, stacks))
            self._pending.append(self._contrasting.submit(self._follow_up_next_suspicion))

    def _follow_up_next_suspicion(self) -> None:
        """That with the shortest script, since it is settled soonest. Metrics and logs come last."""
        with self._lock:
            self._suspicions.sort(key=lambda each: (each[0].facts[0].is_telemetry, len(each[0].script.steps)))
            suspicion, builds, stacks = self._suspicions.pop(0)
        with stacks:
            self._comparison.follow_up(builds, [suspicion], self._deadline)

    def _on_finding(self, finding: Finding[QueueScript]) -> None:
        if self._verdicts.was_seen_there(finding.observation):
            finding.against = "both"
        if finding.against or not (finding.confirmed or finding.replays) or self._others.is_closed:
            super()._on_finding(finding)
        elif self._verdicts.is_known_of_both(finding.observation) and self._deadline < math.inf:
            self._put_off.append(finding)
        else:
            self._pending.append(self._settling.submit(self._settle, finding))

    def _await_all(self) -> None:
        super()._await_all()
        while self._put_off:
            while self._put_off:
                self._verdicts.settle_known(finding := self._put_off.pop())
                self._pending.append(self._settling.submit(self._settle, finding))
            super()._await_all()

    def _settle(self, finding: Finding[QueueScript]) -> None:
        if self._verdicts.was_seen_there(finding.observation):
            finding.against = "both"
        if not (finding.against or self._has_failed_fast or self._comparison.has_failed_fast):
            self._verdicts.settle_by_replays(finding)
        with self._lock:
            super()._on_finding(finding)

    def _replay_for(self, runner: QueueRunner, seen: QueueSighting, scripts: Sequence[QueueScript]) -> list[Outcome]:
        return self._play_all(runner, scripts, self._timeouts.thorough, sought=seen)
