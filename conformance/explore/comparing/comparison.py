"""Takes what one pair of plays has shown to differ, and confirms and shrinks it, or puts it down to chance."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from conformance.explore.comparing.accepted import AcceptedDifference, reason_for
from conformance.explore.comparing.differences import Contrast, DifferingFact, Trace, contrasts, summary


class Playable(Protocol):
    """What the two sorts of script have in common."""

    @property
    def steps(self) -> Sequence[object]: ...

    @property
    def beginning(self) -> str: ...

    def describe_steps(self) -> list[str]: ...

    def as_yaml(self) -> str: ...


S = TypeVar("S", bound=Playable)
PLAYS_PER_ROUND = 3
"""On each build. The plays of one round share their timing, so a difference must outlast two rounds."""
_SHRINK_SECONDS = 90
# Shrinking may go on for so long past the budget.
_OVERTIME_SECONDS = 45
# So long past the budget, a search that has a difference to show follows up no further one.
_LAST_FOLLOW_UP_SECONDS = 60
_FOLLOW_UPS_AT_A_TIME = 2
# Of the differences of one sort that no earlier one explains, so many are shrunk and listed.
_MOST_OF_A_SORT = 6
# A field that has varied by chance in so many scripts is followed up no more.
_ENOUGH_CHANCES = 3
Showing = Callable[[Sequence[S]], list[S | None]]
"""For each script that shows the difference, the part of it that does."""


class TwoBuilds(Protocol[S]):
    """Where one sort of script is played."""

    def play(self, scripts: Sequence[S], is_thorough: bool) -> list[tuple[Trace, Trace]]:
        """Each on the build under test, and on the other."""

    def up_to(self, script: S, step: int) -> S: ...

    def shrink(self, script: S, showing: Showing[S]) -> S: ...

    def features(self, script: S, fact: DifferingFact, only_recent: bool) -> frozenset[str]:
        """Of a shrunk script, these are what the difference needs."""


@dataclass(eq=False)
class Difference(Generic[S]):
    """Something that is otherwise in every play on one build than in every play on the other."""

    script: S
    facts: list[DifferingFact]
    summary: str
    features: frozenset[str]
    accepted: str | None
    seconds: float
    times_observed: int = 1
    replay: str | None = None
    """Its file, once that has been written."""


class Comparison:
    """Any thread may call `consider`."""

    def __init__(
        self,
        other: str,
        accepted: Sequence[AcceptedDifference],
        on_difference: Callable[[Difference[Any]], None],
        fail_fast: bool = False,
    ) -> None:
        """`other` is what to call the other build. With `fail_fast`, the first unaccepted difference is the last."""
        self.differences: list[Difference[Any]] = []
        self.scripts = self.facts = 0
        self.masked = Counter[str]()
        """By topic, the facts that have differed between two plays, and not in all."""
        self.not_followed_up = 0
        """How often two plays have differed when there was no time left to find out why."""
        self.began = time.monotonic()
        self._fail_fast = fail_fast
        self._other = other
        self._accepted = accepted
        self._on_difference = on_difference
        self._chances = Counter[str]()
        self._lock = threading.RLock()
        self._turns = threading.Semaphore(_FOLLOW_UPS_AT_A_TIME)

    @property
    def has_failed_fast(self) -> bool:
        return self._fail_fast and self._has_unaccepted

    @property
    def _has_unaccepted(self) -> bool:
        return not all(each.accepted for each in self.differences)

    def consider(
        self,
        builds: TwoBuilds[S],
        script: S,
        plays: tuple[Trace, Trace],
        deadline: float | None,
        shortcuts: Callable[[int], Sequence[S]] = lambda step: (),
    ) -> None:
        """Follows up the pauses at which the plays differ. `shortcuts` are shorter ways to a step.

        A replay has no `deadline`, and is not shrunk.
        """
        pauses = list(contrasts([plays[0]], [plays[1]]))
        # After a decision that differs, the two plays have parted.
        last = next((index for index, each in enumerate(pauses) if each.has_parted), len(pauses) - 1)
        with self._lock:
            self.scripts += bool(pauses)
            self.facts += sum(each.compared for each in pauses[: last + 1])
        for contrast, following in itertools.zip_longest(pauses[: last + 1], pauses[1 : last + 1]):
            so_far = builds.up_to(script, contrast.step)
            if facts := self._unexplained(builds, so_far, self._without_late_writes(contrast, following)):
                seconds = time.monotonic() - self.began
                with self._turns:  # another thread may explain it meanwhile
                    if (facts := self._unexplained(builds, so_far, facts)) and self._has_time(deadline):
                        self._follow_up(builds, [*shortcuts(contrast.step), so_far], facts, deadline, seconds)

    def _without_late_writes(self, contrast: Contrast, following: Contrast | None) -> list[DifferingFact]:
        """A field that is equal again at the next pause gets one chance. Mostly one build was slower to write it."""
        if not following or following.has_parted:
            return contrast.differing
        lasting = {(each.subject, each.topic) for each in following.differing}
        with self._lock:
            late = [f for f in contrast.differing if self._chances[f.topic] and (f.subject, f.topic) not in lasting]
            self.masked.update(fact.topic for fact in late)
        return [fact for fact in contrast.differing if fact not in late]

    def _has_time(self, deadline: float | None) -> bool:
        is_late = deadline is not None and time.monotonic() > deadline + _LAST_FOLLOW_UP_SECONDS
        with self._lock:
            is_left = self._has_unaccepted and (is_late or self._fail_fast)
            self.not_followed_up += is_left
        return not is_left

    def _unexplained(self, builds: TwoBuilds[S], script: S, facts: list[DifferingFact]) -> list[DifferingFact]:
        """A field is reported once. A decision is a duplicate if its script has all that an earlier one needs.

        What it leaves out it counts, so no fact may be given to it again after that.
        """
        with self._lock:
            if not facts or not facts[0].is_decision:
                fields = [fact for fact in facts if not self._is_settled_field(fact)]
                return [fact for fact in fields if not fact.is_of_a_metric] or fields
            features = builds.features(script, facts[0], True)
            alike = [each for each in self.differences if each.facts[0].sort == facts[0].sort]
            earlier = [each for each in alike if each.features <= features]
            earlier += [each for each in alike if not each.accepted][_MOST_OF_A_SORT - 1 :]
            for each in earlier[:1]:
                each.times_observed += 1
            return [] if earlier else facts

    def _is_settled_field(self, fact: DifferingFact) -> bool:
        if self._chances[fact.topic] >= _ENOUGH_CHANCES:
            self.masked[fact.topic] += 1
            return True
        # An accepted value says nothing of another value of that field.
        return any(
            shown.topic == fact.topic and (not each.accepted or reason_for([fact], replay, self._accepted))
            for each in self.differences
            for replay in [each.script.as_yaml() if each.accepted else ""]
            for shown in each.facts
        )

    def _follow_up(
        self, builds: TwoBuilds[S], starts: list[S], facts: list[DifferingFact], deadline: float | None, seconds: float
    ) -> None:
        def showing(scripts: Sequence[S], wanted: Sequence[DifferingFact]) -> list[S | None]:
            found = (_first_with(wanted, [here], [there]) for here, there in builds.play(scripts, False))
            return [
                builds.up_to(script, each.step) if each else None for script, each in zip(scripts, found, strict=True)
            ]

        start = next(filter(None, showing(starts[:-1], facts)), starts[-1])
        if not (lasting := self._lasting(builds, start, facts, rounds=1)):
            with self._lock:
                self.masked.update(fact.topic for fact in facts)
                self._chances.update({fact.topic for fact in facts})
            return
        wanted = [next(each for each in lasting.differing if each in facts)]
        limit = 0 if deadline is None else min(time.monotonic() + _SHRINK_SECONDS, deadline + _OVERTIME_SECONDS)

        def in_time(scripts: Sequence[S]) -> list[S | None]:
            return showing(scripts, wanted) if time.monotonic() < limit else [None] * len(scripts)

        start = builds.up_to(start, lasting.step)
        small = builds.shrink(start, in_time)
        # What was left out may have been what kept it from depending on chance.
        for script, rounds in [*([(small, 2)] if small is not start else []), (start, 1)]:
            if confirmed := self._lasting(builds, script, wanted, rounds):
                self._record(builds, builds.up_to(script, confirmed.step), confirmed, seconds)
                return
        with self._lock:
            self.masked.update(fact.topic for fact in facts)

    def _lasting(
        self, builds: TwoBuilds[S], script: S, wanted: Sequence[DifferingFact], rounds: int
    ) -> Contrast | None:
        """The first pause at which one of those facts differs in every play."""
        plays: list[tuple[Trace, Trace]] = []
        found = None
        for _ in range(rounds):
            plays += builds.play([script] * PLAYS_PER_ROUND, True)
            if not (found := _first_with(wanted, [here for here, _ in plays], [there for _, there in plays])):
                break
        return found

    def _record(self, builds: TwoBuilds[S], script: S, contrast: Contrast, seconds: float) -> None:
        with self._lock:
            self.masked.update(contrast.varying)
            facts = self._unexplained(builds, script, contrast.differing)
            # An accepted field must not lead a difference that is not accepted.
            replay = script.as_yaml()
            facts.sort(key=lambda fact: not fact.is_decision and bool(reason_for([fact], replay, self._accepted)))
            if facts:
                last_step = script.describe_steps()[-1] if script.steps else script.beginning
                sentence = summary(facts, last_step, self._other, contrast.refusal)
                features, accepted = builds.features(script, facts[0], False), reason_for(facts, replay, self._accepted)
                self.differences.append(Difference(script, facts, sentence, features, accepted, seconds))
                self._on_difference(self.differences[-1])


def _first_with(wanted: Sequence[DifferingFact], here: Sequence[Trace], there: Sequence[Trace]) -> Contrast | None:
    return next((each for each in contrasts(here, there) if any(fact in wanted for fact in each.differing)), None)
