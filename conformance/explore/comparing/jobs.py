"""The search of what is done to jobs, with a second build."""

import contextlib
import itertools
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from conformance.execution.protocol import Lease
from conformance.execution.stacks import OpenStack
from conformance.explore.comparing import verdicts
from conformance.explore.comparing.comparison import Comparison, Showing
from conformance.explore.comparing.differences import DifferingFact, Trace
from conformance.explore.comparing.favour import Favour
from conformance.explore.findings import CONFIRMATIONS, Finding, OnChange
from conformance.explore.scripts import draw_scripts
from conformance.explore.search import Observation, ScriptRunner, Search, shrink
from conformance.judging.law import LawViolation
from conformance.judging.visible import Moment
from conformance.scenario.script import Script
from conformance.stack.variant import Setting

Opener = Callable[[], contextlib.AbstractContextManager[OpenStack]]
_ROUNDS_OF_WIDTH = 2
_DRAWN_PER_FOCUS = 400


class StacksOfBothBuilds:
    """Starts each when it is first leased. If the host cannot run two at a time, a lease of one stops the other."""

    def __init__(self, openers: Sequence[Opener], one_at_a_time: bool) -> None:
        self.one_at_a_time = one_at_a_time
        self.errors: list[str] = []
        """Of the build under test."""
        self._openers = openers
        self._open: dict[int, tuple[contextlib.ExitStack, OpenStack]] = {}
        self._lock = threading.Lock()

    def start(self, setting: Setting) -> None:
        """Returns once they are ready, so that their start is no part of the budget."""
        builds = [0] if self.one_at_a_time else [0, 1]
        for stack in [self._stack(build) for build in builds]:
            stack.lease(setting, True)

    def lease(self, build: int, setting: Setting, exclusive: bool) -> Lease:
        """The build under test is 0, and the other 1."""
        return self._stack(build).lease(setting, exclusive)

    def _stack(self, build: int) -> OpenStack:
        with self._lock:
            if build not in self._open:
                if self.one_at_a_time:
                    self.close()
                ending = contextlib.ExitStack()
                self._open[build] = ending, ending.enter_context(self._openers[build]())
            return self._open[build][1]

    def close(self) -> None:
        while self._open:
            build, (ending, stack) = self._open.popitem()
            with ending:
                self.errors += [] if build else stack.finish().errors


class ComparingSearch(Search):
    """Every script is played on both builds, at a pace at which the controllers have had their say after each step."""

    # A change may show only in a job with some setting, and a field that differs is seen whatever else is set.
    most_settings = 12

    def __init__(
        self,
        runners: tuple[ScriptRunner, ScriptRunner],
        on_change: OnChange,
        comparison: Comparison,
        one_at_a_time: bool,
        hits: Callable[[], Counter[str]] | None,
    ) -> None:
        """`hits` says how often each changed block has run so far."""
        super().__init__(runners[0], on_change)
        self._runners = runners
        self._comparison = comparison
        self._at_a_time = 1 if one_at_a_time else 2
        self._hits = hits
        self._known_there: set[str] = set()
        comparison.began = self.began

    # What a comparison needs

    def play(self, scripts: Sequence[Script], is_thorough: bool) -> list[tuple[Trace, Trace]]:
        return self._play_on_both(scripts, is_thorough)[1]

    def up_to(self, script: Script, step: int) -> Script:
        return script.up_to(step)

    def shrink(self, script: Script, showing: Showing[Script]) -> Script:
        def seen(script: Script) -> Observation:
            return Observation(script, [LawViolation("", "", "")])

        return shrink(seen(script), lambda scripts: [seen(each) if each else None for each in showing(scripts)]).script

    def features(self, script: Script, fact: DifferingFact, only_recent: bool) -> frozenset[str]:
        return self._features(script)

    def _play_on_both(
        self, scripts: Sequence[Script], is_thorough: bool, deadline: float = float("inf")
    ) -> tuple[list[Observation | None], list[tuple[Trace, Trace]]]:
        """With what each script broke on the build under test."""
        pace = self._timeouts.thorough if is_thorough else self._timeouts.steady

        def play(runner: ScriptRunner) -> tuple[list[Observation | None], list[Trace]]:
            traces: dict[str, list[list[Moment]]] = {}
            runner.traces = traces
            seen = runner.play_all(scripts, pace, deadline)
            runner.traces = None
            return seen, [traces[each.key].pop() if traces.get(each.key) else [] for each in scripts]

        pool = ThreadPoolExecutor(self._at_a_time)
        try:
            (ours, here), (theirs, there) = pool.map(play, self._runners)
        finally:  # after an interrupt, the plays end only when their runners are closed
            pool.shutdown(wait=False, cancel_futures=True)
        for seen, other in zip(ours, theirs, strict=True):
            if seen and other and not seen.crash:
                seen.is_on_both = seen.violations[0].title in (each.title for each in other.violations)
        return ours, list(zip(here, there, strict=True))

    # The search

    def replay(self, script: Script, times: int) -> bool:
        has_broken = super().replay(script, times)
        self._comparison.compare_replay(self, script)
        return has_broken

    def _is_over(self, deadline: float) -> bool:
        return self._comparison.has_failed_fast or super()._is_over(deadline)

    def _rounds(self, seed: int) -> Iterator[list[Script]]:
        """Short ones, for a short budget. Under `--coverage`, each has one sort of step in focus."""
        size = _ROUNDS_OF_WIDTH * self._runner.width
        if not self._hits:
            for scripts in super()._rounds(seed):
                yield from (scripts[first : first + size] for first in range(0, len(scripts), size))
            return
        hits: dict[str, Counter[str]] = defaultdict(Counter)
        favour, random = Favour[str](hits.__getitem__), Random(seed)
        for number, ((gang_scheduler, _), adapter) in enumerate(itertools.cycle(self._adapters.items())):
            drawn = draw_scripts(
                adapter, gang_scheduler, seed * 1_000_003 + number, _DRAWN_PER_FOCUS, self.most_settings
            )
            drawn = [script for script in drawn if not script.restarts]
            if not number:  # the first has a little of everything
                yield drawn[:size]
                continue
            steps = sorted({step.do for script in drawn for step in script.steps})
            focus, before = favour.choose(random.sample(steps, len(steps)), random), self._hits()
            yield [script for script in drawn if any(step.do == focus for step in script.steps)][:size]
            hits[focus] += self._hits() - before

    def _play_round(self, scripts: Sequence[Script], deadline: float) -> list[Observation]:
        seen, plays = self._play_on_both(scripts, False, deadline)
        by_size = sorted(zip(scripts, seen, plays, strict=True), key=lambda each: len(list(each[0].parts())))
        suspicions = []
        for script, broken, (here, there) in by_size:
            is_finding = broken and not broken.known and not broken.is_on_both  # its last pause is no difference too
            suspicions += self._comparison.suspect(self, script, (here[:-1] if is_finding else here, there))
        self._comparison.follow_up(self, suspicions, deadline)
        return [broken for _, broken, _ in by_size if broken]

    def _follow_up(self, seen: Observation, deadline: float) -> None:
        """What both builds do is not worth a gate's time."""
        if self._was_seen_there(seen):
            seen.conclusive |= bool(seen.known)
            self._record(self._finding(seen, 0, 0))
        else:
            super()._follow_up(seen, deadline)

    def _was_seen_there(self, seen: Observation) -> bool:
        while theirs := self._runners[1].observations:
            if known := theirs.pop().known:
                self._known_there.add(known.id)
        return seen.is_on_both or bool(seen.known and seen.known.id in self._known_there)

    def _on_finding(self, finding: Finding[Script]) -> None:
        if self._was_seen_there(finding.observation):
            finding.against = "both"
        elif (finding.confirmed or finding.replays) and not self._runner.is_closed:
            here, there = (partial(self._times_shown, runner, finding.observation) for runner in self._runners)
            verdicts.settle(finding, here, there)
        super()._on_finding(finding)

    def _times_shown(self, runner: ScriptRunner, seen: Observation) -> int:
        plays = runner.play_all([seen.script] * CONFIRMATIONS, self._timeouts.thorough, alone=seen.crash)
        return sum(any(law.title == seen.violations[0].title for law in each.violations) for each in plays if each)
