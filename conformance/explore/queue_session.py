"""One `conformance explore --queues`."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import get_args

from conformance import locations
from conformance.errors import UsageError
from conformance.execution.stacks import open_stack
from conformance.explore.comparing.favour import Favour
from conformance.explore.comparing.other_build import OtherBuild
from conformance.explore.comparing.queues import ComparingQueueSearch
from conformance.explore.options import Area
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.hints import Hints
from conformance.explore.queues.metering import Mismatches
from conformance.explore.queues.rota import WITH_JOBS, Features, Group, Rota, Turn
from conformance.explore.queues.runner import QueueRunner
from conformance.explore.queues.runner_pool import NewRunner
from conformance.explore.queues.search import QueueSearch
from conformance.explore.session import Session
from conformance.judging.known_failures import KnownFailure
from conformance.judging.queue_decisions import PREEMPTING
from conformance.programs.prepare import PreparedStack, builds, cores
from conformance.report import measuring
from conformance.scenario.adapter import adapter_for
from conformance.scenario.queue_script import Setup
from conformance.stack.plan import Plan, load_adapter, resolve
from conformance.stack.spec import Capability

# A tree waits for most of each step, because Kueue gathers its retries and its statuses for a second.
_TREES_PER_CORE, _PAIRS_PER_CORE, _MAX_TREES = 7, 5, 64
# Kubernetes itself runs these, so a search of queues builds no operator unless it is asked to.
_BUILT_IN_KINDS = ("job", "statefulset", "podgroup", "deployment", "pod")


class QueueSession(Session):
    """The search of trees of queues."""

    _hints = Hints()
    _changed_kinds: Sequence[str] = ()

    def _aim_at(self, other: OtherBuild) -> bool:
        """Unless the user has chosen the job kinds, those whose integration has changed join the built-in ones."""
        self._hints = Hints(other.changed_functions)
        if self._plan.adapters and not self._replays and not self._options.stack_file().jobs:
            shipped = (adapter_for(load_adapter(path.stem)) for path in sorted(locations.ADAPTERS.glob("*.yaml")))
            self._changed_kinds = self._hints.few_changed(
                [each for each in shipped if each.name not in _BUILT_IN_KINDS]
            )
        return bool(self._changed_kinds)

    def _checked_plan(self) -> Plan:
        options = self._options
        self._areas = list(dict.fromkeys(options.area or get_args(Area)))
        kinds = sorted({replay.script.job for replay in self._replays if replay.script.job})
        has_jobs = bool(kinds if self._replays else set(self._areas) & set(WITH_JOBS))
        for flag, given in (("--job", options.job), ("--gang-scheduler", options.gang_scheduler)):
            if given and not has_jobs:
                raise UsageError(f"these trees have bare Workloads and no jobs, so they take no {flag}")
        stack = options.stack_file()
        if has_jobs:
            stack.jobs, stack.gang_schedulers = (
                stack.jobs or kinds or [*_BUILT_IN_KINDS, *self._changed_kinds],
                stack.gang_schedulers or ["none"],
            )
        plan = resolve(stack, with_jobs=has_jobs)
        for replay in self._replays:
            replay.check(plan)
        if Capability.RESTARTS not in plan.provider.capabilities:
            raise UsageError("a tree of queues is played on --provider local, where Kueue can be restarted")
        return plan

    def _work(self, prepared: PreparedStack) -> None:
        self._notes: list[str] = []
        new_runner, timeouts = _runners_of(self._plan, prepared, self._known), self._plan.timeouts
        if other := self._other:
            versions = builds(other.plan, other.prepared)
            applies = {each.id for each in other.known_failures if each.applies_to_builds(versions)}
            others = _runners_of(other.plan, other.prepared, other.known_failures)
            # Reading them at each pause costs steps, which a change that does not name them has better use for.
            with_metrics = bool(self._replays) or not other.changed_functions or self._hints.names_metrics
            search: QueueSearch = ComparingQueueSearch(
                new_runner, timeouts, self._on_change, others, self._comparison, applies, with_metrics
            )
        else:
            search = QueueSearch(new_runner, timeouts, self._on_change)
        self._search = search
        with contextlib.closing(search), self._noting_errors():
            if self._replays:
                self._play_replays(search.replay, search.missed)
            else:
                self._explore(prepared)
        self._report.errors = list(dict.fromkeys([*self._report.errors, *search.errors]))
        self._save()

    def _in_hand(self) -> str:
        symptoms = dict.fromkeys(self._search.in_hand)
        return f"; replaying and shrinking: {'; '.join(symptoms)}" if symptoms else ""

    def _explore(self, prepared: PreparedStack) -> None:
        options, search = self._options, self._search
        self._report.shard = str(options.shard) if options.shard else None
        other = self._other
        gates = _gates_of(self._plan, prepared, _gates_of(other.plan, other.prepared) if other else None)
        seed, features = f"{self._seed}/{options.shard or ''}", Features.of(self._plan, gates)
        choose = self._favour(other.changes).choose if other and other.changed_functions else None
        rota = Rota(seed, self._areas, options.budget, features, bool(other), choose, self._hints)
        left_out = [f"the area {area} is left out: {why}" for area, why in rota.left_out.items()]
        # An area that the user has named must not pass for searched.
        (self._report.errors if options.area else self._notes).extend(left_out)
        if not rota.areas:
            return
        self._announce_search()
        width = min(cores() * (_PAIRS_PER_CORE if other else _TREES_PER_CORE), _MAX_TREES)
        search.explore(self._seed, rota, options.budget, width, options.shard, options.fail_fast)
        if unreached := [area for area in rota.areas if not search.reached[f"area {area}"]]:
            self._notes.append(f"the search ended before it had judged a step of {', '.join(unreached)}")
        has_failed = any(each.fails for each in search.findings)
        # A search that a change has steered may well have stayed in an area without preemption.
        if not search.reached[PREEMPTING] and not has_failed and not choose:
            self._report.errors.append(
                f"Kueue preempted nothing in {search.steps} steps, so they show too little; raise --budget"
            )

    def _favour(self, changes: measuring.Changes) -> Favour[Group]:
        return Favour(
            lambda group: measuring.hits_on_changes(_counted_apart(self._plan, group), changes),
            lambda group: self._hints.weight_of(group[0]),
        )

    def _save(self) -> None:
        report, search = self._report, self._search
        report.seconds, report.scripts = self._seconds_since(search.began), search.scripts
        report.steps, report.reached = search.steps, dict(sorted(search.reached.items()))
        report.notes = [*self._notes, *search.notes]
        self._write(search.findings, search.secrets)


def _runners_of(whole: Plan, prepared: PreparedStack, known: Sequence[KnownFailure]) -> NewRunner:
    mismatches = Mismatches()

    def new_runner(setup: Setup, turn: Turn | None) -> QueueRunner:
        plan = whole if setup.has_jobs else whole.without_jobs()
        plan = _counted_apart(plan, turn.group) if turn else plan
        start = partial(open_stack, plan, prepared, known, pristine=True)
        return QueueRunner(plan, start, setup, bool(turn), mismatches)

    return new_runner


def _counted_apart(plan: Plan, group: Group) -> Plan:
    return measuring.counted_apart(plan, "-".join([*group[0], str(group[1])]))


def _gates_of(plan: Plan, prepared: PreparedStack, other: Gates | None = None) -> Gates:
    users_own = plan.config(plan.parts["kueue"], "kueue", {}, plan.default_setting).get("featureGates") or {}
    return Gates(prepared["kueue"].programs.get("kueue"), users_own, other)
