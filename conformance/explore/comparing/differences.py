"""What differs between the plays of one script on two builds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance.judging.results import Entry
from conformance.judging.visible import DECISIONS, LOG, LOGGED, METRIC, NUMBER, STEP, Moment

Trace = Sequence[Moment]
"""Of one play. It is shorter than its script if the play has ended at a broken law."""
NOT_SET = "not set"
# Who has what follows from these.
_LEADING = ("refusal", "eviction", "admission")


class DifferingFact(Entry):
    """One thing that is otherwise on the two builds."""

    subject: str
    topic: str
    """A decision of Kueue's, such as `admission`, or a kind and the path of a field."""
    here: str
    """On the build under test."""
    there: str
    """On the other build."""

    @property
    def is_decision(self) -> bool:
        return self.topic in DECISIONS

    @property
    def is_of_a_metric(self) -> bool:
        return self.topic.startswith(f"{METRIC} ")

    @property
    def is_of_a_log(self) -> bool:
        return self.topic.startswith(f"{LOG} ")

    @property
    def is_telemetry(self) -> bool:
        """It tells of what a controller does, and is no part of that."""
        return self.is_of_a_metric or self.is_of_a_log

    @property
    def sort(self) -> tuple[str, ...]:
        """The same for facts that differ only in their names and numbers."""
        values = (self.here, self.there) if self.is_decision else ()
        return self.topic, *(re.sub(r" (to|in|from) .*|\{.*|\d+", "", each) for each in values)

    @property
    def values(self) -> tuple[str, str, str]:
        """With their topic."""
        return self.topic, self.here, self.there

    def is_about(self, other: "DifferingFact") -> bool:
        return (self.subject, self.topic) == (other.subject, other.topic)

    def in_words(self, other: str) -> str:
        if self.is_decision:
            return f"{self.subject} {self.here} here, but {self.there} on {other}"
        field = self.topic.partition(" ")[2]
        if self.is_of_a_log:
            where = f"here, but not on {other}" if self.here == LOGGED else f"on {other}, but not here"
            return f"{self.subject} has logged the error `{field}` {where}"
        what = f"the number of {self.subject}" if field == NUMBER else f"{field} of {self.subject}"
        return f"{what} is {self.here} here, but {self.there} on {other}"


@dataclass(frozen=True)
class Contrast:
    """One pause of a script, over all its plays."""

    step: int
    differing: list[DifferingFact]
    """Each is the same in all plays on one build, and otherwise in all on the other. The weightiest come first."""
    compared: int
    varying: list[str]
    """The topic of each fact that varies among the plays on one build, and so is masked."""
    refusal: str

    @property
    def has_parted(self) -> bool:
        return any(fact.is_decision for fact in self.differing)


def contrasts(here: Sequence[Trace], there: Sequence[Trace]) -> Iterator[Contrast]:
    """For the pauses that every play has reached."""
    for moments in zip(*here, *there, strict=False):
        if len({moment.step for moment in moments}) > 1:
            return
        ours, theirs = moments[: len(here)], moments[len(here) :]
        keys = sorted({key for moment in moments for key in moment.facts})
        differing, varying = [], []
        for subject, topic in keys:
            absent = _if_absent(topic)
            values = [{each.facts.get((subject, topic), absent) for each in side} for side in (ours, theirs)]
            if any(len(each) > 1 for each in values):
                varying.append(topic)
            elif values[0] != values[1]:
                differing.append(DifferingFact(subject=subject, topic=topic, here=min(values[0]), there=min(values[1])))
        refusal = max(moment.refusal for moment in moments)
        differing = _without_consequences(_without_rewording(differing))
        yield Contrast(moments[0].step, differing, len(keys), varying, refusal)


def _if_absent(topic: str) -> str:
    if topic.startswith(f"{LOG} "):
        return f"not {LOGGED}"
    return DECISIONS.get(topic, "0" if topic.endswith(f" {NUMBER}") else NOT_SET)


def _without_rewording(facts: list[DifferingFact]) -> list[DifferingFact]:
    """If each build has logged an error that the other has not, that may be one error in other words."""
    sides = {each.here for each in facts if each.is_of_a_log}
    return [each for each in facts if not each.is_of_a_log] if len(sides) > 1 else facts


def _without_consequences(facts: list[DifferingFact]) -> list[DifferingFact]:
    """A Workload that waits has no flavor and no Pods, and an object that does not exist has no fields."""
    decisions = sorted((each for each in facts if each.is_decision), key=lambda each: list(DECISIONS).index(each.topic))
    if decisions:
        led = {each.subject for each in decisions if each.topic in _LEADING}
        return [each for each in decisions if each.topic in _LEADING or each.subject not in led]
    counts = [each for each in facts if each.topic.endswith(f" {NUMBER}")]
    recounted = {each.subject for each in counts}
    return [*counts, *(each for each in facts if each.subject not in recounted)]


def summary(facts: Sequence[DifferingFact], last_step: str, other: str, refusal: str = "") -> str:
    """One sentence on the weightiest fact."""
    first, more = facts[0], len(facts) - 1
    rest = f" {more} more {'fact differs' if more == 1 else 'facts differ'}." if more else ""
    if first.subject == STEP:
        return f"The step `{last_step}` {first.here} here, but {first.there} on {other}: {refusal.rstrip('.')}.{rest}"
    return f"After `{last_step}`, {first.in_words(other)}.{rest}"
