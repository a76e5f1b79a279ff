"""The one player of operations: for the search, the races, `check`, the first job and the probe."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from conformance.errors import NotRunnable, Violation
from conformance.execution.scenario_run import SETTLING, ScenarioRun, apply_workaround
from conformance.execution.stacks import Stack
from conformance.history.record import Operation
from conformance.judging.end_state import FURTHER_KINDS
from conformance.judging.failures import error_for
from conformance.judging.judge import Judgement, Ruling
from conformance.judging.recording import EndState, Expectation
from conformance.judging.visible import Moment, moment_of
from conformance.kube.client import ApiError
from conformance.kube.objects import CONFIG_MAP, RESOURCE_FLAVOR, SERVICE
from conformance.providers.proxy.rules import HOLDS, Traffic
from conformance.scenario import cleanup
from conformance.scenario.company import Company
from conformance.scenario.faults import Fault
from conformance.scenario.operations import ANY, OPERATIONS, NothingToActOn, Pauses
from conformance.scenario.queue_script import QueueStep
from conformance.scenario.refusals import is_denial
from conformance.scenario.script import Script, ScriptedFault
from conformance.scenario.targets import Targets
from conformance.stack.spec import Capability
from conformance.stack.timeouts import Pace
from conformance.stack.variant import DEFAULT, Setting, Variant
from conformance.steps import Step


@dataclass(frozen=True)
class WithoutFault:
    """What a script came to without its fault, to which a play with the fault is compared."""

    end_states: Sequence[EndState]
    """One for each pause."""
    broken: frozenset[Step]
    """The violations that known defects cause even so, as their steps."""


class Player:
    """Carries out operations in one scenario. It lets the controllers settle at each pause, and has that judged."""

    def __init__(
        self,
        run: ScenarioRun,
        targets: Targets,
        fault: ScriptedFault | None = None,
        without_fault: WithoutFault | None = None,
    ) -> None:
        """The `fault` is set at the start of its step. One that holds something back adds a pause after its end."""
        self.run = run
        self.targets = targets
        self.step_starts: list[tuple[float, int]] = []
        """Of the steps begun so far: by `time.monotonic`, and in the history."""
        self.pauses: list[Judgement] = []
        """At each of the operations' own pauses, which are the same with any fault."""
        self.missed: tuple[int, str] | None = None
        """The first step that could not be taken, from 1, and why. An edit that is denied has been taken."""
        self.broke_off: str | None = None
        """Why the play has ended at a step that the stack cannot take."""
        self.untaken = 0
        """How many steps have found nothing to act on."""
        self.why_untaken = ""
        """Of the last of those."""
        self.waived: dict[str, str] = {}
        """The laws that the next pause does not wait for, with the reasons."""
        self._scripted_fault = fault
        self._without_fault = without_fault
        self._fault: Fault | None = None
        self._stops_since_fault: list[int | None] = []
        self._since = 0
        targets.is_held_back = lambda: self.is_holding

    @property
    def is_holding(self) -> bool:
        """Whether a fault is set that holds back a write or a watch."""
        return bool(self._fault and self._fault.rule.kind in HOLDS and not self._fault.is_lifted)

    @property
    def has_struck(self) -> bool:
        return bool(self._fault and self._fault.struck)

    def take(self, *operations: Operation) -> None:
        """With no pauses, for operations that say what to wait for. It raises as a test's own step would."""
        for operation in operations:
            for _ in self._pauses_of(operation):
                pass

    def play(
        self,
        operations: Iterable[Operation],
        pace: Pace,
        set_up: Callable[[], None],
        goes_past: Callable[[Ruling], object] = lambda ruling: False,
    ) -> Judgement | None:
        """Returns the first judgement that finds something wrong, other than what the play `goes_past`.

        The play also ends at a step that the stack cannot take.
        """
        self.run.on_wait.append(lambda step: self._end_hold_that_blocks(step, pace))
        try:
            set_up()
            for judgement in self._judgements(operations, pace):
                if not all(map(goes_past, judgement.rulings)):
                    return judgement
        except NotRunnable as error:
            self.broke_off = str(error)
        except (Violation, ApiError) as error:
            if not (isinstance(error, ApiError) and is_denial(error)):
                # An expectation that allows anything leaves out what earlier pauses have let pass.
                return self.run.judge_failure(error, expectation=Expectation())
            self.broke_off = error.message
        if self.broke_off:
            self._miss(self.broke_off)
        return None

    def _judgements(self, operations: Iterable[Operation], pace: Pace) -> Iterable[Judgement]:
        for number, operation in enumerate(operations, 1):
            self._begin_step(number, isinstance(operation, QueueStep))
            for may_stop in self._pauses_unless_missed(operation):
                self.pauses.append(self._settle(pace, len(self.pauses), may_stop))
                yield self.pauses[-1]
            if self.is_holding and self._scripted_fault and number == self._scripted_fault.last_step:
                yield from self._after_fault(pace)
        if self._fault and not self._fault.is_lifted:
            yield from self._after_fault(pace)

    def _after_fault(self, pace: Pace) -> Iterable[Judgement]:
        assert self._fault
        if self._lift(self._fault):
            scenario = self.run.scenario
            if scenario.faults.are_shared:  # the controller catches up with one job after the other
                pace = replace(pace, if_laws_hold=scenario.workspace.timeouts.rest)
            yield self._settle(pace, len(self.pauses) - 1, 0, is_after_fault=True)

    def _begin_step(self, number: int, is_on_a_tree: bool) -> None:
        scenario, wanted = self.run.scenario, self._scripted_fault
        self.step_starts.append((time.monotonic(), scenario.history.mark()))
        if wanted and wanted.during == number:
            rule = scenario.faults.rule(wanted.kind, wanted.role, wanted.resource)
            self._fault = scenario.faults.set(replace(rule, verb=wanted.verb, nth=wanted.nth, status=wanted.status))
        if number > 1 and not is_on_a_tree and scenario.has_job_kind and not self.targets.job.present():
            self.targets.job.replace_pods()

    def _pauses_of(self, operation: Operation) -> Pauses:
        row = OPERATIONS[operation.do]
        assert row.effect, f"{operation.do} is only ever recorded"
        pauses = row.effect(self.targets, operation)
        if operation.until:
            self.targets.wait_until(operation.until)
        yield from [row.may_stop] if pauses is None else pauses

    def _pauses_unless_missed(self, operation: Operation) -> Pauses:
        try:
            yield from self._pauses_of(operation)
        except NothingToActOn as why:
            self._miss(str(why))
            self.untaken, self.why_untaken = self.untaken + 1, str(why)
            yield ANY

    def _miss(self, why: str) -> None:
        self.missed = self.missed or (max(1, len(self.step_starts)), why)

    def _lift(self, fault: Fault) -> bool:
        """Whether it has struck, and what follows from that has yet to be judged."""
        was_judged = self.has_struck and not self.is_holding
        fault.lift()
        return self.has_struck and not was_judged

    def _settle(self, pace: Pace, pause: int, may_stop: int | None, is_after_fault: bool = False) -> Judgement:
        scenario, reference = self.run.scenario, self._without_fault
        if self._fault:
            self._stops_since_fault.append(may_stop)
            if is_after_fault or self._fault.rule.kind in HOLDS:
                # A controller that was held back may only now do what an earlier operation called for.
                may_stop = ANY if ANY in self._stops_since_fault else sum(filter(None, self._stops_since_fault))
        if self.is_holding:
            waived = {"*": "a fault holds a controller back"}
            judgement = self.run.settle(scenario.workspace.timeouts.thorough, waived=waived)
        else:
            end_state = reference.end_states[pause] if reference and not self.missed else None
            expectation = Expectation(self._since, may_stop, self.targets.admits, end_state)
            reported = reference.broken if reference else frozenset()
            waived = scenario.waived | self.waived
            judgement = self.run.settle(pace, expectation=expectation, reported=reported, waived=waived)
        self._since = scenario.history.mark()
        return judgement

    def _end_hold_that_blocks(self, step: str, pace: Pace) -> None:
        """An operation may wait for the very controller that the fault holds back."""
        is_blocked = step != SETTLING and self.run.scenario.history.quiet_for() > pace.if_laws_hold
        if self._fault and self._fault.is_holding and is_blocked:
            self._fault.lift()


@dataclass
class Play:
    """What came of one play of a script."""

    player: Player
    judgement: Judgement | None
    """Of the pause or the step at which it ended, if something was wrong there."""
    log_errors: list[str]
    missed: str | None = None
    """The first step that could not be taken, and why."""
    late_crash: Judgement | None = None
    """A program has ended, perhaps after the play could notice. No later play answers for that."""
    traffic: Traffic | None = None
    """Of a traced play: the requests that passed the proxy."""
    trace: list[Moment] = field(default_factory=list)
    """Of a compared play: how things stood at each pause, and where it ended."""


def play(
    script: Script,
    stack: Stack,
    pace: Pace,
    variant: Variant = DEFAULT,
    *,
    without_fault: WithoutFault | None = None,
    traced: bool = False,
    compared: bool = False,
    company: Company | None = None,
    on_wait: Callable[[str], None] = lambda step: None,
) -> Play:
    """A `traced` play has no fault, and shows what plays with one should come to. It goes on past a known defect."""
    may_restart = Capability.RESTARTS in stack.plan.provider.capabilities
    setting = Setting(script.gang_scheduler, variant)
    with stack.scenario(script.job, setting, simulated=True, may_restart=may_restart, company=company) as run:
        run.on_wait.append(on_wait)
        player = Player(run, Targets(run.scenario), script.fault, without_fault)
        if compared:
            run.scenario.watch(CONFIG_MAP, SERVICE)
        is_race = traced or bool(script.fault)
        judgement = player.play(
            script.operations, pace, lambda: _set_up(player, script, is_race), lambda ruling: traced and ruling.known
        )
        result = Play(player, judgement, run.log.errors() if judgement else [])
        if traced:
            result.traffic = run.scenario.faults.traffic()
        if compared:
            result.trace = list(_moments(player, judgement))
        if player.missed:
            step, why = player.missed
            result.missed = f"step {step} ({script.describe_steps()[step - 1]}) was not taken: {why}"
        crash = error_for(run.lease.crashes(stack.plan.parts.keys()))
        if crash:
            result.log_errors = run.log.errors()
            result.late_crash = run.judge_failure(crash, expectation=Expectation())
        with run.cleaning_up():
            if not crash:  # its webhooks are down until the next lease
                cleanup.remove(run.scenario, keep_namespace=True)
    return result


def _moments(player: Player, judgement: Judgement | None) -> Iterator[Moment]:
    recordings, since = [pause.recording for pause in player.pauses], 0
    if player.broke_off or (judgement and not (player.pauses and judgement is player.pauses[-1])):
        recordings.append(player.run.recording())
    for recording in recordings:
        mark = recording.history.mark()
        step = sum(start < mark for _, start in player.step_starts[1:])
        yield moment_of(recording, step, since, player.broke_off or "" if recording is recordings[-1] else "")
        since = mark


def _set_up(player: Player, script: Script, is_race: bool) -> None:
    run, targets = player.run, player.targets
    if is_race:
        run.scenario.watch(*FURTHER_KINDS)
        for entry in run.judge.defects:  # a race would not get past them
            if entry.cure.in_tests:
                apply_workaround(entry.cure.in_tests, entry.component, run.scenario)
    if script.queue == "none":
        return
    run.scenario.watch(RESOURCE_FLAVOR)
    targets.open_queue(held=script.queue == "held", in_racks="topology" in script.start)
    # In a race, the writes that set up the queue must not count as the job's.
    if is_race and targets.admits:
        targets.queue.wait_active()
    elif is_race:
        targets.queue.wait_held()
