"""The search of `--queues`, with a second build."""

import contextlib
import itertools
import math
import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from conformance.explore.comparing import rare
from conformance.explore.comparing.comparison import LAST_FOLLOW_UP_SECONDS, Comparison, Showing, Suspicion
from conformance.explore.comparing.differences import DifferingFact, Trace
from conformance.explore.findings import CONFIRMATIONS, Against, Finding, OnChange, Sighting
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
        self._known_there = known_there
        self._with_metrics = with_metrics
        self._seen_there: set[str] = set()
        self._only_here: dict[str, QueueSighting] = {}
        """By the ID of a known failure, a sighting of it in a script that the other build has played without it."""
        self._crashes_there: set[str] = set()
        self._put_off: list[Finding[QueueScript]] = []
        """Known failures of both builds. By the end of the search, the other has mostly shown them by itself."""
        self._suspicions: list[tuple[Suspicion[QueueScript], _TwoStacks, contextlib.ExitStack]] = []
        self._contrasting = ThreadPoolExecutor(_SUSPICIONS_AT_A_TIME)
        self._verdicts = ThreadPoolExecutor(_VERDICTS_AT_A_TIME)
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
        for executor in (self._verdicts, self._contrasting):
            executor.shutdown(cancel_futures=True)
        for finding in self.findings:  # those whose verdict has not come are saved without one
            finding.fill_in()

    def _is_over(self) -> bool:
        return self._comparison.has_failed_fast or super()._is_over()

    def _is_out_of_time(self) -> bool:
        return self._comparison.has_failed_fast or time.monotonic() > self._deadline + LAST_FOLLOW_UP_SECONDS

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
            is_comparable = self._can_play(there)
            while due() == turn:
                area, script = drawer.next_script(turn, runner.schemas())
                if is_comparable and next(self._numbers) % 3 < _COMPARED_OF_THREE:
                    script = without_ties(script.model_copy(update={"steps": script.steps[:_COMPARED_STEPS]}))
                    self._play_on_both(area, script, turn, (runner, there), lambda: due() != turn)
                else:
                    outcome = self._play_drawn(area, script, runner, Outcome(is_drawn=True), lambda: due() != turn)
                    self._notice_all(outcome, turn)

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

        def is_enough() -> bool:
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
        if theirs.sighting and theirs.sighting.crash:
            self._crashes_there.add(theirs.sighting.symptom)
        self._seen_there.update(seen.known.id for seen in (*theirs.passed, theirs.sighting) if seen and seen.known)
        if len(theirs.trace) >= len(ours.trace):
            self._only_here |= {seen.known.id: seen for seen in (*ours.passed, ours.sighting) if seen and seen.known}
        if ours.sighting and theirs.sighting and not ours.sighting.crash:
            ours.sighting.is_on_both = ours.sighting.symptom == theirs.sighting.symptom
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
        """That with the shortest script, since it is settled soonest. Metrics come last."""
        with self._lock:
            self._suspicions.sort(key=lambda each: (each[0].facts[0].is_of_a_metric, len(each[0].script.steps)))
            suspicion, builds, stacks = self._suspicions.pop(0)
        with stacks:
            self._comparison.follow_up(builds, [suspicion], self._deadline)

    def _on_finding(self, finding: Finding[QueueScript]) -> None:
        seen = finding.observation
        if self._was_seen_there(seen):
            finding.against = "both"
        if finding.against or not (finding.confirmed or finding.replays) or self._others.is_closed:
            super()._on_finding(finding)
        elif seen.known and seen.known.id in self._known_there and self._deadline < math.inf:
            self._put_off.append(finding)
        else:
            self._pending.append(self._verdicts.submit(self._play_there, finding))

    def _await_all(self) -> None:
        super()._await_all()
        while self._put_off:
            while self._put_off:
                self._settle_known(self._put_off.pop())
            super()._await_all()

    def _settle_known(self, finding: Finding[QueueScript]) -> None:
        """Its entry is believed unless a script has spoken against it, since replays may need stacks of their own."""
        if seen := self._only_here.get(finding.observation.identity):
            finding.observation = seen
            self._pending.append(self._verdicts.submit(self._play_there, finding))
            return
        finding.against = "both"
        with self._lock:
            super()._on_finding(finding)

    def _was_seen_there(self, seen: Sighting[QueueScript]) -> bool:
        is_crash_of_both = isinstance(seen, QueueSighting) and seen.symptom in self._crashes_there
        return seen.is_on_both or is_crash_of_both or bool(seen.known and seen.known.id in self._seen_there)

    def _play_there(self, finding: Finding[QueueScript]) -> None:
        seen = finding.observation
        assert isinstance(seen, QueueSighting)
        if self._was_seen_there(seen):
            finding.against = "both"
        elif not self._has_failed_fast and not self._comparison.has_failed_fast:
            turn = self._pool.turn_for(seen.script)
            with self._others.using(turn) as there:
                if not self._can_play(there):
                    finding.against = "both" if seen.violations[0].symptom_id == "first" else "new"
                elif rare.is_rare(finding):
                    scripts = [seen.script] * CONFIRMATIONS
                    with self._pool.using(turn) as here:
                        rare.settle(
                            finding,
                            lambda: sum(self._shows(here, seen, scripts)),
                            lambda: sum(self._shows(there, seen, scripts)),
                        )
                else:
                    finding.against = self._verdict(seen, finding.repeats, turn, there)
        with self._lock:
            super()._on_finding(finding)

    def _verdict(self, seen: QueueSighting, repeats: bool, turn: Turn, there: QueueRunner) -> Against:
        """A race that both builds have must not pass for new, so the other gets twice the plays of a confirmation."""
        scripts = [seen.script] * CONFIRMATIONS if repeats else shrinking.shortcuts(seen)[:3] or [seen.script]
        if any(self._shows(there, seen, scripts)):
            return "both"
        if not seen.known or seen.known.id not in self._known_there:
            whole = [seen.script] * (CONFIRMATIONS if repeats else 2)
            return "both" if any(self._shows(there, seen, whole)) else "new"
        # Both builds are known to have it. It is new only if it comes every time here, and never there.
        with self._pool.using(turn) as here:
            script = next(itertools.compress(scripts, self._shows(here, seen, scripts)), None)
            again = [script] * CONFIRMATIONS if script else []
            is_steady = again and all(self._shows(here, seen, again))
        return "new" if is_steady and not any(self._shows(there, seen, again * 2)) else "both"

    def _shows(self, runner: QueueRunner, seen: QueueSighting, scripts: Sequence[QueueScript]) -> list[bool]:
        """By its symptom, since a defect may be a known failure of only one of the builds.

        A play that is lost on the other build must not make a finding new. The search exits 3 for it.
        """
        is_other = runner in self._others.started
        pace = self._timeouts.thorough
        shown = []
        for outcome in self._play_all(runner, scripts, pace, sought=seen):
            others = [each for each in (*outcome.passed, outcome.sighting) if each]
            titles = {each.symptom if each.crash else law.title for each in others for law in each.violations}
            shown.append(seen.symptom in titles or (is_other and outcome.is_lost))
        return shown
