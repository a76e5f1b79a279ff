"""The search of `--queues`: it keeps many scripts in play, and meanwhile shrinks and confirms what they break."""

import contextlib
import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import NamedTuple

from conformance.errors import HarnessError
from conformance.explore.findings import CONFIRMATIONS, Finding, OnChange
from conformance.explore.queues import crashes, likeness, shrinking
from conformance.explore.queues.drawer import Drawer
from conformance.explore.queues.playing import Outcome, QueueSighting, sighting_of_first_workload
from conformance.explore.queues.rota import Rota, Turn
from conformance.explore.queues.runner import FirstWorkloadFails, QueueRunner
from conformance.explore.queues.runner_pool import NewRunner, RunnerPool
from conformance.inputs.options import Share
from conformance.scenario.queue_script import QueueScript, Setup
from conformance.stack.timeouts import Pace, Timeouts

SHRINK_SECONDS = 240
_PROGRESS_SECONDS = 15
_OVERTIME_SECONDS = 180
_MOST_LOST_PLAYS = 20
# There is one follow-up for so many trees, and two after the budget. More would slow Kueue down until it seems wrong.
_TREES_PER_FOLLOW_UP = 7
_MOST_FOLLOW_UPS = 8
_PLAYS_PER_FOLLOW_UP = 10
# Of the sightings of one symptom that no finding explains, so many are followed up.
_TRIES_PER_SYMPTOM = 10


class _Venue(NamedTuple):
    """Where a sighting is played again."""

    turn: Turn
    runner: QueueRunner


class QueueSearch:
    """Keeps one finding for each known defect, and for each symptom that different steps or fields bring about."""

    def __init__(self, new_runner: NewRunner, timeouts: Timeouts, on_change: OnChange) -> None:
        self.findings: list[Finding[QueueScript]] = []
        self.reached: Counter[str] = Counter()
        self.scripts = 0
        self._steps_of_ended = 0
        self._in_play: list[Outcome] = []
        self.missed: dict[str, str] = {}
        """By its key, why a replay that broke nothing was not played whole."""
        self._unfinished: list[tuple[float, QueueSighting]] = []
        """The sightings that are being followed up or wait for that, each with its time."""
        self.began = time.monotonic()
        self._pool = RunnerPool(new_runner)
        self._timeouts = timeouts
        self._on_change = on_change
        self._of_replays: tuple[Setup, QueueRunner] | None = None
        self._lock = threading.RLock()
        self._deadline = float("inf")
        self._fail_fast = self._has_failed_fast = False
        self._avoid: dict[bool, set[str]] = {False: set(), True: set()}
        """What has crashed Kueue, without fair sharing and with it. Drawing that again would waste the budget."""
        self._followed: Counter[tuple[str, frozenset[str]]] = Counter()
        self._waiting: list[tuple[float, QueueSighting, Turn]] = []
        """Those that are yet to be followed up, each with the time and the turn in which it was seen."""
        self._turns_had: Counter[str] = Counter()
        self._suspects: dict[str, list[QueueSighting]] = {}
        """For each crash, the plays that it has ended."""
        self._follow_ups = ThreadPoolExecutor(_MOST_FOLLOW_UPS)
        self._turns = threading.Semaphore()
        self._lost: list[str] = []
        self._pending: list[Future[None]] = []

    @property
    def secrets(self) -> list[str]:
        return [secret for runner in self._pool.started for secret in runner.secrets]

    @property
    def errors(self) -> list[str]:
        return [*self._lost, *(error for runner in self._pool.started for error in runner.errors)]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for runner in self._pool.started for note in runner.notes))

    @property
    def in_hand(self) -> list[str]:
        return [seen.symptom for _, seen in self._unfinished]

    @property
    def steps(self) -> int:
        """How many have been taken and judged, without those of shrinking and confirming."""
        with self._lock:
            return self._steps_of_ended + sum(each.steps for each in self._in_play)

    def close(self) -> None:
        self._deadline = 0
        self._pool.close()
        self._follow_ups.shutdown(cancel_futures=True)
        while self._unfinished:  # the search has broken off, and what it has seen is not lost with it
            seen_at, seen = self._unfinished.pop(0)
            self._record(seen, 0, 0, seen_at)

    def _is_over(self) -> bool:
        return time.monotonic() > self._deadline

    def _is_out_of_time(self) -> bool:
        """A sighting then gets only its quickest replays."""
        return self._has_failed_fast

    def _is_at_work(self, runner: QueueRunner, setup: Setup) -> bool:
        """Waits for that stack. A Kueue that fails with its first Workload is a finding, and can play nothing."""
        try:
            runner.schemas()
        except FirstWorkloadFails as error:
            self._record(sighting_of_first_workload(error.violation, setup), 0, 0)
            return False
        return True

    def replay(self, script: QueueScript, times: int) -> bool:
        """Replays come one after the other, so those with one set-up can share a stack."""
        if not self._of_replays or self._of_replays[0] != script.setup:
            if self._of_replays:
                self._of_replays[1].close()
            self._of_replays = script.setup, self._pool.start(script.setup)
        runner = self._of_replays[1]
        if not self._is_at_work(runner, script.setup):
            return True
        outcomes = self._play_all(runner, [script] * times, self._timeouts.thorough)
        sightings = [seen for each in outcomes for seen in (*each.passed, each.sighting) if seen]
        for identity, count in Counter(each.identity for each in sightings).items():
            self._record(next(each for each in sightings if each.identity == identity), count, times, merge=False)
        self._steps_of_ended += sum(each.steps for each in outcomes)
        # A known defect that a play has gone past does not make up for a step that it could not take.
        if missed := next((each.missed for each in outcomes if each.missed and not each.sighting), None):
            self.missed[script.key] = missed
        return any(each.sighting for each in outcomes) or (bool(sightings) and not missed)

    def explore(self, seed: int, rota: Rota, budget: float, width: int, shard: Share | None, fail_fast: bool) -> None:
        """Plays `width` scripts at a time. After `budget` seconds, what has been seen is still confirmed."""
        first, stride = (shard.number - 1, shard.total) if shard else (0, 1)
        drawer = Drawer(seed, rota, first, stride, self._avoid)
        with contextlib.ExitStack() as first_stacks, ThreadPoolExecutor(width) as pool:
            turns = [rota.turn_at(place, 0) for place in range(rota.places)]
            runners = [first_stacks.enter_context(self._pool.using(turn)) for turn in turns]
            if not all(self._is_at_work(runner, turn.setup) for runner, turn in zip(runners, turns, strict=True)):
                return
            at_a_time = max(1, width // _TREES_PER_FOLLOW_UP)
            self._turns = threading.Semaphore(at_a_time)
            self.began = time.monotonic()
            self._deadline, self._fail_fast = self.began + budget, fail_fast
            under_way = threading.Barrier(width, first_stacks.close)
            drawing = [pool.submit(self._keep_playing, drawer, each % rota.places, under_way) for each in range(width)]
            drawing[0].add_done_callback(lambda _: self._turns.release(at_a_time))
            self._pending += drawing
            try:
                self._await_all()
            except BaseException:
                self.close()
                raise

    def _await_all(self) -> None:
        reported = time.monotonic()
        while unfinished := [each for each in list(self._pending) if not each.done() or each.result()]:
            wait(unfinished, 1)
            if time.monotonic() - reported > _PROGRESS_SECONDS:
                reported = time.monotonic()
                with self._lock:
                    self._on_change(None)

    def _keep_playing(self, drawer: Drawer, place: int, under_way: threading.Barrier) -> None:
        """In one place of the rota. `under_way` holds the first stacks until every player has one."""

        def due() -> Turn | None:
            return None if self._is_over() else drawer.rota.turn_at(place, time.monotonic() - self.began)

        turn: Turn | None = drawer.rota.turn_at(place, 0)
        for number in itertools.count():
            if not turn:
                return
            with self._pool.using(turn) as runner:
                if not number:
                    under_way.wait()
                if not self._is_at_work(runner, turn.setup):
                    return
                self._play_turn(drawer, turn, runner, due)
            turn = due()

    def _play_turn(self, drawer: Drawer, turn: Turn, runner: QueueRunner, due: Callable[[], object]) -> None:
        while due() == turn:
            area, script = drawer.next_script(turn, runner.schemas())
            self._play_alone(area, script, turn, runner, lambda: due() != turn)

    def _play_alone(
        self, area: str, script: QueueScript, turn: Turn, runner: QueueRunner, until: Callable[[], bool]
    ) -> None:
        self._notice_all(self._play_drawn(area, script, runner, Outcome(is_drawn=True), until), turn)

    def _play_drawn(
        self, area: str, script: QueueScript, runner: QueueRunner, outcome: Outcome, until: Callable[[], bool]
    ) -> Outcome:
        self._in_play.append(outcome)
        self._play(
            runner, script, self._timeouts.steady if outcome.is_compared else self._timeouts.among_many, outcome, until
        )
        sorts = [f"area {area}", "fair sharing" if script.fair_sharing else "classic preemption"]
        sorts += [f"kind {script.job}"] if script.job else []
        with self._lock:
            self.scripts += 1
            self._in_play.remove(outcome)
            self._steps_of_ended += outcome.steps
            self.reached += outcome.reached + Counter(dict.fromkeys(sorts, outcome.steps))
        return outcome

    def _play(
        self, runner: QueueRunner, script: QueueScript, pace: Pace, outcome: Outcome, until: Callable[[], bool]
    ) -> None:
        """A play whose record has stalled is an error of the search, and need not cost the rest of its budget."""
        try:
            runner.play(script, pace, outcome, until)
        except HarnessError as error:
            if not 0 < self._deadline < float("inf") or len(self._lost) >= _MOST_LOST_PLAYS:
                raise
            outcome.is_lost = True
            self._lost.append(f"a play was lost: {error}")

    def _notice_all(self, outcome: Outcome, turn: Turn) -> None:
        with self._lock:
            for seen in filter(None, [*outcome.passed, outcome.sighting]):
                self._notice(seen, turn)

    def _notice(self, seen: QueueSighting, turn: Turn) -> None:
        if seen.crash:
            self._notice_crash(seen, turn)
            return
        if seen.known or seen.is_on_both:  # it costs this one sighting
            self._record(seen, 0, 0)
            return
        if self._count_if_explained(seen):
            return
        trigger = (seen.identity, likeness.trigger(seen))
        tries = sum(count for (identity, _), count in self._followed.items() if identity == seen.identity)
        same = [each for each in self.findings if each.observation.identity == seen.identity]
        is_settled = self._followed[trigger] and (not same or any(each.confirmed for each in same))
        if is_settled or tries >= _TRIES_PER_SYMPTOM:
            if seen.conclusive and same and not any(each.confirmed for each in same):
                self._record(seen, 0, 0)
            for finding in same[:1]:
                finding.times_observed += 1
            return
        self._followed[trigger] += 1
        self._waiting.append((time.monotonic(), seen, turn))
        self._unfinished.append(self._waiting[-1][:2])
        self._pending.append(self._follow_ups.submit(self._follow_up_next))

    def _count_if_explained(self, seen: QueueSighting) -> bool:
        """Whether it has all that an earlier finding of its symptom needs. It then counts as one more of those."""
        features = likeness.recent_features(seen)
        with self._lock:
            for finding in self.findings:
                if finding.confirmed and finding.observation.identity == seen.identity and finding.features <= features:
                    finding.times_observed += 1
                    return True
        return False

    def _count_if_late(self, seen: QueueSighting) -> bool:
        """Well past the budget, a further cause of a symptom that has failed the search is not worth the wait."""
        is_late = time.monotonic() > self._deadline + _OVERTIME_SECONDS
        with self._lock:
            same = [
                each for each in self.findings if is_late and each.fails and each.observation.identity == seen.identity
            ]
            for finding in same[:1]:
                finding.times_observed += 1
        return bool(same)

    def _follow_up_next(self) -> None:
        """The symptom that has had the fewest turns goes first, so that a common one does not hold up a new one."""
        with self._turns:
            with self._lock:
                self._waiting.sort(key=lambda each: self._turns_had[each[1].identity])
                seen_at, seen, turn = self._waiting.pop(0)
                self._turns_had[seen.identity] += 1
            if not self._has_failed_fast and not self._count_if_explained(seen) and not self._count_if_late(seen):
                with self._pool.using(turn) as runner:
                    self._follow_up(seen, _Venue(turn, runner), seen_at)
            with self._lock:
                self._unfinished = [each for each in self._unfinished if each[1] is not seen]

    def _follow_up(self, seen: QueueSighting, venue: _Venue, seen_at: float) -> None:
        share = (self._deadline - time.monotonic()) / (1 + len(self._waiting))  # of the rest of the budget
        limit = time.monotonic() + min(SHRINK_SECONDS, share)
        pace = replace(self._timeouts.among_many, if_broken=2 * self._timeouts.rest)

        def play_all(scripts: Sequence[QueueScript]) -> list[QueueSighting | None]:
            return self._showing(seen, venue, scripts, pace, lambda: time.monotonic() > limit)

        shortcuts = shrinking.shortcuts(seen)
        again = list(filter(None, self._showing(seen, venue, shortcuts, pace)))
        slowed = [shrinking.with_slow_jobs(each) for each in shortcuts[:3]]
        again = again or list(filter(None, self._showing(seen, venue, slowed, pace, self._is_out_of_time)))
        again = again or list(filter(None, self._showing(seen, venue, [seen.script] * 2, pace, self._is_out_of_time)))
        if not again:
            self._record(seen, 0, 0 if self._is_out_of_time() else 2, seen_at)
            return
        start = min(again, key=lambda each: shrinking.size(each.script))
        small = shrinking.shrink(start, play_all)
        repeats = self._confirm(small, venue)
        # What was left out may have made a race likelier.
        if len(repeats) * 2 < CONFIRMATIONS and small is not start and not self._is_out_of_time():
            small, repeats = max((small, repeats), (start, self._confirm(start, venue)), key=lambda each: len(each[1]))
        if len(repeats) * 2 < CONFIRMATIONS and not self._is_out_of_time():
            steadier = self._confirm(replace(small, script=shrinking.with_slow_jobs(small.script)), venue)
            if len(steadier) > len(repeats):
                small, repeats = steadier[0], steadier
        best = max([*repeats, small], key=lambda each: each.conclusive)
        self._record(
            best if best.conclusive or not seen.conclusive or repeats else seen, len(repeats), CONFIRMATIONS, seen_at
        )

    def _confirm(self, seen: QueueSighting, venue: _Venue) -> list[QueueSighting]:
        """A script that needs its steps to come quickly shows nothing at a replay's pace, and so is not confirmed."""
        return list(filter(None, self._showing(seen, venue, [seen.script] * CONFIRMATIONS, self._timeouts.thorough)))

    def _showing(
        self,
        seen: QueueSighting,
        venue: _Venue,
        scripts: Sequence[QueueScript],
        pace: Pace,
        until: Callable[[], bool] = lambda: False,
    ) -> list[QueueSighting | None]:
        """For each script, its sighting if that is of the same thing."""

        def notice_other(other: QueueSighting) -> None:
            # At once: whom a crash has ended must be known by the time that the stack has been replaced.
            if other.identity != seen.identity and (other.crash or other.conclusive):
                self._notice(other, venue.turn)

        outcomes = self._play_all(venue.runner, scripts, pace, until, notice_other, seen)
        # A play that a crash has ended says nothing of the sighting. Mostly another tree has caused it.
        void = [index for index, each in enumerate(outcomes) if each.sighting and each.sighting.crash]
        again = self._play_all(venue.runner, [scripts[index] for index in void], pace, until, notice_other, seen)
        for index, outcome in zip(void, again, strict=True):
            outcomes[index] = outcome
        found: list[QueueSighting | None] = []
        for script, outcome in zip(scripts, outcomes, strict=True):
            other = outcome.sighting
            is_same = (
                other and other.identity == seen.identity and shrinking.size(other.script) <= shrinking.size(script)
            )
            found.append(other if is_same else None)
        return found

    def _play_all(
        self,
        runner: QueueRunner,
        scripts: Sequence[QueueScript],
        pace: Pace,
        until: Callable[[], bool] = lambda: False,
        on_sighting: Callable[[QueueSighting], None] = lambda seen: None,
        sought: QueueSighting | None = None,
    ) -> list[Outcome]:
        def play(script: QueueScript) -> Outcome:
            outcome = Outcome(sought=sought.violations[0] if sought else None)
            if not until():
                self._play(runner, script, pace, outcome, until)
                with self._lock:
                    self.scripts += 1
                    if outcome.sighting:
                        on_sighting(outcome.sighting)
            return outcome

        with ThreadPoolExecutor(_PLAYS_PER_FOLLOW_UP) as pool:
            return list(pool.map(play, scripts))

    def _notice_crash(self, seen: QueueSighting, turn: Turn) -> None:
        if seen.known:
            self._avoid_cause(seen)
            self._record(seen, 0, 0)
        elif earlier := next((each for each in self.findings if each.observation.identity == seen.identity), None):
            earlier.times_observed += 1
            return
        suspects = self._suspects.setdefault(seen.symptom, [])
        suspects.append(seen)
        if len(suspects) == 1:
            self._pending.append(self._follow_ups.submit(self._find_culprit, seen, turn, time.monotonic()))

    def _find_culprit(self, seen: QueueSighting, turn: Turn, seen_at: float) -> None:
        with self._pool.using(turn) as crashed:
            crashed.schemas()  # a stack is replaced once all its plays have ended
        with self._lock:
            ended, reached = list(self._suspects[seen.symptom]), self.reached.copy()
            if any(each.known for each in ended):
                del self._suspects[seen.symptom]
                return
        runner = self._pool.start(turn.setup)

        def crashing(scripts: Sequence[QueueScript]) -> QueueSighting | None:
            sightings = (each.sighting for each in self._play_all(runner, scripts, self._timeouts.quick))
            return next((each for each in sightings if each and each.crash), None)

        def shrink_until() -> float:
            return min(self._deadline, time.monotonic() + SHRINK_SECONDS)

        if culprit := crashes.find_culprit(ended, reached, crashing, shrink_until):
            self._avoid_cause(culprit)
        # The play that has caused it may have been the last to tell.
        if culprit or not any(each.known for each in self._suspects[seen.symptom]):
            self._record(culprit or seen, int(bool(culprit)), 1, seen_at)
        runner.close()

    def _avoid_cause(self, culprit: QueueSighting) -> None:
        with self._lock:
            avoided = self._avoid[culprit.script.fair_sharing]
            avoided.update(crashes.cause_to_avoid(culprit, self.reached, avoided))

    def _record(
        self, seen: QueueSighting, replays: int, tries: int, seen_at: float | None = None, merge: bool = True
    ) -> None:
        seen.conclusive |= bool(seen.known)  # its facts identify it
        features = likeness.features(seen)
        finding = Finding(seen, features, replays, tries, (seen_at or time.monotonic()) - self.began)
        with self._lock:
            for earlier in (each for each in self.findings if merge and each.observation.identity == seen.identity):
                if seen.known or not finding.confirmed or (earlier.confirmed and earlier.features <= features):
                    earlier.times_observed += 1
                    return
            self.findings = [
                each
                for each in self.findings
                if not merge or each.confirmed or each.observation.identity != seen.identity
            ]
            self.findings.append(finding)
            self._on_finding(finding)

    def _on_finding(self, finding: Finding[QueueScript]) -> None:
        finding.fill_in()
        self._on_change(finding)
        if self._fail_fast and finding.fails:
            self._deadline, self._has_failed_fast = 0, True
