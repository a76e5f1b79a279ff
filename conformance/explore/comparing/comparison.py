"""Takes what one pair of plays has shown to differ, and confirms and shrinks it, or puts it down to chance."""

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
# So long past the budget, no further suspicion is followed up.
_LAST_FOLLOW_UP_SECONDS = 45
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


@dataclass(eq=False)
class Suspicion(Generic[S]):
    """What has differed in one pair of plays."""

    script: S
    """Up to the pause at which it has."""
    shortcuts: Sequence[S]
    """Shorter ways to that pause."""
    facts: list[DifferingFact]
    seconds: float


class Comparison:
    """Any thread may call it."""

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
        self._in_hand: list[Suspicion[Any]] = []
        self._seen = Counter[tuple[str, str, str]]()
        """In how many scripts a field has had these two values, by its topic."""

    @property
    def has_failed_fast(self) -> bool:
        return self._fail_fast and not all(each.accepted for each in self.differences)

    def suspect(
        self,
        builds: TwoBuilds[S],
        script: S,
        plays: tuple[Trace, Trace],
        shortcuts: Callable[[int], Sequence[S]] = lambda step: (),
        is_replay: bool = False,
    ) -> list[Suspicion[S]]:
        """What in these plays is worth playing again. `shortcuts` are shorter ways to a step."""
        pauses = list(contrasts([plays[0]], [plays[1]]))
        # After a decision that differs, the two plays have parted.
        pauses = pauses[: next((index + 1 for index, each in enumerate(pauses) if each.has_parted), None)]
        found = []
        with self._lock:
            self.scripts += bool(pauses)
            self.facts += sum(each.compared for each in pauses)
            self._seen.update({fact.values for each in pauses for fact in each.differing})
            for contrast, following in zip(pauses, [*pauses[1:], None], strict=False):
                so_far = builds.up_to(script, contrast.step)
                facts = [fact for fact in contrast.differing if not self._is_in_hand(fact)]
                likely = [fact for fact in facts if is_replay or not self._looks_like_chance(fact, following)]
                self.masked.update(fact.topic for fact in facts if fact not in likely)
                if facts := self._unexplained(builds, so_far, likely):
                    found.append(Suspicion(so_far, shortcuts(contrast.step), facts, time.monotonic() - self.began))
                    self._in_hand.append(found[-1])
        return found

    def _is_in_hand(self, fact: DifferingFact) -> bool:
        """Decisions of one sort have many causes, so each is followed up."""
        return not fact.is_decision and any(
            fact.values == other.values for each in self._in_hand for other in each.facts
        )

    def has_news(self, plays: tuple[Trace, Trace]) -> bool:
        """Whether two plays that are under way have parted, or differ lastingly in a field that no others have."""
        reached = min(map(len, plays))
        pauses = list(contrasts(*([each[max(0, reached - 2) : reached]] for each in plays)))
        if any(each.has_parted for each in pauses):
            return True
        lasting = [fact for fact in pauses[0].differing if fact in pauses[1].differing] if pauses[1:] else []
        fields = {fact.topic for fact in lasting if not fact.is_telemetry}
        with self._lock:
            return bool(fields - {topic for topic, _, _ in self._seen})

    def compare_replay(self, builds: TwoBuilds[S], script: S) -> None:
        self.follow_up(builds, self.suspect(builds, script, builds.play([script], True)[0], is_replay=True), None)

    def _looks_like_chance(self, fact: DifferingFact, following: Contrast | None) -> bool:
        """A field that has differed the other way round too does. So does the first that is equal again at the next
        pause: mostly one build was slower to write it.
        """
        if fact.is_decision:
            return False
        times, opposite = self._seen[fact.values], self._seen[fact.topic, fact.there, fact.here]
        is_lasting = not following or following.has_parted or any(fact.is_about(each) for each in following.differing)
        return times <= 2 * opposite or (not is_lasting and times < 2)

    def follow_up(self, builds: TwoBuilds[S], suspicions: Sequence[Suspicion[S]], deadline: float | None) -> None:
        """Plays each once more, all side by side, and confirms and shrinks what comes again.

        A replay has no `deadline`, and is not shrunk.
        """
        try:
            self._follow_up(builds, [each for each in suspicions if self._is_open(builds, each, deadline)], deadline)
        finally:
            with self._lock:
                self._in_hand = [each for each in self._in_hand if each not in suspicions]

    def _follow_up(self, builds: TwoBuilds[S], suspicions: Sequence[Suspicion[S]], deadline: float | None) -> None:
        starts: dict[Suspicion[S], S] = {}
        short_ways = [(each, shortcut) for each in suspicions for shortcut in each.shortcuts]
        for ways in (short_ways, [(each, each.script) for each in suspicions]):
            left = [(each, script) for each, script in ways if each not in starts]
            shown = _showing(builds, [(script, each.facts) for each, script in left])
            starts |= {each: start for (each, _), start in reversed(list(zip(left, shown, strict=True))) if start}
        for each in suspicions:
            if each not in starts:
                self._put_down_to_chance(each.facts)
            elif self._is_open(builds, each, None if len(suspicions) == 1 else deadline):
                self._confirm(builds, starts[each], each, deadline)

    def _is_open(self, builds: TwoBuilds[S], suspicion: Suspicion[S], deadline: float | None) -> bool:
        """Whether nothing has explained it meanwhile, and there is time for it."""
        is_late = deadline is not None and is_too_late(deadline)
        with self._lock:
            suspicion.facts = self._unexplained(builds, suspicion.script, suspicion.facts)
            is_left = bool(suspicion.facts) and (is_late or self.has_failed_fast)
            self.not_followed_up += is_left
        return bool(suspicion.facts) and not is_left

    def _put_down_to_chance(self, facts: Sequence[DifferingFact]) -> None:
        with self._lock:
            self.masked.update(fact.topic for fact in facts)
            self._chances.update({fact.topic for fact in facts})

    def _unexplained(self, builds: TwoBuilds[S], script: S, facts: list[DifferingFact]) -> list[DifferingFact]:
        """A field is reported once. A decision is a duplicate if its script has all that an earlier one needs.

        What it leaves out it counts, so no fact may be given to it again after that.
        """
        with self._lock:
            if not facts or not facts[0].is_decision:
                fields = [fact for fact in facts if not self._is_settled_field(fact)]
                return [fact for fact in fields if not fact.is_telemetry] or fields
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

    def _confirm(self, builds: TwoBuilds[S], start: S, suspicion: Suspicion[S], deadline: float | None) -> None:
        facts = suspicion.facts
        if not (lasting := self._lasting(builds, start, facts, rounds=1)):
            self._put_down_to_chance(facts)
            return
        wanted = [next(each for each in lasting.differing if each in facts)]
        limit = 0 if deadline is None else min(time.monotonic() + _SHRINK_SECONDS, deadline + _OVERTIME_SECONDS)

        def in_time(scripts: Sequence[S]) -> list[S | None]:
            is_late = time.monotonic() > limit
            return [None] * len(scripts) if is_late else _showing(builds, [(each, wanted) for each in scripts])

        start = builds.up_to(start, lasting.step)
        # A series names its object, and two releases differ in so many that shrinking them would take the budget.
        small = start if wanted[0].is_of_a_metric else builds.shrink(start, in_time)
        # What was left out may have been what kept it from depending on chance.
        for script, rounds in [*([(small, 2)] if small is not start else []), (start, 1)]:
            if confirmed := self._lasting(builds, script, wanted, rounds):
                self._record(builds, builds.up_to(script, confirmed.step), confirmed, suspicion.seconds)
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


def is_too_late(deadline: float) -> bool:
    """To begin a follow-up."""
    return time.monotonic() > deadline + _LAST_FOLLOW_UP_SECONDS


def _showing(builds: TwoBuilds[S], scripts: Sequence[tuple[S, Sequence[DifferingFact]]]) -> list[S | None]:
    """For each script, the part of it that shows one of its facts."""
    plays = builds.play([script for script, _ in scripts], False) if scripts else []
    return [
        builds.up_to(script, found.step) if (found := _first_with(wanted, [here], [there])) else None
        for (script, wanted), (here, there) in zip(scripts, plays, strict=True)
    ]


def _first_with(wanted: Sequence[DifferingFact], here: Sequence[Trace], there: Sequence[Trace]) -> Contrast | None:
    return next((each for each in contrasts(here, there) if any(fact in wanted for fact in each.differing)), None)
