"""One play of a queue script, and what comes of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from conformance.errors import HarnessError, Violation
from conformance.execution.player import Player
from conformance.execution.scenario_run import ScenarioRun
from conformance.execution.tree_play import STATUS_LAW, is_of_a_status, leaves_tree_at_work
from conformance.explore.findings import Sighting
from conformance.explore.queues.picture import picture
from conformance.explore.queues.trees import BUSY_CYCLE, CYCLE, LIMITS_ALONE, LONE_QUEUE
from conformance.explore.queues.wake_ups import WakeUps
from conformance.history.describe import timeline
from conformance.judging import history_file, queue_decisions
from conformance.judging.failures import error_for, failure_of
from conformance.judging.judge import CRASHED, Judgement, Ruling
from conformance.judging.law import LawViolation
from conformance.judging.laws import violations
from conformance.judging.queue_views import moments, present, trees_so_far
from conformance.judging.recording import Expectation, Recording
from conformance.judging.visible import Moment, moment_of
from conformance.providers.base import Crash
from conformance.scenario.queue_script import REST, QueueScript, QueueStep, Setup
from conformance.scenario.short_form import Fields, kind_of
from conformance.scenario.targets import Targets
from conformance.stack.timeouts import Pace

# Kueue writes a queue's status once a second. Waiting for that at every pause would cost such a write for each step.
_STEPS_PER_STATUS = 8
_WAKE_EVERY_QUEUE = ("Topology", "Node", "ResourceFlavor")
_PROVED_BY_ONE_HISTORY = ("always.within-quota", "always.fits-topology", "always.no-panic")


@dataclass
class QueueSighting(Sighting[QueueScript]):
    """What one play of a queue script broke."""

    holders: list[frozenset[str]] = field(default_factory=list)
    """The Workloads that had quota at the start of each step."""

    @property
    def identity(self) -> str:
        return super().identity if self.known else self.symptom

    @property
    def symptom(self) -> str:
        """That of a crash has the first function of Kueue's in its trace."""
        first = self.violations[0]
        if first.symptom_id != CRASHED:
            return first.title
        frame = re.search(r"^sigs\.k8s\.io/kueue/\S+(?=\()", first.facts, re.MULTILINE)
        return f"{first.title}: {frame[0] if frame else first.facts.partition(chr(10))[0]}"


def sighting_of_first_workload(violation: Violation, setup: Setup) -> QueueSighting:
    """With a script that does what a new stack's Kueue has failed at."""
    tree: dict[str, Fields] = {
        "ResourceFlavor/f": {},
        "ClusterQueue/a": {"quota": {"f": {"cpu": 0}}},
        "LocalQueue/a": {"clusterQueue": "a"},
        "Workload/w": {"queueName": "a", "podSets": [{"requests": {"cpu": 1}}]},
    }
    more_quota = QueueStep.model_construct(do="change", target="ClusterQueue/a", set={"quota.f.cpu": 1})
    script = QueueScript.model_construct(
        fair_sharing=setup.fair_sharing, config=dict(setup.config), tree=tree, steps=[more_quota]
    )
    broken = LawViolation("always.makes-progress", "Kueue fails with its first Workload", str(violation), "first")
    return QueueSighting(script, [broken], component="kueue", conclusive=True)


@dataclass(eq=False)
class Outcome:
    """What came of one play."""

    is_drawn: bool = False
    """Its script is a new one, and not one that shrinks or confirms a sighting."""
    sought: LawViolation | None = None
    """What a play that shrinks or confirms is to show. Another mismatch in the metrics must not end it first."""
    is_compared: bool = False
    reads_metrics: bool = True
    """For the law about them."""
    traces_metrics: bool = False
    trace: list[Moment] = field(default_factory=list)
    """Of a compared play: how things stood once the tree was made, and after each step that has a pause."""
    holders: list[frozenset[str]] = field(default_factory=list)
    """Of a compared play: the Workloads that had quota at the start of each of the script's own steps."""
    sighting: QueueSighting | None = None
    passed: list[QueueSighting] = field(default_factory=list)
    """Known defects that it went on past."""
    reached: Counter[str] = field(default_factory=Counter)
    steps: int = 0
    """How many were taken and judged."""
    missed: str | None = None
    """The first step that could not be taken, and why."""
    is_lost: bool = False
    """Its record has stalled, so it shows nothing either way."""


class QueuePlay:
    """Gives a `Player` the steps of a script, with any restart that falls due among them."""

    def __init__(self, script: QueueScript, run: ScenarioRun, outcome: Outcome, wake_ups: WakeUps) -> None:
        self._script = script
        self._wake_ups = wake_ups if script.has_topology else None
        self._run = run
        self._outcome = outcome
        self._player = Player(run, Targets(run.scenario))
        self._tree = self._player.targets.tree
        self._played: list[QueueStep] = []
        self._holders: list[frozenset[str]] = []
        self._is_among_many = False
        self._since_status: list[QueueStep] = []
        self._traced = (0, 0)
        """The length of the history at the last moment of the trace, and how many steps had not been taken."""
        run.intent["max_lag"] = run.scenario.workspace.timeouts.lag
        run.on_wait.append(self._tree.during_wait)

    @property
    def last_step(self) -> QueueStep:
        return self._played[-1]

    def take_steps(
        self, pace: Pace, due_restart: Callable[[], QueueStep | None], until: Callable[[], bool]
    ) -> Judgement | None:
        self._is_among_many = pace.under_load
        self._run.on_wait.append(lambda step: self._note_suspicion(pace))
        steps = self._steps(due_restart, until)
        return self._player.play(steps, pace, lambda: self._tree.open(self._script), leaves_tree_at_work)

    def _steps(self, due_restart: Callable[[], QueueStep | None], until: Callable[[], bool]) -> Iterator[QueueStep]:
        if self._wake_ups:
            self._wake_ups.await_round()
        yield from self._script.operations[: len(self._script.tree)]
        self._note_known_defects()
        self._note_moment()
        for step in self._script.steps:
            previous = self._played[-1] if self._played else None
            is_paused = not previous or previous.settle
            if is_paused and until():
                yield from self._take(self._script.steps[-1]) if self._outcome.is_drawn else ()
                return
            restart = step if step.do == "restart" else due_restart() if is_paused else None
            if restart:
                if not previous or previous.do != "rest":
                    yield from self._take(REST)
                yield from self._take(restart)
            self._outcome.holders += [self._tree.holders()] if self._outcome.is_compared else []
            if step.do != "restart":
                yield from self._take(step)
            if step.settle:
                self._note_moment()

    def _note_moment(self) -> None:
        if self._outcome.is_compared:
            recording, (since, untaken) = self._run.recording(), self._traced
            refusal = self._player.why_untaken if self._player.untaken > untaken else ""
            scenario = self._run.scenario
            monitor = scenario.metrics.monitor if self._outcome.traces_metrics else None
            samples = monitor.read(scenario.id, scenario.workspace.timeouts.pause).samples if monitor else ()
            step, errors = len(self._outcome.holders), self._run.log.unusual_errors_of("kueue")
            self._outcome.trace.append(moment_of(recording, step, since, refusal, samples, errors))
            self._traced = recording.history.mark(), self._player.untaken

    def _note_suspicion(self, pace: Pace) -> None:
        """A pause that outlasts Kueue's retries has a broken law."""
        lag = self._run.scenario.workspace.timeouts.lag
        if self._wake_ups and self._run.scenario.history.quiet_for() > pace.if_laws_hold + lag:
            self._wake_ups.note_suspicion()

    def _take(self, step: QueueStep) -> Iterator[QueueStep]:
        if self._wake_ups and (step.do == "remove-all" or kind_of(step.target or "") in _WAKE_EVERY_QUEUE):
            self._wake_ups.await_round()
        self._played.append(step)
        self._holders.append(self._tree.holders())
        self._player.waived = {} if self._is_status_due(step) else {STATUS_LAW: "a later pause waits for it"}
        untaken = self._player.untaken
        yield step
        self._note_known_defects()
        if self._player.untaken == untaken and step.do != "rest":
            self._outcome.steps += 1
            self._outcome.reached[step.feature] += 1

    def _is_status_due(self, step: QueueStep) -> bool:
        """The everyday coming and going of Workloads has its status judged every few steps."""
        steps = self._since_status
        steps.append(step)
        is_due = len(steps) >= _STEPS_PER_STATUS or not all(each.is_everyday for each in steps)
        is_due = is_due or not self._is_among_many or step is self._script.steps[-1]
        if is_due and step.settle:
            steps.clear()
        return is_due

    def _note_known_defects(self) -> None:
        pauses, passed = self._player.pauses, self._outcome.passed
        for ruling in pauses[-1].rulings if pauses else ():
            if all(seen.known is not ruling.known for seen in passed):
                passed.append(self._sighting(pauses[-1].recording, [ruling]))

    def conclude(self, judgement: Judgement | None) -> None:
        """A crash takes the place of whatever else the play has seen."""
        run, outcome = self._run, self._outcome
        if crash := error_for([_with_hazards(each, run) for each in run.lease.crashes({"kueue"})]):
            if isinstance(crash, HarnessError):
                raise crash
            judgement = run.judge.judge(
                run.recording(failure=failure_of(crash), settled=False, expectation=Expectation())
            )
        elif judgement and not (outcome.trace and outcome.trace[-1].step == len(outcome.holders)):
            self._note_moment()
        outcome.reached += queue_decisions.count_decisions(run.recording())
        if self._player.missed:
            number, why = self._player.missed
            outcome.missed = f"step {max(0, number - len(self._script.tree)) + 1} was not taken: {why}"
        if judgement:
            outcome.sighting = self._sighting(judgement.recording, judgement.rulings)
        with run.cleaning_up():
            self._tree.discard()

    def _sighting(self, recording: Recording, rulings: Sequence[Ruling]) -> QueueSighting:
        def plain(lines: Iterable[str]) -> list[str]:
            return [line.replace(self._tree.prefix, "") for line in lines]

        details: dict[str, Callable[[], Any]] = {
            "timeline": lambda: plain(timeline(recording.history.entries, None)),
            "tree": lambda: plain(picture(present(recording))),
            "history": lambda: history_file.dump(recording, "explore.queues"),
        }
        lenient = replace(recording, max_lag=self._run.scenario.workspace.timeouts.stuck, expectation=Expectation())
        may_be_proved = any(each.broken_law.law in _PROVED_BY_ONE_HISTORY and not each.known for each in rulings)
        proved = {
            each.step
            for each in (violations(lenient) if may_be_proved else ())
            if each.is_safety and each.law in _PROVED_BY_ONE_HISTORY
        }
        conclusive = [each for each in rulings if each.failure.kind == "crash" or each.broken_law.step in proved]
        if any(each.broken_law.law == "always.comes-to-rest" for each in rulings):  # then nothing has settled
            rulings = [each for each in rulings if each.broken_law.is_final]
        # What is not known comes first. A wrong status mostly follows from the rest.
        rulings = sorted(rulings, key=lambda each: (bool(each.known), each not in conclusive, is_of_a_status(each)))
        first = rulings[0]
        return QueueSighting(
            self._script.model_copy(update={"steps": list(self._played)}),
            [replace(each.broken_law, facts=plain([each.broken_law.facts])[0]) for each in rulings],
            first.known,
            first.component,
            because=first.because,
            log_lines=self._run.log.errors(),
            conclusive=first in conclusive,
            holders=list(self._holders),
            details=details,
        )


def _with_hazards(crash: Crash, run: ScenarioRun) -> Crash:
    """A crash ends every play alike. This adds what a known failure can tell this play's tree by."""
    trees, hazards = list(trees_so_far(run.recording())), []
    if any(cohort.is_in_cycle for tree in trees for cohort in tree.cohorts.values()):
        hazards.append(CYCLE)
    in_cycle = {name for tree in trees for name, queue in tree.queues.items() if queue.is_in_cycle}
    if any(moment.after.admission.get("clusterQueue") in in_cycle for moment in moments(run.recording())):
        hazards.append(BUSY_CYCLE)
    if any(each.is_placed_with_limits_alone for each in present(run.recording()).holders):
        hazards.append(LIMITS_ALONE)
    if any(not queue.parent for tree in trees for queue in tree.queues.values()):
        hazards.append(LONE_QUEUE)
    return replace(crash, trace="\n".join([crash.trace, *(f"This tree has had {each}." for each in hazards)]))
