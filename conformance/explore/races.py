"""`explore --races`: trace each life without a fault, derive the faults that are worth playing, and play them."""

import itertools
import random
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import or_
from typing import get_args

from conformance.execution.player import WithoutFault
from conformance.execution.stacks import Stack
from conformance.explore.findings import OnChange
from conformance.explore.options import ExploreOptions, Life
from conformance.explore.output import RaceTally
from conformance.explore.scripts import lives_of
from conformance.explore.search import Observation, ScriptRunner, Search
from conformance.history.record import Change
from conformance.judging.end_state import SAME_END_STATE, end_state_of, facts_of
from conformance.judging.recording import Fact
from conformance.programs import progress
from conformance.providers.proxy.rules import ON_A_WATCH, FaultKind, WriteVerb
from conformance.scenario.company import Company
from conformance.scenario.script import Script, ScriptedFault
from conformance.stack.timeouts import Pace
from conformance.stack.variant import Role, Setting, Variant
from conformance.steps import Step

WriteOf = tuple[Role, WriteVerb, str]
"""Who wrote, how, and to which resource."""
_READ_BY_NO_CONTROLLER = ("events", "leases")
_QUEUES = ("clusterqueues", "localqueues", "resourceflavors")
PLAYS_WITHOUT_FAULT = 2


@dataclass
class StepTrace:
    """What the controllers did in one step."""

    writes: list[WriteOf] = field(default_factory=list)
    """In order."""
    changes: list[tuple[str, str, str]] = field(default_factory=list)
    """The resource, the UID and the type of each event."""


@dataclass
class Trace:
    """One play without a fault."""

    steps: list[StepTrace] = field(default_factory=list)
    watches: set[tuple[Role, str]] = field(default_factory=set)
    pauses: list[Counter[Fact]] = field(default_factory=list)
    """How things stood whenever the controllers had settled."""
    broken: set[Step] = field(default_factory=set)
    """The violations that known failures cause even so, as their steps."""


@dataclass(frozen=True)
class FaultFree:
    """Several plays of one script."""

    script: Script
    traces: Sequence[Trace]

    @property
    def reference(self) -> WithoutFault:
        pauses = zip(*(trace.pauses for trace in self.traces), strict=False)
        broken = frozenset().union(*(trace.broken for trace in self.traces))
        return WithoutFault([end_state_of(facts) for facts in pauses], broken)


@dataclass(frozen=True)
class RacePlan:
    """A script with a fault."""

    script: Script
    fault: ScriptedFault
    can_matter: bool

    @property
    def key(self) -> str:
        """The same for the plans of two lives that have not parted by the time that the fault ends."""
        return self.script.model_copy(update={"steps": self.script.steps[: self.fault.last_step - 1]}).key


def plans_of(run: FaultFree) -> Iterator[RacePlan]:
    for during in range(1, len(run.script.steps) + 2):
        for fault, can_matter in itertools.chain(_on_writes(run, during), _on_watches(run, during)):
            yield RacePlan(run.script.model_copy(update={"fault": fault}), fault, can_matter)


def _ends(run: FaultFree, during: int) -> list[int | None]:
    """A hold ends with its own step, or with the next."""
    return [None, during + 1] if during <= len(run.script.steps) else [None]


def _on_writes(run: FaultFree, during: int) -> Iterator[tuple[ScriptedFault, bool]]:
    steps = [trace.steps[during - 1] for trace in run.traces]
    for write, count in sorted(reduce(or_, (Counter(step.writes) for step in steps)).items()):
        role, verb, resource = write
        is_read = not resource.startswith(_READ_BY_NO_CONTROLLER)
        is_of_job = is_read and not resource.startswith(_QUEUES)
        for nth in range(1, count + 1):
            fault = partial(ScriptedFault, role=role, verb=verb, resource=resource, nth=nth, during=during)
            # A queue's status is written whole, so its next write makes up for any but the last.
            yield fault(kind="failed-write"), is_of_job or (is_read and nth == count)
            yield fault(kind="failed-write", status=409), is_of_job and verb in ("update", "patch")
            yield fault(kind="lost-reply"), is_of_job
            yield fault(kind="crash"), is_read
            later = (step.writes[place:] for step in steps for place, each in enumerate(step.writes) if each == write)
            is_overtaken = any(other != role for rest in later for other, _, _ in rest)
            for until in _ends(run, during):
                yield fault(kind="late-write", until=until), is_of_job and bool(until or is_overtaken)


def _on_watches(run: FaultFree, during: int) -> Iterator[tuple[ScriptedFault, bool]]:
    trace = run.traces[0]
    changing = {resource for resource, _, _ in trace.steps[during - 1].changes if not resource.startswith(_QUEUES)}
    for (role, resource), kind, until in itertools.product(sorted(trace.watches), ON_A_WATCH, _ends(run, during)):
        span = trace.steps[during - 1 : until or during]
        events = [(uid, type) for step in span for of, uid, type in step.changes if of == resource]
        # Whether a list at the end shows less than the watch would have.
        hides_a_state = len({uid for uid, _ in events}) < len(events) or any(type == "DELETED" for _, type in events)
        can_matter = resource in changing and (kind == "lag" or hides_a_state)
        yield ScriptedFault(kind=kind, role=role, resource=resource, during=during, until=until), can_matter


def in_turns(plans: Sequence[RacePlan], seed: int, width: int) -> list[list[RacePlan]]:
    """The faults and job kinds take turns, and each tries every sort of request before it comes back to one.

    A turn has up to `width` plans that can be played at the same time.
    """
    shuffled = random.Random(seed).sample(plans, len(plans))
    shuffled.sort(key=lambda plan: not plan.fault.until)  # a hold that outlasts its step lets more overtake it
    rounds: dict[Hashable, Iterator[int]] = defaultdict(itertools.count)
    turns: dict[tuple[FaultKind, str], list[list[RacePlan]]] = defaultdict(list)
    filling: dict[Hashable, list[RacePlan]] = {}
    for plan in sorted(shuffled, key=lambda plan: next(rounds[plan.script.job, plan.fault.sort])):
        script, kind = plan.script, plan.fault.kind
        alike = script.disturbance or (script.job, kind)
        room = width if script.disturbance or not script.disturbs_others else 1
        if alike not in filling or len(filling[alike]) == room:
            filling[alike] = []
            turns[kind, script.job].append(filling[alike])
        filling[alike].append(plan)
    return [turn for one_of_each in itertools.zip_longest(*turns.values()) for turn in one_of_each if turn]


class RaceRunner(ScriptRunner):
    """It keeps what each script comes to without its fault."""

    def __init__(self, stack: Stack, width: int, variant: Variant) -> None:
        super().__init__(stack, width, variant)
        self.plays: list[tuple[Script, bool, float]] = []
        """Each script that was played with its fault, whether that struck, and for how many seconds."""
        self._fault_free: dict[str, FaultFree | None] = {}
        self._expired: set[tuple[Role, str]] = set()

    def record(self, scripts: Sequence[Script]) -> list[FaultFree]:
        """Leaves out those that cannot be played whole, or break a law in a way that is not known."""
        new = {script.key: script for script in scripts if script.key not in self._fault_free}
        plays = {key: [self._pool.submit(self._trace, new[key]) for _ in range(PLAYS_WITHOUT_FAULT)] for key in new}
        for key, futures in plays.items():
            traces = list(filter(None, (future.result() for future in futures)))
            self._fault_free[key] = FaultFree(new[key], traces) if traces else None
        return list(filter(None, (self._fault_free[script.key] for script in scripts)))

    def record_again(self, script: Script) -> None:
        """Adds plays without the fault. Whatever differs among them and the earlier ones is compared no longer."""
        plain = script.without_fault()
        earlier = self._fault_free.pop(plain.key, None)
        traces = [trace for run in (earlier, *self.record([plain])) if run for trace in run.traces]
        self._fault_free[plain.key] = FaultFree(plain, traces) if traces else None

    def play_all(
        self, scripts: Sequence[Script], pace: Pace, deadline: float = float("inf"), alone: bool = False
    ) -> list[Observation | None]:
        self.record([script.without_fault() for script in scripts if script.fault])
        return super().play_all(scripts, pace, deadline, alone)

    def _trace(self, script: Script) -> Trace | None:
        result = self._play(script, self.plan.timeouts.thorough, traced=True)
        if result.judgement:
            seen = self._observe(script, result, result.judgement)
            self.missed[script.key] = result.missed or f"without a fault, it breaks {seen.violations[0].title}"
            return None
        if result.missed:
            self.missed[script.key] = result.missed
            return None
        player, traffic, trace = result.player, result.traffic, Trace()
        assert traffic
        controllers = self.plan.controllers(script.job, script.gang_scheduler)
        role_of = {program: role for role in self.variant.proxied for program in controllers[role]}
        trace.watches = {(role_of[program], resource) for program, resource in traffic.watches if program in role_of}
        entries, resource_of = player.pauses[-1].recording.history.entries, player.run.scenario.faults.resource_of
        ends = [*player.step_starts[1:], (float("inf"), len(entries))]
        for (began, first), (ended, last) in zip(player.step_starts, ends, strict=True):
            step = StepTrace()
            for sent in traffic.writes:
                if began <= sent.at < ended and sent.program in role_of and sent.request.write:
                    step.writes.append((role_of[sent.program], sent.request.write, sent.request.resource))
            for entry in entries[first:last]:
                if isinstance(entry, Change):
                    step.changes.append((resource_of(entry.object.kind), entry.object.uid, entry.type))
            trace.steps.append(step)
        for pause in player.pauses:
            trace.broken.update(ruling.broken_law.step for ruling in pause.rulings)
            trace.pauses.append(facts_of(pause.recording))
        return trace

    def _play_together(self, scripts: Sequence[Script], pace: Pace) -> list[Observation | None]:
        if fault := scripts[0].fault:
            self._reset_back_off(scripts[0], fault)
        return super()._play_together(scripts, pace)

    def _try(self, script: Script, pace: Pace, company: Company | None) -> Observation | None:
        if not script.fault:
            return super()._try(script, pace, company)
        plain = script.without_fault()
        fault_free = self._fault_free[plain.key]
        if not fault_free:
            self.missed[script.key] = self.missed[plain.key]
            return None
        began = time.monotonic()
        result = self._play(script, pace, without_fault=fault_free.reference, company=company)
        has_struck = result.player.has_struck
        self.plays.append((script, has_struck, time.monotonic() - began))
        if result.judgement and has_struck:
            return self._observe(script, result, result.judgement)
        if result.judgement:
            seen = self._observe(plain, result, result.judgement)
            self.missed[script.key] = f"before its fault had struck, it broke {seen.violations[0].title}"
        elif result.missed or not has_struck:
            self.missed[script.key] = result.missed or "its fault struck nothing: the controller made no such request"
        else:
            self.any_held = True
        return None

    def _reset_back_off(self, script: Script, fault: ScriptedFault) -> None:
        """A client waits twice as long before each further list, up to a minute, for as long as its process lives."""
        if fault.kind != "missed-state":
            return
        if (fault.role, fault.resource) in self._expired:
            lease = self._stack.lease(Setting(script.gang_scheduler, self.variant), True)
            lease.restart(self.plan.controllers(script.job, script.gang_scheduler)[fault.role])
            self._expired = {each for each in self._expired if each[0] != fault.role}
        self._expired.add((fault.role, fault.resource))


class RaceSearch(Search):
    """It ends when every plan has been played, or the budget is spent."""

    def __init__(self, runner: RaceRunner, on_change: OnChange, options: ExploreOptions) -> None:
        super().__init__(runner, on_change)
        self._races = runner
        self._lives = options.life or get_args(Life)
        self._faults = dict.fromkeys(options.fault or get_args(FaultKind))
        self._derived: list[RacePlan] = []

    def _rounds(self, seed: int) -> Iterator[list[Script]]:
        for gang_scheduler in self._races.plan.gang_schedulers:
            plans = self._derive(gang_scheduler)
            progress.say(f"{len(plans)} plans under {gang_scheduler}.")
            for turn in in_turns(plans, seed, self._races.width):
                yield [plan.script for plan in turn]

    def _play_round(self, scripts: Sequence[Script], deadline: float) -> list[Observation]:
        return list(filter(None, self._races.play_all(scripts, self._timeouts.patient, deadline)))

    def _derive(self, gang_scheduler: str) -> list[RacePlan]:
        adapters = (adapter for (gang, _), adapter in self._adapters.items() if gang == gang_scheduler)
        lives = (life for adapter in adapters for life in lives_of(adapter, gang_scheduler))
        earlier = len(self._races.observations)
        runs = self._races.record([script for life, script in lives if life in self._lives])
        broken = self._races.observations[earlier:]
        for key in dict.fromkeys(seen.script.key for seen in broken):
            self._record_each([seen for seen in broken if seen.script.key == key], PLAYS_WITHOUT_FAULT)
        plans: dict[str, RacePlan] = {}
        for plan in (plan for run in runs for plan in plans_of(run) if plan.fault.kind in self._faults):
            if plan.key not in plans or (plan.can_matter and not plans[plan.key].can_matter):
                plans[plan.key] = plan
        self._derived += plans.values()
        return [plan for plan in plans.values() if plan.can_matter]

    def _merge(self, seen: Observation) -> bool:
        """One cause is assumed for one known failure, or for one symptom from faults on one resource of one role."""
        for finding in self.findings:
            has_same_cause = seen.known or _target(finding.observation) == _target(seen)
            if (finding.repeats or seen.known) and finding.observation.identity == seen.identity and has_same_cause:
                finding.times_observed += 1
                return True
        return False

    def _follow_up(self, seen: Observation, deadline: float) -> None:
        if seen.known:  # its facts identify it, so it costs this one sighting
            seen.conclusive = True
            self._record(self._finding(seen, 0, 0))
            return
        if seen.violations[0].law == SAME_END_STATE.id:
            self._races.record_again(seen.script)
        self._record(self._play_again(seen, self._timeouts.thorough))

    def tallies(self) -> list[RaceTally]:
        kept = {plan.script.key: plan.fault.kind for plan in self._derived if plan.can_matter}
        derived = Counter((plan.fault.kind, plan.can_matter) for plan in self._derived)
        firsts = {play[0].key: play for play in reversed(self._races.plays) if play[0].key in kept}
        found = []
        for kind in self._faults:
            plays = [(struck, took) for script, struck, took in firsts.values() if kept[script.key] == kind]
            tally = RaceTally(
                fault=kind,
                dropped=derived[kind, False],
                plans=derived[kind, True],
                played=len(plays),
                struck=sum(struck for struck, _ in plays),
                seconds_each=round(sum(took for _, took in plays) / len(plays), 1) if plays else None,
            )
            found.append(tally)
        return found


def _target(seen: Observation) -> tuple[str, ...]:
    fault = seen.script.fault
    return (seen.script.job, fault.role, fault.resource.partition("/")[0]) if fault else (seen.script.job,)
