"""Checking the invariants: now, and at the end of a test."""

import fnmatch
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from conformance.errors import HarnessError, Violation
from conformance.history.record import Action
from conformance.invariants.rules import INVARIANTS, Invariant
from conformance.invariants.situation import Expectation, Situation
from conformance.kube.objects import POD
from conformance.scenario.job import Job
from conformance.scenario.scenario import Scenario

# A controller at work passes through states that look like a known defect, but does not rest in them.
_REST_SECONDS = 0.2


@dataclass(frozen=True)
class Breach:
    invariant: str
    symptom: str
    facts: str

    @property
    def step(self) -> str:
        """What a known failure's signature is matched with."""
        return f"{self.invariant}: {self.symptom}"


def breaches(scenario: Scenario, job: Job, expectation: Expectation, invariants: Iterable[Invariant]) -> list[Breach]:
    with scenario.history.changed:
        situations = [Situation(scenario, job, now, expectation) for now in job.all() if not now.deleting]
    return [Breach(each.id, *found) for s in situations for each in invariants for found in each.symptoms(s)]


def uphold(scenario: Scenario, is_known: Callable[[Breach], bool]) -> None:
    """Waits until every invariant that the test has not waived holds of each of its jobs."""
    __tracebackhide__ = True
    history, checked = scenario.history, _not_waived(scenario)
    unexplained: list[Breach] = []

    def all_hold() -> bool:
        found = [b for job in scenario.active_jobs for b in breaches(scenario, job, _expect(scenario, job), checked)]
        unexplained[:] = [b for b in found if not is_known(b)] if history.quiet_for() > _REST_SECONDS else found
        return not unexplained

    step = "the invariants hold at the end of the test"
    try:
        history.eventually(step, all_hold, lambda: "")
    except Violation as late:
        if late.step != step:
            raise
        if first := next((breach for breach in unexplained if not is_known(breach)), None):
            text = INVARIANTS[first.invariant].text
            raise Violation(f"{first.invariant}: {text}", f"{first.symptom}: {first.facts}") from None


def _not_waived(scenario: Scenario) -> list[Invariant]:
    waived: set[str] = set()
    for glob, reason in scenario.waived.items():
        if not (matched := fnmatch.filter(INVARIANTS, glob)) or not reason.strip():
            raise HarnessError(f"waive({glob!r}, ...) must name an invariant and give a reason")
        waived.update(matched)
    return [invariant for invariant in INVARIANTS.values() if invariant.id not in waived]


def _expect(scenario: Scenario, job: Job) -> Expectation:
    """Any action since the job's first Pod may have called for stopping it, unless it is marked harmless."""
    history = scenario.history
    first = next((change.index for change in history.changes(POD) if job.owns(change.object)), history.mark())
    called_for = any(isinstance(entry, Action) and not entry.harmless for entry in history.entries[first:])
    refused = any(workload.has("Evicted") or not workload.has("Admitted") for workload in job.workload.all())
    return Expectation(may_stop=None if called_for or refused else 0)
